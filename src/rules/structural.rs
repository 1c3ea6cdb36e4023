//! Sends each structural check to its rule, for every function that the entry stands for.

use std::cell::OnceCell;

use super::context::{RuleContext, on_trust};
use super::{
    Cause, CheckResult, allocation, ambient, behaviour, extra_pass, forbidden_call, growth, input_mutation,
    module_state, shared_result,
};
use crate::analysis::Access;
use crate::analysis::cost::Cost;
use crate::analysis::effects::Effects;
use crate::analysis::flow::{Callable, Flow, Module, Replays, Signature};
use crate::base::js_value::Data;
use crate::frontend::ir::{PROTO, VarId};
use crate::spec::blame::{CheckId, checks};
use crate::spec::{Check, Param, Spec};
use rustc_hash::FxHashMap;

const NARROWER_THAN_TYPES: &str = "it holds for finite numbers and objects with just the listed properties, and is not shown for all that the types allow; narrow `params`";
const ONLY_LIKE_EXAMPLES: &str =
    "it holds for inputs like the examples, and is not shown for all of their types; declare `params`";

pub const FURTHER_ARGUMENTS: &str =
    "it is not shown for calls with more arguments than the function names; declare `params`";

pub struct Structural<'a, 'p> {
    cx: &'a RuleContext<'a>,
    module: &'a Module<'p>,
    spec: &'a Spec,
    params: Option<&'a [Param]>,
    requires: Option<VarId>,
    literals: &'a dyn Fn(&str) -> Option<Data>,
    functions: Vec<(Callable, OnceCell<Flow>)>,
}

impl<'a, 'p> Structural<'a, 'p> {
    pub fn new(
        cx: &'a RuleContext<'a>,
        module: &'a Module<'p>,
        access: &Access,
        spec: &'a Spec,
        requires: Option<VarId>,
        literals: &'a dyn Fn(&str) -> Option<Data>,
    ) -> Self {
        let functions = module.callables(access).into_iter().map(|callable| (callable, OnceCell::new())).collect();
        Self { cx, module, spec, params: spec.params.as_deref(), requires, literals, functions }
    }

    /// The spec's parameters are the entry's own, unless a driver or a whole class stands between them.
    fn takes_params(&self) -> bool {
        self.spec.driver.is_none() && self.functions.len() == 1
    }

    fn flow(&self, at: usize) -> &Flow {
        let (callable, flow) = &self.functions[at];
        flow.get_or_init(|| {
            let bounds =
                self.spec.constraints.iter().flat_map(|constraint| &constraint.checks).filter_map(
                    |check| match check {
                        Check::Time(bound) | Check::Space(bound) => Some(bound),
                        _ => None,
                    },
                );
            let is_cost = |check: &Check| matches!(check, Check::Time(_) | Check::Space(_) | Check::Passes(_));
            let for_cost = checks(self.spec).any(|(_, check)| meanings(check).iter().any(is_cost));
            let variables: Vec<String> = bounds.flat_map(|bound| bound.variables().map(String::from)).collect();
            let forbidden = checks(self.spec)
                .filter_map(|(_, check)| if let Check::Forbid(names) = check { Some(names) } else { None });
            let watched: Vec<String> = forbidden.flatten().cloned().collect();
            let params = self.params.filter(|_| self.takes_params());
            let requires = self.requires.filter(|_| params.is_some());
            self.module.analyse(
                callable,
                Signature {
                    params,
                    requires,
                    variables: &variables,
                    literals: self.literals,
                    for_cost,
                    watched: &watched,
                    heeds_types: self.spec.is_tag,
                    assumptions: &self.spec.assume,
                },
            )
        })
    }

