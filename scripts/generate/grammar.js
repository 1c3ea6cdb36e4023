// The productions, in groups. Each program draws on a few groups only (swarm testing), so that one construct which the
// analysis gives up on does not hide all the others. `expand.js` explains the marks.
//
// Sorts are loose: an `int` may turn out to be NaN or undefined. A `list` holds ints, a `grid` lists, and a `rec` has the
// fields `a`, `b` and `items`. A `small` is safe as a length. An `effect` is evaluated for what it does.

/** @import { Rules } from "./expand.js" */

/** Productions are separated by line breaks, or by `¦`.
 * @type {(sorts: Record<string, string>) => Rules} */
export const rules = (sorts) =>
  Object.fromEntries(Object.entries(sorts).map(([sort, text]) => [sort, text.split(/[\n¦]/).map((it) => it.trim()).filter(Boolean)]));

/** The first of each sort is its simplest, which shrinking tries. */
export const LEAVES = rules({
  int: "0 ¦ 1 ¦ 1 ¦ 2 ¦ 3 ¦ -1 ¦ 5 ¦ 16 ¦ $list.length ¦ $str.length ¦ $rec.a ¦ $list[0]",
  small: "0 ¦ 1 ¦ 2 ¦ 3 ¦ $list.length",
  float: "0.5 ¦ NaN ¦ Infinity ¦ -Infinity ¦ -0 ¦ 0.1 ¦ -1.5 ¦ 2.5 ¦ 1e21 ¦ 5e-324 ¦ 1e308 ¦ #int",
  bool: "true ¦ false ¦ #int < #int ¦ #int === #int ¦ #int !== #int ¦ #int >= #int",
  str: `"" ¦ "a" ¦ "b" ¦ "ab" ¦ "a,b" ¦ " a " ¦ "1" ¦ "10" ¦ "A" ¦ "ß" ¦ "😀" ¦ "-0"`,
  key: `"a" ¦ "b" ¦ "c"`,
  list: "[] ¦ [#int] ¦ [1, 2, 3] ¦ [#int, #int] ¦ [10, 9, 1] ¦ $rec.items",
  strs: `[] ¦ ["a", "b"] ¦ [#str]`,
  grid: "[] ¦ [#list] ¦ [[1], [2, 3]]",
  rec: "{ a: 0, b: 0, items: [] } ¦ { a: #int, b: #int, items: #list }",
  recs: "[] ¦ [#rec]",
  map: "new Map() ¦ new Map([[#int, #int]])",
  set: "new Set() ¦ new Set(#list)",
  regex: String.raw`/a/ ¦ /a/g ¦ /(a)(b)?/ ¦ /^\d+$/ ¦ /./y ¦ /[ab]*/g ¦ /(?<x>.)/ ¦ /a|/i ¦ /^.$/u ¦ /\s/ ¦ /(.)\1/ ¦ /,/g`,
  any: "undefined ¦ null ¦ #int ¦ #int ¦ #float ¦ #str ¦ #bool ¦ #list ¦ #rec",
  fn: "() => 0 ¦ (@x:int) => #int ¦ (@x:int) => (#effect, #int)",
  pred: "() => true ¦ (@x:int) => #bool ¦ (@x:int) => (#effect, #bool)",
  fold: "() => 0 ¦ (@a:int, @b:int) => @a + @b ¦ (@a:int, @b:int) => #int",
  order: "() => 0 ¦ (@a, @b) => @a - @b ¦ (@a:int, @b:int) => (#effect, @b - @a)",
  iterable: "[] ¦ #list",
  convertible: "0 ¦ { valueOf() { #routine } }",
  promise: "Promise.resolve(0) ¦ Promise.resolve(#int)",
  effect: "0 ¦ $int!++ ¦ $int! = #int ¦ «($see(§), »$int! += #int«)» ¦ $list.push(#int) ¦ $rec.a = #int ¦ #host ¦ #host ¦ #host",
  statement: "#effect;",
  declaration: "let @@x:int! = #int;",
  reset: "; ¦ $int! = 0; ¦ $int! = 0; ¦ $list.length = 0; ¦ $list! = []; ¦ $map.clear(); ¦ $set.clear(); ¦ $rec.a = 0; ¦ $regex.lastIndex = 0;",
});

