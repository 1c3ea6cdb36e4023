// Sorts with the comparisons that Node makes, in its order, since that decides what an inconsistent comparator gives.
// Built-ins are taken before the meter wraps them, so that nothing is charged twice.

/** @typedef {(a: any, b: any) => number} Order */
/** What is left to merge of a run, from the index `at` on.
 * @typedef {{ items: any[], at: number, left: number }} Side */

/** This many items in a row from one run make it worth searching for how many more follow. */
const STREAK = 7;
/** Sorting more could use up the fuel, and pass for an endless loop. */
const MAX_ITEMS = 50000;
const { apply } = Reflect;
/** The engine's own loop takes no fuel.
 * @type {(items: any[], to: number, from: number, end: number) => void} */
const shift = Function.prototype.call.bind(Array.prototype.copyWithin);

/** Sorts a stretch that starts at `low`, of at least `least` items where there are that many, and gives its end.
 * @type {(items: any[], low: number, least: number, order: Order) => number} */
function makeRun(items, low, least, order) {
  let end = low + 1;
  if (end === items.length) return end;
  const falls = +order(items[end], items[low]) < 0;
  for (end++; end < items.length && +order(items[end], items[end - 1]) < 0 === falls; ) end++;
  for (let front = low, back = end - 1; falls && front < back; front++, back--) {
    const item = items[front];
    items[front] = items[back];
    items[back] = item;
  }
  for (; end < low + least && end < items.length; end++) {
    const item = items[end];
    let from = low;
    for (let to = end; from < to; ) {
      const middle = (from + to) >>> 1;
      if (+order(item, items[middle]) < 0) to = middle;
      else from = middle + 1;
    }
    shift(items, from + 1, from, end);
    items[from] = item;
  }
  return end;
}

/** How many of `length` items from `base` pass a test, searching in doubling strides from the one at `hint`.
 * @type {(items: any[], base: number, length: number, hint: number, passes: (item: any) => boolean) => number} */
function gallop(items, base, length, hint, passes) {
  const rises = passes(items[base + hint]);
  const reach = rises ? length - hint : hint + 1;
  let near = 0;
  let far = 1;
  for (; far < reach && passes(items[base + hint + (rises ? far : -far)]) === rises; far = 2 * far + 1) near = far;
  if (far > reach) far = reach;
  let from = (rises ? hint + near : hint - far) + 1;
  for (let to = rises ? hint + far : hint - near; from < to; ) {
    const middle = (from + to) >>> 1;
    if (passes(items[base + middle])) from = middle + 1;
    else to = middle;
  }
  return from;
}

/** Merges the runs on both sides of `middle`. `patience` is the streak at which to gallop, and its new value is given back.
 * @type {(items: any[], low: number, middle: number, high: number, order: Order, patience: number) => number} */
function merge(items, low, middle, high, order, patience) {
  const notAfter = (/** @type {any} */ key) => (/** @type {any} */ item) => !(+order(key, item) < 0);
  const before = (/** @type {any} */ key) => (/** @type {any} */ item) => +order(item, key) < 0;
  low += gallop(items, low, middle - low, 0, notAfter(items[middle]));
  if (low === middle) return patience;
  high = middle + gallop(items, middle, high - middle, high - middle - 1, before(items[middle - 1]));
  if (high === middle) return patience;

  // The shorter run is set aside, and the merge starts from the end that this frees.
  const step = middle - low <= high - middle ? 1 : -1;
  /** @type {Side} */
  const first = { items, at: step > 0 ? low : middle - 1, left: middle - low };
  /** @type {Side} */
  const second = { items, at: step > 0 ? middle : high - 1, left: high - middle };
  const aside = step > 0 ? first : second;
  const other = step > 0 ? second : first;
  let to = aside.at;
  aside.items = [];
  for (let at = 0; at < aside.left; at++) aside.items[at] = items[(step > 0 ? low : middle) + at];
  aside.at = step > 0 ? 0 : aside.left - 1;

  /** Moves items into place, and says whether any are left to compare. The last of those set aside is known to go last.
   * @type {(side: Side, count: number) => boolean} */
  function take(side, count) {
    for (side.left -= count; count > 0; count--, to += step, side.at += step) items[to] = side.items[side.at];
    return aside.left > 1 && other.left > 0;
  }
  /** @type {(side: Side, passes: (item: any) => boolean) => number} */
  const streakOf = ({ items: list, at, left }, passes) =>
    step > 0 ? gallop(list, at, left, 0, passes) : left - gallop(list, at - left + 1, left, left - 1, passes);

  merging: for (let goesOn = take(other, 1); goesOn; patience++) {
    for (let streak = 0, last; streak < patience; ) {
      const side = +order(second.items[second.at], first.items[first.at]) < 0 ? other : aside;
      streak = side === last ? streak + 1 : 1;
      last = side;
      if (!take(side, 1)) break merging;
    }
    patience++;
    for (let pays = true; pays; ) {
      if (patience > 1) patience--;
      const ofFirst = streakOf(first, notAfter(second.items[second.at]));
      if (!take(first, ofFirst) || !take(second, 1)) break merging;
      const ofSecond = streakOf(second, before(first.items[first.at]));
      if (!take(second, ofSecond) || !take(first, 1)) break merging;
      pays = ofFirst >= STREAK || ofSecond >= STREAK;
    }
  }
  take(other, other.left);
  take(aside, aside.left);
  return patience;
}

