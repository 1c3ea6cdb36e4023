//! The last step of a case: its strings must exist, and then it is turned into arguments.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::theory::Theory;
use super::{Case, Prover, Search};
use crate::analysis::symbolic::kinds;
use crate::analysis::symbolic::sorts::{Sort, SortId};
use crate::analysis::symbolic::term::{Op, Term};
use crate::base::js_value::{Data, Text};
use crate::base::regex::{Pattern, Units};
use crate::solver::linear::{Aim, Answer, Fact, Lin, Model};
use crate::solver::regular_languages::Language;

/// No string or array is made longer than this.
const LONGEST: f64 = 4096.0;

/// What a case says of one number, leaving out whatever ties it to others.
struct Alone {
    symbol: Lin,
    facts: Vec<Fact>,
    /// The values near which the answer may change.
    edges: Vec<f64>,
}

impl Alone {
    fn of(theory: &Theory, symbol: &Lin) -> Self {
        let is_about_it = |fact: &&Fact| {
            let mut is_alone = true;
            fact.each_symbol(&mut |other| is_alone &= symbol.coefficient(other) != 0);
            is_alone
        };
        fn edges(fact: &Fact) -> Vec<f64> {
            match fact {
                Fact::Either(options) => options.iter().flatten().flat_map(edges).collect(),
                Fact::NonNegative(lin) | Fact::Positive(lin) | Fact::Zero(lin) => {
                    lin.terms().iter().map(|(_, factor)| -lin.constant as f64 / *factor as f64).collect()
                }
            }
        }
        let facts: Vec<Fact> = theory
            .facts
            .iter()
            .filter(|_| matches!(symbol.terms(), [(_, 1)]) && symbol.constant == 0)
            .filter(is_about_it)
            .cloned()
            .collect();
        Self { symbol: symbol.clone(), edges: facts.iter().flat_map(edges).collect(), facts }
    }

    fn allows(&self, value: f64) -> bool {
        let model = Model::of(self.symbol.symbols().map(|symbol| (symbol, value)));
        self.facts.iter().all(|fact| model.satisfies(fact))
    }

    fn units(&self) -> Units {
        let mut cuts: Vec<u16> = self
            .edges
            .iter()
            .flat_map(|edge| [edge.floor(), edge.floor() + 1.0])
            .map(|cut| cut as u16)
            .chain([0])
            .collect();
        cuts.sort_unstable();
        cuts.dedup();
        let ends = cuts.iter().skip(1).map(|next| next - 1).chain([u16::MAX]);
        Units::new(cuts.iter().copied().zip(ends).filter(|(low, _)| self.allows((*low).into())))
    }
}

