//! What two forms have in common need not be understood, since it gives the same on both sides.

use super::Prover;
use crate::analysis::symbolic::term::{Op, Substitution, Term, Terms};
use crate::analysis::symbolic::{self, Loop, Step, SymbolicSummary, kinds};

/// A smaller term is not worth hiding.
const FEWEST_PARTS: usize = 12;

/// The forms without the loops that both have, and what is known once those have ended. `None` if there are none.
///
/// Such a loop ends on the one side just where it ends on the other.
pub fn without_shared_loops(terms: &Terms, forms: [&SymbolicSummary; 2]) -> Option<([SymbolicSummary; 2], Vec<Term>)> {
    let ([mut mine, mut theirs], mut ended) = (forms.map(Clone::clone), Vec::new());
    [&mut mine, &mut theirs].into_iter().for_each(|form| form.assume_loops_ended(terms));
    let (mut names, steps) = (Substitution::default(), mine.steps.clone());
    let mut own: Vec<Option<&Loop>> = symbolic::loops(&steps).map(Some).collect();
    theirs.steps.retain(|step| {
        let Step::Loop(other) = step else { return true };
        let twin = own.iter_mut().find_map(|it| Some((matched(terms, [(*it)?, other], &names)?, it.take()?)));
        let Some((more, twin)) = twin else { return true };
        names = more;
        ended.push(terms.implies(twin.guard, terms.not(twin.continues)));
        false
    });
    let mut is_kept = own.iter().map(Option::is_some);
    mine.steps.retain(|step| !matches!(step, Step::Loop(_)) || is_kept.next() == Some(true));
    theirs.substitute(terms, &mut names);
    (!ended.is_empty()).then_some(([mine, theirs], ended))
}

/// `names` with the second loop's variables as the first's, if that makes the two one.
fn matched(terms: &Terms, [mine, theirs]: [&Loop; 2], names: &Substitution) -> Option<Substitution> {
    let inner = [mine, theirs].map(|it| symbolic::loops(&it.body).collect::<Vec<_>>());
    let pairs = || mine.state.iter().zip(&theirs.state);
    (mine.state.len() == theirs.state.len() && inner[0].len() == inner[1].len()).then_some(())?;
    let mut names = names.clone();
    names.extend(pairs().map(|(own, other)| (other.term, own.term)));
    let names =
        inner[0].iter().zip(&inner[1]).try_fold(names, |names, (own, other)| matched(terms, [own, other], &names))?;
    let mut renamed = names.clone();
    let mut roots = mine.roots().chain([mine.guard]).zip(theirs.roots().chain([theirs.guard]));
    roots.all(|(own, other)| own == terms.substitute(other, &mut renamed)).then_some(names)
}

/// Whether a claim holds whatever the values are that both forms work out alike.
pub fn proves_in_outline(prover: &Prover, forms: [&SymbolicSummary; 2], context: &[Term], claim: Term) -> bool {
    let terms = prover.terms;
    let [mine, theirs] = forms.map(|form| terms.parts(form.roots()));
    let is_hidden = |part: &Term| {
        let node = terms.node(*part);
        node.condition.is_some() && !node.kind.may_be(kinds::OBJECT) && terms.parts([*part]).len() >= FEWEST_PARTS
    };
    let shared = mine.intersection(&theirs).copied().filter(is_hidden);
    let mut hidden: Substitution = shared.map(|part| (part, terms.apply(Op::Opaque(part), &[]))).collect();
    !hidden.is_empty() && prover.proves(context, terms.substitute(claim, &mut hidden))
}
