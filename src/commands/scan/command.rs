//! `bbcheck scan`

use std::io::{self, BufWriter, Read, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::error::{Error, Result};
use crate::check::Spec;
use crate::commands::compare::document::{self, Block};
use crate::commands::output::{self, Sink};
use crate::commands::printer::{Destination, Format, Printer};
use crate::commands::scan::{Hit, draw, scan, walk};
use crate::formats::text::counted;
use crate::formats::{self, markdown, pretty};
use crate::signatures::{self, Signature};
use crate::spec::blame::checks;
use crate::spec::{Check, Constraint};
use crate::verdict::report::{Finding, PassedOver, Report};
use crate::workspace::files;

/// How many findings are printed at once, and how many are drawn in all.
const BATCH: usize = 200;

#[derive(clap::Args)]
#[command(after_help = "Exit status: 0 no hit, 1 a hit, 2 a wrong call, signature or path.")]
pub struct Arguments {
    /// Logs and sources, which may be gzipped, folders of them, or `-` for standard input
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// A signature file or a folder of them, in place of the bundled ones. It may be repeated
    #[arg(long, value_name = "PATH")]
    signatures: Vec<PathBuf>,
    /// Use the signatures that this spec lists under `rules`, and give each hit its constraint
    #[arg(long, value_name = "FILE", conflicts_with = "signatures")]
    spec: Option<PathBuf>,
    /// Also report each match that an exclusion silences, as a warning that says which and why
    #[arg(long)]
    show_excluded: bool,
    #[command(flatten)]
    destination: Destination,
}

/// Signatures, with the constraint that forbids them.
type Wanted<'a> = (Arc<[Signature]>, Option<&'a Constraint>);

impl Arguments {
    fn wanted<'a>(&self, spec: Option<&'a Spec>) -> Result<Vec<Wanted<'a>>> {
        let Some(Spec(spec)) = spec else {
            let all = match self.signatures.is_empty() {
                true => signatures::bundled().collect::<Result<Vec<_>>>()?,
                false => {
                    self.signatures.iter().map(|path| walk::signatures(path)).collect::<Result<Vec<_>>>()?.concat()
                }
            };
            return Ok(all.into_iter().map(|signatures| (signatures, None)).collect());
        };
        let mut wanted = Vec::new();
        for (id, check) in checks(spec) {
            let Check::Rules(rules) = check else { continue };
            for named in rules.iter().filter_map(|rule| signatures::named(rule, spec)) {
                wanted.push((named?, Some(&spec.constraints[id.constraint])));
            }
        }
        match wanted.is_empty() {
            true => Err(Error::new("the spec names no signature").help("list one under a constraint's `rules`")),
            false => Ok(wanted),
        }
    }

    /// Each file once, and whether it was named itself. Within a folder, the scan's own files are left out.
    fn files(&self, signatures: &[&Signature], errors: &mut Vec<Error>) -> Vec<(PathBuf, bool)> {
        let earlier = self.destination.output.as_deref().filter(|path| formats::is_report(path));
        let own = signatures.iter().map(|signature| Path::new(&signature.path)).chain(earlier);
        let own: Vec<PathBuf> = own.map(files::normalise).collect();
        let mut files = Vec::new();
        for path in &self.paths {
            match path.is_dir() && path != Path::new("-") {
                true => files.extend(
                    walk::within(path, errors)
                        .into_iter()
                        .filter(|it| !own.contains(&files::normalise(it)))
                        .map(|it| (it, false)),
                ),
                false => files.push((path.clone(), true)),
            }
        }
        let mut seen = rustc_hash::FxHashSet::default();
        files.retain(|(path, _)| seen.insert(files::normalise(path)));
        files
    }
}

pub fn run(arguments: &Arguments) -> Result<u8> {
    let spec = arguments.spec.as_ref().map(Spec::read).transpose()?;
    let wanted = arguments.wanted(spec.as_ref())?;
    let mut signatures: Vec<&Signature> = Vec::new();
    for signature in wanted.iter().flat_map(|(signatures, _)| signatures.iter()) {
        signatures.extend((!signatures.iter().any(|known| std::ptr::eq(*known, signature))).then_some(signature));
    }
    let mut errors = Vec::new();
    let files = arguments.files(&signatures, &mut errors);
    files.iter().for_each(|(path, _)| files::reads::note(path));
    let mut out = Output::new(&arguments.destination)?;
    out.end_file(errors, 0);
    for (path, is_named) in &files {
        let mut report = |Hit { mut finding, is_silenced }: Hit| {
            out.excluded += usize::from(is_silenced);
            let is_own =
                |(signatures, _): &&Wanted| signatures.iter().any(|signature| std::ptr::eq(signature.id, finding.rule));
            if let Some((_, Some(constraint))) = wanted.iter().find(is_own).filter(|_| !is_silenced) {
                (finding.constraint, finding.constraint_text) = (Some(constraint.id.clone()), constraint.text.clone());
            }
            out.hits += usize::from(!is_silenced);
            if !is_silenced || arguments.show_excluded { out.add(finding) } else { ControlFlow::Continue(()) }
        };
        // A file that is named, or named like a log, is meant to be read.
        let skips_binary = !is_named && !walk::is_log(path);
        let name = if path == Path::new("-") { "<stdin>".into() } else { files::normalise(path).display().to_string() };
        let scanned = match open(path) {
            Ok(reader) => scan(&name, reader, skips_binary, &signatures, &mut report),
            Err(error) => Some(vec![files::unreadable(&name, &error)]),
        };
        match scanned {
            Some(errors) => out.end_file(errors, 1),
            None => out.passed_over.push(PassedOver { file: name, reason: "not text".into() }),
        }
    }
    out.finish(arguments.show_excluded)
}

