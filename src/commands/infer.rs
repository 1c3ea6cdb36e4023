//! `bbcheck infer`

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;
use serde_json::{Value, json};

use super::output;
use crate::base::complexity::Bound;
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::formats::text::{counted, plain};
use crate::frontend::input::{Content, Input};
use crate::rules::infer::{Estimate, Failure, Inferred, PassCount, infer};
use crate::rules::{Cause, CheckResult};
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

pub fn run(arguments: &Arguments) -> Result<u8> {
    let files::Listing { files: found, mut errors, .. } = files::find(&arguments.paths);
    let mut inputs = Vec::new();
    for input in found.par_iter().map(Found::read).collect::<Vec<_>>() {
        input.map_or_else(|error| errors.push(error), |input| inputs.push(input));
    }
    let mut files = Vec::new();
    for functions in functions_of(&inputs) {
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
fn functions_of(inputs: &[Input]) -> Vec<Result<Vec<Inferred>>> {
    let code =
        |input: &Input| if let Content::Code { source, .. } = &input.content { Some(source.clone()) } else { None };
    let sources: Vec<Arc<Source>> = inputs.iter().filter_map(code).collect();
    let mut inferred = infer(&sources, &Importer::default()).into_iter();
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
                    Ok(functions) => all.extend(functions),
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

fn position(function: &Inferred) -> (String, crate::base::source::Position) {
    let place = function.place.in_file();
    (place.source.path.clone(), place.source.position(place.range.start))
}

fn cell<T: ToString>(estimate: &Estimate<T>) -> String {
    match &estimate.value {
        Some(value) if estimate.is_tight => value.to_string(),
        Some(value) => format!("≤ {}", value.to_string()),
        None => "unknown".into(),
    }
}

fn reasons(function: &Inferred) -> Vec<(&'static str, String)> {
    let mut lines: Vec<_> = function.main.iter().map(|main| ("n", format!("the size of `{main}`"))).collect();
    for (_, decision) in &function.effects {
        if let CheckResult::Violated(findings) = decision {
            lines.extend(findings.first().map(|finding| ("effects", finding.message.clone())));
        }
    }
    lines.extend(function.open_effect().map(|reason| ("effects", reason.to_owned())));
    if !function.given.is_empty() {
        lines.push(("runs", format!("`{}`, from its caller, as one step a call", function.given.join("`, `"))));
    }
    let costs =
        [("passes", &function.passes.reason), ("time", &function.time.reason), ("space", &function.space.reason)];
    lines.extend(costs.map(|(topic, reason)| (topic, reason.clone())));
    lines.dedup_by(|later, earlier| later.1 == earlier.1);
    lines
}

fn write_tables(out: &mut dyn Write, files: &[Vec<Inferred>], why: bool) -> io::Result<()> {
    for functions in files.iter().filter(|functions| !functions.is_empty()) {
        let row = |function: &Inferred| {
            let (line, name) = (position(function).1.line.to_string(), plain(&function.name));
            let [time, space] = [&function.time, &function.space].map(|bound| plain(&cell(bound)));
            [line, name, function.effects_in_words(), cell(&function.passes), time, space]
        };
        let heading = ["line", "function", "effects", "passes", "time", "space"].map(String::from);
        let rows: Vec<[String; 6]> = [heading].into_iter().chain(functions.iter().map(row)).collect();
        let widths: [usize; 6] = std::array::from_fn(|column| {
            rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(WIDEST_CELL)
        });
        writeln!(out, "{}", plain(&position(&functions[0]).0))?;
        for (row, function) in rows.iter().zip([None].into_iter().chain(functions.iter().map(Some))) {
            let cells: Vec<String> = row.iter().zip(widths).map(|(text, width)| format!("{text:width$}")).collect();
            writeln!(out, "  {}", cells.join("  ").trim_end())?;
            for (topic, reason) in function.filter(|_| why).map(reasons).unwrap_or_default() {
                writeln!(out, "  {:indent$}  {topic}: {}", "", plain(&reason), indent = widths[0] + 2)?;
            }
        }
        writeln!(out)?;
    }
    let count = |test: fn(&Inferred) -> bool| files.iter().flatten().filter(|function| test(function)).count();
    writeln!(
        out,
        "{} in {}: effects decided for {}, time for {}, space for {}{}",
        counted(count(|_| true), "function"),
        counted(files.len(), "file"),
        count(|function| function.effects_in_words() != "unknown"),
        count(|function| function.time.value.is_some()),
        count(|function| function.space.value.is_some()),
        if why || count(|_| true) == 0 { "" } else { "; `--why` gives the reasons" }
    )
}

fn write_json(out: &mut dyn Write, files: &[Vec<Inferred>], errors: &[Error]) -> io::Result<()> {
    let estimate = |bound: Option<Value>, is_tight: bool, reason: &str| json!({ "bound": bound, "tight": is_tight, "reason": reason });
    let growth =
        |it: &Estimate<Bound>| estimate(it.value.as_ref().map(|it| it.to_string().into()), it.is_tight, &it.reason);
    let effect = |(check, decision): &(&str, CheckResult), given: &[String]| {
        let reason = decision.findings().first().map_or(decision.reason(), |finding| &finding.message);
        let mut entry = json!({ "status": decision.status(), "reason": reason });
        if let Some(cause) = decision.cause() {
            entry["cause"] = json!(cause);
        }
        if decision.cause() == Some(Cause::SuppliedCode) {
            entry["given"] = json!(given);
        }
        (check.to_string(), entry)
    };
    let function = |function: &Inferred| {
        let (file, start) = position(function);
        let passes = function.passes.value.map(|count| match count {
            PassCount::AtMost(count) => count.into(),
            PassCount::Unlimited => count.to_string().into(),
        });
        json!({
            "name": function.name, "file": file, "line": start.line, "column": start.column, "n": function.main,
            "effects": Value::Object(function.effects.iter().map(|it| effect(it, &function.given)).collect()),
            "passes": estimate(passes, function.passes.is_tight, &function.passes.reason),
            "time": growth(&function.time),
            "space": growth(&function.space),
        })
    };
    let mut document = json!({ "version": 1, "functions": files.iter().flatten().map(function).collect::<Vec<_>>() });
    if !errors.is_empty() {
        document["errors"] = errors.iter().map(ToString::to_string).collect();
    }
    writeln!(out, "{document:#}")
}