export const CORE = rules({
  int: `#int + #int ¦ #int - #int ¦ #int * #int ¦ #int % #int ¦ -#int ¦ #bool ? #int : #int ¦ Math.abs(#int)
    Math.min(#int, #int) ¦ Math.max(#int, #int) ¦ Math.floor(#int / #int) ¦ #list.length ¦ #list[#int] ¦ #str.length ¦ #rec.a ¦ #rec.b`,
  small: "#int & 3 ¦ #int % 4 ¦ Math.min(#int, 3) ¦ #list.length ¦ 1 ¦ 2",
  bool: `#int < #int ¦ #int <= #int ¦ #int > #int ¦ #int >= #int ¦ #int === #int ¦ #int !== #int ¦ #int !== #int
    !#bool ¦ #bool && #bool ¦ #bool || #bool ¦ !#int ¦ #str === #str`,
  list: "#bool ? #list : #list ¦ [...#list] ¦ #list.slice() ¦ #rec.items",
  rec: "#bool ? #rec : #rec ¦ { ...#rec }",
  str: "#bool ? #str : #str ¦ #str + #str",
  float: "#int / #int ¦ #float + #float",
  effect: "$int!++ ¦ --$int! ¦ $int! = #int ¦ «($see(§), »$int! += #int«)» ¦ #list.push(#int) ¦ #rec.a = #int ¦ #list[#small] = #int ¦ #host ¦ #host",
  declaration: `let @@x:int! = #int; ¦ let @@x:int! = #int; ¦ const @@x:int = #int; ¦ let @@x:bool! = #bool; ¦ const @@x:list = #list;
    let @@x:list! = #list; ¦ const @@x:rec = #rec;`,
  statement: `#declaration ¦ #effect; ¦ #guarded ¦ if (#bool) { #block } ¦ if (#bool) { #block } else { #block }
    if (#bool) return #result; ¦ $int! = #int; ¦ $bool! = #bool; ¦ $list! = #list;
    for (let @i:int = 0; @i < #small; @i++) { #body } ¦ for (const @x:int of #list) { #body }
    ?loop if (#bool) break; ¦ ?loop if (#bool) continue;`,
  guarded: `if (#bool) #effect; ¦ if (#bool) #effect; ¦ if (#bool) #effect; ¦ if (#bool) return #result; else #effect;
    #bool || #effect; ¦ if (#bool) { if (#bool) #effect; } ¦ if (#int !== #int) return #result; #effect;`,
});

/** What stands for an effect on the host where a program is to have none. */
export const QUIET = rules({ host: "#int" });

export const HOST = rules({
  host: `console.log(#int) ¦ console.log(#int) ¦ console.error("x") ¦ Math.random() ¦ Math.random() ¦ Date.now() ¦ new Date()
    performance.now() ¦ Date() ¦ process.stdout.write("x") ¦ process.env.MODE ¦ globalThis.console.warn("x") ¦ crypto.randomUUID()
    Math["ran" + "dom"]() ¦ #list.forEach(Math.random) ¦ console.log.call(console, 1) ¦ new Date(...#list) ¦ new Date(#int)`,
  effect: "#host",
  statement: "#guarded",
});

/** Writes to what may be an argument, or a copy of one. */
export const WRITES = rules({
  effect: `$list.push(#int) ¦ #alias.push(#int) ¦ #alias[#small] = #int ¦ #alias.sort() ¦ #alias.pop() ¦ $rec.a = #int ¦ $rec.b++ ¦ #rec.b++
    $recs[0].a = #int ¦ $int!++ ¦ #host`,
  alias: "#list ¦ $list ¦ $rec.items ¦ $grid[0] ¦ $recs[0].items ¦ #rec.items",
});

/** Values that no domain settles. */
export const CHANCE = rules({
  int: "#chance",
  chance: "Date.now() % 4 ¦ Math.floor(Math.random() * 4) ¦ new Date().getUTCDay()",
});

/** Left out where growth is measured, as a large constant looks like growth at any size that can be run. */
export const LARGE = rules({
  int: "255 ¦ 2147483647 ¦ 2147483648 ¦ -2147483648 ¦ 4294967295 ¦ 4294967296 ¦ 9007199254740991 ¦ 2 ** 53 ¦ 31 ¦ 32 ¦ #int ** #small",
});

