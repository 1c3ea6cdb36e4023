//! Puts the top-level code of all files into the one order in which Node runs it.
//!
//! An `import` runs its file before the importer starts. A `require` runs it on the spot, which is exact where the
//! `require` is the first thing that its statement does. Any other may run at any time or never, and is opaque unless
//! its file has run by then, or does nothing whose time could matter.

use std::ops::ControlFlow;

use rustc_hash::FxHashSet;

use super::linker::{LateImport, Linker, View, whole};
use super::lower::Lowering;
use super::*;
use crate::frontend::module_index::{FileId, is_script_url};
use crate::frontend::parse::module_syntax::{DEFAULT, MARK};

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Progress {
    #[default]
    Waiting,
    Running,
    Done,
}

/// The loading of one file that was added to the program, with all that it imports.
struct Loading<'l, 'a> {
    linker: &'l mut Linker<'a>,
    out: Block,
    root: FileId,
    /// The files that have been hoisted for a cycle, each with all that it imports.
    hoisted: FxHashSet<FileId>,
    /// Code that is not followed, or whose turn is not known. It may change what any file exports.
    unread: Option<String>,
}

impl Linker<'_> {
    pub(super) fn load(&mut self, root: FileId) -> Block {
        let files = self.index.reachable(root);
        let unread = files.iter().find_map(|file| self.index[*file].unread()).map(str::to_owned);
        let doubtful: Vec<FileId> = files.iter().flat_map(|file| self.index.droppable(*file)).collect();
        let doubtful = Vec::from_iter(doubtful.into_iter().filter(|file| self.may_have_effects(*file)));
        let script = || files.iter().find(|file| self.index[**file].record.specifiers().any(|it| is_script_url(it)));
        let patch = self.write_to_global(&doubtful).map(|at| (Harm::Patch, at));
        let harm = patch.or_else(|| Some((Harm::Evaluation, whole(*script()?))));
        self.program.plain_harms.extend(harm);
        let dropped = |file: &FileId| format!("{}, which some compilers do not load,", self.index[*file].source.path);
        let unread = unread.or_else(|| files.iter().find_map(|file| self.disorder(*file, root)));
        let unread = unread.or_else(|| doubtful.first().map(dropped));
        let mut loading = Loading { linker: self, out: Vec::new(), root, hoisted: FxHashSet::default(), unread };
        for file in files.into_iter().filter(|file| *file != root) {
            if loading.linker.is_inert(file) {
                loading.run(file);
            }
            if loading.progress(file) == Progress::Done {
                loading.fill_views(file);
            }
        }
        loading.run(root);
        // What is left stands in files that never run.
        loading.linker.late_imports.clear();
        loading.out
    }

    /// What in a file keeps the order of loading from being known.
    fn disorder(&self, file: FileId, root: FileId) -> Option<String> {
        let path = &self.index[file].source.path;
        if file != root && self.program.contains(&self.file(file).statements, |kind| matches!(kind, Kind::Await(_))) {
            return Some(format!("the top-level `await` in {path}"));
        }
        self.computed_request(file)
    }

    pub(super) fn computed_request(&self, file: FileId) -> Option<String> {
        let path = &self.index[file].source.path;
        self.index[file].record.has_computed_requests.then(|| format!("a module that {path} loads by a computed name"))
    }

    fn may_have_effects(&self, file: FileId) -> bool {
        self.file(file).progress == Progress::Waiting && !self.is_inert(file)
    }

    /// Where these files, or those that they import, set a property of a global such as `globalThis`.
    fn write_to_global(&self, files: &[FileId]) -> Option<Span> {
        files.first()?;
        let reached: FxHashSet<FileId> = files.iter().flat_map(|file| self.index.reachable(*file)).collect();
        let is_such = |expr: &&Expr| {
            matches!(expr.kind, Kind::SetMember { object, .. } if matches!(self.program[object].kind, Kind::Global(_)))
                && reached.contains(&expr.span.unit.into())
        };
        self.program.exprs.iter().find(is_such).map(|expr| expr.span)
    }

    /// Whether loading the file only builds values of its own, so that it makes no difference when that happens.
    pub(super) fn is_inert(&self, file: FileId) -> bool {
        let (program, linked) = (&self.program, self.file(file));
        let is_collection = |name: &Atom| matches!(&**name, "Map" | "Set" | "WeakMap" | "WeakSet");
        let matters = |kind: &Kind| match kind {
            Kind::Var(var) | Kind::SetVar { var, .. } => {
                program[*var].span.unit != file.into() || program[*var].kind == VarKind::Undeclared
            }
            Kind::Global(name) => !is_collection(name),
            Kind::New { callee, .. } => !matches!(program[*callee].kind, Kind::Global(_)),
            Kind::Call { .. } | Kind::Await(_) | Kind::Opaque(_) => true,
            _ => false,
        };
        let has_accessor = |kind: &Kind| matches!(kind, Kind::Object(all) if all.iter().any(|it| matches!(it, Property::Getter(..) | Property::Setter(..))));
        linked.progress == Progress::Waiting
            && self.index[file].record.requests.is_empty()
            && !linked.statements.iter().any(Stmt::may_jump)
            && !program.contains(&linked.statements, |kind| matters(kind) || has_accessor(kind))
    }
}

