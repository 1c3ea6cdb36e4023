//! What each construct is lowered to. `INSTA_UPDATE=always cargo test --lib ir::tests` accepts a change.

use super::Linker;
use crate::base::source::{NoImports, Source};

/// Each test has a snapshot of the code and its IR.
macro_rules! lowerings {
    ($($name:ident: $code:literal,)*) => {$(
        #[test]
        fn $name() {
            assert_lowering(stringify!($name), $code);
        }
    )*};
}

lowerings! {
    for_with_continue: "function f(xs) { for (let i = 0; i < xs.length; i++) { if (xs[i]) continue; f(i); } }",
    do_while_with_label: "function f(n) { outer: do { for (const key in n) { if (key) continue outer; break; } } while (n--); }",
    switch_with_fallthrough: "function f(x) { switch (x) { case 1: f(1); default: f(2); break; case 2: return 3; } }",
    try_catch_finally: "function f(x) { try { return x(); } catch ({ message }) { throw message; } finally { f(); } }",
    array_pattern: "function f(xs) { const [first = 1, , ...rest] = xs; return [first, ...rest]; }",
    object_pattern: "function f({ a, b: { c } = {}, ...others }) { return { a, [c]: 1, ...others }; }",
    optional_chain: "const f = (order) => order?.lines[0].total?.() ?? 0;",
    compound_assignment: "function f(counts, next) { counts[next()] += 1; counts.seen ||= true; return counts.total++; }",
    template: "const f = (name, tag) => [`Dear ${name},`, tag`a${name}b`];",
    class_with_parent: "class A { size = 0; get half() { return this.size / 2; } }\nclass B extends A { constructor() { super(); } static of() {} }",
    hoisting_and_shadowing: "function f(x) { g(y); { let x = 1; var y = x; } function g() { return x; } }",
    generator_and_async: "function* f(xs) { yield* xs; yield 1; }\nasync function g(p) { return await p; }",
    exports: "export const one = 1;\nexport default function () { return Math.abs(one); }",
    with_statement: "function f(scope) { with (scope) return x; }",
}

fn assert_lowering(name: &str, code: &str) {
    let mut linker = Linker::new(&NoImports);
    let unit = linker.add_source(&Source::new("input.js", code)).unwrap();
    let text = format!("{code}\n\n{}", linker.program.print(&linker.program[unit].body));
    insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, text);
    });
}
