//! The code of the sides as declarations, and which of them reach which.

mod body;
pub mod form;
pub mod outline;
mod respell;
pub mod signature;

use std::cell::RefCell;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use self::form::{Form, Token};
use self::outline::{Item, Kind, Outline};
use crate::base::source::{Loader, Place, Source};
use crate::frontend::module_index::{FileId, Follow, ModuleIndex};
use crate::frontend::parse::{Entry, EntryBinding, SyntaxError};

/// How many files an export is followed through.
const MAX_HOPS: usize = 16;

type Outlined = Result<Rc<Outline>, Rc<SyntaxError>>;

/// Outlines files as they are asked for.
pub struct Library<'a> {
    pub loader: &'a dyn Loader,
    outlines: RefCell<FxHashMap<String, Outlined>>,
    index: RefCell<ModuleIndex>,
    /// The files with an `export *` that have been added to the index, by path.
    barrels: RefCell<FxHashMap<String, FileId>>,
}

/// One item of one file.
#[derive(Clone)]
pub struct Declaration {
    pub file: Rc<Outline>,
    index: usize,
}

impl Deref for Declaration {
    type Target = Item;

    fn deref(&self) -> &Item {
        &self.file.items[self.index]
    }
}

impl PartialEq for Declaration {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.file, &other.file) && self.index == other.index
    }
}

impl Eq for Declaration {}

impl std::hash::Hash for Declaration {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (Rc::as_ptr(&self.file), self.index).hash(state);
    }
}

impl Declaration {
    pub fn all(file: &Rc<Outline>) -> impl Iterator<Item = Self> + Clone {
        (0..file.items.len()).map(|index| Self { file: file.clone(), index })
    }

    pub fn named(file: &Rc<Outline>, name: &str) -> Vec<Self> {
        let matching = file.items.iter().enumerate().filter(|(_, item)| item.name == name);
        matching.map(|(index, _)| Self { file: file.clone(), index }).collect()
    }

    pub fn place(&self) -> Place {
        self.file.place(self)
    }

    pub fn is_import(&self) -> bool {
        matches!(self.kind, Kind::Import { .. })
    }

    /// Whether it is a statement that lists tests, in a file that holds its own.
    pub fn is_test(&self) -> bool {
        let is_runner = |item: &Item| {
            matches!(&item.kind, Kind::Import { specifier, .. } if specifier == "node:test")
                && self.uses.contains(&item.name)
        };
        self.kind == Kind::Statement && self.file.items.iter().any(is_runner)
    }

    fn has_word(&self, words: &[&str]) -> bool {
        let is_listed = |word: &str| words.iter().any(|listed| word.starts_with(listed));
        self.body.exact.iter().any(|token| matches!(token, Token::Word(word, _) if is_listed(word)))
    }

    /// What runs as the file loads and may change this value or set its properties, in that order.
    fn fillers(&self) -> Vec<Self> {
        let at = |index: &usize| Self { file: self.file.clone(), index: *index };
        let is_object = || {
            self.has_word(&["array", "object", "new", "call", "regex", "member"])
                || self.uses.iter().any(|name| *name != self.name)
        };
        if self.kind != Kind::Value || (self.is_constant && !is_object()) {
            let extends = |it: &Self| it.extends.as_ref() == Some(&self.name) && !it.is_test();
            return self.file.users(self).iter().map(at).filter(extends).collect();
        }
        let runs = |it: &Self| match it.kind {
            Kind::Statement => !it.is_test(),
            Kind::Value => it.has_word(&["call", "new", "set"]),
            _ => it.has_static_block,
        };
        let mut found: Vec<Self> =
            self.file.dependents(self.index, |_| false).iter().skip(1).map(at).filter(runs).collect();
        found.sort_by_key(|it| it.index);
        found
    }

    /// How a sentence names it.
    pub fn title(&self) -> String {
        match self.name.trim_start_matches("exports.") {
            "" => "a top-level statement".into(),
            name => format!("`{name}`"),
        }
    }
}

/// The declarations behind one of a file's own exports, or behind all of them for `None`.
fn own_exports(file: &Rc<Outline>, name: Option<&str>) -> Vec<Declaration> {
    let offered = file.offered().into_iter().filter(|(own, _)| name.is_none_or(|name| name == *own));
    offered.flat_map(|(_, local)| Declaration::named(file, local)).collect()
}

pub type Reach = IndexSet<Declaration>;

impl<'a> Library<'a> {
    pub fn new(loader: &'a dyn Loader) -> Self {
        let index = RefCell::new(ModuleIndex::new(Follow::Stars));
        Self { loader, outlines: RefCell::default(), index, barrels: RefCell::default() }
    }

    pub fn outline(&self, source: &Arc<Source>) -> Outlined {
        let read = || Outline::of(source).map(Rc::new).map_err(Rc::new);
        self.outlines.borrow_mut().entry(source.path.clone()).or_insert_with(read).clone()
    }

    pub fn imported(&self, importer: &Outline, specifier: &str) -> Option<Rc<Outline>> {
        self.outline(&self.loader.load(&importer.source, specifier)?.ok()?).ok()
    }

