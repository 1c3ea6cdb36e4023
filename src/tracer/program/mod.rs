//! Links a candidate, its imports, the prelude and the driver into the text of one function that loads them afresh.

mod closed_loops;
mod comparisons;
mod edits;
mod instrument;
mod keys;
mod libraries;
mod mentions;
mod mocking;
mod modules;
mod node_modules;
mod placement;
mod strip;
pub mod tests;

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Arc;

pub use instrument::{Site, SiteKind};
use swc_common::Spanned;
use swc_ecma_ast::{Decl, Program, Stmt};

use super::protocol::{Build, Script};
use crate::base::source::{Loader, Range, Source};
use crate::frontend::module_index::{FileId, Follow, ModuleIndex, Target};
use crate::frontend::parse::module_syntax::{self, Item};
use crate::frontend::parse::{self, Entry, EntryBinding, Function, Parsed, range_of};
use crate::spec::{BoundSpec, Value};

/// The names through which linked code reaches the sandbox. No program is likely to use them.
const LINKER: &str = "$bb$linker";
const LINKS: &str = "$bb$links";
const HITS: &str = "$bb$hits";
const METER: &str = "$bb$meter";
const ORDER: &str = "$bb$order";
const TESTS: &str = "$bb$tests";

/// Globals of Node that the tracer does not offer. Using one gives `unknown`, not a `ReferenceError`.
const LACKING: &str = "Intl fetch crypto Crypto CryptoKey SubtleCrypto WebAssembly AbortController AbortSignal Blob File \
    Event EventTarget CustomEvent MessageEvent FormData Headers Request Response ReadableStream WritableStream \
    TransformStream TextEncoderStream TextDecoderStream CompressionStream DecompressionStream MessageChannel MessagePort \
    BroadcastChannel Performance PerformanceEntry PerformanceMark PerformanceMeasure PerformanceObserver \
    ByteLengthQueuingStrategy CountQueuingStrategy";

#[derive(Default)]
pub struct Linked {
    pub script: Script,
    /// The probed places of the subject's own file. A site's probe is its position plus one.
    pub sites: Vec<Site>,
    /// For each place that [`Build::Compared`] logs, the loop of the subject's own file that it is.
    pub loops: Vec<Option<Range>>,
    /// The top-level statements of that file which do something.
    pub statements: Vec<Range>,
    /// The project's files that the subject imports.
    pub imported: Vec<Arc<Source>>,
    /// Whether the entry is a class, which only a driver can use.
    pub is_class: bool,
}

/// Why code cannot be traced.
pub enum Unlinked {
    /// It is written in a way that the tracer lacks.
    Unsupported(String),
    /// A file that it imports cannot be had.
    Import(String),
}

/// Whose a file is.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Subject,
    Prelude,
    Library,
    /// A test program, or a file that only it imports.
    Tests {
        is_root: bool,
    },
    Other,
}

struct Linker<'a> {
    loader: &'a dyn Loader,
    index: ModuleIndex,
    build: Build,
    spies: bool,
    prelude_names: Vec<String>,
    /// The statements that define the imported files.
    definitions: String,
    libraries: libraries::Libraries,
    /// Whether it links a library for any program to use.
    is_for_package: bool,
    /// What it takes to link a test program, if that is what it does.
    testing: Option<tests::Testing>,
    linked: Linked,
}

/// `subject` is `None` for the prelude alone. `spec_text` is all that the spec has for the program to evaluate.
pub fn link(
    subject: Option<(&Arc<Source>, &Entry)>,
    bound: &BoundSpec,
    spec_text: &str,
    loader: &dyn Loader,
    build: Build,
) -> Result<Linked, Unlinked> {
    let spies = subject.is_some() && matches!(build, Build::Plain | Build::Covered) && bound.spec.compares_effects();
    let mut linker = Linker { spies, ..Linker::new(loader, build, &bound.prelude) };
    let names = linker.prelude_object();
    // Each realm builds the arguments for itself.
    linker.offer_globals(spec_text);
    linker.linked.script.shims.add_for(spec_text);
    subject.iter().for_each(|(source, _)| linker.linked.script.shims.add_for(&source.text));
    if bound.spec.reads_messages() {
        linker.linked.script.shims.add_for("catch");
    }
    let prelude = bound.prelude.iter().map(|piece| linker.add(piece)).collect::<Result<Vec<_>, _>>()?;
    let mut parts = String::new();
    if let Some((source, entry)) = subject {
        let mut value = format!("() => {}", linker.entry(source, entry, Role::Subject, bound.driver.is_some())?);
        if spies {
            value = format!("() => {{ with ({LINKER}.sandbox.spy.scope({names})) return ({value})(); }}");
        }
        let _ = write!(parts, "subject: {value},");
        if let Some((source, entry)) = &bound.driver {
            // The driver's steps are not the subject's.
            linker.build = if build == Build::Metered { Build::Plain } else { build };
            let _ = write!(parts, "driver: () => {},", linker.entry(source, entry, Role::Other, true)?);
            linker.build = build;
        }
    }
    linker.finish(&prelude, &parts)
}

