export function total(expenses) {
  return expenses.reduce((sum, expense) => sum + expense.amount, 0);
}

export function largest(expenses) {
  return Math.max(...expenses.map((expense) => expense.amount));
}

export function mean(expenses) {
  return expenses.length ? total(expenses) / expenses.length : 0;
}
