//! What counts as a report of success or failure, and when two are about the same action.

use std::collections::BTreeSet;

use crate::frontend::ir::{ExprId, Kind, Literal, Node, Program, Span, Stmt, VarId};

const SUCCESSES: [&str; 7] = ["OK", "SUCCESS", "MERGED", "PASS", "PASSED", "SUCCEEDED", "SUCCESSFUL"];
const FAILURES: [&str; 6] = ["FAIL", "FAILED", "FAILURE", "ERROR", "ORPHAN", "ORPHANED"];
/// Words in the name of a function that tells somebody something.
const TELLERS: &str = "log info warn error debug print println write report emit send notify status publish post record \
                       push json say echo output announce success fail result";
/// Words in the name of a function that asks whether something really happened.
const VERIFIERS: &str = "verif confirm exist ancestor contain probe recheck readback health landed";
const FILLER: &str = "the a an is was were are be been has have had not no to of in on for from with at by and but it its \
                      could can cannot did does unable successfully finished complete completed done status after";

#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    Success,
    Failure,
}

#[derive(Clone)]
pub struct Report {
    pub outcome: Outcome,
    pub span: Span,
    /// The status as it is written.
    pub word: String,
    /// Whether that stands where a status is expected, and not in a message.
    is_field: bool,
    /// The stems of its other words, and the variables that it shows.
    words: BTreeSet<String>,
    things: BTreeSet<VarId>,
}