    /// The declarations behind an export, or behind all of them for `None`.
    pub fn exported(&self, file: &Rc<Outline>, name: Option<&str>) -> Vec<Declaration> {
        // The default import of a CommonJS module is all that it exports.
        let is_whole = name.is_none_or(|name| name == "default" && !file.parsed.program.is_module());
        let name = name.filter(|_| !is_whole);
        let mut found = own_exports(file, name);
        if !file.passed_on.is_empty() {
            found.extend(self.passed_on(file, name));
        }
        found
    }

    /// What a file exports through `export *`.
    fn passed_on(&self, file: &Rc<Outline>, name: Option<&str>) -> Vec<Declaration> {
        let add = || self.index.borrow_mut().add(&file.source, &file.parsed, self.loader).0;
        let barrel = *self.barrels.borrow_mut().entry(file.source.path.clone()).or_insert_with(add);
        let (index, mut found) = (self.index.borrow(), Vec::new());
        for exported in index.names(barrel).into_iter().filter(|own| name.is_none_or(|name| *own == name)) {
            let providers = index.providers(barrel, exported).into_iter().filter(|provider| *provider != barrel);
            let outlines = providers.filter_map(|provider| self.outline(&index[provider].source).ok());
            found.extend(outlines.flat_map(|outline| own_exports(&outline, Some(exported))));
        }
        found
    }

    fn behind(&self, import: &Declaration) -> Vec<Declaration> {
        let Kind::Import { specifier, name } = &import.kind else { return Vec::new() };
        self.imported(&import.file, specifier).map(|file| self.exported(&file, name.as_deref())).unwrap_or_default()
    }

    /// The declaration that an import stands for, if it is one in a file that can be read.
    pub fn origin(&self, declaration: &Declaration) -> Declaration {
        let next = |it: &Declaration| <[_; 1]>::try_from(self.behind(it)).ok().map(|[only]| only);
        std::iter::successors(Some(declaration.clone()), next).take(MAX_HOPS).last().unwrap_or(declaration.clone())
    }

    /// The declaration behind what `old` offers as `name`, in a later form of that file.
    pub fn successor(&self, old: &Outline, new: &Rc<Outline>, name: &str) -> Option<Declaration> {
        let found = match new.offered().into_iter().find(|(own, _)| *own == name) {
            Some((_, local)) => Declaration::named(new, local).pop(),
            None if old.is_bare() => Declaration::named(new, name).pop(),
            None => self.exported(new, Some(name)).pop().filter(|_| name != "default"),
        };
        found.map(|found| self.origin(&found))
    }

    pub fn of_entry(&self, file: &Rc<Outline>, entry: &Entry) -> Vec<Declaration> {
        match &entry.binding {
            EntryBinding::Local(name) => Some(Declaration::named(file, name))
                .filter(|found| !found.is_empty())
                .unwrap_or_else(|| Declaration::all(file).filter(|it| it.range.contains(entry.range)).collect()),
            EntryBinding::Export(name) => self.exported(file, Some(name)),
            EntryBinding::DefaultProperty => self.exported(file, Some(crate::frontend::parse::module_syntax::DEFAULT)),
        }
    }

    /// The roots with all that they mention, and the statements that fill or extend any of that.
    pub fn reach(&self, roots: impl IntoIterator<Item = Declaration>) -> Reach {
        let mut reach: Reach = roots.into_iter().collect();
        let mut at = 0;
        while let Some(reached) = reach.get_index(at).cloned() {
            reach.extend(reached.uses.iter().flat_map(|name| Declaration::named(&reached.file, name)));
            reach.extend(self.behind(&reached));
            reach.extend(reached.fillers());
            at += 1;
        }
        reach
    }

    /// One form for all of a reach, in which top-level names and the division into files have no part.
    pub fn joint_form(&self, reach: &Reach, form: impl Fn(&Item) -> &Form) -> Form {
        let is_code = |it: &Declaration| it.kind != Kind::Type && (!it.is_import() || self.behind(it).is_empty());
        let mut order: Reach = reach.iter().map(|it| self.origin(it)).filter(is_code).take(1).collect();
        let (mut joint, mut at) = (Vec::new(), 0);
        loop {
            if at == order.len() {
                order.extend(reach.iter().find(|it| is_code(it) && !order.contains(*it)).cloned());
            }
            let Some(declaration) = order.get_index(at).cloned() else { return joint };
            for token in form(&declaration) {
                let meant =
                    if let Token::Top(name) = token { Declaration::named(&declaration.file, name).pop() } else { None };
                joint.push(
                    meant.map_or(token.clone(), |it| Token::Top(order.insert_full(self.origin(&it)).0.to_string())),
                );
            }
            // Where several fill one value, their order counts.
            for filler in Some(declaration.fillers())
                .filter(|all| all.len() > 1 && declaration.kind == Kind::Value)
                .into_iter()
                .flatten()
            {
                joint.push(Token::Top(order.insert_full(filler).0.to_string()));
            }
            at += 1;
        }
    }
}
