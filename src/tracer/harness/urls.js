// Supplies `URL` and `URLSearchParams` to code that mentions them.

/**
 * @param {Sandbox} sandbox
 * @param {Tools} tools
 * @param {UrlParser} parser
 */
export default function urls({ fallShort }, { unworded }, { resolve, part, withPart, decode, encode }) {
  /** Where parsers, and releases of Node, disagree: files, drive letters, `^`, international hosts, and paths with no host. */
  const UNSETTLED = /^(file|blob):|[|^]|%5E|\/[a-z]:|xn--|^[^:]*:(?!\/\/[^/])(.*( |\/\.)|\/)/i;
  /** @param {unknown} value */
  const text = (value) => `${value}`.toWellFormed();
  const doubt = () => fallShort("it uses a URL on which parsers disagree");
  /** @param {string | undefined} href */
  const settled = (href) => {
    if (href && UNSETTLED.test(href.split(/[?#]/)[0])) doubt();
    return href;
  };
  /** @type {(input: unknown, base: unknown) => string | undefined} */
  const parse = (input, base) => {
    const [given, start] = [text(input), base === undefined ? undefined : text(base)];
    if (/\||\/\/\.[^./]|^\s*[/\\]{3}/.test(given.split(/[?#]/)[0]) || /^[^:]*:(?!\/\/)/.test(start ?? "")) doubt();
    return settled(resolve(given, start));
  };
  /** @type {(code: string, message: string) => TypeError} */
  const misuse = (code, message) => unworded(Object.assign(new TypeError(), { code }), message);
  /** @returns {never} */
  const refuse = () => {
    throw Object.assign(new TypeError("Invalid URL"), { code: "ERR_INVALID_URL" });
  };
  /** @param {string} query */
  const pairsOf = (query) => {
    if (query.includes("%") && /[^ -~\s]/.test(query)) doubt();
    return decode(query.replace(/^\?/, ""));
  };

  /** @type {(params: URLSearchParams, query: string, onChange: () => void) => void} */
  let attach;
  /** @type {(params: URLSearchParams) => string} */
  let spell;
  /** @type {(given: number, needed: number) => void} */
  const insist = (given, needed) => {
    if (given < needed) throw misuse("ERR_MISSING_ARGS", "an argument is missing");
  };

  class URLSearchParams {
    /** @type {string[][]} */
    #pairs;
    /** @type {(() => void) | undefined} */
    #onChange;

    static {
      attach = (params, query, onChange) => {
        params.#pairs = pairsOf(query);
        params.#onChange = onChange;
      };
      spell = (params) => params.#pairs.map((pair) => pair.map((half) => encode(half)).join("=")).join("&");
    }

    /** @param {any} given */
    constructor(given = "") {
      if (typeof given !== "object") this.#pairs = pairsOf(text(given));
      else this.#pairs = Array.from(given?.[Symbol.iterator] ? given : Object.entries(given ?? {}), (pair) => (typeof pair === "object" ? [...pair].map(text) : []));
      if (this.#pairs.some((pair) => pair.length !== 2)) throw misuse("ERR_INVALID_TUPLE", "a pair is not a name and a value");
    }

    /** @param {string[][]} pairs */
    #become(pairs) {
      this.#pairs = pairs;
      this.#onChange?.();
    }

    /** @type {(name: unknown, value?: unknown) => (pair: string[]) => boolean} */
    static #matching = (name, value) => (pair) => pair[0] === text(name) && (value === undefined || pair[1] === text(value));

    /** A loop, so that the meter charges only for the pairs up to the match.
     * @type {(name: unknown, value?: unknown) => string[] | undefined} */
    #first(name, value) {
      const matches = URLSearchParams.#matching(name, value);
      for (const pair of this.#pairs) if (matches(pair)) return pair;
      return undefined;
    }
    *#each() {
      for (let at = 0; at < this.#pairs.length; at++) yield [...this.#pairs[at]];
    }

    get size() {
      return this.#pairs.length;
    }
    /** @type {(name: unknown, value: unknown) => void} */
    append(name, value) {
      insist(arguments.length, 2);
      this.#pairs.push([text(name), text(value)]);
      this.#become(this.#pairs);
    }
    /** @type {(name: unknown, value?: unknown) => void} */
    delete(name, value) {
      insist(arguments.length, 1);
      this.#become(this.#pairs.filter((pair) => !URLSearchParams.#matching(name, value)(pair)));
    }
    /** @param {unknown} name */
    get(name) {
      insist(arguments.length, 1);
      return this.#first(name)?.[1] ?? null;
    }
    /** @param {unknown} name */
    getAll(name) {
      insist(arguments.length, 1);
      return this.#pairs.filter(URLSearchParams.#matching(name)).map((pair) => pair[1]);
    }
    /** @type {(name: unknown, value?: unknown) => boolean} */
    has(name, value) {
      insist(arguments.length, 1);
      return this.#first(name, value) !== undefined;
    }
    /** @type {(name: unknown, value: unknown) => void} */
    set(name, value) {
      insist(arguments.length, 2);
      const isNamed = URLSearchParams.#matching(name);
      const [first, others] = [this.#pairs.findIndex(isNamed), this.#pairs.filter((pair) => !isNamed(pair))];
      this.#become(others.toSpliced(first < 0 ? others.length : first, 0, [text(name), text(value)]));
    }
    sort() {
      this.#become(this.#pairs.toSorted(([a], [b]) => Number(a > b) - Number(a < b)));
    }
    entries() {
      return this.#each();
    }
    *keys() {
      for (const [name] of this.#each()) yield name;
    }
    *values() {
      for (const [, value] of this.#each()) yield value;
    }
    /** @type {(visit: Callable, self?: unknown) => void} */
    forEach(visit, self) {
      for (const [name, value] of this.#each()) visit.call(self, value, name, this);
    }
    [Symbol.iterator]() {
      return this.#each();
    }
    toString() {
      return spell(this);
    }
  }

  class URL {
    #written = "";
    #params = new URLSearchParams();
    /** The query is written out when it is next read, so that each change to it costs what it does in Node. */
    #isStale = false;

    get #href() {
      if (this.#isStale) this.#href = settled(withPart(this.#written, "search", spell(this.#params))) ?? this.#written;
      return this.#written;
    }
    set #href(value) {
      this.#written = value;
      this.#isStale = false;
    }

    static {
      for (const name of ["origin", "protocol", "username", "password", "host", "hostname", "port", "pathname", "search", "hash"]) {
        Object.defineProperty(URL.prototype, name, {
          enumerable: true,
          get() {
            return part(this.#href, name);
          },
          set(value) {
            this.#put(name, text(value));
            if (name === "search") this.#readQuery();
          },
          ...(name === "origin" && { set: undefined }),
        });
      }
    }

    /**
     * @param {unknown} input
     * @param {unknown} [base]
     */
    constructor(input, base) {
      this.#href = parse(input, base) ?? refuse();
      this.#readQuery();
    }

    /** @type {(name: string, value: string) => void} */
    #put(name, value) {
      if (name === "protocol") settled(`${value.split(":")[0]}:`);
      if ((name === "port" && /^\D/.test(value)) || (name === "host" && value.startsWith(":"))) doubt();
      this.#href = settled(withPart(this.#href, name, value)) ?? this.#href;
    }

    #readQuery() {
      attach(this.#params, part(this.#href, "search"), () => (this.#isStale = true));
    }

    /** @type {(input: unknown, base?: unknown) => boolean} */
    static canParse(input, base) {
      return parse(input, base) !== undefined;
    }
    /** @type {(input: unknown, base?: unknown) => URL | null} */
    static parse(input, base) {
      return URL.canParse(input, base) ? new URL(input, base) : null;
    }
    get href() {
      return this.#href;
    }
    set href(value) {
      this.#href = parse(value, undefined) ?? refuse();
      this.#readQuery();
    }
    get searchParams() {
      return this.#params;
    }
    toString() {
      return this.#href;
    }
    toJSON() {
      return this.#href;
    }
  }

  for (const value of [URL, URLSearchParams]) {
    for (const name of Object.getOwnPropertyNames(value.prototype)) {
      Object.defineProperty(value.prototype, name, { enumerable: name !== "constructor" });
    }
    Object.defineProperty(value.prototype, Symbol.toStringTag, { value: value.name });
    Object.defineProperty(globalThis, value.name, { value, writable: true, configurable: true });
  }
}
