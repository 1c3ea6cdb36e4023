//! Reads the code of installed packages, for the checks that a call into one has left open.
//!
//! Most candidates never need it, and one large package would leave nothing to be proved of any. So it is a second try.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use super::{Case, Cause, CheckResult, Decided};
use crate::base::error::Result;
use crate::base::source::{FileSettings, Loader, Source};
use crate::frontend::module_index::{Follow, ModuleIndex, Record};
use crate::frontend::parse;

/// How much text the packages of one candidate may have.
const MOST_BYTES: usize = 1 << 20;

struct WithPackages<'a> {
    case: &'a Case<'a>,
    limit: usize,
    /// The text that it has given, once for each import.
    bytes: AtomicUsize,
    /// It is not known which of the builds of some package runs.
    is_unclear: AtomicBool,
}

impl WithPackages<'_> {
    fn installed(&self, importer: &Source, specifier: &str) -> Option<Arc<Source>> {
        let Case { spec, loader, .. } = self.case;
        let is_assumed = spec.assume.iter().any(|it| it.import().is_some_and(|(module, _)| module == specifier));
        (!is_assumed && !specifier.starts_with('.') && self.bytes.load(Relaxed) <= self.limit).then_some(())?;
        let load = |is_required| {
            loader.load_outside(importer, specifier, is_required).filter(|it| !it.path.ends_with(".json"))
        };
        match (load(false), load(true)) {
            (Some(imported), Some(required)) if imported.path != required.path => {
                let chosen = is_required(importer, specifier, &loader.settings(importer));
                self.is_unclear.fetch_or(chosen.is_none(), Relaxed);
                Some(if chosen? { required } else { imported })
            }
            (imported, required) => imported.or(required),
        }
    }
}

/// Whether a file loads a module by `require`, unless it may do so in either way.
fn is_required(importer: &Source, specifier: &str, settings: &FileSettings) -> Option<bool> {
    let (record, specifier) =
        (Record::of(importer, &parse::parse(importer).ok()?, settings), swc_atoms::Atom::from(specifier));
    let declared = record.requests.contains(&specifier).then_some(settings.requires_imports);
    let has_import = !record.dynamic_imports.is_empty();
    let called = (!has_import || !importer.text.contains("require")).then_some(!has_import);
    let mut ways = declared.into_iter().chain(record.late_requests.contains(&specifier).then_some(called));
    ways.next()?.filter(|first| ways.all(|other| other == Some(*first)))
}

impl Loader for WithPackages<'_> {
    fn load(&self, importer: &Source, specifier: &str) -> Option<Result<Arc<Source>>> {
        let found =
            self.case.loader.load(importer, specifier).or_else(|| self.installed(importer, specifier).map(Ok))?;
        let size = found.as_ref().ok().filter(|it| self.settings(it).is_installed).map_or(0, |it| it.text.len());
        (size == 0 || self.bytes.fetch_add(size, Relaxed) <= self.limit).then_some(found)
    }

    fn settings(&self, file: &Source) -> FileSettings {
        self.case.loader.settings(file)
    }
}

/// The cases are of one file, and `decided` has what is known of them so far.
pub fn decide_with_their_code(cases: &[Case], decided: &mut [Decided], decide: impl Fn(&[Case]) -> Vec<Decided>) {
    let is_open = |it: &Decided| it.results.iter().flatten().any(|result| result.cause() == Some(Cause::UnseenCode));
    let (cases, open): (Vec<&Case>, Vec<&mut Decided>) = cases.iter().zip(decided).filter(|it| is_open(it.1)).unzip();
    let Some(&case) = cases.first() else { return };
    let trial = WithPackages { case, limit: MOST_BYTES, bytes: 0.into(), is_unclear: false.into() };
    ModuleIndex::new(Follow::Code).add(case.source, case.parsed, &trial);
    if !(1..=MOST_BYTES).contains(&trial.bytes.load(Relaxed)) || trial.is_unclear.load(Relaxed) {
        return;
    }
    let loader = WithPackages { limit: usize::MAX, ..trial };
    let again = decide(&Vec::from_iter(cases.into_iter().map(|case| Case { loader: &loader, ..*case })));
    for (first, second) in open.into_iter().zip(again) {
        for (own, other) in first.results.iter_mut().flatten().zip(second.results.into_iter().flatten()) {
            if own.cause().is_some() && other.cause().is_none() {
                if matches!(other, CheckResult::Proved(_)) {
                    let more: Vec<String> =
                        second.assumes.iter().filter(|it| !first.assumes.contains(it)).cloned().collect();
                    first.assumes.extend(more);
                }
                *own = other;
            }
        }
    }
}
