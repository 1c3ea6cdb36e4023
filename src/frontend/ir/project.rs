//! Links many files at once, each of them only once, for an analysis that takes no account of the order of loading.
//!
//! Each unit keeps its own top-level code, and nothing in it depends on which other files are linked beside it. Files
//! that import each other make a [`Group`].

use std::sync::{Arc, OnceLock};

use fixedbitset::FixedBitSet;

use rustc_hash::FxHashSet;

use super::by_file::Visible;
use super::declared::Declared;
use super::linker::{LateImport, Linker, View, whole};
use super::lower::Lowering;
use super::patches::Patches;
use super::*;
use crate::base::graph::{components, reaches};
use crate::base::source::Loader;
use crate::frontend::module_index::{FileId, is_script_url};
use crate::frontend::parse::SyntaxError;
use crate::frontend::parse::module_syntax::MARK;

pub struct Project {
    pub program: Program,
    /// A group comes after those that it imports.
    pub groups: Vec<Group>,
    /// One for each unit.
    members: Vec<Member>,
}

/// A strongly connected component of the graph of imports.
pub struct Group {
    pub units: Vec<UnitId>,
    /// The other groups that it imports, each with whether that may happen only once calls have begun.
    pub imports: Vec<(usize, bool)>,
    pub is_imported: bool,
    /// Its own units, and all that they import, directly or not.
    pub reach: Arc<FixedBitSet>,
    /// What the files within its reach declare, those that they take only types from included.
    pub declared: Declared,
    /// Code within its reach that was not read, and that may change what any module exports.
    pub unread: Option<(String, Span)>,
    patches: OnceLock<Patches>,
}

#[derive(Default)]
struct Member {
    group: usize,
    extent: Extent,
    /// The units that it imports, each with whether only a function of its does.
    imports: Vec<(UnitId, bool)>,
    unread: Option<String>,
}

impl Project {
    /// Gives the unit of each source too.
    pub fn link(sources: &[Arc<Source>], loader: &dyn Loader) -> (Self, Vec<Result<UnitId, SyntaxError>>) {
        let mut linker = Linker::unordered(loader);
        let (roots, trees) = linker.index.add_all(sources, loader);
        let files = || (0..).map(FileId).zip(&trees);
        let mut members: Vec<Member> =
            files().map(|(file, tree)| linker.extent_of(file, |it| it.declare_file(file, tree)).into()).collect();
        let type_reach = reaches(&linker.read_types(files().collect()));
        let declared = linker.program.declared.clone();
        let declared_for = |file: FileId| declared.within(Visible::only(type_reach[file.0 as usize].clone()));
        for (file, tree) in (0..trees.len() as u32).map(FileId).zip(trees).rev() {
            linker.program.declared = declared_for(file);
            members[file.0 as usize].extent.append(linker.extent_of(file, |it| it.lower(file, &tree, false)));
        }
        let mut late = vec![Vec::new(); members.len()];
        for (id, import) in std::mem::take(&mut linker.late_imports) {
            late[linker.program[id].span.unit.0 as usize].push((id, import));
        }
        let is_inert: Vec<bool> = (0..members.len() as u32).map(|file| linker.is_inert(FileId(file))).collect();
        for ((file, member), late) in (0..).map(FileId).zip(&mut members).zip(late) {
            let extent = linker.extent_of(file, |it| member.imports = it.finish_file(file, late, &is_inert));
            member.extent.append(extent);
            member.unread = linker.unread_by(file);
        }
        let mut project = Self { program: linker.program, groups: Vec::new(), members };
        project.form_groups(|unit| declared_for(unit.into()));
        (project, roots.into_iter().map(|root| root.map(UnitId::from)).collect())
    }

