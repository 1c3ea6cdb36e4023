// A test or a hook that says it is done by calling back.

"use strict";

const { tests } = require("bbcheck:host");

/** What the job throws counts even after it has called back.
 * @type {(test: Test | undefined, job: (done: Callable) => any) => Promise<unknown>} */
module.exports = function untilDone(test, job) {
  const { promise, resolve, reject } = Promise.withResolvers();
  let calls = 0;
  const result = job((error) => {
    if (calls++ > 0) tests?.fail(test, new Error("`done` is called more than once"));
    else (error ? reject : resolve)(error);
  });
  if (typeof result?.then === "function") throw new Error("a test cannot both take `done` and return a promise");
  return promise;
};