/** @type {(items: any[], order: Order) => void} */
function timSort(items, order) {
  let least = items.length;
  while (least >= 64) least /= 2;
  if (least % 1 > 0) least += 1 - (least % 1);
  /** Run `n` lies between the edges `n` and `n + 1`. */
  const edges = [0];
  const size = (/** @type {number} */ run) => edges[run + 1] - edges[run];
  const isCrowded = (/** @type {number} */ run) => run >= 2 && size(run - 2) <= size(run - 1) + size(run);
  let patience = STREAK;
  /** @param {boolean} isFinal */
  function collapse(isFinal) {
    for (let top = edges.length - 2; top > 0; top--) {
      const isForced = isFinal || isCrowded(top) || isCrowded(top - 1);
      if (!isForced && size(top - 1) > size(top)) return;
      const run = isForced && top >= 2 && size(top - 2) < size(top) ? top - 2 : top - 1;
      patience = merge(items, edges[run], edges[run + 1], edges[run + 2], order, patience);
      shift(edges, run + 1, run + 2, edges.length);
      edges.length--;
    }
  }
  for (let end = 0; end < items.length; collapse(false)) edges[edges.length] = end = makeRun(items, end, least, order);
  collapse(true);
}

/** Typed arrays get a plain merge sort. Both lists start with the same items, and `target` ends up sorted.
 * @type {(source: any[], target: any[], low: number, high: number, order: Order) => void} */
function mergeSort(source, target, low, high, order) {
  if (high - low < 2) return;
  const middle = (low + high) >>> 1;
  mergeSort(target, source, low, middle, order);
  mergeSort(target, source, middle, high, order);
  for (let to = low, left = low, right = middle; to < high; to++) {
    const takesLeft = left < middle && (right === high || !(+order(source[left], source[right]) > 0));
    target[to] = source[takesLeft ? left++ : right++];
  }
}

/** @type {Shim} */
export default function sorting({ fallShort }, { mend }) {
  const { isArray } = Array;
  const { isView } = ArrayBuffer;
  const { isFrozen } = Object;
  const { sort, toSpliced } = Array.prototype;
  const typed = Object.getPrototypeOf(Int8Array.prototype);
  const { toReversed, reverse } = typed;
  /** Unlike `slice`, it ignores a subclass.
   * @param {any} list */
  const copyOf = (list) => apply(reverse, apply(toReversed, list, []), []);
  /** @param {unknown} list */
  const giveUp = (list) => (fallShort("it sorts more items than the tracer can"), list);

  /** @type {(list: any, order: Order) => any} */
  function sortList(list, order) {
    const length = isArray(list) ? list.length : Math.floor(list.length);
    if (!(length >= 2)) return list;
    if (length > MAX_ITEMS) return giveUp(list);
    const items = [];
    let present = 0;
    for (let at = 0; at < length; at++) {
      const item = list[at];
      if (item !== undefined) items[items.length] = item;
      else present += +(at in list);
    }
    present += items.length;
    timSort(items, order);
    for (let at = 0; at < present; at++) list[at] = items[at];
    for (let at = present; at < length; at++) delete list[at];
    return list;
  }
  /** @type {(list: any, order: Order) => any} */
  function sortTyped(list, order) {
    if (list.length > MAX_ITEMS) return giveUp(list);
    const source = [];
    const target = [];
    for (let at = 0; at < list.length; at++) source[at] = target[at] = list[at];
    mergeSort(source, target, 0, source.length, order);
    for (let at = 0; at < target.length; at++) list[at] = target[at];
    return list;
  }

  mend(Array.prototype, "sort", (self, args) => {
    if (typeof args[0] === "function" && self !== null && self !== undefined) return sortList(Object(self), args[0]);
    // The engine writes only the items that move, so it would let a frozen list pass that is in order.
    if (isArray(self) && self.length > 1 && isFrozen(self)) self[0] = undefined;
    return apply(sort, self, args);
  });
  mend(Array.prototype, "toSorted", (self, args, original) => (typeof args[0] === "function" ? sortList(apply(toSpliced, self, []), args[0]) : apply(original, self, args)));
  mend(typed, "sort", (self, args, original) => (typeof args[0] === "function" && isView(self) ? sortTyped(self, args[0]) : apply(original, self, args)));
  mend(typed, "toSorted", (self, args, original) => (typeof args[0] === "function" ? sortTyped(copyOf(self), args[0]) : apply(original, self, args)));
}