    /// With the assumptions that its proofs rest on.
    pub fn decide(&self) -> (FxHashMap<CheckId, CheckResult>, Vec<String>) {
        let mut decisions = self.decide_for_types();
        let trusted = || self.functions.iter().filter_map(|(_, flow)| flow.get()).flat_map(Flow::trusted);
        let names = |is_assumed: bool| {
            let names = trusted().filter(|it| it.is_assumed == is_assumed).map(|it| it.name.to_string());
            Vec::from_iter(indexmap::IndexSet::<String>::from_iter(names))
        };
        let (callbacks, assumed, mut is_used) = (names(false), names(true), false);
        for decision in decisions.values_mut() {
            if let CheckResult::Proved(reason) = decision {
                *reason = on_trust(reason, &callbacks, &assumed);
                is_used = true;
            }
        }
        (decisions, if is_used { assumed } else { Vec::new() })
    }

    /// Only an input of a derived domain is a violation, but a proof has to hold for the whole of its type.
    fn decide_for_types(&self) -> FxHashMap<CheckId, CheckResult> {
        let mut decisions = self.decide_within_domain();
        let is_proved = |decision: &CheckResult| matches!(decision, CheckResult::Proved(_));
        let (types, takes_more) = (self.spec.param_types.as_deref(), self.spec.takes_more);
        if (types.is_none() && !takes_more) || !self.takes_params() || !decisions.values().any(is_proved) {
            return decisions;
        }
        let functions = self.functions.iter().map(|(callable, _)| (callable.clone(), OnceCell::new())).collect();
        let mut wider = Self { params: types.filter(|_| !takes_more), functions, ..*self }.decide_within_domain();
        for (id, decision) in decisions.iter_mut().filter(|(_, decision)| is_proved(decision)) {
            let reason = if self.spec.has_types { NARROWER_THAN_TYPES } else { ONLY_LIKE_EXAMPLES };
            let reason = if takes_more { FURTHER_ARGUMENTS } else { reason };
            *decision = match wider.remove(id) {
                Some(proof @ CheckResult::Proved(_)) => proof,
                Some(CheckResult::Unknown(_, obstacle)) if self.spec.is_tag => {
                    CheckResult::Unknown(Cause::IncompleteSpec, format!("{reason}. Beyond those, {obstacle}"))
                }
                _ => CheckResult::unknown(Cause::IncompleteSpec, reason),
            };
        }
        decisions
    }

    fn decide_within_domain(&self) -> FxHashMap<CheckId, CheckResult> {
        let mut decisions: FxHashMap<CheckId, CheckResult> = FxHashMap::default();
        let is_class = self.functions.len() > 1;
        for (at, (callable, _)) in self.functions.iter().enumerate() {
            let replays = [OnceCell::new(), OnceCell::new()];
            let (effects, cost) = ([OnceCell::new(), OnceCell::new()], OnceCell::new());
            for (id, check) in
                checks(self.spec).flat_map(|(id, check)| meanings(check).into_iter().map(move |meant| (id, meant)))
            {
                let method = self.spec.constraints[id.constraint].method.as_deref();
                let applies = !is_class || applies_to_member(&check, method, (at > 0).then_some(&callable.name));
                if applies {
                    let flow = self.flow(at);
                    let is_apart = self.spec.is_tag && matches!(check, Check::Stateless);
                    let (replays, effects) = (&replays[usize::from(is_apart)], &effects[usize::from(is_apart)]);
                    let start = if is_apart { Replays::for_state } else { Replays::new };
                    let replays = replays.get_or_init(|| start(self.module, flow));
                    let own =
                        self.decide_one(&check, flow, effects.get_or_init(|| Effects::new(flow, replays)), &|| {
                            cost.get_or_init(|| Cost::new(flow, replays))
                        });
                    let all = decisions.remove(&id).map_or(own.clone(), |earlier| earlier.and(own));
                    decisions.insert(id, all);
                }
            }
        }
        for (id, _) in checks(self.spec).filter(|(_, check)| !meanings(check).is_empty()) {
            if let Some(open) = self.unlisted_member().filter(|_| self.spec.constraints[id.constraint].method.is_none())
            {
                decisions.entry(id).and_modify(|known| *known = known.clone().and(open));
            }
            if let Some(method) = &self.spec.constraints[id.constraint].method {
                decisions.entry(id).or_insert_with(|| {
                    CheckResult::Unknown(
                        Cause::UnseenCode,
                        format!("the class has no method `{method}` that can be followed"),
                    )
                });
            }
        }
        decisions
    }