impl Loading<'_, '_> {
    fn progress(&self, file: FileId) -> Progress {
        self.linker.file(file).progress
    }

    /// Runs a file, unless it has started already.
    fn run(&mut self, file: FileId) {
        if self.progress(file) == Progress::Waiting {
            self.linker.file_mut(file).progress = Progress::Running;
            let indexed = &self.linker.index[file];
            let imported: Vec<FileId> = indexed.record.requests.iter().filter_map(|it| indexed.file(it)).collect();
            for other in imported {
                self.run(other);
                self.fill_views(other);
            }
            self.hoist(file);
            if file == self.root {
                self.expose_root();
            }
            std::mem::take(&mut self.linker.file_mut(file).statements)
                .into_iter()
                .for_each(|it| self.statement(file, it));
            self.settle_functions(file);
            self.linker.file_mut(file).progress = Progress::Done;
            if let Some(what) = self.unread.clone().filter(|_| file != self.root) {
                let kind = self.unseen_use(what, &[file], whole(file));
                self.out.push(Stmt::Expr(self.linker.glue(file).add(kind, whole(file))));
            }
        } else if self.progress(file) == Progress::Running {
            // A cycle can call the functions of a file that has not begun, and of any that this one passes on.
            if !self.hoisted.contains(&file) {
                for other in self.linker.index.reachable(file) {
                    self.hoisted.insert(other);
                    self.hoist(other);
                }
            }
        }
    }

    /// What is loaded by a computed name may be the root itself, whose `exports` can then be written to.
    fn expose_root(&mut self) {
        let (root, linker) = (self.root, &mut *self.linker);
        if linker.program[UnitId::from(root)].commonjs.is_some()
            && let Some(what) = linker.index.reachable(root).into_iter().find_map(|file| linker.computed_request(file))
        {
            let kind = self.unseen_use(what, &[root], whole(root));
            self.out.push(Stmt::Expr(self.linker.glue(root).add(kind, whole(root))));
        }
    }

    fn hoist(&mut self, file: FileId) {
        self.out.append(&mut self.linker.file_mut(file).hoisted);
    }

    fn statement(&mut self, file: FileId, statement: Stmt) {
        if !self.linker.late_imports.is_empty() {
            let (mut leading, mut all) = (Vec::new(), Vec::new());
            if let Stmt::Expr(id) = statement {
                let _ = self.find_leading_requires(id, &mut leading);
            }
            leading.into_iter().for_each(|file| self.run(file));
            self.linker.program.walk(Node::Stmt(&statement), &mut |node| {
                all.extend(if let Node::Expr(id) = node { Some(id) } else { None });
            });
            let calls = |id: &ExprId| matches!(self.linker.program[*id].kind, Kind::Call { .. } | Kind::New { .. });
            if all.iter().any(calls) {
                self.settle_functions(file);
            }
            all.into_iter().for_each(|id| self.settle(id));
        }
        self.out.push(statement);
    }

    /// From now on the file's functions may be called, so they can count only on the files that have run so far.
    fn settle_functions(&mut self, file: FileId) {
        let in_functions = self.linker.late_imports.iter().filter(|(_, late)| late.in_function_of == Some(file));
        let mut ids: Vec<ExprId> = in_functions.map(|(id, _)| *id).collect();
        ids.sort();
        ids.into_iter().for_each(|id| self.settle(id));
    }

