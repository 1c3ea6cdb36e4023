// `node:timers/promises`, on the tracer's own timers.

"use strict";

const { lacking } = require("bbcheck:host");
const { checkObject, unsupported } = require("./errors.cjs");

const { setTimeout: startTimeout, setImmediate: startImmediate } = /** @type {any} */ (globalThis);

/** @type {(options: any, start: (resolve: Callable) => void) => Promise<unknown>} */
const waiting = (options, start) =>
  new Promise((resolve) => {
    checkObject(options, "options");
    if (options.signal !== undefined || (options.ref !== undefined && options.ref !== true)) unsupported("a timer with `signal` or `ref`");
    start(resolve);
  });

/** @type {(delay?: number, value?: unknown, options?: object) => Promise<unknown>} */
function setTimeout(delay, value, options = {}) {
  if (delay !== undefined && typeof delay !== "number") unsupported("a delay that is no number");
  return waiting(options, (resolve) => startTimeout(resolve, delay, value));
}

/** @type {(value?: unknown, options?: object) => Promise<unknown>} */
const setImmediate = (value, options = {}) => waiting(options, (resolve) => startImmediate(resolve, value));

const scheduler = {
  yield: () => setImmediate(),
  wait: (/** @type {number} */ delay, /** @type {object} */ options) => setTimeout(delay, undefined, options),
};
module.exports = { setTimeout, setImmediate, setInterval: lacking("timers/promises.setInterval"), scheduler };
