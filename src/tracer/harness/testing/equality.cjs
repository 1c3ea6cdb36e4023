// What `toEqual` and its like take for equal, in Jest 29 and in Vitest 3.
// Only the expected side may hold a matcher of its own making, so a result cannot claim to equal everything.

"use strict";

/** @typedef {{ isVitest: boolean, testers: Callable[], isStrict?: boolean, isSubset?: boolean }} Rules */

/** Those that `expect` has made, which a candidate cannot. */
const ownMatchers = new WeakSet();
const { hasOwn, is } = Object;
/** @type {(value: unknown) => string} */
const tagOf = (value) => Object.prototype.toString.call(value);
/** @type {(value: any) => boolean} */
const isObject = (value) => typeof value === "object" && value !== null;
/** @type {(value: any) => boolean} */
const isMatcher = (value) => Object(value) === value && typeof value.asymmetricMatch === "function";
/** @type {(value: any) => PropertyKey[]} */
const keysOf = (value) => Reflect.ownKeys(value).filter((key) => Object.prototype.propertyIsEnumerable.call(value, key));

/** Whether an object has a property from anywhere but `Object.prototype`.
 * @type {(object: any, key: PropertyKey) => boolean} */
const holds = (object, key) => isObject(object) && object !== Object.prototype && (hasOwn(object, key) || holds(Object.getPrototypeOf(object), key));

/** @type {(actual: any, expected: any, rules: Rules) => boolean} */
function equals(actual, expected, rules) {
  const { isVitest, testers } = rules;
  /** The pairs that are being compared, so that cycles end. @type {any[][]} */
  const path = [];

  /** @type {(a: any, b: any, how: Rules) => boolean} */
  function same(a, b, how) {
    if (isMatcher(b) && a !== b) return Boolean(b.asymmetricMatch(a));
    if (ownMatchers.has(a) && !isMatcher(b)) return a.asymmetricMatch(b);
    for (const tester of testers) {
      const answer = tester.call({ equals: (/** @type {any} */ x, /** @type {any} */ y) => same(x, y, how) }, a, b, testers);
      if (answer !== undefined) return answer;
    }
    if (is(a, b)) return true;
    if (!isObject(b)) return false;
    const wantsFields = how.isSubset && !(b instanceof Error || b instanceof Date || Array.isArray(b));
    if (!isObject(a)) return Boolean(wantsFields) && fieldsOf(b).length === 0;
    const met = path.findLast(([left, right]) => left === a || right === b);
    if (met) return met[0] === a && met[1] === b;
    path.push([a, b]);
    const isList = Array.isArray(a) || Array.isArray(b);
    const areIterable = !isList && a[Symbol.iterator] && b[Symbol.iterator];
    const answer = areIterable ? sameIterable(a, b, how) : wantsFields ? fieldsOf(b).every((key) => holds(a, key) && same(a[key], b[key], how)) : sameObject(a, b, how);
    path.pop();
    return answer;
  }
  /** @type {(subset: object) => PropertyKey[]} */
  const fieldsOf = (subset) => (isVitest ? Object.keys(subset) : keysOf(subset));

  /** @type {(a: any, b: any, how: Rules) => boolean} */
  function sameIterable(a, b, how) {
    if (a.constructor !== b.constructor || (a.size !== undefined && a.size !== b.size)) return false;
    const [ours, theirs, loosely] = [[...a], [...b], { ...how, isStrict: false }];
    const isSet = tagOf(a) === "[object Set]";
    if (isSet || tagOf(a) === "[object Map]") {
      /** @type {(item: any) => boolean} */
      const isThere = (item) => (isSet ? b.has(item) : b.has(item[0]) && same(item[1], b.get(item[0]), loosely));
      return ours.every((item) => isThere(item) || theirs.some((other) => same(item, other, loosely)));
    }
    if (ours.length !== theirs.length || !ours.every((item, at) => same(item, theirs[at], loosely))) return false;
    return ArrayBuffer.isView(a) || same(Object.entries(a), Object.entries(b), loosely);
  }

  /** @type {(a: any, b: any, how: Rules) => boolean} */
  function sameObject(a, b, how) {
    const areLists = Array.isArray(a) && Array.isArray(b);
    if (how.isStrict && a.constructor !== b.constructor && !(areLists && !isVitest)) return false;
    if (a instanceof Error && b instanceof Error) return a.message === b.message && (!isVitest || sameError(a, b, how));
    const tag = tagOf(a);
    if (tag !== tagOf(b) || (areLists && (isVitest || how.isStrict) && a.length !== b.length)) return false;
    if (/^\[object (Number|String|Boolean)\]$/.test(tag)) return is(a.valueOf(), b.valueOf());
    if (tag === "[object Date]") return isVitest ? is(+a, +b) : +a === +b;
    if (tag === "[object RegExp]") return a.source === b.source && a.flags === b.flags;
    if (tag === "[object URL]") return a.href === b.href;
    if (tag === "[object ArrayBuffer]" && how.isStrict) return same(new Uint8Array(a), new Uint8Array(b), how);
    if (how.isStrict) {
      const keys = keysOf(a);
      return keys.length === keysOf(b).length && keys.every((key) => hasOwn(b, key) && same(a[key], b[key], how));
    }
    /** @type {(owner: any, key: PropertyKey) => unknown} */
    const own = (owner, key) => (hasOwn(owner, key) ? owner[key] : undefined);
    if (!keysOf(a).every((key) => a[key] === undefined || (hasOwn(b, key) && b[key] !== undefined))) return false;
    return keysOf(b).every((key) => (!isVitest || b[key] === undefined || own(a, key) !== undefined) && same(own(a, key), b[key], how));
  }

  /** @type {(a: any, b: any, how: Rules) => boolean} */
  const sameError = (a, b, how) =>
    Object.getPrototypeOf(a) === Object.getPrototypeOf(b) && a.name === b.name &&
    (b.cause === undefined || same(a.cause, b.cause, how)) && same(a.errors, b.errors, how) && same({ ...a }, { ...b }, how);

  return same(actual, expected, rules);
}

module.exports = { equals, isMatcher, isObject, ownMatchers };
