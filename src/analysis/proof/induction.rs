//! What is true of loops: a sort for each variable and invariants between them. Both are guessed from samples, and
//! a guess survives only if it holds at the start and every step keeps it.

use rustc_hash::FxHashMap;

use super::guesses::{self, Observations};
use super::{Prover, Search};
use crate::analysis::symbolic::evaluate::{EvalEvent, Evaluator};
use crate::analysis::symbolic::sorts::SortId;
use crate::analysis::symbolic::term::{Op, Substitution, Term, Terms};
use crate::analysis::symbolic::{self, Loop, StateVar, Step};
use crate::base::interval::Interval;
use crate::base::js_value::Data;
use crate::frontend::ir::{BinaryOp, Span};

const MOST_ROWS: usize = 400;
const MOST_ROWS_PER_SAMPLE: usize = 12;
pub const MOST_LOOPS: usize = 12;

pub struct Induction<'a> {
    prover: &'a Prover<'a>,
    steps: &'a [Step],
    assumptions: Vec<Term>,
    loops: Vec<PathCondition<'a>>,
    /// The sorts still in the running for each variable. The first is the one assumed.
    sorts: FxHashMap<Term, Vec<SortId>>,
    /// The variables in which 0 and -0, which count as equal, may lead to different results.
    signed: Vec<Term>,
}

type Pick = fn(&StateVar) -> Term;

struct PathCondition<'a> {
    repeated: &'a Loop,
    seen: Observations,
    invariants: Vec<Term>,
}

impl<'a> Induction<'a> {
    /// `extra` are further guesses, and `ghosts` further numbers to relate the state to. Without `ghosts`, no
    /// relations are guessed.
    pub fn new(
        prover: &'a Prover<'a>,
        steps: &'a [Step],
        assumptions: Vec<Term>,
        samples: &[Vec<Data>],
        ghosts: Option<&[Term]>,
        extra: &dyn Fn(&Loop) -> Vec<Term>,
    ) -> Self {
        let (terms, relates, ghosts) = (prover.terms, ghosts.is_some(), ghosts.unwrap_or_default());
        let all = symbolic::all_loops(steps);
        let parts = terms.parts(all.iter().flat_map(|each| {
            each.state.iter().flat_map(|var| [var.initial, var.next]).chain([each.guard, each.continues])
        }));
        let mut ranges: Vec<_> = parts
            .iter()
            .map(|part| terms.node(*part))
            .filter(|node| matches!(node.op, Op::View(_) | Op::Code) && node.kind.is_ordered())
            .map(|node| node.kind.range)
            .collect();
        // What is reduced by a modulus or a mask stays below it.
        let moduli = parts.iter().map(|part| terms.node(*part)).filter_map(|node| match node.op {
            Op::Arithmetic(BinaryOp::Mod | BinaryOp::Sub) => Some(terms.as_number(node.args[1])? - 1.0),
            Op::Arithmetic(BinaryOp::BitAnd) => node.args.iter().find_map(|arg| terms.as_number(*arg)),
            _ => None,
        });
        ranges.extend(
            moduli.filter(|most| *most > 1.0 && most.fract() == 0.0).take(4).map(|most| Interval::whole(0.0, most)),
        );
        ranges.dedup();
        let mut loops = Vec::new();
        let mut anchors = Vec::new();
        for repeated in all.iter().take(MOST_LOOPS) {
            let is_fixed = |term: &Term| is_fixed(terms, repeated, *term);
            let is_anchor = |term: &Term| {
                matches!(terms.node(*term).op, Op::Length | Op::View(_) | Op::State(..))
                    && !terms.kind(*term).may_be(!symbolic::kinds::NUMBER)
                    && terms.kind(*term).range.whole | matches!(terms.node(*term).op, Op::State(..))
            };
            let nearby = terms.parts(
                repeated
                    .state
                    .iter()
                    .map(|var| var.initial)
                    .chain([repeated.continues])
                    .chain(symbolic::reads(&repeated.body).map(|read| terms.length(read.sequence))),
            );
            let own: Vec<Term> = ghosts
                .iter()
                .copied()
                .chain(
                    nearby.into_iter().filter(is_anchor).filter(is_fixed).filter(|term| !ghosts.contains(term)).take(4),
                )
                .collect();
            let invariants = extra(repeated);
            loops.push(PathCondition {
                repeated,
                seen: Observations::of(repeated, &[&own[..], &invariants].concat()),
                invariants,
            });
            anchors.push(own);
        }
        for sample in samples.iter().filter(|_| !all.is_empty()) {
            let mut taken = vec![0; loops.len()];
            let _ = Evaluator::new(terms, sample).steps(steps, &mut |fold, sight| {
                let EvalEvent::Head(repeated) = sight else { return };
                let Some(at) = loops.iter().position(|known| std::ptr::eq(known.repeated, repeated)) else { return };
                taken[at] += 1;
                let seen = &mut loops[at].seen;
                if seen.rows.len() < MOST_ROWS + taken[at] && taken[at] <= MOST_ROWS_PER_SAMPLE {
                    seen.rows.push(seen.watched.iter().map(|term| fold.value(*term)).collect());
                }
            });
            if loops.iter().all(|known| known.seen.rows.len() >= MOST_ROWS) {
                break;
            }
        }
        let mut sorts = FxHashMap::default();
        for (known, anchors) in loops.iter_mut().zip(anchors) {
            known.invariants.retain(|guess| known.seen.always(*guess));
            if relates {
                known.invariants.extend(guesses::relations(terms, known.repeated, &known.seen, &anchors));
            }
            sorts.extend(
                known.repeated.state.iter().map(|var| (var.term, guesses::sorts(terms, var, &known.seen, &ranges))),
            );
        }
        let mut induction = Self { prover, steps, assumptions, loops, sorts, signed: signed_states(terms) };
        while (0..induction.loops.len()).filter(|at| induction.weaken(*at)).count() > 0 {}
        induction
    }

