// Test programs on the runners' own features. Each test is meant to pass or to fail, and the real runner says which.

/** For Jest and Vitest. `tools` stands for `jest` or `vi`. */
export const SHARED = `
tools.mock("./store.js", () => ({ load: tools.fn(() => "mocked"), LIMIT: 1 }));
tools.mock("./logger.js");
const wait = (time) => new Promise((resolve) => setTimeout(resolve, time));

describe("order", () => {
  const log = [];
  beforeAll(() => void log.push("all"));
  beforeEach(() => void log.push("outer"));
  afterEach(() => void log.push("/outer"));
  describe("inner", () => {
    beforeEach(async () => void (await wait(5), log.push("inner")));
    afterEach(() => void log.push("/inner"));
    afterAll(() => void log.push("/all"));
    test("first", () => void log.push("test"));
  });
  test.skip("skipped", () => void log.push("skipped"));
  test.todo("to do");
  test("second", () => expect(log.join(" ")).toBe("all outer inner test /inner /outer /all outer"));
});
describe("a hook that throws", () => {
  beforeEach(() => { throw new Error("no"); });
  test("fails its test", () => {});
});
describe.skip("skipped", () => test("inside", () => expect(1).toBe(2)));

test.each([[1, 2], [2, 5]])("twice %i is %i", (a, b) => expect(2 * a).toBe(b));
test.each([1, 2])("row %#", (a) => expect(a).toBe(1));
test.each([{ a: 1, b: 1 }, { a: 1, b: 2 }])("$a and $b", ({ a, b }) => expect(a).toBe(b));
test.each\`
  a    | b
  \${3} | \${3}
  \${3} | \${4}
\`("table $a $b", ({ a, b }) => expect(a).toBe(b));
describe.each([[1], [2]])("suite %d", (a) => test("is one", () => expect(a).toBe(1)));

test("too few assertions", () => { expect.assertions(2); expect(1).toBe(1); });
test("enough assertions", async () => { expect.assertions(1); await wait(1).then(() => expect(1).toBe(1)); });
test("no assertion", () => expect.hasAssertions());
test("resolves", () => expect(Promise.resolve(1)).resolves.toBe(1));
test("rejects in place of resolving", () => expect(Promise.reject(1)).resolves.toBe(1));
test("resolves in place of rejecting", () => expect(Promise.resolve(1)).rejects.toBe(1));
test("rejects from a function", () => expect(async () => { throw new Error("a"); }).rejects.toThrow("a"));
test("is late", () => wait(60), 20);
test("is in time", () => wait(5), 2000);
test("a failed assertion that is expected", () => expect(() => expect(1).toBe(2)).toThrow());
test("an engine's error", () => expect(() => null.a).toThrow(TypeError));
test("an overflow", () => expect(function deep() { deep(); }).toThrow(RangeError));

expect.extend({ toBeEven(value) { return { pass: value % 2 === 0, message: () => this.utils.printReceived(value) }; } });
test("own matcher", () => { expect(2).toBeEven(); expect(3).not.toBeEven(); expect([2]).toEqual([expect.toBeEven()]); });
test("own matcher fails", () => expect(3).toBeEven());

describe("mocks", () => {
  test("calls", () => {
    const mock = tools.fn((a) => a + 1).mockReturnValueOnce(0);
    expect([mock(1), mock(2, undefined)]).toEqual([0, 3]);
    expect(mock).toHaveBeenNthCalledWith(1, 1);
    expect(mock).toHaveLastReturnedWith(3);
    expect(mock.mock.results).toEqual([{ type: "return", value: 0 }, { type: "return", value: 3 }]);
  });
  test("a missing argument", () => { const mock = tools.fn(); mock(1); expect(mock).toHaveBeenCalledWith(1, undefined); });
  test("an undefined field", () => { const mock = tools.fn(); mock({ a: undefined }); expect(mock).toHaveBeenCalledWith({}); });
  test("no mock", () => expect(() => {}).not.toHaveBeenCalled());
  test("reset", () => expect(tools.fn(() => 1).mockReset()()).toBe(1));
  test("clear", () => { const mock = tools.fn(() => 1); mock(); mock.mockClear(); expect([mock.mock.calls.length, mock()]).toEqual([0, 1]); });
  test("restore all", () => { const mock = tools.fn().mockReturnValue(1); tools.restoreAllMocks(); expect(mock()).toBe(1); });
  test("construct", () => { const Made = tools.fn(function () { this.a = 1; }); expect(new Made().a).toBe(1); expect(Made.mock.instances[0].a).toBe(1); });
  test("promises", async () => { const mock = tools.fn().mockResolvedValue(1).mockRejectedValueOnce(2); await expect(mock()).rejects.toBe(2); expect(await mock()).toBe(1); });
  test("spy", () => {
    const spy = tools.spyOn(Math, "random").mockReturnValue(0.5);
    expect(subject.roll()).toBe(4);
    spy.mockRestore();
    expect(tools.isMockFunction(Math.random)).toBe(false);
  });
  test("spy on the console", () => { const spy = tools.spyOn(console, "log").mockImplementation(() => {}); subject.greet(); expect(spy).toHaveBeenCalledWith("hello"); spy.mockRestore(); });
  test("spy on a method", () => { const list = new Set(); const spy = tools.spyOn(list, "add"); list.add(1); expect([list.size, spy.mock.calls]).toEqual([1, [[1]]]); });
  test("spy on a getter", () => { const box = { get a() { return 1; } }; tools.spyOn(box, "a", "get").mockReturnValue(2); expect(box.a).toBe(2); });
  test("spy on an export", () => { const spy = tools.spyOn(subject, "greet").mockReturnValue(1); expect(subject.greet()).toBe(1); spy.mockRestore(); });
  test("a module", () => { store.load.mockReturnValue("again"); expect([subject.fetchIt(), store.LIMIT]).toEqual(["again", 1]); });
  test("a module with no factory", () => { subject.note(); expect(logger.write).toHaveBeenCalledWith("noted"); });
  test("the end of the process", () => { const spy = tools.spyOn(process, "exit").mockImplementation(() => {}); subject.quit(); expect(spy).toHaveBeenCalledWith(2); spy.mockRestore(); });
  test("the environment", () => expect(process.env.NODE_ENV).toBe("test"));
  test("a matcher on the left", () => expect(expect.any(Number)).toEqual(1));
  test("a missing export", () => expect(absent).toBeUndefined());
});

describe("fake timers", () => {
  beforeEach(() => void tools.useFakeTimers());
  afterEach(() => void tools.useRealTimers());
  test("advance", () => {
    const log = [];
    const id = setInterval(() => log.push(Date.now() - start), 10), start = Date.now();
    setTimeout(() => { log.push("a"); setTimeout(() => log.push("b"), 0); }, 20);
    tools.advanceTimersByTime(20);
    expect(log).toEqual([10, 20, "a"]);
    clearInterval(id);
    tools.runAllTimers();
    expect([log.at(-1), Date.now() - start]).toEqual(["b", 21]);
  });
  test("only pending", () => { const job = tools.fn(() => setTimeout(job, 5)); job(); tools.runOnlyPendingTimers(); expect([job.mock.calls.length, tools.getTimerCount()]).toEqual([2, 1]); });
  test("to the next", () => { const job = tools.fn(); setTimeout(job, 5); setTimeout(job, 9); tools.advanceTimersToNextTimer(); expect(job).toHaveBeenCalledTimes(1); });
  test("without end", () => { const job = () => setTimeout(job, 1); job(); tools.runAllTimers(); });
  test("the date", () => { tools.setSystemTime(new Date("2020-02-03")); tools.advanceTimersByTime(864e5); expect(new Date().toISOString()).toMatch("2020-02-04"); expect(new Date()).toBeInstanceOf(Date); });
  test("a spy on the date", () => { const spy = tools.spyOn(Date, "now").mockReturnValue(7); expect(Date.now()).toBe(7); spy.mockRestore(); });
  test("promises between timers", async () => { let count = 0; (async () => { for (; count < 3; count++) await wait(10); })(); await tools.advanceTimersByTimeAsync(25); expect(count).toBe(2); });
  test("no promises between timers", () => { let count = 0; (async () => { for (; count < 3; count++) await wait(10); })(); tools.advanceTimersByTime(25); expect(count).toBe(2); });
  test("a wait that nothing ends", () => wait(1), 50);
});`;

