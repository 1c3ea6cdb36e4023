// Productions for the `results` family alone. Each group leans on one argument that a proof can rest on, in the shapes that
// the argument applies to and in shapes that only look like them.

import { rules } from "./grammar.js";

/** @import { Rules } from "./expand.js" */

/** A `focus` is a statement that uses the construct, and mostly ends the function.
 * @type {Record<string, Rules>} */
export const ARGUMENTS = {
  keyed: rules({
    focus: `const @m:map = new Map(); for (const @x:int of #list) { @m.set(@x, #count); #upkeep } return #reading;
      const @s:set = new Set(); for (const @x:int of #list) { if (@s.has(#int)) return @x; @s.add(#int); #upkeep } return #reading;
      const @m:map = #map; const @s:set = #set; #upkeep #upkeep return #reading;
      const @s:set = new Set(#list); for (const @x:int of @s) { #upkeep } return #reading;
      const @m:map = new Map(); #list.forEach((@x:int) => { @m.set(#int, @x); }); for (const [@k:int, @v:int] of @m) { if (#bool) return @v; #upkeep }`,
    count: "#int ¦ ($map.get(#int) ?? 0) + 1 ¦ ($map.get($int) || 0) + $int ¦ $map.size",
    upkeep: `; ¦ if (#bool) $map.delete(#int); ¦ if (#bool) $set.delete(#int); ¦ $map.set(#int, #count); ¦ if ($set.size < 3) $set.add(#int);
      if ($map.size > 1) $map.delete($map.keys().next().value); ¦ if (#bool) $map.clear(); ¦ if ($set.size < 3) $set.add(#any);`,
    reading: `#int ¦ $map.size ¦ $set.size ¦ $map.get(#int) ?? -1 ¦ [...$map.values()][#small] ¦ [...$map.keys()].length ¦ [...$set][#small]
      Number($set.has(#int)) ¦ $map.set($int, 1).get($int) ¦ 1 / [...$set][0] ¦ Array.from($map)[0]?.[1]`,
    map: "new Map() ¦ new Map([[#int, #int], [#int, #int]])",
    set: "new Set() ¦ new Set([#int, #int]) ¦ new Set(#list)",
  }),
  tables: rules({
    focus: `const @t:table = #blank; for (const @x:int of #list) { @t[#index] = #count; #upkeep } return #reading;
      const @t:table = #blank; for (const @x:int of #list) { if (@t[#index]) return @x; @t[@x] = #count; } return #reading;
      const @t:table = #blank; @t[#index] = #int; #upkeep #upkeep return #reading;`,
    blank: "{} ¦ {} ¦ Object.create(null)",
    index: `$int ¦ $int ¦ $int ¦ #int ¦ String($int) ¦ "k" + $int ¦ #str ¦ #bool ? "constructor" : "k" + $int`,
    count: "#int ¦ ($table[$int] ?? 0) + 1 ¦ ($table[$int] || 0) + $int",
    upkeep: "; ¦ ; ¦ if (#bool) delete $table[#index]; ¦ $table[#index] = #count;",
    reading: `$table[#index] ?? -1 ¦ Number(#index in $table) ¦ Number(Object.hasOwn($table, #index)) ¦ Object.keys($table).length
      Object.values($table)[#small] ¦ Number(Object.keys($table)[0] === "1") ¦ Math.max(0, ...Object.values($table))`,
  }),
  words: rules({
    focus: `return #word; ¦ return Number(#word === #word); ¦ return Number(#word < #int);
      let @h:int! = #int; for (const @x:int of #list) { @h = #word; } return #word;
      let @h:int! = 5; for (const @x:int of #list) { @h = Math.imul(@h ^ @x, 16777619) >>> #small; } return #word;
      let @h:int! = 1; for (const @x:int of #list) { @h = (@h + @x) % 7; } return #word;`,
    word: `$int << 16 ¦ $int << 31 ¦ ($int << 8) | ($int & 255) ¦ ($int << 4) ^ #int ¦ (($int << 16) | #int) >>> 0 ¦ ($int * 256) | #int
      Math.imul($int, 31) ¦ ($int * 31) | 0 ¦ (($int << 5) - $int) | 0 ¦ $int >>> 0 ¦ $int >> 3 ¦ $int >>> 28 ¦ ~$int ¦ $int & 0xffffffff ¦ $int & -1
      $int % $int ¦ (($int % $int) + $int) % $int ¦ ($int + #int) % #int ¦ $int * $int ¦ $int * #float ¦ #word + #word ¦ $int ** $int ¦ #int`,
  }),
  big: rules({
    focus: `return Number(#big); ¦ return Number(#big < #big); ¦ return Number(#big == #int); ¦ return String(#big).length;
      let @t = #big; for (let @i = 0n; @i < 3n; @i++) { @t = (@t * #big + @i) % 1000000007n; } return Number(@t);`,
    big: `BigInt(#int) ¦ BigInt($int) ¦ BigInt($int) ¦ BigInt($int) ¦ 7n ¦ 9007199254740993n ¦ -3n ¦ #big * BigInt($int) ¦ #big % BigInt(#int)
      #big / 2n ¦ #big >> 1n ¦ #big & 0xffn ¦ BigInt($int) ** 2n ¦ ~#big`,
  }),
  captures: rules({
    focus: `const @m:strs = #pattern.exec(#subject); if (!@m) return #int; return #capture;
      const @m:strs = #subject.match(#pattern) ?? []; return #capture; ¦ return #subject.replace(#pattern, #template).length;
      if (!#pattern.test($str)) return #int; const @m:strs = #pieces; return #capture;
      return #subject.split(#pattern).length; ¦ const @r:regex = #regex; @r.test(#subject); return Number(@r.test(#subject));`,
    pieces: `$str.split(",") ¦ $str.split("a") ¦ [$str, $str.slice(#int), $str.slice(0, 1)] ¦ ["", $str.substring(#small, #small), $str.slice(1).slice(-1)]`,
    subject: "$str ¦ $str ¦ #str ¦ String(#int)",
    pattern: String.raw`/^(\d)(\d)$/ ¦ /^(\d\d)$/ ¦ /^(a|b)([ab])$/ ¦ /^(?:a|1)(.)$/i ¦ /^(.),(.)$/ ¦ /(a)|(b)/ ¦ /(a)?(b+)/ ¦ /^(\d+)/ ¦ /([0-9]*)(\d)?/ ¦ /(?<x>\d+?)(.)/ ¦ /a*/g ¦ /^(a){2}$/ ¦ /(?<x>a)/ ¦ /[ ,]/`,
    template: `"" ¦ "-" ¦ "$&$&" ¦ "$1" ¦ "$2$$" ¦ #str`,
    capture: `Number($strs[1]) ¦ $strs[1].length ¦ $strs.length ¦ $strs.index ¦ Number($strs[1] === "a") ¦ Number($strs[2] === undefined)
      parseInt($strs[1], 10) + $strs[2] * 1 ¦ Number($strs[1] === $strs[2]) ¦ $strs[0].length ¦ $str.substring(#int, #int).length ¦ Number($strs.groups?.x === "a")`,
  }),
  recursion: rules({
    focus: `const @f = (@n:int) => { «$tick();» if (@n <= 0) return #int; const @r:int = @f(@n - 1); return #combined; }; return @f(#depth);
      const @f = (@n:int) => { «$tick();» return @n >= $list.length ? #int : @f(@n + 1) + #int; }; return @f(0);
      const @f = (@n:int = $list.length) => { «$tick();» if (@n === 0) return 0; const @r:int = @f(@n - 1); return #combined; }; return @f();
      const @f = (@l:list) => { «$tick();» if (@l.length === 0) return #int; const @r:int = @f(@l.slice(1)); return #combined; }; return @f(#list);
      const @f = (@n:int) => { «$tick();» if (!(@n > 0)) return 0; const @r:int = @f(@n >> 1); return #combined; }; return @f(#int);
      const @f = (@n:int, @a:int) => { «$tick();» if (@n < 1) return @a; if (#bool) return @f(@n - 2, #int); return 1 + @f(@n - 1, @a); }; return @f(#depth, 0);
      const @f = (@n:int) => { «$tick();» if (@n <= 0) return 0; #effect; const @r:int = @f(@n - 1); #statement return #combined; }; return @f(#depth);
      const @f = (@n:int) => { «$tick();» return @n < 2 ? 1 : @f(@n - 1) + (#bool ? @f(@n - 2) : 0); }; return @f(#depth);`,
    depth: "$list.length ¦ $str.length ¦ #int & 15 ¦ #small",
    combined: "#int ¦ $int + #int ¦ Math.max($int, #int) ¦ Math.max(0, $int - 1) ¦ ($int + 1) % 5",
  }),
  positions: rules({
    focus: `const @o:list = []; for (let @i:int = 0; @i < $list.length; @i++) { @o.push(#picked); } return @o;
      const @o:list = []; for (let @i:int = $list.length - 1; @i >= 0; @i--) { @o.push(#picked); } return @o;
      const @o:list = []; for (const @x:int of #list) { if (#bool) @o.push(#int); } return @o; ¦ return #cut; ¦ return #cut.concat(#cut);`,
    picked: "$list[$int] ¦ $list[($int + 1) % $list.length] ¦ #int",
    cut: `$list.slice(#int) ¦ $list.slice(#int, #int) ¦ $list.toReversed() ¦ [...$list].sort(#ranking) ¦ $list.toSorted(#ranking) ¦ #list
      $list.map((@x:int) => #int) ¦ #list.toSpliced(#small, 1, #int) ¦ #list.flatMap((@x:int) => #list)`,
    ranking: "undefined ¦ (@a, @b) => @a - @b ¦ (@a, @b) => @b - @a ¦ (@a:int, @b:int) => #int ¦ (@a, @b) => (@a < @b ? -1 : 1)",
  }),
  bisection: rules({
    focus: `const @n = #int & 63; let @l = 0, @h = @n; while (@l < @h) { «$tick();» const @m:int = (@l + @h + 1) >> 1; if (@m * @m <= #int) @l = @m; else @h = @m - 1; } return @l;
      let @l = 0, @h = #small + 4; while (@l < @h) { «$tick();» const @m:int = (@l + @h) >> 1; if (#bool) @h = @m; else @l = @m + 1; } return @l;
      let @p:int! = 1; for (let @i:int = 0; @i < $int % 8; @i++) { @p *= #int; } return @p;`,
  }),
  errors: rules({
    focus: `class @e:fault extends Error { #naming } try { if (#bool) throw new @e("x"); return #int; } catch (@x) { if (#bool) throw @x; return #clue; }
      class @e:fault extends RangeError { #naming } class @g extends @e {} if (#bool) throw new @g(); if (#bool) throw new @e(); return #int;
      let @n:int! = 0; try { #block if (#bool) return @n; #risk; } finally { @n++; #block } return @n;
      let @n:int! = 0; for (const @x:int of #list) { try { #body } finally { @n += #int; #body } } return @n;
      const @r:rec = { b: #int, items: [], get a() { return this.b + #int; }, set a(@v) { this.b = @v; } }; #effect; @r.a = #int; return @r.a;
      class @c { b = #int; get a() { return this.b++; } } class @d extends @c { b = 2; } const @r:rec = #bool ? new @c() : new @d(); return @r.a + @r.a;`,
    naming: `; ¦ name = "Bad"; ¦ constructor(@m) { super(@m); this.name = new.target.name; } ¦ name = new.target?.name ?? "Field";
      constructor() { super(); this.name = this.constructor.name; Error.captureStackTrace(this, this.constructor); }
      constructor() { super(); Object.setPrototypeOf(this, new.target.prototype); } ¦ get name() { return "Got"; } ¦ static name = "Other";`,
    clue: "#int ¦ Number(new $fault().name === $fault.name) ¦ Number(new $fault().name === \"Error\")",
    risk: "#int ¦ JSON.parse(String(#int) + #str) ¦ #any.length ¦ JSON.parse(#str)",
  }),
  waiting: rules({
    focus: `const @f:async = async (@x:int) => { #task }; return #waited; ¦ const @f:async = async (@x:int) => { #task }; #statement return #waited;
      let @n:int! = 0; const @f:async = async (@x:int) => { await 0; @n += 1; return @n; }; const @p = @f(0); @n = #int; return (await @p) + #waited;
      const @f:async = async (@x:int) => { if (#bool) throw new RangeError("x"); return #int; }; try { return #waited; } catch { return #int; }
      let @n:int! = 0; const @f:async = async (@x:int) => { for await (const @y of #list) {} @n++; return @n; }; @f(0); return @n;
      let @n:int! = 0; const @f = async () => { await 0; return @n; }; try { return @f(); } finally { @n = #int; }`,
    waited: `await $async(#int) ¦ $async(#int) ¦ Number($async(#int) > 0) ¦ (await Promise.all([$async(#int), #int]))[#small] ¦ await #any
      await Promise.resolve(#int) ¦ Promise.reject(new TypeError("x")) ¦ await { then(@r) { @r(#int); } } ¦ $async(#int).a ?? #int
      $async(#int).then((@x:int) => #int) ¦ await $async(#int).then((@x:int) => { #routine }).catch(() => #int)`,
    statement: "?async const @@x:int = await #int; ¦ ?async await $async(#int); ¦ if (#bool) throw new RangeError(\"x\");",
  }),
};
