//! A spec's domains as the types of terms. A union becomes a choice, so that every input term has one type.

use std::rc::Rc;

use super::term::{Column, Op, Term, Terms};
use crate::base::interval::Interval;
use crate::base::js_value::{Data, Text, is_conversion_method, order, text};
use crate::base::regex::Pattern;
use crate::builtins::{Builtin, Member as M, Owner};
use crate::solver::linear::MAX_SAFE;
use crate::solver::regular_languages::Language;
use crate::spec::{Domain, Field};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SortId(u32);

pub enum Sort {
    /// Never NaN.
    Number(Interval),
    Boolean,
    /// `language` is `None` if the pattern is not one that can be followed.
    String {
        pattern: Option<Pattern>,
        language: Option<Language>,
        length: Interval,
        codes: Interval,
    },
    Constant(Data),
    Union(Vec<SortId>),
    Tuple(Vec<SortId>),
    /// With whether it may have further properties.
    Record(Vec<(Text, bool, SortId)>, bool),
    Array {
        item: SortId,
        length: Interval,
        sorted: bool,
        unique: bool,
    },
    /// Anything else. It has no members that can be written down.
    Other,
}

impl Sort {
    pub fn list_of(item: SortId) -> Self {
        Self::Array { item, length: Interval::LENGTHS, sorted: false, unique: false }
    }

    /// The sort of the items, if an array has to meet nothing else.
    fn item_of_any_list(&self) -> Option<SortId> {
        let Self::Array { item, length, sorted: false, unique: false } = self else { return None };
        (length.low <= 0.0 && length.high == f64::INFINITY).then_some(*item)
    }
}

impl Terms {
    /// Whether every value of one sort is sure to be of another.
    pub(super) fn includes(&self, wide: SortId, narrow: SortId) -> bool {
        match (&*self.sort(wide), &*self.sort(narrow)) {
            _ if wide == narrow => true,
            (Sort::Number(wide), Sort::Number(narrow)) => wide.contains(*narrow) && (narrow.whole || !wide.whole),
            (Sort::String { language: Some(Language::EVERYTHING), .. }, Sort::String { .. }) => true,
            (Sort::Tuple(wide), Sort::Tuple(narrow)) => {
                wide.len() == narrow.len()
                    && wide.iter().zip(narrow).all(|(wide, narrow)| self.includes(*wide, *narrow))
            }
            (list, Sort::Array { item, .. }) => list.item_of_any_list().is_some_and(|wide| self.includes(wide, *item)),
            (_, Sort::Union(options)) => options.iter().all(|option| self.includes(wide, *option)),
            _ => false,
        }
    }

    pub fn sort(&self, id: SortId) -> Rc<Sort> {
        self.sorts.borrow()[id.0 as usize].clone()
    }

    pub fn add_sort(&self, sort: Sort) -> SortId {
        self.has_other_sort.update(|known| known || matches!(sort, Sort::Other));
        let mut sorts = self.sorts.borrow_mut();
        let is_same = |known: &Rc<Sort>| match (&**known, &sort) {
            (Sort::Number(mine), Sort::Number(theirs)) => mine == theirs,
            (Sort::Boolean, Sort::Boolean) => true,
            (
                Sort::String { language: mine, length, codes, .. },
                Sort::String { language: theirs, pattern: None, .. },
            ) => {
                [*mine, *theirs] == [Some(Language::EVERYTHING); 2]
                    && *length == Interval::LENGTHS
                    && codes.count() == 65536.0
            }
            (Sort::Tuple(mine), Sort::Tuple(theirs)) => mine == theirs,
            (mine, theirs) => mine.item_of_any_list().is_some_and(|item| theirs.item_of_any_list() == Some(item)),
        };
        let at = sorts.iter().position(is_same).unwrap_or(sorts.len());
        if at == sorts.len() {
            sorts.push(Rc::new(sort));
        }
        SortId(at as u32)
    }

    /// One sort for all that is derived from `original`, so that equal terms get equal views.
    pub fn derived_sort(&self, original: SortId, make: impl FnOnce() -> Sort) -> SortId {
        *self.derived_sorts.borrow_mut().entry(original).or_insert_with(|| self.add_sort(make()))
    }