    /// Terms with every variable given its sort.
    fn typed(&self, terms: &[Term]) -> Vec<Term> {
        let view = |(var, sorts): (&Term, &Vec<SortId>)| Some((*var, self.prover.terms.view(*var, *sorts.first()?)));
        let mut views: Substitution = self.sorts.iter().filter_map(view).collect();
        // Variables that are taken to be equal become one, so that steps which are written alike are one term.
        for node in self.loops.iter().flat_map(|known| &known.invariants).map(|guess| self.prover.terms.node(*guess)) {
            let is_mergeable = |var: &Term| self.sorts.contains_key(var) && !self.signed.contains(var);
            if let (Op::Same | Op::Identical, &[first, second]) = (&node.op, &node.args[..])
                && node.args.iter().all(is_mergeable)
                && let [kept, replaced] = [first, second].map(|var| views.get(&var).copied().unwrap_or(var))
            {
                views.insert(second, kept);
                views.values_mut().filter(|view| **view == replaced).for_each(|view| *view = kept);
            }
        }
        terms.iter().map(|term| self.prover.terms.substitute(*term, &mut views)).collect()
    }

    /// Drops some guesses about one loop that do not follow from all the guesses, and tells whether there were any.
    /// Sorts go first, since the next sort on a variable's list may give the invariants what this one does not.
    fn weaken(&mut self, at: usize) -> bool {
        let (terms, repeated) = (self.prover.terms, self.loops[at].repeated);
        let typed: Vec<(&StateVar, SortId)> =
            repeated.state.iter().filter_map(|var| Some((var, *self.sorts[&var.term].first()?))).collect();
        let fits = self.are_inductive(repeated, &|value| {
            typed.iter().map(|(var, sort)| terms.belongs(value(var), *sort).unwrap_or(Term::FALSE)).collect()
        });
        for ((var, _), _) in typed.iter().zip(&fits).filter(|(_, fits)| !**fits) {
            self.sorts.get_mut(&var.term).map(|sorts| sorts.remove(0));
        }
        if fits.contains(&false) {
            return true;
        }
        let kept = self.are_inductive(repeated, &|value| {
            let mut moved: Substitution = repeated.state.iter().map(|var| (var.term, value(var))).collect();
            self.loops[at].invariants.iter().map(|guess| terms.substitute(*guess, &mut moved)).collect()
        });
        let mut verdicts = kept.iter();
        self.loops[at].invariants.retain(|_| verdicts.next() == Some(&true));
        kept.contains(&false)
    }

    /// Which claims hold on entry and after a step. `claims` states them of the values that it is told to pick.
    fn are_inductive(&self, repeated: &Loop, claims: &dyn Fn(Pick) -> Vec<Term>) -> Vec<bool> {
        let terms = self.prover.terms;
        let follow = |context: Vec<Term>, given: Term, value: Pick| {
            let shared: Vec<Term> =
                repeated.state.iter().map(value).filter(|term| !terms.kind(*term).is_bool()).collect();
            let context = self.typed(&[context, vec![given]].concat());
            self.prover.proves_each(&context, &self.typed(&shared), &self.typed(&claims(value)))
        };
        let entering = follow(self.before(repeated), repeated.guard, |var| var.initial);
        let stepping = follow(self.within(repeated), repeated.continues, |var| var.next);
        entering.into_iter().zip(stepping).map(|(starts, stays)| starts && stays).collect()
    }

