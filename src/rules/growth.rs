//! Holds time and memory against a bound. What takes too long is `time-bound`.

use super::context::RuleContext;
use super::{Cause, CheckResult, Finding, per_iteration_growth};
use crate::analysis::cost::{Argument, Cost, Credit, Direction, Part, PartKind, Upper};
use crate::analysis::flow::log::{
    Event, EventKind, Log, ObjectId, ObjectKind, Point, RegionId, RegionKind, Source, Work,
};
use crate::analysis::flow::{FLATTENING, Flow};
use crate::base::complexity::Bound;
use crate::builtins::Shape;
use crate::spec::Spec;

pub struct Limit<'a> {
    cx: &'a RuleContext<'a>,
    flow: &'a Flow,
    spec: &'a Spec,
    /// The bound in the flow's own names for sizes.
    bound: Bound,
    directions: Vec<Direction>,
}

/// A part that costs too much, the growth that it reaches, where, and as which sizes grow.
type Excess<'p, 'f> = (&'p Part<'f>, Bound, &'p Point, Direction);

/// What a bound limits.
#[derive(Clone, Copy)]
struct Resource {
    key: &'static str,
    noun: &'static str,
}

pub const CONSTANT: &str = "O(1): nothing grows with the input";

/// A bound as specs and JSON write it, with `n` for the main size.
pub fn spelt(flow: &Flow, bound: &Bound) -> Bound {
    spelt_around(flow.main_size(), bound)
}

pub fn spelt_around(main: Option<&str>, bound: &Bound) -> Bound {
    bound.rename(|name| {
        Some(if Some(name) == main {
            "n".into()
        } else if name == "n" {
            "n'".into()
        } else {
            name.to_owned()
        })
    })
}

/// The option that is easiest to read: the one with the fewest sizes besides `n`.
pub fn plainest(flow: &Flow, upper: &Upper) -> Option<Bound> {
    let others = |bound: &&Bound| bound.variables().filter(|name| Some(*name) != flow.main_size()).count();
    upper.options().iter().min_by_key(others).cloned()
}

/// The ways in which inputs can grow: each size that a bound names alone, and all sizes together.
pub fn directions(flow: &Flow, bound: &Bound) -> Vec<Direction> {
    let mut named: Vec<String> = flow.main_size().into_iter().chain(bound.variables()).map(String::from).collect();
    named.sort();
    named.dedup();
    let unlimited = flow.log.symbols.iter().filter_map(|symbol| match &symbol.source {
        Source::Size(name)
            if !flow.limited_sizes.contains(name) && !named.iter().any(|named| name == named.as_str()) =>
        {
            Some(name.to_string())
        }
        _ => None,
    });
    let all = Direction(named.iter().cloned().chain(unlimited).collect());
    let mut directions: Vec<Direction> = named.iter().map(|name| Direction(vec![name.clone()])).chain([all]).collect();
    directions.dedup();
    directions
}

impl<'a> Limit<'a> {
    pub fn new(cx: &'a RuleContext<'a>, flow: &'a Flow, spec: &'a Spec, written: &Bound) -> Self {
        let own_name = |path: &str| {
            let (name, rest) = path.split_at(path.find('[').unwrap_or(path.len()));
            let position = spec.params.iter().flatten().position(|param| param.name == name);
            match flow.params.iter().find(|own| *own == name).or(position.and_then(|at| flow.params.get(at))) {
                _ if name == "n" => flow.main_size().unwrap_or(name).to_owned(),
                own => format!("{}{rest}", own.map_or(name, |own| own.as_str())),
            }
        };
        let bound = written.rename(|name| Some(own_name(name)));
        let directions = directions(flow, &bound);
        Self { cx, flow, spec, bound, directions }
    }

    pub fn time(&self, cost: &Cost) -> CheckResult {
        self.decide(cost, cost.time(), Resource { key: "time", noun: "time" })
    }

    pub fn space(&self, cost: &Cost) -> CheckResult {
        self.decide(cost, cost.space(), Resource { key: "space", noun: "working memory" })
    }

    fn decide<'f>(&self, cost: &Cost<'f>, parts: Vec<Part<'f>>, what: Resource) -> CheckResult {
        let fitting = |part: &Part| part.upper.options().iter().find(|option| option.within(&self.bound)).cloned();
        let open: Vec<&Part> = parts.iter().filter(|part| fitting(part).is_none()).collect();
        let mut worst = None::<Excess>;
        for part in &open {
            worst = self.excess(cost, part, worst.as_ref().map(|worst| &worst.1)).or(worst);
        }
        if let Some(worst) = worst {
            let others = open.iter().filter(|part| self.cx.is_thorough && !std::ptr::eq(**part, worst.0));
            let others: Vec<Excess> = others.filter_map(|part| self.excess(cost, part, None)).collect();
            // A loop around a costly step is part of that step's finding.
            let is_around = |(part, ..): &&Excess| {
                let holds = |region, at: &Point| self.flow.log.enclosing(at.region).any(|outer| outer == region);
                let mut inner = others.iter().chain([&worst]).filter(|other| !std::ptr::eq(other.0, *part));
                matches!(part.kind, PartKind::Repeats(region) if inner.any(|other| holds(region, other.2)))
            };
            let word = |excess: &Excess| self.word(excess, what.noun);
            let further = others.iter().filter(|it| !is_around(it)).map(|it| word(it).further());
            return CheckResult::Violated([word(&worst)].into_iter().chain(further).collect());
        }
        if let Some(finding) = self.shown(cost, &open, what.noun) {
            return CheckResult::Violated(vec![finding]);
        }
        match (self.flow.obstacle_to_cost(), open.first()) {
            (Some(obstacle), _) => self.cx.blocked(&obstacle),
            (_, Some(Part { upper: Upper::Unknown(span, reason), .. })) => {
                self.cx.unknown(*span, Cause::NoBound, reason)
            }
            (_, Some(part)) if !part.upper.is_known() => self.cx.unknown(
                part.at.span,
                Cause::NoBound,
                "no bound in terms of the input is known for the cost of this",
            ),
            (_, Some(part)) => self.undecided(part, &open, what),
            (None, None) => CheckResult::Proved(derivation(self.cx, self.flow, cost, &parts, &fitting)),
        }
    }

    /// An excess that has no formula, and that replays of growing inputs show.
    fn shown<'f>(&self, cost: &Cost<'f>, open: &[&Part<'f>], what: &str) -> Option<Finding> {
        let direction = self.directions.iter().find(|it| self.flow.main_size().is_some_and(|main| it.has(main)))?;
        let (part, fit) = cost.outgrown(open, direction, &self.bound.along(|name| direction.has(name)))?;
        let size = Bound::variable("n");
        let reached =
            fit.degree.map_or(size.exponential(1.1), |it| Some((0..it).fold(Bound::ONE, |all, _| all.times(&size))))?;
        let at = match part.kind {
            PartKind::Stack(id) => self.flow.log[id].edges.first().map_or(part.at, |edge| &edge.at),
            PartKind::Holds(object) => cost.last_growth(object).unwrap_or(part.at),
            _ => part.at,
        };
        let mut finding = self.word(&(part, reached, at, direction.clone()), what);
        let [(small, few), (large, many)] = fit.counts;
        finding.message += &format!(": on {}, it counts {few} at size {small} and {many} at size {large}", fit.family);
        Some(finding)
    }

    /// For a part whose upper bound is too high, where no input is known to reach that.
    fn undecided(&self, part: &Part, open: &[&Part], Resource { key, noun }: Resource) -> CheckResult {
        let (subject, allowed) = (describe(self.cx, self.flow, part), self.flow.prose(&self.bound));
        let most = plainest(self.flow, &part.upper).map_or("an unknown amount of".into(), |it| self.flow.prose(&it));
        let reason = format!(
            "{subject} takes at most {most} {noun}, and is shown neither to stay within {allowed} nor to exceed it"
        );
        let total =
            open.iter().try_fold(self.bound.clone(), |sum, it| Some(sum.plus(&plainest(self.flow, &it.upper)?)));
        let advice = total.map(|total| format!("; {}", self.advice(&total, key))).unwrap_or_default();
        CheckResult::Unknown(Cause::NoBound, format!("{reason} ({}){advice}", self.cx.locate(part.at.span)))
    }

    /// What to write for a bound that covers `total`.
    fn advice(&self, total: &Bound, key: &str) -> String {
        let is_param = |name: &str| {
            name != "n" && self.spec.params.iter().flatten().any(|param| param.name == name.trim_end_matches("[]"))
        };
        match total.variables().find(|name| Some(*name) != self.flow.main_size() && !is_param(name)) {
            None => {
                let legend =
                    self.flow.main_size().filter(|main| *main != "n" && total.variables().any(|it| it == *main));
                let legend = legend.map(|main| format!(", where n is `{}`", self.flow.size_in_prose(main)));
                format!("to allow that, write `{key}: {}`{}", spelt(self.flow, total), legend.unwrap_or_default())
            }
            Some(name) => {
                let size = self.flow.size_in_prose(name);
                match self.flow.params.iter().any(|param| param == name) {
                    true => {
                        format!("a bound can count `{size}` once `params` declares it, under a name other than `n`")
                    }
                    false => format!(
                        "a bound cannot name `{size}`, so pass that value as a parameter of its own, or \
                         give it a small upper limit in `params`"
                    ),
                }
            }
        }
    }

    /// The growth that an excess is known to reach.
    fn amount(&self, (part, reached, _, direction): &Excess) -> String {
        let is_tight = part.upper.options().iter().any(|upper| upper.along(|_| true) == *reached);
        match (plainest(self.flow, &part.upper).filter(|_| is_tight), &direction.0[..]) {
            (Some(exact), _) => self.flow.prose(&exact),
            _ if reached.is_exponential() => "exponential".into(),
            (_, [size]) => format!("at least {}", reached.in_prose(|_| self.flow.size_in_prose(size))),
            _ => format!("at least {reached} when each size in the input is n"),
        }
    }

    /// How a part passes the bound, if it does, and passes `known` too.
    fn excess<'p, 'f>(&self, cost: &Cost<'f>, part: &'p Part<'f>, known: Option<&Bound>) -> Option<Excess<'p, 'f>> {
        self.directions.iter().find_map(|direction| {
            let ((reached, at), allowed) = (cost.lower(part, direction), self.bound.along(|name| direction.has(name)));
            let is_worse = !reached.within(&allowed) && known.is_none_or(|known| !reached.within(known));
            (is_worse && !cost.is_belied(part, at, direction, &reached, &allowed))
                .then(|| (part, reached, at, direction.clone()))
        })
    }

    fn word(&self, excess @ (part, reached, at, _): &Excess, what: &str) -> Finding {
        let (cx, log) = (self.cx, &self.flow.log);
        let (rule, cause, label, help) = match part.kind {
            PartKind::Repeats(region) => match log[region].kind {
                RegionKind::Recursion { .. } => (
                    "time-bound",
                    "makes too many calls",
                    "recurses",
                    "remember each result, or solve fewer subproblems",
                ),
                _ => (
                    "time-bound",
                    "runs too often",
                    "the costly loop",
                    match reached.within(&Bound::variable("n")) {
                        true => "skip what cannot hold the answer, as halving a sorted range does",
                        false => "keep what earlier steps found, in running values or a `Map`",
                    },
                ),
            },
            PartKind::Builtin(Event { what: EventKind::Work { kind: Work::Sort, .. }, .. }) => {
                ("time-bound", "orders the whole sequence", "sorts", "keep running values, counts or a heap instead")
            }
            PartKind::Builtin(Event { what: EventKind::Work { kind: Work::Backtracking, .. }, .. }) => (
                "time-bound",
                "has a regex that backtracks",
                "tries the same text again and again",
                "write it so that each character can be matched in one way only, and anchor it at the start",
            ),
            PartKind::Builtin(Event { what: EventKind::Work { name, .. }, .. }) if name == FLATTENING => (
                "time-bound",
                "copies all of it",
                "copies the string",
                "keep what you need to look back at in a variable of its own",
            ),
            PartKind::Builtin(_) if at.region == RegionId::ROOT => (
                "time-bound",
                "is linear",
                "not constant time",
                "read only the part that is needed, or allow for this step in the bound",
            ),
            PartKind::Builtin(_) => (
                "time-bound",
                "is linear and runs in every step",
                "not constant time",
                "use `push`, an index, a `Set` or a `Map`, which take constant time",
            ),
            PartKind::Stack(_) => per_iteration_growth::STACK,
            PartKind::Holds(object) if at.region == RegionId::ROOT || is_key_list(log, object) => {
                per_iteration_growth::COPY
            }
            PartKind::Holds(object) => per_iteration_growth::in_each_step(log[object].kind == ObjectKind::Text),
        };
        let (subject, allowed) = (describe(cx, self.flow, part), self.flow.prose(&self.bound));
        let message = format!("{subject} {cause}, so {what} is {}, not {allowed}", self.amount(excess));
        let mut finding = cx.finding(rule, log, at, message, label).help(help);
        finding.cost = Some(reached.clone());
        if let PartKind::Holds(object) = part.kind
            && let Some(created) = log[object].span.filter(|created| *created != at.span)
        {
            let label = if log[object].kind == ObjectKind::Text { "the string" } else { "the collection" };
            finding.related.insert(0, (cx.place(created), label.into()));
        }
        let around = log.enclosing(at.region).filter_map(|region| Some((log[region].span?, log[region].kind)));
        around.filter(|(span, _)| *span != at.span).take(3).fold(finding, |finding, (span, kind)| {
            finding.related(
                cx.place(span),
                if kind == RegionKind::Loop { "in each step of this loop" } else { "in each call of this function" },
            )
        })
    }
}

