//! `bbcheck lint`

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::checking::{self, Flags};
use super::{fixing, output};
use crate::base::error::{Error, Result};
use crate::formats::Strictness;
use crate::formats::text::{counted, plain};
use crate::frontend::input;
use crate::frontend::parse::MAX_SOURCE_BYTES;
use crate::verdict::report::Undecided;
use crate::verdict::{DROPPED_CONTRACT, LOST_PROOF, SYNTAX};
use crate::workspace::files::{self, Disk};
use crate::workspace::git::{Repository, Snapshot};
use crate::workspace::project::baseline::Baseline;
use crate::workspace::project::{Change, Checker, Project, Purpose, Selection, UNUSED_SPEC};

#[derive(clap::Args)]
pub struct Arguments {
    /// Source files, folders, task files, `.jsonl` batches, or `-` for standard input [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    flags: Flags,
    /// Also run each candidate, in a sandbox
    #[arg(long)]
    trace: bool,
    /// List each constraint that is left undecided, and exit with status 3 if there is one
    #[arg(long)]
    strict: bool,
    /// Exit with status 1 if there is a warning
    #[arg(long)]
    deny_warnings: bool,
    /// Check what the next commit changes, as it stands in the git index
    #[arg(long, conflicts_with_all = ["fix", "write_baseline"])]
    staged: bool,
    /// Take the paths as a hook's list of changed files: skip what is not code, and add what depends on them
    #[arg(long, conflicts_with = "staged")]
    changed: bool,
    /// Check what has changed since the merge base with this revision, such as `origin/main`
    #[arg(long, value_name = "REV", conflicts_with_all = ["staged", "changed"])]
    since: Option<String>,
    /// Make the edits that are proved to fix a constraint
    #[arg(long)]
    fix: bool,
    /// Print those edits as a patch, and change nothing
    #[arg(long, conflicts_with_all = ["fix", "format", "write_baseline"])]
    diff: bool,
    /// Leave out the findings that this file lists [default: the nearest bbcheck-baseline.json]
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Report the findings that a baseline lists too
    #[arg(long, conflicts_with = "baseline")]
    no_baseline: bool,
    /// Record today's findings, so that only new ones are reported [default: bbcheck-baseline.json]
    #[arg(long, value_name = "FILE", conflicts_with_all = ["fix", "format", "output"])]
    write_baseline: Option<Option<PathBuf>>,
}

pub fn run(arguments: &Arguments) -> Result<u8> {
    let repository = arguments.staged.then(Repository::find).transpose()?;
    let index = repository.as_ref().map(Snapshot::staged).transpose()?.map(Arc::new);
    let project = Project::here(index.clone().map_or(Arc::new(Disk), |index| index))?;
    let mut job = arguments.flags.job(arguments.trace, &project)?;
    job.options.undecided = if arguments.strict { Undecided::All } else { Undecided::None };
    let strictness = Strictness { undecided: arguments.strict, warnings: arguments.deny_warnings };
    let baseline = match &arguments.baseline {
        _ if arguments.no_baseline || arguments.write_baseline.is_some() => Some(Baseline::empty(PathBuf::new())),
        path => path.as_ref().map(|path| project.baseline(path)).transpose()?,
    };
    let checker = job.checker(&project, Purpose::Lint(baseline.as_ref()));
    let selection = arguments.select(checker, repository.as_ref().zip(index.as_deref()))?;
    if let Some(path) = &arguments.write_baseline {
        let path = path.clone().or(arguments.baseline.clone()).unwrap_or_else(|| project.baseline_path());
        return write_baseline(job.checker(&project, Purpose::Record), &selection, &path);
    }
    if arguments.diff {
        return fixing::diff(checker, &selection, arguments.flags.destination.sink()?, strictness);
    }
    let mut printer = arguments.flags.destination.printer(false, strictness)?;
    let report = if arguments.fix { fixing::fix(checker, &selection)? } else { selection.check(checker) };
    if let Some(task) = selection.files.iter().find(|file| input::is_yaml(&file.path))
        && report.candidates.is_empty()
        && report.errors.is_empty()
    {
        let task = plain(&task.path.to_string_lossy());
        output::remark(&format!("note: {task} has no spec; draft one with `bbcheck init --from {task}`"));
    }
    for path in index.iter().flat_map(|index| index.missed()).filter(|_| job.spec.is_none()) {
        output::remark(&plain(&format!("note: {} is not in the git index, so it was not used", path.display())));
    }
    checking::print(&selection, &report, checker, &mut printer);
    let is_of_change = arguments.staged || arguments.changed || arguments.since.is_some();
    let is_of_project = selection.are_all_files() && !selection.files.iter().any(|file| input::is_yaml(&file.path));
    let needs_advice = printer.totals.lacks_contracts() && is_of_project && !is_of_change;
    let status = printer.finish()?;
    if needs_advice {
        output::remark(&plain(&format!(
            "help: no function here has a contract yet. `bbcheck init --tags {}` writes one on each export, from what is proved of it",
            output::shell_words(&arguments.paths)
        )));
    }
    Ok(status)
}

