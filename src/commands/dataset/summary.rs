//! What the lines of a run come to: pass@k, and totals by constraint.

use std::collections::BTreeMap;
use std::io::{self, Write};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::formats::review::write_table;
use crate::formats::text::{counted, plain};

const STATUSES: [&str; 4] = ["proved", "tested", "violated", "unknown"];
const USUAL_K: [usize; 4] = [1, 5, 10, 100];

/// All that a line depends on, besides its sample and its problem.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Run {
    bbcheck: String,
    seed: u64,
    /// A hash.
    spec: String,
}

impl Run {
    pub fn new(seed: u64, spec: String) -> Self {
        Self { bbcheck: env!("CARGO_PKG_VERSION").into(), seed, spec }
    }
}

#[derive(Default)]
pub struct Summary {
    run: Option<Run>,
    /// For each problem, how many samples it has and how many of them pass.
    tasks: BTreeMap<String, (usize, usize)>,
    samples: usize,
    passed: usize,
    undecided: usize,
    /// Those of the undecided that could not be judged at all.
    errors: usize,
    failures: BTreeMap<String, usize>,
    /// In billionths, so that the sum does not depend on the order.
    scores: u64,
    constraints: IndexMap<String, [usize; 4]>,
}

/// The chance that `k` of `count` samples, drawn without replacement, hold one of the `passed`.
fn pass_at(k: usize, count: usize, passed: usize) -> f64 {
    1.0 - (0..k).map(|drawn| (count - passed).saturating_sub(drawn) as f64 / (count - drawn) as f64).product::<f64>()
}

impl Summary {
    /// One that takes the lines of this run alone. The default takes those of the first that it is given.
    pub fn of(run: Run) -> Self {
        Self { run: Some(run), ..Self::default() }
    }

    /// The error says why the line does not belong with the others.
    pub fn add(&mut self, line: &Value) -> Result<(), &'static str> {
        let run = Run::deserialize(&line["run"]).map_err(|_| "it is no result of `judge` on a data set")?;
        if *self.run.get_or_insert_with(|| run.clone()) != run {
            return Err("it comes from another spec, seed or version of bbcheck");
        }
        let has_passed = usize::from(line["passed"] == true);
        if let Some(id) = super::problem::id_of(&json!({ "task_id": line["task_id"] })) {
            let task = self.tasks.entry(id).or_default();
            *task = (task.0 + 1, task.1 + has_passed);
        }
        self.samples += 1;
        self.passed += has_passed;
        self.undecided += usize::from(line["passed"].is_null());
        self.errors += usize::from(line["score"].is_null());
        self.scores += (1e9 * line["score"].as_f64().unwrap_or_default()).round() as u64;
        line["failure"].as_str().into_iter().for_each(|kind| *self.failures.entry(kind.into()).or_default() += 1);
        for (id, status) in line["constraints"].as_object().into_iter().flatten().filter(|_| !line["score"].is_null()) {
            let counts = self.constraints.entry(id.clone()).or_default();
            STATUSES.iter().position(|word| status == word).into_iter().for_each(|at| counts[at] += 1);
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.samples == 0
    }

    pub fn has_task(&self, id: &str) -> bool {
        self.tasks.contains_key(id)
    }

    pub fn exit_status(&self) -> u8 {
        let any = |status: usize| self.constraints.values().any(|counts| counts[status] > 0);
        [(self.errors > 0, 2), (any(2), 1), (any(3), 3)].iter().find(|it| it.0).map_or(0, |it| it.1)
    }

    /// A `k` is left out if some problem has fewer samples, as there is then no unbiased estimate.
    fn rates(&self, asked: &[usize]) -> Vec<(String, f64)> {
        let fewest = self.tasks.values().map(|task| task.0).min().unwrap_or(0);
        let mean = |k: usize| {
            self.tasks.values().map(|task| pass_at(k, task.0, task.1)).sum::<f64>() / self.tasks.len() as f64
        };
        let all = if asked.is_empty() { &USUAL_K } else { asked };
        all.iter().filter(|k| (1..=fewest).contains(k)).map(|k| (format!("pass@{k}"), mean(*k))).collect()
    }

    fn mean_score(&self) -> Option<f64> {
        (self.samples > self.errors).then(|| self.scores as f64 / 1e9 / (self.samples - self.errors) as f64)
    }

    pub fn to_json(&self, k: &[usize]) -> Value {
        let mut json = json!({ "version": 1 });
        let totals = |counts: &[usize; 4]| Value::from_iter(STATUSES.into_iter().zip(*counts));
        let rest = json!({
            "problems": self.tasks.len(), "samples": self.samples, "passed": self.passed,
            "failed": self.samples - self.passed - self.undecided, "undecided": self.undecided, "errors": self.errors,
            "failures": self.failures, "score": self.mean_score(),
            "constraints": Value::from_iter(self.constraints.iter().map(|(id, counts)| (id, totals(counts)))),
        });
        for part in [json!(self.run), Value::from_iter(self.rates(k)), rest] {
            part.as_object().into_iter().flatten().for_each(|(key, value)| json[key] = value.clone());
        }
        json
    }

    pub fn write(&self, out: &mut dyn Write, k: &[usize], colour: bool) -> io::Result<()> {
        let heading = ["constraint"].into_iter().chain(STATUSES).map(str::to_owned).collect();
        let row = |(id, counts): (&String, &[usize; 4])| {
            [id.clone()].into_iter().chain(counts.map(|it| it.to_string())).collect()
        };
        if !self.constraints.is_empty() {
            write_table(out, &Vec::from_iter([heading].into_iter().chain(self.constraints.iter().map(row))), colour)?;
            writeln!(out)?;
        }
        let kinds =
            Vec::from_iter(self.failures.iter().map(|(kind, count)| format!("{count} {}", plain(kind)))).join(", ");
        let kinds = if kinds.is_empty() { kinds } else { format!(" ({kinds})") };
        let errors = if self.errors > 0 { format!(" ({} not judged)", self.errors) } else { String::new() };
        let (samples, problems) = (counted(self.samples, "sample"), counted(self.tasks.len(), "problem"));
        let failed = self.samples - self.passed - self.undecided;
        writeln!(
            out,
            "{samples} of {problems}: {} passed, {failed} failed{kinds}, {} undecided{errors}",
            self.passed, self.undecided
        )?;
        let rates = self.rates(k);
        let missing = k.iter().filter(|k| rates.iter().all(|it| it.0 != format!("pass@{k}")));
        let missing = missing.map(|k| format!("no pass@{k}, as a problem has fewer samples"));
        let figures = rates.iter().map(|(name, rate)| format!("{name} {:.1}%", 100.0 * rate)).chain(missing);
        let figures: Vec<String> =
            figures.chain(self.mean_score().map(|score| format!("mean score {score:.3}"))).collect();
        if figures.is_empty() { Ok(()) } else { writeln!(out, "{}", figures.join(", ")) }
    }
}

#[cfg(test)]
mod tests {
    use super::pass_at;

    #[test]
    fn the_estimate_is_the_share_of_draws_that_hold_a_pass() {
        for (count, passed, k) in (1..=7).flat_map(|n| (0..=n).flat_map(move |c| (1..=n).map(move |k| (n, c, k)))) {
            let draws: Vec<u32> = (0..1_u32 << count).filter(|set| set.count_ones() as usize == k).collect();
            let lucky = draws.iter().filter(|set| *set & ((1 << passed) - 1) != 0).count();
            assert!(
                (pass_at(k, count, passed) - lucky as f64 / draws.len() as f64).abs() < 1e-12,
                "{count} {passed} {k}"
            );
        }
    }
}
