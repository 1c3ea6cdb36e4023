// `node:events`. Listeners are kept in `_events` as on Node, one function or a list of several, as subclasses look there.

"use strict";

const { effect, lacking } = require("bbcheck:host");
const { checkObject, checkType, coded, hide, outOfRange, shown, unsupported, wrongType } = require("./errors.cjs");

/** @typedef {string | symbol} Name */
/** @typedef {Callable & { listener?: Callable }} Listener */

const errorMonitor = Symbol("events.errorMonitor");
// Node's emitters have these, and `util.inspect` shows them.
const [shapeMode, capture] = [Symbol("shapeMode"), Symbol("kCapture")];
let defaultLimit = 10;

/** @type {any} */
const EventEmitter = /** @type {Callable} */ (function EventEmitter(options) {
  module.exports.init.call(this, options);
});

/** @type {Callable} */
function init(options) {
  if (options?.captureRejections || EventEmitter.captureRejections) unsupported("`captureRejections`");
  const isNew = this._events === undefined || this._events === Object.getPrototypeOf(this)._events;
  if (isNew) clear(this);
  this._maxListeners ||= undefined;
  this[shapeMode] = !isNew;
  this[capture] = false;
}

/** @param {any} emitter */
function clear(emitter) {
  emitter._events = Object.create(null);
  emitter._eventsCount = 0;
}

/** The list that is stored, which is not to be handed out.
 * @type {(emitter: any, name: Name) => Listener[] & { warned?: boolean }} */
function stored(emitter, name) {
  const entry = emitter._events?.[name];
  return typeof entry === "function" ? [entry] : (entry ?? []);
}

/** @type {(limit: number, name: string) => number} */
function checkedLimit(limit, name) {
  checkType(limit, name, "number");
  if (!(limit >= 0)) throw outOfRange(name, ">= 0", limit);
  return limit;
}

/** @param {any} emitter */
const limitOf = (emitter) => emitter._maxListeners ?? defaultLimit;

/** @type {(emitter: any, name: Name, listener: Listener, isFirst: boolean) => object} */
function add(emitter, name, listener, isFirst) {
  checkType(listener, "listener", "function");
  if (emitter._events === undefined) clear(emitter);
  if (emitter._events.newListener !== undefined) emitter.emit("newListener", name, listener.listener ?? listener);
  const list = stored(emitter, name);
  const count = isFirst ? list.unshift(listener) : list.push(listener);
  emitter._events[name] = count === 1 ? listener : list;
  if (count === 1) {
    emitter._eventsCount++;
  } else if (limitOf(emitter) > 0 && count > limitOf(emitter) && !list.warned) {
    list.warned = true;
    effect("io", "the warning of too many listeners");
  }
  return emitter;
}

/** @type {(emitter: any, name: Name, listener: Callable) => Listener} */
function forOnce(emitter, name, listener) {
  checkType(listener, "listener", "function");
  let isSpent = false;
  /** @type {Listener} */
  const wrapper = (...args) => {
    if (isSpent) return undefined;
    emitter.removeListener(name, wrapper);
    isSpent = true;
    return Reflect.apply(listener, emitter, args);
  };
  wrapper.listener = listener;
  return Object.defineProperty(wrapper, "name", { value: "bound onceWrapper" });
}

/** @param {unknown} value */
function unhandled(value) {
  if (value instanceof Error) return value;
  const text = shown(value);
  return Object.assign(coded(Error, "ERR_UNHANDLED_ERROR", text === undefined ? text : `Unhandled error. (${text})`), { context: value });
}

/** @type {Record<string, Callable>} */
const methods = {
  setMaxListeners(limit) {
    this._maxListeners = checkedLimit(limit, "setMaxListeners");
    return this;
  },
  getMaxListeners() {
    return limitOf(this);
  },
  emit(name, ...args) {
    if (name === "error" && this._events?.[errorMonitor] !== undefined) this.emit(errorMonitor, ...args);
    const listeners = stored(this, name).slice();
    if (name === "error" && listeners.length === 0) throw unhandled(args[0]);
    for (const listener of listeners) Reflect.apply(listener, this, args);
    return listeners.length > 0;
  },
  addListener(name, listener) {
    return add(this, name, listener, false);
  },
  prependListener(name, listener) {
    return add(this, name, listener, true);
  },
  once(name, listener) {
    this.on(name, forOnce(this, name, listener));
    return this;
  },
  prependOnceListener(name, listener) {
    this.prependListener(name, forOnce(this, name, listener));
    return this;
  },
  removeListener(name, listener) {
    checkType(listener, "listener", "function");
    const [events, list] = [this._events, stored(this, name)];
    const at = list.findLastIndex((each) => each === listener || each.listener === listener);
    if (at < 0) return this;
    const [removed] = list.splice(at, 1);
    if (list.length === 1) events[name] = list[0];
    if (list.length === 0) {
      delete events[name];
      this._eventsCount--;
    }
    // Node unwraps a listener of `once` only if it was the last.
    if (events.removeListener !== undefined) this.emit("removeListener", name, (list.length === 0 && removed.listener) || listener);
    return this;
  },
  removeAllListeners(name) {
    if (this._events === undefined) return this;
    const isWatched = this._events.removeListener !== undefined;
    if (arguments.length === 0) {
      if (isWatched) for (const each of [...Reflect.ownKeys(this._events).filter((key) => key !== "removeListener"), "removeListener"]) this.removeAllListeners(each);
      clear(this);
    } else if (isWatched) {
      const list = stored(this, name);
      for (let at = list.length - 1; at >= 0; at--) this.removeListener(name, list[at]);
    } else if (this._events[name] !== undefined) {
      delete this._events[name];
      this._eventsCount--;
    }
    return this;
  },
  listeners(name) {
    return stored(this, name).map((each) => each.listener ?? each);
  },
  rawListeners(name) {
    return stored(this, name).slice();
  },
  listenerCount(name, listener) {
    const list = stored(this, name);
    return listener === undefined || listener === null ? list.length : list.filter((each) => each === listener || each.listener === listener).length;
  },
  eventNames() {
    return this._eventsCount > 0 ? Reflect.ownKeys(this._events) : [];
  },
};
Object.assign(EventEmitter.prototype, { _events: undefined, _eventsCount: 0, _maxListeners: undefined }, methods, { on: methods.addListener, off: methods.removeListener });

