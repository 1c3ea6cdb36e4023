//! Calls of built-ins, as their rows describe them.

use super::expressions::Arguments;
use super::interpreter::Interpreter;
use super::log::*;
use super::operands::lists_its_throws;
use super::state::Key;
use super::value::{Value, kinds, provenance};
use crate::base::check_result::Cause;
use crate::base::interval::Interval;
use crate::builtins::{
    self, Argument, Builtin, Calls, Cost, Effect, Gives, Member, Owner, Row, Shape, Subject, Writes,
};
use crate::frontend::ir::{PROTO, Span};
use crate::solver::linear::Lin;

/// One call of a built-in, with its arguments converted.
pub struct Use {
    pub builtin: Builtin,
    pub row: &'static Row,
    pub is_new: bool,
    pub receiver: Value,
    pub subject: Value,
    /// The arguments after the subject.
    pub args: Arguments,
    /// All the arguments.
    pub given: Arguments,
    pub span: Span,
}

impl Use {
    pub fn member(&self) -> Option<Member> {
        self.builtin.member()
    }

    pub fn is(&self, member: Member) -> bool {
        self.member() == Some(member)
    }

    pub fn owner(&self) -> Owner {
        self.builtin.owner()
    }

    pub fn name(&self) -> &'static str {
        self.builtin.short_name()
    }
}