impl Prover<'_> {
    pub(super) fn finish(&self, mut case: Case, wants_input: bool) -> Search {
        let mut aim = Aim::Scattered;
        let model = loop {
            match (case.theory.solve(aim), aim) {
                (Answer::Impossible, _) => return Search::Impossible,
                (Answer::TooHard, _) => return Search::TooHard,
                (Answer::Possible(model), Aim::Scattered) if case.theory.close(&model) => {}
                (Answer::Possible(_), Aim::Scattered) if wants_input => aim = Aim::Small,
                (Answer::Possible(model), _) => break model,
            }
        };
        let mut texts = FxHashMap::default();
        let is_subject =
            |term: &Term| self.terms.kind(*term).kinds == kinds::STRING && self.terms.as_text(*term).is_none();
        let mut subjects: Vec<Term> = case.theory.values.keys().copied().filter(is_subject).collect();
        subjects.sort_unstable();
        for subject in subjects {
            match self.member(&case, subject, wants_input) {
                Ok(Some(text)) => drop(texts.insert(subject, text)),
                Ok(None) => return Search::Impossible,
                Err(()) => {}
            }
        }
        self.reconcile(&case, &mut texts);
        self.spell_tied_characters(&case, &model, &mut texts);
        let reader = Reader { prover: self, case: &case, model, texts };
        let argument = |(at, sort): (usize, &SortId)| reader.value(self.terms.apply(Op::Param(at), &[]), *sort);
        Search::Perhaps(self.params.iter().enumerate().filter(|_| wants_input).map(argument).collect())
    }

    /// A string that meets all that the case says of `subject` alone.
    fn member(&self, case: &Case, subject: Term, wants_input: bool) -> Result<Option<Text>, ()> {
        let terms = self.terms;
        let language_of = |pattern: Pattern| terms.languages.borrow_mut().matched_by(&pattern);
        let mut wanted: Vec<(Language, bool)> = Vec::new();
        let mut hints = Vec::new();
        if let Op::View(sort) = terms.node(subject).op
            && let Sort::String { language: Some(language), .. } = *terms.sort(sort)
        {
            wanted.push((language, true));
        }
        for (node, truth) in case
            .decided
            .iter()
            .map(|(atom, truth)| (terms.node(*atom), *truth))
            .filter(|(node, _)| node.args.contains(&subject))
        {
            match node.op {
                Op::InLanguage(language) => wanted.push((language, truth)),
                Op::Identical => wanted.extend(
                    node.args
                        .iter()
                        .find_map(|arg| language_of(Pattern::literal(&terms.as_text(*arg)?).whole()))
                        .map(|language| (language, truth)),
                ),
                Op::Matches(regex) if truth && wants_input => hints
                    .extend(terms.regexes.borrow()[regex].pattern.as_ref().map(|pattern| pattern.sample(&mut |_| 0))),
                _ => {}
            }
        }
        for (term, value) in &case.theory.values {
            let node = terms.node(*term);
            let Some(character) =
                node.args.first().filter(|_| node.op == Op::Code).map(|character| terms.node(*character))
            else {
                continue;
            };
            if let (Op::Element, &[text, index]) = (&character.op, &character.args[..])
                && let Some(at) = terms.as_number(index).filter(|at| text == subject && (0.0..64.0).contains(at))
            {
                // A character past the end has no say.
                let skipped = Pattern::Repeat {
                    body: Box::new(Pattern::Unit(Units::all())),
                    min: at as u32,
                    max: Some(at as u32),
                };
                let banned = Pattern::Unit(Alone::of(&case.theory, value).units().complement());
                wanted.extend(
                    language_of(Pattern::Sequence(vec![Pattern::Start, skipped, banned]))
                        .map(|language| (language, false)),
                );
            }
        }
        let length = Alone::of(&case.theory, case.theory.values.get(&terms.length(subject)).unwrap_or(&Lin::default()));
        let settled = length.edges.iter().copied().filter(|edge| *edge < 1e9).fold(0.0, f64::max) as usize + 2;
        let hinted: Vec<Language> = hints.iter().filter_map(|sample| language_of(Pattern::literal(sample))).collect();
        let mut languages = terms.languages.borrow_mut();
        let required = wanted.into_iter().fold(Language::EVERYTHING, |all, (language, truth)| {
            let language = if truth { language } else { languages.not(language) };
            languages.and(all, language)
        });
        let preferred = hinted.into_iter().fold(required, |all, hint| languages.and(all, hint));
        // Lengths past `settled` are taken as one, so a far limit must not rule them out.
        let fits = |candidate: usize| {
            length.allows(candidate as f64)
                || (candidate >= settled && length.edges.iter().any(|edge| *edge >= 1e9 && length.allows(*edge)))
        };
        let found = match languages.member(preferred, &fits, settled) {
            Ok(None) | Err(_) if preferred != required => languages.member(required, &fits, settled),
            found => found,
        };
        found.map(|text| text.map(Text::from)).map_err(drop)
    }

    /// The digits of a numeral are tied to each other, so only the model as a whole says what each must be.
    fn spell_tied_characters(&self, case: &Case, model: &Model, texts: &mut FxHashMap<Term, Text>) {
        let terms = self.terms;
        let is_tied = |code: &Lin| {
            case.theory.facts.iter().any(|fact| {
                let (mut has_it, mut has_other) = (false, false);
                fact.each_symbol(&mut |symbol| {
                    *if code.coefficient(symbol) != 0 { &mut has_it } else { &mut has_other } = true
                });
                has_it && has_other
            })
        };
        for (term, code) in case.theory.values.iter().filter(|(term, _)| terms.node(**term).op == Op::Code) {
            let character = terms.node(terms.node(*term).args[0]);
            if let (Op::Element, &[subject, index]) = (&character.op, &character.args[..])
                && let Some((text, at)) = texts.get_mut(&subject).zip(terms.as_number(index))
                && (0.0..text.len() as f64).contains(&at)
                && is_tied(code)
            {
                Rc::make_mut(text)[at as usize] = model.value(code) as u16;
            }
        }
    }

    /// Makes strings equal or different where the case says so.
    fn reconcile(&self, case: &Case, texts: &mut FxHashMap<Term, Text>) {
        for (node, truth) in case.decided.iter().map(|(atom, truth)| (self.terms.node(*atom), *truth)) {
            if let (Op::Identical, [left, right]) = (&node.op, &node.args[..])
                && let (Some(first), Some(second)) = (texts.get(left).cloned(), texts.get(right).cloned())
                && (first == second) != truth
            {
                let (shorter, longer) = if first.len() < second.len() { (left, second) } else { (right, first) };
                texts.insert(*shorter, if truth { longer } else { [&longer[..], &[u16::from(b'x')]].concat().into() });
            }
        }
    }
}

