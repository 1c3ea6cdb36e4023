// Supplies `URL` and `URLSearchParams` to code that mentions them.

/**
 * @param {Sandbox} sandbox
 * @param {UrlParser} parser
 */
export default function urls({ fallShort }, { resolve, part, withPart, decode, encode }) {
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
  /** @returns {never} */
  const refuse = () => {
    throw Object.assign(new TypeError("Invalid URL"), { code: "ERR_INVALID_URL" });
  };
  /** @param {string} query */
  const pairsOf = (query) => {
    if (query.includes("%") && /[^ -~\s]/.test(query)) doubt();
    return decode(query.replace(/^\?/, ""));
  };

  /** @type {(params: URLSearchParams, query: string, onChange: (query: string) => void) => void} */
  let attach;

  class URLSearchParams {
    /** @type {string[][]} */
    #pairs;
    /** @type {((query: string) => void) | undefined} */
    #onChange;

    static {
      attach = (params, query, onChange) => {
        params.#pairs = pairsOf(query);
        params.#onChange = onChange;
      };
    }

    /** @param {any} given */
    constructor(given = "") {
      if (typeof given !== "object") this.#pairs = pairsOf(text(given));
      else this.#pairs = Array.from(given?.[Symbol.iterator] ? given : Object.entries(given ?? {}), (pair) => (typeof pair === "object" ? [...pair].map(text) : []));
      if (this.#pairs.some((pair) => pair.length !== 2)) throw new TypeError("Each query pair must be an iterable [name, value] tuple");
    }

    /** @param {string[][]} pairs */
    #become(pairs) {
      this.#pairs = pairs;
      this.#onChange?.(this.toString());
    }

    /** @type {(name: unknown, value?: unknown) => (pair: string[]) => boolean} */
    static #matching = (name, value) => (pair) => pair[0] === text(name) && (value === undefined || pair[1] === text(value));

    get size() {
      return this.#pairs.length;
    }
    /** @type {(name: unknown, value: unknown) => void} */
    append(name, value) {
      this.#pairs.push([text(name), text(value)]);
      this.#become(this.#pairs);
    }
    /** @type {(name: unknown, value?: unknown) => void} */
    delete(name, value) {
      this.#become(this.#pairs.filter((pair) => !URLSearchParams.#matching(name, value)(pair)));
    }
    /** @param {unknown} name */
    get(name) {
      return this.getAll(name)[0] ?? null;
    }
    /** @param {unknown} name */
    getAll(name) {
      return this.#pairs.filter(URLSearchParams.#matching(name)).map((pair) => pair[1]);
    }
    /** @type {(name: unknown, value?: unknown) => boolean} */
    has(name, value) {
      return this.#pairs.some(URLSearchParams.#matching(name, value));
    }
    /** @type {(name: unknown, value: unknown) => void} */
    set(name, value) {
      const isNamed = URLSearchParams.#matching(name);
      const [first, others] = [this.#pairs.findIndex(isNamed), this.#pairs.filter((pair) => !isNamed(pair))];
      this.#become(others.toSpliced(first < 0 ? others.length : first, 0, [text(name), text(value)]));
    }
    sort() {
      this.#become(this.#pairs.toSorted(([a], [b]) => Number(a > b) - Number(a < b)));
    }
    *entries() {
      for (let at = 0; at < this.#pairs.length; at++) yield [...this.#pairs[at]];
    }
    *keys() {
      for (const [name] of this.entries()) yield name;
    }
    *values() {
      for (const [, value] of this.entries()) yield value;
    }
    /** @type {(visit: Callable, self?: unknown) => void} */
    forEach(visit, self) {
      for (const [name, value] of this.entries()) visit.call(self, value, name, this);
    }
    [Symbol.iterator]() {
      return this.entries();
    }
    toString() {
      return this.#pairs.map((pair) => pair.map((half) => encode(half)).join("=")).join("&");
    }
  }

  class URL {
    #href = "";
    #params = new URLSearchParams();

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
      attach(this.#params, part(this.#href, "search"), (query) => this.#put("search", query));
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
    Object.defineProperty(value.prototype, Symbol.toStringTag, { value: value.name });
    Object.defineProperty(globalThis, value.name, { value, writable: true, configurable: true });
  }
}
