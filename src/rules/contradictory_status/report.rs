//! What a call or a value tells of success or failure, and when two reports are about the same action.

use std::collections::BTreeSet;

use crate::builtins::{self, Builtin, Effect, Member, Owner};
use crate::frontend::ir::{BinaryOp, ExprId, Kind, Literal, Program, Property, Span};
use crate::signatures::STATUSES;

/// How many members and aliases are followed to a built-in. Aliases can form a cycle.
const LONGEST_PATH: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    Success,
    Failure,
}

/// The status that a text is, with nothing more.
pub fn status(text: &str) -> Option<(Outcome, &'static str)> {
    let among = |list: &'static [String], outcome| Some((outcome, list.iter().find(|word| *word == text)?.as_str()));
    among(&STATUSES.success, Outcome::Success).or_else(|| among(&STATUSES.failure, Outcome::Failure))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric() && character != '_').filter(|word| !word.is_empty())
}

/// Whether a text has a success in it, or a call is to a helper that reports one.
pub fn names_success(program: &Program, id: ExprId) -> bool {
    match &program[id].kind {
        Kind::Literal(Literal::String(text)) => words(text).filter_map(status).any(|it| it.0 == Outcome::Success),
        Kind::Call { callee, .. } => helper(program, *callee)
            .and_then(|call| Report::of(program, call, program[id].span))
            .is_some_and(|report| report.outcome == Outcome::Success),
        _ => false,
    }
}

/// The call that is all that a function of the program's does.
fn helper(program: &Program, callee: ExprId) -> Option<ExprId> {
    let Kind::Function(function) = program[program.defined(callee)].kind else { return None };
    let [only] = &program[function].body[..] else { return None };
    let (value, blocks) = only.parts();
    value.filter(|it| matches!(program[*it].kind, Kind::Call { .. }) && blocks.iter().all(|block| block.is_empty()))
}

/// What is known of a function that is called. Of the program's own, and of packages, nothing is.
#[derive(Clone, Copy)]
pub struct Callee {
    pub may_tell: bool,
    pub may_fail: bool,
    pub exits: bool,
}

impl Callee {
    pub fn of(program: &Program, callee: ExprId) -> Self {
        let Some(path) = builtin_path(program, callee, LONGEST_PATH).map(|path| builtins::canonical(&path)) else {
            return Self { may_tell: true, may_fail: true, exits: false };
        };
        let row = builtins::lookup(&path);
        let is_io = row.is_some_and(|row| row.effect == Some(Effect::InputOutput));
        let only_prints = matches!(Owner::at_root_of(&path), Some(Owner::Console | Owner::Process));
        Self {
            may_tell: is_io,
            may_fail: if is_io { !only_prints } else { row.is_none_or(|row| !row.is_total) },
            exits: Builtin::at(&path) == Some(Builtin::Static(Owner::Process, Member::Exit)),
        }
    }
}

fn builtin_path(program: &Program, id: ExprId, steps: usize) -> Option<String> {
    let further = |id| builtin_path(program, id, steps.checked_sub(1)?);
    match &program[id].kind {
        Kind::Global(name) => Some(name.to_string()),
        Kind::Var(var) => further(program.definition(*var)?),
        Kind::Member { object, key } => Some(format!("{}.{}", further(*object)?, program.key_name(*key)?)),
        _ => None,
    }
}

/// What a value says, piece by piece.
#[derive(Clone, Default)]
pub struct Content {
    statuses: Vec<(Outcome, &'static str)>,
    /// Whether a status is a word of a sentence, and no label.
    is_prose: bool,
    /// The rest of its text.
    words: BTreeSet<String>,
    /// The values that it shows.
    pub things: Vec<ExprId>,
}

impl Content {
    /// Helpers are followed one deep, so none is while `is_in_helper`.
    fn add(&mut self, program: &Program, id: ExprId, is_in_helper: bool) {
        let mut add = |part| self.add(program, part, is_in_helper);
        match &program[id].kind {
            Kind::Literal(Literal::String(text)) => self.add_text(text),
            Kind::Literal(Literal::Number(number)) => self.add_text(&number.to_string()),
            Kind::Literal(_) => {}
            // In capitals it is a constant of an enum. Otherwise it is a field, which may hold anything.
            Kind::Member { key, .. }
                if program
                    .key_name(*key)
                    .is_some_and(|it| status(it).is_some() && !it.contains(char::is_lowercase)) =>
            {
                add(*key)
            }
            Kind::Object(properties) => properties.iter().for_each(|property| {
                if let Property::Value(_, value) | Property::Spread(value) = property {
                    add(*value)
                }
            }),
            Kind::Call { callee, args } | Kind::New { callee, args } => {
                args.iter().for_each(|arg| add(arg.value));
                match helper(program, *callee).filter(|_| !is_in_helper) {
                    Some(call) => self.add(program, call, true),
                    None => self.things.extend((args.is_empty() && !is_in_helper).then_some(id)),
                }
            }
            Kind::Binary(BinaryOp::Add, ..) | Kind::Array(_) | Kind::Await(_) => program.operands(id, &mut add),
            _ => self.things.extend((!is_in_helper).then_some(id)),
        }
    }

    fn add_text(&mut self, text: &str) {
        let first = words(text).find_map(status);
        self.is_prose |= first.is_some_and(|(_, word)| word != text && word.contains(char::is_lowercase));
        self.statuses.extend(first);
        self.words.extend(words(text).filter(|word| status(word).is_none()).map(str::to_lowercase));
    }
}

#[derive(Clone)]
pub struct Report {
    pub outcome: Outcome,
    pub span: Span,
    /// The status as it is written.
    pub word: &'static str,
    pub content: Content,
    /// The object of the program's that is told.
    receiver: Option<ExprId>,
}

impl Report {
    /// What a value, or the arguments of a call, tell, if it is one outcome.
    pub fn of(program: &Program, id: ExprId, span: Span) -> Option<Self> {
        let mut content = Content::default();
        content.add(program, id, false);
        let (outcome, word) = *content.statuses.first()?;
        let receiver = program.as_method_call(id).map(|(receiver, ..)| receiver);
        let receiver = receiver.filter(|it| builtin_path(program, *it, LONGEST_PATH).is_none());
        content.statuses.iter().all(|it| it.0 == outcome).then_some(Self { outcome, span, word, content, receiver })
    }

    /// Whether it shows something, and the other shows all of that too.
    fn shows_part_of(&self, program: &Program, other: &Self) -> bool {
        let is_shown = |thing: &ExprId| other.content.things.iter().any(|it| program.is_same(*thing, *it));
        !self.content.things.is_empty() && self.content.things.iter().all(is_shown)
    }

    pub fn shares_things(&self, program: &Program, other: &Self) -> bool {
        self.shows_part_of(program, other) || other.shows_part_of(program, self)
    }

    /// Two steps on one thing show the same variables, so each text may not have words that the other lacks.
    pub fn is_of_same_action(&self, program: &Program, other: &Self) -> bool {
        let (mine, theirs) = (&self.content, &other.content);
        if self.receiver.zip(other.receiver).is_some_and(|(own, other)| !program.is_same(own, other)) {
            return false;
        }
        if self.shares_things(program, other) {
            let is_within = mine.words.is_subset(&theirs.words) || theirs.words.is_subset(&mine.words);
            return mine.words == theirs.words || (is_within && !mine.is_prose && !theirs.is_prose);
        }
        let showing = [mine, theirs].iter().filter(|it| !it.things.is_empty()).count();
        mine.words == theirs.words && showing <= usize::from(!mine.words.is_empty())
    }
}
