//! Builds one program from many files. Each file becomes a unit, and each import the variable that it leads to.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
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
    /// The variables that importers need of it, beside its own.
    pub views: FxHashMap<View, VarId>,
    /// Those that have no value yet, and get one when it is next imported.
    pub pending: Vec<(View, VarId)>,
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
        let (program, prelude, files, late_imports) = Default::default();
        Self { program, prelude, loader, index: ModuleIndex::new(Follow::Code), files, late_imports }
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
        let (root, imported) = self.index.add(source, parsed, self.loader);
        let files = || [(root, parsed)].into_iter().chain(imported.iter().map(|(file, parsed)| (*file, parsed)));
        files().for_each(|(file, parsed)| self.declare_file(file, parsed));
        let sources = files().map(|(file, parsed)| (self.index[file].source.clone(), parsed)).collect();
        self.read_types(sources);
        // Most variables are then declared before they are imported.
        for (file, parsed) in files().rev() {
            self.program.units[file.0 as usize].may_infer_code =
                self.program.declared.types.may_infer_code(&parsed.program);
            Lowering::new(self, file.into(), parsed.unresolved).file(parsed, file == root);
        }
        self.program.units[root.0 as usize].body = self.load(root);
        self.program.load_order.push(root.into());
        root.into()
    }

    /// Takes in the types of these files, and of those that they import for their types alone, which never run.
    fn read_types(&mut self, files: Vec<(Arc<Source>, &Parsed)>) {
        let mut seen: FxHashSet<String> = self.program.units.iter().map(|unit| unit.source.path.clone()).collect();
        let (declared, most) = (&mut self.program.declared, seen.len() + MOST_FILES);
        let mut open: VecDeque<_> =
            files.into_iter().map(|(source, parsed)| (declared.add(&source, parsed), source)).collect();
        while let Some((specifiers, importer)) = open.pop_front() {
            for specifier in &specifiers {
                let Some(source) = self.loader.load(&importer, specifier) else {
                    declared.types.lack(specifier);
                    continue;
                };
                let Ok(source) = source else {
                    declared.is_incomplete = true;
                    continue;
                };
                if !seen.insert(source.path.clone()) {
                    continue;
                }
                match (seen.len() <= most).then(|| parse::parse(&source)) {
                    Some(Ok(parsed)) => open.push_back((declared.add(&source, &parsed), source)),
                    _ => declared.is_incomplete = true,
                }
            }
        }
    }

    fn declare_file(&mut self, file: FileId, parsed: &Parsed) {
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
        let has_module =
            record.is_commonjs && (self.index[file].is_imported || record.exports.values().any(is_assigned));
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

    pub(super) fn view(&mut self, file: FileId, view: View) -> VarId {
        if let Some(var) = self.file(file).views.get(&view) {
            return *var;
        }
        let name = if let View::Property(name) = &view { name.clone() } else { Atom::default() };
        let var = self.glue(file).new_var(name, VarKind::Const, None, whole(file));
        self.file_mut(file).views.insert(view.clone(), var);
        self.file_mut(file).pending.push((view, var));
        var
    }
}

/// The place of what belongs to a file as a whole.
pub(super) fn whole(file: FileId) -> Span {
    Span { unit: file.into(), range: Range::default() }
}

/// Every module that linking a file may read, for its code or for its types.
pub fn specifiers(source: &Source, parsed: &Parsed, settings: &FileSettings) -> indexmap::IndexSet<Atom> {
    let for_types = super::declared::Declared::default().add(source, parsed);
    Record::of(source, parsed, settings).specifiers().cloned().chain(for_types).collect()
}
