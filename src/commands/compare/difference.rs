//! Whether blue is more than red in other words.

use super::code::form::{Form, Token};
use super::code::outline::Kind;
use super::code::{Declaration, Reach};
use super::evaluation::{self, Evaluation, Judged};
use super::gate::Answer;
use super::{BLUE, Case, NAMES, RED, Side, giving, located};
use crate::builtins::{Builtin, Calls, Cost, Owner};
use crate::rules::CheckResult;
use crate::spec::{BoundSpec, Check, Constraint};

/// Whether a method stands for a loop and adds nothing to it.
fn is_iterator(name: &str) -> bool {
    let row = Builtin::method(Owner::Array, name).and_then(Builtin::row);
    row.is_some_and(|row| row.calls != Calls::Never && row.cost == Cost::Constant)
}

pub fn between(case: &Case) -> Answer {
    let different = |evidence: String| Answer { holds: true, evidence: vec![evidence] };
    let mut evidence = Vec::new();
    if let Some((side, why)) = case.unparsed.iter().enumerate().find_map(|(side, why)| Some((side, why.as_ref()?))) {
        return match case.changed_files(RED, BLUE).is_empty() {
            true => Answer { holds: false, evidence: vec!["the two have the same text".into()] },
            false => different(format!("{} {why}", NAMES[side])),
        };
    }
    for evaluation in &case.exams {
        let (red, blue) = match (evaluation.judged(RED), evaluation.judged(BLUE)) {
            (Some(red), Some(blue)) => (red, blue),
            (None, None) => continue,
            _ => return different("only one of the two declares the function".into()),
        };
        if let Some(shown) = shown_by_runs(evaluation, red, blue) {
            return different(shown);
        }
        let reach = [RED, BLUE].map(|side| case.library.reach(evaluation.roots[side].clone()));
        let forms = reach.each_ref().map(|reach| case.library.joint_form(reach, |item| &item.body.loose));
        let places = [red, blue].map(|judged| located(&judged.source.place(judged.entry.range))).join(" and ");
        let means = [RED, BLUE].map(|side| means(&reach[side], &forms[side]));
        if forms[RED] == forms[BLUE] {
            evidence.push(format!("{places} are the same code, apart from spelling"));
        } else if means[RED] == means[BLUE]
            && (reduces_to(case, evaluation, red, blue) || reduces_to(case, evaluation, blue, red))
        {
            evidence.push(format!("{places} reduce to the same steps and the same result"));
        } else {
            let how = [RED, BLUE]
                .map(|side| if means[side].is_empty() { "straight-line code".into() } else { means[side].join(", ") });
            let detail = if how[RED] == how[BLUE] {
                String::new()
            } else {
                format!(": red has {}; blue has {}", how[RED], how[BLUE])
            };
            return different(format!("{places} differ in more than spelling{detail}"));
        }
    }
    match [RED, BLUE].into_iter().find_map(|side| Some((side, unmatched(case, side)?))) {
        Some((side, own)) => {
            different(format!("only {} has this form of {} ({})", NAMES[side], own.title(), located(&own.place())))
        }
        None if evidence.is_empty() => {
            Answer { holds: false, evidence: vec!["their declarations are the same code, apart from spelling".into()] }
        }
        None => Answer { holds: false, evidence },
    }
}

fn shown_by_runs(evaluation: &Evaluation, red: &Judged, blue: &Judged) -> Option<String> {
    let mut pairs = red.calls.iter().filter_map(|call| Some((call, blue.on(call)?)));
    // Where both pass, a difference may lie within the spec's tolerance, or in the order of keys.
    let differing = pairs.find(|(own, other)| own.actual != other.actual && !(own.is_approved && other.is_approved));
    let by_outcome = differing.map(|(own, other)| {
        format!(
            "in red {} {}, and in blue it {}",
            evaluation.written(RED, &own.args),
            giving(&own.actual),
            giving(&other.actual)
        )
    });
    by_outcome.or_else(|| {
        [RED, BLUE].into_iter().find_map(|side| {
            let is_own = |mark: &&evaluation::Score| {
                mark.is_broken() && evaluation.counterpart(1 - side, mark).is_some_and(|it| it.is_met())
            };
            evaluation
                .marks(side)
                .find(is_own)
                .map(|mark| format!("only {} {}", NAMES[side], evaluation.describe(side, mark)))
        })
    })
}

