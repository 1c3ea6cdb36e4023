//! Signs in a program's types that an argument is not the plain data for which it would be taken.

use std::sync::{Arc, LazyLock};

use indexmap::IndexSet;
use regex_automata::meta::Regex;
use swc_common::SyntaxContext;
use swc_ecma_ast as ast;
use swc_ecma_visit::{Visit, VisitWith};

use super::by_file::{ByFile, Visible};
use super::type_names::TypeNames;
use super::{Atom, Outline, PRIVATE, SYMBOL_KEY};
use crate::base::source::Source;
use crate::frontend::parse::Parsed;
use crate::frontend::parse::module_syntax::{self, DEFAULT};

static JSDOC_TYPE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"@(param|type|typedef|property|prop|returns?)\s*\{[^}]*\}|@import\s.*").expect("a valid regex")
});

#[derive(Clone, Default)]
pub struct Declared {
    tables: Arc<Tables>,
    pub types: TypeNames,
}

#[derive(Clone, Default)]
struct Tables {
    /// The number of the file that is being added.
    file: u32,
    /// The names that types refer to, and `Buffer` if the code does.
    referred: ByFile<Atom, ()>,
    signs: ByFile<Sign, ()>,
    /// The members of interfaces and of object types.
    signatures: ByFile<Atom, Outline>,
    /// For each name of a member, and of an accessor, the classes that declare it. A computed one is under `None`, and
    /// an accessor of anything else has no class.
    members: ByFile<Atom, Atom>,
    accessors: ByFile<Option<Atom>, Option<Atom>>,
    /// The names that may stand for one object's class: a parent's, a child's, or one that an import gives it.
    kin: ByFile<Atom, Atom>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Sign {
    /// Types are inferred too, so in a program that has any, an argument may be of a class that none of them names.
    HasTypes,
    /// A file that types may come from was not read, so an argument may have any method or accessor.
    IsIncomplete,
}

impl Declared {
    /// Takes in a file's types, and gives the specifiers of the modules from which more may come.
    pub(super) fn add(&mut self, file: u32, source: &Source, parsed: &Parsed) -> Vec<Atom> {
        let requests = module_syntax::items(&parsed.program).filter_map(|item| item.request());
        let mut specifiers: Vec<Atom> = requests.map(|request| request.specifier).collect();
        let tables = Arc::make_mut(&mut self.tables);
        tables.file = file;
        for comment in JSDOC_TYPE.find_iter(&*source.text).map(|found| &source.text[found.range()]) {
            comment.split('.').flat_map(words).for_each(|word| tables.refer(word.into()));
            let quoted = comment.split(['"', '\'']).skip(1).step_by(2);
            specifiers.extend(quoted.filter(|_| comment.contains("import")).map(Atom::from));
        }
        self.types.add(file, &parsed.program);
        let mut search = Search { declared: tables, specifiers: &mut specifiers, unresolved: parsed.unresolved };
        parsed.program.visit_with(&mut search);
        specifiers
    }

    /// A module that this file takes types from was not read.
    pub(super) fn leave_incomplete(&mut self, file: u32) {
        Arc::make_mut(&mut self.tables).signs.mark(file, Sign::IsIncomplete);
    }

    /// What these files alone declare.
    pub(super) fn within(&self, visible: Visible) -> Self {
        let mut part = self.clone();
        part.types.visible = visible;
        part
    }

    fn shows(&self, sign: Sign) -> bool {
        self.tables.signs.has(&sign, &self.types.visible)
    }

    pub fn has_types(&self) -> bool {
        self.shows(Sign::HasTypes)
    }

    pub fn has_buffers(&self) -> bool {
        self.tables.referred.has(&Atom::from("Buffer"), &self.types.visible)
    }

    /// Whether an argument may have a method of its own by this name. `makers` is the code that makes arguments.
    pub fn has_method(&self, name: &Atom, makers: &[String]) -> bool {
        let (tables, visible) = (&self.tables, &self.types.visible);
        self.shows(Sign::IsIncomplete)
            || tables.signatures.get(name, visible).any(|it| self.types.may_be_callable(it))
            || is_made(name, makers)
            || self.is_any_given(tables.members.get(name, visible), makers)
    }

    /// Whether an argument may have a getter or a setter under a name that `is_wanted`.
    pub fn has_accessor(&self, is_wanted: impl Fn(&Atom) -> bool, makers: &[String]) -> bool {
        let mut names = self.tables.accessors.keys(&self.types.visible);
        self.shows(Sign::IsIncomplete)
            || names.any(|name| name.as_ref().is_none_or(&is_wanted) && self.gives_accessor(name, makers))
    }

    /// The same for one name.
    pub fn has_accessor_named(&self, name: &Atom) -> bool {
        let has = |name| self.tables.accessors.has(name, &self.types.visible) && self.gives_accessor(name, &[]);
        self.shows(Sign::IsIncomplete) || has(&None) || has(&Some(name.clone()))
    }

