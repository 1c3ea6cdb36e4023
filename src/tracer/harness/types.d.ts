// What the scripts of the harness and the worker hand each other.

/** One call, as the realm that made it saw it. */
interface Call {
  state: "pending" | "returned" | "threw";
  value: unknown;
  args: unknown[];
  /** Why the call says nothing of the candidate, if the engine fell short. */
  limit: string | undefined;
  /** Whether that was for want of stack or memory. */
  starved: boolean;
  /** For each kind of effect, what was used and the probe at which. */
  effects: Record<string, [string, number]>;
  hits: Uint32Array;
}

type Callable = (this: any, ...args: any[]) => any;

/** What the text of a linked program gives when it is run. */
interface Program {
  prelude: Record<string, any>;
  evaluate(text: string): any;
  subject?(): Callable;
  driver?(): Callable;
}

type Unit = (links: object, exports: any, require: Callable, module: { exports: any }) => void;

/** What the linker knows of a file. */
interface FileFacts {
  id: number;
  isCommonjs: boolean;
  /** The id of the file that each specifier in the text leads to, if any. */
  targets: Record<string, number | null>;
  meta: object | null;
}

interface Sandbox {
  hits: Uint32Array;
  /** Set by the meter, which wraps each call of the entry. */
  around: ((entry: Callable, self: unknown, args: unknown[]) => unknown) | undefined;
  meter: object | undefined;
  fallShort(reason: string): void;
  build(argsText: string): any[];
  install(link: (linker: object) => Program): void;
  load(): Call;
  start(argsText: string): void;
  tick(): boolean;
  tidy(): boolean;
  scope(): Program;
  current(): Call;
}

/** What `portability.js` gives each shim. */
interface Tools {
  /** Sets a property that is not enumerable, as those of built-ins are not. */
  put(owner: object, name: PropertyKey, value: unknown): void;
  /** Replaces a built-in method. */
  mend(owner: any, name: string, body: (self: any, args: any[], original: Callable) => unknown): void;
  /** `exec`, unseen by the meter and by `RegExp.$1`. */
  match(pattern: RegExp, text: string): RegExpExecArray | null;
  /** Gives a property a value that is worked out when it is read. */
  defer<Owner extends object>(owner: Owner, name: string, get: () => unknown): Owner;
  /** Marks an error whose message on Node is not known, so that reading it makes the run inconclusive. */
  unworded<Failure extends Error>(error: Failure, text: string): Failure;
  /** The hook sees each new error, and gives the text of its stack. */
  onError(hook: (error: Error) => string): void;
}

type Shim = (sandbox: Sandbox, tools: Tools) => void;

type Domain =
  | { kind: "int" | "number"; low: number | null; high: number | null }
  | { kind: "float" | "bigint" | "boolean" | "any" }
  | { kind: "string"; pattern: string | null }
  | { kind: "one-of"; values: string[] }
  | { kind: "any-of" | "tuple"; items: Domain[] }
  | { kind: "object"; fields: { name: string; optional: boolean; domain: Domain }[] }
  | { kind: "array"; item: Domain; low: number | null; high: number | null; sorted: boolean; unique: boolean };

type Check =
  | { kind: "other" }
  | { kind: "range"; low: string | null; high: string | null }
  | { kind: "one-of" | "never"; values: string[] }
  | { kind: "type"; domain: Domain }
  | { kind: "first-index"; param: number; condition: string }
  | { kind: "ensures"; condition: string }
  | { kind: "reference"; condition: string | null };

type Expected = { returns: string } | { throws: string | null };

/** What holds of one result, whatever the input. */
interface Recalled {
  outcomes: string;
  /** By the position of the check. */
  tests: [boolean, string?][];
}

interface Spec {
  names: string[];
  domains: Domain[];
  declared: boolean;
  requires: string | null;
  tolerance: number;
  checks: Check[];
  guards: { when: string; outcome: Expected }[];
  outcomes: Expected[];
  rows: Expected[];
  watchesArgs: boolean;
  showsArgs: boolean;
}

interface Values {
  enrol(global: any): void;
  /**
   * As `isDeepStrictEqual`, across realms: classes are known by name, numbers may differ by the tolerance, and 0 equals
   * -0 unless it `tellsZeros`. `undefined` where the two cannot be compared, as functions cannot.
   */
  compare(a: unknown, b: unknown, tolerance: number, tellsZeros?: boolean): boolean | undefined;
  /** Node 20's function of that name, for values of one realm. */
  isDeepStrictEqual(a: unknown, b: unknown): boolean;
  adopt(value: unknown): unknown;
  show(value: unknown): string;
  kindOf(value: object): string;
}

/** The engine's count of live bytes. */
interface Heap {
  live(): number;
  /** The most that was live since the last time this was asked. */
  peak(): number;
  /** Collects garbage, and gives an exact count. The others include free room in the arenas. */
  collect(): number;
}

/** URLs are passed as their text. `undefined` stands for a text or a value that is not valid. */
interface UrlParser {
  resolve(text: string, base: string | undefined): string | undefined;
  part(href: string, name: string): string;
  withPart(href: string, name: string, value: string): string | undefined;
  /** The names and values of a query. */
  decode(query: string): string[][];
  encode(text: string): string;
}
