// What a reviewer would write without bbcheck: a fast-check harness with the generators and the oracle of one task.

import ts from "typescript";

/** @type {(domain: any) => string} */
function generator(domain) {
  if (domain === "string") return "fc.string({ maxLength: 80 })";
  if (domain === "int" || domain === "number") return "fc.integer({ min: -10, max: 10 })";
  if (domain.int) return `fc.integer({ min: ${domain.int[0]}, max: ${domain.int[1]} })`;
  if (domain.array) return `fc.array(${generator(domain.array)})${domain.sorted ? ".map((list) => list.sort((a, b) => a - b))" : ""}`;
  throw new Error(`no generator for ${JSON.stringify(domain)}`);
}

/** The right answer as a function, from a reference, a `first-index` check, or guards.
 * @type {(spec: any) => string} */
function oracle(spec) {
  if (spec.reference) return spec.reference;
  const params = Object.keys(spec.params).join(", ");
  const checks = Object.assign({}, ...Object.values(spec.constraints));
  if (checks["first-index"]) {
    const { in: list, where } = checks["first-index"];
    return `(${params}) => { const at = ${list}.findIndex((item) => ${where}); return at < 0 ? ${list}.length : at; }`;
  }
  /** @type {{ when: string, returns: unknown }[]} */
  const guards = checks.order.flatMap((/** @type {string} */ id) => spec.constraints[id].guards);
  return `(${params}) => ${guards.map(({ when, returns }) => `(${when}) ? ${JSON.stringify(returns)} : `).join("")}(${JSON.stringify(checks.otherwise)})`;
}

/** The text of a module that tests one candidate, with fast-check's 100 runs, and exits with 1 if it fails.
 * @type {(spec: any, code: string, entry: string) => string} */
export function harness(spec, code, entry) {
  const compilerOptions = { module: ts.ModuleKind.ES2022, target: ts.ScriptTarget.ES2022 };
  return `
    import { isDeepStrictEqual } from "node:util";
    import fc from ${JSON.stringify(import.meta.resolve("fast-check"))};
    ${ts.transpileModule(code, { compilerOptions }).outputText}
    const oracle = ${oracle(spec)};
    const agrees = (...args) => isDeepStrictEqual(${entry}(...structuredClone(args)), oracle(...args));
    process.exitCode = fc.check(fc.property(${Object.values(spec.params).map(generator).join(", ")}, agrees), { seed: 1 }).failed ? 1 : 0;`;
}