    fn invariants(&self, repeated: &Loop) -> impl Iterator<Item = Term> {
        self.loops
            .iter()
            .filter(move |known| std::ptr::eq(known.repeated, repeated))
            .flat_map(|known| known.invariants.iter().copied())
    }

    /// What holds once these steps are done.
    fn after(&self, steps: &[Step]) -> Vec<Term> {
        let terms = self.prover.terms;
        let ended = |repeated: &Loop| {
            let known =
                self.invariants(repeated).chain(self.after(&repeated.body)).chain([terms.not(repeated.continues)]);
            terms.implies(repeated.guard, terms.all(known.collect::<Vec<_>>()))
        };
        symbolic::loops(steps).map(ended).collect()
    }

    /// What holds on reaching the step that `is_target` picks.
    fn reaching(&self, steps: &[Step], is_target: &dyn Fn(&Step) -> bool) -> Option<Vec<Term>> {
        steps.iter().enumerate().find_map(|(at, step)| {
            let inside = match step {
                _ if is_target(step) => Vec::new(),
                Step::Loop(around) => {
                    [vec![around.guard], self.invariants(around).collect(), self.reaching(&around.body, is_target)?]
                        .concat()
                }
                Step::Read(_) => return None,
            };
            Some([self.after(&steps[..at]), inside].concat())
        })
    }

    pub fn at_step(&self, is_target: &dyn Fn(&Step) -> bool) -> Vec<Term> {
        [self.reaching(self.steps, is_target).unwrap_or_default(), self.assumptions.clone()].concat()
    }

    pub fn before(&self, repeated: &Loop) -> Vec<Term> {
        self.at_step(&|step| matches!(step, Step::Loop(found) if std::ptr::eq(found, repeated)))
    }

    /// What holds at the end of any iteration, the last one too.
    pub fn within(&self, repeated: &Loop) -> Vec<Term> {
        [vec![repeated.guard], self.invariants(repeated).collect(), self.after(&repeated.body), self.before(repeated)]
            .concat()
    }

    pub fn at_end(&self) -> Vec<Term> {
        [self.after(self.steps), self.assumptions.clone()].concat()
    }

    pub fn proves(&self, context: &[Term], claim: Term) -> bool {
        self.prover.proves(&self.typed(context), self.typed(&[claim])[0])
    }

    pub fn search(&self, context: &[Term], goal: Term) -> Search {
        self.prover.search(&self.typed(context), self.typed(&[goal])[0])
    }

    /// A loop that is not known to end. Sorts bound whole numbers, so one that keeps falling is enough.
    pub fn endless(&self) -> Option<Span> {
        let terms = self.prover.terms;
        let ends = |known: &PathCondition| {
            let context = [self.within(known.repeated), vec![known.repeated.continues]].concat();
            let falls = |(now, next): &(Term, Term)| {
                terms.kind(self.typed(&[*now])[0]).is_integer()
                    && self.proves(&context, terms.less(*next, *now))
                    && (!self.may_chase_length(known.repeated, &context)
                        || self.has_floor(known.repeated, &context, *now))
            };
            guesses::measures(terms, known.repeated, &known.seen).iter().take(4).any(falls)
                || self.proves(&context, Term::FALSE)
        };
        let unexamined = symbolic::all_loops(self.steps).get(MOST_LOOPS).map(|repeated| repeated.span);
        unexamined.or_else(|| self.loops.iter().find(|known| !ends(known)).map(|known| known.repeated.span))
    }

    /// Whether a loop looks at the length of something that it may lengthen. Only the engine's limit bounds that.
    fn may_chase_length(&self, repeated: &Loop, context: &[Term]) -> bool {
        let terms = self.prover.terms;
        let roots = symbolic::all_loops(&repeated.body).into_iter().chain([repeated]).flat_map(Loop::roots);
        let is_own_length = |term: &Term| terms.node(*term).op == Op::Length && !is_fixed(terms, repeated, *term);
        let may_grow = |var: &StateVar| {
            terms.kind(self.typed(&[var.term])[0]).may_be(symbolic::kinds::OBJECT | symbolic::kinds::STRING)
                && !self.proves(context, terms.at_most(terms.length(var.next), terms.length(var.term)))
        };
        terms.parts(roots.collect::<Vec<_>>()).iter().any(is_own_length) && repeated.state.iter().any(may_grow)
    }

