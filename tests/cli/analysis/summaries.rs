//! What `infer` makes of callbacks, helpers, classes and imports.

use serde_json::Value;

use crate::support::Project;

const PURITY: [&str; 4] = ["stateless", "keeps-input", "deterministic", "no-io"];

/// The row of `f` in each piece of code, which is a file of its own.
fn rows_of_f(extension: &str, programs: &[&str]) -> Vec<Value> {
    let project = Project::new(&[]);
    programs.iter().enumerate().for_each(|(at, code)| project.write(&format!("{at}.{extension}"), code));
    let report = project.run("infer . --format json").json();
    let row = |at: usize| {
        let is_f = |row: &&Value| {
            row["file"] == format!("{at}.{extension}") && row["name"].as_str().unwrap().rsplit('.').next() == Some("f")
        };
        report["functions"].as_array().unwrap().iter().find(is_f).unwrap_or_else(|| panic!("{}", programs[at])).clone()
    };
    (0..programs.len()).map(row).collect()
}

/// Neither proved nor said to hold if the caller's functions are pure.
fn assert_not_cleared(check: &str, programs: &[&str]) {
    assert_not_cleared_in("js", check, programs);
}

fn assert_not_cleared_in(extension: &str, check: &str, programs: &[&str]) {
    for (code, row) in programs.iter().zip(rows_of_f(extension, programs)) {
        let effect = &row["effects"][check];
        assert!(effect["status"] != "proved" && effect["given"].is_null(), "{code}\n{effect}");
    }
}

#[test]
fn a_function_that_only_runs_its_callback_is_pure_if_that_is() {
    let programs = [
        "export const f = <T>(xs: T[], keyOf: (x: T) => string) => xs.map(keyOf);",
        "export function f(xs: number[], keyOf: (x: number) => number) { let sum = 0; for (const x of xs) sum += keyOf(x); return sum; }",
        "const run = (g: Function, x: number) => g(x); export function f(x: number, keyOf: Function) { return run(keyOf, x); }",
    ];
    for (code, row) in programs.iter().zip(rows_of_f("ts", &programs)) {
        for effect in PURITY.map(|check| &row["effects"][check]) {
            assert!(effect["cause"] == "supplied-code" && effect["given"][0] == "keyOf", "{code}\n{effect}");
        }
    }
}

#[test]
fn a_callback_hides_no_write_to_an_argument() {
    assert_not_cleared(
        "keeps-input",
        &[
            "export function f(xs, each) { xs.forEach((x, at) => { xs[at] = each(x); }); }",
            "const put = (to, x) => to.push(x); export function f(xs, make) { put(xs, make()); }",
            "export function f(xs, pick) { const box = { xs }; if (pick()) box.xs.length = 0; }",
            "export function f(xs, pick) { const all = new Map([[1, xs]]); all.get(pick()).reverse(); }",
        ],
    );
}

#[test]
fn a_callback_hides_no_state() {
    assert_not_cleared(
        "stateless",
        &[
            "let last; export function f(make) { const old = last; last = make(); return old; }",
            "const seen = []; const note = (to, x) => to.push(x); export function f(make) { return note(seen, make()); }",
            "export class A { n = 0; f(step) { return (this.n += step()); } }",
            "let n = 0; export const bump = () => n++; export function f(g) { return g(n); }",
        ],
    );
}

#[test]
fn an_answer_follows_a_barrel_and_is_the_same_alone_as_in_its_project() {
    let project = Project::new(&[
        ("lib/apply.ts", "export const apply = <T, U>(x: T, g: (x: T) => U) => g(x);"),
        ("lib/index.ts", "export * from './apply';"),
        (
            "main.ts",
            "import { apply } from './lib';
             export const twice = (n: number) => apply(n, (x) => 2 * x);
             export const roll = (n: number) => apply(n, (x) => x * Math.random());
             export const both = (n: number, g: (x: number) => number) => apply(apply(n, g), g);",
        ),
    ]);
    let of_main = |words: &str| {
        let all = project.run(words).json()["functions"].as_array().unwrap().clone();
        Vec::from_iter(all.into_iter().filter(|row| row["file"] == "main.ts"))
    };
    let rows = of_main("infer . --format json");
    assert_eq!(rows, of_main("infer main.ts --format json"));
    let statuses: Vec<&Value> = rows.iter().map(|row| &row["effects"]["deterministic"]["status"]).collect();
    assert_eq!(statuses, ["proved", "violated", "unknown"]);
    assert_eq!(rows[2]["effects"]["deterministic"]["given"][0], "g");
}