    fn gives_accessor(&self, name: &Option<Atom>, makers: &[String]) -> bool {
        name.as_ref().is_some_and(|name| name.starts_with(PRIVATE))
            || self.shows(Sign::HasTypes)
            || self.is_any_given(self.tables.accessors.get(name, &self.types.visible).flatten(), makers)
    }

    fn is_any_given<'d>(&'d self, classes: impl Iterator<Item = &'d Atom>, makers: &[String]) -> bool {
        let (mut family, mut at, visible) = (IndexSet::<&Atom>::from_iter(classes), 0, &self.types.visible);
        while let Some(class) = family.get_index(at) {
            at += 1;
            family.extend(self.tables.kin.get(class, visible));
        }
        family.iter().any(|class| self.tables.referred.has(class, visible) || is_made(class, makers))
    }
}

impl Tables {
    fn refer(&mut self, name: Atom) {
        self.referred.mark(self.file, name);
    }

    fn relate(&mut self, one: &Atom, other: &Atom) {
        self.kin.add(self.file, one.clone(), other.clone());
        self.kin.add(self.file, other.clone(), one.clone());
    }

    fn add_accessor(&mut self, name: Option<Atom>, class: Option<&Atom>) {
        self.accessors.add(self.file, name, class.cloned());
    }

    fn add_class(&mut self, name: &Atom, class: &ast::Class) {
        for member in &class.body {
            let (key, is_accessor) = match member {
                ast::ClassMember::Method(method) => (key_name(&method.key), method.kind != ast::MethodKind::Method),
                ast::ClassMember::ClassProp(field) => (key_name(&field.key), false),
                ast::ClassMember::PrivateMethod(method) if method.kind != ast::MethodKind::Method => {
                    (Some(format!("{PRIVATE}{}", method.key.name).into()), true)
                }
                ast::ClassMember::Constructor(constructor) => {
                    for property in constructor.params.iter().filter_map(|it| it.as_ts_param_prop()) {
                        let key = property.param.as_ident().or_else(|| property.param.as_assign()?.left.as_ident());
                        key.into_iter().for_each(|key| self.members.add(self.file, key.sym.clone(), name.clone()));
                    }
                    continue;
                }
                _ => continue,
            };
            if is_accessor {
                self.add_accessor(key.clone(), Some(name));
            }
            key.into_iter().for_each(|key| self.members.add(self.file, key, name.clone()));
        }
        let parent = match class.super_class.as_deref() {
            Some(ast::Expr::Member(member)) => member.prop.as_ident().map(|it| &it.sym),
            other => other.and_then(ast::Expr::as_ident).map(|it| &it.sym),
        };
        let interfaces = class.implements.iter().filter_map(|it| it.expr.as_ident()).map(|it| &it.sym);
        parent.into_iter().chain(interfaces).for_each(|other| self.relate(name, other));
    }
}

/// `None` if it is computed.
pub(super) fn key_name(key: &ast::PropName) -> Option<Atom> {
    match key {
        ast::PropName::Ident(name) => Some(name.sym.clone()),
        ast::PropName::Str(text) => Some(module_syntax::text_of(text)),
        ast::PropName::Num(number) => Some(number.value.to_string().into()),
        ast::PropName::Computed(key) => {
            let symbol = key.expr.as_member().filter(|it| it.obj.is_ident_ref_to("Symbol"))?;
            Some(format!("{SYMBOL_KEY}{}", symbol.prop.as_ident()?.sym).into())
        }
        ast::PropName::BigInt(number) => Some(number.value.to_string().into()),
    }
}

pub(super) fn signature_name(key: &ast::Expr) -> Option<Atom> {
    let text = || key.as_lit()?.as_str().map(module_syntax::text_of);
    key.as_ident().map(|name| name.sym.clone()).or_else(text)
}

fn is_made(word: &str, makers: &[String]) -> bool {
    let word = if word.starts_with(SYMBOL_KEY) { "Symbol" } else { word };
    makers.iter().any(|code| words(code).any(|own| own == word))
}

/// The names in some code, other than those after a dot.
fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|it: char| !it.is_alphanumeric() && !"_$.".contains(it)).filter_map(|path| path.split('.').next())
}

struct Search<'d> {
    declared: &'d mut Tables,
    specifiers: &'d mut Vec<Atom>,
    unresolved: SyntaxContext,
}

