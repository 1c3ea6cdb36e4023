// What a run of a test program and the runners in this folder hand each other.

type Show = (value: unknown) => string;

/** What went wrong, in words. */
interface Account {
  expected?: string;
  actual?: string;
  note?: string;
  /** The value that was asserted on. */
  subject?: [unknown];
}

/** A test that the program names. */
interface Test {
  id: number;
  /** How many assertions had been made when it began. */
  before: number;
  hasFailed: boolean;
  /** Ends the wait for its body or hook. */
  abort?: () => void;
}

/** A test file's view of the modules. */
interface Importer {
  /** False if the specifier leads to no file of the project. */
  mock(specifier: string, make: (() => unknown) | undefined): boolean;
  actual(specifier: string): any;
  /** Whether it leads to a file of the project. */
  has(specifier: string): boolean;
  require(specifier: string): any;
}

interface Tests {
  /** For instrumented test files: a statement begins, a call has its arguments, and a call or an `await` is over. */
  at(site: number): void;
  enter(site: number, args: unknown[]): unknown[];
  back(site: number, value: unknown): unknown;
  /** Code with assertions is about to wait for this. */
  awaits(site: number, value: unknown): unknown;
  /** A `catch` of the tests has this error. */
  handled(error: unknown): void;
  /** Shows the candidate a constructor that the tests declare. Any other name of theirs ends the run as inconclusive. */
  lend(name: string, get?: () => unknown): void;
  /** The tests have seen this error, so it was not swallowed. */
  caught(error: unknown): void;
  /** What a candidate hands to a direct `eval`. */
  screen(code: unknown): unknown;
  /** The candidate's top-level names. */
  shared: object | undefined;
  /** The tests' own versions of these. */
  console: object;
  process: object;
  /** That of the test file which last used `jest` or `vi`. */
  importer: (() => Importer) | undefined;

  /** For the sandbox and the modules. */
  isAsOnNode(error: unknown, message: string): boolean;
  crash(error: unknown): void;
  beforeLibrary(): void;
  share(exports: unknown, name: string): void;
  replacement(specifier: string, importer: FileFacts): (() => unknown) | undefined;

  /** For assertions: one is made, and one fails with this error. */
  count(): void;
  assertions(): number;
  raise<Failure extends object>(error: Failure, describe: (show: Show) => Account): Failure;

  /** For runners. */
  list(name: string): Test;
  begin(test: Test): void;
  /** Waits for a body or a hook, and charges what it throws to the test. */
  attempt(test: Test, job: () => unknown, milliseconds: number): Promise<void>;
  fail(test: Test | undefined, error: unknown): void;
  end(test: Test): void;
  skip(test: Test): void;
  current(): Test | undefined;
  /** What to run once the test file has loaded. The program ends with it, whatever timers are left. */
  runner: (() => Promise<void>) | undefined;
  /** What to run at that point if the program goes on for as long as Node would. */
  epilogue: (() => Promise<void>) | undefined;
  isLoading(): boolean;
  /** Takes any chain of members and calls, and does nothing. */
  inert: unknown;
  /** On the virtual clock, whatever fake one is in use. */
  elapsed(): number;
  /** Whether the program is written for Jest or Vitest. */
  hasRunner: boolean;
  /** The methods of `jest` or `vi` that the project's settings have called before each test. */
  resets: string[];
  /** What stands for a module outside the project. */
  mocks: Record<string, (() => unknown) | undefined>;
  forgetModules(): void;
  show: Show;
  /** Gives the words for an object in reports. */
  label(value: object, words: () => string): void;
}

interface Snapshots {
  /** An object with the same own properties, and no prototype. */
  copy(owner: object): object;
  isSame(owner: object, copy: object): boolean;
}

/** Notices changes to built-ins. */
interface Watch {
  add(owner: unknown, name: string): void;
  /** The first that has changed. Each change is kept as the new state, or else undone. */
  check(undoes: boolean): { name: string; isAddition: boolean } | undefined;
  /** Makes the changes that were undone once more, or undoes them again. */
  swap(applies: boolean): void;
}

/** `TestRun` of `protocol.rs`. */
interface TestRun {
  undoes: boolean;
  showsCall: number | null;
  watchesFrom: number | null;
  milliseconds: number | null;
  hasCandidate: boolean;
  hasRunner: boolean;
  isJest: boolean;
  capsMemory: boolean;
  testsMayPatch: boolean;
  countsTime: boolean;
  resets: string[];
}

/** What the worker gives a run. */
interface TestHost {
  /** Takes a `TestEvent` of `protocol.rs`, as JSON. */
  tell(event: string): void;
  /** Starts the allowance of one test. */
  refuel(hasFailed: boolean): void;
  /** The processor's time so far, in milliseconds. */
  time(): number;
  /** The tests go on. */
  tick(): void;
  values(): Values;
  snapshots: Snapshots;
}