/// What the code works with. The reduction unrolls tables and spells out built-ins, so it would hide these.
fn means(reach: &Reach, form: &Form) -> Vec<String> {
    let count = |test: &dyn Fn(&str, usize) -> bool| {
        form.iter().filter(|token| matches!(token, Token::Word(word, parts) if test(word, *parts))).count()
    };
    let loops = count(&|word, _| {
        word == "loop" || word.starts_with("each") || (word.starts_with('"') && is_iterator(word.trim_matches('"')))
    });
    let calls_itself =
        |it: &Declaration| it.body.loose.contains(&Token::Top(it.name.clone())) && it.kind == Kind::Function;
    let is_table = |it: &Declaration| {
        let is_literal =
            |token: &Token| matches!(token, Token::Word(word, _) if word == "array" || word.starts_with("object"));
        it.kind == Kind::Value && it.body.loose.iter().any(is_literal)
    };
    let sets_shared = |pair: &[Token]| matches!(pair, [Token::Word(word, _), Token::Top(_)] if word == "set");
    let others = [
        (reach.iter().any(calls_itself), "recursion"),
        (reach.iter().any(is_table) || count(&|word, parts| word == "array" && parts > 2) > 0, "a table"),
        (form.windows(2).any(sets_shared), "a shared variable"),
        (count(&|word, _| word.starts_with("regex")) > 0, "a regex"),
        (count(&|word, _| word == "global Map" || word == "global Set") > 0, "a `Map` or `Set`"),
        (count(&|word, _| word == "global console") > 0, "logging"),
        (count(&|word, _| word == "throw") > 0, "a `throw`"),
        (count(&|word, _| word == "try") > 0, "a `try`"),
    ];
    let others = others.into_iter().filter(|(is_used, _)| *is_used).map(|(_, name)| name.to_owned());
    (loops > 0).then(|| crate::formats::text::counted(loops, "loop")).into_iter().chain(others).collect()
}

/// Whether the analysis shows that the two take the same steps to the same outcome.
fn reduces_to(case: &Case, evaluation: &Evaluation, own: &Judged, other: &Judged) -> bool {
    // The reduction follows results alone, so it says nothing of code that does I/O.
    let constraint = Constraint { checks: vec![Check::MatchesReference(None), Check::NoIo], ..Constraint::default() };
    let bound = evaluation::altered(&evaluation.bound, |spec| spec.constraints = vec![constraint]);
    let bound = BoundSpec { reference: Some((other.source.clone(), other.entry.clone())), ..bound };
    let is_proved = |decision: &CheckResult| matches!(decision, CheckResult::Proved(_));
    !own.calls.is_empty()
        && evaluation::decide(&own.source, &own.entry, &bound, case.library.loader)[0].iter().all(is_proved)
}

/// A declaration outside the entry's reach that the other side has nothing like.
fn unmatched(case: &Case, side: Side) -> Option<Declaration> {
    let files = case.changed_files(RED, BLUE);
    let all = |side: Side| files.iter().flat_map(|key| case.declarations(side, key)).collect::<Vec<_>>();
    let nameless = |it: &Declaration| -> Form {
        it.body
            .loose
            .iter()
            .map(|token| if let Token::Top(_) = token { Token::Top(String::new()) } else { token.clone() })
            .collect()
    };
    let others: Vec<Form> = all(1 - side).iter().map(nameless).collect();
    let is_code = |it: &Declaration| it.kind != Kind::Type && !it.is_import() && !case.reach[side].contains(it);
    all(side).into_iter().find(|it| is_code(it) && !others.contains(&nameless(it)))
}
