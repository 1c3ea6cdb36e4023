//! Links a candidate, its imports, the prelude and the driver into the text of one function that loads them afresh.

mod edits;
mod instrument;
mod modules;
mod strip;

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Arc;

pub use instrument::{Build, Site, SiteKind};

use super::protocol::Script;
use crate::source::{Loader, Source};
use crate::spec::{BoundSpec, Value};
use crate::syntax::{self, Entry, EntryBinding, Function};

/// The names through which linked code reaches the sandbox. No program is likely to use them.
const LINKER: &str = "$bb$linker";
const LINKS: &str = "$bb$links";
const HITS: &str = "$bb$hits";
const METER: &str = "$bb$meter";

const MAX_FILES: usize = 200;

/// Globals of Node and browsers that the tracer does not offer. Using one gives `unknown`, not a `ReferenceError`.
const LACKING: &str = "Intl Buffer fetch crypto WebAssembly AbortController AbortSignal Blob \
    Event EventTarget FormData Headers Request Response ReadableStream WritableStream TransformStream MessageChannel \
    WebSocket XMLHttpRequest navigator window self document localStorage __dirname __filename readline prompt alert";
const PORTABLE: [&str; 7] = ["sort", "toSorted", "ocale", "structuredClone", "TextEncoder", "TextDecoder", "eval"];

pub struct Linked {
    pub script: Script,
    /// The probed places of the subject's own file. A site's probe is its position plus one.
    pub sites: Vec<Site>,
    /// Whether the entry is a class, which only a driver can use.
    pub is_class: bool,
}

struct Linker<'a> {
    loader: &'a dyn Loader,
    build: Build,
    /// Imported files by path, each with its definition once that is complete.
    files: Vec<(String, String)>,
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
    let mut linker =
        Linker { loader, build, files: Vec::new(), script: Script::default(), sites: Vec::new(), is_class: false };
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
    for piece in &bound.prelude {
        let program = syntax::parse_unresolved(piece).map_err(|error| error.message)?;
        for name in syntax::declarations(&program).into_iter().filter_map(|(_, names)| names).flatten() {
            let _ = write!(getters, "get {name}() {{ return typeof {name} === 'undefined' ? undefined : {name}; }},");
        }
    }
    let evaluate = if bound.prelude.is_empty() { "eval" } else { "($bb$text) => eval($bb$text)" };
    // Each piece encloses the next, and the last encloses the subject, whose own names so shadow theirs.
    let mut text = format!("{{ prelude: {{ __proto__: null, {getters} }}, evaluate: {evaluate}, {parts} }}");
    for piece in bound.prelude.iter().rev() {
        text = format!("{LINKER}.run({})", linker.unit(piece, &text, None, false)?);
    }
    let files: String =
        linker.files.iter().map(|(_, definition)| format!("{LINKER}.define({definition});\n")).collect();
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
        Ok(format!("{LINKER}.run({})", self.unit(source, &value, is_subject.then_some(entry), true)?))
    }

    /// The arguments of `run` or `define` for one file: where its imports lead, and its body, which gives `result`.
    fn unit(
        &mut self,
        source: &Arc<Source>,
        result: &str,
        subject: Option<&Entry>,
        may_be_strict: bool,
    ) -> Result<String, String> {
        let parsed =
            syntax::parse(source).map_err(|error| format!("{} does not parse: {}", source.path, error.message))?;
        if let Some(entry) = subject {
            self.is_class = matches!(syntax::function_of(&parsed.program, entry), Some((Function::Class(_), _)));
        }
        let mut targets = BTreeMap::new();
        for specifier in modules::specifiers(&parsed) {
            if let Some(file) = self.loader.load(source, &specifier) {
                targets.insert(specifier, self.file(&file)?);
            }
        }
        let mut edits = edits::Edits::default();
        let linkage = modules::rewrite(&parsed, &|specifier| targets.contains_key(specifier), &mut edits);
        let notes = instrument::apply(&parsed, &linkage.imports, self.build, subject.is_some(), &mut edits);
        if subject.is_some() {
            self.sites = notes.sites;
        }
        self.script.patches_realm |= notes.patches_realm;
        self.script.needs_portability |= PORTABLE.iter().any(|word| source.text.contains(word));
        self.script.needs_urls |= source.text.contains("URL");
        let is_new =
            |name: &&str| source.text.contains(*name) && !self.script.lacking.iter().any(|known| known == name);
        let lacking: Vec<String> = LACKING.split_whitespace().filter(is_new).map(str::to_owned).collect();
        self.script.lacking.extend(lacking);

        let mut body = edits.apply(&source.text);
        if body.starts_with("#!") {
            body.replace_range(..2, "//");
        }
        if parsed.is_typescript {
            body = strip::types(&source.path, body)?;
        }
        // A piece of the prelude encloses the subject, and must not make it strict.
        let directive = match (may_be_strict, parsed.program.is_module()) {
            (false, _) => ";",
            (true, true) => "'use strict';",
            (true, false) => "",
        };
        let targets = serde_json::to_string(&targets).unwrap_or_default();
        let inner = format!("function () {{ {directive}{}\n{body}\n;return {result}; }}", linkage.header);
        Ok(format!("{targets}, function (exports, require, module, {LINKS}) {{ return ({inner}).call(exports); }}"))
    }

    fn file(&mut self, source: &Arc<Source>) -> Result<usize, String> {
        if let Some(index) = self.files.iter().position(|(path, _)| *path == source.path) {
            return Ok(index);
        }
        let index = self.files.len();
        if index == MAX_FILES {
            return Err(format!("it imports more than {MAX_FILES} files"));
        }
        self.files.push((source.path.clone(), String::new()));
        self.files[index].1 = self.unit(source, "undefined", None, true)?;
        Ok(index)
    }
}

fn quoted(text: &str) -> String {
    Value::String(text.to_owned()).to_string()
}