impl Arguments {
    fn select(&self, checker: Checker, staged: Option<(&Repository, &Snapshot)>) -> Result<Selection> {
        let (project, paths) = (checker.project, &self.paths[..]);
        let (change, within) = match (staged, &self.since) {
            (Some((repository, index)), _) => (Change::staged(repository, index)?, paths),
            (None, Some(revision)) => (Change::since(project, revision)?, paths),
            (None, None) if self.changed => (Change::listed(project, paths)?, &[][..]),
            (None, None) if paths.is_empty() => return Ok(Selection::of(&[".".into()], checker)),
            (None, None) => return Ok(Selection::of(paths, checker)),
        };
        change.select(checker, self.flags.spec.as_deref(), within)
    }
}

fn write_baseline(checker: Checker, selection: &Selection, path: &Path) -> Result<u8> {
    let project = checker.project;
    if !selection.are_all_files() {
        return Err(Error::new("a baseline is made of files, not of standard input or a batch"));
    }
    // What is there must be a baseline, or it would be lost.
    let mut baseline = if path.exists() { project.baseline(path)? } else { Baseline::empty(project.absolute(path)) };
    let mut report = selection.check(checker);
    report.findings.retain(|finding| ![LOST_PROOF, DROPPED_CONTRACT, UNUSED_SPEC].contains(&finding.rule));
    if !report.errors.is_empty() {
        report.errors.iter().for_each(output::complain);
        return Err(Error::new("wrote no baseline, because not everything could be checked"));
    }
    let (unparsed, findings): (Vec<_>, Vec<_>) = report.findings.iter().partition(|finding| finding.rule == SYNTAX);
    let checked: Vec<PathBuf> = selection.files.iter().map(|file| project.absolute(&file.path)).collect();
    let is_unparsed = |file: &&PathBuf| unparsed.iter().any(|it| project.absolute(&it.location.file) == **file);
    let findings: Vec<_> = findings.into_iter().map(|it| (project.absolute(&it.location.file), it)).collect();
    baseline.prune(&Repository::find().and_then(|it| it.tracked()).unwrap_or_default());
    baseline.update(checked.iter().filter(|file| !is_unparsed(file)), &findings);
    let text = baseline.text();
    if text.len() > MAX_SOURCE_BYTES {
        let error = Error::new(format!("wrote no baseline, as it would be larger than {} MB", MAX_SOURCE_BYTES >> 20));
        return Err(error.help("list generated code under `ignore` in bbcheck.yaml"));
    }
    files::save(path, text.as_bytes())?;
    let shown = findings.iter().filter(|(_, finding)| !finding.is_further).count();
    output::remark(&plain(&format!("recorded {} in {}", counted(shown, "finding"), path.display())));
    for at in unparsed.iter().map(|finding| &finding.location) {
        output::remark(&plain(&format!(
            "{}:{}: a syntax error cannot be recorded; fix it, or ignore the file",
            at.file, at.line
        )));
    }
    Ok(u8::from(!unparsed.is_empty()))
}
