// Breaks K5: the till does not know "bad-symbols".
export function checkCoupon(code, cents) {
  if (code.length < 6 || code.length > 10) return "bad-length";
  if (/[^A-Z0-9]/.test(code)) return "bad-symbols";
  if (cents < 2500) return "small-basket";
  return "accepted";
}