    /// Follows the order of evaluation, and breaks at the first step that has an effect, a branch or a read of state.
    fn find_leading_requires(&self, id: ExprId, found: &mut Vec<FileId>) -> ControlFlow<()> {
        let program = &self.linker.program;
        if let Some(&LateImport { file, is_dynamic: false, .. }) = self.linker.late_imports.get(&id) {
            found.push(file);
            return ControlFlow::Continue(());
        }
        let mut operands = Vec::new();
        program.operands(id, &mut |operand| operands.push(operand));
        let is_module = |var: VarId| program[program[var].span.unit].commonjs == Some(var);
        let is_plain = match &program[id].kind {
            Kind::Literal(_) | Kind::Regex { .. } | Kind::Global(_) | Kind::Function(_) | Kind::Sequence(_) => true,
            Kind::Array(_) | Kind::Object(_) => true,
            Kind::Var(var) => !program[*var].assigned_in_function,
            Kind::Member { object, .. } => match program[*object].kind {
                Kind::Var(var) => is_module(var),
                ref other => matches!(other, Kind::Global(_)),
            },
            Kind::Conditional(..) => (operands.truncate(1), false).1,
            Kind::Binary(op, ..) if op.may_short_circuit() => (operands.truncate(1), false).1,
            _ => false,
        };
        operands.into_iter().try_for_each(|operand| self.find_leading_requires(operand, found))?;
        if is_plain { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }

    /// Gives a `require` or an `import()` its meaning, from what has been loaded so far.
    fn settle(&mut self, id: ExprId) {
        let Some(LateImport { file, is_dynamic, .. }) = self.linker.late_imports.remove(&id) else { return };
        let Expr { kind: Kind::Opaque(what), span } = &self.linker.program[id] else { return };
        let (what, span) = (what.clone(), *span);
        let kind = if is_dynamic || self.progress(file) == Progress::Waiting {
            self.unseen_use(what, &self.linker.index.reachable(file), span)
        } else if self.linker.index[file].record.is_commonjs {
            // The sequence keeps `module` from becoming the receiver of a call.
            Kind::Sequence(vec![self.linker.glue(file).module_exports(file, span)])
        } else {
            let namespace = self.linker.view(
                file,
                file,
                if self.linker.index[file].has_default() { View::Marked } else { View::Namespace },
            );
            self.fill_views(file);
            Kind::Var(namespace)
        };
        self.linker.program.exprs[id.0 as usize].kind = kind;
    }

    /// A call of code that cannot be followed, which is handed all that these files export.
    fn unseen_use(&mut self, what: String, files: &[FileId], span: Span) -> Kind {
        let units = files.iter().map(|file| &self.linker.program[UnitId::from(*file)]);
        let vars: Vec<VarId> = units.flat_map(|unit| unit.exports.iter().map(|it| it.1).chain(unit.commonjs)).collect();
        let mut glue = self.linker.glue(span.unit.into());
        let (callee, args) = (glue.unseen(what, span), vars.into_iter().map(|var| glue.read(var, span).into()));
        Kind::Call { callee, args: args.collect() }
    }

    fn fill_views(&mut self, file: FileId) {
        while let Some((_, view, var)) = self.linker.file_mut(file).pending.pop() {
            let value = match view {
                View::Property(name) => self.linker.glue(file).exported_property(&name),
                View::Namespace if self.linker.index[file].record.is_commonjs => {
                    self.linker.glue(file).commonjs_namespace()
                }
                View::Namespace | View::Marked => self.namespace(file, view == View::Marked),
            };
            self.out.push(Stmt::Expr(self.linker.glue(file).initialise(var, value, whole(file))));
        }
    }

    fn namespace(&mut self, file: FileId, is_marked: bool) -> ExprId {
        let (span, exports) = (whole(file), self.linker.index.exports(file));
        if !self.linker.index.lists_all_exports(file) || exports.iter().any(|(name, _)| name == PROTO) {
            let reached = self.linker.index.reachable(file);
            let what = format!("the exports of {}, which cannot all be listed,", self.linker.index[file].source.path);
            let kind = self.unseen_use(self.unread.clone().unwrap_or(what), &reached, span);
            return self.linker.glue(file).add(kind, span);
        }
        let mut properties = Vec::new();
        if self.linker.index[file].may_be_compiled() {
            properties.push(self.linker.glue(file).unlisted(span));
        }
        for (name, binding) in exports {
            let var = self.linker.glue(file).linked_variable(&binding, &name);
            let is_final = var.is_some_and(|var| self.has_final_value(var));
            let mut glue = self.linker.glue(file);
            let key = glue.string(name, span);
            let read = |glue: &mut Lowering| match var {
                Some(var) => glue.read(var, span),
                None => glue.unlinked(&binding, span),
            };
            properties.push(match is_final {
                true => Property::Value(key, read(&mut glue)),
                false => Property::Getter(
                    key,
                    glue.function_with(None, span, None, |glue, _, body| body.push(Stmt::Return(read(glue), span))),
                ),
            });
        }
        let mut glue = self.linker.glue(file);
        properties.extend(is_marked.then(|| glue.constant_property(MARK, Literal::Bool(true), span)));
        glue.namespace_object(properties, span)
    }

    fn has_final_value(&mut self, var: VarId) -> bool {
        let owner = FileId::from(self.linker.program[var].span.unit);
        let is_done = self.progress(owner) == Progress::Done;
        if is_done {
            self.fill_views(owner);
        }
        is_done && self.linker.program[var].assignments > 0 && !self.linker.program[var].assigned_in_function
    }
}

impl Lowering<'_, '_> {
    pub(super) fn module_exports(&mut self, file: FileId, span: Span) -> ExprId {
        let Some(module) = self.linker.program[UnitId::from(file)].commonjs else {
            return self.opaque("a file that exports nothing", span);
        };
        let module = self.read(module, span);
        self.field(module, "exports", span)
    }