fn describe(cx: &RuleContext, flow: &Flow, part: &Part) -> String {
    let log = &flow.log;
    match part.kind {
        PartKind::Repeats(region) | PartKind::Stack(region)
            if matches!(log[region].kind, RegionKind::Recursion { .. }) =>
        {
            format!("the recursion of {}", cx.quote(part.at.span))
        }
        PartKind::Builtin(event) => match &event.what {
            EventKind::Work { name, .. } if name == FLATTENING => "reading a string that was just appended to".into(),
            EventKind::Work { name, .. } if name != "..." => format!("`{name}`"),
            _ => "the spread".into(),
        },
        PartKind::Holds(object) if !log[object].name.is_empty() => format!("`{}`", log[object].name),
        PartKind::Holds(object) if log[object].kind == ObjectKind::Text => {
            format!("the text from {}", cx.quote(part.at.span))
        }
        PartKind::Holds(object) if is_key_list(log, object) => {
            format!("the list of keys for {}", cx.quote(part.at.span))
        }
        PartKind::Holds(object) if log[object].kind == ObjectKind::Data(Shape::Array) => {
            format!("the array from {}", cx.quote(part.at.span))
        }
        PartKind::Holds(_) => format!("the result of {}", cx.quote(part.at.span)),
        PartKind::Repeats(region) if log[region].kind == RegionKind::Comparisons => "the sort's comparator".into(),
        PartKind::Repeats(_) | PartKind::Stack(_) => "the loop".into(),
    }
}

