//! What the names in annotations stand for, and so whether a value of a type is plain data.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use swc_ecma_ast as ast;
use swc_ecma_visit::{Visit, VisitWith};

use super::by_file::{ByFile, Visible};
use super::declared::key_name;
use super::{Atom, Outline};
use crate::frontend::parse::module_syntax::{self, DEFAULT};

/// Types of the standard library, apart from the arrays: those that hold their arguments, and those that are them in part.
const HOLDERS: &str = "ArrayLike Map ReadonlyMap WeakMap Set ReadonlySet WeakSet Date RegExp String Number \
    Boolean Object BigInt Symbol PropertyKey Error TypeError RangeError SyntaxError ArrayBuffer Buffer";
const VARIANTS: &str = "Partial Required Readonly Pick Omit NonNullable Exclude Extract Promise Awaited NoInfer \
    Uppercase Lowercase Capitalize Uncapitalize";

/// The types of a program, by name. Two files may use one name, which then stands for both.
#[derive(Clone, Default)]
pub struct TypeNames {
    tables: Arc<Tables>,
    pub(super) visible: Visible,
}

#[derive(Clone, Default)]
struct Tables {
    /// The number of the file that is being added.
    file: u32,
    definitions: ByFile<Atom, Outline>,
    /// The names that each specifier of each file gives.
    imports: FxHashMap<(u32, Atom), Vec<Atom>>,
    overloads: ByFile<Atom, Vec<Outline>>,
}

/// The names that a walk has met, and each use of one, told apart by its arguments.
#[derive(Default)]
struct Seen {
    names: FxHashSet<Atom>,
    uses: FxHashSet<(Atom, *const Outline)>,
}

impl TypeNames {
    pub fn add(&mut self, file: u32, program: &ast::Program) {
        let tables = Arc::make_mut(&mut self.tables);
        tables.file = file;
        for import in module_syntax::items(program).flat_map(|item| item.imports()) {
            let local = &import.local.sym;
            match import.name {
                Some(name) if name == *local => {}
                Some(name) => tables.alias(local, &name),
                None => tables.define(local, Outline::Plain),
            }
            tables.imports.entry((file, import.specifier)).or_default().push(local.clone());
        }
        program.visit_with(tables);
    }

    /// This module cannot be read, so its types may be anything.
    pub fn lack(&mut self, file: u32, specifier: &Atom) {
        let tables = Arc::make_mut(&mut self.tables);
        let names = tables.imports.remove(&(file, specifier.clone()));
        names.into_iter().flatten().for_each(|name| tables.definitions.add(file, name, Outline::Open));
    }

    /// The forms that a value of this type may take, with no name or union left at the top.
    pub fn forms(&self, outline: &Outline) -> Vec<Outline> {
        let (mut open, mut seen, mut forms) = (vec![outline.clone()], Seen::default(), Vec::new());
        while let Some(outline) = open.pop() {
            match outline {
                Outline::Any(options) => open.extend(options.iter().cloned()),
                Outline::Named(name, args) => open.extend(self.meanings(&name, &args, &mut seen)),
                form => forms.push(form),
            }
        }
        forms
    }

    /// The type of a property by this name, or else of any property or element.
    pub fn part(&self, outline: &Outline, name: Option<&str>) -> Outline {
        Outline::any(self.forms(outline).into_iter().filter_map(|form| match form {
            Outline::Holds(own, part) if name.is_none() || own.as_deref() == name => Some(Outline::clone(&part)),
            Outline::Table(part) => Some(Outline::clone(&part)),
            Outline::Open | Outline::Inferred(_) => Some(form),
            _ => None,
        }))
    }

    pub fn may_be_callable(&self, outline: &Outline) -> bool {
        self.forms(outline).iter().any(|it| matches!(it, Outline::Open | Outline::Callable(_) | Outline::Inferred(_)))
    }

    /// Whether a value of this type may have a method or an accessor by any name.
    pub fn carries_code(&self, outline: &Outline) -> bool {
        self.forms(outline).iter().any(|form| match form {
            Outline::Table(part) => self.may_be_callable(part),
            Outline::Inferred(_) => self.holds_code(form),
            _ => matches!(form, Outline::Open),
        })
    }

