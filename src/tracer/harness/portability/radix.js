// Writes fractions and large numbers in other bases with Node's digits, which the language leaves open.

const DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz";

/** @type {Shim} */
export default function radix(_sandbox, { mend }) {
  const { apply } = Reflect;
  const { floor } = Math;
  const { valueOf } = Number.prototype;
  const float = new Float64Array(1);
  const bits = new BigUint64Array(float.buffer);

  /** @type {(size: number, base: number) => string} */
  function spell(size, base) {
    let whole = floor(size);
    let rest = size - whole;
    float[0] = size;
    bits[0]++;
    // Digits stop once they tell the number from its neighbour.
    let slack = (float[0] - size) / 2 || Number.MIN_VALUE;
    const digits = [];
    while (rest >= slack) {
      rest *= base;
      slack *= base;
      const digit = (digits[digits.length] = floor(rest));
      rest -= digit;
      if (rest + slack <= 1 || rest < 0.5 || (rest === 0.5 && digit % 2 === 0)) continue;
      while (digits[digits.length - 1] === base - 1) digits.length--;
      if (digits.length > 0) digits[digits.length - 1]++;
      else whole++;
      break;
    }
    let text = digits.length > 0 ? "." : "";
    for (let at = 0; at < digits.length; at++) text += DIGITS[digits[at]];
    for (; whole / base >= 2 ** 53; whole /= base) text = `0${text}`;
    do {
      const digit = whole % base;
      text = DIGITS[floor(digit)] + text;
      whole = (whole - digit) / base;
    } while (whole > 0);
    return text;
  }

  mend(Number.prototype, "toString", (self, args, original) => {
    const number = apply(valueOf, self, []);
    const base = args[0] === undefined ? 10 : floor(args[0]);
    const size = number < 0 ? -number : number;
    const isOpen = base !== 10 && base >= 2 && base <= 36 && size < Infinity && (size % 1 > 0 || size >= 2 ** 53);
    return isOpen ? (number < 0 ? "-" : "") + spell(size, base) : apply(original, number, [base]);
  });
}
