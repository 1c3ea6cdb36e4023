// `RegExp.$1` and its kin, which tell of the last match that any regex made.

/** @type {Shim} */
export default function lastMatch(sandbox, { mend, put }) {
  const { apply, defineProperty } = Reflect;
  const { prototype } = RegExp;
  const { exec, [Symbol.replace]: replace } = prototype;
  const { slice } = String.prototype;
  /** The groups are copied, as code may change the list that it was given.
   * @typedef {{ groups: (string | undefined)[], index: number, input: string }} Match */
  /** @type {Match} */
  const NONE = { groups: [""], index: 0, input: "" };
  let last = NONE;
  const { toSpliced } = Array.prototype;
  /** @type {(found: RegExpExecArray) => Match} */
  const noted = (found) => ({ groups: apply(toSpliced, found, []), index: found.index, input: found.input });
  /** A replacement whose last match is worked out only if it is asked for.
   * @type {{ pattern: RegExp, input: string } | undefined} */
  let owed;

  const { load } = sandbox;
  sandbox.load = () => {
    last = NONE;
    owed = undefined;
    return load();
  };

  mend(prototype, "exec", (self, args) => {
    const found = apply(exec, self, args);
    if (found) {
      last = noted(found);
      owed = undefined;
    }
    return found;
  });
  // With another `exec` the engine would hold every match in memory, and a mention of `$1` would change what is measured.
  const noting = prototype.exec;
  put(prototype, Symbol.replace, /** @type {Callable} */ (function (input, replacement) {
    if (typeof input !== "string" || typeof replacement !== "string" || !this.global || this.exec !== noting) return apply(replace, this, [input, replacement]);
    this.lastIndex = 0;
    if (apply(exec, this, [input])) owed = { pattern: this, input };
    prototype.exec = exec;
    try {
      return apply(replace, this, [input, replacement]);
    } finally {
      prototype.exec = noting;
    }
  }));

  function current() {
    if (owed) apply(replace, new RegExp(owed.pattern), [owed.input, () => ""]);
    return last;
  }
  /** @type {(names: string[], read: (match: Match) => string | undefined) => void} */
  function offer(names, read) {
    for (const name of names) defineProperty(RegExp, name, { get: () => read(current()) ?? "", set() {}, configurable: true });
  }
  for (let group = 1; group <= 9; group++) offer([`$${group}`], ({ groups }) => groups[group]);
  offer(["input", "$_"], ({ input }) => input);
  offer(["lastMatch", "$&"], ({ groups }) => groups[0]);
  offer(["lastParen", "$+"], ({ groups }) => (groups.length > 1 ? groups[groups.length - 1] : ""));
  offer(["leftContext", "$`"], ({ input, index }) => apply(slice, input, [0, index]));
  offer(["rightContext", "$'"], ({ input, index, groups }) => apply(slice, input, [index + (groups[0] ?? "").length]));
}