/// An expression of the spec, with its comparisons made through `bigints.js`.
pub fn with_exact_order(expression: &str) -> String {
    let source = Source::new("expression.js", format!("({expression})"));
    let Ok(parsed) = parse::parse(&source) else { return expression.to_owned() };
    let (purpose, mut edits) = (instrument::Purpose { orders: true, ..Default::default() }, Default::default());
    instrument::apply(&parsed, &Default::default(), purpose, &mut edits);
    edits.apply(&source.text)
}

fn with_linker(body: &str) -> String {
    let parts = format!("{HITS} = {LINKER}.hits, {METER} = {LINKER}.sandbox.meter, {TESTS} = {LINKER}.sandbox.tests");
    format!("(function ({LINKER}) {{ const {parts}; {body} }})")
}

impl<'a> Linker<'a> {
    fn new(loader: &'a dyn Loader, build: Build, prelude: &[Arc<Source>]) -> Self {
        let declared = |piece: &Arc<Source>| parse::parse_unresolved(piece).map(|tree| parse::declarations(&tree));
        let prelude_names =
            prelude.iter().flat_map(declared).flatten().filter_map(|(_, names)| names).flatten().collect();
        let (index, (definitions, libraries, testing, linked)) = (ModuleIndex::new(Follow::Code), Default::default());
        let (spies, is_for_package) = (false, false);
        Self { loader, index, build, spies, prelude_names, definitions, libraries, is_for_package, testing, linked }
    }

    fn prelude_object(&self) -> String {
        let getter = |name| format!("get {name}() {{ return typeof {name} === 'undefined' ? undefined : {name}; }},");
        format!("{{ __proto__: null, {} }}", self.prelude_names.iter().map(getter).collect::<String>())
    }

    /// `parts` are members of the `Program` of `types.d.ts`.
    fn finish(mut self, prelude: &[(FileId, Parsed)], parts: &str) -> Result<Linked, Unlinked> {
        let evaluate = if prelude.is_empty() { "eval" } else { "($bb$text) => eval($bb$text)" };
        // Each piece encloses the next, and the last encloses the subject, whose own names so shadow theirs.
        let mut text = format!("{{ prelude: {}, evaluate: {evaluate}, {parts} }}", self.prelude_object());
        for (piece, parsed) in prelude.iter().rev() {
            let (facts, function) = self.unit(*piece, parsed, &text, Role::Prelude)?;
            text = format!("{LINKER}.run({facts}, {function})");
        }
        let Self { definitions, libraries, build, spies, mut linked, .. } = self;
        let (libraries, texts) = libraries.into_parts();
        let (text, probes) = (with_linker(&format!("\n{definitions}return {text};")), linked.sites.len());
        linked.script = Script { text, probes, libraries, texts, build, spies, ..linked.script };
        Ok(linked)
    }

    /// What linked code calls a file. That of a package is the same in every program.
    fn id(&self, file: FileId) -> u64 {
        if self.is_for_package { libraries::id_of(self.index[file].identity()) } else { file.0.into() }
    }

    /// An expression that runs a file and gives its entry as a function.
    fn entry(&mut self, source: &Arc<Source>, entry: &Entry, role: Role, has_driver: bool) -> Result<String, Unlinked> {
        let mut value = match &entry.binding {
            EntryBinding::Local(name) => name.clone(),
            EntryBinding::Export(name) => format!("{LINKS}.exported({})", quoted(name)),
            EntryBinding::DefaultProperty => format!("{LINKS}.exportsObject().default"),
        };
        if entry.method.is_none() {
            value = format!("{LINKS}.asMethod({value})");
        }
        if let Some((method, is_static)) = entry.method.as_ref().map(|it| (quoted(&it.name), it.is_static)) {
            let owner = match is_static {
                Some(true) => "Type".into(),
                Some(false) => "new Type()".into(),
                None => format!("({method} in Type.prototype || !({method} in Type) ? new Type() : Type)"),
            };
            // Calls on one load share an instance, so that `stateless` sees what a call leaves in it. A driver's do not.
            let keep = if has_driver { "=" } else { "??=" };
            let is_getter = format!("(own {keep} {owner}, args.length === 0 && own.__lookupGetter__?.({method}))");
            value =
                format!("((Type, own) => (...args) => {is_getter} ? own[{method}] : own[{method}](...args))({value})");
        }
        let (file, parsed) = self.add(source)?;
        if role == Role::Subject {
            self.linked.is_class = matches!(parse::function_of(&parsed.program, entry), Some((Function::Class(_), _)));
            let imported = self.index.reachable(file).into_iter().skip(1);
            self.linked.imported = imported.map(|other| self.index[other].source.clone()).collect();
        }
        let (facts, function) = self.unit(file, &parsed, &value, role)?;
        Ok(format!("{LINKER}.run({facts}, {function})"))
    }

