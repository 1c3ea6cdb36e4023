//! `bbcheck init --tags`

use std::path::PathBuf;
use std::sync::Arc;

use indicatif::ProgressBar;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::fixing;
use super::output::{self, Sink};
use super::pin::{self, Pin, Pinned};
use super::proved::Gap;
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::base::threads::guarded;
use crate::check::Options;
use crate::formats::text::{counted, plain};
use crate::frontend::input;
use crate::frontend::parse::{self, Declarations};
use crate::rules::infer::{Inferred, infer};
use crate::workspace::files::{self, Disk, Found, Importer};
use crate::workspace::project::{Checker, Project, Purpose};

/// The flags that go with `--tags`.
#[derive(clap::Args)]
pub struct Flags {
    /// With `--tags`: print the patch, and change nothing
    #[arg(long, requires = "tags", conflicts_with = "hook")]
    diff: bool,
    /// With `--tags`: give the reason for each check that is left out
    #[arg(long, requires = "tags")]
    why: bool,
}

pub fn run(paths: &[PathBuf], flags: &Flags) -> Result<u8> {
    let project = Project::here(Arc::new(Disk))?;
    let checker = Checker { project: &project, spec: None, options: &Options::default(), purpose: Purpose::Lint(None) };
    let files::Listing { files: mut found, mut errors, .. } = files::find(paths);
    found.retain(|file| !project.is_ignored(&file.path) && !files::is_unasked_test(file, paths));
    if found.is_empty() && errors.is_empty() {
        let error = Error::new(format!("found no source file to tag in {}", output::shell_words(paths)));
        return Err(error.help("tests are left out unless they are named, as is all that bbcheck.yaml ignores"));
    }
    // A file that has two names is tagged once, under the one that is no link.
    found.sort_by_key(|file| file.path.is_symlink());
    let mut seen = FxHashSet::default();
    found.retain(|file| seen.insert(file.path.canonicalize().unwrap_or_else(|_| file.path.clone())));
    let mut sources = Vec::new();
    for source in found.par_iter().map(read).collect::<Vec<_>>() {
        source.map_or_else(|error| errors.push(error), |source| sources.push(source));
    }

    let progress = ProgressBar::new(sources.len() as u64);
    progress.tick();
    let inferred = infer(&sources, &Importer::default());
    let pin = |(source, inferred): (&Arc<Source>, &std::result::Result<Vec<_>, _>)| {
        let inferred = inferred.as_deref().unwrap_or_default();
        let pin = || pin::pin(checker, source, |it| it.is_public, || inferred);
        let pinned = guarded(pin).unwrap_or_else(|failure| Err(Error::new(format!("{}: {failure}", source.path))));
        progress.inc(1);
        pinned
    };
    let all: Vec<Result<Pinned>> = sources.par_iter().zip(&inferred).with_max_len(1).map(pin).collect();
    progress.finish_and_clear();

    let mut done = Vec::new();
    for (source, pinned) in sources.iter().zip(all) {
        let save = |pinned: Pinned| match flags.diff || pinned.text == source.text {
            true => Ok(pinned),
            false => files::rewrite(source, &pinned.text).map(|()| pinned),
        };
        pinned.and_then(save).map_or_else(|error| errors.push(error), |pinned| done.push((source, pinned)));
    }
    if flags.diff {
        fixing::print_patch(Sink::Standard, done.iter().map(|(source, pinned)| (&***source, pinned.text.as_str())))?;
    }
    for (source, pinned) in &done {
        pinned.functions.iter().for_each(|function| explain(source, function, flags.why));
    }
    let beyond: usize = sources
        .iter()
        .zip(&inferred)
        .map(|(source, all)| note_unreachable(source, all.as_deref().unwrap_or_default()))
        .sum();
    errors.iter().for_each(output::complain);
    summarise(&done, beyond, paths, flags);
    Ok(if errors.is_empty() { 0 } else { 2 })
}

fn read(file: &Found) -> Result<Arc<Source>> {
    let refusal =
        || Error::new(format!("cannot tag {}: it is no plain JavaScript or TypeScript file", file.path.display()));
    let source = input::is_source(&file.path).then(|| files::read_file(&file.path)).ok_or_else(refusal)??;
    Arc::ptr_eq(&input::without_fences(&source), &source).then_some(source).ok_or_else(refusal)
}

/// Says why a function has no tag, and why its tag lacks a bound that `infer` gives.
fn explain(source: &Source, Pin { name, line, checks, gaps }: &Pin, says_all: bool) {
    let note = |text: String| output::remark(&plain(&format!("{}:{line}: `{name}`{text}", source.path)));
    let first = gaps.first().filter(|_| checks.is_empty() && !says_all);
    first.into_iter().for_each(|gap| note(format!(" has no tag: {}", gap.reason)));
    let mut last = first.map(|gap| &gap.reason);
    for gap in gaps.iter().filter(|gap| says_all || gap.inferred.is_some()) {
        let is_repeated = last.replace(&gap.reason) == Some(&gap.reason);
        note(format!(": {}", Gap { reason: if is_repeated { "as above" } else { &gap.reason }.into(), ..gap.clone() }));
    }
}

/// Names and counts the exported functions that no tag can stand on.
fn note_unreachable(source: &Source, inferred: &[Inferred]) -> usize {
    let Ok(program) = parse::parse_unresolved(source) else { return 0 };
    let declarations = Declarations::of(&program);
    let definitions = declarations.definitions(source);
    let is_defined =
        |it: &Inferred| definitions.iter().any(|own| it.is_named_at(own.entry.range) || own.entry.name == it.name);
    let left =
        inferred.iter().filter(|it| !is_defined(it) && declarations.is_exported_within(&it.name, it.place.range));
    let note = |it: &Inferred| {
        let (path, line, name) = (&source.path, source.line_of(it.place.range.start), &it.name);
        output::remark(&plain(&format!(
            "{path}:{line}: `{name}` has no tag: one goes only on a top-level function, or a method of a top-level class"
        )));
    };
    left.map(note).count()
}

fn summarise(done: &[(&Arc<Source>, Pinned)], beyond: usize, paths: &[PathBuf], flags: &Flags) {
    let functions = || done.iter().flat_map(|(_, pinned)| &pinned.functions);
    let with = |key: &str| functions().filter(|it| it.checks.iter().any(|check| check.key == key)).count();
    let tagged = functions().filter(|it| !it.checks.is_empty()).count();
    let files = done.iter().filter(|(source, pinned)| source.text != pinned.text).count();
    let verb = if flags.diff { "would tag" } else { "tagged" };
    let mut parts = vec![format!("{verb} {} in {}", counted(tagged, "function"), counted(files, "file"))];
    if tagged > 0 {
        parts[0] += &format!(": {} as pure, {} with a bound on time", with("pure"), with("time"));
    }
    let (earlier, open) = (done.iter().map(|(_, it)| it.with_contract).sum::<usize>(), functions().count() - tagged);
    parts.extend((earlier > 0).then(|| format!("{earlier} had a contract already")));
    parts.extend((open > 0).then(|| format!("nothing is proved of {open}")));
    parts.extend((beyond > 0).then(|| format!("{beyond} cannot have a tag")));
    parts.extend((tagged + earlier + open + beyond == 0).then(|| "no function is exported".into()));
    output::remark(&parts.join("; "));
    if tagged > 0 && !flags.diff {
        let paths = output::shell_words(paths);
        output::remark(&plain(&format!(
            "help: delete what need not last. `bbcheck lint {paths}` checks the tags, and `bbcheck init --hook` checks each commit"
        )));
    }
}