impl Interpreter<'_> {
    /// No `receiver` means `new`.
    pub fn call_builtin(&mut self, global: &Global, receiver: Option<&Value>, given: &Arguments, span: Span) -> Value {
        self.record(span, EventKind::UsesBuiltin(global.path.clone()));
        if global.path == super::globals::GET_PROTOTYPE && receiver.is_some() {
            return self.member(&given.get(0), &Value::string(PROTO.into()), span);
        }
        if !global.known.is_some_and(|builtin| lists_its_throws(builtin, receiver, given)) {
            self.may_fail_unforeseen();
        }
        if let Some(Builtin::Method(_, member)) = global.known.filter(|_| receiver.is_some_and(Value::is_untyped)) {
            // It may as well be another built-in of that name.
            let others = builtins::USUAL_OWNERS.map(|owner| Builtin::Method(owner, member));
            others
                .iter()
                .filter(|it| it.row().is_some() && !self.watched.is_empty())
                .collect::<Vec<_>>()
                .iter()
                .for_each(|it| self.record(span, EventKind::UsesBuiltin(it.to_string().into())));
        }
        let handed = || given.each().chain(receiver).collect::<Vec<_>>();
        if let Some(Builtin::Global(Owner::Eval | Owner::Function)) = global.known {
            self.tampering.get_or_insert_with(|| super::globals::changed_builtin(span));
            self.record(
                span,
                EventKind::Unknown {
                    cause: Cause::ChangedBuiltin,
                    what: format!("`{}`", global.path),
                    sees_input: true,
                },
            );
            self.give_up();
            return Value::foreign();
        }
        let listed = global.known.and_then(|builtin| Some((builtin, builtin.row()?)));
        let of_host = || Some((Builtin::Global(Owner::at_root_of(&global.path)?), builtins::lookup(&global.path)?));
        let Some((builtin, row)) = listed.or_else(of_host) else {
            self.note_interruption();
            return self.unknown(
                Cause::NotModelled,
                format!("the built-in `{}`", builtins::display(&global.path)),
                &handed(),
                span,
            );
        };
        let this = receiver.map(|receiver| self.fitting_receiver(builtin, receiver)).unwrap_or_default();
        if !self.fits_row(builtin, row, receiver.map(|_| &this), given) {
            return self.unmodelled(&format!("this use of `{}`", builtins::display(&global.path)), &handed(), span);
        }
        let reads_clock = builtin == Builtin::Global(Owner::Date) && (receiver.is_some() || given.fixed.is_empty());
        if let Some(effect) = row.effect.or(reads_clock.then_some(Effect::Clock)) {
            let record = |this: &mut Self| this.record(span, EventKind::Effect(effect, global.path.clone()));
            if builtin == Builtin::Static(Owner::Console, Member::Assert) {
                // It prints only if its test fails.
                self.maybe(|this| (record(this), Value::undefined()).1);
            } else {
                record(self);
            }
        }
        let given = self.convert_arguments(builtin, row, given, span);
        let (subject, args) = match row.subject {
            Subject::Receiver => (this.clone(), given.clone()),
            Subject::FirstArgument => (given.get(0), self.after(&given, 1)),
        };
        let needs_new = matches!(
            (builtin, row.gives),
            (
                Builtin::Global(_),
                Gives::New(Shape::Map | Shape::Set | Shape::Typed | Shape::Promise | Shape::Host(_), _)
            )
        );
        if needs_new && receiver.is_some() {
            return self.throws(Owner::TypeError, span);
        }
        let mut call = Use { builtin, row, is_new: receiver.is_none(), receiver: this, subject, args, given, span };
        let before = self.replay.as_ref().and_then(|_| self.extent_of(&call.subject));
        let result = self.surely(|this| {
            this.fold(&call).or_else(|| this.call_exactly(&call)).unwrap_or_else(|| this.follow_row(&mut call))
        });
        self.count_builtin(&call, before, &result);
        if builtins::may_dispatch(&global.path, |event| self.program.patches().writes.has_string(event)) {
            let mut data = call.given.rest(0);
            data.refs.retain(|found| !self.is_callable(found.object));
            self.unknown(Cause::UnseenCode, format!("a listener that `{}` may run", global.path), &[&data], span);
        }
        if matches!(&*global.path, "process.exit" | "process.abort") {
            self.give_up();
        }
        if row.gives == Gives::Foreign {
            self.record(span, EventKind::MayAllocate);
        }
        self.measured(result)
    }

    /// The primitive that a built-in gives for constants.
    fn fold(&mut self, call: &Use) -> Option<Value> {
        let is_plain = call.given.more.is_none() && !call.is_new && call.given.fixed.iter().all(Value::is_constant);
        let receiver = match call.builtin {
            _ if !is_plain
                || call.row.effect.is_some()
                || matches!(call.row.gives, Gives::New(..) | Gives::DeepCopy) =>
            {
                return None;
            }
            Builtin::Method(..) => call.receiver.exact().filter(|_| call.receiver.kinds != kinds::BOOL)?,
            _ => Default::default(),
        };
        let args: Vec<_> = call.given.fixed.iter().filter_map(Value::exact).collect();
        let builtins::Evaluated::Returns(result) = builtins::evaluate(call.builtin, &receiver, &args)? else {
            return None;
        };
        let from = call.given.each().fold(call.receiver.provenance, |all, value| all | value.provenance);
        let result = Value::primitive(&result)?.with_provenance(from);
        self.spend(result.range.high.max(0.0) as usize * usize::from(result.kinds == kinds::STRING) / 16);
        let is_built = result.kinds == kinds::STRING
            && matches!(call.row.gives, Gives::Text | Gives::ShortText | Gives::Character);
        Some(if is_built && result.range.high > 1.0 { self.built(result, call.span) } else { result })
    }

    fn follow_row(&mut self, call: &mut Use) -> Value {
        let Use { row, span, .. } = *call;
        if self.may_refuse(call) {
            self.may_throw();
        }
        if row.effect == Some(Effect::InputOutput) && row.rest == Some(Argument::Inspected) {
            self.charge_for_output(call);
        }
        if call.is(Member::Stringify) {
            // A list of the names to keep.
            let mut names = call.args.get(0).narrowed(0, true);
            names.refs.retain(|found| self.is_list(found.object));
            if !names.is_never() {
                self.inspect(&names, span);
            }
        }
        if let Some(result) = self.call_special(call) {
            return result;
        }
        if call.is(Member::From) && row.calls == Calls::Each {
            call.subject = self.array_like(&call.subject, span);
        }
        if call.subject.may_be(kinds::FOREIGN) && (row.cost != Cost::Constant || row.calls != Calls::Never) {
            self.record(span, EventKind::UnknownCost("a value from unreadable code".into()));
        }
        for object in call.receiver.objects().chain(call.subject.objects()) {
            if matches!(self.shape(object), Some(Shape::Date | Shape::Host(_))) {
                self.load(object, &Key::Length, span);
            }
        }
        if call.owner() == Owner::Iterator && matches!(row.gives, Gives::Like(_)) {
            return self.lazily(call);
        }
        self.run(call)
    }

    /// Calls the callback, makes the result, and changes the subject.
    pub fn run(&mut self, call: &Use) -> Value {
        let count = self.subject_count(call);
        self.charge(call, &count);
        self.notice_filter(call);
        // A callback may take out of the list the very element that it finds.
        let is_search = call.row.gives == Gives::Element && call.row.calls == Calls::Until;
        let before = if is_search { self.elements(&call.subject, call.span) } else { Value::default() };
        let results = self.run_callback(call, &count);
        self.notice_operand_scans(call, &results);
        let is_removal = matches!(call.row.writes, Writes::RemovesOne | Writes::Splices | Writes::RemovesKey);
        let mut result = before;
        self.in_any_order(call.span, &mut |this| {
            let removed = is_removal.then(|| this.result_of(call, &count, &results));
            this.mutate(call);
            result = removed.unwrap_or_else(|| this.result_of(call, &count, &results)).join(&result);
        });
        if call.row.calls != Calls::Later && call.row.gives != Gives::New(Shape::Promise, builtins::Holds::All) {
            self.finish_tasks(&call.subject);
        }
        if call.row.cost == Cost::Match { self.move_last_index(call, result) } else { result }
    }

    /// How many elements, entries or code units the built-in has to work on.
    fn subject_count(&mut self, call: &Use) -> Lin {
        let Use { subject, row, span, .. } = call;
        let is_absent = subject.narrowed(!kinds::NULLISH, true).is_never();
        let first = row.argument(0).filter(|_| row.subject == Subject::FirstArgument);
        let is_list = |this: &Self| subject.objects().all(|object| this.is_list(object));
        let iterates = first == Some(Argument::Iterable)
            || call.builtin.owner() == Owner::Iterator
            || call.is(Member::From) && row.calls == Calls::Each
            || matches!(row.gives, Gives::New(Shape::Typed, _)) && subject.kinds == 0 && !is_list(self);
        match row.gives {
            _ if is_absent && first != Some(Argument::Text) => Lin::default(),
            Gives::New(_, builtins::Holds::Own(_)) => self.own_count(subject, *span),
            _ if iterates => self.open(&subject.narrowed(!kinds::NULLISH, true), *span),
            _ if row.cost == Cost::Constant && matches!(row.calls, Calls::Never | Calls::Later) => Lin::default(),
            _ if first == Some(Argument::Text) && subject.kinds != kinds::STRING => {
                let text = self.text_of(subject, *span);
                self.size(&text, *span)
            }
            _ => self.size(subject, *span),
        }
    }

    /// The built-ins that call functions or tie objects together in ways of their own.
    fn call_special(&mut self, call: &Use) -> Option<Value> {
        let Use { receiver, given: args, span, .. } = call;
        let span = *span;
        Some(match call.builtin {
            Builtin::Method(Owner::Function, Member::Call) => {
                let rest = self.after(args, 1);
                self.call(receiver, &args.get(0), &rest, span)
            }
            Builtin::Method(Owner::Function, Member::Bind) => self.bind(receiver, args, span),
            Builtin::Method(Owner::Function, _) => {
                let all = self.listed(&args.get(1), span);
                self.call(receiver, &args.get(0), &all, span)
            }
            Builtin::Static(Owner::Reflect, Member::Apply) => {
                let all = self.listed(&args.get(2), span);
                self.call(&args.get(0), &args.get(1), &all, span)
            }
            Builtin::Static(Owner::Reflect, Member::Construct) if args.fixed.len() == 2 => {
                let all = self.listed(&args.get(1), span);
                self.construct(&args.get(0), &all, span)
            }
            Builtin::Static(Owner::Reflect, Member::Construct) => {
                self.unmodelled("a `new.target`", &args.each().collect::<Vec<_>>(), span)
            }
            Builtin::Static(Owner::Object, Member::Create) => self.inheriting(&args.get(0), span, 0),
            Builtin::Global(Owner::RegExp) => self.construct_regex(call),
            Builtin::Global(Owner::Date) if !call.is_new => self.short_text(call),
            Builtin::Global(owner) if owner.is_error() => self.construct_error(call),
            _ if matches!(call.row.gives, Gives::New(Shape::Promise, _)) => self.call_promise(call),
            _ if call.row.calls == Calls::Later => self.defer(call),
            _ => return None,
        })
    }

    /// The arguments that `apply` takes from a list.
    fn listed(&mut self, list: &Value, span: Span) -> Arguments {
        let (mut all, present) = (Arguments::default(), list.narrowed(!kinds::NULLISH, true));
        if !present.objects().all(|object| self.is_list(object) || self.is_untyped(object)) || present.is(kinds::STRING)
        {
            all.more = Some((self.unmodelled("arguments that are not in an array", &[list], span), self.any_length()));
        } else if list.may_be(kinds::NULLISH) && !present.is_never() {
            let size = self.size(&present, span);
            self.work("...", list, size.clone(), Work::Scan, span);
            all.more = Some((self.elements(&present, span), self.up_to(&size)));
        } else if !present.is_never() {
            self.spread(list, &mut all, span);
        }
        all
    }

    pub fn inheriting(&mut self, prototype: &Value, span: Span, part: u64) -> Value {
        let record = self.create(Shape::Record, Lin::default(), span, part);
        let prototype = prototype.narrowed(kinds::NULL, true);
        record.objects().for_each(|object| self.initialise(object, Key::Name(PROTO.into()), prototype.clone(), span));
        record
    }

    /// An error holds on to its `cause`, and an `AggregateError` to its list.
    fn construct_error(&mut self, call: &Use) -> Value {
        let (span, is_aggregate) = (call.span, call.owner() == Owner::AggregateError);
        let is_derived =
            call.receiver.objects().any(|object| self.state.get(object, &Key::Name(PROTO.into())).is_some());
        let error = if is_derived { call.receiver.clone() } else { self.error(call.owner(), span, 0) };
        let [message, options] = [0, 1].map(|at| call.given.get(at + usize::from(is_aggregate)));
        let mut parts = Vec::new();
        if is_aggregate {
            let mut errors = Arguments::default();
            self.spread(&call.subject, &mut errors, span);
            parts.push(("errors", self.array(&errors, span, 3)));
        }
        let text = message.narrowed(!kinds::UNDEFINED, true);
        if !text.is_never() {
            parts.push((
                "message",
                self.text_of(&text, span).flagged(provenance::PRESUMED * u16::from(message.may_be(kinds::UNDEFINED))),
            ));
        }
        if !options.refs.is_empty() {
            parts.push(("cause", self.member(&options.narrowed(0, true), &Value::string("cause".into()), span)));
        }
        for (object, (name, value)) in error.objects().flat_map(|object| parts.iter().map(move |part| (object, part))) {
            self.put(object, Key::Name((*name).into()), value.clone(), error.refs.len() == 1, span);
        }
        error
    }

    /// `{ length: n }` as the array that it stands for.
    fn array_like(&mut self, source: &Value, span: Span) -> Value {
        self.unseen_accessor(source, &Value::string("length".into()), None, span);
        let is_record = |this: &mut Self, object| {
            this.shape(object) == Some(Shape::Record) && this.hook(object, "＠iterator", span).is_empty()
        };
        let Some(record) = source.sure_object().filter(|object| is_record(self, *object)) else {
            return source.clone();
        };
        let length = self.member(source, &Value::string("length".into()), span);
        let length = self.count_from(&length, span);
        let length = self.at_least_zero(length);
        let mut held = Value::undefined();
        if self.own_names(record).len() > 1
            || self.chain(record).len() > 1
            || self.state.get(record, &Key::Items).is_some()
        {
            held = self.member(source, &Value::number_in(Interval::LENGTHS), span);
        }
        let events = self.log.events.len();
        let stand_in = self.create(Shape::Array, length, span, 9);
        stand_in.objects().for_each(|object| self.initialise(object, Key::Items, held.clone(), span));
        self.log.events.truncate(events);
        stand_in
    }
}
