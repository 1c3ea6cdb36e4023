// What a reviewer would write without bbcheck: a fast-check harness tuned to `tasks/longest-climb`.

import { pathToFileURL } from "node:url";
import fc from "fast-check";

const { longestClimb } = await import(pathToFileURL(process.argv[2]).href);

/** @param {number[]} steps */
function reference(steps) {
  let [climb, best] = [0, 0];
  for (const step of steps) {
    climb = step > 0 ? climb + step : 0;
    best = Math.max(best, climb);
  }
  return best;
}

const routes = fc.array(fc.integer({ min: -500, max: 500 }));
const { failed } = fc.check(fc.property(routes, (steps) => longestClimb([...steps]) === reference(steps)), { seed: 1 });
process.exitCode = failed ? 1 : 0;