    /// Whether a term is an input that may have more properties than its sort lists, and be of any class.
    pub fn is_open_record(&self, term: Term) -> bool {
        matches!(self.node(term).op, Op::View(sort) if matches!(*self.sort(sort), Sort::Record(_, true)))
    }

    /// Whether an input may hold something other than plain data, such as a symbol or a function.
    pub fn has_other_sort(&self) -> bool {
        self.has_other_sort.get()
    }

    /// The sum of the lengths that the domains spell out. One that is left open counts as its least.
    pub fn declared_length(&self) -> f64 {
        let declared = |sort: &Rc<Sort>| match &**sort {
            Sort::Array { length, .. } | Sort::String { length, .. } if length.high.is_finite() => length.high,
            Sort::Array { length, .. } | Sort::String { length, .. } => length.low.max(0.0),
            _ => 0.0,
        };
        self.sorts.borrow().iter().map(declared).sum()
    }

    /// The sort of an input, whose whole numbers are safe integers. `None` for a domain that only code can describe.
    pub fn sort_of(&self, domain: &Domain, literal: &dyn Fn(&str) -> Option<Data>) -> Option<SortId> {
        self.sort_up_to(domain, MAX_SAFE, literal)
    }

    /// The same for a result, which may be a whole number of any size.
    pub fn result_sort_of(&self, domain: &Domain, literal: &dyn Fn(&str) -> Option<Data>) -> Option<SortId> {
        self.sort_up_to(domain, f64::MAX, literal)
    }

    fn sort_up_to(&self, domain: &Domain, largest: f64, literal: &dyn Fn(&str) -> Option<Data>) -> Option<SortId> {
        let all = |domains: &[Domain]| {
            domains.iter().map(|domain| self.sort_up_to(domain, largest, literal)).collect::<Option<Vec<_>>>()
        };
        let constants = |values: Vec<Data>| values.into_iter().map(|value| self.add_sort(Sort::Constant(value)));
        let within =
            |range: Interval, most: f64| Interval { low: range.low.max(-most), high: range.high.min(most), ..range };
        Some(self.add_sort(match domain {
            Domain::Int(limits) => {
                let range = limits.interval(true);
                Sort::Number(within(Interval::whole(range.low.ceil(), range.high.floor()), largest))
            }
            Domain::Number(limits) => Sort::Number(within(limits.interval(false), f64::MAX)),
            Domain::Boolean => Sort::Boolean,
            Domain::BigInt | Domain::Generate(_) | Domain::Opaque => return None,
            Domain::Built(..) | Domain::Function(_) | Domain::Recursive(..) | Domain::Again(_) => return None,
            Domain::Float => {
                let odd = constants([f64::NAN, f64::INFINITY, f64::NEG_INFINITY].map(Data::Number).to_vec());
                Sort::Union(odd.chain(all(&[Domain::Number(Default::default())])?).collect())
            }
            Domain::Any | Domain::Unread => {
                let plain = all(&[Domain::Boolean, Domain::Float, Domain::String(None)])?;
                Sort::Union(
                    constants(vec![Data::Undefined, Data::Null])
                        .chain(plain)
                        .chain([self.add_sort(Sort::Other)])
                        .collect(),
                )
            }
            Domain::String(source) => self.string_sort(source.as_deref()),
            Domain::OneOf(values) => {
                Sort::Union(constants(values.iter().map(|value| literal(value)).collect::<Option<_>>()?).collect())
            }
            Domain::AnyOf(options) => Sort::Union(all(options)?),
            Domain::Tuple(parts) => Sort::Tuple(all(parts)?),
            Domain::Object(fields) => {
                let field = |field: &Field| {
                    let name = Some(text(&field.name)).filter(|name| !is_conversion_method(name))?;
                    Some((name, field.optional, self.sort_up_to(&field.domain, largest, literal)?))
                };
                let listed =
                    fields.iter().filter(|it| it.name != Field::UNLISTED).map(field).collect::<Option<Vec<_>>>()?;
                let is_open = listed.len() < fields.len();
                Sort::Record(listed, is_open)
            }
            Domain::Array { item, length, sorted, unique } => Sort::Array {
                item: self.sort_up_to(item, largest, literal)?,
                length: length.interval(true),
                sorted: *sorted,
                unique: *unique,
            },
        }))
    }

