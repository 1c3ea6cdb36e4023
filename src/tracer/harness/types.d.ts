// What the scripts of the harness and the worker hand each other.

/** Why a process ended. */
interface End {
  cause: "exit" | "exception" | "rejection" | "time";
  error?: unknown;
  isAtLoad?: boolean;
}

/** One call, as the realm that made it saw it. */
interface Call {
  state: "pending" | "returned" | "threw" | "exited";
  /** The result, what was thrown, or an `End`. */
  value: unknown;
  args: unknown[];
  /** Why the call says nothing of the candidate, if the engine fell short. */
  limit: string | undefined;
  /** What it ran out of, if that was why. */
  starved: "stack" | "memory" | undefined;
  /** The first rejection that nothing handled. */
  unhandled: End | undefined;
  isAsync: boolean;
  /** Whether the fuel ran out. If not, a call that is pending has nothing left to wait for. */
  ranDry: boolean;
  /** For each kind of effect, what was used and the probe at which. */
  effects: Record<string, [string, number]>;
  hits: Uint32Array;
  /** What was called and with which arguments, if calls are spied on. */
  log: [string, unknown[]][] | undefined;
  /** How many results of absent functions the code has been given and has not dropped. */
  unusedResults: number;
}

type Callable = (this: any, ...args: any[]) => any;

/** What the text of a linked program gives when it is run. */
interface Program {
  prelude: Record<string, any>;
  evaluate(text: string): any;
  subject?(): Callable;
  driver?(): Callable;
  /** Loads a test program. It gives a promise if that has a top-level `await`. */
  tests?(): unknown;
}

type Unit = (links: object, exports: any, require: Callable, module: { exports: any }, filename?: string, dirname?: string) => void;

/** What the linker knows of a file. */
interface FileFacts {
  id: number;
  isCommonjs: boolean;
  /** The id of the file that each specifier in the text leads to, if any. */
  targets: Record<string, number | null>;
  outside: Record<string, Outside>;
  meta: { filename: string; dirname: string } | null;
  /** The exports of CommonJS that Node is sure to find. */
  plainExports: string[];
  isLibrary: boolean;
  /** Whether its `import`s may become calls of `require`. */
  isCompiled: boolean;
  /** Whose it is, while a test program runs. */
  side: "candidate" | "tests" | null;
}

/** A module that is no file of the project. */
interface Outside {
  /** The ids of the libraries that it leads to, if it can be loaded. */
  imported: number | null;
  required: number | null;
  /** Whether the prelude may declare some of its names. */
  isShadowed: boolean;
  isNodes: boolean;
  /** The functions in it that do I/O, unless all do. */
  io: string[];
  isAllIo: boolean;
}

interface Library {
  name: string;
  facts: FileFacts;
  /** What the worker knows its text by. */
  key: string;
  unit?: Unit;
}

type Compile = (key: string) => (linker: object) => Unit;

interface EventLoop {
  /** These two say whether there was anything to run. */
  runTicks(): boolean;
  turn(): boolean;
  hasTicks(): boolean;
  nextTick: Callable;
  /** The virtual milliseconds so far. To read them lets a little time pass. */
  read(): number;
  elapsed(): number;
  /** Whether a timer or an immediate has run. */
  hasTurned(): boolean;
  /** Whether a callback is to come that would keep Node running. */
  isHeld(): boolean;
  /** Whether code has been polling for a time that is yet to come. */
  mayBeWaiting(): boolean;
  restart(isNewProcess: boolean): void;
}

interface Host {
  restart(isNewProcess: boolean): void;
  /** Hands an error to the listeners on `process`, and says whether there are any. */
  handles(event: string, error: unknown): boolean;
}

interface Spy {
  watched(value: unknown, path: string): unknown;
  /** The arguments to make the call with. */
  begin(call: Call): unknown[];
  /** The names of the prelude whose calls are logged. */
  scope(prelude: Record<string, any>): object;
  /** Stands in for a member of a module that cannot be loaded, if only calls that drop their result use it. */
  absent(specifier: string, name: string, local: string, fail: () => never): unknown;
  ignore(result: unknown): unknown;
}

