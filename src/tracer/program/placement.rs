//! How a test program comes by the candidate: by its names, by importing it, or in place of a file that it imports.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use swc_atoms::Atom;

use super::mentions::{declared_names, free_names, specifiers, words};
use super::tests::is_runners;
use crate::base::error::Result;
use crate::base::source::{FileSettings, Loader, Source};
use crate::frontend::module_index::{Follow, ModuleIndex, Record};
use crate::frontend::parse::module_syntax::DEFAULT;
use crate::frontend::parse::{Entry, Parsed};

#[derive(Default)]
pub struct Placement {
    /// The candidate's top-level names that the tests use.
    pub shared: BTreeSet<Atom>,
    /// The import of the tests that is to lead to the candidate.
    pub replaced: Option<Atom>,
}

impl Placement {
    /// The error says why the tests would show nothing of this candidate.
    pub fn of(
        program: &Arc<Source>,
        tests: &Parsed,
        candidate: &Arc<Source>,
        own: &Parsed,
        entry: &Entry,
        loader: &dyn Loader,
    ) -> std::result::Result<Self, String> {
        let name = entry.name.split('.').next().unwrap_or_default();
        let is_named = !entry.is_whole_file() && name != DEFAULT;
        let modules = specifiers(tests);
        let relative =
            Vec::from_iter(modules.iter().filter(|it| it.starts_with('.') && !it.ends_with(".json")).cloned());
        let is_imported = modules.iter().any(|it| loader.load(program, it).is_some()) && {
            let mut index = ModuleIndex::new(Follow::Code);
            let (root, _) = index.add(program, tests, loader);
            index.find(candidate, loader).is_some_and(|file| file != root)
        };
        let exports = Record::of(candidate, own, &FileSettings::default()).exports;
        let is_default = exports.contains_key(&Atom::from(DEFAULT));
        if is_named && !is_default && !words(&tests.program).contains(&Atom::from(name)) {
            return Err(format!("the tests do not name `{name}`"));
        }
        if is_imported {
            return Ok(Self::default());
        }
        let offered: BTreeSet<Atom> = declared_names(own).into_iter().chain(exports.into_keys()).collect();
        // A candidate must not stand in for what the tests judge it with.
        let (shared, taken): (BTreeSet<Atom>, BTreeSet<Atom>) =
            (&free_names(tests) & &offered).into_iter().partition(|it| it == name || !is_host_name(it));
        if !shared.is_empty() {
            return Ok(Self { shared, replaced: None });
        }
        if relative.is_empty() {
            return match taken.iter().find(|it| !is_tool(it)) {
                Some(global) if !is_named => {
                    Err(format!("`{global}` is a global too; to test it, name it as the `entry` of a spec"))
                }
                _ => Ok(Self::default()),
            };
        }
        let stem =
            |path: &str| Path::new(path).file_name().and_then(|it| Some(it.to_str()?.split('.').next()?.to_owned()));
        let signs: [&dyn Fn(&Atom) -> bool; 4] = [
            &|it| loader.load(program, it).is_none(),
            &|it| stem(it) == stem(&program.path),
            &|it| stem(it) == stem(&candidate.path),
            &|_| true,
        ];
        let only = |sign: &&dyn Fn(&Atom) -> bool| {
            Some(Vec::from_iter(relative.iter().filter(|it| sign(it)))).filter(|all| all.len() == 1)
        };
        let replaced = signs.iter().find_map(only).ok_or("the tests import several files, and it is none of them")?;
        Ok(Self { shared, replaced: Some(replaced[0].clone()) })
    }
}

/// Whether tests take it from their runner or from Node, and no task asks for it.
fn is_tool(name: &Atom) -> bool {
    is_runners(name)
        || ["assert", "console", "process", "require", "module", "exports", "global", "globalThis"].contains(&&**name)
}

fn is_host_name(name: &Atom) -> bool {
    is_tool(name) || crate::builtins::is_global(name)
}

/// Loads the candidate in place of one file.
pub struct Placed<'a> {
    inner: &'a dyn Loader,
    program: &'a Source,
    /// The specifier by which the tests name that file, its identity if it exists, and the candidate.
    swap: Option<(&'a Atom, Option<String>, &'a Arc<Source>)>,
}

impl<'a> Placed<'a> {
    pub fn new(inner: &'a dyn Loader, program: &'a Source, swap: Option<(&'a Atom, &'a Arc<Source>)>) -> Self {
        let found = |specifier: &Atom| inner.load(program, specifier)?.ok().map(|it| identity(inner, &it));
        Self { inner, program, swap: swap.map(|(specifier, candidate)| (specifier, found(specifier), candidate)) }
    }
}

fn identity(loader: &dyn Loader, source: &Source) -> String {
    loader.settings(source).identity(source).to_owned()
}

impl Loader for Placed<'_> {
    fn load(&self, importer: &Source, specifier: &str) -> Option<Result<Arc<Source>>> {
        let found = self.inner.load(importer, specifier);
        let Some((named, file, candidate)) = &self.swap else { return found };
        let is_it = match (&found, file) {
            (Some(Ok(found)), Some(file)) => identity(self.inner, found) == *file,
            _ => std::ptr::eq(importer, self.program) && **named == *specifier,
        };
        if is_it { Some(Ok(Arc::clone(candidate))) } else { found }
    }

    fn load_outside(&self, importer: &Source, specifier: &str, is_required: bool) -> Option<Arc<Source>> {
        self.inner.load_outside(importer, specifier, is_required)
    }

    fn settings(&self, file: &Source) -> FileSettings {
        self.inner.settings(file)
    }
}
