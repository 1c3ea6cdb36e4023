//! A Markdown fence can parse as JavaScript: an empty template, which is the tag of the next one.

use swc_ecma_ast::{Expr, Program, TaggedTpl};
use swc_ecma_visit::{Visit, VisitWith};

pub fn reads_fence_as_templates(program: &Program) -> bool {
    let mut search = Search(false);
    program.visit_with(&mut search);
    search.0
}

struct Search(bool);

impl Visit for Search {
    fn visit_tagged_tpl(&mut self, tagged: &TaggedTpl) {
        let before = match &*tagged.tag {
            Expr::Tpl(template) => &template.quasis[..],
            Expr::TaggedTpl(inner) => &inner.tpl.quasis[..],
            _ => &[],
        };
        self.0 |= matches!(before, [only] if only.raw.is_empty());
        tagged.visit_children_with(self);
    }
}