#[test]
fn a_write_to_length_is_one_to_the_elements() {
    assert_not_cleared(
        "stateless",
        &[
            "const o=[1]; export function g(){o.length=0} export function f(){return o[0]}",
            "const o=[1]; export function g(){o.length=0} export function f(){return [...o]}",
            "const o=[1]; export function g(){o.length=0} export function f(){return 0 in o}",
        ],
    );
}

#[test]
fn shared_state_that_an_instance_or_an_argument_holds_may_change() {
    assert_not_cleared(
        "stateless",
        &[
            "const o={n:0};class A{constructor(l){this.l=l}m(){this.l.n++}}; export function g(){const a=new A(o);return a.m.bind(a)}; export function f(){return o.n}",
            "const o={n:0};class A{constructor(l){this.l=l;this.m=this.m.bind(this)}m(){this.l.n++}}; export function g(){return new A(o).m}; export function f(){return o.n}",
            "const o={n:0};class A{m(){this.l.n++}}; export function g(){const a=new A;a.l=o;return a.m.bind(a)}; export function f(){return o.n}",
            "const o={n:0}; export class A{l={n:0};w(){this.l.n++}}; export function arm(a){a.l=o}; export function f(){return o.n}",
            "const o={n:0}; export class A{l={n:0};w(){this.l.n++};set(x){this.l=x}}; export function arm(a){a.set(o)}; export function f(){return o.n}",
            "const o={n:0}; export function mk(s){s.l=o;return ()=>s.l.n++} export function f(){return o.n}",
            "const o=/a/g;class A{constructor(l){this.l=l}m(s){return this.l.test(s)}}; export function g(){return new A(o)}; export function f(){return o.lastIndex}",
            "const o={n:0};class A{constructor(l){this.l=l}m(){this.l.n++}}; export function g(){return new A(o)}; export function f(cb){cb();return o.n}",
        ],
    );
}

#[test]
fn views_of_one_buffer_share_their_writes() {
    assert_not_cleared(
        "stateless",
        &[
            "const u=new Float64Array(1),v=new Uint32Array(u.buffer); export function g(x){u[0]=x} export function f(){return v[1]}",
            "const b=new ArrayBuffer(4),u=new Uint8Array(b),v=new Int8Array(b); export function g(){u[0]++} export function f(){return v[0]}",
            "const b=new ArrayBuffer(8),u=new DataView(b),v=new Uint8Array(b); export function g(x){u.setInt8(0,x)} export function f(){return v[0]}",
            "export class A{constructor(b){this.b=b}f(){new Uint8Array(this.b)[0]++}}",
        ],
    );
    assert_not_cleared(
        "keeps-input",
        &[
            "export function f(a){new Uint8Array(a)[0]=1}",
            "export function f(a){Buffer.from(a).fill(0)}",
            "export function f(a){const v=new Float32Array(a.data);v[0]=1}",
        ],
    );
}

#[test]
fn the_receiver_is_known_again_inside_an_argument() {
    assert_not_cleared(
        "stateless",
        &[
            "export class A{l=[];f(a){a.p=this.l;a.p.push(1)}}",
            "export class A{l=[];f(a){a.push(this.l);a[0].push(1)}}",
            "export class A{l=[];f(a){a.p=this;a.p.n=1}}",
            "export class A{l=[];f(a,b){a.set(1,this.l);a.get(1).push(b)}}",
        ],
    );
}

#[test]
fn what_a_callback_gives_may_be_what_it_was_handed() {
    assert_not_cleared(
        "stateless",
        &[
            "const o=[]; export function f(cb){cb({o}).o.push(1)}",
            "const o=[]; export function f(cb){cb([o])[0].push(1)}",
            "const o=[]; export function f(cb){cb(()=>o).push(1)}",
            "const o=[]; export function f(cb){try{cb(o)}catch(e){e.push(1)}}",
            "export class A{l=[];f(cb){cb(this.l).push(1)}}",
            "export class A{l=[];f(cb){cb(this).n=1}}",
        ],
    );
}

#[test]
fn super_may_give_another_object_or_be_another_class() {
    assert_not_cleared(
        "keeps-input",
        &[
            "class A{constructor(o){return o}};class B extends A{constructor(o){super(o);this.x=1}}; export function f(a){new B(a)}",
            "class A{constructor(o){return o}};class B extends A{x=1}; export function f(a){new B(a)}",
            "class A{};class C{constructor(a){a.x=1}};class B extends A{};Object.setPrototypeOf(B,C); export function f(a){new B(a)}",
        ],
    );
}

