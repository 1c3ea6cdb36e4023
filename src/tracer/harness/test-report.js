// How a run of tests speaks to the worker, and puts values into words.

/**
 * @param {TestHost} host
 * @param {Call} call
 */
export default function report(host, call) {
  const { stringify } = JSON;
  const { setPrototypeOf } = Object;
  const { Error } = globalThis;
  const LONGEST_TEXT = 10000;
  const [wellFormed, slice] = [String.prototype.toWellFormed, String.prototype.slice].map((method) => Function.prototype.call.bind(method));
  /** @param {Record<string, string | number | boolean | undefined>} event */
  function tell(event) {
    for (const key in setPrototypeOf(event, null)) {
      const text = event[key];
      if (typeof text === "string") event[key] = wellFormed(text.length > LONGEST_TEXT ? `${slice(text, 0, LONGEST_TEXT)} /* cut short */` : text);
    }
    host.tell(stringify(event));
  }
  /** @type {Values | undefined} */
  let values;
  /** @type {WeakMap<any, () => string>} */
  const labels = new WeakMap();
  /** @param {any} part */
  const labelOf = (part) => labels.get(part)?.() ?? (typeof part === "function" && /^\w+$/.test(part.name) ? part.name : undefined);
  /** @type {Show} */
  const asCode = (value) => (values ??= host.values()).showWith(value, labelOf);
  /** @type {Show} */
  const show = (value) => (value instanceof Error ? `${value.name}${value.message ? `: ${value.message}` : ""}` : asCode(value));
  /** What a report shows has no bearing on the result, even if it throws or the tracer falls short of it.
   * @type {<Result>(job: () => Result) => Result | undefined} */
  function aside(job) {
    const { limit, starved } = call;
    try {
      return job();
    } catch {
      return undefined;
    } finally {
      call.limit = limit;
      call.starved = starved;
    }
  }

  /** @type {Tests["label"]} */
  const label = (value, words) => void labels.set(value, words);
  return { tell, asCode, show, aside, label };
}