/** @type {Record<string, Rules>} */
export const FEATURES = {
  floats: rules({
    float: `#float - #float ¦ #float * #float ¦ #float / #float ¦ #float % #float ¦ -#float ¦ #float ** #float ¦ Math.sqrt(#float)
      Math.max(#float, #float) ¦ Math.min(#float, #float) ¦ Math.abs(#float) ¦ Math.fround(#float) ¦ Math.log2(#float) ¦ Math.exp(#float)
      Math.hypot(#float, #float) ¦ Math.sin(#float) ¦ parseFloat(#str) ¦ Number(#any) ¦ Math.max(...#list) ¦ Number.EPSILON`,
    int: "Math.floor(#float) ¦ Math.ceil(#float) ¦ Math.round(#float) ¦ Math.trunc(#float) ¦ Math.sign(#float) ¦ #float",
    bool: `#float < #float ¦ #float >= #float ¦ #float === #float ¦ #float !== #float ¦ $float === $float ¦ !#float ¦ 1 / #int > 0
      Number.isNaN(#float) ¦ Number.isInteger(#float) ¦ Number.isFinite(#float) ¦ Number.isSafeInteger(#float) ¦ Object.is(#float, #float)`,
    declaration: "let @@x:float! = #float;",
    effect: "«($see(§), »$float! += #float«)» ¦ «($see(§), »$float! /= #float«)»",
  }),
  bits: rules({
    int: `#int | 0 ¦ #float | 0 ¦ #int & #int ¦ #int | #int ¦ #int ^ #int ¦ ~#int ¦ ~~#float ¦ #int << #int ¦ #int >> #int ¦ #int >>> #int
      #int >>> 0 ¦ #int >> 1 ¦ #int & 255 ¦ Math.imul(#int, #int) ¦ Math.clz32(#int) ¦ Number(BigInt(#int) / 2n) ¦ Uint8Array.of(#int)[0]`,
    list: "[...Int8Array.from(#list)] ¦ Array.from(new Uint8Array(#small))",
    effect: "«($see(§), »$int! <<= #small«)» ¦ «($see(§), »$int! ^= #int«)» ¦ «($see(§), »$int! >>>= 1«)»",
  }),
  coercion: rules({
    int: "+#any ¦ #any - #any ¦ #int ?? #int ¦ #int || #int ¦ #int && #int ¦ Number(#bool) ¦ parseInt(#any) ¦ #recs[#int]?.a ¦ #any?.length",
    bool: `#any == #any ¦ #any != null ¦ #any === #any ¦ #any < #any ¦ #any >= #any ¦ !#any ¦ Boolean(#any) ¦ isNaN(#any) ¦ #int === undefined
      typeof #any === "number" ¦ typeof #any !== "object" ¦ typeof #any === "string" ¦ Array.isArray(#any) ¦ #any instanceof Object`,
    str: "String(#any) ¦ `${#any}` ¦ #any + #str ¦ typeof #any ¦ String(JSON.stringify(#any))",
    list: "#list || #list ¦ #list ?? #list ¦ #list && #list",
    declaration: "let @@x:any! = #any; ¦ let @@x:int!; ¦ var @@x:int! = #int;",
    effect: `«($see(§), »$int! ??= #int«)» ¦ «($see(§), »$int! ||= #int«)» ¦ «($see(§), »$int! &&= #int«)» ¦ $any! = #any
      «($see(§), »$list! ??= #list«)»`,
  }),
  strings: rules({
    str: `#str.slice(#int) ¦ #str.slice(#int, #int) ¦ #str.substring(#int, #int) ¦ #str.substr(#int, #int) ¦ #str.trim() ¦ #str.trimEnd()
      #str.toUpperCase() ¦ #str.toLowerCase() ¦ #str.repeat(#small) ¦ #str.padStart(#small, #str) ¦ #str.padEnd(#small) ¦ #str.charAt(#int)
      #str[#int] ?? "" ¦ #str.at(#int) ¦ #str.concat(#str) ¦ #str.replace(#str, #str) ¦ #str.replaceAll(#str, #str) ¦ #str.normalize("NFD")
      #list.join(#str) ¦ #strs.join() ¦ String(#int) ¦ #int.toString(2) ¦ #float.toFixed(#small) ¦ String.fromCharCode(#int, #int)
      encodeURIComponent(#str) ¦ #strs[#int]`,
    strs: `#str.split(#str) ¦ #str.split("") ¦ #str.split(",", #small) ¦ [...#str] ¦ #list.map(String) ¦ #strs.toSorted()`,
    int: `#str.length ¦ #str.length ¦ #strs.length ¦ #str.indexOf(#str) ¦ #str.lastIndexOf(#str) ¦ #str.indexOf(#str, #int) ¦ #str.charCodeAt(#int)
      #str.codePointAt(#int) ¦ parseInt(#str, 10) ¦ Number(#str)`,
    bool: "#str.includes(#str) ¦ #str.startsWith(#str) ¦ #str.endsWith(#str) ¦ #str < #str ¦ #str !== #str ¦ !#str ¦ #strs.includes(#str)",
    list: "#strs.map(Number) ¦ #strs.map(parseInt)",
    declaration: "let @@x:str! = #str; ¦ const @@x:strs = #strs;",
    effect: "«($see(§), »$str! += #str«)»",
    statement: "for (const @c:str of #str) { #body }",
  }),
  regexes: rules({
    regex: `/a/g ¦ /(a)(b)?/ ¦ /b*/y ¦ new RegExp("a", "g") ¦ new RegExp(#regex)`,
    bool: "#regex.test(#str) ¦ #regex.test(#str) ¦ #str.match(#regex) === null ¦ #regex.global",
    int: "#str.search(#regex) ¦ #regex.exec(#str)?.index ¦ #str.match(#regex)?.length ¦ #strs.length ¦ $regex.lastIndex",
    strs: "#str.match(#regex) ?? [] ¦ #regex.exec(#str) ?? [] ¦ #str.split(#regex) ¦ [...#str.matchAll(/(a)|b/g)].map((@m) => @m[1])",
    str: `#str.replace(#regex, #str) ¦ #str.replace(#regex, "$&$&") ¦ #str.replace(#regex, (@m:str, @p:any) => { #routine:str }) ¦ #regex.source`,
    declaration: "const @@x:regex = #regex;",
    effect: "#regex.test(#str) ¦ $regex.lastIndex = #small",
  }),
  arrays: rules({
    list: `#list.slice(#int) ¦ #list.slice(#int, #int) ¦ #list.concat(#list) ¦ #list.concat(#int) ¦ [#int, ...#list] ¦ #list.map(#fn)
      #list.filter(#pred) ¦ #list.flatMap((@x:int) => #list) ¦ #list.toReversed() ¦ #list.toSorted(#order) ¦ #list.toSpliced(#int, #small)
      #list.with(#int, #int) ¦ #list.sort() ¦ #list.sort(#order) ¦ #list.reverse() ¦ #list.fill(#int) ¦ #list.splice(#int, #small)
      Array(#small) ¦ Array(#small).fill(#int) ¦ Array.from(#iterable) ¦ Array.from({ length: #small }, #fn) ¦ Array.of(#int) ¦ [#int, , #int]
      [...#list.keys()] ¦ #grid.flat() ¦ #grid[#int] ?? [] ¦ #grid.at(-1) ¦ #list.valueOf() ¦ structuredClone(#list)`,
    grid: "[#list, #list] ¦ [...#grid] ¦ #grid.slice() ¦ #grid.map((@r:list) => #list) ¦ Array(#small).fill(#list) ¦ [...#list.entries()]",
    int: `#list.length ¦ #list.length ¦ #grid.length ¦ #list.at(#int) ¦ #list.indexOf(#int) ¦ #list.lastIndexOf(#int) ¦ #list.find(#pred)
      #list.findIndex(#pred) ¦ #list.findLast(#pred) ¦ #list.findLastIndex(#pred) ¦ #list.reduce(#fold, #int) ¦ #list.reduce(#fold)
      #list.reduceRight(#fold, #int) ¦ #list.pop() ¦ #list.shift() ¦ #list.push(#int, #int) ¦ #list.unshift(#int)`,
    bool: "#list.includes(#int) ¦ #list.some(#pred) ¦ #list.every(#pred) ¦ #list === #list ¦ #int in #list ¦ #list.length === 0",
    pred: "(@x:int, @i:int) => #bool ¦ (@x:int, @i:int, @all:list) => (#effect, #bool) ¦ Boolean ¦ (@x:int) => #bool",
    effect: `#list.pop() ¦ #list.sort(#order) ¦ #list.reverse() ¦ #list.length = #small ¦ #list.push(...#list) ¦ #list.copyWithin(0, 1)
      #list.forEach(#fn) ¦ delete #list[#small] ¦ #grid.push(#list) ¦ #list.splice(#int, #small, #int) ¦ #list[#small]++ ¦ #list`,
    declaration: "const @@x:grid = #grid; ¦ const [@@a:int, @@b:int = #int] = #list; ¦ const [@@a:int, ...@@b:list] = #iterable;",
    statement: "[$int!, $int!] = [#int, #int]; ¦ [$list[0], $list[1]] = #list; ¦ for (const @r:list of #grid) { #body }",
  }),
  objects: rules({
    rec: `{ ...#rec, a: #int } ¦ { a: #int, ...#rec } ¦ { ...#rec, items: #list } ¦ { ...#rec, [#key]: #int } ¦ Object.assign({}, #rec)
      Object.assign(#rec, { a: #int }) ¦ Object.create(#rec) ¦ { __proto__: #rec } ¦ Object.freeze(#rec) ¦ structuredClone(#rec)
      Object.fromEntries(Object.entries(#rec)) ¦ JSON.parse(JSON.stringify(#rec)) ¦ #recs[0] ?? #rec ¦ #recs.find((@r:rec) => #bool) ?? #rec
      Object(#rec) ¦ { a: #int, items: #list }`,
    recs: "[#rec, #rec] ¦ [...#recs] ¦ #recs.map((@r:rec) => #rec) ¦ #recs.filter((@r:rec) => #bool) ¦ Object.values({ x: #rec })",
    key: `#bool ? "a" : "b" ¦ "a" ¦ "c" ¦ String(#small)`,
    int: `#rec[#key] ¦ #rec.c ?? #int ¦ Object.keys(#rec).length ¦ Object.keys(#list).length ¦ Reflect.get(#rec, #key) ¦ #recs.length
      Reflect.ownKeys(#list).length`,
    bool: "#key in #rec ¦ Object.hasOwn(#rec, #key) ¦ #rec === #rec ¦ Object.isFrozen(#rec) ¦ !#rec.toString ¦ #list.constructor === Array",
    list: "Object.values(#list) ¦ Object.freeze(#list) ¦ Object.assign([], #list) ¦ Object.assign(#list, #list)",
    effect: `#rec[#key] = #int ¦ #rec.b++ ¦ delete #rec[#key] ¦ #rec.items = #list ¦ Reflect.set(#rec, #key, #int) ¦ #recs.push(#rec) ¦ #rec
      Object.defineProperty(#rec, "a", { value: #int })`,
    declaration: `const { a: @@a:int, items: @@b:list } = #rec; ¦ const { c: @@c:int = #int, ...@@r:rec } = #rec; ¦ const @@x:recs = #recs;
      let @@x:rec! = #rec;`,
    statement: "for (const @k:str in #rec) { #body } ¦ for (const @r:rec of #recs) { #body } ¦ $rec! = #rec; ¦ ({ a: $rec.b } = #rec);",
  }),
  collections: rules({
    map: "new Map(#map) ¦ new Map(#list.entries()) ¦ #map.set(#int, #int) ¦ new Map([[#int, #int], [#int, #int]])",
    set: "new Set(#iterable) ¦ #set.add(#int) ¦ new Set([#int, #int]) ¦ new Set(#map.values())",
    int: "#map.size ¦ #set.size ¦ #map.get(#int) ¦ #map.get(#int) ?? #int ¦ #set.values().next().value",
    bool: "#map.has(#int) ¦ #set.has(#int) ¦ #set.delete(#int) ¦ new WeakSet([#list]).has(#list)",
    list: "[...#set] ¦ [...#map.keys()] ¦ Array.from(#map.values()) ¦ new Map([[1, #list]]).get(1)",
    rec: "[...new Set([#rec])][0]",
    iterable: "#set ¦ #map.keys() ¦ #list.values()",
    effect: "#map.set(#int, #int) ¦ #set.add(#int) ¦ #map.delete(#int) ¦ #set.clear() ¦ #map.forEach(#fn) ¦ #set.forEach(#fn)",
    declaration: "const @@x:map = #map; ¦ const @@x:set = #set;",
    statement: "for (const [@k:int, @v:int] of #map) { #body } ¦ for (const @x:int of #set) { #body } ¦ if (!$map.has(#int)) «$see(»$map.set(#int, #int)«)»;",
  }),
  functions: rules({
    fn: `(@x:int) => { #routine } ¦ function (@x:int!) { #routine } ¦ (@x:int = #int) => #int ¦ (...@r:list) => #int ¦ #fn.bind(null, #int)
      #bool ? #fn : #fn ¦ Math.abs ¦ function (@x) { arguments[0] = #int; return @x; } ¦ function () { return arguments.length; }
      (() => { let @c:int! = #int; return (@x:int) => { #routine }; })() ¦ (() => { let @c = 0; return () => @c++; })()`,
    int: "#fn(#int) ¦ $fn(#int) ¦ $fn(#int) ¦ $fn() ¦ #fn.call(null, #int) ¦ #fn.apply(null, #list) ¦ #fn(...#list) ¦ #fn?.(#int) ¦ #fn.length ¦ $applier(#fn)",
    list: "$lister(#list) ¦ $lister(#list) ¦ $joiner(#list, #list) ¦ ((@l:list) => #list)(#list) ¦ Array.prototype.slice.call(#list)",
    rec: "$editor(#rec) ¦ ((@r:rec) => #rec)(#rec)",
    effect: `$fn(#int) ¦ $lister(#list) ¦ $joiner(#list, #list) ¦ $editor(#rec) ¦ $applier(#fn) ¦ $fn! = #fn ¦ [].push.apply(#list, #list)
      Reflect.apply(#fn, null, #list) ¦ [#fn, #fn][#small]?.(#int) ¦ #fn\`\${#int}\``,
    declaration: `function @@f:fn(@x:int!) { #routine } ¦ const @@f:fn = #fn; ¦ let @@f:fn! = #fn; ¦ function @@f:lister(@l:list) { #routine:list }
      const @@f:joiner = (@l:list, @m:list) => { #routine:list }; ¦ function @@f:editor(@r:rec) { #routine:rec }
      const @@f:applier = (@g:fn) => { #routine }; ¦ function @@f:fn(@x:int) { «$tick();»return @x > 0 && @x < 5 ? @f(@x - 1) + #int : #int; }
      function @@f:fn() { return @f.calls = (@f.calls ?? 0) + 1; }`,
    statement: "#declaration",
  }),
  classes: rules({
    declaration: `class @@c:class { a = #int; b = 0; items = #list; #member }
      class @@c:class { constructor(@x:int) { this.a = @x; this.b = #int; this.items = #list; } #member }
      class @@c:class extends $class { #member }
      class @@c:class extends $class { constructor(@x:int) { super(#int); const @s:rec = this; #effect; } }
      class @@c:class extends $class { run(@x:int) { return super.run(#int) + #int; } }
      class @@c:class { static made = 0; a = «$see(»@c.made++«)»; b = 0; items = []; #member }
      class @@c:class { #_n = #int; items = []; get a() { return this.#_n; } set a(@v) { this.#_n = @v; } run() { return ++this.#_n; } }
      const @@x:instance = new $class(#int);`,
    member: `run(@x:int) { const @s:rec = this; #routine } ¦ run = (@x:int) => { #routine };
      get c() { #routine } run() { return this.c; } ¦ static make(@x:int) { #routine } run(@y) { return this.constructor.make(@y); }`,
    rec: "new $class(#int)",
    int: "new $class(#int).run(#int) ¦ $instance.run(#int)",
    bool: "#rec instanceof $class",
    effect: "new $class(#int).run(#int) ¦ $instance.run(#int) ¦ new $class(#int)",
    statement: "#declaration",
  }),
  implicit: rules({
    convertible: `{ valueOf() { #routine } } ¦ { toString() { #routine:str } } ¦ { [Symbol.toPrimitive]() { #routine } } ¦ [#convertible]
      { valueOf() { #routine }, toString() { #routine:str } } ¦ { toJSON() { #routine } }`,
    rec: `{ get a() { #routine }, b: #int, items: #list } ¦ { set a(@v:int) { #routine }, b: #int, items: #list }
      { a: #int, b: 0, get items() { #routine:list } } ¦ Object.defineProperty({ b: 0, items: [] }, "a", { get: #fn, enumerable: true })
      new Proxy(#rec, { get(@t, @k) { #effect; return @t[@k]; } }) ¦ new Proxy(#rec, {})`,
    iterable: `{ [Symbol.iterator]() { #effect; return #list.values(); } }
      { [Symbol.iterator]: () => ({ next: () => ({ done: #bool, value: #int }), return() { #effect; return {}; } }) }`,
    any: "#convertible",
    int: `+#convertible ¦ #convertible * #int ¦ Math.max(#convertible, #int) ¦ Number(#convertible) ¦ #list[#convertible] ¦ #list.at(#convertible)
      #str.indexOf(#convertible) ¦ parseInt(#convertible) ¦ #convertible | 0 ¦ [#convertible, #convertible].sort().length ¦ #rec.a`,
    bool: "#convertible < #int ¦ #convertible == #int ¦ #convertible === #int ¦ #convertible in #rec ¦ isNaN(#convertible) ¦ /1/.test(#convertible) ¦ !#convertible",
    str: "`${#convertible}` ¦ #str + #convertible ¦ String(#convertible) ¦ [#convertible].join() ¦ JSON.stringify([#convertible]) ¦ new Error(#convertible).message",
    list: "[...#iterable] ¦ #list.slice(#convertible) ¦ Array.from(#iterable)",
    effect: "#int ¦ #str ¦ #bool ¦ #rec ¦ JSON.stringify(#rec) ¦ Object.values(#rec) ¦ ({ [#convertible]: 1 })",
    declaration: "const @@x:convertible = #convertible; ¦ const @@x:rec = #rec; ¦ const [@@x:int] = #iterable;",
    statement: "for (const @x:int of #iterable) { #body }",
  }),
  loops: rules({
    statement: `for (let @i:int = #small; @i > 0; @i--) { #body } ¦ for (let @i:int! = 0; @i <= #small; @i += 2) { #body }
      for (let @i:int = 0; @i < $list.length; @i++) { #body } ¦ for (var @@i:int = 0; @i < #small; @i++) { #body }
      let @@i:int! = #small; while (@i-- > 0) { #body } ¦ let @@i:int! = 0; do { #body } while (++@i < #small);
      for (let @i:int = 0; ; @i++) { if (@i > 2 || #bool) break; #body } ¦ for (const @k:str in #list) { #body }
      @l:label: for (const @x:int of #list) { #body } ¦ @l:label: for (let @i:int = 0; @i < 2; @i++) { #body }
      if (#bool) break $label; ¦ if (#bool) continue $label; ¦ @l: { if (#bool) break @l; #block }
      ?loop if (#bool) break; ¦ ?loop if (#bool) continue;
      switch (#int) { case 0: { #block } case #int: { #block } break; default: { #block } }
      switch (#int) { default: #effect; case 1: break; case 2: return #result; }`,
  }),
  exceptions: rules({
    statement: `try { #block } catch { #block } ¦ try { #block } catch (@e:any) { #block } ¦ try { #block } finally { #block }
      try { #block } catch { #block } finally { #block } ¦ try { #risk; } catch { #block } ¦ try { #risk; #effect; } catch {}
      try { return #result; } finally { #block } ¦ if (#bool) throw new RangeError("x"); ¦ if (#bool) throw #int; ¦ #risk;`,
    risk: `JSON.parse(#str) ¦ #any.length ¦ BigInt(#float) ¦ new Array(#int % 4) ¦ #str.repeat(#small) ¦ #list.reduce(#fold) ¦ #int ¦ #effect
      decodeURIComponent(#str) ¦ #int.toFixed(#int) ¦ [...#any] ¦ #list.with(#int, 0) ¦ #any()`,
  }),
  generators: rules({
    iterable: "$generator(#int) ¦ $generator(#int) ¦ $iterator ¦ (function* () { #steps })()",
    list: "[...#iterable]",
    int: "$iterator.next().value ¦ $generator(#int).next().value",
    bool: "$iterator.next().done",
    effect: "$generator(#int) ¦ $iterator.next(#int) ¦ $iterator.return(0) ¦ #iterable",
    declaration: `function* @@g:generator(@x:int) { #steps } ¦ const @@x:iterator = $generator(#int); ¦ const @@x:iterator = (function* () { #steps })();
      const [@@x:int] = #iterable;`,
    statement: "?generator yield #int; ¦ ?generator yield* #iterable; ¦ ?generator const @@x:int = yield #int; ¦ for (const @x:int of #iterable) { #body } ¦ #declaration",
  }),
  async: rules({
    promise: `$async(#int) ¦ (async () => { #task })() ¦ #promise.then(#fn) ¦ #promise.catch(#fn) ¦ #promise.finally(#fn) ¦ Promise.reject(new Error("x"))
      new Promise((@r) => { #effect; @r(#int); }) ¦ new Promise(() => {}) ¦ Promise.race([#promise, #promise]) ¦ Promise.all([#promise]).then(([@x]) => @x)
      Promise.resolve({ then(@r) { #effect; @r(#int); } })`,
    effect: "#promise ¦ #promise ¦ queueMicrotask(#fn) ¦ setTimeout(#fn, 0)",
    declaration: "async function @@f:async(@x:int) { #task }",
    statement: `?async await #promise; ¦ ?async const @@x:int = await #promise; ¦ ?async await #int; ¦ ?async await { then(@r) { #effect; @r(); } };
      ?async for await (const @x:int of #iterable) { #body } ¦ ?async $int! += await #int; ¦ #promise;`,
  }),
};

