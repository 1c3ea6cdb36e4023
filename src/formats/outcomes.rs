//! The tables of rows by candidates: what each gives on the examples and on the chosen inputs.

use indexmap::IndexMap;

use super::text::counted;
use crate::verdict::report::{Candidate, Outcome, Report};

/// A longer table leaves out the examples that every candidate passes, and then those that do not fit.
const MAX_ROWS: usize = 40;

/// The candidates that faced the same calls.
pub struct Table<'r> {
    pub candidates: Vec<&'r Candidate>,
    pub rows: Vec<Row<'r>>,
    left_out: usize,
}

pub struct Row<'r> {
    pub id: &'r str,
    pub args: String,
    /// What the spec asks for, if that is the same for all.
    pub expected: Option<&'r str>,
    /// One for each candidate.
    pub cells: Vec<&'r Outcome>,
}

/// Whether the user chose an input. A batch has tables only then.
pub fn are_asked_for(report: &Report) -> bool {
    report.candidates.iter().flat_map(|candidate| &candidate.outcomes).any(|outcome| outcome.is_chosen)
}

pub fn tables(report: &Report) -> Vec<Table<'_>> {
    let mut groups: IndexMap<Vec<(&str, &[String])>, Vec<&Candidate>> = IndexMap::new();
    for candidate in report.candidates.iter().filter(|candidate| !candidate.outcomes.is_empty()) {
        groups.entry(candidate.outcomes.iter().map(|it| (&*it.id, &*it.args)).collect()).or_default().push(candidate);
    }
    groups.into_values().map(Table::of).collect()
}

impl<'r> Table<'r> {
    fn of(candidates: Vec<&'r Candidate>) -> Self {
        let (total, mut rows, mut shown) = (candidates[0].outcomes.len(), Vec::new(), 0);
        for (at, call) in candidates[0].outcomes.iter().enumerate() {
            let cells: Vec<&Outcome> = candidates.iter().map(|candidate| &candidate.outcomes[at]).collect();
            if total > MAX_ROWS && !call.is_chosen {
                if shown == MAX_ROWS || cells.iter().all(|cell| cell.passed == Some(true)) {
                    continue;
                }
                shown += 1;
            }
            let mut asked = cells.iter().filter_map(|cell| cell.expected.as_deref());
            let expected = asked.next().filter(|first| asked.all(|other| other == *first));
            rows.push(Row { id: &call.id, args: call.args.join(", "), expected, cells });
        }
        Self { left_out: total - rows.len(), candidates, rows }
    }

    /// The sentences under the table: why a call has no mark, and what was left out. `name` prints an id or a name, and
    /// `prose` a reason.
    pub fn notes(&self, name: &dyn Fn(&str) -> String, prose: &dyn Fn(&str) -> String) -> Vec<String> {
        let mut notes = Vec::new();
        let mut rows_of: IndexMap<(&str, Vec<&str>), Vec<&str>> = IndexMap::new();
        for row in &self.rows {
            let mut names_of: IndexMap<&str, Vec<&str>> = IndexMap::new();
            for (cell, candidate) in row.cells.iter().zip(&self.candidates) {
                cell.reason.iter().for_each(|reason| names_of.entry(reason).or_default().push(&candidate.name));
            }
            names_of.into_iter().for_each(|key| rows_of.entry(key).or_default().push(row.id));
        }
        let listed = |words: &[&str]| words.iter().map(|word| name(word)).collect::<Vec<_>>().join(", ");
        for ((reason, names), ids) in rows_of {
            let whose =
                if names.len() < self.candidates.len() { format!(" for {}", listed(&names)) } else { "".into() };
            notes.push(format!("Not judged on {}{whose}: {}.", listed(&ids), prose(reason)));
        }
        if self.left_out > 0 {
            notes.push(format!("{} not shown; `--format json` has them all.", counted(self.left_out, "example")));
        }
        notes
    }
}

impl Row<'_> {
    /// What the spec asks of this candidate, if it fails and the row does not say.
    pub fn own_expectation<'c>(&self, cell: &'c Outcome) -> Option<&'c str> {
        cell.expected.as_deref().filter(|_| self.expected.is_none() && cell.passed == Some(false))
    }
}