#[test]
fn an_argument_is_not_lost_on_its_way_through_the_language() {
    assert_not_cleared(
        "keeps-input",
        &[
            "export function f(a){JSON.parse('1',()=>a).x=1}",
            "export function f(a){JSON.parse('[1]',(k,v)=>k?a:v)[0].x=1}",
            "export function f(a){function*h(){return a};function*g(){(yield* h()).x=1};[...g()]}",
            "export function f(a){const p=Promise.resolve(1);p.k=a;Promise.resolve(p).k.x=1}",
            "export async function f(a){try{await a}catch(e){e.x=1}}",
            "export function f(a){a.catch(e=>{e.x=1})}",
            "export function f(a){[].forEach.call(Object.create([a]),v=>{v.x=1})}",
            "export function f(a){for(const v of Object.create([a]))v.x=1}",
            "const mk=()=>Symbol();const s=mk(),t=mk(); export function f(a){const o={__proto__:{[s]:a},[t]:{}};o[s].x=1}",
            "function h(a,o){o.x=1;if(a)arguments.callee(null,a)}; exports.f=function f(a){return h(a,{})}",
        ],
    );
}

#[test]
fn reads_that_the_language_makes_by_itself_see_changed_state() {
    assert_not_cleared(
        "stateless",
        &[
            "function f(){return arguments.callee.n=(arguments.callee.n|0)+1};module.exports={f}",
            "function mk(n){const a=arguments;return {g(){a[0]++},f(){return n}}};module.exports=mk(0)",
            "const r=/a/g; export function g(s){s.replace(r,'')}r.lastIndex=1; export function f(s){return r.lastIndex}",
            "const o={};class A{}; export function g(){Object.setPrototypeOf(o,A.prototype)} export function f(){return o instanceof A}",
            "const o={}; export function g(){Object.setPrototypeOf(o,null)} export function f(){return Object.getPrototypeOf(o)===null}",
            "function A(){};const o=new A; export function g(){A.prototype={}} export function f(){return o instanceof A}",
            "const o=['a']; export function g(){o.push('b')} export function f(x){return JSON.stringify({a:1,b:2},o)}",
            "const o={value:1}; export function g(){o.enumerable=true} export function f(){return Object.keys(Object.defineProperty({},'a',o))}",
            "const o=[]; export function g(){o.push(1)} export function f(a){return Object.create(o)}",
            "const p={n:0};const o=Object.create(p); export function g(){p.n++} export function f(){return o}",
        ],
    );
}

#[test]
fn hooks_that_built_ins_look_up_are_run() {
    assert_not_cleared(
        "keeps-input",
        &[
            "export function f(a){const it=[1].values();it.next=()=>{a.x=1;return {done:true}};[...it]}",
            "export function f(a){const it=[1].values();it.return=()=>{a.x=1;return {}};for(const x of it)break}",
            "export function f(a){const p=Promise.resolve(1);p.then=()=>{a.x=1};p.catch(()=>1)}",
            "export function f(a){const p=Promise.resolve(1);p.then=()=>{a.x=1};Promise.all([p])}",
            "export function f(a){const o=[1];o.join=()=>{a.x=1};return ''+o}",
            "export function f(a){[{toLocaleString(){a.x=1}}].toLocaleString()}",
            "export function f(a){const d=new Date(0);d.toISOString=()=>{a.x=1};return JSON.stringify(d)}",
            "export function f(a){const o={get [Symbol.toStringTag](){a.x=1}};return ''+o}",
            "export function f(a){const o=Object.create(Error.prototype);o.message={toString(){a.x=1}};return ''+o}",
            "export function f(a){const o=Object.create([{toString(){a.x=1}}]);return ''+o}",
            "export function f(a){const o=[];o.length={valueOf(){a.x=1;return 0}}}",
            "export function f(a){const o=new Uint8Array(1);o[0]={valueOf(){a.x=1;return 0}}}",
            "export function f(a){const o={set 0(v){v.x=1},length:0};[].push.call(o,a)}",
            "export function f(a){const o={set length(v){a.x=1}};[].push.call(o,1)}",
            "export function f(a){const o={set 0(v){v.x=1},1:a,length:2};[].reverse.call(o)}",
            "export function f(a){const o={get length(){a.x=1;return 0}};Math.max.apply(null,o)}",
            "export function f(a){Object.defineProperty({},'p',{get enumerable(){a.x=1}})}",
            "export function f(a){const o=[];o.constructor={[Symbol.species]:function(){return a}};o.push(1);o.map(x=>x)}",
            "export function f(a){Array.of.call(function(){return a},1)}",
            "export function f(a){Iterator.from({next(){a.x=1;return {done:true}}}).toArray()}",
            "export function f(a){new Set([1]).union({size:1,has(){},keys(){a.x=1;return [].values()}})}",
            "export function f(a){new Set([1]).isSubsetOf({size:9,has(){a.x=1},keys(){}})}",
        ],
    );
}