    fn string_sort(&self, source: Option<&str>) -> Sort {
        let pattern = source.and_then(|source| Pattern::parse(source, ""));
        let (mut length, mut codes) = (Interval::LENGTHS, Interval::whole(0.0, 65535.0));
        let mut language = source.is_none().then_some(Language::EVERYTHING);
        if let Some(pattern) = &pattern {
            (length.low, length.high) = pattern.lengths();
            let ranges = pattern.classes().into_iter().flat_map(|units| units.ranges());
            codes = ranges
                .map(|(low, high)| Interval::whole((*low).into(), (*high).into()))
                .reduce(Interval::join)
                .unwrap_or(codes);
            language = self.languages.borrow_mut().matched_by(&pattern.clone().whole());
        }
        Sort::String { pattern, language, length, codes }
    }

    /// A part of the input, given its sort.
    pub fn view(&self, raw: Term, id: SortId) -> Term {
        match &*self.sort(id) {
            Sort::Constant(value) => self.constant(value),
            Sort::Union(options) => match options.split_last() {
                None => Term::UNDEFINED,
                Some((last, others)) => others.iter().rev().fold(self.view(raw, *last), |later, option| {
                    self.choose(self.apply(Op::Is(*option), &[raw]), self.view(raw, *option), later)
                }),
            },
            Sort::Tuple(parts) => {
                let part =
                    |(at, sort): (u32, &SortId)| self.view(self.apply(Op::Part, &[raw, self.number(at.into())]), *sort);
                self.apply(Op::Array, &(0..).zip(parts).map(part).collect::<Vec<_>>())
            }
            _ => self.apply(Op::View(id), &[raw]),
        }
    }

    /// Whether a value is of a sort, or `None` if that cannot be told.
    pub fn is_of(&self, value: &Data, id: SortId) -> Option<bool> {
        let all = |mut pairs: Vec<(&Data, SortId)>| {
            pairs.drain(..).try_fold(true, |all, (value, sort)| Some(all && self.is_of(value, sort)?))
        };
        Some(match (&*self.sort(id), value) {
            (Sort::Number(range), Data::Number(number)) => {
                range.has(*number) && (!range.whole || number.fract() == 0.0)
            }
            (Sort::Boolean, Data::Bool(_)) => true,
            (Sort::String { language, .. }, Data::String(text)) => {
                self.languages.borrow_mut().accepts((*language)?, text)
            }
            (Sort::Constant(constant), value) => constant.same(value, 0.0),
            (Sort::Union(options), value) => {
                options.iter().try_fold(false, |any, option| Some(any || self.is_of(value, *option)?))?
            }
            (Sort::Tuple(parts), Data::Array(items)) => {
                parts.len() == items.len() && all(items.iter().zip(parts.iter().copied()).collect())?
            }
            (Sort::Record(fields, _), Data::Record(own)) => {
                let present: Vec<_> =
                    fields.iter().filter_map(|(name, _, sort)| Some((value.field(name)?, *sort))).collect();
                let is_complete = fields.iter().all(|(name, optional, _)| *optional || value.field(name).is_some());
                // Whether a missing key is as good as `undefined`, and whether further keys may be there, is left to
                // the tracer.
                let is_unclear = |(name, optional, sort): &(Text, bool, SortId)| match value.field(name) {
                    Some(Data::Undefined) => *optional && self.is_of(&Data::Undefined, *sort) != Some(true),
                    Some(_) => false,
                    None => !optional && self.is_of(&Data::Undefined, *sort) != Some(false),
                };
                (!fields.iter().any(is_unclear)).then_some(())?;
                is_complete && (present.len() == own.len()).then_some(true)? && all(present)?
            }
            (Sort::Array { item, length, sorted, unique }, Data::Array(items)) => {
                let is_sorted =
                    || items.windows(2).all(|pair| order(&pair[0], &pair[1]).is_some_and(|order| order.is_le()));
                let is_unique =
                    || (1..items.len()).all(|at| !items[..at].iter().any(|earlier| earlier.same(&items[at], 0.0)));
                length.has(items.len() as f64)
                    && (!sorted || is_sorted())
                    && (!unique || is_unique())
                    && all(items.iter().map(|each| (each, *item)).collect())?
            }
            (Sort::Other, value) => value.is_object(),
            _ => false,
        })
    }

