//! `bbcheck judge` on a data set: samples, and the problems that they answer.

mod grader;
mod journal;
mod packages;
mod problem;
pub mod sample;
pub mod summary;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use grader::{Graded, Grader};
use sample::Sample;
use summary::Summary;

use super::batch;
use super::checking::Job;
use super::output::{self, Sink};
use super::printer::{Destination, Format, Printer};
use crate::base::error::{Error, Result};
use crate::formats::Strictness;
use crate::formats::text::{counted, plain, witness_rows};
use crate::verdict::Status;
use crate::workspace::files::{self, Replacement};

#[derive(clap::Args)]
#[command(next_help_heading = "Data sets")]
#[group(id = "data-set")]
pub struct Flags {
    /// The problems of a data set, as JSON Lines. The paths are then its samples
    #[arg(long, value_name = "FILE")]
    problems: Option<PathBuf>,
    /// The paths are samples that each bring their own problem
    #[arg(long, conflicts_with = "problems")]
    samples: bool,
    /// Also hold each sample to its problem's canonical solution
    #[arg(long)]
    use_reference: bool,
    /// Write the summary to this file, as JSON
    #[arg(long, value_name = "FILE")]
    summary: Option<PathBuf>,
    /// Go on with the `--output` of a run that was cut off. It needs `--format jsonl`
    #[arg(long, requires = "output")]
    resume: bool,
    #[command(flatten)]
    rates: Rates,
}

#[derive(clap::Args)]
pub struct Rates {
    /// The values of k for pass@k [default: 1,5,10,100]
    #[arg(short, value_name = "K", value_delimiter = ',', value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(1..))]
    pub k: Vec<usize>,
}

impl Flags {
    /// Whether these paths are a data set. The error is for flags that need one.
    pub fn apply_to(&self, paths: &[PathBuf]) -> Result<bool> {
        let applies = self.problems.is_some() || self.samples || sample::bring_problems(paths);
        if !applies && (self.use_reference || self.summary.is_some() || self.resume || !self.rates.k.is_empty()) {
            let error = Error::new("`--use-reference`, `--summary`, `--resume` and `-k` are for data sets");
            return Err(error.help("give `--problems`, or `--samples` if each record has its own tests"));
        }
        Ok(applies)
    }
}

/// Where the results go.
enum Out {
    /// JSON Lines, or lines for a person.
    Lines(Sink, Format, io::Result<()>),
    Printer(Box<Printer>),
}

pub fn run(paths: &[PathBuf], flags: &Flags, job: &Job, destination: &Destination) -> Result<u8> {
    let all = sample::files(paths);
    for path in all.iter().filter(|path| *path != Path::new("-")) {
        path.metadata().map_err(|error| files::unreadable(&path.to_string_lossy(), &error))?;
        files::reads::note(path);
    }
    let anchor = match flags.problems.as_ref().or(paths.first()) {
        Some(folder) if folder.is_dir() => folder.join("problems"),
        file => file.cloned().unwrap_or_default(),
    };
    let grader = Grader::new(flags.problems.as_deref(), &anchor, job.spec.as_ref(), &job.options, flags.use_reference)?;
    let summary_sink = flags.summary.as_deref().map(|path| Sink::open(Some(path))).transpose();
    let summary_sink = summary_sink.map_err(|error| error.help("give `--summary` another name"))?;
    if flags.summary.is_some() && flags.summary == destination.output {
        return Err(Error::new("`--summary` and `--output` name the same file"));
    }
    let progress = batch::progress(all.iter().map(|path| files::size_as_text(path)).sum());
    let mut samples = all.into_iter().flat_map(sample::samples).inspect(|sample| progress.inc(sample.bytes as u64));
    let mut summary = Summary::of(grader.run.clone());
    let mut out = open(destination, flags.resume, &mut |line| {
        summary.add(line)?;
        match samples.next() {
            Some(sample) if line["digest"] == grader.digest(&sample) => Ok(()),
            Some(_) => Err("it is the result of another sample or problem"),
            None => Err("there is no sample for it"),
        }
    })?;
    let is_whole = batch::in_order(
        samples,
        |sample| (grader.grade(&sample), sample),
        |(graded, sample), done| {
            // Each line is of this run.
            let _ = summary.add(&graded.line);
            progress.set_message(done.to_string());
            progress.suspend(|| out.add(&graded, &sample))
        },
    );
    progress.finish_and_clear();
    if summary.is_empty() && paths != [Path::new("-")] {
        return Err(Error::new(format!("there is no sample in {}", output::shell_words(paths))));
    }
    out.finish(&summary, &flags.rates.k)?;
    let unanswered = grader.problems.keys().filter(|id| !summary.has_task(id)).count();
    if unanswered > 0 && is_whole {
        output::remark(&format!("note: pass@k leaves out {} with no sample", counted(unanswered, "problem")));
    }
    if let Some(sink) = summary_sink.filter(|_| is_whole) {
        sink.print(|out| writeln!(out, "{:#}", summary.to_json(&flags.rates.k)))?;
    }
    Ok(Some(summary.exit_status()).filter(|status| is_whole || *status != 0).unwrap_or(3))
}