export const JEST = `
test("done", (done) => void setTimeout(done, 1));
test("done with an error", (done) => void setTimeout(() => done(new Error("no")), 1));
test("never done", (done) => {}, 20);
test("a failure in a callback", (done) => void setTimeout(() => (expect(1).toBe(2), done()), 1), 100);
test.each([1])("done in row %i", (a, done) => void setTimeout(done, a));
test.failing("meant to fail", () => expect(1).toBe(2));
test.failing("meant to fail, and does not", () => {});
test("done twice", (done) => void (done(), done()));
test("returns a value", () => 1);
xtest("crossed out", () => expect(1).toBe(2));
test("actual module", () => expect(jest.requireActual("./store.js").load()).toBe("real"));
test("fresh modules", () => { const first = require("./subject.js"); jest.resetModules(); expect(require("./subject.js").roll).not.toBe(first.roll); });`;

export const VITEST = `
test("context", ({ expect }) => expect(1).toBeTypeOf("number"));
test("chai", () => { expect([1]).to.have.lengthOf(1); assert.isTrue(true); });
test("chai fails", () => expect([1]).not.to.deep.equal([1]));
test("waits for it", async () => { let count = 0; setTimeout(() => count++, 20); await vi.waitFor(() => expect(count).toBe(1)); });
test("does not skip", ({ skip }) => { skip(false, "no"); expect(1).toBe(2); });
test("soft", () => { expect.soft(1).toBe(2); expect(1).toBe(1); });
test.fails("meant to fail", () => expect(1).toBe(2));
test.for([[1, 2]])("for %i", ([a, b]) => expect(a + b).toBe(3));
test("a promise that is not awaited", () => void expect(Promise.resolve(1)).resolves.toBe(1));
test("a global", () => { vi.stubGlobal("answer", 42); expect(answer).toBe(42); vi.unstubAllGlobals(); });
describe("clean-up", () => {
  let open = 0;
  beforeEach(() => (open++, () => open--));
  test("first", () => expect(open).toBe(1));
  test("second", () => expect(open).toBe(1));
});`;