fn open(path: &Path) -> io::Result<Box<dyn Read + Send>> {
    Ok(if path == Path::new("-") {
        Box::new(files::reads::standard_input())
    } else {
        Box::new(files::reads::open(path)?)
    })
}

/// The printer draws from whole files, which a scan does not keep, so the two formats that show lines are written here.
enum Target {
    Printer(Box<Printer>, Report),
    Drawn { out: BufWriter<Sink>, is_markdown: bool, written: io::Result<()> },
}

struct Output {
    target: Target,
    files: usize,
    hits: usize,
    excluded: usize,
    reported: usize,
    errors: usize,
    passed_over: Vec<PassedOver>,
}

impl Output {
    fn new(destination: &Destination) -> Result<Self> {
        let target = match destination.format {
            format @ (Format::Pretty | Format::Markdown) => Target::Drawn {
                out: BufWriter::new(destination.sink()?),
                is_markdown: format == Format::Markdown,
                written: Ok(()),
            },
            _ => Target::Printer(Box::new(destination.printer(false, Default::default())?), Report::default()),
        };
        Ok(Self { target, files: 0, hits: 0, excluded: 0, reported: 0, errors: 0, passed_over: Vec::new() })
    }

    /// Breaks once nobody is reading.
    fn add(&mut self, finding: Finding) -> ControlFlow<()> {
        self.reported += 1;
        let is_closed = match &mut self.target {
            Target::Printer(printer, pending) => {
                pending.findings.push(finding);
                if pending.findings.len() == BATCH {
                    printer.report(&std::mem::take(pending));
                }
                printer.is_closed()
            }
            Target::Drawn { out, is_markdown, written } => {
                if self.reported <= BATCH && written.is_ok() {
                    let colour = out.get_ref().wants_colour();
                    let drawn = if *is_markdown {
                        document::write_markdown(out, &blocks(&finding))
                    } else {
                        writeln!(out, "{}", draw::pretty(&finding, colour))
                    };
                    *written = drawn.and_then(|()| out.flush());
                }
                written.is_err()
            }
        };
        if is_closed { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn end_file(&mut self, errors: Vec<Error>, files: usize) {
        (self.files, self.errors) = (self.files + files, self.errors + errors.len());
        match &mut self.target {
            Target::Printer(printer, pending) => printer.report(&Report { errors, files, ..std::mem::take(pending) }),
            Target::Drawn { .. } => errors.iter().for_each(output::complain),
        }
    }

    fn finish(self, shows_excluded: bool) -> Result<u8> {
        let last = Report { passed_over: self.passed_over, ..Report::default() };
        let (mut out, written) = match self.target {
            Target::Printer(mut printer, _) => {
                printer.report(&last);
                return printer.finish();
            }
            Target::Drawn { mut out, written, is_markdown } => {
                let write = if is_markdown { markdown::write_unchecked } else { pretty::write_passed_over };
                let written = written.and_then(|()| write(&mut out, &last));
                (out, written)
            }
        };
        let mut closing = format!("{}: {}", counted(self.files, "file"), counted(self.hits, "hit"));
        if self.excluded > 0 {
            closing += &format!(
                ", {} excluded{}",
                self.excluded,
                if shows_excluded { "" } else { " (`--show-excluded` says why)" }
            );
        }
        if self.reported > BATCH {
            closing += &format!("; {} not shown (`--format short` lists them all)", self.reported - BATCH);
        }
        if self.errors > 0 {
            closing += &format!("; {}", counted(self.errors, "error"));
        }
        let written = written.and_then(|()| writeln!(out, "{closing}")).and_then(|()| out.flush());
        out.into_parts().0.close(written)?;
        Ok(if self.errors > 0 { 2 } else { u8::from(self.hits > 0) })
    }
}

fn blocks(finding: &Finding) -> Vec<Block> {
    let (at, lines) = (&finding.location, draw::Lines::of(finding));
    let halves = [(at, &finding.label)].into_iter().chain(finding.related.iter().map(|it| (&it.location, &it.message)));
    let points = halves.map(|(at, label)| format!("line {}, column {}: {label}", at.line, at.column));
    let numbered = lines.text.lines().enumerate().map(|(index, line)| format!("{} | {line}", lines.first_line + index));
    vec![
        Block::Heading(format!("{} {} at {}:{}", finding.heading(), finding.rule, at.file, at.line)),
        Block::Text(finding.message.clone()),
        Block::Code("text", numbered.collect()),
        Block::List(
            points
                .chain(finding.constraint_text.clone())
                .chain(finding.help.iter().map(|help| format!("help: {help}")))
                .collect(),
        ),
        Block::Text(String::new()),
    ]
}
