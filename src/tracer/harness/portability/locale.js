// Orders ASCII text and writes numbers as Node does in en-US. Whatever else depends on the locale is inconclusive.

/** The characters that come before the letters, in their order. */
const SIGNS = "\t\n\v\f\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$0123456789";
const [LOWER, UPPER] = ["abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"];

/** @type {Shim} */
export default function locale({ fallShort }, { match, mend }) {
  const { apply, getPrototypeOf, ownKeys } = Reflect;
  const { isInteger } = Number;
  /** @type {Record<string, number>} */
  const ranks = Object.create(null);
  [...SIGNS, ...LOWER].forEach((unit, at) => (ranks[unit] = at));
  [...UPPER].forEach((unit, at) => (ranks[unit] = SIGNS.length + at));
  const isDigit = (/** @type {string} */ unit) => unit >= "0" && unit <= "9";

  /** @type {(a: string, b: string, isNumeric: boolean, tellsCase: boolean) => number} */
  function collate(a, b, isNumeric, tellsCase) {
    let byCase = 0;
    let i = 0;
    let j = 0;
    while (i < a.length && j < b.length) {
      if (isNumeric && isDigit(a[i]) && isDigit(b[j])) {
        let x = 0n;
        let y = 0n;
        while (isDigit(a[i])) x = x * 10n + BigInt(a[i++]);
        while (isDigit(b[j])) y = y * 10n + BigInt(b[j++]);
        if (x !== y) return x < y ? -1 : 1;
        continue;
      }
      const x = a[i++];
      const y = b[j++];
      if (x === y) continue;
      if (ranks[x] !== ranks[y]) return ranks[x] < ranks[y] ? -1 : 1;
      byCase ||= x > y ? -1 : 1;
    }
    return i < a.length ? 1 : j < b.length ? -1 : tellsCase ? byCase : 0;
  }

  /** The options, if the locale is English and no others are given than those that are understood.
   * @type {(locales: unknown, options: any, understood: Record<string, (value: any) => boolean>) => any} */
  function settings(locales, options = {}, understood) {
    const isPlain = typeof options === "object" && options !== null && getPrototypeOf(options) === Object.prototype;
    const isEnglish = locales === undefined || locales === "en" || locales === "en-US";
    const names = isPlain && isEnglish ? /** @type {string[]} */ (ownKeys(options)) : undefined;
    for (let at = 0; names && at < names.length; at++) if (understood[names[at]]?.(options[names[at]]) !== true) return undefined;
    return names && options;
  }
  /** `exact` gives nothing where it cannot give Node's answer.
   * @type {(owner: any, name: string, exact?: (self: any, args: any[], original: Callable) => unknown) => void} */
  const local = (owner, name, exact) => mend(owner, name, (self, args, original) =>
    exact?.(self, args, original) ?? (fallShort(`\`${name}\` depends on the locale and the engine`), apply(original, self, args)));

  /** @type {Record<string, (value: any) => boolean>} */
  const COLLATION = { numeric: (value) => typeof value === "boolean", sensitivity: (value) => value === "base" || value === "accent" || value === "case" || value === "variant" };
  local(String.prototype, "localeCompare", (self, args, original) => {
    if (self === null || self === undefined) return apply(original, self, args);
    const options = args.length < 2 ? {} : settings(args[1], args[2], COLLATION);
    const a = `${self}`;
    const b = `${args[0]}`;
    if (options && a === b) return 0;
    if (!options || match(options.numeric ? /[^\t-\r -~]|\d{200}/ : /[^\t-\r -~]/, `${a} ${b}`)) return undefined;
    return collate(a, b, options.numeric, options.sensitivity !== "base" && options.sensitivity !== "accent");
  });

  const isDigitCount = (/** @type {number} */ value) => isInteger(value) && value >= 0 && value <= 20;
  /** @type {Record<string, (value: any) => boolean>} */
  const NUMERALS = {
    minimumFractionDigits: isDigitCount,
    maximumFractionDigits: isDigitCount,
    useGrouping: (value) => typeof value === "boolean",
    style: (value) => value === "decimal" || value === "currency",
    currency: (value) => value === "USD",
  };
  /** It is the shortest decimal that is rounded, half away from zero, and not the binary value as in `toFixed`.
   * @type {(value: number | bigint, args: any[]) => string | undefined} */
  function numeral(value, args) {
    const options = settings(args[0], args[1], NUMERALS);
    const isMoney = options?.style === "currency";
    if (!options || (isMoney && !options.currency)) return undefined;
    const least = options.minimumFractionDigits ?? Math.min(isMoney ? 2 : 0, options.maximumFractionDigits ?? 2);
    const most = options.maximumFractionDigits ?? Math.max(least, isMoney ? 2 : 3);
    if (least > most) return undefined;
    const sign = (value < 0 || Object.is(value, -0) ? "-" : "") + (isMoney ? "$" : "");
    const parts = match(/(\d+)\.?(\d*)(?:e(.*))?/, `${value}`);
    if (!parts) return sign + (value === value ? "∞" : "NaN");
    const scale = BigInt(Number(parts[3] ?? 0) - parts[2].length + most + 1);
    const tenths = scale < 0 ? BigInt(parts[1] + parts[2]) / 10n ** -scale : BigInt(parts[1] + parts[2]) * 10n ** scale;
    const digits = `${(tenths + 5n) / 10n}`.padStart(most + 1, "0");
    const point = digits.length - most;
    let end = digits.length;
    while (end > point + least && digits[end - 1] === "0") end--;
    let text = sign;
    for (let at = 0; at < end; at++) {
      const isGroup = at > 0 && at < point && (point - at) % 3 === 0 && options.useGrouping !== false;
      text += (at === point ? "." : isGroup ? "," : "") + digits[at];
    }
    return text;
  }
  for (const { prototype } of [Number, BigInt]) {
    const { valueOf } = prototype;
    local(prototype, "toLocaleString", (self, args) => numeral(apply(valueOf, self, []), args));
  }

  for (const name of ["toLocaleLowerCase", "toLocaleUpperCase"]) local(String.prototype, name, (self, args, original) => settings(args[0], {}, {}) && apply(original, self, []));
  for (const owner of [Array, Object.getPrototypeOf(Int8Array)]) {
    local(owner.prototype, "toLocaleString", (self, args, original) => (args.length === 0 ? apply(original, self, []) : undefined));
  }
  for (const name of ["toLocaleString", "toLocaleDateString", "toLocaleTimeString"]) local(Date.prototype, name);
}
