//! Links a test program with a candidate, which it imports or whose names it uses.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::sync::Arc;

use swc_atoms::Atom;

use super::edits::Edits;
use super::instrument::{ELSEWHERE, Side};
use super::mentions::{self, declared_names, free_names, specifiers, words};
use super::modules::Linkage;
use super::placement::{Placed, Placement};
use super::{HITS, LINKER, LINKS, Linked, Linker, Role, Site, TESTS, Unlinked, mocking, node_modules, quoted};
use crate::base::source::{Loader, Source};
use crate::frontend::module_index::FileId;
use crate::frontend::parse::module_syntax;
use crate::frontend::parse::{self, Entry, Parsed};
use crate::tracer::protocol::Build;

pub const JEST: &str = "@jest/globals";
pub const VITEST: &str = "vitest";
/// What a runner gives a test file without an import. The last three are Mocha's.
pub const RUNNER_GLOBALS: &str = "describe fdescribe xdescribe suite test xtest it fit xit expect jest vi beforeAll afterAll \
    beforeEach afterEach before after context";

#[derive(Default)]
pub struct Testing {
    /// The module of Jest or of Vitest, if the program is written for one.
    pub runner: Option<&'static str>,
    /// The probed places of the test files. A site's probe is its position plus one.
    pub sites: Vec<(Arc<Source>, Site)>,
    /// The candidate's top-level names that the tests use.
    shared: BTreeSet<Atom>,
    /// Whether the candidate's side loads a package or a module of Node's.
    pub has_libraries: bool,
    /// Whether the text of the tests has a way to change a built-in.
    pub tests_may_patch: bool,
    /// Whether the runner compiles every file as a module.
    pub(super) is_strict: bool,
    /// What the program runs before all else.
    prologue: String,
}

impl Testing {
    pub(super) fn side(&self, role: Role) -> Side {
        match role {
            Role::Subject | Role::Other => Side::Candidate,
            Role::Tests { .. } => Side::Tests(self.sites.len()),
            Role::Prelude | Role::Library => Side::Neither,
        }
    }

    pub(super) fn add_sites(&mut self, source: &Arc<Source>, sites: Vec<Site>) {
        self.sites.extend(sites.into_iter().map(|site| (source.clone(), site)));
    }
}

pub struct LinkedTests {
    pub linked: Linked,
    pub testing: Testing,
    /// The import of the tests whose place the candidate has taken.
    pub replaced: Option<Atom>,
    /// Whether the program itself imports the candidate or uses its names.
    pub is_direct: bool,
    /// Whether it has a way of its own to fail: a `throw`, or an exit status.
    pub checks_by_hand: bool,
    pub has_assertions: bool,
}