fn open(destination: &Destination, resumes: bool, take: journal::Take) -> Result<Out> {
    let is_plain = |path: &&PathBuf| {
        *path != Path::new("-") && !path.starts_with("/dev") && path.metadata().map_or(true, |it| it.is_file())
    };
    Ok(match (destination.format, destination.output.as_ref().filter(is_plain)) {
        (Format::Jsonl, Some(path)) => {
            let file = Replacement::Direct(journal::open(path, resumes.then_some(take))?);
            Out::Lines(Sink::File(file, path.clone()), Format::Jsonl, Ok(()))
        }
        _ if resumes => return Err(Error::new("`--resume` needs `--format jsonl`, and a file for `--output`")),
        (format @ (Format::Jsonl | Format::Pretty), _) => Out::Lines(destination.sink()?, format, Ok(())),
        _ => Out::Printer(Box::new(destination.printer(true, Strictness { undecided: true, warnings: false })?)),
    })
}

impl Out {
    /// Says whether anyone is still reading.
    fn add(&mut self, graded: &Graded, sample: &Sample) -> bool {
        match self {
            Self::Lines(sink, format, written) => {
                graded.report.errors.iter().for_each(output::complain);
                let text =
                    if *format == Format::Jsonl { format!("{}\n", graded.line) } else { troubles(graded, sample.line) };
                *written = sink.write_all(text.as_bytes()).and_then(|()| sink.flush());
                written.is_ok()
            }
            Self::Printer(printer) => {
                printer.record(&graded.report, sample.line, &graded.name);
                !printer.is_closed()
            }
        }
    }

    /// The summary goes to standard error, unless the results are for a person too.
    fn finish(self, summary: &Summary, k: &[usize]) -> Result<()> {
        match self {
            Self::Lines(mut sink, format, written) => {
                let (is_pretty, is_shown, colour) = (format == Format::Pretty, !sink.is_file(), sink.wants_colour());
                let written =
                    written.and_then(|()| if is_pretty { summary.write(&mut sink, k, colour) } else { Ok(()) });
                sink.close(written)?;
                if is_pretty && is_shown {
                    return Ok(());
                }
            }
            Self::Printer(printer) => _ = printer.finish()?,
        }
        // There is nowhere left to report a failure to write here.
        let _ = summary.write(&mut io::stderr(), k, output::wants_colour(&io::stderr()));
        Ok(())
    }
}

/// What a sample breaks and what is undecided of it, for a person. It is empty if the sample conforms.
fn troubles(Graded { name, report, .. }: &Graded, line: usize) -> String {
    let mut lines = Vec::new();
    for finding in report.findings.iter().filter(|it| it.is_breach()) {
        let at = &finding.location;
        lines.push(format!("  {} at {}:{}: {}", finding.heading(), at.line, at.column, finding.message));
        let rows = Vec::from_iter(witness_rows(finding).into_iter().map(|(label, value)| format!("{label}: {value}")));
        lines.extend((!rows.is_empty()).then(|| format!("    {}", rows.join("; "))));
    }
    for candidate in report.open_candidates() {
        lines.extend(
            candidate
                .ids_with(Status::Unknown)
                .into_iter()
                .map(|id| format!("  unknown[{id}]: {}", candidate.reason(id))),
        );
    }
    if lines.is_empty() {
        return String::new();
    }
    lines.insert(0, format!("{name} (record {line})"));
    lines.iter().map(|line| plain(line) + "\n").collect::<String>() + "\n"
}