interface Sandbox {
  hits: Uint32Array;
  /** Set by the meter, which wraps each call of the entry. */
  around: ((entry: Callable, self: unknown, args: unknown[]) => unknown) | undefined;
  /** What instrumented code calls. */
  meter: object | undefined;
  spy: Spy | undefined;
  tests: Tests | undefined;
  /** The position of the top-level statement of the candidate that began last. */
  statement: number;
  fallShort(reason: string): void;
  /** Falls short, and throws. */
  lack(reason: string): never;
  effect(kind: "io" | "clock" | "environment" | "memory", name: string): void;
  /** An object of Node's, of which the tracer has only these parts. */
  partial(owner: string, parts: Record<string, unknown>, onUse?: (name: string) => void): any;
  /** Whether a timer is set that the code gives the chance to fire. */
  isWaiting(): boolean;
  /** A stream that a program may set up as it loads, and on which nothing ever comes. */
  idle(owner: string): object;
  isLoading(): boolean;
  exit(): never;
  crash(error: unknown): void;
  caught(error: unknown): void;
  build(argsText: string): any[];
  install(link: (linker: object) => Program, libraries: string, compile: Compile): void;
  /** What it takes to run a test program, in place of loading and calling. */
  open(): { loop: EventLoop; modules: { forget(): void }; start(hits: Record<number, number>): unknown };
  load(): Call;
  /** Makes a call, right after one on `overlappedText`. It is late once its timers have taken `milliseconds`. */
  start(argsText: string, overlappedText?: string, milliseconds?: number): void;
  overlapped(): Call | undefined;
  /** Takes a rejection that nothing has handled, unless a tick is waiting that still may. */
  reject(reason: unknown): boolean;
  /** Runs the next callback, if the call is waiting for one. */
  turn(): boolean;
  /** Lets the callbacks run that the call has left behind, and says whether there are any. */
  linger(): boolean;
  /** Takes an error that no `catch` could, and says whether it is for want of memory. */
  starves(error: unknown): boolean;
  runDry(): void;
  /** Removes the globals that code has added. False if the realm cannot be made as new. */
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
  | { kind: "float" | "bigint" | "boolean" | "any" | "function" }
  | { kind: "built"; class: string; contents: Domain }
  | { kind: "recursive"; id: number; body: Domain }
  | { kind: "again"; id: number }
  | { kind: "string"; pattern: string | null }
  | { kind: "one-of"; values: string[] }
  | { kind: "any-of" | "tuple"; items: Domain[] }
  | { kind: "object"; fields: { name: string; optional: boolean; domain: Domain }[] }
  | { kind: "array"; item: Domain; low: number | null; high: number | null; sorted: boolean; unique: boolean };

type Check =
  | { kind: "other" | "same-effects" }
  | { kind: "range"; low: string | null; high: string | null }
  | { kind: "one-of" | "never"; values: string[] }
  | { kind: "type"; domain: Domain }
  | { kind: "first-index"; param: number; condition: string }
  | { kind: "ensures"; condition: string }
  | { kind: "reference"; condition: string | null };

type Expected = { returns: string } | { throws: string | null; message: string | null };

/** What holds of one result, whatever the input. */
interface Recalled {
  outcomes: string;
  /** By the position of the check. */
  tests: [boolean, string?][];
}

interface Spec {
  names: string[];
  domains: Domain[];
  /** Whether the domains are stated, by `params` or by annotations. */
  declared: boolean;
  hasDriver: boolean;
  /** What to run in place of an expression. */
  rewritten: Record<string, string>;
  requires: string | null;
  tolerance: number;
  tellsZeros: boolean;
  showsMessages: boolean;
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
  /** `labelOf` may give other words for any part. */
  showWith(value: unknown, labelOf?: (part: unknown) => string | undefined): string;
  kindOf(value: object): string;
}

/** The engine's count of live bytes. */
interface Heap {
  live(): number;
  /** The most that was live since the last time this was asked. */
  peak(): number;
  /** An exact count. Those above include free room in the arenas. */
  used(): number;
  /** The same, after collecting garbage. */
  collect(): number;
}

/** What the model of built-ins says they cost. */
interface Tariff {
  /** The built-ins of each class of cost. */
  classes: Record<string, string[]>;
  /** The steps of backtracking, up to `most`. `undefined` for a regex that cannot be read. */
  matchSteps(source: string, flags: string, text: string, start: number, findsAll: boolean, most: number): number | undefined;
}

/** What the wrappers of built-ins need of the meter. */
interface Meter {
  charge(amount: number): void;
  read(owner: unknown, from: number, to?: number): void;
  flatten(value: unknown): void;
  sizeOf(value: unknown): number;
  stop(): never;
  isActive(): boolean;
  isWatching(): boolean;
  steps(): number;
  /** The steps that were not a built-in's. */
  statements(): number;
  stepsLeft(): number;
  pull(): void;
  note(fact: "sorts" | "unpriced"): void;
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