    /// Whether the loop goes on only while `measure` is above some number that no step changes.
    fn has_floor(&self, repeated: &Loop, context: &[Term], measure: Term) -> bool {
        let terms = self.prover.terms;
        let is_limit = |term: &Term| {
            let is_small = terms.as_number(*term).is_none_or(|number| number.abs() < f64::from(1 << 24));
            is_small && is_fixed(terms, repeated, *term) && terms.kind(self.typed(&[*term])[0]).is_integer()
        };
        let limits = terms.parts([repeated.continues]).into_iter().filter(is_limit).take(6);
        let mut floors = [terms.number(0.0)].into_iter().chain(limits);
        floors.any(|limit| {
            [BinaryOp::Add, BinaryOp::Sub]
                .into_iter()
                .any(|op| self.proves(context, terms.at_most(terms.number(-4.0), terms.arithmetic(op, measure, limit))))
        })
    }

    /// Whether some whole number falls in each step, and by no more than `most` in all.
    pub fn ends_within(&self, repeated: &Loop, most: f64) -> bool {
        let terms = self.prover.terms;
        let Some(known) = self.loops.iter().find(|known| std::ptr::eq(known.repeated, repeated)) else { return false };
        let context = [self.within(repeated), vec![repeated.continues]].concat();
        let mut at_start: Substitution = repeated.state.iter().map(|var| (var.term, var.initial)).collect();
        guesses::measures(terms, repeated, &known.seen).iter().take(4).any(|&(now, next)| {
            let start = terms.substitute(now, &mut at_start);
            let claims = [terms.less(next, now), terms.at_most(start, terms.offset(now, most))];
            terms.kind(self.typed(&[now])[0]).is_integer() && self.proves(&context, terms.all(claims))
        })
    }

    /// Whether each step halves some whole number, or every second one does, as where `(a, b)` becomes `(b, a % b)`.
    /// The loop then takes a few dozen steps at most.
    pub fn halves(&self, repeated: &Loop) -> bool {
        let terms = self.prover.terms;
        let Some(known) = self.loops.iter().find(|known| std::ptr::eq(known.repeated, repeated)) else { return false };
        let context = [self.within(repeated), vec![repeated.continues]].concat();
        let is_halved = |&(now, next): &(Term, Term)| {
            let twice = terms.arithmetic(BinaryOp::Add, next, next);
            let claims = [
                terms.at_most(terms.number(-1.0), now),
                terms.less(next, now),
                terms.at_most(twice, terms.offset(now, 1.0)),
            ];
            terms.kind(self.typed(&[now])[0]).is_integer() && self.proves(&context, terms.all(claims))
        };
        let is_euclid = |top: &StateVar, bottom: &StateVar| {
            let remainder = terms.arithmetic(BinaryOp::Mod, top.term, bottom.term);
            let claims = [terms.identical(top.next, bottom.term), terms.identical(bottom.next, remainder)];
            terms.parts([bottom.next]).contains(&remainder) && self.proves(&context, terms.all(claims))
        };
        guesses::measures(terms, repeated, &known.seen).iter().any(is_halved)
            || repeated.state.iter().any(|top| repeated.state.iter().any(|bottom| is_euclid(top, bottom)))
    }
}

fn signed_states(terms: &Terms) -> Vec<Term> {
    let operands = (0..terms.count() as u32).map(|id| terms.node(Term(id))).filter_map(|node| match node.op {
        Op::Arithmetic(BinaryOp::Div) => Some(node.args[1]),
        Op::Arithmetic(BinaryOp::Exp) => Some(terms.apply(Op::Array, &node.args)),
        _ => None,
    });
    let parts = terms.parts(operands.collect::<Vec<_>>());
    parts.into_iter().filter(|part| matches!(terms.node(*part).op, Op::State(..))).collect()
}

/// Whether a term has one value throughout a loop.
fn is_fixed(terms: &Terms, repeated: &Loop, term: Term) -> bool {
    terms.parts([term]).iter().all(|part| !matches!(terms.node(*part).op, Op::State(..)) || is_outer(repeated, *part))
}

/// Whether a variable keeps one value throughout a loop, because it belongs to neither it nor a loop within it.
fn is_outer(repeated: &Loop, var: Term) -> bool {
    let owns = |found: &Loop| found.state.iter().any(|own| own.term == var);
    !owns(repeated) && !symbolic::all_loops(&repeated.body).into_iter().any(owns)
}
