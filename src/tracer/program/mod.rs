//! Links a candidate, its imports, the prelude and the driver into the text of one function that loads them afresh.

mod edits;
mod instrument;
mod modules;
mod strip;

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Arc;

pub use instrument::{Build, Site, SiteKind};
use swc_ecma_ast::{Program, Stmt};

use super::protocol::Script;
use crate::base::source::{Loader, Source};
use crate::frontend::module_index::{FileId, Follow, ModuleIndex};
use crate::frontend::parse::{self, Entry, EntryBinding, Function, Parsed};
use crate::spec::{BoundSpec, Value};

/// The names through which linked code reaches the sandbox. No program is likely to use them.
const LINKER: &str = "$bb$linker";
const LINKS: &str = "$bb$links";
const HITS: &str = "$bb$hits";
const METER: &str = "$bb$meter";

/// Globals of Node and browsers that the tracer does not offer. Using one gives `unknown`, not a `ReferenceError`.
const LACKING: &str = "Intl Buffer fetch crypto WebAssembly AbortController AbortSignal Blob \
    Event EventTarget FormData Headers Request Response ReadableStream WritableStream TransformStream MessageChannel \
    WebSocket XMLHttpRequest navigator window self document localStorage __dirname __filename readline prompt alert";

pub struct Linked {
    pub script: Script,
    /// The probed places of the subject's own file. A site's probe is its position plus one.
    pub sites: Vec<Site>,
    /// Whether the entry is a class, which only a driver can use.
    pub is_class: bool,
}

struct Linker<'a> {
    loader: &'a dyn Loader,
    index: ModuleIndex,
    build: Build,
    /// The statements that define the imported files.
    definitions: String,
    script: Script,
    sites: Vec<Site>,
    is_class: bool,
}

/// `subject` is `None` for the prelude alone. The error says why the code cannot be traced.
pub fn link(
    subject: Option<(&Arc<Source>, &Entry)>,
    bound: &BoundSpec,
    loader: &dyn Loader,
    build: Build,
) -> Result<Linked, String> {
    let (index, (definitions, script, sites, is_class)) = (ModuleIndex::new(Follow::Code), Default::default());
    let mut linker = Linker { loader, index, build, definitions, script, sites, is_class };
    let prelude = bound.prelude.iter().map(|piece| linker.add(piece)).collect::<Result<Vec<_>, _>>()?;
    let mut parts = String::new();
    if let Some((source, entry)) = subject {
        let _ = write!(parts, "subject: () => {},", linker.entry(source, entry, true)?);
        if let Some((source, entry)) = &bound.driver {
            linker.build = Build::Plain;
            let _ = write!(parts, "driver: () => {},", linker.entry(source, entry, false)?);
            linker.build = build;
        }
    }
    let mut getters = String::new();
    for (_, parsed) in &prelude {
        for name in parse::declarations(&parsed.program).into_iter().filter_map(|(_, names)| names).flatten() {
            let _ = write!(getters, "get {name}() {{ return typeof {name} === 'undefined' ? undefined : {name}; }},");
        }
    }
    let evaluate = if bound.prelude.is_empty() { "eval" } else { "($bb$text) => eval($bb$text)" };
    // Each piece encloses the next, and the last encloses the subject, whose own names so shadow theirs.
    let mut text = format!("{{ prelude: {{ __proto__: null, {getters} }}, evaluate: {evaluate}, {parts} }}");
    for (piece, parsed) in prelude.iter().rev() {
        text = format!("{LINKER}.run({})", linker.unit(*piece, parsed, &text, None, false)?);
    }
    let files = &linker.definitions;
    let text = format!(
        "(function ({LINKER}) {{ const {HITS} = {LINKER}.hits, {METER} = {LINKER}.meter;\n{files}return {text}; }})"
    );
    let script = Script { text, probes: linker.sites.len(), ..linker.script };
    Ok(Linked { script, sites: linker.sites, is_class: linker.is_class })
}