    /// The same for the value or anything within it.
    pub fn holds_code(&self, outline: &Outline) -> bool {
        let (mut open, mut seen) = (vec![(outline.clone(), false)], <[Seen; 2]>::default());
        while let Some((outline, is_inferred)) = open.pop() {
            let inner = match outline {
                Outline::Open => return true,
                Outline::Table(part) if self.may_be_callable(&part) => return true,
                Outline::Holds(_, part) | Outline::Table(part) => vec![Outline::clone(&part)],
                Outline::Callable(params) if is_inferred => vec![Outline::clone(&params)],
                Outline::Inferred(whole) => {
                    open.push((Outline::clone(&whole), true));
                    continue;
                }
                Outline::Any(options) => options.to_vec(),
                Outline::Named(name, args) => self.meanings(&name, &args, &mut seen[usize::from(is_inferred)]),
                Outline::Plain | Outline::Scalar | Outline::Text | Outline::List | Outline::Callable(_) => continue,
            };
            open.extend(inner.into_iter().map(|it| (it, is_inferred)));
        }
        false
    }

    /// Whether a parameter with no annotation could take a type that carries code from any that this file writes.
    pub fn may_infer_code(&self, program: &ast::Program) -> bool {
        struct Written(Vec<Outline>);
        impl Visit for Written {
            fn visit_ts_type(&mut self, written: &ast::TsType) {
                self.0.push(Outline::of(written));
            }
        }
        let mut written = Written(Vec::new());
        program.visit_with(&mut written);
        self.holds_code(&Outline::Inferred(Outline::any(written.0).into()))
    }

    /// What the overloads of the functions and methods of this name say of one parameter.
    pub fn overloaded(&self, name: &Atom, at: usize) -> impl Iterator<Item = Outline> {
        self.tables.overloads.get(name, &self.visible).filter_map(move |params| params.get(at).cloned())
    }

    /// Whether a value of this type is a string, a list or a collection of the language's, if it is an object at all.
    pub fn is_standard(&self, outline: &Outline) -> bool {
        match outline {
            Outline::Any(options) => !options.is_empty() && options.iter().all(|it| self.is_standard(it)),
            Outline::Scalar | Outline::Text | Outline::List | Outline::Holds(None, _) => true,
            Outline::Named(name, _) if !self.tables.definitions.has(name, &self.visible) => {
                is_standard_array(name) || (HOLDERS.split(' ').any(|it| it == name.as_str()) && name != "Object")
            }
            _ => false,
        }
    }

    /// What a name may stand for. What a walk has `seen` is left out.
    fn meanings(&self, name: &Atom, args: &Arc<[Outline]>, seen: &mut Seen) -> Vec<Outline> {
        if !seen.uses.insert((name.clone(), args.as_ptr())) {
            return Vec::new();
        }
        let is_new = seen.names.insert(name.clone());
        let (given, is_in) = (Outline::Any(args.clone()), |names: &str| names.split(' ').any(|it| it == name.as_str()));
        let standard = match name.as_str() {
            "Function" => Some(Outline::Callable(Arc::default())),
            "Record" => Some(Outline::Table(given.clone().into())),
            _ if is_in(VARIANTS) => Some(given.clone()),
            _ if is_in(HOLDERS) => Some(given.clone().held(None)),
            _ if is_standard_array(name) => Some(given.clone().listed()),
            _ => None,
        };
        let mut own = self.tables.definitions.get(name, &self.visible).peekable();
        if own.peek().is_none() {
            return vec![standard.unwrap_or(Outline::Open)];
        }
        // An argument may be the value itself, or lie under any name.
        let mut all = vec![given.clone(), Outline::Table(given.into())];
        all.extend(standard.into_iter().chain(own.filter(|_| is_new).cloned()));
        all
    }
}

impl Tables {
    fn add_overload(&mut self, name: Option<Atom>, function: &ast::Function) {
        if let Some(name) = name.filter(|_| function.body.is_none()) {
            let params = function.params.iter().map(|it| Outline::of_pattern(&it.pat).unwrap_or_default());
            self.overloads.add(self.file, name, params.collect());
        }
    }