/// What `for…in` makes before its first step.
fn is_key_list(log: &Log, object: ObjectId) -> bool {
    log[object].kind == ObjectKind::Data(Shape::Array) && log[object].view.is_some()
}

fn in_words(flow: &Flow, argument: Argument) -> String {
    let name = |object: ObjectId, otherwise: &str| match flow.log[object].name.trim_end_matches("[]") {
        "" => otherwise.to_owned(),
        name => format!("`{name}`"),
    };
    match argument {
        Argument::Scales => "each step changes its range by a factor".into(),
        Argument::Splits => "its calls share out their range".into(),
        Argument::Subsets => "each step stands for another subset".into(),
        Argument::Arrangements => "each step stands for another arrangement".into(),
        Argument::Harmonic => "each run has another stride, which makes a harmonic sum".into(),
        Argument::LateDoublings => "each run doubles from another start, and most start near the end".into(),
        Argument::SharedHalvings => "each run goes on dividing what the last one left".into(),
        Argument::Climbs(table) => format!("{} is a forest in which it climbs to a root", name(table, "its table")),
        Argument::Rows => "no list comes to it more often than that allows, so their lengths add up".into(),
        Argument::Spends(Credit::Node) => "each step goes on to another node".into(),
        Argument::Spends(Credit::Element(list)) => {
            format!("each step takes off {} what was put on it", name(list, "a list"))
        }
        Argument::Spends(Credit::Key(table)) => {
            format!("each key gets past the test of {} once", name(table, "its table"))
        }
    }
}

