const KEY = "expenses";
const listeners = [];

export function getExpenses() {
  return JSON.parse(localStorage.getItem(KEY) || "[]");
}

export function addExpense(label, amount) {
  const all = [...getExpenses(), { label, amount }];
  localStorage.setItem(KEY, JSON.stringify(all));
  listeners.forEach((listener) => listener());
}

export function onChange(listener) {
  listeners.push(listener);
}