/** @type {(emitter: any, method: string, name: string) => void} */
function checkEmitter(emitter, method, name) {
  if (typeof emitter?.[method] !== "function") unsupported(`\`events.${name}\` on what is no \`EventEmitter\``);
}

/** @type {(emitter: any, name: Name, options?: any) => Promise<unknown[]>} */
async function once(emitter, name, options = {}) {
  checkObject(options, "options");
  if (options.signal !== undefined) unsupported("`events.once` with a signal");
  checkEmitter(emitter, "on", "once");
  return new Promise((resolve, reject) => {
    const onError = (/** @type {unknown} */ error) => {
      emitter.removeListener(name, onEvent);
      reject(error);
    };
    const onEvent = (/** @type {unknown[]} */ ...args) => {
      emitter.removeListener("error", onError);
      resolve(args);
    };
    emitter.once(name, onEvent);
    if (name !== "error") emitter.once("error", onError);
  });
}

/** @type {(emitter: any, name: Name, options?: any) => object} */
function on(emitter, name, options = {}) {
  checkObject(options, "options");
  if (Object.keys(options).some((key) => key !== "close")) unsupported("`events.on` with a signal or a water mark");
  checkEmitter(emitter, "on", "on");
  /** @type {unknown[][]} */
  const unread = [];
  /** @type {{ resolve: Callable, reject: Callable }[]} */
  const readers = [];
  /** @type {unknown} */
  let failure;
  let isOver = false;

  function close() {
    for (const [event, listener] of listening.splice(0).reverse()) emitter.removeListener(event, listener);
    isOver = true;
    const end = { value: undefined, done: true };
    for (const reader of readers.splice(0)) reader.resolve(end);
    return Promise.resolve(end);
  }
  /** @param {unknown} error */
  function fail(error) {
    if (readers.length === 0) failure = error;
    readers.shift()?.reject(error);
    close();
  }
  /** @type {[Name, Callable][]} */
  const listening = [[name, (...value) => (readers.length > 0 ? readers.shift()?.resolve({ value, done: false }) : unread.push(value))]];
  if (name !== "error") listening.push(["error", fail]);
  for (const event of options.close ?? []) listening.push([event, close]);
  for (const [event, listener] of listening) emitter.on(event, listener);

  return {
    next() {
      if (unread.length > 0) return Promise.resolve({ value: unread.shift(), done: false });
      const error = failure;
      failure = undefined;
      return error ? Promise.reject(error) : isOver ? close() : new Promise((resolve, reject) => readers.push({ resolve, reject }));
    },
    return: close,
    throw(/** @type {unknown} */ error) {
      if (!(error instanceof Error)) throw wrongType("EventEmitter.AsyncIterator", "an instance of Error", error);
      fail(error);
    },
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}

Object.assign(EventEmitter, {
  addAbortListener: lacking("events.addAbortListener"),
  once,
  on,
  getEventListeners(/** @type {any} */ emitter, /** @type {Name} */ name) {
    checkEmitter(emitter, "listeners", "getEventListeners");
    return emitter.listeners(name);
  },
  getMaxListeners(/** @type {any} */ emitter) {
    checkEmitter(emitter, "getMaxListeners", "getMaxListeners");
    return limitOf(emitter);
  },
  EventEmitter,
  usingDomains: false,
  captureRejectionSymbol: Symbol.for("nodejs.rejection"),
  captureRejections: false,
  EventEmitterAsyncResource: lacking("events.EventEmitterAsyncResource"),
  errorMonitor,
  setMaxListeners(limit = defaultLimit, /** @type {any[]} */ ...emitters) {
    checkedLimit(limit, "setMaxListeners");
    if (emitters.length === 0) defaultLimit = limit;
    for (const emitter of emitters) {
      checkEmitter(emitter, "setMaxListeners", "setMaxListeners");
      emitter.setMaxListeners(limit);
    }
  },
  init,
  listenerCount: (/** @type {any} */ emitter, /** @type {Name} */ name) =>
    typeof emitter.listenerCount === "function" ? emitter.listenerCount(name) : stored(emitter, name).length,
});
Object.defineProperty(EventEmitter, "defaultMaxListeners", {
  enumerable: true,
  get: () => defaultLimit,
  set(limit) {
    defaultLimit = checkedLimit(limit, "defaultMaxListeners");
  },
});
hide(EventEmitter, "kMaxEventTargetListeners", Symbol("events.maxEventTargetListeners"));
hide(EventEmitter, "kMaxEventTargetListenersWarned", Symbol("events.maxEventTargetListenersWarned"));
module.exports = EventEmitter;