/// Without a candidate, all that the program imports counts as its own. `build` is the candidate's.
pub fn link(
    program: &Arc<Source>,
    candidate: Option<(&Arc<Source>, &Entry)>,
    prelude: &[Arc<Source>],
    loader: &dyn Loader,
    build: Build,
    uses_babel: &dyn Fn() -> bool,
) -> Result<LinkedTests, Unlinked> {
    let unparsed = |error: parse::SyntaxError| Unlinked::Unsupported(format!("it does not parse: {}", error.message));
    let parsed = parse::parse(program).map_err(unparsed)?;
    let own = candidate.map(|(source, _)| parse::parse(source)).transpose().map_err(unparsed)?;
    let own = candidate.zip(own);
    let placement =
        own.as_ref().map(|((source, entry), own)| Placement::of(program, &parsed, source, own, entry, loader));
    let Placement { shared, replaced } = placement.transpose().map_err(Unlinked::Unsupported)?.unwrap_or_default();
    let runner = runner_of(&parsed, &shared);
    let is_compiled = runner == Some(VITEST)
        || (runner.is_some() && (parsed.program.is_module() || parsed.is_typescript || uses_babel()));
    let whole = runner.and_then(|runner| mocking::with_mocked_modules(program, &parsed, runner));
    let (program, parsed) = match &whole {
        Some(whole) => (whole, parse::parse(whole).map_err(unparsed)?),
        None => (program, parsed),
    };
    let (prologue, rebound) = match own.as_ref().filter(|_| !shared.is_empty()) {
        Some((_, own)) => lendings(&parsed, own),
        None => Default::default(),
    };
    let placed = Placed::new(loader, program, replaced.as_ref().zip(candidate.map(|it| it.0)));

    let mut linker = Linker::new(&placed, build, prelude);
    let is_strict = is_compiled && shared.is_empty();
    linker.testing = Some(Testing { runner, shared: shared.clone(), is_strict, prologue, ..Testing::default() });
    // A report quotes the engine's errors, as code that catches them does.
    linker.linked.script.shims.add_for("catch");
    let pieces = prelude.iter().map(|piece| linker.add(piece)).collect::<Result<Vec<_>, _>>()?;
    let own = own.as_ref().map(|((source, _), tree)| (*source, tree));
    let subject = own.map(|(source, tree)| linker.add_candidate(source, tree, &shared, &rebound)).transpose()?;
    let (subject, mut steps) = subject.map_or((None, String::new()), |(file, statement)| (Some(file), statement));
    let (root, imported) = linker.index.add(program, &parsed, &placed);
    linker.define(imported, Role::Tests { is_root: false })?;
    match subject.zip(own) {
        Some((_, (_, tree))) if !shared.is_empty() => linker.lend_packages(root, &parsed, tree),
        // It may declare what the tests use by assigning to a global.
        Some((file, _)) if !linker.index.reachable(root).contains(&file) => {
            steps += &format!("{LINKER}.library({});", file.0)
        }
        _ => {}
    }
    let (facts, function) = linker.unit(root, &parsed, "undefined", Role::Tests { is_root: true })?;
    let parts = format!("tests() {{ {steps} return {LINKER}.run({facts}, {function}); }}");
    let testing = linker.testing.replace(Testing::default()).unwrap_or_default();
    let is_direct = !shared.is_empty() || linker.index[root].imported().any(|(_, file)| Some(file) == subject);
    let (checks_by_hand, has_assertions) = ways_to_fail(&parsed);
    let linked = linker.finish(&pieces, &parts)?;
    Ok(LinkedTests { linked, testing, replaced, is_direct, checks_by_hand, has_assertions })
}

/// Whether a program checks by hand, and whether it has assertions.
fn ways_to_fail(parsed: &Parsed) -> (bool, bool) {
    let words = words(&parsed.program);
    let has = |names: &[&str]| names.iter().any(|name| words.contains(&Atom::from(*name)));
    (has(&["throw", "exit", "exitCode"]), has(&["assert", "expect"]) || specifiers(parsed).iter().any(is_assert))
}

fn is_assert(specifier: &Atom) -> bool {
    specifier.trim_start_matches("node:").split('/').next() == Some("assert")
}

fn runner_of(parsed: &Parsed, shared: &BTreeSet<Atom>) -> Option<&'static str> {
    let (names, modules) = (&free_names(parsed) - shared, specifiers(parsed));
    match () {
        _ if modules.iter().any(|it| it == VITEST) || names.contains(&Atom::from("vi")) => Some(VITEST),
        _ if modules.iter().any(|it| it == JEST) || names.iter().any(is_runners) => Some(JEST),
        _ => None,
    }
}

pub fn is_runners(name: &Atom) -> bool {
    RUNNER_GLOBALS.split_whitespace().any(|it| name == it)
}

/// Statements that show the candidate the constructors of the tests, as one file of both would. The names are those of
/// its own functions that theirs replace.
fn lendings(tests: &Parsed, own: &Parsed) -> (String, BTreeSet<Atom>) {
    let (theirs, constructed, mut text) = (declared_names(tests), mentions::constructed(own), String::new());
    for name in &(&free_names(own) & &theirs) {
        let getter = if constructed.contains(name) { format!(", () => {name}") } else { String::new() };
        let _ = write!(text, "{TESTS}.lend({}{getter});", quoted(name));
    }
    let rebound = &(&mentions::declared_functions(tests) & &mentions::declared_functions(own)) & &constructed;
    rebound.iter().for_each(|name| _ = write!(text, "{TESTS}.shared.{name} = {name};"));
    (text, rebound)
}

/// An expression for the names that the tests use, within the candidate's file.
fn shared_object(names: &BTreeSet<Atom>, own: &Parsed) -> String {
    let declared = declared_names(own);
    let member = |name: &Atom| match declared.contains(name) {
        true => format!("get {name}() {{ return {name}; }}, set {name}($bb$value) {{ {name} = $bb$value; }},"),
        false => format!("get {name}() {{ return {LINKS}.exported({}); }},", quoted(name)),
    };
    format!("{{ __proto__: null, {} }}", names.iter().map(member).collect::<String>())
}

