//! Whether a backtracking matcher is sure to need only linear time.

use super::{Pattern, Units};

/// How many ways through choices and optional parts are looked at.
const MOST_WAYS: u32 = 200;

fn are_apart(first: &Units, second: &Units) -> bool {
    let outside = first.complement();
    outside.union(second) == outside
}

impl Pattern {
    /// With `is_multiline`, `^` matches in many places and so anchors nothing.
    pub fn matches_in_linear_time(&self, is_multiline: bool) -> bool {
        is_linear(
            &[self],
            Place { is_anchored: false, may_anchor: !is_multiline, has_run: false },
            &mut MOST_WAYS.clone(),
        )
    }

    fn is_bounded(&self) -> bool {
        !matches!(self, Self::Repeat { max: None, .. } | Self::BackReference(_))
            && self.children().iter().all(Self::is_bounded)
    }

    fn may_fail(&self) -> bool {
        match self {
            Self::Repeat { min: 0, .. } => false,
            Self::Sequence(_) | Self::Group(..) => self.children().iter().any(Self::may_fail),
            _ => true,
        }
    }

    fn units(&self) -> Units {
        self.classes().into_iter().fold(Units::default(), |all, units| all.union(units))
    }

    /// Whether a text can be cut into repetitions of this in at most one way.
    fn repeats_plainly(&self) -> bool {
        let is_run = |part: &Self| matches!(part, Self::Repeat { body, .. } if matches!(**body, Self::Unit(_)));
        match self {
            Self::Unit(_) => true,
            Self::Group(_, body) => body.repeats_plainly(),
            Self::Choice(parts) => {
                let starts: Vec<Units> = parts.iter().map(|part| starts(&[part])).collect();
                let is_distinct = |at: usize| starts[..at].iter().all(|earlier| are_apart(earlier, &starts[at]));
                parts.iter().all(|part| part.is_bounded() && part.repeats_plainly())
                    && (0..parts.len()).all(is_distinct)
            }
            Self::Sequence(parts) => match &parts[..] {
                [only] => only.repeats_plainly(),
                [Self::Unit(mark), run] | [run, Self::Unit(mark)] if is_run(run) => are_apart(mark, &run.units()),
                _ => !parts.is_empty() && parts.iter().all(|part| matches!(part, Self::Unit(_))),
            },
            _ => false,
        }
    }
}

/// The units with which a match of these parts can start.
fn starts(parts: &[&Pattern]) -> Units {
    let mut all = Units::default();
    for part in parts {
        let own = match part {
            Pattern::Unit(units) => units.clone(),
            Pattern::BackReference(_) => Units::all(),
            Pattern::Ahead { .. } => Units::default(),
            Pattern::Choice(options) => {
                options.iter().fold(Units::default(), |any, option| any.union(&starts(&[option])))
            }
            _ => starts(&part.children().iter().collect::<Vec<_>>()),
        };
        all = all.union(&own);
        if part.lengths().0 > 0.0 {
            break;
        }
    }
    all
}

#[derive(Clone, Copy)]
struct Place {
    /// The match is tried from one position only.
    is_anchored: bool,
    may_anchor: bool,
    /// An unbounded run has come before, so this is reached at many positions.
    has_run: bool,
}

fn is_linear(parts: &[&Pattern], place: Place, ways: &mut u32) -> bool {
    let Some((first, rest)) = parts.split_first() else { return true };
    let mut then = |inner: Vec<&Pattern>| {
        *ways = ways.saturating_sub(1);
        *ways > 0 && is_linear(&[&inner[..], rest].concat(), place, ways)
    };
    match first {
        Pattern::Start => is_linear(rest, Place { is_anchored: place.is_anchored || place.may_anchor, ..place }, ways),
        Pattern::Sequence(_) | Pattern::Group(..) => then(first.children().iter().collect()),
        Pattern::Choice(options) if !first.is_bounded() || !place.is_anchored => {
            options.iter().all(|option| then(vec![option]))
        }
        Pattern::BackReference(_) => !place.has_run && is_linear(rest, place, ways),
        _ if first.is_bounded() => is_linear(rest, place, ways),
        Pattern::Repeat { body, max: Some(1), .. } => then(vec![body]) && then(Vec::new()),
        Pattern::Ahead { body, .. } => {
            place.is_anchored && !place.has_run && is_linear(&[body], place, ways) && is_linear(rest, place, ways)
        }
        Pattern::Repeat { body, .. } if body.repeats_plainly() => {
            // Giving units back is futile if what follows cannot start with them, and cheap if it is short.
            let is_settled = || are_apart(&starts(&[body]), &starts(rest)) || rest.iter().all(|part| part.is_bounded());
            let is_sure = !rest.iter().any(|part| part.may_fail());
            (is_sure || (place.is_anchored && is_settled())) && is_linear(rest, Place { has_run: true, ..place }, ways)
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::Pattern;

    fn is_linear(source: &str) -> bool {
        Pattern::parse(source, "").unwrap().matches_in_linear_time(false)
    }

    #[test]
    fn runs_that_are_never_retried_are_linear() {
        for source in [
            r"\s+",
            r"[^a-z]",
            r"^\d+$",
            r"^[^@]+@[^@]+$",
            r"^a+(-[a-z]+)*$",
            r"^(?=.*\d)\w{8,}$",
            r"^.*\.js$",
            r"(.)\1\1",
        ] {
            assert!(is_linear(source), "{source}");
        }
    }

    #[test]
    fn runs_that_may_be_retried_are_not() {
        for source in [r"^(\w|\d)+$", r"^(\d{1,3})+$", r"(\s+$)", r"^(.*a.*b)", r"a(?=.*b)", r"^(a+)+$", r"\d+x"] {
            assert!(!is_linear(source), "{source}");
        }
    }
}