struct Reader<'a> {
    prover: &'a Prover<'a>,
    case: &'a Case<'a>,
    model: Model,
    texts: FxHashMap<Term, Text>,
}

impl Reader<'_> {
    fn holds(&self, atom: Term) -> bool {
        atom == Term::TRUE || self.case.decided.contains(&(atom, true))
    }

    fn number(&self, term: Term) -> Option<f64> {
        self.prover.terms.as_number(term).or_else(|| Some(self.model.value(self.case.theory.values.get(&term)?)))
    }

    fn value(&self, raw: Term, id: SortId) -> Data {
        let terms = self.prover.terms;
        let view = terms.view(raw, id);
        let part = |holder: Term, key: Term, sort: SortId| self.value(terms.apply(Op::Part, &[holder, key]), sort);
        match &*terms.sort(id) {
            Sort::Constant(value) => value.clone(),
            Sort::Boolean => Data::Bool(self.holds(view)),
            Sort::Number(range) => Data::Number(self.number(view).unwrap_or(0.0).max(range.low).min(range.high)),
            Sort::String { pattern, .. } => {
                let any = || pattern.as_ref().map(|pattern| pattern.sample(&mut |_| 0)).unwrap_or_default().into();
                Data::String(self.texts.get(&view).cloned().unwrap_or_else(any))
            }
            Sort::Union(options) => {
                let chosen =
                    options.iter().find(|option| self.holds(terms.apply(Op::Is(**option), &[raw]))).or(options.last());
                chosen.map_or(Data::Undefined, |option| self.value(raw, *option))
            }
            Sort::Tuple(parts) => {
                Data::array((0..).zip(parts).map(|(at, sort)| part(raw, terms.number(f64::from(at)), *sort)))
            }
            Sort::Record(fields, _) => {
                let present =
                    fields.iter().filter(|(name, ..)| self.holds(terms.apply(Op::Has(name.clone()), &[view])));
                Data::Record(Rc::new(
                    present
                        .map(|(name, _, sort)| {
                            (name.clone(), part(view, terms.apply(Op::String(name.clone()), &[]), *sort))
                        })
                        .collect(),
                ))
            }
            Sort::Array { item, length, .. } => {
                let length = self.number(terms.length(view)).unwrap_or(0.0).max(length.low).min(LONGEST);
                Data::array((0..length as u32).map(|at| part(view, terms.number(at.into()), *item)))
            }
            Sort::Other => Data::Record(Rc::default()),
        }
    }
}