    /// Adds a file to the index, and defines those that it is the first to import.
    fn add(&mut self, source: &Arc<Source>) -> Result<(FileId, Parsed), Unlinked> {
        let parsed = parse::parse(source)
            .map_err(|error| Unlinked::Unsupported(format!("{} does not parse: {}", source.path, error.message)))?;
        let (root, imported) = self.index.add(source, &parsed, self.loader);
        self.define(imported, Role::Other)?;
        Ok((root, parsed))
    }

    fn define(&mut self, files: Vec<(FileId, Parsed)>, role: Role) -> Result<(), Unlinked> {
        for (file, parsed) in files {
            let (facts, function) = self.unit(file, &parsed, "undefined", role)?;
            let _ = writeln!(self.definitions, "{LINKER}.define({facts}, {function});");
        }
        Ok(())
    }

    /// Where a file's imports lead, and its body as a function, which gives `result`.
    fn unit(
        &mut self,
        file: FileId,
        parsed: &Parsed,
        result: &str,
        role: Role,
    ) -> Result<(serde_json::Value, String), Unlinked> {
        if let Some(what) = self.index[file].unread() {
            return Err(Unlinked::Import(format!("{what}{}", super::UNLOADABLE)));
        }
        let (source, is_subject) = (self.index[file].source.clone(), role == Role::Subject);
        let mut edits = edits::Edits::default();
        let side = self.testing.as_ref().map(|testing| testing.side(role));
        let build = side.map_or(self.build, |side| side.build(self.build));
        if is_subject && side.is_none() {
            self.mark_statements(parsed, &mut edits);
        }
        let is_lenient = self.testing.as_ref().is_some_and(|testing| testing.runner.is_some());
        let mut linkage = modules::rewrite(&self.index, file, parsed, &|file| self.id(file), is_lenient, &mut edits);
        let prologue = self.prepare_for_tests(file, parsed, role, &mut linkage, &mut edits);
        if build == Build::Compared {
            comparisons::apply(parsed, is_subject, &mut self.linked.loops, &mut edits);
        }
        self.note_globals(&source, parsed);
        let has_stand_ins = self.index[file].record.specifiers().any(|it| self.index[file].file(it).is_none());
        let has_stand_ins = (has_stand_ins || !linkage.outside.is_empty()) && role != Role::Library;
        let orders = self.linked.script.shims.orders_bigints()
            && build != Build::Compared
            && (role != Role::Library || (source.text.contains("BigInt") && !node_modules::holds(&source)));
        let purpose = instrument::Purpose {
            build,
            side: side.unwrap_or_default(),
            may_await: role == Role::Tests { is_root: true },
            is_subject,
            spies: self.spies && role != Role::Library,
            orders,
            has_stand_ins,
        };
        let notes = instrument::apply(parsed, &linkage.imports, purpose, &mut edits);
        if let Some(what) = notes.unsupported {
            return Err(Unlinked::Unsupported(format!("it uses {what}, which the tracer lacks")));
        }
        match &mut self.testing {
            Some(testing) if matches!(role, Role::Tests { .. }) => testing.add_sites(&source, notes.sites),
            _ if is_subject => self.linked.sites = notes.sites,
            _ => {}
        }
        // A library that reaches for the global object means to read it, and compiling it for each input takes long.
        self.linked.script.patches_realm |= notes.patches_realm && role != Role::Library;
        self.linked.script.ignored.extend(notes.ignored);
        if keys::are_computed(parsed) {
            self.linked.script.shims.add_for_any_key(&source.text);
        }

        let indexed = &self.index[file];
        let is_external = |specifier: &&swc_atoms::Atom| matches!(indexed.target(specifier), Target::External);
        let mut specifiers = linkage.outside;
        specifiers.extend(notes.required);
        specifiers.extend(indexed.record.specifiers().filter(is_external).cloned());
        let outside: BTreeMap<&str, _> = specifiers.iter().map(|it| (&**it, self.outside(file, it, role))).collect();

        let indexed = &self.index[file];
        let mut body = edits.apply(&source.text);
        if body.starts_with("#!") {
            body.replace_range(..2, "//");
        }
        if parsed.is_typescript {
            body = strip::types(&source.path, body, indexed.settings.class_fields).map_err(Unlinked::Unsupported)?;
        }
        // A piece of the prelude encloses the subject, and must not make it strict.
        let is_made_strict = self.testing.as_ref().is_some_and(|it| it.is_strict) && role != Role::Library;
        let directive =
            if role != Role::Prelude && (is_made_strict || is_strict(&parsed.program)) { "'use strict';" } else { "" };
        let target = |specifier| indexed.file(specifier).map(|to| self.id(to));
        let targets: BTreeMap<&str, Option<u64>> = indexed.record.specifiers().map(|it| (&**it, target(it))).collect();
        let is_commonjs = indexed.record.is_commonjs;
        let facts = serde_json::json!({
            "id": self.id(file), "side": side.and_then(instrument::Side::name), "isCommonjs": is_commonjs, "targets": targets, "outside": outside, "meta": meta(&source, &body),
            "plainExports": Vec::from_iter(indexed.record.plain_exports.iter().map(|name| &**name)),
            "isLibrary": node_modules::holds(&source), "isCompiled": indexed.may_be_compiled(),
        });
        // The result is asked for afterwards, since CommonJS may return early.
        let modules::Linkage { header, loads, .. } = linkage;
        let inner =
            format!("function () {{ {directive}{LINKS}.give(() => ({result}));{header}{prologue}{loads}\n{body}\n}}");
        let is_module = indexed.is_es_module() || source.path.ends_with(".mjs");
        let variables = if is_module { "" } else { "exports, require, module, __filename, __dirname" };
        // CommonJS has its variables in `arguments` too.
        let receiver = if is_commonjs && !is_module { format!("exports, {variables}") } else { String::new() };
        let run = match notes.awaits {
            true => format!("const $bb$done = (async {inner}).call({receiver}); {LINKS}.give(() => $bb$done);"),
            false => format!("({inner}).call({receiver});"),
        };
        Ok((facts, format!("function ({LINKS}, {variables}) {{ {run} }}")))
    }

