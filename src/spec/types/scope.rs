//! Finds the declaration of a type by its name, through imports and re-exports.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use swc_atoms::Atom;
use swc_ecma_ast::{Decl, DefaultDecl, ModuleDecl, Program, TsEnumDecl, TsInterfaceDecl, TsTypeAliasDecl};

use super::jsdoc;
use crate::base::source::{Loader, Source};
use crate::frontend::parse::module_syntax::{self, DEFAULT, Exported, Item};
use crate::frontend::parse::parse_unresolved;

pub enum Declaration {
    Alias(TsTypeAliasDecl),
    Interface(TsInterfaceDecl),
    Enum(TsEnumDecl),
    /// A class or a namespace, or an interface that another module adds to.
    Other,
}

enum Link {
    Local(Atom),
    /// With no name, the whole module.
    Module(Atom, Option<Atom>),
}

/// The types that one file declares at its top level.
pub struct File {
    source: Arc<Source>,
    /// Declarations of one name merge.
    pub declared: FxHashMap<Atom, Vec<Declaration>>,
    imports: FxHashMap<Atom, Link>,
    exports: FxHashMap<Atom, Link>,
    stars: Vec<Atom>,
}

pub enum Found {
    /// The file, and the name there.
    Declared(Rc<File>, Atom),
    Module(Rc<File>),
    /// It comes from a module that cannot be read.
    Unknown,
}

/// Some files, which see each other's names, and those that they import.
pub struct Scope<'l> {
    pub(super) roots: Vec<Rc<File>>,
    loader: &'l dyn Loader,
    imported: RefCell<FxHashMap<String, Option<Rc<File>>>>,
}

impl File {
    fn of(source: &Arc<Source>, program: &Program) -> Rc<Self> {
        let (declared, imports, exports, stars) = Default::default();
        let mut file = Self { source: source.clone(), declared, imports, exports, stars };
        module_syntax::items(program).for_each(|item| file.add(item));
        let documented = jsdoc::declarations(source);
        documented.iter().flat_map(module_syntax::items).for_each(|item| file.add(item));
        file.into()
    }

    fn add(&mut self, item: Item) {
        let mut declare = |name: &Atom, declaration| self.declared.entry(name.clone()).or_default().push(declaration);
        match (item.declaration(), item) {
            (Some(Decl::TsTypeAlias(it)), _) => declare(&it.id.sym, Declaration::Alias(*it.clone())),
            (Some(Decl::TsInterface(it)), _) => declare(&it.id.sym, Declaration::Interface(*it.clone())),
            (Some(Decl::TsEnum(it)), _) => declare(&it.id.sym, Declaration::Enum(*it.clone())),
            (Some(other @ (Decl::Class(_) | Decl::TsModule(_))), _) => {
                module_syntax::names_in(other).into_iter().for_each(|name| declare(&name.sym, Declaration::Other))
            }
            (_, Item::Module(ModuleDecl::ExportDefaultDecl(export))) => match &export.decl {
                DefaultDecl::TsInterfaceDecl(it) => {
                    declare(&it.id.sym, Declaration::Interface(*it.clone()));
                    self.exports.insert(DEFAULT.into(), Link::Local(it.id.sym.clone()));
                }
                DefaultDecl::Class(it) => it.ident.iter().for_each(|name| declare(&name.sym, Declaration::Other)),
                DefaultDecl::Fn(_) => {}
            },
            _ => item.import_equals().into_iter().for_each(|it| declare(&it.id.sym, Declaration::Other)),
        }
        let imports = item.imports().into_iter();
        self.imports.extend(imports.map(|it| (it.local.sym.clone(), Link::Module(it.specifier, it.name))));
        for export in item.exports().into_iter().flatten() {
            let link = match &export.value {
                Exported::From { specifier, name } => Some(Link::Module(specifier.clone(), name.clone())),
                _ => export.local().map(|local| Link::Local(local.sym.clone())),
            };
            self.exports.extend(link.map(|link| (export.name, link)));
        }
        self.stars.extend(item.star().map(|star| star.specifier));
    }
}

/// The exports that a search has been through, each as a file's path and a name.
type Seen = FxHashSet<(String, Atom)>;

impl<'l> Scope<'l> {
    pub fn of(source: &Arc<Source>, program: &Program, loader: &'l dyn Loader) -> Self {
        Self { roots: vec![File::of(source, program)], loader, imported: RefCell::default() }
    }

    /// It passes over the sources that are no programs, as a bare function expression is not.
    pub fn of_all<'s>(sources: impl Iterator<Item = &'s Arc<Source>>, loader: &'l dyn Loader) -> Self {
        let roots = sources.filter_map(|source| Some(File::of(source, &parse_unresolved(source).ok()?))).collect();
        Self { roots, loader, imported: RefCell::default() }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.roots.iter().flat_map(|file| file.declared.keys().chain(file.imports.keys())).map(Atom::as_str)
    }

    /// What a name means in a file, or with `None` in text that stands beside the first files.
    pub(super) fn find(&self, file: Option<&Rc<File>>, name: &Atom) -> Option<Found> {
        let is_root = file.is_none_or(|file| self.roots.iter().any(|root| Rc::ptr_eq(root, file)));
        let mut files = file.into_iter().chain(self.roots.iter().filter(|_| is_root));
        files.find_map(|file| self.local(file, name, &mut Seen::default()))
    }

    pub(super) fn export(&self, file: &Rc<File>, name: &Atom) -> Found {
        self.exported(file, name, &mut Seen::default()).unwrap_or(Found::Unknown)
    }

    pub(super) fn module(&self, importer: &File, specifier: &str) -> Option<Rc<File>> {
        let source = self.loader.load(&importer.source, specifier)?.ok()?;
        let identity = self.loader.settings(&source).identity(&source).to_owned();
        let read = || Some(File::of(&source, &parse_unresolved(&source).ok()?));
        self.imported.borrow_mut().entry(identity).or_insert_with(read).clone()
    }

    fn local(&self, file: &Rc<File>, name: &Atom, seen: &mut Seen) -> Option<Found> {
        match file.declared.contains_key(name) {
            true => Some(Found::Declared(file.clone(), name.clone())),
            false => Some(self.follow(file, file.imports.get(name)?, seen).unwrap_or(Found::Unknown)),
        }
    }

    fn follow(&self, file: &Rc<File>, link: &Link, seen: &mut Seen) -> Option<Found> {
        match link {
            Link::Local(name) => self.local(file, name, seen),
            Link::Module(specifier, None) => self.module(file, specifier).map(Found::Module),
            Link::Module(specifier, Some(name)) => self.exported(&self.module(file, specifier)?, name, seen),
        }
    }

    fn exported(&self, file: &Rc<File>, name: &Atom, seen: &mut Seen) -> Option<Found> {
        seen.insert((file.source.path.clone(), name.clone())).then_some(())?;
        match file.exports.get(name) {
            Some(link) => Some(self.follow(file, link, seen).unwrap_or(Found::Unknown)),
            None => file.stars.iter().find_map(|star| self.exported(&self.module(file, star)?, name, seen)),
        }
    }
}
