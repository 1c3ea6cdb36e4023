//! Builds one program from many files. Each file becomes a unit, and each import the variable that it leads to.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use swc_common::SyntaxContext;
use swc_ecma_ast as ast;

use super::loading::Progress;
use super::lower::Lowering;
use super::*;
use crate::base::source::{FileSettings, Loader};
use crate::frontend::module_index::{FileId, Follow, MOST_FILES, ModuleIndex, Origin, Record};
use crate::frontend::parse::{self, Parsed};

/// Builds a [`Program`].
pub struct Linker<'a> {
    pub program: Program,
    /// The names that every later unit can see.
    pub(super) prelude: FxHashMap<Atom, VarId>,
    loader: &'a dyn Loader,
    pub(super) index: ModuleIndex,
    /// One for each unit. A unit has the number of its file.
    pub(super) files: Vec<LinkedFile>,
    /// Each `require` or `import()` of a file. It is opaque until the order of loading is known.
    pub(super) late_imports: FxHashMap<ExprId, LateImport>,
    /// False for a [`Project`].
    is_ordered: bool,
    /// By real path, the number of each file whose types have been read.
    typed: FxHashMap<String, u32>,
}

#[derive(Default)]
pub(super) struct LinkedFile {
    /// The context of its top-level names.
    pub top_level: SyntaxContext,
    /// The variable behind each export that it declares. They exist before any file is lowered, so cycles find them.
    pub own_exports: FxHashMap<Atom, VarId>,
    /// What is set up before any file runs: `var`s and function declarations.
    pub hoisted: Block,
    pub statements: Block,
    /// The variables that importers need of it, beside its own. In a [`Project`], those that it needs of other files.
    pub views: FxHashMap<(FileId, View), VarId>,
    /// Those that have no value yet, and get one when it is next imported.
    pub pending: Vec<(FileId, View, VarId)>,
    pub progress: Progress,
}

/// Something that Node makes of a file for its importers.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum View {
    Namespace,
    /// What `require` gives for an ES module that has a default export: a namespace with `__esModule`.
    Marked,
    /// The value that a property of `module.exports` has once the file has run.
    Property(Atom),
}

#[derive(Clone, Copy)]
pub(super) struct LateImport {
    pub file: FileId,
    pub is_dynamic: bool,
    /// The file that it stands in, unless it is at the top level.
    pub in_function_of: Option<FileId>,
}

impl From<UnitId> for FileId {
    fn from(unit: UnitId) -> Self {
        Self(unit.0)
    }
}

impl From<FileId> for UnitId {
    fn from(file: FileId) -> Self {
        Self(file.0)
    }
}

impl<'a> Linker<'a> {
    pub fn new(loader: &'a dyn Loader) -> Self {
        let (program, prelude, files, late_imports, typed) = Default::default();
        let index = ModuleIndex::new(Follow::Code);
        Self { program, prelude, loader, index, files, late_imports, is_ordered: true, typed }
    }

    pub(super) fn unordered(loader: &'a dyn Loader) -> Self {
        Self { is_ordered: false, ..Self::new(loader) }
    }

    pub fn add_prelude(&mut self, source: &Arc<Source>) {
        if let Some(unit) = self.add_source(source) {
            self.prelude.extend(self.program[unit].top_level.clone());
        }
    }

    /// `None` if the source does not parse.
    pub fn add_source(&mut self, source: &Arc<Source>) -> Option<UnitId> {
        Some(self.add(source, &parse::parse(source).ok()?))
    }

    /// A variable that holds the value of an expression.
    pub fn add_value(&mut self, expression: &str) -> Option<VarId> {
        let unit = self.add_source(&Source::new("spec", format!("const $value = ({expression}\n);")))?;
        self.program.units[unit.0 as usize].is_of_spec = true;
        self.program[unit].top_level.get(&Atom::from("$value")).copied()
    }

    pub fn add(&mut self, source: &Arc<Source>, parsed: &Parsed) -> UnitId {
        self.link(source, parsed, true)
    }

    /// For a reader that asks nothing of the types that the file declares or imports.
    pub fn add_untyped(&mut self, source: &Arc<Source>, parsed: &Parsed) -> UnitId {
        self.link(source, parsed, false)
    }

    fn link(&mut self, source: &Arc<Source>, parsed: &Parsed, reads_types: bool) -> UnitId {
        let (root, imported) = self.index.add(source, parsed, self.loader);
        let files = || [(root, parsed)].into_iter().chain(imported.iter().map(|(file, parsed)| (*file, parsed)));
        files().for_each(|(file, parsed)| self.declare_file(file, parsed));
        if reads_types {
            self.read_types(files().collect());
        }
        // Most variables are then declared before they are imported.
        files().rev().for_each(|(file, parsed)| self.lower(file, parsed, file == root));
        self.program.units[root.0 as usize].body = self.load(root);
        self.program.load_order.push(root.into());
        root.into()
    }

    pub(super) fn lower(&mut self, file: FileId, parsed: &Parsed, is_root: bool) {
        self.program.units[file.0 as usize].may_infer_code =
            self.program.declared.types.may_infer_code(&parsed.program);
        Lowering::new(self, file.into(), parsed.unresolved).file(parsed, is_root);
    }

