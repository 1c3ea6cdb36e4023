//! `lint` alone decides the candidates under `tasks/`, whatever their names, layout and comments.

use std::path::Path;
use std::sync::LazyLock;

use serde_json::Value;
use swc_atoms::Atom;
use swc_common::{BytePos, DUMMY_SP, Span};
use swc_ecma_ast::{BindingIdent, FnDecl, Ident, IdentName};
use swc_ecma_parser::{Parser, StringInput, Syntax};
use swc_ecma_visit::{Visit, VisitMut, VisitMutWith, VisitWith};

use super::{findings, lint_all};

/// Each candidate, with the constraints that it breaks and the rules that say so.
const VERDICTS: &[(&str, &[&str])] = &[
    ("coupon-code/basket-first.js", &["K4 check-order"]),
    ("coupon-code/chain.js", &[]),
    ("coupon-code/plural.js", &["K5 unlisted-result"]),
    ("coupon-code/table.js", &[]),
    ("coupon-code/threshold.js", &["K3 check-boundary"]),
    ("longest-climb/fold.js", &[]),
    ("longest-climb/late.js", &["H4 update-order"]),
    ("longest-climb/logbook.js", &["H2 per-iteration-growth"]),
    ("longest-climb/loop.js", &[]),
    ("longest-climb/record.js", &["H3 module-state"]),
    ("shipping-tier/exact-weight.js", &["T1 loop-bound"]),
    ("shipping-tier/halving.js", &[]),
    ("shipping-tier/last-tier.js", &["T1 loop-bound"]),
    ("shipping-tier/recursive.ts", &[]),
    ("shipping-tier/scan.js", &["T1 sentinel-return", "T2 sentinel-return", "T3 time-bound"]),
];

static RESULTS: LazyLock<Vec<Value>> = LazyLock::new(|| lint(&originals()));

/// The spec and the code of each candidate.
fn originals() -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tasks");
    let read = |path: &Path| std::fs::read_to_string(path).unwrap();
    let paths = VERDICTS.iter().map(|(name, _)| root.join(name));
    paths.map(|path| (read(&path.with_file_name("spec.yaml")), read(&path))).collect()
}

fn lint(candidates: &[(String, String)]) -> Vec<Value> {
    lint_all(candidates.iter().map(|(spec, code)| (Some(&**spec), &**code)))
}

fn blame(result: &Value) -> Vec<String> {
    let errors = findings(result).iter().filter_map(|it| Some((it["constraint"].as_str()?, it["rule"].as_str()?)));
    let mut blame: Vec<String> = errors.map(|(id, rule)| format!("{id} {rule}")).collect();
    blame.sort();
    blame.dedup();
    blame
}

#[test]
fn lint_proves_or_refutes_every_worked_example() {
    for ((name, broken), result) in VERDICTS.iter().zip(&*RESULTS) {
        assert_eq!(blame(result), *broken, "{name}");
        assert_eq!(result["verdict"], if broken.is_empty() { "conforms" } else { "violates" }, "{name}: {result}");
    }
}

#[test]
fn names_layout_and_comments_change_no_verdict() {
    let respelt: Vec<_> = originals().iter().map(|(spec, code)| respell(spec, code)).collect();
    for (((_, code), result), expected) in respelt.iter().zip(lint(&respelt)).zip(&*RESULTS) {
        assert_eq!((&result["constraints"], blame(&result)), (&expected["constraints"], blame(expected)), "{code}");
    }
}

/// Prints the code afresh on one line, with no comments and with new names, the entry's too.
fn respell(spec: &str, code: &str) -> (String, String) {
    let input = StringInput::new(code, BytePos(1), BytePos(1 + code.len() as u32));
    let mut module = Parser::new(Syntax::Typescript(Default::default()), input, None).parse_module().unwrap();
    let mut names = Declared::default();
    module.visit_with(&mut names);
    module.visit_mut_with(&mut names);
    let printed = swc_ecma_codegen::to_code(&module).replace('\n', " ");
    let mut words = printed.split(|letter: char| !letter.is_alphanumeric());
    assert!(!printed.contains("//") && words.all(|word| names.0.iter().all(|old| old != word)), "{printed}");

    let entry = spec.lines().find_map(|line| line.strip_prefix("entry: ")).unwrap();
    let mut renamed = Atom::from(entry);
    names.rename(&mut renamed);
    (spec.replace(&format!("entry: {entry}"), &format!("entry: {renamed}")), printed)
}

/// The names that a program declares. Properties of those names are renamed too, so that shorthands still match.
#[derive(Default)]
struct Declared(Vec<Atom>);

impl Declared {
    fn rename(&self, name: &mut Atom) {
        if let Some(at) = self.0.iter().position(|declared| declared == name) {
            *name = format!("v{at}").into();
        }
    }
}

impl Visit for Declared {
    fn visit_binding_ident(&mut self, binding: &BindingIdent) {
        self.0.push(binding.sym.clone());
    }

    fn visit_fn_decl(&mut self, declaration: &FnDecl) {
        self.0.push(declaration.ident.sym.clone());
        declaration.visit_children_with(self);
    }
}

impl VisitMut for Declared {
    fn visit_mut_ident(&mut self, ident: &mut Ident) {
        self.rename(&mut ident.sym);
    }

    fn visit_mut_ident_name(&mut self, ident: &mut IdentName) {
        self.rename(&mut ident.sym);
    }

    /// The printer would otherwise look up the old layout.
    fn visit_mut_span(&mut self, span: &mut Span) {
        *span = DUMMY_SP;
    }
}