impl Visit for Search<'_> {
    fn visit_ident(&mut self, ident: &ast::Ident) {
        if ident.sym == "Buffer" && ident.ctxt == self.unresolved {
            self.declared.refer(ident.sym.clone());
        }
    }

    fn visit_ts_entity_name(&mut self, name: &ast::TsEntityName) {
        self.declared.refer(match name {
            ast::TsEntityName::Ident(name) => name.sym.clone(),
            ast::TsEntityName::TsQualifiedName(name) => name.right.sym.clone(),
        });
    }

    fn visit_ts_type(&mut self, written: &ast::TsType) {
        self.declared.signs.mark(self.declared.file, Sign::HasTypes);
        written.visit_children_with(self);
    }

    fn visit_prop(&mut self, property: &ast::Prop) {
        let key = property.as_getter().map(|it| &it.key).or(property.as_setter().map(|it| &it.key));
        key.into_iter().for_each(|key| self.declared.add_accessor(key_name(key), None));
        property.visit_children_with(self);
    }

    /// `Object.defineProperty(Class.prototype, …)` and its like.
    fn visit_call_expr(&mut self, call: &ast::CallExpr) {
        let callee = call.callee.as_expr().and_then(|it| it.as_member());
        if callee
            .is_some_and(|it| ["defineProperty", "defineProperties"].iter().any(|name| it.prop.is_ident_with(name)))
            && let [target, key, ..] = &call.args[..]
            && let Some(holder) = target.expr.as_member().filter(|it| it.prop.is_ident_with("prototype"))
        {
            let names = match &*key.expr {
                ast::Expr::Lit(ast::Lit::Str(name)) => vec![Some(module_syntax::text_of(name))],
                ast::Expr::Object(all) => {
                    all.props.iter().map(|it| key_name(&it.as_prop()?.as_key_value()?.key)).collect()
                }
                _ => vec![None],
            };
            for name in names {
                self.declared.add_accessor(name, holder.obj.as_ident().map(|it| &it.sym));
            }
        }
        call.visit_children_with(self);
    }

    fn visit_ts_import_type(&mut self, import: &ast::TsImportType) {
        self.specifiers.push(module_syntax::text_of(&import.arg));
        import.visit_children_with(self);
    }

    fn visit_ts_external_module_ref(&mut self, module: &ast::TsExternalModuleRef) {
        self.specifiers.push(module_syntax::text_of(&module.expr));
    }

    fn visit_ts_interface_decl(&mut self, interface: &ast::TsInterfaceDecl) {
        let parents = interface.extends.iter().filter_map(|it| it.expr.as_ident());
        parents.for_each(|parent| self.declared.relate(&interface.id.sym, &parent.sym));
        interface.visit_children_with(self);
    }

    fn visit_bin_expr(&mut self, test: &ast::BinExpr) {
        let class =
            test.right.as_ident().filter(|class| test.op == ast::BinaryOp::InstanceOf && class.ctxt != self.unresolved);
        class.into_iter().for_each(|class| self.declared.refer(class.sym.clone()));
        test.visit_children_with(self);
    }

    fn visit_var_declarator(&mut self, variable: &ast::VarDeclarator) {
        if let (Some(name), Some(ast::Expr::Class(class))) = (variable.name.as_ident(), variable.init.as_deref()) {
            self.declared.add_class(&name.sym, &class.class);
        }
        variable.visit_children_with(self);
    }

    fn visit_class_expr(&mut self, class: &ast::ClassExpr) {
        self.declared.add_class(&class.ident.as_ref().map(|it| it.sym.clone()).unwrap_or_default(), &class.class);
        class.visit_children_with(self);
    }

    fn visit_ts_type_element(&mut self, element: &ast::TsTypeElement) {
        let signature = match element {
            ast::TsTypeElement::TsMethodSignature(it) => Some((&it.key, Outline::Callable(Default::default()))),
            ast::TsTypeElement::TsPropertySignature(it) => Some((&it.key, Outline::of_annotation(&it.type_ann))),
            _ => None,
        };
        if let Some((name, outline)) = signature.and_then(|(key, outline)| Some((signature_name(key)?, outline))) {
            self.declared.signatures.add(self.declared.file, name, outline);
        }
        let accessor =
            element.as_ts_getter_signature().map(|it| &it.key).or(element.as_ts_setter_signature().map(|it| &it.key));
        if let Some(name) = accessor.and_then(|key| signature_name(key)) {
            self.declared.add_accessor(Some(name), None);
        }
        element.visit_children_with(self);
    }

    fn visit_class_decl(&mut self, class: &ast::ClassDecl) {
        self.declared.add_class(&class.ident.sym, &class.class);
        class.visit_children_with(self);
    }

    fn visit_export_default_decl(&mut self, export: &ast::ExportDefaultDecl) {
        if let ast::DefaultDecl::Class(class) = &export.decl {
            self.declared.add_class(&DEFAULT.into(), &class.class);
            class.ident.iter().for_each(|name| self.declared.relate(&name.sym, &DEFAULT.into()));
        }
        export.visit_children_with(self);
    }

    fn visit_export_default_expr(&mut self, export: &ast::ExportDefaultExpr) {
        export.expr.as_ident().iter().for_each(|name| self.declared.relate(&name.sym, &DEFAULT.into()));
        export.visit_children_with(self);
    }

    fn visit_export_named_specifier(&mut self, export: &ast::ExportNamedSpecifier) {
        export.exported.iter().for_each(|name| self.declared.relate(&name.atom(), &export.orig.atom()));
    }

    fn visit_import_specifier(&mut self, import: &ast::ImportSpecifier) {
        match import {
            ast::ImportSpecifier::Named(ast::ImportNamedSpecifier { local, imported: Some(name), .. }) => {
                self.declared.relate(&local.sym, &name.atom())
            }
            ast::ImportSpecifier::Default(default) => self.declared.relate(&default.local.sym, &DEFAULT.into()),
            _ => {}
        }
    }
}
