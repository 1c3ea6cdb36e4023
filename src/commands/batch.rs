//! Checks the records of a batch on all cores, and prints them in order, in constant memory.

use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex};

use indicatif::{ProgressBar, ProgressStyle};
use rustc_hash::FxHashMap;

use super::printer::Printer;
use crate::base::error::{Error, Result};
use crate::base::threads::lock;
use crate::check::{Spec, check};
use crate::verdict::report::Report;
use crate::workspace::files::{Batch, Line, RecordSpec};
use crate::workspace::project::{Checker, Purpose};

/// How many finished records may wait behind a slow one.
const MAX_WAITING: usize = 256;
const MAX_CACHED_SPECS: usize = 64;

struct Done {
    line: usize,
    bytes: usize,
    name: String,
    report: Report,
}

struct Queue<'a> {
    printer: &'a mut Printer,
    next: usize,
    waiting: BTreeMap<usize, Done>,
}

pub fn run(batch: Batch, job: Checker, printer: &mut Printer) {
    let progress = batch.bytes.map_or_else(ProgressBar::no_length, ProgressBar::new);
    let template =
        if batch.bytes.is_some() { "{wide_bar} {msg} records, {eta} left" } else { "{spinner} {msg} records" };
    progress.set_style(ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()));
    let path = batch.path.clone();
    let (lines, specs) = (Mutex::new(batch.enumerate()), Mutex::default());
    let (queue, has_room) = (Mutex::new(Queue { printer, next: 0, waiting: BTreeMap::new() }), Condvar::new());
    rayon::broadcast(|_| {
        loop {
            let waited = has_room.wait_while(lock(&queue), |queue| queue.waiting.len() >= MAX_WAITING);
            if waited.map_or(true, |queue| queue.printer.is_closed()) {
                break;
            }
            let Some((position, line)) = lock(&lines).next() else { break };
            let done = check_line(line, &path, job, &specs);
            let queue = &mut *lock(&queue);
            queue.waiting.insert(position, done);
            while let Some(done) = queue.waiting.remove(&queue.next) {
                queue.next += 1;
                progress.suspend(|| queue.printer.record(&done.report, done.line, &done.name));
                progress.set_message(queue.next.to_string());
                progress.inc(done.bytes as u64);
            }
            has_room.notify_all();
        }
    });
    progress.finish_and_clear();
    let queue = &mut *lock(&queue);
    if queue.printer.is_closed() {
        queue.printer.note_unchecked();
    } else if queue.next == 0 {
        queue
            .printer
            .report(&Report { errors: vec![Error::new(format!("{path} holds no record"))], ..Report::default() });
    }
}

fn check_line(line: Line, path: &str, job: Checker, specs: &Mutex<FxHashMap<RecordSpec, Result<Spec>>>) -> Done {
    let (number, bytes) = (line.number, line.bytes);
    let (name, record) = line.read(path);
    let checked = record.and_then(|record| {
        let own = record.spec.map(|spec| cached(spec, specs)).transpose()?;
        let spec = own.as_ref().or(job.spec);
        if spec.is_none() && matches!(job.purpose, Purpose::Judge) {
            return Err(Error::new("there is no spec to judge against").help("give one with `--spec`"));
        }
        Ok(check(&[record.input], spec, job.options))
    });
    let mut report = checked.unwrap_or_else(Report::of_error);
    for error in &mut report.errors {
        *error = Error::new(format!("{path}:{number}: cannot check this record: {error}"));
    }
    Done { line: number, bytes, name, report }
}

fn cached(wanted: RecordSpec, specs: &Mutex<FxHashMap<RecordSpec, Result<Spec>>>) -> Result<Spec> {
    if let Some(spec) = lock(specs).get(&wanted) {
        return spec.clone();
    }
    let spec = match &wanted {
        RecordSpec::Text(text) => Spec::parse("its spec", text),
        RecordSpec::Path(path) => Spec::read(path),
    };
    let mut specs = lock(specs);
    if specs.len() == MAX_CACHED_SPECS {
        specs.clear();
    }
    specs.insert(wanted, spec.clone());
    spec
}
