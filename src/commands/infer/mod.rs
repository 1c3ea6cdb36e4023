//! `bbcheck infer`

mod row;

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;
use serde_json::json;

use self::row::{HEADING, Row, UNKNOWN};
use super::output;

use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::formats::text::{counted, plain};
use crate::frontend::input::{Content, Input};
use crate::rules::infer::{Failure, infer};
use crate::workspace::cache::{self, Cache, Remembering};
use crate::workspace::files::{self, Found, Importer};

/// A longer name does not widen the table.
const WIDEST_CELL: usize = 48;

#[derive(clap::Args)]
pub struct Arguments {
    /// Source files, folders, task files, or `-` for standard input
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Include the tests that lie in the folders
    #[arg(long)]
    tests: bool,
    /// Show only the functions of this name or glob, such as `sum`, `Queue.take` or `parse*`. It may be repeated
    #[arg(long = "function", value_name = "NAME", value_parser = globset::Glob::new)]
    functions: Vec<globset::Glob>,
    /// Show only the functions that are known to have an effect
    #[arg(long)]
    impure: bool,
    /// Show only the functions whose bound on time is worse than linear. With `--impure`, either will do
    #[arg(long)]
    superlinear: bool,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Under each row, say how it was derived or what left it unknown
    #[arg(long)]
    why: bool,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// A table per file
    #[default]
    #[value(alias = "table")]
    Pretty,
    /// One document
    Json,
}

pub fn run(arguments: &Arguments, uses_cache: bool) -> Result<u8> {
    let files::Listing { files: mut found, mut errors, .. } = files::find(&arguments.paths);
    let tests = found.extract_if(.., |it| !arguments.tests && files::is_unasked_test(it, &arguments.paths)).count();
    let mut inputs = Vec::new();
    for input in found.par_iter().map(Found::read).collect::<Vec<_>>() {
        input.map_or_else(|error| errors.push(error), |input| inputs.push(input));
    }
    let mut files = Vec::new();
    for functions in functions_of(&inputs, uses_cache) {
        functions.map_or_else(|error| errors.push(error), |functions| files.push(functions));
    }
    let mut closing = closing_line(&files);
    let (unmatched, shown) = arguments.narrow(&mut files);
    errors.extend(unmatched);
    closing.extend(shown.map(|shown| format!("{shown} shown")));
    closing.extend((tests > 0).then(|| format!("{} left out, which `--tests` includes", counted(tests, "test file"))));
    closing
        .extend((!arguments.why && files.iter().any(|it| !it.is_empty())).then(|| "`--why` gives the reasons".into()));
    errors.iter().for_each(output::complain);
    if errors.is_empty() || !files.is_empty() {
        output::print(|out| match arguments.format {
            Format::Pretty => {
                write_tables(out, &files, arguments.why).and_then(|()| writeln!(out, "{}", closing.join("; ")))
            }
            Format::Json => write_json(out, &files, &errors),
        })?;
    }
    Ok(if errors.is_empty() { 0 } else { 2 })
}

impl Arguments {
    /// Keeps the rows that were asked for. It gives an error for each name that matches none, and how many are left
    /// unless all were asked for.
    fn narrow(&self, files: &mut [Vec<Row>]) -> (Vec<Error>, Option<usize>) {
        let globs: Vec<_> = self.functions.iter().map(globset::Glob::compile_matcher).collect();
        // A method goes by its own name, and by its class's, too.
        let matches = |glob: &globset::GlobMatcher, row: &Row| {
            row.name().split('.').chain([row.name()]).any(|it| glob.is_match(it))
        };
        let unmatched = globs.iter().filter(|glob| !files.iter().flatten().any(|row| matches(glob, row))).map(|glob| {
            let (name, known) = (glob.glob().glob(), files.iter().flatten().map(Row::name));
            Error::new(format!("no function matches `{name}`")).suggest(name, known)
        });
        let (errors, by_trait) = (unmatched.collect(), self.impure || self.superlinear);
        let is_wanted = |row: &Row| {
            (globs.is_empty() || globs.iter().any(|glob| matches(glob, row)))
                && (!by_trait || (self.impure && row.is_impure) || (self.superlinear && row.is_superlinear))
        };
        files.iter_mut().for_each(|rows| rows.retain(is_wanted));
        (errors, (by_trait || !globs.is_empty()).then(|| files.iter().flatten().count()))
    }
}

