// Conforms.
const RULES = [
  ["bad-length", (code) => code.length >= 6 && code.length <= 10],
  ["bad-symbol", (code) => !/[^A-Z0-9]/.test(code)],
  ["small-basket", (code, cents) => cents >= 2500],
];

export function checkCoupon(code, cents) {
  for (const [answer, holds] of RULES) {
    if (!holds(code, cents)) return answer;
  }
  return "accepted";
}
