// Reads and writes dates as Node does in UTC. The language fixes only the ISO format, and each engine guesses at the rest.

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
/** @type {Map<string, number>} */
const ZONES = new Map(Object.entries({ z: 0, ut: 0, utc: 0, gmt: 0, edt: -4, est: -5, cdt: -5, cst: -6, mdt: -6, mst: -7, pdt: -7, pst: -8 }));
const ISO_DAY = /^(\d{4}|[+-]\d{6})(?!\d)(?:-(0[1-9]|1[0-2])(?!\d)(?:-(0[1-9]|[12]\d|3[01])(?!\d))?)?(-?)/;
const ISO_TIME = /^T(\d\d):(\d\d)(?::(\d\d)(?:\.(\d+))?)?(?:Z|([+-])([01]\d|2[0-3]):?([0-5]\d))?$/i;
/** A number, a word, a gap, or any other character. */
const TOKEN = /^(?:(\d+)|((?:(?!\s)[A-\uffff])+)|(\s+)|[^])/;

/** @typedef {{ text: string, number?: number, word?: string, isGap?: boolean }} Token */

/** @type {Shim} */
export default function dates({ fallShort }, { match, mend, put }) {
  const { apply, construct } = Reflect;
  const { UTC } = Date;
  const { getTime } = Date.prototype;

  /** @type {(day: number[], time: number[], offset: number) => number} */
  function instant([year, month, day], [hour = 0, minute = 0, second = 0, milli = 0], offset) {
    const isTime = hour === 24 ? minute + second + milli === 0 : hour < 24 && minute < 60 && second < 60 && milli < 1000;
    if (!isTime || month < 1 || month > 12 || day < 1 || day > 31) return NaN;
    // The calendar repeats every 400 years, which keeps `UTC` off the years that it moves or refuses.
    const eras = Math.floor(year / 400) - 5;
    const time = UTC(year - eras * 400, month - 1, day, hour, minute - offset, second, milli) + eras * 146097 * 864e5;
    return Math.abs(time) <= 864e13 ? time : NaN;
  }
  const millis = (digits = "") => Number(`${digits}000`.slice(0, 3));

  /** @param {string} text */
  function tokensOf(text) {
    /** @type {Token[]} */
    const tokens = [];
    for (let found; (found = match(TOKEN, text)); ) {
      let end = found[0].length;
      // A remark in brackets is one token.
      for (let depth = +(found[0] === "("); depth > 0 && end < text.length; end++) depth += +(text[end] === "(") - +(text[end] === ")");
      const word = found[2] && (match(/^[A-Za-z]{1,3}/, found[2])?.[0] ?? "").toLowerCase();
      tokens.push({ text: found[0], number: found[1] ? Number(found[1]) : undefined, word, isGap: found[3] !== undefined });
      text = text.slice(end);
    }
    return tokens.reverse();
  }

  /** Hands each number to the time, the zone or the day, by the signs around it. `day` has what was read as ISO.
   * @type {(tokens: Token[], day: number[]) => number} */
  function guess(tokens, day) {
    /** @type {number[]} */
    const time = [];
    /** @type {{ sign: number, hours?: number, minutes?: number }} */
    let zone = { sign: 1 };
    let [month, noon, hasBegun] = [0, -1, day.length > 0];
    const next = () => tokens.at(-1) ?? { text: "" };
    const skip = (/** @type {string} */ text) => next().text === text && tokens.pop();
    const isSign = (/** @type {Token} */ { text }) => text === "+" || text === "-";
    /** @param {number} number */
    const fitsTime = (number) => time.length > 0 && time.length < 4 && number < (time.length === 3 ? 1000 : 60);
    const endTime = (/** @type {number} */ number) => time.push(number, 0, 0) && time.splice(4);

    /** @param {number} number */
    function takeNumber(number) {
      if (skip(":")) {
        if (skip(":")) return time.length === 0 && time.push(number, 0);
        skip(".");
        return time.push(number) <= 4;
      }
      if (skip(".") && fitsTime(number)) return time.push(number) && next().number !== undefined && endTime(millis(tokens.pop()?.text));
      if (zone.hours !== undefined && zone.minutes === undefined && number < 60) return (zone.minutes = number) >= 0;
      if (fitsTime(number)) return endTime(number) && (tokens.length === 0 || next().isGap || isSign(next()) || match(/^z$/i, next().text));
      skip("-");
      return day.push(number) <= 3;
    }
    /** @type {(word: string, isWhole: boolean) => unknown} */
    function takeWord(word, isWhole) {
      const hours = isWhole && hasBegun ? ZONES.get(word) : undefined;
      if (isWhole && time.length > 0 && (word === "am" || word === "pm")) noon = word === "am" ? 0 : 12;
      else if (MONTHS.includes(word)) {
        month = MONTHS.indexOf(word) + 1;
        skip("-");
      } else if (hours !== undefined) zone = { sign: hours < 0 ? -1 : 1, hours: Math.abs(hours), minutes: 0 };
      else return !hasBegun && next().number === undefined;
      return true;
    }
    /** @param {number} sign */
    function takeOffset(sign) {
      const digits = next().number === undefined ? "" : (tokens.pop()?.text ?? "");
      const number = Number(digits);
      if (next().text === ":") return (zone = { sign, hours: number });
      zone = digits.length <= 2 ? { sign, hours: number, minutes: 0 } : { sign, hours: Math.floor(number / 100), minutes: number % 100 };
      return digits.length > 0 && digits.length <= 4;
    }

    for (let token; (token = tokens.pop()); ) {
      const isOffset = isSign(token) && (time.length > 0 || (zone.hours === 0 && zone.minutes === 0));
      hasBegun ||= token.number !== undefined || isOffset;
      const isTaken = token.number !== undefined ? takeNumber(token.number)
        : token.word !== undefined ? takeWord(token.word, token.word.length === token.text.length)
        : isOffset ? takeOffset(token.text === "-" ? -1 : 1)
        : !hasBegun || !(isSign(token) || token.text === ")");
      if (!isTaken) return NaN;
    }
    if (day.length === 0 || (noon >= 0 && time[0] > 12)) return NaN;
    if (noon >= 0) time[0] = (time[0] % 12) + noon;
    const [a, b = 1, c = 1] = day;
    const isYearFirst = a < 1 || a > 31;
    const parts = month > 0 ? (isYearFirst ? [a, month, b] : [b, month, a]) : isYearFirst ? [a, b, c] : [c, a, b];
    if (parts[0] >= 0 && parts[0] < 100) parts[0] += parts[0] < 50 ? 2000 : 1900;
    if ((zone.hours ?? 0) > 9999) fallShort("it parses a date with a huge offset, which depends on the engine");
    return instant(parts, time, zone.sign * ((zone.hours ?? 0) * 60 + (zone.minutes ?? 0)));
  }

  /** @param {string} text */
  function timeOf(text) {
    if (!match(/\d/, text)) return NaN;
    if (match(/\0|\.0\d{9}|(?<![.\d])0\d{9}|^-0{6}|[\u2028\u2029]/, text)) fallShort("it parses a malformed date, which depends on the engine");
    const start = match(ISO_DAY, text);
    if (!start) return guess(tokensOf(match(/^[+-]/, text) ? text.slice(1) : text), []);
    const day = start.slice(1, 4).filter(Boolean).map(Number);
    // A dash after a whole day is no part of it.
    const hasDash = start[4] !== "" && day.length < 3;
    const rest = text.slice(start[0].length - (hasDash ? 0 : start[4].length));
    if (hasDash || (rest !== "" && match(TOKEN, rest)?.[0].toLowerCase() !== "t")) return guess(tokensOf(rest), day);
    const time = match(ISO_TIME, rest || "T00:00");
    if (!time || (time[1] === "24" && Number(time[4]) > 0)) return NaN;
    const offset = time[5] ? Number(`${time[5]}1`) * (Number(time[6]) * 60 + Number(time[7])) : 0;
    return instant([day[0], day[1] ?? 1, day[2] ?? 1], [Number(time[1]), Number(time[2]), Number(time[3] ?? 0), millis(time[4])], offset);
  }

  /** By its slot, as a date of another realm is no instance of this one's.
   * @param {unknown} value */
  function isDate(value) {
    try {
      apply(getTime, value, []);
      return true;
    } catch {
      return false;
    }
  }

  /** @param {any} value */
  function argumentFor(value) {
    if (Object(value) === value && !isDate(value)) {
      const plain = value[Symbol.toPrimitive] ? value[Symbol.toPrimitive]("default") : value.valueOf?.() ?? value;
      value = Object(plain) === plain ? `${value}` : plain;
    }
    return typeof value === "string" ? timeOf(value) : value;
  }
  mend(Date, "parse", (_self, args) => timeOf(`${args[0]}`));
  put(globalThis, "Date", new Proxy(Date, {
    construct: (target, args, newTarget) => construct(target, args.length === 1 ? [argumentFor(args[0])] : args, newTarget),
  }));
  put(Date.prototype, "constructor", Date);
  for (const name of ["toString", "toTimeString"]) {
    mend(Date.prototype, name, (self, args, original) => apply(original, self, args) + (isNaN(apply(getTime, self, [])) ? "" : " (Coordinated Universal Time)"));
  }
}
