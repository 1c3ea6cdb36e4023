//! What a test program or a candidate mentions, which decides how the two are linked.

use std::collections::BTreeSet;

use swc_atoms::Atom;
use swc_common::SyntaxContext;
use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitWith};

use crate::base::source::{FileSettings, Source};
use crate::builtins;
use crate::frontend::module_index::Record;
use crate::frontend::parse::Parsed;
use crate::frontend::parse::module_syntax::{self, Item};

/// Every module that a file may load.
pub fn specifiers(parsed: &Parsed) -> Vec<Atom> {
    Record::of(&Source::new("", ""), parsed, &FileSettings::default()).specifiers().cloned().collect()
}

/// The top-level names that hold a value, apart from imports.
pub fn declared_names(parsed: &Parsed) -> BTreeSet<Atom> {
    let has_value = |item: &Item| !item.is_import() && !item.declaration().is_some_and(module_syntax::is_erased);
    let items = module_syntax::items(&parsed.program).filter(has_value);
    items.flat_map(|item| item.declared_names()).map(|it| it.sym.clone()).collect()
}

/// Those of them that a `function` statement declares.
pub fn declared_functions(parsed: &Parsed) -> BTreeSet<Atom> {
    let functions = module_syntax::items(&parsed.program).filter_map(|item| item.declaration()?.as_fn_decl());
    functions.map(|it| it.ident.sym.clone()).collect()
}

/// The names that a file uses and does not declare.
pub fn free_names(parsed: &Parsed) -> BTreeSet<Atom> {
    struct Search(SyntaxContext, BTreeSet<Atom>);
    impl Visit for Search {
        fn visit_ident(&mut self, name: &Ident) {
            self.1.extend((name.ctxt == self.0).then(|| name.sym.clone()));
        }

        fn visit_ts_type(&mut self, _: &TsType) {}
    }
    let mut search = Search(parsed.unresolved, BTreeSet::new());
    parsed.program.visit_with(&mut search);
    search.1
}

/// The names that a file uses after `new` or `instanceof`.
pub fn constructed(parsed: &Parsed) -> BTreeSet<Atom> {
    struct Search(BTreeSet<Atom>);
    impl Visit for Search {
        fn visit_expr(&mut self, expression: &Expr) {
            let tested = expression.as_bin().filter(|it| it.op == BinaryOp::InstanceOf).map(|it| &it.right);
            let named = expression.as_new().map(|it| &it.callee).or(tested).and_then(|it| it.as_ident());
            self.0.extend(named.map(|name| name.sym.clone()));
            expression.visit_children_with(self);
        }
    }
    let mut search = Search(BTreeSet::new());
    parsed.program.visit_with(&mut search);
    search.0
}

pub struct Words(BTreeSet<Atom>);

impl Visit for Words {
    fn visit_ident(&mut self, name: &Ident) {
        self.0.insert(name.sym.clone());
    }

    fn visit_ident_name(&mut self, name: &IdentName) {
        self.0.insert(name.sym.clone());
    }

    fn visit_throw_stmt(&mut self, statement: &ThrowStmt) {
        self.0.insert("throw".into());
        statement.visit_children_with(self);
    }
}

/// The names of all variables and properties in some code, and the word `throw` if it has that statement.
pub fn words(code: &impl VisitWith<Words>) -> BTreeSet<Atom> {
    let mut search = Words(BTreeSet::new());
    code.visit_with(&mut search);
    search.0
}

/// Whether some code of the tests may fail them.
pub fn asserts(code: &impl VisitWith<Words>) -> bool {
    const SIGNS: [&str; 8] =
        ["assert", "expect", "throw", "ok", "equal", "deepEqual", "strictEqual", "deepStrictEqual"];
    words(code).iter().any(|word| SIGNS.contains(&&**word))
}

/// Whether a file does more with a built-in than to call it or to read its members, or names a way to one.
pub fn reaches_built_ins(parsed: &Parsed) -> bool {
    struct Search(SyntaxContext, bool);
    impl Search {
        fn visit_use(&mut self, used: &Expr) {
            if !used.is_ident() {
                used.visit_with(self);
            }
        }
    }
    impl Visit for Search {
        fn visit_ident(&mut self, name: &Ident) {
            let is_value = ["undefined", "NaN", "Infinity", "module", "exports"].contains(&&*name.sym);
            self.1 |= name.ctxt == self.0 && !is_value && builtins::is_global(&name.sym);
        }

        fn visit_member_expr(&mut self, member: &MemberExpr) {
            self.visit_use(&member.obj);
            member.prop.visit_with(self);
        }

        fn visit_simple_assign_target(&mut self, target: &SimpleAssignTarget) {
            match target {
                SimpleAssignTarget::Member(member) => member.visit_children_with(self),
                _ => target.visit_children_with(self),
            }
        }

        fn visit_callee(&mut self, callee: &Callee) {
            callee.as_expr().into_iter().for_each(|it| self.visit_use(it));
        }

        fn visit_new_expr(&mut self, made: &NewExpr) {
            self.visit_use(&made.callee);
            made.args.visit_with(self);
        }
    }
    const WAYS: [&str; 8] =
        ["prototype", "constructor", "__proto__", "getPrototypeOf", "eval", "Function", "global", "globalThis"];
    let mut search = Search(parsed.unresolved, false);
    parsed.program.visit_with(&mut search);
    search.1 || words(&parsed.program).iter().any(|word| WAYS.contains(&&**word))
}