    /// A class is proved only if all of its members are known.
    fn unlisted_member(&self) -> Option<CheckResult> {
        let name = self.module.unlisted_member(&self.functions.first()?.0)?;
        let member = if name.is_empty() || name == PROTO {
            "some of the class's members".into()
        } else {
            format!("the member `{name}`")
        };
        Some(self.cx.unknown(self.cx.entry, Cause::UnseenCode, &format!("{member} cannot be followed")))
    }

    fn decide_one<'c, 'f: 'c>(
        &self,
        check: &Check,
        flow: &'f Flow,
        effects: &Effects,
        cost: &dyn Fn() -> &'c Cost<'f>,
    ) -> CheckResult {
        let cx = self.cx;
        match check {
            Check::Stateless if self.functions.len() > 1 => module_state::decide(cx, flow, effects),
            Check::Stateless => module_state::decide_alone(cx, flow, effects),
            Check::KeepsInput(params) => input_mutation::decide(cx, flow, effects, params.as_deref()),
            Check::Deterministic => ambient::deterministic(cx, flow, effects),
            Check::NoIo => ambient::no_io(cx, flow, effects),
            Check::FreshResult => shared_result::decide(cx, flow, effects),
            Check::NoAllocation => allocation::decide(cx, flow, effects),
            Check::Forbid(names) => forbidden_call::decide(cx, flow, effects, names),
            Check::Passes(_) | Check::Time(_) | Check::Space(_) if let Some(obstacle) = &flow.obstacle => {
                cx.blocked(obstacle)
            }
            Check::Passes(allowed) => extra_pass::decide(cx, flow, cost(), *allowed as usize),
            Check::Time(bound) => growth::Limit::new(cx, flow, self.spec, bound).time(cost()),
            Check::Space(bound) => growth::Limit::new(cx, flow, self.spec, bound).space(cost()),
            _ => CheckResult::unknown(Cause::NotRun, "no rule decides this check"),
        }
    }
}

/// Whether a check on a class speaks of the method with this `name`, or with `None` of the constructor. `method` is
/// what `in:` names.
pub fn applies_to_member(check: &Check, method: Option<&str>, name: Option<&str>) -> bool {
    // A constructor has to allocate, so only the checks on effects speak of it unasked.
    let is_effect = matches!(
        check,
        Check::Stateless | Check::Deterministic | Check::NoIo | Check::KeepsInput(_) | Check::Forbid(_)
    );
    method.map_or(name.is_some() || is_effect, |method| method == name.unwrap_or("constructor"))
}

/// The structural checks that a check stands for. Naming the rule behind one in `rules:` asks for it too.
pub fn meanings(check: &Check) -> Vec<Check> {
    match check {
        Check::Rules(rules) => rules.iter().filter_map(|rule| check_behind(rule)).collect(),
        Check::Tests(_) => Vec::new(),
        _ if behaviour::concerns(check) => Vec::new(),
        _ => vec![check.clone()],
    }
}

/// The check that a rule reports on, if it needs no value.
pub fn check_behind(rule: &str) -> Option<Check> {
    match rule {
        module_state::ID => Some(Check::Stateless),
        input_mutation::ID => Some(Check::KeepsInput(None)),
        "nondeterminism" => Some(Check::Deterministic),
        "io-access" => Some(Check::NoIo),
        "shared-result" => Some(Check::FreshResult),
        "allocation" => Some(Check::NoAllocation),
        super::per_iteration_growth::ID => Some(Check::Space(crate::base::complexity::Bound::ONE)),
        "extra-pass" => Some(Check::Passes(1)),
        _ => None,
    }
}
