//! Functions whose code is not there, and of which the spec says something: callbacks, methods and assumed imports.

use std::rc::Rc;

use super::expressions::Arguments;
use super::inputs::{DEEPEST_PART, Input};
use super::interpreter::{Interpreter, UNBOUNDED};
use super::log::*;
use super::state::Key;
use super::value::{Value, kinds, provenance};
use crate::base::assumption::{Assumption, Trust};
use crate::base::check_result::Cause;
use crate::builtins::Builtin;
use crate::frontend::ir::{Atom, Span};
use crate::spec::{Callback, Domain};

#[derive(Debug)]
pub struct Supply {
    pub name: Atom,
    pub trust: Trust,
    /// The trust comes from `assume`, and not from a function type.
    pub is_assumed: bool,
    /// All that it gives, apart from what it was handed.
    result: Value,
}

impl Interpreter<'_> {
    pub fn assumption(&self, path: &str) -> Option<Trust> {
        self.assumptions.iter().find(|it| it.name == path).map(|it| it.trust | Trust::SUPPLIED)
    }

    /// A function among the arguments. Without a `callback`, nothing is known of its result.
    pub fn input_function(&mut self, callback: Option<&Callback>, input: &Input) -> Value {
        let assumed = self.assumption(&input.path);
        let by_type = callback.filter(|it| !it.is_method).map(|_| Trust::CALLBACK);
        let input = Input { is_nameless: true, ..input.clone() };
        let result = match callback.map(|it| &it.result) {
            Some(primitive) if primitive.is_primitive() => self.input(primitive, &input.part("()", true)),
            other => self.any_result(other.unwrap_or(&Domain::Any), input.origin, &input.path, Some(input.span)),
        };
        let (name, trust) = (input.path.as_str().into(), assumed.or(by_type).unwrap_or_default());
        self.supplied(Supply { name, trust, is_assumed: assumed.is_some(), result }, input.origin, Some(input.span))
    }

    /// The method of an untyped argument that the spec assumes something of.
    pub fn assumed_method(&mut self, receiver: &Value, name: &Atom) -> Option<Value> {
        let holder = receiver.only_object().filter(|it| self.is_untyped(*it) && self.log[*it].is_given)?;
        let Object { origin, span, .. } = self.log[holder];
        let path = format!("{}.{name}", self.log[holder].name);
        self.assumption(&path).filter(|_| self.state.cells(holder).iter().all(|(key, _)| *key == Key::Length))?;
        let cell = (holder, Key::Getter(name.clone()));
        if !self.defaults.contains_key(&cell) {
            let input = Input::new(origin, path, span?);
            let method = self.input_function(None, &input);
            self.defaults.insert(cell.clone(), method);
        }
        self.defaults.get(&cell).cloned()
    }

    pub fn assumed_import(&mut self, Assumption { name, trust }: &Assumption) -> Value {
        let name = Atom::from(name.as_str());
        if let Some(known) = self.builtins.get(&name) {
            return Value::object(*known);
        }
        let result = self.any_result(&Domain::Any, Origin::Module, &name, None);
        let supply = Supply { name: name.clone(), trust: *trust, is_assumed: true, result };
        let function = self.supplied(supply, Origin::Module, None);
        self.builtins.extend(function.only_object().map(|object| (name, object)));
        function
    }

    fn supplied(&mut self, supply: Supply, origin: Origin, span: Option<Span>) -> Value {
        let object = self.add_object(ObjectKind::Supplied, origin, span);
        let info = self.log.object_mut(object);
        (info.name, info.region, info.supply) = (supply.name.clone(), RegionId::ROOT, Some(Rc::new(supply)));
        Value::object(object)
    }

    /// An untyped value that stands for all its own parts. It may outlive the call, as a constant does.
    fn any_result(&mut self, domain: &Domain, origin: Origin, name: &str, span: Option<Span>) -> Value {
        let object = self.add_object(ObjectKind::Untyped(DEEPEST_PART), origin, span);
        let info = self.log.object_mut(object);
        (info.name, info.region, info.many, info.is_given) = (format!("{name}()").into(), RegionId::ROOT, true, true);
        info.carries_code =
            domain.holds(&|part| matches!(part, Domain::Function(_) | Domain::Opaque | Domain::Generate(_)));
        let is_long = domain.holds(&Domain::is_sized);
        self.untyped_value(object).flagged(if is_long { provenance::PARSED } else { 0 })
    }

    pub fn call_supplied(&mut self, callee: ObjectId, receiver: &Value, args: &Arguments, span: Span) -> Value {
        let Some(supply) = self.log[callee].supply.clone() else {
            return self.load(callee, &Key::Result, span).unwrap_or_else(|| args.get(0));
        };
        let (trust, passed) = (supply.trust, args.rest(0));
        let (handed, all) = (self.reachable(&self.state, passed.objects()), passed.join(receiver));
        // A function that it is handed may be run, and a pure one would answer for that.
        let is_code = |it: &ObjectId| {
            let is_callback = self.log[*it].supply.as_ref().is_some_and(|it| it.trust.contains(Trust::CALLBACK));
            self.is_callable(*it) && !is_callback && !matches!(self.known_as(*it), Some(Builtin::Prototype(_)))
        };
        let may_write = !trust.contains(Trust::KEEPS_INPUT) && !all.refs.is_empty();
        let is_rough = self.replay.is_some() && !all.refs.is_empty();
        if trust.is_empty() || may_write || is_rough || handed.iter().any(is_code) || passed.may_be(kinds::FOREIGN) {
            self.note_interruption();
            let what = format!("the call of `{}`", supply.name);
            return self.unknown(Cause::SuppliedCode, what, &[&all, &Value::object(callee)], span);
        }
        if self.replay.is_some() {
            return Value::foreign();
        }
        self.may_throw();
        self.hand_out(&all, span);
        self.record(span, EventKind::Trusts(supply.clone()));
        self.charge_for_supplied(&supply, args, span);
        let given = Value { measure: None, texts: Vec::new(), pools: vec![UNBOUNDED], ..supply.result.clone() };
        let result = match given.only_object() {
            Some(constant) => self.result_holding(&given, constant, &all, trust, span),
            None => given,
        };
        self.measured(result)
    }

    fn charge_for_supplied(&mut self, supply: &Supply, args: &Arguments, span: Span) {
        if supply.trust.contains(Trust::CONSTANT_TIME) {
            return;
        }
        // Where no argument has a length, `n` is a number.
        let is_counted =
            args.fixed.iter().all(|it| it.is_untyped() || (it.refs.is_empty() && !it.may_be(kinds::STRING)))
                && args.fixed.iter().any(|it| it.may_be(kinds::NUMBER) && !it.is_constant());
        if !supply.trust.contains(Trust::LINEAR_TIME) || args.more.is_some() || is_counted {
            return self.record(span, EventKind::UnknownCost(format!("`{}`", supply.name)));
        }
        for arg in &args.fixed {
            let size = self.deep_size(arg, span);
            self.work(&supply.name, arg, size.clone(), Work::AtMost, span);
            if !supply.trust.contains(Trust::CONSTANT_SPACE) {
                let most = self.length_like(size);
                let length = self.up_to(&most);
                self.loosen(&length);
                self.build_text(length, crate::base::interval::Interval::LENGTHS, span);
            }
        }
    }

    /// A result may be anything that the function was handed, or a new object that holds such things.
    fn result_holding(&mut self, given: &Value, constant: ObjectId, handed: &Value, trust: Trust, span: Span) -> Value {
        let is_data = |it: &ObjectId| self.is_untyped(*it) || self.shape(*it).is_some() || self.is_callable(*it);
        let parts = self.reachable(&self.state, handed.objects()).into_iter().filter(is_data);
        let parts = parts.filter(|it| self.log[*it].supply.is_none() && self.known_as(*it).is_none());
        let mut old = given.clone();
        old.refs.extend(parts.filter(|it| *it != constant).flat_map(|it| Value::object(it).refs));
        if old.refs.len() == 1 && !trust.contains(Trust::FRESH_RESULT) {
            return old;
        }
        let made = self.allocate(ObjectKind::Untyped(DEEPEST_PART), span, 14);
        self.make_many(made);
        let Object { name, carries_code, .. } = self.log[constant].clone();
        let info = self.log.object_mut(made);
        (info.name, info.carries_code, info.is_given) = (name, carries_code, true);
        self.initialise(made, Key::Items, old.clone(), span);
        let kept = old.refs.into_iter().filter(|_| !trust.contains(Trust::FRESH_RESULT));
        Value { refs: kept.chain(Value::object(made).refs).collect(), identity: None, ..given.clone() }
    }
}