    /// Takes in the types of these files, and of those that they import for their types alone, which never run. The
    /// files are numbered in that order, and the result has for each the numbers of those that it imports.
    pub(super) fn read_types(&mut self, files: Vec<(FileId, &Parsed)>) -> Vec<Vec<u32>> {
        let (index, declared, mut open) = (&self.index, &mut self.program.declared, VecDeque::new());
        for (number, (file, parsed)) in (0..).zip(files) {
            let source = &index[file].source;
            self.typed.insert(index[file].identity().to_owned(), number);
            open.push_back((Some(file), declared.add(number, source, parsed), source.clone()));
        }
        let (mut edges, mut count) = (Vec::new(), open.len() as u32);
        while let Some((file, specifiers, importer)) = open.pop_front() {
            let (number, file) = (edges.len() as u32, file.map(|file| &index[file]));
            let imported = file.iter().flat_map(|file| file.imported());
            let mut next: Vec<u32> =
                imported.filter_map(|it| self.typed.get(index[it.1].identity()).copied()).collect();
            // The code of a package lacks its types.
            let of_packages =
                file.iter().flat_map(|file| file.imported()).filter(|it| index[it.1].settings.is_installed);
            of_packages.for_each(|(specifier, _)| declared.types.lack(number, specifier));
            for specifier in specifiers.iter().filter(|it| file.is_none_or(|file| file.file(it).is_none())) {
                let source = match self.loader.load(&importer, specifier) {
                    Some(Ok(source)) if !self.loader.settings(&source).is_installed => source,
                    Some(Err(_)) => {
                        declared.leave_incomplete(number);
                        continue;
                    }
                    _ => {
                        declared.types.lack(number, specifier);
                        continue;
                    }
                };
                let identity = self.loader.settings(&source).identity(&source).to_owned();
                if let Some(known) = self.typed.get(&identity) {
                    next.push(*known);
                } else if let Some(Ok(parsed)) = (self.typed.len() < MOST_FILES).then(|| parse::parse(&source)) {
                    self.typed.insert(identity, count);
                    open.push_back((None, declared.add(count, &source, &parsed), source));
                    next.push(count);
                    count += 1;
                } else {
                    declared.leave_incomplete(number);
                }
            }
            edges.push(next);
        }
        edges
    }

    pub(super) fn declare_file(&mut self, file: FileId, parsed: &Parsed) {
        let (source, span) = (self.index[file].source.clone(), whole(file));
        let (body, top_level, exports) = Default::default();
        self.program.units.push(Unit {
            source,
            body,
            top_level,
            exports,
            commonjs: None,
            may_infer_code: false,
            is_of_spec: false,
        });
        self.files.push(LinkedFile { top_level: parsed.top_level, ..LinkedFile::default() });
        let record = &self.index[file].record;
        let is_assigned = |origin: &Origin| matches!(origin, Origin::Assigned);
        let is_imported = if self.is_ordered {
            self.index[file].is_imported
        } else {
            self.index[file].source.text.contains("exports")
        };
        let has_module = record.is_commonjs && (is_imported || record.exports.values().any(is_assigned));
        let own = record.exports.iter().filter_map(|(name, origin)| match origin {
            Origin::Local(local) => Some((name.clone(), Some(local.clone()))),
            Origin::Unnamed => Some((name.clone(), None)),
            _ => None,
        });
        let own: Vec<(Atom, Option<ast::Id>)> = own.collect();
        let (mut glue, mut locals) = (self.glue(file), FxHashMap::default());
        for (name, local) in own {
            let var = match local {
                Some(id) => {
                    *locals.entry(id.clone()).or_insert_with(|| glue.new_var(id.0, VarKind::Undeclared, None, span))
                }
                None => glue.new_var(name.clone(), VarKind::Const, None, span),
            };
            glue.unit_mut().exports.push((name.clone(), var));
            glue.linker.file_mut(file).own_exports.insert(name, var);
        }
        glue.unit_mut().commonjs = has_module.then(|| glue.new_var("module".into(), VarKind::Mutable, None, span));
    }

    /// For writing code that stands in no file's text.
    pub(super) fn glue(&mut self, file: FileId) -> Lowering<'_, 'a> {
        Lowering::new(self, file.into(), SyntaxContext::empty())
    }

    pub(super) fn file(&self, file: FileId) -> &LinkedFile {
        &self.files[file.0 as usize]
    }

    pub(super) fn file_mut(&mut self, file: FileId) -> &mut LinkedFile {
        &mut self.files[file.0 as usize]
    }

    pub(super) fn view(&mut self, importer: FileId, file: FileId, view: View) -> VarId {
        let home = if self.is_ordered { file } else { importer };
        if let Some(var) = self.file(home).views.get(&(file, view.clone())) {
            return *var;
        }
        let name = if let View::Property(name) = &view { name.clone() } else { Atom::default() };
        let var = self.glue(home).new_var(name, VarKind::Const, None, whole(home));
        self.file_mut(home).views.insert((file, view.clone()), var);
        self.file_mut(home).pending.push((file, view, var));
        var
    }
}

/// The place of what belongs to a file as a whole.
pub(super) fn whole(file: FileId) -> Span {
    Span { unit: file.into(), range: Range::default() }
}

/// Every module that linking a file may read, for its code or for its types.
pub fn specifiers(source: &Source, parsed: &Parsed, settings: &FileSettings) -> indexmap::IndexSet<Atom> {
    let for_types = super::declared::Declared::default().add(0, source, parsed);
    Record::of(source, parsed, settings).specifiers().cloned().chain(for_types).collect()
}
