//! Whether a file may read a property whose name it does not spell out.

use swc_ecma_ast::{ComputedPropName, Ident, IdentName};
use swc_ecma_visit::{Visit, VisitWith};

use crate::frontend::parse::Parsed;

pub fn are_computed(parsed: &Parsed) -> bool {
    let mut found = Found(false);
    parsed.program.visit_with(&mut found);
    found.0
}

struct Found(bool);

impl Visit for Found {
    fn visit_computed_prop_name(&mut self, key: &ComputedPropName) {
        self.0 |= !key.expr.is_lit();
    }

    fn visit_ident(&mut self, name: &Ident) {
        self.0 |= name.sym == "Reflect";
    }

    fn visit_ident_name(&mut self, name: &IdentName) {
        self.0 |= name.sym.starts_with("getOwnPropertyDescriptor");
    }
}
