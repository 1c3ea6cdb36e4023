//! The range that a counter covers, held against the list that it indexes.

use crate::base::source::Place;

use super::{ID, element_read, may_resize, measures};
use crate::analysis::value_graph::{Action, Event, Graph, Linear, LoopId, Node, Value};
use crate::builtins::{Member, Owner};
use crate::frontend::ir::{Assignment, BinaryOp, ExprId, Kind, UnaryOp};
use crate::rules::Finding;
use crate::rules::warnings::Code;
use crate::solver::linear::{Fact, Lin};

/// A loop that moves a counter by one, from `first` to `last`.
pub(super) struct Sweep<'a> {
    code: &'a Code<'a>,
    graph: &'a Graph<'a>,
    linear: Linear<'a>,
    id: LoopId,
    counter: Value,
    rises: bool,
    first: Lin,
    last: Lin,
}

impl<'a> Sweep<'a> {
    pub(super) fn of(code: &'a Code<'a>, graph: &'a Graph<'a>, id: LoopId, counter: Value) -> Option<Self> {
        let (mut linear, repeated) = (Linear::of_counts(graph), &graph[id]);
        let (rises, first, last) = match (graph.carried(counter), repeated.test) {
            (Some((_, carried)), Some(test)) => {
                let (own, symbol) = (linear.term(counter), linear.symbol(counter));
                let step = linear.step(counter).filter(|step| step.abs() == 1)?;
                let slack = graph.conjuncts(test, true).into_iter().find_map(|(test, holds)| {
                    match linear.fact(test, holds)? {
                        Fact::NonNegative(slack) if slack.coefficient(symbol) == -step => Some(slack),
                        Fact::Positive(slack) if slack.coefficient(symbol) == -step => Some(slack - 1),
                        _ => None,
                    }
                })?;
                (step == 1, linear.term(carried.first), own + slack * step)
            }
            (None, _) => (true, Lin::from(0), linear.length(repeated.source?) - 1),
            _ => return None,
        };
        Some(Self { code, graph, linear, id, counter, rises, first, last })
    }

    /// The values of the counter at which an index is least and greatest, each with that index.
    fn ends(&mut self, index: Value) -> Option<[(Lin, Lin); 2]> {
        let (index, counter) = (self.linear.term(index), self.linear.symbol(self.counter));
        let slope = Some(index.coefficient(counter)).filter(|slope| slope.abs() == 1)?;
        let ends = if self.rises == (slope == 1) { [&self.first, &self.last] } else { [&self.last, &self.first] };
        Some(ends.map(|end| (end.clone(), index.substitute(|it| (it == counter).then(|| end.clone())))))
    }

    pub(super) fn read_outside(&mut self) -> Option<Finding> {
        let (graph, repeated) = (self.graph, &self.graph[self.id]);
        graph.events_of(repeated).find_map(|read| {
            let (list, index, element) = element_read(graph, read)?;
            let [lowest, highest] = self.ends(index)?;
            let beyond = (highest.1 - self.linear.length(list)).as_constant()?;
            let is_past = beyond >= 0;
            let edge =
                if is_past { highest.0 } else { lowest.1.as_constant().filter(|it| *it < 0).map(|_| lowest.0)? };
            let is_first = edge == self.first;
            let harm = self.harmful_use(read, element, index == self.counter).filter(|it| !self.is_spare(read, it))?;
            let is_ahead =
                |it: &Event| it.id > read.id && it.written().is_some_and(|it| graph.alike(it.1, self.counter));
            let measured = graph.events().position(|it| measures(graph, it, list));
            let mut changes = graph.before(read).skip(measured.unwrap_or(usize::MAX)).chain(graph.events_of(repeated));
            let is_resized = changes.any(|it| may_resize(graph, it, list) && !is_ahead(it));
            (!is_resized && !harm.is_caught && self.gets_to(harm, edge, list))
                .then(|| self.word_outside(read, is_past, is_first, beyond))
        })
    }

