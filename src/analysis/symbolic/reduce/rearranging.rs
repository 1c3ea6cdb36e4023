//! The methods that move the elements of an array about. Most need to know its length.

use super::*;
use crate::analysis::symbolic::sorts::Sort;
use crate::builtins::{slice_range, sorted};

/// The positions, past all the arguments, that stand for any two elements.
const COMPARED: [usize; 2] = [usize::MAX - 1, usize::MAX];

impl SymbolicExecutor<'_> {
    pub(super) fn rearranging_method(&mut self, member: M, list: Term, args: &[Term], span: Span) -> Option<Term> {
        let (terms, contents) = (self.terms, self.contents(list));
        let array = |items: &[Term]| terms.apply(Op::Array, items);
        let constants = |args: &[Term]| -> Option<Vec<Data>> {
            args.iter().map(|arg| terms.data(*arg).filter(|it| !it.is_object())).collect()
        };
        let (new, result) = match member {
            M::Unshift => {
                let longer = self.append(array(args), contents, span);
                (longer, terms.length(longer))
            }
            M::Sort | M::ToSorted => (self.sorted(contents, library::argument(args, 0), span)?, list),
            M::Fill => {
                let mut items = self.elements(contents)?;
                let range = slice_range(items.len(), &constants(args.get(1..)?)?);
                items[range].fill(args[0]);
                (array(&items), list)
            }
            M::Splice | M::ToSpliced => {
                let (mut items, bounds) = (self.elements(contents)?, constants(&args[..args.len().min(2)])?);
                let start = slice_range(items.len(), bounds.get(..1)?).start;
                let count = bounds.get(1).map_or(usize::MAX, |count| count.to_number() as usize);
                let end = start + count.min(items.len() - start);
                let removed: Vec<Term> = items.splice(start..end, args.iter().skip(2).copied()).collect();
                (array(&items), self.new_array(&removed))
            }
            M::Flat if args.is_empty() => {
                let flat = self.flattened(&self.elements(contents)?, span)?;
                return Some(self.new_array(&flat));
            }
            M::FlatMap if args.len() == 1 => {
                let mut flat = Vec::new();
                self.require_callable(args[0], span);
                for (at, item) in (0..).zip(self.elements(contents)?) {
                    self.require_seen(item, span);
                    let part =
                        self.call_value(args[0], Term::UNDEFINED, &[item, terms.number(f64::from(at)), list], span);
                    self.require(
                        Term(u32::from(self.contents(list) == contents)),
                        "a callback that changes its array",
                        span,
                    );
                    flat.extend(self.flattened(&[part], span)?);
                }
                return Some(self.new_array(&flat));
            }
            M::Values => return Some(self.new_cursor(list, contents)),
            M::Keys | M::Entries => {
                let items = (0..).map(|at| terms.number(f64::from(at))).zip(self.elements(contents)?);
                let items: Vec<Term> =
                    items.map(|(at, item)| if member == M::Keys { at } else { array(&[at, item]) }).collect();
                return Some(self.new_cursor(list, array(&items)));
            }
            _ => return None,
        };
        if matches!(member, M::ToSorted | M::ToSpliced) {
            return Some(self.add_object(Object::Data, Some(new)));
        }
        self.change(list, span, &|_, _| new);
        Some(result)
    }

    fn flattened(&mut self, items: &[Term], span: Span) -> Option<Vec<Term>> {
        let mut flat = Vec::new();
        for &item in items {
            self.require_seen(item, span);
            match self.terms.kind(self.contents(item)).kinds {
                kinds::ARRAY => flat.extend(self.elements(item)?),
                other if other & (kinds::ARRAY | kinds::OTHER) == 0 => flat.push(item),
                _ => return None,
            }
        }
        flat.iter().for_each(|item| self.require_seen(*item, span));
        Some(flat)
    }

    /// What a comparator says of two elements, if it changes nothing and cannot fail.
    fn compared(&mut self, comparator: Term, pair: [Term; 2], span: Span) -> Option<Term> {
        let terms = self.terms;
        if comparator == Term::UNDEFINED {
            let [left, right] = pair.map(|item| self.string(item, span));
            let after = terms.apply(Op::ToNumber, &[terms.less(right, left)]);
            return Some(terms.choose(terms.less(left, right), terms.number(-1.0), after));
        }
        self.without_effects(|this| {
            let answer = this.call_value(comparator, Term::UNDEFINED, &pair, span);
            this.number(answer, span)
        })
    }

    fn sorted(&mut self, contents: Term, comparator: Term, span: Span) -> Option<Term> {
        if comparator != Term::UNDEFINED {
            self.require_callable(comparator, span);
        }
        let in_order = |this: &mut Self| {
            let items = this.elements(contents)?;
            items.iter().for_each(|item| this.require_seen(*item, span));
            items.iter().all(|item| !this.terms.kind(*item).may_be(kinds::UNDEFINED)).then_some(())?;
            let terms = this.terms;
            let items =
                sorted(&items, |left, right| terms.as_number(this.compared(comparator, [*left, *right], span)?))?;
            Some(terms.apply(Op::Array, &items))
        };
        in_order(self).or_else(|| self.some_order(contents, comparator, span))
    }

    /// An input in an order that is not known, but is the same wherever the comparator is.
    fn some_order(&mut self, contents: Term, comparator: Term, span: Span) -> Option<Term> {
        let terms = self.terms;
        let Op::View(sort) = terms.node(contents).op else { return None };
        let Sort::Array { item, length, unique, .. } = *terms.sort(sort) else { return None };
        let pair = COMPARED.map(|at| terms.view(terms.apply(Op::Param(at), &[]), item));
        (!terms.kind(pair[0]).may_be(kinds::OTHER | kinds::UNDEFINED)).then_some(())?;
        let order = self.compared(comparator, pair, span)?;
        let is_closed = |part: &Term| match terms.node(*part).op {
            Op::Param(at) => COMPARED.contains(&at),
            Op::State(..) | Op::Ref(_) | Op::Sorted(_) => false,
            _ => true,
        };
        terms.parts([order]).iter().all(is_closed).then_some(())?;
        let renamed =
            (0..).zip(COMPARED).map(|(new, old)| (terms.apply(Op::Param(old), &[]), terms.apply(Op::Param(new), &[])));
        let order = terms.substitute(order, &mut renamed.collect());
        self.note_read(contents, None, span);
        let sort = terms.derived_sort(sort, || Sort::Array { item, length, sorted: false, unique });
        Some(terms.view(terms.apply(Op::Sorted(order), &[contents]), sort))
    }
}
