//! What functions are reduced to. `INSTA_UPDATE=always cargo test --lib symbolic::tests` accepts a change.

use std::cell::RefCell;

use indexmap::IndexSet;

use super::term::{Op, Term, Terms};
use super::{Exit, Outcome, Step, SymbolicExecutor};
use crate::analysis::tests::Example;

#[test]
fn branches_become_guarded_exits() {
    assert_summaries(
        "branches",
        "a: { int: [0, 99] }, b: { int: [0, 99] }",
        &[
            "function f(a, b) { if (a < b) return b - a; return 0; }",
            "function f(a, b) { let most = a; if (b > a) most = b; return most; }",
            "function f(a) { if (a < 0) throw new RangeError(); return a; }",
            "function f(a) { if (a < 5) throw new RangeError(); return a; }",
            "function f(a) { try { if (a < 5) throw new Error(); } catch { return -1; } return a; }",
            "const twice = (x) => x * 2;\nfunction f(a, b) { const box = { a }; box.a += b; return twice(box.a); }",
            "const LIMITS = [10, 20];\nfunction f(a) { return LIMITS.findIndex((limit) => a < limit); }",
        ],
    );
}

#[test]
fn loops_callbacks_and_tail_calls_become_loops() {
    assert_summaries(
        "loops",
        "xs: { array: { int: [0, 99] } }",
        &[
            "function f(xs) { let sum = 0; for (const x of xs) sum += x; return sum; }",
            "const f = (xs) => xs.reduce((sum, x) => sum + x, 0);",
            "function f(xs) { for (let i = 0; i < xs.length; i++) if (xs[i] === 7) return i; return -1; }",
            "const count = (n, steps) => (n > 0 ? count(n - 1, steps + 1) : steps);\nconst f = (xs) => count(xs.length, 0);",
        ],
    );
}

#[test]
fn what_cannot_be_reduced_is_unknown_on_its_own_path() {
    assert_summaries(
        "unknowns",
        "a: { int: [0, 99] }",
        &[
            "function f(a) { return a < 5 ? a : Math.random(); }",
            "import scale from 'scale';\nfunction f(a) { if (a === 0) return 0; return scale(a); }",
        ],
    );
}

fn assert_summaries(name: &str, params: &str, programs: &[&str]) {
    let section = |code: &&str| format!("{code}\n{}\n", Example::with(params, code, summary));
    insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, programs.iter().map(section).collect::<String>());
    });
}

fn summary(example: &Example) -> String {
    let terms = Terms::new();
    let sorts = example.params.iter().map(|param| terms.sort_of(&param.domain, &|_| None).unwrap());
    let args: Vec<Term> =
        sorts.enumerate().map(|(at, sort)| terms.view(terms.apply(Op::Param(at), &[]), sort)).collect();
    let executor = SymbolicExecutor::load(&example.program, &[example.unit], &terms, None);
    let summary = executor.call(&example.access(), None, &args, example.span()).form;
    let printer = Printer { example, terms: &terms, state: RefCell::default() };
    let lines = printer.steps(&summary.steps).into_iter().chain(summary.exits.iter().map(|exit| printer.exit(exit)));
    lines.map(|line| format!("    {line}\n")).collect()
}

struct Printer<'a> {
    example: &'a Example,
    terms: &'a Terms,
    /// The variables of loops, in order of appearance.
    state: RefCell<IndexSet<Term>>,
}

impl Printer<'_> {
    fn steps(&self, steps: &[Step]) -> Vec<String> {
        let mut lines = Vec::new();
        for step in steps {
            match step {
                Step::Read(read) => {
                    let index = read.index.map_or("all".into(), |index| self.term(index));
                    lines.push(format!("read {}[{index}]{}", self.term(read.sequence), self.guard(read.guard)));
                }
                Step::Loop(found) => {
                    lines.push(format!("loop{}", self.guard(found.guard)));
                    for var in &found.state {
                        let [name, initial, next] = [var.term, var.initial, var.next].map(|term| self.term(term));
                        lines.push(format!("  {name} = {initial}, then {next}"));
                    }
                    lines.extend(self.steps(&found.body).iter().map(|line| format!("  {line}")));
                    lines.push(format!("  while {}", self.term(found.continues)));
                }
            }
        }
        lines
    }

    fn exit(&self, exit: &Exit) -> String {
        let outcome = match &exit.outcome {
            Outcome::Returns(value) => format!("return {}", self.term(*value)),
            Outcome::Throws { name, .. } => format!("throw {}", self.term(*name)),
            Outcome::Unknown(..) => format!("unknown at {}", self.example.program.quote(exit.span)),
        };
        outcome + &self.guard(exit.guard)
    }

    fn guard(&self, guard: Term) -> String {
        if guard == Term::TRUE { String::new() } else { format!(" if {}", self.term(guard)) }
    }

    fn term(&self, term: Term) -> String {
        if let Some(constant) = self.terms.data(term) {
            return constant.to_string();
        }
        let node = self.terms.node(term);
        let args: Vec<String> = node.args.iter().map(|arg| self.term(*arg)).collect();
        match (&node.op, &node.args[..]) {
            (Op::Param(at), _) => self.example.params[*at].name.clone(),
            (Op::State(..), _) => format!("s{}", self.state.borrow_mut().insert_full(term).0),
            (Op::View(_), _) => args[0].clone(),
            (Op::Choose, [_, Term::FALSE, Term::TRUE]) => format!("!{}", args[0]),
            (Op::Choose, [_, _, Term::FALSE]) => format!("({} && {})", args[0], args[1]),
            (Op::Choose, _) => format!("({} ? {} : {})", args[0], args[1], args[2]),
            (Op::Arithmetic(op), _) => format!("({} {op} {})", args[0], args[1]),
            (Op::Less, _) => format!("({} < {})", args[0], args[1]),
            (Op::AtMost, _) => format!("({} <= {})", args[0], args[1]),
            (Op::Identical, _) => format!("({} === {})", args[0], args[1]),
            (Op::Length, _) => format!("{}.length", args[0]),
            (Op::Element, _) => format!("{}[{}]", args[0], args[1]),
            (op, _) => format!("{op:?}({})", args.join(", ")),
        }
    }
}
