//! The result of a comparison, as data and as a document.

use serde::{Serialize, Serializer};

use super::criteria::Criterion;
use super::decision::Outcome;
use super::document::{Block, Tone};
use super::gate::Answer;
use super::{BLUE, NAMES, RED, quoted};
use crate::verdict::Status;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Comparison {
    version: u8,
    sides: Sides,
    change: Change,
    qualifies: bool,
    #[serde(serialize_with = "as_map")]
    qualification: Vec<(&'static str, bool)>,
    #[serde(serialize_with = "as_map")]
    qualification_evidence: Vec<(&'static str, Vec<String>)>,
    criteria: Vec<Weighed>,
    pub recommendation: Preference,
    decided_by: Option<&'static str>,
    confidence: Confidence,
    uncertainties: Vec<String>,
}

#[derive(Serialize)]
pub struct Sides {
    pub red: String,
    pub blue: String,
    pub base: Option<String>,
}

#[derive(Serialize)]
struct Weighed {
    name: &'static str,
    prefers: Preference,
    evidence: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Change {
    BugFix,
    Feature,
    Refactor,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Preference {
    Red,
    Blue,
    Either,
    Hybrid,
    Inconclusive,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    High,
    Medium,
    Low,
}

fn as_map<S: Serializer>(pairs: &[(&str, impl Serialize)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(key, value)| (key, value)))
}

/// What is said of the sides on these points, with what is true of both said once.
fn sentences(criterion: &Criterion, statuses: &[Status]) -> Vec<String> {
    let [red, blue] = [RED, BLUE].map(|side| {
        let said = statuses.iter().flat_map(|status| criterion.standings[side].with(*status));
        said.filter(|evidence| !evidence.is_empty()).collect::<Vec<_>>()
    });
    let of_red = red.iter().map(|it| format!("{}: {it}", if blue.contains(it) { "each" } else { NAMES[RED] }));
    of_red.chain(blue.iter().filter(|it| !red.contains(it)).map(|it| format!("{}: {it}", NAMES[BLUE]))).collect()
}

impl Comparison {
    pub(super) fn new(
        sides: Sides,
        change: Change,
        gate: [(&'static str, Answer); 5],
        criteria: &[Criterion],
        outcome: Outcome,
        doubts: Vec<String>,
    ) -> Self {
        let weighed = |(criterion, prefers): (&Criterion, Preference)| {
            let groups = [&[Status::Violated][..], &[Status::Unknown], &[Status::Tested, Status::Proved]];
            let evidence =
                groups.into_iter().flat_map(|group| sentences(criterion, group)).chain(criterion.notes.clone());
            Weighed { name: criterion.name, prefers, evidence: evidence.collect() }
        };
        let unknowns = criteria.iter().flat_map(|criterion| sentences(criterion, &[Status::Unknown]));
        Self {
            version: 1,
            sides,
            change,
            qualifies: gate.iter().all(|(_, answer)| answer.holds),
            qualification: gate.iter().map(|(name, answer)| (*name, answer.holds)).collect(),
            qualification_evidence: gate.into_iter().map(|(name, answer)| (name, answer.evidence)).collect(),
            criteria: criteria.iter().zip(outcome.preferences).map(weighed).collect(),
            recommendation: outcome.recommendation,
            decided_by: outcome.decided_by,
            confidence: outcome.confidence,
            uncertainties: unknowns.chain(doubts).collect::<indexmap::IndexSet<_>>().into_iter().collect(),
        }
    }

    pub fn document(&self) -> Vec<Block> {
        let (red, blue) = (quoted(&self.sides.red), quoted(&self.sides.blue));
        let change = ["a bug fix", "a feature", "a refactoring"][self.change as usize];
        let base = self.sides.base.as_ref().map_or(String::new(), |base| format!(" of {}", quoted(base)));
        let base = if self.change == Change::Feature { base.replacen(" of ", " on top of ", 1) } else { base };
        let criterion = self.decided_by.unwrap_or_default();
        let advice = match self.recommendation {
            Preference::Red => format!("take red, on {criterion}"),
            Preference::Blue => format!("take blue, on {criterion}"),
            Preference::Either => "take either, as no criterion favours one".into(),
            Preference::Hybrid => format!("make a hybrid, as on {criterion} each meets what the other breaks"),
            Preference::Inconclusive => "inconclusive, as what is unknown could change the outcome".into(),
        };
        let confidence = ["high", "medium", "low"][self.confidence as usize];
        let mut blocks = vec![
            Block::Title(format!("Recommendation: {advice} ({confidence} confidence)")),
            Block::Text(format!("Red is {red} and blue is {blue}. The change is {change}{base}.")),
            Block::Heading(format!(
                "Blue {} as an alternative",
                if self.qualifies { "qualifies" } else { "does not qualify" }
            )),
        ];
        for ((name, holds), (_, evidence)) in self.qualification.iter().zip(&self.qualification_evidence) {
            let (answer, tone) = if *holds { ("yes", Tone::Good) } else { ("no", Tone::Bad) };
            blocks.push(Block::Point { name: (*name).into(), answer: answer.into(), tone, details: evidence.clone() });
        }
        blocks.push(Block::Heading("Criteria, in order".into()));
        for Weighed { name, prefers, evidence } in &self.criteria {
            let answer =
                ["prefers red", "prefers blue", "no preference", "each has a part", "unknown"][*prefers as usize];
            let (answer, tone) = match self.decided_by == Some(name) {
                true => (format!("{answer}, and decides"), Tone::Good),
                false => (answer.to_owned(), Tone::Plain),
            };
            blocks.push(Block::Point { name: (*name).into(), answer, tone, details: evidence.clone() });
        }
        if !self.uncertainties.is_empty() {
            blocks.extend([Block::Heading("Unknown".into()), Block::List(self.uncertainties.clone())]);
        }
        blocks
    }
}
