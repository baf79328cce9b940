export const CURRENCY = "$";

export function formatMoney(amount) {
  return CURRENCY + amount.toFixed(2);
}
