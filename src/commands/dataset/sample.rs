//! The samples of a data set, one at a time, and the code of each.

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::{Map, Value};

use super::problem::{self, Problem};
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::frontend::input;
use crate::workspace::files::{Disk, Files, Found, Line, is_json_name};

/// The fields that may continue a prompt, and those that may hold a whole program. The first come first, as a
/// data set may keep its own answer in one of the others.
const COMPLETIONS: [&str; 2] = ["completion", "generation"];
const SOLUTIONS: [&str; 2] = ["solution", "code"];

pub struct Sample {
    pub file: Arc<str>,
    pub line: usize,
    /// How much of the file it takes.
    pub bytes: usize,
    pub record: Result<Value>,
}

/// The files among these paths, with those that lie directly in a folder. MultiPL-E keeps its results beside its samples.
pub fn files(paths: &[PathBuf]) -> Vec<PathBuf> {
    let holds_samples = |path: &PathBuf| is_json_name(path) && !path.to_string_lossy().contains(".results.json");
    let within = |path: &PathBuf| match path.is_dir() {
        true => Disk.list(path).into_iter().filter(holds_samples).collect(),
        false => vec![path.clone()],
    };
    paths.iter().flat_map(within).collect()
}

/// Every record of a file, which has one on each line or is one JSON document.
pub fn records(path: PathBuf) -> impl Iterator<Item = Sample> + Send {
    let opened = Found { path: path.clone(), named: true }.open_batch();
    let file: Arc<str> = opened.as_ref().map_or_else(|_| path.to_string_lossy().into(), |batch| (&*batch.path).into());
    let unread =
        opened.as_ref().err().map(|error| Sample { file: file.clone(), line: 0, bytes: 0, record: Err(error.clone()) });
    let of_line = move |line: Line| {
        let (number, mut bytes, file) = (line.number, line.bytes, file.clone());
        let all = match line.json() {
            Ok(Value::Array(items)) => items.into_iter().map(Ok).collect(),
            other => vec![other],
        };
        let checked =
            |record: Value| if record.is_object() { Ok(record) } else { Err(Error::new("it is not a JSON object")) };
        all.into_iter().map(move |it| Sample {
            file: file.clone(),
            line: number,
            bytes: std::mem::take(&mut bytes),
            record: it.and_then(checked),
        })
    };
    unread.into_iter().chain(opened.into_iter().flat_map(|batch| batch.taking_documents()).flat_map(of_line))
}

/// The same, with a sample for each of a record's `completions`.
pub fn samples(path: PathBuf) -> impl Iterator<Item = Sample> + Send {
    records(path).flat_map(|mut sample| {
        let Some(fields) = sample
            .record
            .as_mut()
            .ok()
            .and_then(Value::as_object_mut)
            .filter(|it| it.get("completions").is_some_and(Value::is_array))
        else {
            return vec![sample];
        };
        let (all, fields) = (fields.shift_remove("completions").unwrap_or_default(), fields.clone());
        let one = |(at, completion): (usize, &Value)| {
            let own = [("completion".to_owned(), completion.clone()), ("completion_id".to_owned(), at.into())];
            let record = Ok(Value::Object(fields.clone().into_iter().chain(own).collect::<Map<_, _>>()));
            Sample {
                file: sample.file.clone(),
                line: sample.line,
                bytes: if at == 0 { sample.bytes } else { 0 },
                record,
            }
        };
        all.as_array().into_iter().flatten().enumerate().map(one).collect()
    })
}

/// Whether the first record of these files brings its own tests, and is no record of a batch.
pub fn bring_problems(paths: &[PathBuf]) -> bool {
    let first = files(paths).into_iter().next().filter(|path| path.is_file() && is_json_name(path));
    let record = first.and_then(|path| records(path).next()?.record.ok());
    record.is_some_and(|it| {
        problem::has_tests(&it)
            && ["completions", "completion", "generation", "solution"].iter().any(|field| !it[field].is_null())
    })
}

/// The program that a sample stands for. It is empty if the model gave nothing.
pub fn code(record: &Value, problem: &Problem) -> Result<Arc<Source>> {
    let given = |field: &&str| record.get(field).is_some_and(|value| !value.is_null());
    let Some(field) = COMPLETIONS.into_iter().chain(SOLUTIONS).find(given) else {
        return match SOLUTIONS.iter().chain(&COMPLETIONS).any(|field| record.get(field).is_some()) {
            true => Ok(problem.source("", "")),
            false => Err(Error::new("it has no `completion`, `solution` or `code`")),
        };
    };
    let text = record[field].as_str().ok_or_else(|| Error::new(format!("its `{field}` is not a text")))?;
    let own = problem.source("", text);
    if SOLUTIONS.contains(&field) || text.trim().is_empty() {
        return Ok(input::without_fences(&own));
    }
    let joined = problem.source("", &format!("{}{text}", problem.prompt));
    let unfenced = input::without_fences(&own);
    // A chat model answers in Markdown, with the whole function.
    let is_answer = !Arc::ptr_eq(&unfenced, &own) && crate::frontend::parse::parse_unresolved(&joined).is_err();
    Ok(if is_answer { unfenced } else { joined })
}