    /// That a term is of a sort, as a condition, or `None` if that takes a loop.
    pub fn belongs(&self, value: Term, id: SortId) -> Option<Term> {
        let node = self.node(value);
        if let (Op::Choose, &[condition, then, otherwise]) = (&node.op, &node.args[..])
            && node.kind.may_be(super::kinds::OBJECT)
        {
            return Some(self.choose(condition, self.belongs(then, id)?, self.belongs(otherwise, id)?));
        }
        let all = |pairs: Vec<(Term, SortId)>| {
            Some(self.all(pairs.into_iter().map(|(part, sort)| self.belongs(part, sort)).collect::<Option<Vec<_>>>()?))
        };
        match (&*self.sort(id), &node.op) {
            (Sort::Number(range), _) => {
                let whole =
                    if range.whole { self.apply(Op::IsInteger, &[value]) } else { self.is_type(value, "number") };
                Some(self.all([
                    whole,
                    self.at_most(self.number(range.low), value),
                    self.at_most(value, self.number(range.high)),
                ]))
            }
            (Sort::Boolean, _) => Some(self.is_type(value, "boolean")),
            (Sort::String { language, .. }, _) => {
                Some(self.all([self.is_type(value, "string"), self.apply(Op::InLanguage((*language)?), &[value])]))
            }
            (Sort::Constant(constant), _) => Some(self.same(value, self.constant(constant))),
            (Sort::Union(options), _) => {
                Some(self.any(options.iter().filter_map(|option| self.belongs(value, *option)).collect::<Vec<_>>()))
            }
            (Sort::Tuple(parts), Op::Array) if parts.len() == node.args.len() => {
                all(node.args.iter().copied().zip(parts.iter().copied()).collect())
            }
            (Sort::Array { item, length, sorted: false, unique: false }, Op::Array)
                if length.has(node.args.len() as f64) =>
            {
                all(node.args.iter().map(|each| (*each, *item)).collect())
            }
            (list, op) if let Some(item) = list.item_of_any_list() => match (op, &node.args[..]) {
                (Op::Push, &[before, new]) | (Op::Store, &[before, _, new]) => all(vec![(before, id), (new, item)]),
                (Op::Rebind, &[before, _, new]) => match &*self.sort(item) {
                    Sort::Tuple(pair) if pair.len() == 2 => all(vec![(before, id), (new, pair[1])]),
                    _ => None,
                },
                (Op::Filled, &[_, each]) => self.belongs(each, item),
                (Op::Call(Builtin::Method(Owner::Array, M::Concat)), &[first, second]) => {
                    all(vec![(first, id), (second, id)])
                }
                (
                    Op::Without
                    | Op::Listed(Column::Both)
                    | Op::Call(Builtin::Method(Owner::Array, M::Slice | M::ToReversed)),
                    &[whole, ..],
                ) => self.belongs(whole, id),
                // It is decided once the variable has a sort.
                (Op::State(..) | Op::View(_), _) => Some(self.apply(Op::Is(id), &[value])),
                _ => None,
            },
            (Sort::Record(fields, _), Op::Record(names))
                if fields.iter().all(|(name, optional, _)| *optional || names.contains(name)) =>
            {
                let sort_of = |name: &Text| fields.iter().find(|field| field.0 == *name).map(|field| field.2);
                all(names
                    .iter()
                    .zip(&node.args)
                    .map(|(name, part)| Some((*part, sort_of(name)?)))
                    .collect::<Option<_>>()?)
            }
            _ => None,
        }
    }
}