/// How a total comes about: its largest parts, each with the bound that `choose` picks for it.
pub fn derivation(
    cx: &RuleContext,
    flow: &Flow,
    cost: &Cost,
    parts: &[Part],
    choose: &dyn Fn(&Part) -> Option<Bound>,
) -> String {
    let bounded: Vec<(&Part, Bound)> = parts.iter().filter_map(|part| Some((part, choose(part)?))).collect();
    let total = bounded.iter().fold(Bound::ONE, |total, (_, bound)| total.plus(bound));
    let (mut explained, mut steps) = (Bound::ONE, Vec::new());
    for (part, bound) in &bounded {
        let is_outdone = bounded.iter().any(|(_, other)| bound.within(other) && !other.within(bound));
        if !bound.within(&explained) && !is_outdone {
            explained = explained.plus(bound);
            let repeated = if matches!(part.kind, PartKind::Builtin(_) | PartKind::Repeats(_))
                && part.at.region != RegionId::ROOT
            {
                " over all steps of the loops around it"
            } else {
                ""
            };
            let because =
                cost.argument(part, bound).map(|it| format!(", as {}", in_words(flow, it))).unwrap_or_default();
            steps.push(format!(
                "{} at {} takes {}{repeated}{because}",
                describe(cx, flow, part),
                cx.locate(part.at.span),
                flow.prose(bound)
            ));
        }
    }
    match steps.is_empty() {
        true => CONSTANT.into(),
        false => format!("{}: {}", flow.prose(&total), steps.join(", and ")),
    }
}