    fn form_groups(&mut self, declared_for: impl Fn(UnitId) -> Declared) {
        let edges: Vec<Vec<u32>> =
            self.members.iter().map(|member| member.imports.iter().map(|(unit, _)| unit.0).collect()).collect();
        let reach = reaches(&edges);
        for component in components(&edges) {
            let (number, mut units) = (self.groups.len(), Vec::from_iter(component.into_iter().map(UnitId)));
            units.sort_by_key(|unit| &self.program[*unit].source.path);
            units.iter().for_each(|unit| self.members[unit.0 as usize].group = number);
            let imported = units.iter().flat_map(|unit| &self.members[unit.0 as usize].imports);
            let imports: indexmap::IndexSet<(usize, bool)> =
                imported.map(|(unit, is_late)| (self.group_of(*unit), *is_late)).filter(|it| it.0 != number).collect();
            imports.iter().for_each(|(other, _)| self.groups[*other].is_imported = true);
            let own = |unit: &UnitId| Some((self.members[unit.0 as usize].unread.clone()?, whole((*unit).into())));
            let inherited = || imports.iter().find_map(|(other, _)| self.groups[*other].unread.clone());
            self.groups.push(Group {
                unread: units.iter().find_map(own).or_else(inherited),
                reach: reach[units[0].0 as usize].clone(),
                declared: declared_for(units[0]),
                imports: imports.into_iter().collect(),
                is_imported: false,
                patches: OnceLock::new(),
                units,
            });
        }
    }

    pub fn group_of(&self, unit: UnitId) -> usize {
        self.members[unit.0 as usize].group
    }

    pub fn extent(&self, unit: UnitId) -> &Extent {
        &self.members[unit.0 as usize].extent
    }

    /// Whether a file of its own group may be the first to load it, in a call.
    pub fn may_load_late(&self, unit: UnitId) -> bool {
        let others = &self.groups[self.group_of(unit)].units;
        others.iter().any(|other| self.members[other.0 as usize].imports.contains(&(unit, true)))
    }

    /// Asks about the built-ins that the files within a group's reach may change. More files can only change more, so
    /// the look at all of them, which is taken once, settles most questions.
    pub fn ask_patches<T>(&self, group: usize, ask: impl Fn(&Patches) -> Option<T>) -> Option<T> {
        let (found, Group { reach, patches, .. }) = (ask(self.program.patches())?, &self.groups[group]);
        if reach.is_full() {
            return Some(found);
        }
        ask(patches.get_or_init(|| {
            let mut extent = Extent::default();
            reach.ones().for_each(|unit| extent.append(self.members[unit].extent.clone()));
            Patches::within(&self.program, &extent)
        }))
    }

    /// What leaves nothing to be proved of a group.
    pub fn harm(&self, group: usize) -> Option<(Harm, Span)> {
        let reach = &self.groups[group].reach;
        self.program.patches().harmful.iter().find(|unit| reach.contains(unit.0 as usize))?;
        self.ask_patches(group, |patches| patches.harm)
    }
}

impl From<Extent> for Member {
    fn from(extent: Extent) -> Self {
        Self { extent, ..Self::default() }
    }
}

