//! Strings that have matched an anchored pattern of one length, so that each character has its place.

use super::*;
use crate::base::regex::{Pattern, Units};
use crate::builtins::slice_range;

const LONGEST: f64 = 40.0;
/// A longer numeral may be rounded.
const MOST_DIGITS: usize = 15;

/// What is known of a text wherever `condition` holds.
#[derive(Clone)]
pub(super) struct Shape {
    text: Term,
    condition: Term,
    /// The same condition character by character, if it is not so already.
    spelt_out: Term,
    /// What each character may be.
    places: Rc<[Units]>,
}

/// The pattern between `^` and `$`, if it has one length, and what it allows at each place.
fn fixed(source: &str, flags: &str) -> Option<(Pattern, Vec<Units>)> {
    let Pattern::Sequence(parts) = Pattern::parse(source, flags)? else { return None };
    let [Pattern::Start, inner @ .., Pattern::End] = &parts[..] else { return None };
    let inner = Some(Pattern::Sequence(inner.to_vec())).filter(|inner| inner.lengths().1 <= LONGEST)?;
    places(&inner).map(|places| (inner, places))
}

fn places(pattern: &Pattern) -> Option<Vec<Units>> {
    let parts: Vec<Vec<Units>> = pattern.children().iter().map(places).collect::<Option<_>>()?;
    match pattern {
        Pattern::Unit(units) => Some(vec![units.clone()]),
        Pattern::Sequence(_) | Pattern::Group(..) => Some(parts.concat()),
        Pattern::Repeat { min, max, .. } if *max == Some(*min) && *min > 0 => {
            Some(vec![parts.concat(); *min as usize].concat())
        }
        Pattern::Choice(_) if parts.iter().all(|option| option.len() == parts[0].len()) => {
            let either = |at: usize| Units::new(parts.iter().flat_map(|option| option[at].ranges().iter().copied()));
            Some((0..parts.first()?.len()).map(either).collect())
        }
        _ => None,
    }
}

impl SymbolicExecutor<'_> {
    fn stretch(&self, text: Term, places: &[Units], range: std::ops::Range<usize>) -> Term {
        let is_digit = |units: &Units| units.ranges().iter().all(|(low, high)| *low >= 0x30 && *high <= 0x39);
        let is_numeral = (1..=MOST_DIGITS).contains(&range.len()) && places[range.clone()].iter().all(is_digit);
        self.terms.apply(Op::Stretch { from: range.start as u32, to: range.end as u32, is_numeral }, &[text])
    }

    /// Whether the text matches, and the text of the match and of each group.
    pub(super) fn spelt_out(
        &mut self,
        source: &str,
        flags: &str,
        groups: usize,
        text: Term,
    ) -> Option<(Term, Vec<Term>)> {
        let (terms, (pattern, places)) = (self.terms, fixed(source, flags).filter(|_| groups > 0)?);
        let mut captured = vec![0..places.len(); groups + 1];
        let fits = self.fits(&pattern, text, &mut 0, &mut Some(&mut captured))?;
        let condition = terms.all([terms.identical(terms.length(text), terms.number(places.len() as f64)), fits]);
        let groups = captured.into_iter().skip(1).map(|range| self.stretch(text, &places, range));
        let parts = [text].into_iter().chain(groups).collect();
        self.shapes.push(Shape { text, condition, spelt_out: Term::TRUE, places: places.into() });
        Some((condition, parts))
    }

    /// Whether a pattern matches from `at` on, which moves past it. Without `captured`, it may have no group.
    fn fits(
        &self,
        pattern: &Pattern,
        text: Term,
        at: &mut usize,
        captured: &mut Option<&mut Vec<std::ops::Range<usize>>>,
    ) -> Option<Term> {
        let (terms, start) = (self.terms, *at);
        let each: Vec<Term> = match pattern {
            Pattern::Unit(units) => {
                *at += 1;
                let character = terms.apply(Op::Element, &[text, terms.number(start as f64)]);
                vec![terms.is_among(terms.apply(Op::Code, &[character]), units)]
            }
            Pattern::Sequence(parts) => {
                parts.iter().map(|part| self.fits(part, text, at, captured)).collect::<Option<_>>()?
            }
            Pattern::Choice(options) => {
                let fits = |option| {
                    *at = start;
                    self.fits(option, text, at, &mut None)
                };
                vec![terms.any(options.iter().map(fits).collect::<Option<Vec<_>>>()?)]
            }
            Pattern::Repeat { body, min, .. } => {
                (0..*min).map(|_| self.fits(body, text, at, &mut None)).collect::<Option<_>>()?
            }
            Pattern::Group(number, body) => {
                let fits = self.fits(body, text, at, captured)?;
                *captured.as_mut()?.get_mut(*number)? = start..*at;
                vec![fits]
            }
            _ => return None,
        };
        Some(terms.all(each))
    }

    /// Notes that `condition` is whether the text matches the regex.
    pub(super) fn note_shape(&mut self, source: &str, flags: &str, text: Term, condition: Term) {
        if self.terms.data(text).is_none()
            && self.shapes.iter().all(|known| known.condition != condition)
            && let Some((pattern, places)) = fixed(source, flags)
        {
            let mut captured = vec![0..0; source.len()];
            let spelt_out = self.fits(&pattern, text, &mut 0, &mut Some(&mut captured)).unwrap_or(Term::TRUE);
            self.shapes.push(Shape { text, condition, spelt_out, places: places.into() });
        }
    }

    /// `slice`, `substring` and `split` on constants, where the path has settled the shape of the text.
    pub(super) fn part_by_shape(&mut self, member: M, text: Term, args: &[Term]) -> Option<Term> {
        let (terms, node) = (self.terms, self.terms.node(text));
        let is_settled = |shape: &&Shape| {
            terms.substitute(self.guard(), &mut [(shape.condition, Term::FALSE)].into_iter().collect()) == Term::FALSE
        };
        let shape_of = |whole: Term| self.shapes.iter().filter(|shape| shape.text == whole).find(is_settled).cloned();
        let (Shape { text: whole, spelt_out, places, .. }, own) = match node.op {
            Op::Stretch { from, to, .. } => (shape_of(node.args[0])?, from as usize..to as usize),
            _ => shape_of(text).map(|shape| (shape.clone(), 0..shape.places.len()))?,
        };
        let bounds: Vec<Data> = args.iter().map(|arg| terms.data(*arg)).collect::<Option<_>>()?;
        let seen = places.get(own.clone())?;
        // It follows from the path, and arithmetic needs it in this form.
        self.split(spelt_out);
        match (member, &bounds[..]) {
            (M::Slice | M::Substring, _) => {
                let numbers: Vec<f64> = args.iter().map(|arg| terms.as_number(*arg)).collect::<Option<_>>()?;
                (member == M::Slice || (numbers.iter().all(|it| *it >= 0.0) && numbers.is_sorted())).then_some(())?;
                let range = slice_range(seen.len(), &bounds);
                Some(self.stretch(whole, &places, own.start + range.start..own.start + range.end))
            }
            (M::Split, [Data::String(mark)]) if let [mark] = mark[..] => {
                let (mut pieces, mut start) = (Vec::new(), own.start);
                for at in own.clone().filter(|at| places[*at].contains(mark)) {
                    (places[at] == Units::one(mark)).then_some(())?;
                    pieces.push(self.stretch(whole, &places, start..at));
                    start = at + 1;
                }
                pieces.push(self.stretch(whole, &places, start..own.end));
                Some(self.new_array(&pieces))
            }
            _ => None,
        }
    }
}
