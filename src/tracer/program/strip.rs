//! TypeScript to JavaScript.

use rustc_hash::{FxHashMap, FxHashSet};
use swc_atoms::Atom;
use swc_common::{GLOBALS, Globals, Mark};
use swc_ecma_ast::*;
use swc_ecma_transforms_base::fixer::fixer;
use swc_ecma_transforms_base::resolver;
use swc_ecma_transforms_typescript::{Config, typescript};
use swc_ecma_visit::{VisitMut, VisitMutWith};

use crate::base::source::{ClassFields, Source};
use crate::frontend::parse::module_syntax::member_name;
use crate::frontend::{class_fields, parse};

/// `text` has no imports or exports left.
pub fn types(path: &str, text: String, fields: ClassFields) -> Result<String, String> {
    let mut program = parse::parse_unresolved(&Source::new(path, text))
        .map_err(|error| format!("its types cannot be stripped: {}", error.message))?;
    let mut pass = AsCompiled { fields };
    program.visit_mut_with(&mut pass);
    Ok(GLOBALS.set(&Globals::new(), || {
        let (unresolved, top_level) = (Mark::new(), Mark::new());
        let config = Config {
            no_empty_export: true,
            native_class_properties: true,
            ts_enum_is_mutable: true,
            ..Config::default()
        };
        let passes = (resolver(unresolved, top_level, true), typescript(config, unresolved, top_level), fixer(None));
        swc_ecma_codegen::to_code(&program.apply(passes))
    }))
}

/// Settles what swc would do otherwise than `tsc` does with the project's options.
struct AsCompiled {
    fields: ClassFields,
}

impl VisitMut for AsCompiled {
    fn visit_mut_class(&mut self, class: &mut Class) {
        class.visit_mut_children_with(self);
        class_fields::rewrite(class, self.fields);
        if self.fields == ClassFields::Assigned && class.super_class.is_some() {
            class_fields::assign_in_place(class);
        }
    }

    fn visit_mut_stmts(&mut self, statements: &mut Vec<Stmt>) {
        statements.visit_mut_children_with(self);
        merge_enums(statements.iter_mut().filter_map(Stmt::as_mut_decl));
    }

    fn visit_mut_module_items(&mut self, items: &mut Vec<ModuleItem>) {
        items.visit_mut_children_with(self);
        merge_enums(items.iter_mut().filter_map(|item| match item {
            ModuleItem::Stmt(statement) => statement.as_mut_decl(),
            ModuleItem::ModuleDecl(declaration) => declaration.as_mut_export_decl().map(|export| &mut export.decl),
        }));
    }
}

/// Spells out each use of a member that an earlier declaration of the same enum has.
fn merge_enums<'a>(declarations: impl Iterator<Item = &'a mut Decl>) {
    let mut earlier = FxHashMap::<Atom, FxHashSet<Atom>>::default();
    for declared in declarations.filter_map(Decl::as_mut_ts_enum) {
        // Other files may import it, so it has to exist.
        declared.is_const = false;
        let (owner, members) = (declared.id.clone(), earlier.entry(declared.id.sym.clone()).or_default());
        declared.members.visit_mut_with(&mut Qualify { owner, members });
        members.extend(declared.members.iter().map(member_name));
    }
}

struct Qualify<'a> {
    owner: Ident,
    members: &'a FxHashSet<Atom>,
}

impl VisitMut for Qualify<'_> {
    fn visit_mut_expr(&mut self, expression: &mut Expr) {
        match expression {
            Expr::Ident(name) if self.members.contains(&name.sym) => {
                let (span, prop) = (name.span, MemberProp::Ident(name.clone().into()));
                *expression = MemberExpr { span, obj: self.owner.clone().into(), prop }.into();
            }
            Expr::Fn(_) | Expr::Arrow(_) | Expr::Class(_) => {}
            _ => expression.visit_mut_children_with(self),
        }
    }
}
