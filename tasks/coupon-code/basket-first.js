// Breaks K4: it looks at the basket before the symbols.
export function checkCoupon(code, cents) {
  if (code.length < 6 || code.length > 10) return "bad-length";
  if (cents < 2500) return "small-basket";
  if (/[^A-Z0-9]/.test(code)) return "bad-symbol";
  return "accepted";
}
