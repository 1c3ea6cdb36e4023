//! Rewrites `import` and `export`, so that a module can be the body of a function.

use std::fmt::Write;

use rustc_hash::FxHashMap;
use swc_common::Spanned;
use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitWith};

use super::edits::Edits;
use super::{LINKS, quoted};
use crate::source::Range;
use crate::syntax::{Parsed, names_in, range_of};

const DEFAULT: &str = "$bb$default";

#[derive(Default)]
pub struct Linkage {
    /// Statements that offer the exports and take the imports.
    pub header: String,
    /// The expression that stands for each imported name. It is read at each use, so that the binding is live.
    pub imports: FxHashMap<Id, String>,
}

/// What the file imports or requires by a literal name.
pub fn specifiers(parsed: &Parsed) -> Vec<String> {
    let mut found = Specifiers(Vec::new());
    parsed.program.visit_with(&mut found);
    found.0
}

struct Specifiers(Vec<String>);

impl Visit for Specifiers {
    fn visit_module_decl(&mut self, declaration: &ModuleDecl) {
        self.0.extend(specifier_of(declaration).map(str::to_owned));
        declaration.visit_children_with(self);
    }

    fn visit_call_expr(&mut self, call: &CallExpr) {
        if call.callee.as_expr().is_some_and(|callee| callee.is_ident_ref_to("require"))
            && let Some(Expr::Lit(Lit::Str(name))) = call.args.first().map(|argument| &*argument.expr)
        {
            self.0.extend(name.value.as_str().map(str::to_owned));
        }
        call.visit_children_with(self);
    }
}

fn specifier_of(declaration: &ModuleDecl) -> Option<&str> {
    match declaration {
        ModuleDecl::Import(import) if !import.type_only => import.src.value.as_str(),
        ModuleDecl::ExportAll(export) if !export.type_only => export.src.value.as_str(),
        ModuleDecl::ExportNamed(export) if !export.type_only => export.src.as_ref()?.value.as_str(),
        ModuleDecl::TsImportEquals(import) => import.module_ref.as_ts_external_module_ref()?.expr.value.as_str(),
        _ => None,
    }
}

pub fn rewrite(parsed: &Parsed, is_file: &dyn Fn(&str) -> bool, edits: &mut Edits) -> Linkage {
    let Program::Module(module) = &parsed.program else { return Linkage::default() };
    let mut linkage = Linkage::default();
    let mut exports: Vec<(String, String)> = Vec::new();
    let mut exported_locals: Vec<(String, &Ident)> = Vec::new();
    for (index, declaration) in module.body.iter().filter_map(ModuleItem::as_module_decl).enumerate() {
        let whole = range_of(declaration.span());
        let up_to = |inner: swc_common::Span| Range { start: whole.start, end: range_of(inner).start };
        let other = format!("$bb$import{index}");
        let member = |name: &str| format!("{other}[{}]", quoted(name));
        let specifier = specifier_of(declaration);
        if let Some(specifier) = specifier {
            let _ = write!(linkage.header, "const {other} = {LINKS}.take({});", quoted(specifier));
        }
        match declaration {
            ModuleDecl::ExportDecl(export) => {
                exports.extend(names_in(&export.decl).into_iter().map(|name| (name.clone(), name)));
                edits.replace(Range { start: whole.start, end: whole.start + "export".len() as u32 }, ";");
                continue;
            }
            ModuleDecl::ExportDefaultDecl(export) if !export.decl.is_ts_interface_decl() => {
                let name = match &export.decl {
                    DefaultDecl::Fn(FnExpr { ident, .. }) | DefaultDecl::Class(ClassExpr { ident, .. }) => {
                        ident.as_ref()
                    }
                    DefaultDecl::TsInterfaceDecl(_) => None,
                };
                exports.push(("default".into(), name.map_or(DEFAULT, |name| &name.sym).to_owned()));
                edits.replace(
                    up_to(export.decl.span()),
                    if name.is_some() { ";".into() } else { format!(";var {DEFAULT} = ") },
                );
                edits.insert(whole.end, ";");
                continue;
            }
            ModuleDecl::ExportDefaultExpr(ExportDefaultExpr { expr, .. })
            | ModuleDecl::TsExportAssignment(TsExportAssignment { expr, .. }) => {
                exports.push(("default".into(), DEFAULT.into()));
                edits.replace(up_to(expr.span()), format!(";var {DEFAULT} = "));
                continue;
            }
            ModuleDecl::Import(import) if specifier.is_some() => {
                for item in &import.specifiers {
                    let local = item.local();
                    let value = match item {
                        ImportSpecifier::Named(named) => {
                            member(&named.imported.as_ref().map_or(local.sym.clone(), |it| it.atom().into_owned()))
                        }
                        ImportSpecifier::Default(_) if specifier.is_some_and(is_file) => member("default"),
                        // The prelude has no default export, so the name that the file chose is looked up.
                        ImportSpecifier::Default(_) => member(&local.sym),
                        ImportSpecifier::Namespace(_) => other.clone(),
                    };
                    linkage.imports.insert(local.to_id(), value);
                }
            }
            ModuleDecl::TsImportEquals(import) if specifier.is_some() => {
                drop(linkage.imports.insert(import.id.to_id(), member("default")))
            }
            ModuleDecl::ExportAll(_) if specifier.is_some() => linkage.header += &format!("{LINKS}.offerAll({other});"),
            ModuleDecl::ExportNamed(export) if !export.type_only => {
                for item in &export.specifiers {
                    match item {
                        ExportSpecifier::Named(named) => {
                            let name = named.exported.as_ref().unwrap_or(&named.orig).atom().to_string();
                            match &named.orig {
                                ModuleExportName::Ident(local) if specifier.is_none() => {
                                    exported_locals.push((name, local))
                                }
                                original => exports.push((name, member(&original.atom()))),
                            }
                        }
                        ExportSpecifier::Namespace(all) => exports.push((all.name.atom().to_string(), other.clone())),
                        ExportSpecifier::Default(default) => {
                            exports.push((default.exported.sym.to_string(), member("default")))
                        }
                    }
                }
            }
            _ => {}
        }
        edits.replace(whole, ";");
    }
    let value_of =
        |local: &Ident| linkage.imports.get(&local.to_id()).cloned().unwrap_or_else(|| local.sym.to_string());
    exports.extend(exported_locals.into_iter().map(|(name, local)| (name, value_of(local))));
    let getters: String = exports.iter().map(|(name, value)| format!("[{}, () => {value}],", quoted(name))).collect();
    linkage.header.insert_str(0, &format!("{LINKS}.offer([{getters}]);"));
    linkage
}
