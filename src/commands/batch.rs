//! Checks the records of a batch on all cores, and prints them in order, in constant memory.

use std::collections::BTreeMap;
use std::hash::Hash;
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
const MAX_WAITING: usize = 2048;
const MAX_CACHED_SPECS: usize = 64;

struct Done {
    line: usize,
    bytes: usize,
    name: String,
    report: Report,
}

struct Queue<Output, Emit> {
    emit: Emit,
    is_open: bool,
    next: usize,
    waiting: BTreeMap<usize, Output>,
}

/// Works on items on all threads, and hands each result to `emit` as soon as those before it are done, with their count.
/// It stops when `emit` gives false, and says whether it got to the end.
pub fn in_order<Item, Output: Send>(
    items: impl Iterator<Item = Item> + Send,
    work: impl Fn(Item) -> Output + Sync,
    emit: impl FnMut(Output, usize) -> bool + Send,
) -> bool {
    let (items, has_room) = (Mutex::new(items.enumerate()), Condvar::new());
    let queue = Mutex::new(Queue { emit, is_open: true, next: 0, waiting: BTreeMap::new() });
    rayon::broadcast(|_| {
        loop {
            let waited = has_room.wait_while(lock(&queue), |queue| queue.is_open && queue.waiting.len() >= MAX_WAITING);
            if !waited.is_ok_and(|queue| queue.is_open) {
                break;
            }
            let Some((position, item)) = lock(&items).next() else { break };
            let output = work(item);
            let queue = &mut *lock(&queue);
            queue.waiting.insert(position, output);
            while let Some(output) = queue.waiting.remove(&queue.next).filter(|_| queue.is_open) {
                queue.next += 1;
                queue.is_open = (queue.emit)(output, queue.next);
            }
            has_room.notify_all();
        }
    });
    lock(&queue).is_open
}

/// A bar for this many bytes of records. Its message is to be their count.
pub fn progress(bytes: Option<u64>) -> ProgressBar {
    let template = if bytes.is_some() { "{wide_bar} {msg} records, {eta} left" } else { "{spinner} {msg} records" };
    let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    bytes.map_or_else(ProgressBar::no_length, ProgressBar::new).with_style(style)
}

pub fn run(batch: Batch, job: Checker, printer: &mut Printer) {
    let (progress, path, specs, mut is_empty) = (progress(batch.bytes), batch.path.clone(), Specs::default(), true);
    let print = |done: Done, count: usize| {
        is_empty = false;
        progress.suspend(|| printer.record(&done.report, done.line, &done.name));
        progress.set_message(count.to_string());
        progress.inc(done.bytes as u64);
        !printer.is_closed()
    };
    let is_whole = in_order(batch, |line| check_line(line, &path, job, &specs), print);
    progress.finish_and_clear();
    if !is_whole {
        printer.note_unchecked();
    } else if is_empty {
        printer.report(&Report { errors: vec![Error::new(format!("{path} holds no record"))], ..Report::default() });
    }
}

fn check_line(line: Line, path: &str, job: Checker, specs: &Specs<RecordSpec>) -> Done {
    let (number, bytes) = (line.number, line.bytes);
    let (name, record) = line.read(path);
    let checked = record.and_then(|record| {
        let read = |wanted: &RecordSpec| match wanted {
            RecordSpec::Text(text) => Spec::parse("its spec", text),
            RecordSpec::Path(path) => Spec::read(path),
        };
        let own = record.spec.map(|spec| specs.get(spec.clone(), || read(&spec))).transpose()?;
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

/// The specs that recent records have had.
pub struct Specs<Key>(Mutex<FxHashMap<Key, Result<Spec>>>);

impl<Key> Default for Specs<Key> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<Key: Eq + Hash> Specs<Key> {
    pub fn get(&self, key: Key, read: impl FnOnce() -> Result<Spec>) -> Result<Spec> {
        if let Some(spec) = lock(&self.0).get(&key) {
            return spec.clone();
        }
        let (spec, mut specs) = (read(), lock(&self.0));
        if specs.len() == MAX_CACHED_SPECS {
            specs.clear();
        }
        specs.insert(key, spec.clone());
        spec
    }
}