/** What `ensures` may say of a result of each sort. `$outcome` is the result. */
export const CLAIMS = rules({
  int: `$outcome >= #int ¦ $outcome <= #int ¦ $outcome !== #int ¦ $outcome >= 0 ¦ $outcome === $outcome ¦ Number.isInteger($outcome)
    typeof $outcome === "number" ¦ $outcome < 2 ** 31 ¦ $outcome > -Infinity ¦ #bool`,
  float: "$outcome >= 0 ¦ $outcome === $outcome ¦ Number.isFinite($outcome) ¦ !($outcome < #float) ¦ $outcome !== #float ¦ #bool",
  bool: `$outcome === true ¦ $outcome === false ¦ $outcome === #bool ¦ typeof $outcome === "boolean" ¦ !$outcome || #bool`,
  str: `$outcome.length <= #int ¦ $outcome.length >= #int ¦ $outcome !== #str ¦ typeof $outcome === "string" ¦ #bool`,
  list: "$outcome.length <= #int ¦ $outcome.length >= #int ¦ $outcome.length === #int ¦ $outcome.every((@x:int) => #bool) ¦ !$outcome.includes(#int)",
  rec: "$outcome.a >= #int ¦ $outcome.b !== #int ¦ $outcome.items.length <= #int",
});

/** The statements of a program whose growth is measured. A `count` is a size or an index, and `size` bounds a loop. */
export const GROWTH = rules({
  size: "$list.length ¦ $list.length ¦ $str.length ¦ $count ¦ $count ¦ $count >> 1 ¦ $list.length - 1 ¦ $set.size ¦ 3 ¦ Math.min(#size, 8) ¦ Math.sqrt(#size)",
  work: `#step ¦ #step ¦ #step ¦ if (#bool) { #block } ¦ if (#bool) { #block } else { #block } ¦ try { #block } finally { #block }
    for (let @i:count = 0; @i < #size; @i++) { #body } ¦ for (let @i:count = 0, @n = #size; @i < @n; @i++) { #body }
    for (let @i:count = 0; @i < $list.length; @i++) { const @x:int = $list[@i]; #body } ¦ for (let @i:count = #size; @i > 0; @i -= 2) { #body }
    for (let @i:count = 1; @i < #size; @i *= 2) { #body } ¦ for (let @i:count = #size; @i > 0; @i >>= 1) { #body }
    for (let @i:count = 0; @i < #size; @i += #bool ? 1 : 2) { #body } ¦ for (let @i:count = 1; @i < #size; @i = #bool ? @i * 2 : @i + 1) { #body }
    for (let @l:count = 0, @h:count = #size; @l < @h; #bool ? @l++ : @h--) { #body } ¦ let @@i:count = 0; do { #body } while (++@i < #size);
    for (const @x:int of #list) { #body } ¦ for (const @x:int of $list) { #body } ¦ for (const @c:str of $str) { #body }
    for (const @x:int of $set) { #body } ¦ for (const @k in $list) { #body } ¦ #list.forEach((@x:int, @i:count) => { #routine });
    $int! += #list.map((@x:int) => { #routine }).length; ¦ const @q = «$see(»[...#list]«)»; while (@q.length > 0) { const @x:int = @q.pop(); #body }
    const @q = «$see(»[...#list]«)»; while (@q.length > 0) { const @x:int = @q.shift(); #body }
    let @j = 0; for (let @i:count = 0; @i < #size; @i++) { if (#bool) @j = 0; while (@j < @i) { @j++; #body } }
    const @@f:helper = (@n:count) => { #routine }; @f(#size);
    function @f(@n:count) { «$enter(); try {» if (!(@n > 0)) return 0; #step return @f(@n - 1) + 1; «} finally { $leave(); }»} @f(#size);
    function @f(@n:count) { «$enter(); try {» if (!(@n > 1)) return 0; #step return @f(@n >> 1) + (#bool ? @f(@n >> 1) : 0); «} finally { $leave(); }»} @f(#size);
    function @f(@l:list) { «$enter(); try {» return @l.length > 0 ? @f(@l.slice(1)) + #int : 0; «} finally { $leave(); }»} @f(#list);
    function* @g() { for (let @i = 0; @i < #size; @i++) yield @i; } for (const @x:int of @g()) { #body }
    ?loop if (#bool) break; ¦ ?loop if (#bool) continue; ¦ if (#bool) return #int;`,
  step: `$int! += #int; ¦ $int! += #int; ¦ $int! += $list[$count]; ¦ $int! += $helper(#size); ¦ $int! += #list.indexOf(#int); ¦ $int! += Math.max(...#list);
    $int! += #list.toSorted(#order).length; ¦ $int! += «$see(»new Set(#list)«)».size; ¦ $int! += #list.join().length; ¦ $int! += Array(#size | 0).fill(0).length;
    $int! += #list.slice(#size).length; ¦ $int! += #list.reduce(#fold, 0); ¦ $int! += #str.split("").length;
    $store.push(#int); $int! += «$see(»$store«)».length; ¦ $store.unshift(#int); «$see($store);» ¦ $store.pop(); ¦ $store.length = 0;
    $int! += #set.add(#int).size; ¦ $int! += #map.set(#int, #int).size; ¦ $int! += #grid.push(#list); ¦ $list! = [...#list, #int]; ¦ $list! = #list;`,
});