impl Linker<'_> {
    /// An expression that runs a file and gives its entry as a function.
    fn entry(&mut self, source: &Arc<Source>, entry: &Entry, is_subject: bool) -> Result<String, String> {
        let mut value = match &entry.binding {
            EntryBinding::Local(name) => name.clone(),
            EntryBinding::Export(name) => format!("{LINKS}.exported({})", quoted(name)),
        };
        if let Some((method, is_static)) = entry.method.as_ref().map(|it| (quoted(&it.name), it.is_static)) {
            let owner = match is_static {
                Some(true) => "Type".into(),
                Some(false) => "new Type()".into(),
                None => format!("({method} in Type.prototype || !({method} in Type) ? new Type() : Type)"),
            };
            value = format!("((Type) => (...args) => {owner}[{method}](...args))({value})");
        }
        let (file, parsed) = self.add(source)?;
        Ok(format!("{LINKER}.run({})", self.unit(file, &parsed, &value, is_subject.then_some(entry), true)?))
    }

    /// Adds a file to the index, and defines those that it is the first to import.
    fn add(&mut self, source: &Arc<Source>) -> Result<(FileId, Parsed), String> {
        let parsed =
            parse::parse(source).map_err(|error| format!("{} does not parse: {}", source.path, error.message))?;
        let (root, imported) = self.index.add(source, &parsed, self.loader);
        for (file, parsed) in imported {
            let definition = self.unit(file, &parsed, "undefined", None, true)?;
            let _ = writeln!(self.definitions, "{LINKER}.define({definition});");
        }
        Ok((root, parsed))
    }

    /// The arguments of `run` or `define` for one file: where its imports lead, and its body, which gives `result`.
    fn unit(
        &mut self,
        file: FileId,
        parsed: &Parsed,
        result: &str,
        subject: Option<&Entry>,
        may_be_strict: bool,
    ) -> Result<String, String> {
        let indexed = &self.index[file];
        let source = &indexed.source;
        if let Some(what) = indexed.unread() {
            return Err(format!("{what} cannot be loaded"));
        }
        if let Some(entry) = subject {
            self.is_class = matches!(parse::function_of(&parsed.program, entry), Some((Function::Class(_), _)));
        }
        let mut edits = edits::Edits::default();
        let linkage = modules::rewrite(&self.index, file, parsed, &mut edits);
        let notes = instrument::apply(parsed, &linkage.imports, self.build, subject.is_some(), &mut edits);
        if subject.is_some() {
            self.sites = notes.sites;
        }
        self.script.patches_realm |= notes.patches_realm;
        self.script.shims.add_for(&source.text);
        let is_new =
            |name: &&str| source.text.contains(*name) && !self.script.lacking.iter().any(|known| known == name);
        let lacking: Vec<String> = LACKING.split_whitespace().filter(is_new).map(str::to_owned).collect();
        self.script.lacking.extend(lacking);

        let mut body = edits.apply(&source.text);
        if body.starts_with("#!") {
            body.replace_range(..2, "//");
        }
        if parsed.is_typescript {
            body = strip::types(&source.path, body, indexed.settings.class_fields)?;
        }
        // A piece of the prelude encloses the subject, and must not make it strict.
        let directive = if may_be_strict && is_strict(&parsed.program) { "'use strict';" } else { "" };
        let target = |specifier| indexed.file(specifier).map(|to| to.0);
        let targets: BTreeMap<&str, Option<u32>> = indexed.record.specifiers().map(|it| (&**it, target(it))).collect();
        let (id, is_commonjs) = (file.0, indexed.record.is_commonjs);
        let facts =
            serde_json::json!({ "id": id, "isCommonjs": is_commonjs, "targets": targets, "meta": meta(source, &body) });
        // The result is asked for afterwards, since CommonJS may return early.
        let inner = format!("function () {{ {directive}{LINKS}.give(() => ({result}));{}\n{body}\n}}", linkage.header);
        let variables = if indexed.is_es_module() { "" } else { "exports, require, module" };
        // CommonJS has its variables in `arguments` too.
        let receiver = if is_commonjs { format!("exports, {variables}") } else { String::new() };
        Ok(format!("{facts}, function ({LINKS}, {variables}) {{ ({inner}).call({receiver}); }}"))
    }
}

fn is_strict(program: &Program) -> bool {
    let is_directive = |statement: &&Stmt| statement.can_precede_directive();
    program.as_script().is_none_or(|script| script.body.iter().take_while(is_directive).any(Stmt::is_use_strict))
}

/// The value of `import.meta`, if the rewritten `body` asks for it.
fn meta(source: &Source, body: &str) -> Option<serde_json::Value> {
    let path = std::path::absolute(&source.path).ok().filter(|_| body.contains(&format!("{LINKS}.meta")))?;
    let url = url::Url::from_file_path(&path).ok()?;
    Some(serde_json::json!({ "url": url.as_str(), "filename": path.to_str(), "dirname": path.parent()?.to_str() }))
}

fn quoted(text: &str) -> String {
    Value::String(text.to_owned()).to_string()
}