impl Linker<'_> {
    /// What `build` adds to the program on behalf of a file.
    fn extent_of(&mut self, file: FileId, build: impl FnOnce(&mut Self)) -> Extent {
        let before = self.program.lengths();
        build(self);
        Extent::between(before, self.program.lengths(), vec![file.into()])
    }

    /// Gives a file its body, and lists what it imports.
    fn finish_file(
        &mut self,
        file: FileId,
        mut late: Vec<(ExprId, LateImport)>,
        is_inert: &[bool],
    ) -> Vec<(UnitId, bool)> {
        late.sort_by_key(|(id, _)| *id);
        let indexed = &self.index[file];
        let at_load = late.iter().filter(|(_, it)| it.in_function_of.is_none() && !it.is_dynamic).map(|it| it.1.file);
        let at_load: FxHashSet<FileId> =
            indexed.record.requests.iter().filter_map(|it| indexed.file(it)).chain(at_load).collect();
        let is_late = |other: FileId| !at_load.contains(&other) && !is_inert[other.0 as usize];
        let imports = indexed.imported().map(|(_, other)| (other.into(), is_late(other))).collect();
        if indexed.record.specifiers().any(|it| is_script_url(it)) {
            self.program.plain_harms.push((Harm::Evaluation, whole(file)));
        }
        late.into_iter().for_each(|(id, import)| self.resolve_late(file, id, import, is_late(import.file)));
        let mut body = std::mem::take(&mut self.file_mut(file).hoisted);
        while let Some((viewed, view, var)) = self.file_mut(file).pending.pop() {
            let mut glue = self.glue(file);
            let value = match view {
                View::Property(name) => glue.property_of(viewed, &name),
                _ if glue.linker.index[viewed].record.is_commonjs => glue.commonjs_as_namespace(viewed),
                _ => glue.namespace_of(viewed, view == View::Marked),
            };
            body.push(Stmt::Expr(glue.initialise(var, value, whole(file))));
        }
        body.append(&mut self.file_mut(file).statements);
        self.program.units[file.0 as usize].body = body;
        imports
    }

    /// Gives a `require` or an `import()` its value. What loading a file does is not followed into a call.
    fn resolve_late(&mut self, importer: FileId, id: ExprId, import: LateImport, may_load: bool) {
        let Expr { kind: Kind::Opaque(what), span } = &self.program[id] else { return };
        let (what, span, file) = (what.clone(), *span, import.file);
        let (is_commonjs, has_default) = (self.index[file].record.is_commonjs, self.index[file].has_default());
        let view = if has_default && !import.is_dynamic { View::Marked } else { View::Namespace };
        let var = (!is_commonjs || import.is_dynamic).then(|| self.view(importer, file, view));
        let mut glue = self.glue(importer);
        let mut steps = Vec::from_iter((may_load || import.is_dynamic).then(|| glue.unseen(what, span)));
        let value = match var {
            Some(var) => glue.read(var, span),
            None => glue.module_exports(file, span),
        };
        steps.push(if import.is_dynamic { glue.call_global("Promise", "resolve", value, span) } else { value });
        self.program.exprs[id.0 as usize].kind = Kind::Sequence(steps);
    }

    fn unread_by(&self, file: FileId) -> Option<String> {
        self.index[file].unread().map(str::to_owned).or_else(|| self.computed_request(file))
    }
}

impl Lowering<'_, '_> {
    fn property_of(&mut self, file: FileId, name: &Atom) -> ExprId {
        let span = whole(self.unit.into());
        let exports = self.module_exports(file, span);
        if name == crate::frontend::parse::module_syntax::DEFAULT {
            exports
        } else {
            self.field(exports, name.clone(), span)
        }
    }

    fn commonjs_as_namespace(&mut self, file: FileId) -> ExprId {
        let span = whole(self.unit.into());
        let (exports, key) = (self.module_exports(file, span), self.string("default", span));
        self.namespace_object(vec![Property::Spread(exports), Property::Value(key, exports)], span)
    }

    fn namespace_of(&mut self, file: FileId, is_marked: bool) -> ExprId {
        let (span, index) = (whole(self.unit.into()), &self.linker.index);
        let (exports, mut properties) = (index.exports(file), Vec::new());
        if !index.lists_all_exports(file) {
            let what = format!("the exports of {}, which cannot all be listed,", index[file].source.path);
            properties.push(Property::Spread(self.unseen(what, span)));
        }
        for (name, binding) in exports.into_iter().filter(|(name, _)| name != PROTO) {
            let (var, key) = (self.linked_variable(&binding, &name), self.string(name, span));
            properties.push(match var {
                Some(var) if self.linker.program[var].assigned_in_function => {
                    let read =
                        |this: &mut Self, _, body: &mut Block| body.push(Stmt::Return(this.read(var, span), span));
                    Property::Getter(key, self.function_with(None, span, None, read))
                }
                Some(var) => Property::Value(key, self.read(var, span)),
                None => Property::Value(key, self.unlinked(&binding, span)),
            });
        }
        properties.extend(is_marked.then(|| self.constant_property(MARK, Literal::Bool(true), span)));
        self.namespace_object(properties, span)
    }
}
