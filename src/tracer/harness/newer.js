// The built-ins that the engine has and Node 20 lacks. Whether tests pass on code that calls one depends on the release.

/** @param {(name: string) => unknown} onCall */
export default function newer(onCall) {
  const { apply } = Reflect;
  /** @type {[any, string][]} */
  const all = [
    [Object, "groupBy"], [Map, "groupBy"], [Array, "fromAsync"], [Promise, "withResolvers try"], [Math, "sumPrecise f16round"], [RegExp, "escape"],
    [Set.prototype, "union intersection difference symmetricDifference isSubsetOf isSupersetOf isDisjointFrom"],
    [Map.prototype, "getOrInsert getOrInsertComputed"],
    [Iterator, "from concat"], [Iterator.prototype, "map filter take drop flatMap reduce toArray forEach some every find"],
  ];
  for (const [owner, names] of all) {
    for (const name of names.split(" ").filter((it) => it in owner)) {
      owner[name] = new Proxy(owner[name], { apply: (method, self, args) => (onCall(name), apply(method, self, args)) });
    }
  }
}
