//! Sends each structural check to its rule, for every function that the entry stands for.

use std::cell::OnceCell;

use super::scene::Scene;
use super::{
    Decision, allocation, ambient, behaviour, extra_pass, forbidden_call, growth, input_mutation, module_state,
    shared_result,
};
use crate::analysis::Access;
use crate::analysis::cost::Cost;
use crate::analysis::data::Data;
use crate::analysis::effects::Effects;
use crate::analysis::flow::{Callable, Flow, Module, Signature};
use crate::ir::VarId;
use crate::spec::Check;
use crate::spec::Spec;
use crate::spec::blame::{CheckId, checks};
use rustc_hash::FxHashMap;

pub struct Structural<'a, 'p> {
    scene: &'a Scene<'a>,
    module: &'a Module<'p>,
    spec: &'a Spec,
    requires: Option<VarId>,
    literals: &'a dyn Fn(&str) -> Option<Data>,
    functions: Vec<(Callable, OnceCell<Flow>)>,
}

impl<'a, 'p> Structural<'a, 'p> {
    pub fn new(
        scene: &'a Scene<'a>,
        module: &'a Module<'p>,
        access: &Access,
        spec: &'a Spec,
        requires: Option<VarId>,
        literals: &'a dyn Fn(&str) -> Option<Data>,
    ) -> Self {
        let functions = module.callables(access).into_iter().map(|callable| (callable, OnceCell::new())).collect();
        Self { scene, module, spec, requires, literals, functions }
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
            let params = self.spec.params.as_deref().filter(|_| self.takes_params());
            let requires = self.requires.filter(|_| params.is_some());
            self.module.analyse(
                callable,
                Signature { params, requires, variables: &variables, literals: self.literals, for_cost },
            )
        })
    }

    pub fn decide(&self) -> FxHashMap<CheckId, Decision> {
        let mut decisions: FxHashMap<CheckId, Decision> = FxHashMap::default();
        let is_class = self.functions.len() > 1;
        for (at, (callable, _)) in self.functions.iter().enumerate() {
            let (effects, cost) = (OnceCell::new(), OnceCell::new());
            for (id, check) in
                checks(self.spec).flat_map(|(id, check)| meanings(check).into_iter().map(move |meant| (id, meant)))
            {
                // A constructor has to allocate, so only the checks on effects speak of it unasked.
                let is_effect = matches!(
                    check,
                    Check::Stateless | Check::Deterministic | Check::NoIo | Check::KeepsInput(_) | Check::Forbid(_)
                );
                let applies = match self.spec.constraints[id.constraint].method.as_deref() {
                    Some(method) => {
                        !is_class || if at == 0 { method == "constructor" } else { callable.name == method }
                    }
                    None => at > 0 || !is_class || is_effect,
                };
                if applies {
                    let flow = self.flow(at);
                    let own = self.decide_one(&check, flow, effects.get_or_init(|| Effects::new(flow)), &|| {
                        cost.get_or_init(|| Cost::new(flow))
                    });
                    let all = decisions.remove(&id).map_or(own.clone(), |earlier| earlier.and(own));
                    decisions.insert(id, all);
                }
            }
        }
        for (id, _) in checks(self.spec).filter(|(_, check)| !meanings(check).is_empty()) {
            if let Some(method) = &self.spec.constraints[id.constraint].method {
                decisions.entry(id).or_insert_with(|| {
                    Decision::Unknown(format!("the entry has no method `{method}` that can be followed"))
                });
            }
        }
        decisions
    }

    fn decide_one<'c, 'f: 'c>(
        &self,
        check: &Check,
        flow: &'f Flow,
        effects: &Effects,
        cost: &dyn Fn() -> &'c Cost<'f>,
    ) -> Decision {
        let scene = self.scene;
        match check {
            Check::Stateless => module_state::decide(scene, flow, effects),
            Check::KeepsInput(params) => input_mutation::decide(scene, flow, effects, params.as_deref()),
            Check::Deterministic => ambient::deterministic(scene, flow, effects),
            Check::NoIo => ambient::no_io(scene, flow, effects),
            Check::FreshResult => shared_result::decide(scene, flow, effects),
            Check::NoAllocation => allocation::decide(scene, flow, effects),
            Check::Forbid(names) => forbidden_call::decide(scene, flow, effects, names),
            Check::Passes(_) | Check::Time(_) | Check::Space(_) if let Some((span, reason)) = &flow.obstacle => {
                scene.unknown(*span, reason)
            }
            Check::Passes(allowed) => extra_pass::decide(scene, flow, cost(), *allowed as usize),
            Check::Time(bound) => growth::Limit::new(scene, flow, self.spec, bound).time(cost()),
            Check::Space(bound) => growth::Limit::new(scene, flow, self.spec, bound).space(cost()),
            _ => Decision::Unknown("no rule decides this check".into()),
        }
    }
}

/// The structural checks that a check stands for. Naming the rule behind one in `rules:` asks for it too.
fn meanings(check: &Check) -> Vec<Check> {
    let behind = |rule: &String| match &**rule {
        "module-state" => Some(Check::Stateless),
        "input-mutation" => Some(Check::KeepsInput(None)),
        "nondeterminism" => Some(Check::Deterministic),
        "io-access" => Some(Check::NoIo),
        "shared-result" => Some(Check::FreshResult),
        "allocation" => Some(Check::NoAllocation),
        "per-iteration-growth" => Some(Check::Space(crate::complexity::Bound::ONE)),
        "extra-pass" => Some(Check::Passes(1)),
        _ => None,
    };
    match check {
        Check::Rules(rules) => rules.iter().filter_map(behind).collect(),
        _ if behaviour::concerns(check) => Vec::new(),
        _ => vec![check.clone()],
    }
}