    /// Has each top-level statement say that it begins, so that a failure to load has a place.
    fn mark_statements(&mut self, parsed: &Parsed, edits: &mut edits::Edits) {
        for item in module_syntax::items(&parsed.program) {
            let is_inert = match (item, item.declaration()) {
                (_, Some(declaration)) => !matches!(declaration, Decl::Var(_) | Decl::Class(_)),
                (Item::Statement(statement), _) => statement.can_precede_directive() || statement.is_empty(),
                (Item::Module(declaration), _) => !declaration.is_export_default_expr(),
            };
            let range = range_of(match item {
                Item::Statement(statement) => statement.span(),
                Item::Module(declaration) => declaration.span(),
            });
            if !is_inert {
                edits.insert(range.start, format!("{LINKER}.sandbox.statement = {};", self.linked.statements.len()));
                self.linked.statements.push(range);
            }
        }
    }

    fn note_globals(&mut self, source: &Source, parsed: &Parsed) {
        let script = &mut self.linked.script;
        script.shims.add_for(&source.text);
        script.lacking.extend(LACKING.split_whitespace().filter(|name| source.text.contains(name)).map(str::to_owned));
        // `declare const name` says that the host has it.
        for variables in module_syntax::items(&parsed.program).filter_map(|item| item.declaration()?.as_var()) {
            let names = variables.decls.iter().filter_map(|it| it.name.as_ident().filter(|_| variables.declare));
            script.lacking.extend(names.map(|name| name.sym.to_string()));
        }
        if !node_modules::holds(source) {
            self.offer_globals(&source.text);
        }
    }
}

fn is_strict(program: &Program) -> bool {
    let is_directive = |statement: &&Stmt| statement.can_precede_directive();
    program.as_script().is_none_or(|script| script.body.iter().take_while(is_directive).any(Stmt::is_use_strict))
}

/// The value of `import.meta`, if the rewritten `body` asks for it or for the file's path.
fn meta(source: &Source, body: &str) -> Option<serde_json::Value> {
    let is_asked = [&format!("{LINKS}.meta"), "__filename", "__dirname"].iter().any(|name| body.contains(name));
    let path = std::path::absolute(&source.path).ok().filter(|_| is_asked)?;
    let url = url::Url::from_file_path(&path).ok()?;
    Some(serde_json::json!({ "url": url.as_str(), "filename": path.to_str(), "dirname": path.parent()?.to_str() }))
}

fn quoted(text: &str) -> String {
    Value::String(text.to_owned()).to_string()
}