    /// Node refuses to import a name that is not there, so that is never `undefined`.
    fn exported_property(&mut self, name: &Atom) -> ExprId {
        let span = whole(self.unit.into());
        let (exports, mut steps) = (self.module_exports(self.unit.into(), span), Vec::new());
        if name == DEFAULT {
            return exports;
        }
        let value = self.field(exports, name.clone(), span);
        if self.linker.index[FileId::from(self.unit)].record.exports.contains_key(name) {
            return value;
        }
        let (value, undefined) = (self.reusable(value, &mut steps), self.literal(Literal::Undefined, span));
        let is_missing = self.add(Kind::Binary(BinaryOp::EqEqEq, value, undefined), span);
        let missing = self.unseen(format!("the missing export `{name}`"), span);
        steps.push(self.add(Kind::Conditional(is_missing, missing, value), span));
        self.sequence(steps, span)
    }

    /// Node finds the names in the text of the file, so only the plainest are sure to be there.
    fn commonjs_namespace(&mut self) -> ExprId {
        let span = whole(self.unit.into());
        let (exports, mut properties) = (self.module_exports(self.unit.into(), span), vec![self.unlisted(span)]);
        for name in self.indexed().record.plain_exports.clone() {
            properties.push(Property::Value(self.string(name.clone(), span), self.field(exports, name, span)));
        }
        properties.push(Property::Value(self.string(DEFAULT, span), exports));
        self.namespace_object(properties, span)
    }

    pub(super) fn namespace_object(&mut self, mut properties: Vec<Property>, span: Span) -> ExprId {
        properties.push(self.constant_property(PROTO, Literal::Null, span));
        let object = self.add(Kind::Object(properties), span);
        self.call_global("Object", "freeze", object, span)
    }

    pub(super) fn call_global(&mut self, owner: &str, name: &str, arg: ExprId, span: Span) -> ExprId {
        let owner = self.add(Kind::Global(owner.into()), span);
        let callee = self.field(owner, name, span);
        self.add(Kind::Call { callee, args: vec![arg.into()] }, span)
    }

    fn unlisted(&mut self, span: Span) -> Property {
        self.constant_property(UNLISTED, Literal::Bool(true), span)
    }

    pub(super) fn constant_property(&mut self, name: &str, value: Literal, span: Span) -> Property {
        Property::Value(self.string(name, span), self.literal(value, span))
    }
}