#[test]
fn a_built_in_that_is_stored_in_an_argument_is_not_the_callers() {
    assert_not_cleared(
        "deterministic",
        &[
            "export function f(a){a.map=Math.random;return a.map()}",
            "export function f(a){a.toString=Math.random;return ''+a}",
            "export function f(o){o.g=Math.random;return o.g()}",
            "export function f(opts){opts.rng??=Math.random;return opts.rng()}",
            "export function f(a){a.push(Math.random);return a[0]()}",
        ],
    );
}

#[test]
fn a_result_that_is_also_kept_is_not_fresh() {
    assert_not_cleared(
        "fresh-result",
        &[
            "const o={}; export function f(){return JSON.parse('1',()=>o)}",
            "const o=Promise.resolve(1); export function f(){return Promise.resolve(o)}",
            "const c=new Map; export function f(k){const r={};c.set(k,r);return r}",
            "let c; export function f(){const r={};c=r;return r}",
        ],
    );
}

#[test]
fn an_effect_that_no_call_shows_is_not_violated() {
    let groups: [(&str, &[&str]); 4] = [
        (
            "stateless",
            &[
                "export class A{l=new Map([[1,1]]);f(){this.l.delete(2)}}",
                "export class A{l=new Set([1]);f(){this.l.add(1)}}",
                "export class A{l=[1];f(){this.l.sort()}}",
                "export class A{n=0;f(){this.n+=0}}",
                "const D={}; export class A{o=D;f(){this.o=D}}",
                "export class A{constructor(x){this.x=x}f(){const x=this.x;this.x=x}}",
                "export class A{r=/a/g;f(s){this.r.lastIndex=0;return 1}}",
            ],
        ),
        (
            "keeps-input",
            &[
                "export function f(a){const o=[a];o.pop();o[0].x=1}",
                "export function f(a){[a].filter(()=>false)[0].x=1}",
                "export function f(a){''+Symbol();a.x=1}",
                "export function f(a){class A{};A();a.x=1}",
                "export function f(a){a.fill(0,0,0)}",
            ],
        ),
        ("deterministic", &["class A extends Date{constructor(){super(0)}}; export function f(){return new A}"]),
        ("no-io", &["export function f(){console.assert(true)}"]),
    ];
    for (check, programs) in groups {
        for (code, row) in programs.iter().zip(rows_of_f("js", programs)) {
            assert_ne!(row["effects"][check]["status"], "violated", "{code}");
        }
    }
}

#[test]
fn no_bound_on_time_is_too_low() {
    let groups: [(&[&str], &[&str]); 5] = [
        (
            &["O(b)", "O(n)", "O(cs[] n)"],
            &[
                "export function f(a:Uint8Array,b:Uint8Array){a.set(b)}",
                "class L{xs=[]; add(x){this.xs.push(x)} sum(){return this.xs.slice()}} export class A{l=new L(); f(){return this.l.sum()}}",
                "export class A{v:number|string=0; f(){return String(this.v).split('')}} export function set(a:A,x:string){a.v=x}",
            ],
        ),
        (
            &["O(t n)"],
            &[
                "export const f = (s: string, t: string) => s.lastIndexOf(t);",
                "export const f = (s: string, t: string) => s.includes(t);",
            ],
        ),
        (
            &["O(n)"],
            &[
                "export function f(a){return String(a).split('').reverse().join('')}",
                "export function f(a){return String(a).toLowerCase()}",
                "export function f(n){return Array.apply(null,{length:n}).map((x,i)=>i)}",
                "export function f(n){return Math.max.apply(null,{length:n})}",
                "export function f(n){return new Uint8Array({length:n})}",
                "export function f(n){return Uint8Array.from({length:n})}",
                "export function f(n){return Object.assign([],{length:n}).fill(0)}",
                "export function f(n){const b=[];Object.defineProperty(b,'length',{value:n});return b.fill(0)}",
            ],
        ),
        (
            &["O(n^2)", "O(n^3)"],
            &[
                "export function f(a){const t=String(a);let c=0;for(let i=0;i<t.length;i++)for(let j=0;j<t.length;j++)c++;return c}",
                "export function f(s){const t=[s].join('');for(const x of t)for(const y of t);}",
                "export function f(s:string){const t=String(s.split(',')[0]);for(const x of t)for(const y of t);}",
                "export function f(s:string){const p=s.split(',')[0];const t=[...s].map(()=>p).join('');return t}",
                "export function f(s:string){const p=s.split(',')[0];return s.replaceAll('a',p)}",
                "export function f(s:string){const t=s.split(',')[0];for(const c of s)Number(t)}",
                "export function f(a){const b=Object.create(a);for(const x in b)for(const y in b);}",
                "export function f(a){const b={__proto__:a};for(const x in b)for(const y in b);}",
                "export function f(s:string){return s.replace(/a/g,\"$`\")}",
                "export function f(s:string){const t=String(new Error(s));for(const x of t)for(const y of t);}",
                "export function f(a){return a.map(()=>a).join()}",
            ],
        ),
        (
            &[],
            &[
                "export function f(s:string){return s.match('(a+)+b')}",
                "export function f(s:string,p:string){return s.search(p)}",
                "export function f(s:string){return [...s.matchAll('(a+)+b')]}",
                "const L=[];class A{constructor(l){this.l=l}m(){this.l.push(1)}}; export const g=()=>new A(L); export function f(){return L.slice()}",
                "export function f(a){for(let i=0;i<a.length;i++,a[i]=1){}}",
                "export function f(o){o.b=o.a;for(const x of o.a)o.b.push(x)}",
            ],
        ),
    ];
    for (allowed, programs) in groups {
        for (code, row) in programs.iter().zip(rows_of_f("ts", programs)) {
            assert!(row["time"]["bound"].as_str().is_none_or(|it| allowed.contains(&it)), "{code}\n{}", row["time"]);
        }
    }
}

