//! Terms: pure expressions with JavaScript's meaning. Equal terms are one term, and are simplified as they are built.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::evaluate::Memo;
use super::sorts::{Sort, SortId};
use super::types::Type;
use crate::base::js_value::{Data, Text};
use crate::base::regex::Pattern;
use crate::builtins::{self, Builtin};
use crate::frontend::ir::{Atom, BinaryOp};
use crate::solver::regular_languages::{Language, Languages};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(pub u32);

impl Term {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);
    pub const UNDEFINED: Self = Self(2);
    pub const NULL: Self = Self(3);
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Bool(bool),
    Undefined,
    Null,
    Number(u64),
    String(Text),
    /// An argument, before its domain gives it a type. Positions past the last parameter are a proof's own unknowns.
    Param(usize),
    /// Its operand, which is known to be of this sort.
    View(SortId),
    /// Whether its operand is of this sort.
    Is(SortId),
    /// One variable of a loop, and its kinds.
    State(u32, u8),
    /// An object on the reducer's heap. No finished form holds one.
    Ref(u32),
    /// `a ? b : c`, which also spells `&&`, `||` and `!`.
    Choose,
    Truthy,
    Less,
    AtMost,
    Identical,
    LooselyEqual,
    /// Equal in depth, as results are compared.
    Same,
    Arithmetic(BinaryOp),
    /// `%` on finite numbers, by one that is known not to be 0.
    Remainder,
    Negate,
    Floor,
    Max,
    Min,
    IsInteger,
    /// Whether a value turns into a primitive without running code or throwing, as plain data does.
    IsConvertible,
    IsJson,
    TypeOf,
    ToNumber,
    ToText,
    Array,
    Record(Rc<[Text]>),
    Field(Text),
    Has(Text),
    Length,
    /// An element or character that is known to exist.
    Element,
    /// The code of a string of one character.
    Code,
    Push,
    /// Replaces an element that is known to exist.
    Store,
    InLanguage(Language),
    /// A regex that has no language, by its place in the list of them.
    Matches(usize),
    /// An element or a field of an input, before its domain gives it a type.
    Part,
    /// An array of one length and one value.
    Filled,
    /// The array that iterating over a string yields.
    CodePoints,
    /// Where a string is in another that is known to hold it.
    FoundAt,
    /// What a regex, by its place in the list of them, finds in a text.
    Searched(usize, Finding),
    /// A part of a string that is known to exist. A numeral is known to hold nothing but digits.
    Stretch {
        from: u32,
        to: u32,
        is_numeral: bool,
    },
    /// The position of a primitive key among the keys of a `Set` or the pairs of a `Map`, or -1.
    KeyAt {
        is_map: bool,
    },
    /// Gives another value to a pair that is known to exist.
    Rebind,
    /// Removes an element that is known to exist.
    Without,
    /// The record that has these pairs as its properties. Their keys are all numbers, or else all strings.
    Table {
        is_numeric: bool,
    },
    /// Those pairs as `Object.entries` gives them.
    InPropertyOrder,
    /// What iterating over an array of pairs yields.
    Listed(Column),
    /// An array as sorted by a comparator, which is a term whose two parameters are elements.
    Sorted(Term),
    /// The value of a term, of which a proof knows no more than its type.
    Opaque(Term),
    /// A built-in that depends on its operands alone. The receiver of a method comes first.
    Call(Builtin),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Finding {
    /// Where the first match is, which is known to exist.
    Position,
    /// Whether a group takes part in that match.
    Has(usize),
    /// The text of a group that does, or with 0 of the match.
    Group(usize),
    /// The same for a group that holds one digit or more, and nothing else.
    Numeral(usize),
    /// The text of every match.
    All,
    /// What `split` gives.
    Pieces,
    /// What `replace` gives with a template.
    Replaced,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Column {
    Keys,
    Values,
    Both,
}

pub type Args = SmallVec<[Term; 3]>;

pub struct Node {
    pub op: Op,
    pub args: Args,
    pub kind: Type,
    /// The first condition that stands between this term and one without choices.
    pub condition: Option<Term>,
    /// Its value, if it depends on nothing.
    pub constant: Option<Data>,
    /// Whether it depends on a variable of a loop.
    pub has_state: bool,
}

pub struct Regex {
    pub source: String,
    pub flags: String,
    pub pattern: Option<Pattern>,
    pub engine: Option<builtins::Regex>,
}

#[derive(Default)]
pub struct Terms {
    pub(super) nodes: RefCell<Vec<Rc<Node>>>,
    /// What each application simplifies to.
    known: RefCell<FxHashMap<(Op, Args), Term>>,
    pub(super) sorts: RefCell<Vec<Rc<Sort>>>,
    /// The sort of each sorted copy, by that of the original.
    pub(super) derived_sorts: RefCell<FxHashMap<SortId, SortId>>,
    pub languages: RefCell<Languages>,
    pub regexes: RefCell<Vec<Rc<Regex>>>,
    /// The operator that tests for each regex, by its source and flags.
    tests: RefCell<FxHashMap<(Atom, Atom), Op>>,
    states: Cell<u32>,
    /// Whether [`Sort::Other`] is among the sorts.
    pub(super) has_other_sort: Cell<bool>,
    /// Tables that folds have finished with.
    pub(super) memos: RefCell<Vec<Memo>>,
}

pub type Substitution = FxHashMap<Term, Term>;

impl Terms {
    pub fn new() -> Self {
        let terms = Self::default();
        for op in [Op::Bool(false), Op::Bool(true), Op::Undefined, Op::Null] {
            terms.apply(op, &[]);
        }
        terms
    }

    pub fn count(&self) -> usize {
        self.nodes.borrow().len()
    }

    pub fn node(&self, term: Term) -> Rc<Node> {
        self.nodes.borrow()[term.0 as usize].clone()
    }

    pub fn kind(&self, term: Term) -> Type {
        self.nodes.borrow()[term.0 as usize].kind
    }

    pub fn apply(&self, op: Op, args: &[Term]) -> Term {
        if let (Op::Choose, &[condition @ (Term::FALSE | Term::TRUE), then, otherwise]) = (&op, args) {
            return if condition == Term::TRUE { then } else { otherwise };
        }
        let key = (op, Args::from_slice(args));
        if let Some(known) = self.known.borrow().get(&key) {
            return *known;
        }
        let term = self.simplify(&key.0, args).unwrap_or_else(|| {
            let (kind, term) = (self.type_of(&key.0, args), Term(self.count() as u32));
            let inner = |arg: &Term| {
                let node = self.node(*arg);
                node.condition.or((node.kind.is_bool() && !matches!(node.op, Op::Bool(_))).then_some(*arg))
            };
            let condition = args.iter().find_map(inner).or((key.0 == Op::Choose).then(|| args[0]));
            let has_state = matches!(key.0, Op::State(..)) || args.iter().any(|arg| self.node(*arg).has_state);
            let (constant, (op, args)) = (self.value_of(&key.0, args), key.clone());
            self.nodes.borrow_mut().push(Rc::new(Node { op, args, kind, condition, constant, has_state }));
            term
        });
        self.known.borrow_mut().insert(key, term);
        term
    }

    pub fn new_state(&self, kinds: u8) -> Term {
        self.apply(Op::State(self.states.replace(self.states.get() + 1), kinds), &[])
    }

    pub fn number(&self, number: f64) -> Term {
        self.apply(Op::Number(if number.is_nan() { f64::NAN } else { number }.to_bits()), &[])
    }

    pub fn string(&self, text: &str) -> Term {
        self.apply(Op::String(crate::base::js_value::text(text)), &[])
    }

    pub fn constant(&self, data: &Data) -> Term {
        match data {
            Data::Undefined => Term::UNDEFINED,
            Data::Null => Term::NULL,
            Data::Bool(truth) => Term(u32::from(*truth)),
            Data::Number(number) => self.number(*number),
            Data::String(text) => self.apply(Op::String(text.clone()), &[]),
            Data::Array(items) => {
                self.apply(Op::Array, &items.iter().map(|item| self.constant(item)).collect::<Vec<_>>())
            }
            Data::Record(fields) => {
                let values: Vec<Term> = fields.iter().map(|(_, value)| self.constant(value)).collect();
                self.apply(Op::Record(fields.iter().map(|(name, _)| name.clone()).collect()), &values)
            }
        }
    }

    /// The value of a term that depends on nothing.
    pub fn data(&self, term: Term) -> Option<Data> {
        self.nodes.borrow()[term.0 as usize].constant.clone()
    }

    fn value_of(&self, op: &Op, args: &[Term]) -> Option<Data> {
        let parts = || args.iter().map(|arg| self.data(*arg)).collect::<Option<Vec<_>>>();
        Some(match op {
            Op::Bool(truth) => Data::Bool(*truth),
            Op::Undefined => Data::Undefined,
            Op::Null => Data::Null,
            Op::Number(bits) => Data::Number(f64::from_bits(*bits)),
            Op::String(text) => Data::String(text.clone()),
            Op::Array => Data::array(parts()?),
            Op::Record(names) => Data::Record(Rc::new(names.iter().cloned().zip(parts()?).collect())),
            _ => return None,
        })
    }

    pub fn as_number(&self, term: Term) -> Option<f64> {
        if let Op::Number(bits) = self.node(term).op { Some(f64::from_bits(bits)) } else { None }
    }

    pub fn as_text(&self, term: Term) -> Option<Text> {
        if let Op::String(text) = &self.node(term).op { Some(text.clone()) } else { None }
    }

    pub fn choose(&self, condition: Term, then: Term, otherwise: Term) -> Term {
        self.apply(Op::Choose, &[condition, then, otherwise])
    }

    pub fn not(&self, condition: Term) -> Term {
        self.choose(condition, Term::FALSE, Term::TRUE)
    }

    pub fn all(&self, conditions: impl IntoIterator<Item = Term, IntoIter: DoubleEndedIterator>) -> Term {
        conditions.into_iter().rev().fold(Term::TRUE, |rest, first| self.choose(first, rest, Term::FALSE))
    }

    /// The same, nested so that lists which begin alike share a term for that beginning.
    pub fn all_in_turn(&self, conditions: impl IntoIterator<Item = Term>) -> Term {
        conditions.into_iter().fold(Term::TRUE, |so_far, next| self.choose(so_far, next, Term::FALSE))
    }

    pub fn any(&self, conditions: impl IntoIterator<Item = Term, IntoIter: DoubleEndedIterator>) -> Term {
        conditions.into_iter().rev().fold(Term::FALSE, |rest, first| self.choose(first, Term::TRUE, rest))
    }

    pub fn implies(&self, premise: Term, conclusion: Term) -> Term {
        self.choose(premise, conclusion, Term::TRUE)
    }

    pub fn less(&self, left: Term, right: Term) -> Term {
        self.apply(Op::Less, &[left, right])
    }

    pub fn at_most(&self, left: Term, right: Term) -> Term {
        self.apply(Op::AtMost, &[left, right])
    }

    pub fn identical(&self, left: Term, right: Term) -> Term {
        self.apply(Op::Identical, &[left, right])
    }

    pub fn same(&self, left: Term, right: Term) -> Term {
        self.apply(Op::Same, &[left, right])
    }

    pub fn truthy(&self, value: Term) -> Term {
        self.apply(Op::Truthy, &[value])
    }

    pub fn is_nullish(&self, value: Term) -> Term {
        self.any([self.identical(value, Term::UNDEFINED), self.identical(value, Term::NULL)])
    }

    pub fn is_type(&self, value: Term, name: &str) -> Term {
        self.identical(self.apply(Op::TypeOf, &[value]), self.string(name))
    }

    pub fn arithmetic(&self, op: BinaryOp, left: Term, right: Term) -> Term {
        self.apply(Op::Arithmetic(op), &[left, right])
    }

    pub fn offset(&self, value: Term, by: f64) -> Term {
        if by == 0.0 { value } else { self.arithmetic(BinaryOp::Add, value, self.number(by)) }
    }

    pub fn length(&self, sequence: Term) -> Term {
        self.apply(Op::Length, &[sequence])
    }

    /// One half of a pair.
    pub fn column(&self, pair: Term, at: u8) -> Term {
        self.apply(Op::Element, &[pair, self.number(at.into())])
    }

    pub fn is_index(&self, sequence: Term, index: Term) -> Term {
        self.all([
            self.apply(Op::IsInteger, &[index]),
            self.at_most(self.number(0.0), index),
            self.less(index, self.length(sequence)),
        ])
    }

    /// Replaces terms at any depth, and simplifies what results. `replaced` also remembers the work done.
    pub fn substitute(&self, term: Term, replaced: &mut Substitution) -> Term {
        if let Some(known) = replaced.get(&term) {
            return *known;
        }
        let node = self.node(term);
        let result = match (&node.op, &node.args[..]) {
            (_, []) => return term,
            (Op::Choose, &[condition, then, otherwise]) => match self.substitute(condition, replaced) {
                Term::TRUE => self.substitute(then, replaced),
                Term::FALSE => self.substitute(otherwise, replaced),
                condition => {
                    let new = [condition, self.substitute(then, replaced), self.substitute(otherwise, replaced)];
                    if new == node.args[..] { term } else { self.apply(Op::Choose, &new) }
                }
            },
            (op, args) => {
                let new: Args = args.iter().map(|arg| self.substitute(*arg, replaced)).collect();
                if new[..] == *args { term } else { self.apply(op.clone(), &new) }
            }
        };
        replaced.insert(term, result);
        result
    }

    /// Every term within these, each once.
    pub fn parts(&self, roots: impl IntoIterator<Item = Term>) -> IndexSet<Term, FxBuildHasher> {
        let mut found: IndexSet<Term, FxBuildHasher> = roots.into_iter().collect();
        let mut at = 0;
        while let Some(&term) = found.get_index(at) {
            found.extend(self.node(term).args.iter().copied());
            at += 1;
        }
        found
    }

    /// Whether `text` has a match of the regex.
    pub fn test(&self, source: &str, flags: &str, text: Term) -> Term {
        let translate = || {
            let pattern = Pattern::parse(source, flags).map(|pattern| pattern.normalised());
            let language = pattern.as_ref().and_then(|pattern| self.languages.borrow_mut().matched_by(pattern));
            language.map_or_else(|| Op::Matches(self.regex(source, flags, pattern)), Op::InLanguage)
        };
        let op = self.tests.borrow_mut().entry((source.into(), flags.into())).or_insert_with(translate).clone();
        self.apply(op, &[text])
    }

    pub fn regex(&self, source: &str, flags: &str, pattern: Option<Pattern>) -> usize {
        let mut regexes = self.regexes.borrow_mut();
        let is_same = |known: &Rc<Regex>| {
            known.pattern == pattern && (pattern.is_some() || (known.source == source && known.flags == flags))
        };
        regexes.iter().position(is_same).unwrap_or_else(|| {
            let engine = builtins::Regex::new(source, &flags.replace('d', "")).filter(|engine| !engine.is_sticky);
            regexes.push(Rc::new(Regex { source: source.into(), flags: flags.into(), pattern, engine }));
            regexes.len() - 1
        })
    }

    pub fn matches(&self, pattern: &Pattern, text: Term) -> Option<Term> {
        let language = self.languages.borrow_mut().matched_by(pattern)?;
        Some(self.apply(Op::InLanguage(language), &[text]))
    }
}
