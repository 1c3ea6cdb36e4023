//! The methods of strings and regexes.

use super::*;
use crate::analysis::symbolic::types::LONGEST;
use crate::base::regex::Pattern;
use crate::solver::linear::MAX_SAFE;

/// V8 throws rather than make a longer string.
const LONGEST_STRING: f64 = ((1 << 29) - 24) as f64;

impl SymbolicExecutor<'_> {
    pub(super) fn text_method(&mut self, member: M, text: Term, args: &[Term], span: Span) -> Option<Term> {
        let (terms, first) = (self.terms, args.first().copied());
        match member {
            M::ToString | M::ValueOf => return Some(text),
            _ if args.iter().any(|arg| terms.kind(*arg).may_be(kinds::OBJECT)) => {
                return self.search(member, text, args, span).filter(|_| member != M::Exec);
            }
            M::Slice | M::Substring | M::Split if let Some(part) = self.part_by_shape(member, text, args) => {
                return Some(part);
            }
            M::Substring if (1..=2).contains(&args.len()) && args.iter().all(|arg| terms.kind(*arg).is_ordered()) => {
                let (first, last) = (args[0], args[args.len() - 1]);
                let ends = [Op::Min, Op::Max].map(|op| terms.apply(op, &[first, last]));
                let ends = ends.map(|end| terms.apply(Op::Max, &[end, terms.number(0.0)]));
                return Some(self.on_text(M::Slice, text, &ends[..args.len()]));
            }
            M::CharAt | M::CharCodeAt | M::CodePointAt | M::At => {
                return self.character(member, text, first.unwrap_or(terms.number(0.0)), span);
            }
            M::Includes | M::IndexOf | M::LastIndexOf | M::StartsWith | M::EndsWith => {
                if !matches!(member, M::StartsWith | M::EndsWith) {
                    self.note_read(text, None, span);
                }
                if let &[needle] = args
                    && let Some(found) = self.find_text(member, text, needle)
                {
                    return Some(found);
                }
            }
            M::Repeat => self.check_count(text, first?, span),
            M::PadStart | M::PadEnd => self.check_width(first?, args.get(1).copied(), span),
            M::Split => return Some(self.add_object(Object::Data, Some(self.on_text(member, text, args)))),
            M::Slice
            | M::Substring
            | M::Substr
            | M::Replace
            | M::ToLowerCase
            | M::ToUpperCase
            | M::Trim
            | M::TrimStart
            | M::TrimEnd
            | M::Concat
            | M::ReplaceAll => {}
            _ => return None,
        }
        Some(self.on_text(member, text, args))
    }

    fn on_text(&self, member: M, text: Term, args: &[Term]) -> Term {
        self.terms.apply(Op::Call(Builtin::Method(Owner::String, member)), &[&[text], args].concat())
    }

    fn check_count(&mut self, text: Term, count: Term, span: Span) {
        let (terms, count) = (self.terms, self.number(count, span));
        let is_infinite = terms.identical(count, terms.number(f64::INFINITY));
        self.throw_if(terms.any([terms.at_most(count, terms.number(-1.0)), is_infinite]), Owner::RangeError, span);
        let longest = Some(terms.kind(terms.length(text)).range.high).filter(|longest| *longest < LONGEST);
        self.limit_size(count, LONGEST_STRING / longest.unwrap_or(1.0).max(1.0), "a string", span);
    }

    fn check_width(&mut self, width: Term, filler: Option<Term>, span: Span) {
        let (terms, width) = (self.terms, self.number(width, span));
        self.when(terms.identical(width, terms.number(f64::INFINITY)), |this| {
            let has_filler = filler.is_none_or(|filler| terms.as_text(filler).is_some_and(|text| !text.is_empty()));
            this.require(Term(u32::from(has_filler)), "padding to an infinite width", span);
            this.throw(Owner::RangeError, span);
        });
        self.limit_size(width, LONGEST_STRING, "a string", span);
    }

    /// Ends the paths on which `size` is above `most`, if the spec's own numbers take it there. A size that the spec
    /// leaves open is assumed to fit.
    pub(super) fn limit_size(&mut self, size: Term, most: f64, what: &str, span: Span) {
        let terms = self.terms;
        let is_open = |part: &Term| {
            let node = terms.node(*part);
            match node.op {
                Op::Length => node.kind.range.high == LONGEST,
                Op::View(_) | Op::State(..) => node.kind.may_be(kinds::NUMBER) && node.kind.range.high >= MAX_SAFE,
                _ => false,
            }
        };
        let is_known = terms.kind(size).range.high < f64::INFINITY;
        if is_known && !terms.parts([size]).iter().any(is_open) {
            self.beyond_engine(terms.less(terms.number(most), size), &format!("{what} of this length"), span);
        }
    }

    fn character(&mut self, member: M, text: Term, index: Term, span: Span) -> Option<Term> {
        let terms = self.terms;
        if terms.kind(index).kinds != kinds::NUMBER || (member == M::CodePointAt && terms.may_have_pairs(text)) {
            return None;
        }
        let index = self.position(text, index, member == M::At, span);
        self.note_read(text, Some(index), span);
        let character = terms.apply(Op::Element, &[text, index]);
        let (inside, outside) = match member {
            M::CharAt => (character, terms.string("")),
            M::At => (character, Term::UNDEFINED),
            M::CharCodeAt => (terms.apply(Op::Code, &[character]), terms.number(f64::NAN)),
            _ => (terms.apply(Op::Code, &[character]), Term::UNDEFINED),
        };
        Some(terms.choose(terms.is_index(text, index), inside, outside))
    }

    /// A whole position. If it is `relative`, a negative one counts from the end.
    pub(super) fn position(&mut self, sequence: Term, index: Term, relative: bool, span: Span) -> Term {
        let terms = self.terms;
        self.require(terms.apply(Op::IsInteger, &[index]), "an index that is not a whole number", span);
        if !relative {
            return index;
        }
        let from_end = terms.arithmetic(BinaryOp::Add, index, terms.length(sequence));
        terms.choose(terms.less(index, terms.number(0.0)), from_end, index)
    }

    /// A search in which one side is constant, in terms that the prover can reason about.
    fn find_text(&self, member: M, text: Term, needle: Term) -> Option<Term> {
        let terms = self.terms;
        let Some(literal) = terms.as_text(needle).map(|needle| Pattern::literal(&needle)) else {
            let is_character =
                terms.kind(needle).kinds == kinds::STRING && terms.as_number(terms.length(needle)) == Some(1.0);
            (member == M::Includes && is_character && terms.as_text(text).is_some()).then_some(())?;
            return Some(terms.any(self.elements(text)?.into_iter().map(|each| terms.identical(each, needle))));
        };
        match member {
            M::Includes => terms.matches(&Pattern::Sequence(vec![literal]), text),
            M::StartsWith => terms.matches(&Pattern::Sequence(vec![Pattern::Start, literal]), text),
            M::EndsWith => terms.matches(&Pattern::Sequence(vec![literal, Pattern::End]), text),
            M::IndexOf if terms.as_text(text).is_none() => {
                let position = terms.apply(Op::FoundAt, &[text, needle]);
                Some(terms.choose(terms.matches(&literal, text)?, position, terms.number(-1.0)))
            }
            _ => None,
        }
    }
}