impl Linker<'_> {
    /// The statement runs it if the tests use its names, and otherwise leaves that to their import.
    fn add_candidate(
        &mut self,
        source: &Arc<Source>,
        parsed: &Parsed,
        shared: &BTreeSet<Atom>,
        rebound: &BTreeSet<Atom>,
    ) -> Result<(FileId, String), Unlinked> {
        let (file, imported) = self.index.add(source, parsed, self.loader);
        self.define(imported, Role::Other)?;
        let (facts, function) = self.unit(file, parsed, &shared_object(&(shared | rebound), parsed), Role::Subject)?;
        let start =
            if shared.is_empty() { format!("{LINKER}.define") } else { format!("{TESTS}.shared = {LINKER}.run") };
        Ok((file, format!("{start}({facts}, {function});")))
    }

    /// Gives the candidate a package that the tests `require` under a name that it uses, as one file of both would.
    fn lend_packages(&mut self, root: FileId, tests: &Parsed, candidate: &Parsed) {
        let (wanted, importer) = (free_names(candidate), self.index[root].source.clone());
        let variables = module_syntax::items(&tests.program).filter_map(|item| item.declaration()?.as_var());
        for declared in variables.flat_map(|all| &all.decls) {
            if let Some(name) = declared.name.as_ident().filter(|name| wanted.contains(&name.sym))
                && let Some(specifier) = declared.init.as_ref().and_then(|it| module_syntax::required(it.as_call()?))
                && !specifier.starts_with('.')
                && let Some(source) = node_modules::source(&specifier, false)
                    .or_else(|| self.loader.load_outside(&importer, &specifier, true))
                && let Some(id) = self.library(&source)
            {
                self.libraries.lend(&name.sym, id);
                self.testing.iter_mut().for_each(|it| it.has_libraries = true);
            }
        }
    }

    /// Gives a test file what only tests may have. The result is what to run before a file's imports.
    pub(super) fn prepare_for_tests(
        &mut self,
        file: FileId,
        parsed: &Parsed,
        role: Role,
        linkage: &mut Linkage,
        edits: &mut Edits,
    ) -> String {
        let Some(testing) = &mut self.testing else { return String::new() };
        match testing.side(role) {
            Side::Neither => return String::new(),
            Side::Candidate => {
                let indexed = &self.index[file];
                testing.has_libraries |= indexed.record.specifiers().any(|it| indexed.file(it).is_none());
                let is_main = role == Role::Subject && testing.runner.is_none() && !testing.shared.is_empty();
                return format!(
                    "{HITS}[0] = {ELSEWHERE};{}",
                    if is_main { format!("{LINKS}.beMain();") } else { String::new() }
                );
            }
            Side::Tests(_) => {
                let indexed = &self.index[file];
                let may_patch = |it: &Atom| indexed.file(it).is_none() && !is_assert(it);
                testing.tests_may_patch |= testing.runner.is_some()
                    || !self.prelude_names.is_empty()
                    || indexed.record.specifiers().any(may_patch)
                    || mentions::reaches_built_ins(parsed);
            }
        }
        let (shared, runner, names) = (testing.shared.clone(), testing.runner, free_names(parsed));
        let prologue = testing.prologue.clone();
        for name in &names {
            let mut module = |specifier| {
                Some(format!("{LINKER}.library({})", self.library(&node_modules::source(specifier, false)?)?))
            };
            let value = match &**name {
                _ if shared.contains(name) => Some(format!("{TESTS}.shared.{name}")),
                "console" | "process" => Some(format!("{TESTS}.{name}")),
                "assert" if runner != Some(VITEST) => module("assert"),
                _ if is_runners(name) || name == "assert" => {
                    module(runner.unwrap_or(JEST)).map(|all| format!("{all}.{name}"))
                }
                _ => None,
            };
            let is_declared = self.prelude_names.iter().any(|it| name == it);
            linkage
                .imports
                .extend(value.filter(|_| !is_declared).map(|value| ((name.clone(), parsed.unresolved), value)));
        }
        match (role, runner) {
            (Role::Tests { is_root: true }, None) => format!("{prologue}{LINKS}.beMain();"),
            (Role::Tests { is_root: true }, Some(_)) => {
                format!("{prologue}{TESTS}.importer = {LINKS}.importer;{}", mocking::hoist(parsed, edits))
            }
            _ => String::new(),
        }
    }
}