    /// The first use of an element that goes wrong with `undefined`, unless some test is ready for that.
    fn harmful_use(&self, read: &'a Event, element: Value, is_current: bool) -> Option<&'a Event> {
        use BinaryOp::*;
        let graph = self.graph;
        let is_element = |it: Value| graph.alike(it, element);
        let is_expected = |test: Value| match graph[test] {
            Node::Unary(UnaryOp::IsNullish, operand) => is_element(operand),
            Node::Binary(EqEq | EqEqEq | NotEq | NotEqEq, left, right) => {
                [(left, right), (right, left)].iter().any(|(own, other)| {
                    (is_element(*own) && graph.is_nullish(*other))
                        || matches!(graph[*own], Node::Unary(UnaryOp::TypeOf, it) if is_element(it))
                })
            }
            Node::Binary(Add | Sub | Mul | Div, left, right) => is_element(left) || is_element(right),
            _ => is_element(test),
        };
        let is_compared = |value: Value| {
            graph
                .after(read)
                .any(|it| matches!(it.action, Action::Test(test) if graph.mentions(test, |it| it == value)))
        };
        let is_harm = |event: &&Event| match &event.action {
            Action::Read { object: used, .. } | Action::Iterate(used) | Action::Write { object: used, .. } => {
                *used == element
            }
            Action::Compute(op @ (Add | Sub | Mul | Div | Mod), left, right) if [*left, *right].contains(&element) => {
                let is_result =
                    |it: Value| matches!(graph[it], Node::Binary(own, a, b) if (own, a, b) == (*op, *left, *right));
                !graph.events().filter_map(Event::tested).any(|test| graph.mentions(test, is_result))
                    && read.as_call().is_none_or(|call| call.member != Some(Member::CharAt))
            }
            Action::Call(call) if call.args.contains(&element) && !call.is_walked => {
                call.owner == Some(Owner::Math) || (is_current && !is_compared(element))
            }
            _ => false,
        };
        let is_ready =
            graph.events_of(&graph[self.id]).any(|it| matches!(it.action, Action::Test(test) if is_expected(test)));
        let harm = graph.after(read).find(is_harm).filter(|_| !is_ready)?;
        // A sum that is only given a name does harm where that is used.
        match (&harm.action, graph.after(harm).next().map(|it| &it.action)) {
            (Action::Compute(..), Some(&Action::Bind(var, value)))
                if graph[self.id].carried.iter().all(|it| it.var != var) && self.code.program[var].per_iteration =>
            {
                graph.after(harm).find(|it| it.operands().contains(&value))
            }
            _ => Some(harm),
        }
    }

    /// Whether the step has already given its result, so that a sum which is spoilt after that may never be read.
    fn is_spare(&self, read: &Event, harm: &Event) -> bool {
        matches!(harm.action, Action::Compute(..)) && self.works_before(read)
    }

    fn works_before(&self, read: &Event) -> bool {
        let mut earlier = self.graph.events_of(&self.graph[self.id]).take_while(|it| it.id < read.id);
        earlier.any(|it| {
            it.target().is_some()
                || it.as_call().is_some_and(|call| call.row.is_none_or(|row| row.effect.is_some()) && !call.is_walked)
        })
    }

    /// Whether the conditions on the way to an event let it happen with the counter at `edge`, whatever the list holds.
    fn gets_to(&mut self, event: &Event, edge: Lin, list: Value) -> bool {
        let (graph, id) = (self.graph, self.id);
        let mut facts = vec![self.linear.term(self.counter).equals(edge), self.linear.length(list).at_least(4)];
        let varies = |it: Value| match graph[it] {
            Node::Head(own, _) | Node::Item(own) | Node::Position(own) => own == id,
            Node::Load { object, .. } => {
                graph.events_of(&graph[id]).any(|it| it.target().is_some_and(|it| graph.alike(it, object)))
            }
            _ => false,
        };
        let is_one_test = graph[id].test.is_none_or(|test| graph.conjuncts(test, true).len() == 1);
        for (test, holds) in graph
            .guards_since(if is_one_test { graph[id].start } else { graph[id].entry }, event.point)
            .flat_map(|it| graph.conjuncts(it.test, it.holds))
        {
            let mut is_plain = true;
            let fact = self.linear.fact(test, holds).inspect(|fact| {
                fact.each_symbol(&mut |it| {
                    is_plain &= self.linear.value(it) == self.counter || graph.alike(self.linear.value(it), list)
                })
            });
            match fact.filter(|_| is_plain) {
                Some(fact) => facts.push(fact),
                None if graph.mentions(test, varies) => return false,
                None => {}
            }
        }
        self.linear.is_possible(&facts) == Some(true)
    }

    fn word_outside(&self, read: &Event, is_past: bool, is_first: bool, beyond: i128) -> Finding {
        let (code, repeated) = (self.code, &self.graph[self.id]);
        let (side, rule) = if is_past {
            ("past the end", "the last index is `length - 1`")
        } else {
            ("before the start", "the first index is 0")
        };
        let (step, label, mend) = if is_first {
            ("first", "starts outside the list", "start one step later")
        } else {
            ("last", "goes too far", "stop one step sooner")
        };
        let help = format!("{mend}: {rule}");
        let list = code.quote(code.object_of(read.at));
        let message = format!(
            "in the {step} step, {} reads {side} of {list}, and uses the `undefined` that it gets",
            code.quote(read.at)
        );

        let mut finding = Finding::new(ID, code.cx.place(repeated.span), message, label)
            .related(code.place(read.at), "outside the list");
        let is_only_offset =
            self.graph.events_of(repeated).filter_map(|it| element_read(self.graph, it)).all(|it| it.1 == self.counter);
        let test = self.graph.guards(repeated.start).next().and_then(|it| it.at);
        if let Some(test) = test.filter(|_| !is_first && beyond == 0 && is_only_offset && !self.works_before(read)) {
            finding.edits.extend(made_strict(code, test));
        }
        finding.help(help)
    }

    /// A sum, an extreme or a search that starts at the second element or stops before the last.
    pub(super) fn skipped_end(&mut self) -> Option<Finding> {
        let (code, graph, repeated) = (self.code, self.graph, &self.graph[self.id]);
        let (read, (list, index, element)) =
            graph.events_of(repeated).find_map(|it| Some((it, element_read(graph, it)?)))?;
        let [lowest, highest] = self.ends(index)?;
        let (which, help) = match (lowest.1.as_constant()?, (highest.1 - self.linear.length(list)).as_constant()?) {
            (1, -1) => ("first", "let the loop take in index 0"),
            (0, -2) if index == self.counter => ("last", "let the loop take in index `length - 1`"),
            _ => return None,
        };
        let is_length = |it: &Event| {
            it.read().and_then(|it| graph.text(it.1)).is_some_and(|it| it == "length" || it == "charCodeAt")
        };
        let is_step = |it: &Event| {
            code.uses
                .around(it.at)
                .is_some_and(|it| matches!(code.program[it].kind, Kind::SetVar { how: Assignment::Updates, .. }))
        };
        let is_elsewhere = graph.events().any(|it| {
            let is_own = it.within.is_some() && element_read(graph, it).is_some_and(|it| it.1 == index);
            let is_moved =
                matches!(it.action, Action::Compute(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul, left, _) if left == index);
            let is_neighbour = is_moved && !is_step(it);
            is_neighbour
                || (it.operands().iter().any(|it| graph.alike(*it, list))
                    && !is_own
                    && !is_length(it)
                    && !matches!(it.action, Action::Test(_)))
        });
        // What the loop's own header is written with may be meant.
        let is_plain = index == self.counter || graph.carried(self.counter).is_some_and(|it| it.1.next == index);
        let is_part = |value: Value| {
            graph
                .path(value)
                .take_while(|it| !graph.alike(*it, element))
                .all(|it| matches!(graph[it], Node::Load { key, .. } if graph.text(key).is_some()))
        };
        let is_sum = repeated.carried.iter().any(|it| {
            it.head != self.counter
                && graph.number(it.first).is_some()
                && graph.mentions(it.next, |it| graph.alike(it, element))
        }) && graph.events_of(repeated).all(|it| {
            element_read(graph, it).is_none_or(|it| !graph.alike(it.0, element))
                && it.as_call().is_none_or(|it| it.owner == Some(Owner::Math) || it.result == element)
        });
        let is_search = graph.events_of(repeated).any(|it| match it.action {
            Action::Compute(BinaryOp::EqEq | BinaryOp::EqEqEq, left, right) => [(left, right), (right, left)]
                .iter()
                .any(|(own, other)| is_part(*own) && matches!(graph[*other], Node::Parameter(_))),
            _ => false,
        });
        let is_reversal = !self.rises
            && which == "first"
            && graph
                .events_of(repeated)
                .filter(|it| matches!(it.action, Action::Test(_)) && code.is_written_condition(it.at))
                .count()
                == 1;
        let is_validation = which == "last"
            && repeated.carried.len() == 1
            && !repeated.exits.is_empty()
            && graph.events_of(repeated).all(|it| it.as_call().is_none_or(|it| it.row.is_some()));
        let is_given = matches!(graph[graph.root(list)], Node::Parameter(_))
            || (is_reversal && matches!(graph[graph.root(list)], Node::This));
        (is_plain
            && is_given
            && code.is_public(graph)
            && !is_elsewhere
            && (is_sum || is_search || is_reversal || is_validation))
            .then(|| {
                let message = format!(
                    "the loop skips the {which} element of {}, and nothing else reads it",
                    code.quote(code.object_of(read.at))
                );
                let finding =
                    Finding::new(ID, code.cx.place(repeated.span), message, format!("leaves out the {which}"));
                finding.related(code.place(read.at), "reads all the others").help(help)
            })
    }
}

/// The edit from `<=` to `<`.
fn made_strict(code: &Code, test: ExprId) -> Option<(Place, String)> {
    let program = code.program;
    let Kind::Binary(BinaryOp::LtEq, left, right) = program[test].kind else { return None };
    let between = program[test].span.between(program[left].span.range.end, program[right].span.range.start);
    (program.text(between).trim() == "<=").then(|| (program.place(between), program.text(between).replace("<=", "<")))
}