    fn define(&mut self, name: &Atom, outline: Outline) {
        self.definitions.add(self.file, name.clone(), outline);
    }

    fn alias(&mut self, name: &Atom, original: &Atom) {
        self.define(name, Outline::named(original, &None));
    }
}

fn is_standard_array(name: &str) -> bool {
    name.strip_suffix("Array").is_some_and(|kind| {
        matches!(kind, "" | "Readonly" | "Uint8Clamped" | "RegExpMatch" | "RegExpExec" | "TemplateStrings")
            || kind.ends_with(|it: char| it.is_ascii_digit())
    })
}

impl Visit for Tables {
    fn visit_fn_decl(&mut self, declared: &ast::FnDecl) {
        self.add_overload(Some(declared.ident.sym.clone()), &declared.function);
        declared.visit_children_with(self);
    }

    fn visit_class_method(&mut self, method: &ast::ClassMethod) {
        self.add_overload(key_name(&method.key), &method.function);
        method.visit_children_with(self);
    }

    fn visit_ts_type_alias_decl(&mut self, alias: &ast::TsTypeAliasDecl) {
        self.define(&alias.id.sym, Outline::of(&alias.type_ann));
        alias.visit_children_with(self);
    }

    fn visit_ts_interface_decl(&mut self, interface: &ast::TsInterfaceDecl) {
        let parents = interface.extends.iter().map(|it| Outline::parent(&it.expr, &it.type_args));
        self.define(&interface.id.sym, Outline::any(interface.body.body.iter().map(Outline::of_member).chain(parents)));
        interface.visit_children_with(self);
    }

    fn visit_class_decl(&mut self, class: &ast::ClassDecl) {
        self.define(&class.ident.sym, Outline::of_class(&class.class));
        class.visit_children_with(self);
    }

    fn visit_class_expr(&mut self, class: &ast::ClassExpr) {
        class.ident.iter().for_each(|name| self.define(&name.sym, Outline::of_class(&class.class)));
        class.visit_children_with(self);
    }

    fn visit_ts_enum_decl(&mut self, enumeration: &ast::TsEnumDecl) {
        self.define(&enumeration.id.sym, Outline::Plain);
        enumeration
            .members
            .iter()
            .filter_map(|it| it.id.as_ident())
            .for_each(|it| self.define(&it.sym, Outline::Plain));
    }

    fn visit_ts_module_decl(&mut self, namespace: &ast::TsModuleDecl) {
        namespace.id.as_ident().iter().for_each(|name| self.define(&name.sym, Outline::Plain));
        namespace.visit_children_with(self);
    }

    fn visit_ts_type_param(&mut self, param: &ast::TsTypeParam) {
        let written = [&param.constraint, &param.default].into_iter().flatten();
        self.define(&param.name.sym, Outline::any(written.map(|it| Outline::of(it))));
        param.visit_children_with(self);
    }

    fn visit_export_default_decl(&mut self, export: &ast::ExportDefaultDecl) {
        match &export.decl {
            ast::DefaultDecl::Class(it) => self.define(&DEFAULT.into(), Outline::of_class(&it.class)),
            ast::DefaultDecl::TsInterfaceDecl(it) => self.alias(&DEFAULT.into(), &it.id.sym),
            ast::DefaultDecl::Fn(it) => self.add_overload(it.ident.as_ref().map(|it| it.sym.clone()), &it.function),
        }
        export.visit_children_with(self);
    }

    fn visit_export_default_expr(&mut self, export: &ast::ExportDefaultExpr) {
        export.expr.as_ident().iter().for_each(|name| self.alias(&DEFAULT.into(), &name.sym));
        export.visit_children_with(self);
    }

    fn visit_named_export(&mut self, export: &ast::NamedExport) {
        for named in export.specifiers.iter().filter_map(|it| it.as_named()) {
            let name = named.exported.as_ref().unwrap_or(&named.orig).atom().into_owned();
            named.exported.iter().for_each(|_| self.alias(&name, &named.orig.atom()));
            if let Some(specifier) = &export.src {
                self.imports.entry((self.file, module_syntax::text_of(specifier))).or_default().push(name);
            }
        }
    }
}