/// The source files are analysed together, so that what they import is read once.
fn functions_of(inputs: &[Input], uses_cache: bool) -> Vec<Result<Vec<Row>>> {
    let sources: Vec<Arc<Source>> = inputs.iter().filter_map(Input::source).cloned().collect();
    let mut inferred = rows_of(&sources, uses_cache.then(Cache::open).flatten()).into_iter();
    let explain = |source: &Arc<Source>, failure| match failure {
        Failure::Syntax(error) => Error::at(source.place(error.range), error.message),
        Failure::Internal(failure) => Error::new(format!("{}: {failure}", source.path)),
    };
    let functions = |input: &Input| match &input.content {
        Content::Code { source, .. } => inferred.next().unwrap_or(Ok(Vec::new())).map_err(|it| explain(source, it)),
        Content::Task(task) => {
            let mut all = Vec::new();
            for source in task.code.iter().map(|&at| &task.artifacts[at].1) {
                match infer(std::slice::from_ref(source), &*input.loader).remove(0) {
                    Ok(functions) => all.extend(functions.iter().map(Row::of)),
                    // An artifact may be a fragment, or in another language.
                    Err(Failure::Syntax(_)) => {}
                    Err(failure) => return Err(explain(source, failure)),
                }
            }
            Ok(all)
        }
    };
    inputs.iter().map(functions).collect()
}

fn rows_of(sources: &[Arc<Source>], mut cache: Option<Cache<Vec<Row>>>) -> Vec<std::result::Result<Vec<Row>, Failure>> {
    let importer = Importer::default();
    let loader = Remembering::new(&importer, sources);
    let keys = if cache.is_some() { cache::keys(sources, &loader) } else { Vec::new() };
    let known = |(at, source): (usize, &Arc<Source>)| cache.as_ref()?.get(&source.path, &keys[at]).cloned().map(Ok);
    let mut all: Vec<_> = sources.iter().enumerate().map(known).collect();
    let (stale, sources): (Vec<usize>, Vec<_>) =
        sources.iter().cloned().enumerate().filter(|it| all[it.0].is_none()).unzip();
    for ((at, source), functions) in stale.into_iter().zip(&sources).zip(infer(&sources, &loader)) {
        let rows = all[at].insert(functions.map(|all| Vec::from_iter(all.iter().map(Row::of))));
        if let (Some(cache), Ok(rows)) = (&mut cache, rows) {
            cache.put(&source.path, &keys[at], rows.clone());
        }
    }
    cache.and_then(Cache::save);
    all.into_iter().flatten().collect()
}

fn write_tables(out: &mut dyn Write, files: &[Vec<Row>], why: bool) -> io::Result<()> {
    for functions in files.iter().filter(|functions| !functions.is_empty()) {
        let rows: Vec<[String; 6]> =
            [HEADING.map(String::from)].into_iter().chain(functions.iter().map(|it| it.cells.clone())).collect();
        let widths: [usize; 6] = std::array::from_fn(|column| {
            rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(WIDEST_CELL)
        });
        writeln!(out, "{}", plain(&functions[0].file))?;
        for (row, function) in rows.iter().zip([None].into_iter().chain(functions.iter().map(Some))) {
            let cells: Vec<String> = row.iter().zip(widths).map(|(text, width)| format!("{text:width$}")).collect();
            writeln!(out, "  {}", cells.join("  ").trim_end())?;
            for reason in function.iter().filter(|_| why).flat_map(|it| &it.reasons) {
                writeln!(out, "  {:indent$}  {reason}", "", indent = widths[0] + 2)?;
            }
        }
        writeln!(out)?;
    }
    Ok(())
}

fn closing_line(files: &[Vec<Row>]) -> Vec<String> {
    let [effects, time, space] =
        [2, 4, 5].map(|at| files.iter().flatten().filter(|it| it.cells[at] != UNKNOWN).count());
    let (functions, files) = (counted(files.iter().flatten().count(), "function"), counted(files.len(), "file"));
    vec![format!("{functions} in {files}: effects decided for {effects}, time for {time}, space for {space}")]
}

fn write_json(out: &mut dyn Write, files: &[Vec<Row>], errors: &[Error]) -> io::Result<()> {
    let mut document =
        json!({ "version": 1, "functions": Vec::from_iter(files.iter().flatten().map(|row| &row.json)) });
    if !errors.is_empty() {
        document["errors"] = errors.iter().map(ToString::to_string).collect();
    }
    writeln!(out, "{document:#}")
}