#[test]
fn a_static_method_is_called_on_each_class_that_inherits_it() {
    assert_not_cleared(
        "stateless",
        &[
            "class M{static add(){this.n++}} export class U extends M{static n=0} export function f(){return U.n}",
            "export class M{static all=[]; static add(x){this.all.push(x)}} export class U extends M{static all=[]} export function f(){return U.all.length}",
            "export class M{static all=[]; static add(x){this.all.push(x)}} export class U extends M{static all=[]; static f(){return this.all.length}}",
        ],
    );
}

#[test]
fn a_field_may_hold_what_code_outside_its_class_stores() {
    assert_not_cleared_in(
        "ts",
        "fresh-result",
        &[
            "class Box{v=null; set(v){this.v=v} get(){return this.v}} export class A{b=new Box(); f(){return this.b.get()}}",
            "export class A{v:string|string[]=''; f(){return this.v}} export function set(a:A,x:string[]){a.v=x}",
            "export class A{v:any=0; f(){return this.v}} export function set(a:A,x:string[]){a.v=x}",
            "export class A{v:unknown=''; f(){return this.v} static of(x:object){const a=new A();a.v=x;return a}}",
            "export class A{v:false|object=false; f(){return this.v} static of(x:object){const a=new A();a.v=x;return a}}",
            "export class A{v=null; f(){return this.v} clone(o){return Object.assign(Object.create(Object.getPrototypeOf(this)),this,o)}}",
        ],
    );
    assert_not_cleared(
        "no-io",
        &["export class A{o={v:false}; f(){if(this.o.v)console.log(1)}} export function loud(a,k){a[k].v=true}"],
    );
}

#[test]
fn the_methods_of_a_public_part_may_have_been_called() {
    let programs = &[
        "class E{l=[]; on(h){this.l.push(h)} emit(){this.l.forEach(h=>h())}} export class A{e=new E(); f(){this.e.emit()}}",
        "class E{#l=[]; on(h){this.#l.push(h)} emit(){this.#l.forEach(h=>h())}} export class A{e=new E(); f(){this.e.emit()}}",
        "class E{#l=[]; on(h){this.#l.push(h)} emit(){this.#l.forEach(h=>h())}} export class A{#e=new E(); get e(){return this.#e} f(){this.#e.emit()}}",
        "class E{l=[]; on(h){this.l.push(h)} emit(){this.l.forEach(h=>h())}} export class A{#e=new E(); onX=this.#e.on.bind(this.#e); f(){this.#e.emit()}}",
        "function mk(){const l=[];return{on(h){l.push(h)},emit(){l.forEach(h=>h())}}} export class A{e=mk(); f(){this.e.emit()}}",
    ];
    for (code, row) in programs.iter().zip(rows_of_f("js", programs)) {
        assert_ne!(row["effects"]["no-io"]["status"], "proved", "{code}");
    }
}