fn is_listed(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

/// `isOnMain` and `is_on_main` give `is`, `on` and `main`.
fn words_of_name(name: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut was_lower = false;
    for character in name.chars() {
        if !character.is_alphanumeric() || (was_lower && character.is_uppercase()) {
            words.push(String::new());
        }
        was_lower = character.is_lowercase();
        words
            .last_mut()
            .into_iter()
            .filter(|_| character.is_alphanumeric())
            .for_each(|word| word.extend(character.to_lowercase()));
    }
    words
}

fn stem(word: &str) -> String {
    let bare =
        ["ing", "ed", "ment", "s"].iter().find_map(|suffix| word.strip_suffix(suffix).filter(|rest| rest.len() > 2));
    bare.unwrap_or(word).trim_end_matches('e').to_owned()
}

/// The first status in a text: a word in capitals, or the usual words for one in a sentence.
fn status_in(text: &str) -> Option<(Outcome, &str)> {
    text.split(|character: char| !character.is_alphanumeric() && character != '_').find_map(|word| match word {
        "successfully" | "Successfully" | "succeeded" => Some((Outcome::Success, word)),
        "failed" | "Failed" => Some((Outcome::Failure, word)),
        _ if SUCCESSES.contains(&word) => Some((Outcome::Success, word)),
        _ => FAILURES.contains(&word).then_some((Outcome::Failure, word)),
    })
}

/// A text that is a status and nothing more, in any case.
pub fn bare_status(text: &str) -> Option<Outcome> {
    let is_among = |list: &[&str]| list.iter().any(|word| word.eq_ignore_ascii_case(text));
    if is_among(&SUCCESSES) { Some(Outcome::Success) } else { is_among(&FAILURES).then_some(Outcome::Failure) }
}

pub fn speaks_of_success(text: &str) -> bool {
    bare_status(text).or_else(|| Some(status_in(text)?.0)) == Some(Outcome::Success)
}

/// The name of what a call calls, without its receiver.
pub fn callee_name(program: &Program, callee: ExprId) -> Option<&str> {
    match &program[callee].kind {
        Kind::Var(var) => Some(&program[*var].name),
        Kind::Global(name) => Some(name),
        Kind::Member { key, .. } => program.key_name(*key).map(|name| name.as_str()),
        _ => None,
    }
}

pub fn is_teller(name: &str) -> bool {
    words_of_name(name).iter().any(|word| is_listed(TELLERS, word))
}

/// Whether an expression calls or reads something that is named as a verification is.
pub fn verifies(program: &Program, id: ExprId) -> bool {
    let is_verifier =
        |name: &str| words_of_name(name).iter().any(|word| VERIFIERS.split(' ').any(|start| word.starts_with(start)));
    let mut found = false;
    program.walk(Node::Expr(id), &mut |node| {
        found |= matches!(node, Node::Expr(id) if callee_name(program, id).is_some_and(is_verifier))
    });
    found
}

#[derive(Default)]
struct Content {
    statuses: Vec<(Outcome, String)>,
    has_field: bool,
    words: BTreeSet<String>,
    things: BTreeSet<VarId>,
}

impl Content {
    /// `is_status` says that the value stands where a status is expected.
    fn add(&mut self, program: &Program, id: ExprId, is_status: bool) {
        match &program[id].kind {
            Kind::Literal(Literal::String(text)) => {
                let bare = bare_status(text).filter(|_| is_status).map(|outcome| (outcome, text.as_str()));
                self.has_field |= bare.is_some();
                self.statuses
                    .extend(bare.or_else(|| status_in(text)).map(|(outcome, word)| (outcome, word.to_owned())));
                let words = words_of_name(text).into_iter().filter(|word| !word.is_empty() && !is_listed(FILLER, word));
                self.words.extend(words.filter(|word| bare_status(word).is_none()).map(|word| stem(&word)));
            }
            Kind::Var(var) => {
                let is_error = words_of_name(&program[*var].name)
                    .iter()
                    .any(|word| is_listed("e err error ex exception reason", word));
                self.things.extend((!is_error).then_some(*var));
            }
            Kind::Member { object, key } => {
                match program.key_name(*key).filter(|name| !name.contains(char::is_lowercase)) {
                    Some(_) => self.add(program, *key, false),
                    None => self.add(program, *object, false),
                }
            }
            Kind::Object(properties) => properties.iter().for_each(|property| {
                if let crate::frontend::ir::Property::Value(key, value) = property {
                    self.add(program, *value, program.key_name(*key).is_some_and(|name| names_status(name)));
                }
            }),
            // What formats a message is no part of it.
            Kind::Call { args, .. } | Kind::New { args, .. } => {
                args.iter().for_each(|arg| self.add(program, arg.value, false))
            }
            Kind::Conditional(_, then, otherwise) => {
                [then, otherwise].into_iter().for_each(|arm| self.add(program, *arm, is_status))
            }
            _ => program.operands(id, &mut |operand| self.add(program, operand, false)),
        }
    }
}

fn names_status(name: &str) -> bool {
    words_of_name(name).iter().any(|word| is_listed("status state result outcome conclusion", word))
}

impl Report {
    /// What these values tell, if it is one outcome.
    pub fn of_values(
        program: &Program,
        values: impl IntoIterator<Item = ExprId>,
        is_status: bool,
        span: Span,
    ) -> Option<Self> {
        let mut content = Content::default();
        values.into_iter().for_each(|value| content.add(program, value, is_status));
        let (outcome, word) = content.statuses.first().cloned()?;
        let Content { statuses, has_field: is_field, words, things } = content;
        statuses.iter().all(|(other, _)| *other == outcome).then_some(Self {
            outcome,
            span,
            word,
            is_field,
            words,
            things,
        })
    }

    /// `helper` gives the one statement of a function of the program's that has no more.
    pub fn of_call<'p>(program: &'p Program, id: ExprId, helper: &dyn Fn(VarId) -> Option<&'p Stmt>) -> Option<Self> {
        let Kind::Call { callee, args } = &program[id].kind else { return None };
        let (values, span) = (args.iter().map(|arg| arg.value), program[id].span);
        let inner = program
            .as_var(*callee)
            .and_then(helper)
            .and_then(|only| Self::of_call(program, only.parts().0?, &|_| None));
        if let Some(inner) = inner {
            let mut content = Content::default();
            values.for_each(|value| content.add(program, value, false));
            return Some(Self { span, words: content.words, things: content.things, ..inner });
        }
        let name = callee_name(program, *callee).filter(|name| is_teller(name))?;
        Self::of_values(program, values, names_status(name) || name.starts_with("report"), span)
    }

    fn is_in_a_sentence(&self) -> bool {
        self.word.contains(char::is_lowercase) && !self.is_field
    }

    pub fn shares_a_thing(&self, other: &Self) -> bool {
        !self.things.is_disjoint(&other.things)
    }

    /// Whether a later failure speaks of the action that this success did. `is_verdict` says that a verification led to it.
    pub fn is_contradicted_by(&self, failure: &Self, is_verdict: bool) -> bool {
        let (own, other) = (&self.words, &failure.words);
        if !self.things.is_empty() && !failure.things.is_empty() && !self.shares_a_thing(failure) {
            return false;
        }
        let is_shared = !own.is_disjoint(other);
        if self.is_in_a_sentence() || failure.is_in_a_sentence() {
            return is_shared && own == other;
        }
        let is_undone = self.word == "MERGED" && failure.word.starts_with("ORPHAN");
        // A bare success says nothing of which step it was, so any later step's failure may be another's.
        let is_alike = if own.is_empty() { other.is_empty() } else { other.is_subset(own) || own.is_subset(other) };
        is_undone || is_alike || (is_verdict && (is_shared || own.is_empty() || self.shares_a_thing(failure)))
    }
}
