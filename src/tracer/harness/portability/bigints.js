// The engine can put a negative bigint and a negative double in the wrong order, so linked code compares through this.

/** @type {Shim} */
export default function bigints(_, { put }) {
  const { floor, ceil } = Math;
  const toBigInt = BigInt;
  /** The whole number that every bigint stands to as it does to `other`, under an operator that rounds this way.
   * @type {(own: unknown, other: any, round: (value: number) => number) => any} */
  const exact = (own, other, round) =>
    typeof own === "bigint" && typeof other === "number" && other < 0 && other > -Infinity ? toBigInt(round(other)) : other;
  /** @type {Record<string, (a: any, b: any) => boolean>} */
  const operators = {
    "<": (a, b) => exact(b, a, floor) < exact(a, b, ceil),
    "<=": (a, b) => exact(b, a, ceil) <= exact(a, b, floor),
    ">": (a, b) => exact(b, a, ceil) > exact(a, b, floor),
    ">=": (a, b) => exact(b, a, floor) >= exact(a, b, ceil),
  };
  put(globalThis, "$bb$order", operators);
}