export const NODE = `
import { test, describe, it, before, after, beforeEach, afterEach, mock } from "node:test";
import assert from "node:assert/strict";
import * as subject from "./subject.js";
const log = [];
await test("awaited", () => assert.equal(subject.fetchIt(), "real"));
describe("suite", () => {
  before(() => log.push("before"));
  beforeEach(() => log.push("each"));
  afterEach(() => log.push("/each"));
  after(() => log.push("after"));
  it("passes", () => log.push("test"));
  it.skip("is skipped", () => assert.fail());
  it("fails", () => assert.deepEqual([1], [2]));
});
test("order", () => assert.equal(log.join(" "), "before each test /each each /each after"));
test("outer", async (t) => { await t.test("inner passes", () => {}); await t.test("inner fails", () => assert.ok(false)); });
test("callback", (t, done) => void setTimeout(done, 1));
test("callback with an error", (t, done) => void setTimeout(done, 1, new Error("no")));
test("skips itself", (t) => t.skip());
test("late", { timeout: 10 }, () => new Promise((resolve) => setTimeout(resolve, 50)));
test("plan", (t) => { t.plan(2); t.assert.ok(true); });
test("mock", (t) => {
  const job = t.mock.fn((a) => a + 1);
  job.mock.mockImplementationOnce(() => 0);
  assert.deepEqual([job(1), job(1), job.mock.calls.map((call) => call.result)], [0, 2, [0, 2]]);
  t.mock.method(Math, "random", () => 0);
  assert.equal(subject.roll(), 1);
});
test("restored", () => assert.equal(Math.random.mock, undefined));
test("timers", (t) => {
  t.mock.timers.enable({ apis: ["setTimeout", "Date"], now: 5 });
  const job = mock.fn();
  setTimeout(job, 100);
  t.mock.timers.tick(99);
  assert.equal(job.mock.callCount(), 0);
  t.mock.timers.tick(1);
  assert.deepEqual([job.mock.callCount(), Date.now()], [1, 105]);
});`;

export const FILES = {
  "subject.js": `import { load } from "./store.js";
import { write } from "./logger.js";
export const roll = () => 1 + Math.floor(6 * Math.random());
export function greet() { console.log("hello"); }
export const quit = () => process.exit(2);
export const fetchIt = () => load();
export const note = () => write("noted");`,
  "store.js": `export const LIMIT = 9;\nexport const load = () => "real";`,
  "logger.js": `export function write() { throw new Error("not mocked"); }`,
};
