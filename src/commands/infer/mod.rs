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
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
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
    let files::Listing { files: found, mut errors, .. } = files::find(&arguments.paths);
    let mut inputs = Vec::new();
    for input in found.par_iter().map(Found::read).collect::<Vec<_>>() {
        input.map_or_else(|error| errors.push(error), |input| inputs.push(input));
    }
    let mut files = Vec::new();
    for functions in functions_of(&inputs, uses_cache) {
        functions.map_or_else(|error| errors.push(error), |functions| files.push(functions));
    }
    errors.iter().for_each(output::complain);
    if errors.is_empty() || !files.is_empty() {
        output::print(|out| match arguments.format {
            Format::Pretty => write_tables(out, &files, arguments.why),
            Format::Json => write_json(out, &files, &errors),
        })?;
    }
    Ok(if errors.is_empty() { 0 } else { 2 })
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
    let count = files.iter().flatten().count();
    let [effects, time, space] =
        [2, 4, 5].map(|at| files.iter().flatten().filter(|it| it.cells[at] != UNKNOWN).count());
    writeln!(
        out,
        "{} in {}: effects decided for {effects}, time for {time}, space for {space}{}",
        counted(count, "function"),
        counted(files.len(), "file"),
        if why || count == 0 { "" } else { "; `--why` gives the reasons" }
    )
}

fn write_json(out: &mut dyn Write, files: &[Vec<Row>], errors: &[Error]) -> io::Result<()> {
    let mut document =
        json!({ "version": 1, "functions": Vec::from_iter(files.iter().flatten().map(|row| &row.json)) });
    if !errors.is_empty() {
        document["errors"] = errors.iter().map(ToString::to_string).collect();
    }
    writeln!(out, "{document:#}")
}
