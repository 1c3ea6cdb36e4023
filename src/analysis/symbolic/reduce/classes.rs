//! Prototypes, construction, private members and errors.

use super::intrinsics::{is_constructor, is_error};
use super::*;
use crate::frontend::ir::{PROTO, brand_of};

const LONGEST_CHAIN: usize = 64;

impl SymbolicExecutor<'_> {
    /// `None` for an object that has the usual prototype of its kind.
    pub(super) fn prototype_of(&self, object: Term) -> Option<Term> {
        self.prototypes.get(&self.object(object)?.0).copied()
    }

    /// The object and its prototypes.
    pub(super) fn chain(&self, object: Term) -> impl Iterator<Item = Term> {
        std::iter::successors(Some(object), |holder| self.prototype_of(*holder))
    }

    /// Only a new object gets a prototype, so it is the same on every path.
    fn set_prototype(&mut self, object: Term, prototype: Term, span: Span) {
        self.require_seen(prototype, span);
        let Some((id, own)) = self.object(object) else { return };
        let fits = match (own, self.object(prototype).map(|(_, found)| found)) {
            (Object::Closure { .. }, Some(Object::Closure { function, .. })) => self.program[function].is_constructor,
            (Object::Closure { .. }, Some(Object::Builtin(Builtin::Global(parent)))) => is_constructor(parent),
            (Object::Closure { .. }, _) => false,
            (_, Some(Object::Prototype | Object::Builtin(_))) => true,
            (_, Some(Object::Data)) => self.terms.kind(self.contents(prototype)).kinds == kinds::RECORD,
            _ => prototype == Term::NULL,
        };
        if !fits {
            self.unknown("this prototype", span);
        } else if self.chain(prototype).count() >= LONGEST_CHAIN {
            self.past_limit(format!("a chain of more than {LONGEST_CHAIN} prototypes"), span);
        } else if self.is_live() {
            self.prototypes.insert(id, prototype);
        }
    }

    /// A member of a literal or of a class. `name` is the expression that gave `key`.
    pub(super) fn define(&mut self, object: Term, name: ExprId, key: Term, value: Term, span: Span) {
        if self.program.key_name(name).is_some_and(|name| name == PROTO) {
            return self.set_prototype(object, value, span);
        }
        if let Some(private) = self.program.private_name(name) {
            return self.edit_record(object, &text(private), Some(value), span);
        }
        self.with_name(key, span, &|this, name| {
            if matches!(this.object(object), Some((_, Object::Closure { .. }))) && *name == text("prototype") {
                match this.object(value) {
                    Some((id, Object::Data)) if this.own_field(object, "prototype").is_none() => {
                        this.objects[id as usize] = Object::Prototype;
                    }
                    _ => _ = this.unknown("a static member named `prototype`", span),
                }
            }
            this.edit_record(object, name, Some(value), span);
        });
    }

    pub(super) fn construct(&mut self, class: Term, args: &[Term], span: Span) -> Term {
        self.require_seen(class, span);
        self.each_arm(class, span, &|this, class| match this.object(class) {
            Some((_, Object::Builtin(builtin))) => this.construct_builtin(builtin, args, span),
            Some((_, Object::Closure { function, .. })) if this.program[function].is_constructor => {
                let (prototype, instance) =
                    (this.member(class, this.terms.string("prototype"), span), this.new_record());
                this.require(this.terms.not(this.terms.is_nullish(prototype)), "this prototype", span);
                this.set_prototype(instance, prototype, span);
                this.new_targets.push((instance, class));
                this.initialise(class, instance, args, span);
                this.new_targets.pop();
                instance
            }
            Some((_, Object::Closure { .. })) => this.throw(Owner::TypeError, span),
            _ => this.unknown(this.program.quote(span), span),
        })
    }

    /// `new.target` in the constructor of a class, which nothing but `new` and `super(…)` can run.
    pub(super) fn new_target(&self, span: Span) -> Option<Term> {
        let code = &self.program[self.frames[self.frame() as usize].function?];
        // The fields run within the constructor, and there it is undefined.
        let defines = |node| match node {
            Node::Expr(id) if let Kind::SetMember { object, .. } = self.program[id].kind => {
                self.program[object].span == self.program[id].span && self.program[id].span.contains(span)
            }
            _ => false,
        };
        let mut is_in_field = false;
        self.program.walk_block(&code.body, &mut |node| is_in_field |= defines(node));
        self.new_targets.last().filter(|_| code.is_class && !is_in_field).map(|(_, class)| *class)
    }

    /// Runs a constructor on an instance, as `new` and `super(…)` do.
    pub(super) fn initialise(&mut self, class: Term, instance: Term, args: &[Term], span: Span) {
        match (self.object(class), self.object(instance)) {
            (Some((_, Object::Closure { .. })), _) => {
                let returned = self.inline(class, instance, args, false, span);
                let is_undefined = self.identical(returned, Term::UNDEFINED, span);
                self.require(is_undefined, "a constructor that returns a value", span);
            }
            (Some((_, Object::Builtin(Builtin::Global(parent)))), Some((id, Object::Data))) if is_error(parent) => {
                let message = self.read_error_arguments(args, span);
                self.objects[id as usize] = Object::Error(parent);
                if message.is_some() {
                    self.edit_record(instance, &text("message"), message, span);
                }
            }
            _ => _ = self.unknown("the constructor that this class extends", span),
        }
    }

    /// `value instanceof class`.
    pub(super) fn is_instance(&mut self, value: Term, class: Term, span: Span) -> Term {
        self.require_seen(value, span);
        self.require_seen(class, span);
        self.each_arm(class, span, &|this, class| {
            let wanted = match this.object(class) {
                Some((_, Object::Closure { .. })) => this.member(class, this.terms.string("prototype"), span),
                _ => class,
            };
            this.each_arm(value, span, &|this, value| match this.descends(value, wanted, wanted != class) {
                Some(answer) => Term(u32::from(answer)),
                None => this.unknown("this use of `instanceof`", span),
            })
        })
    }

    /// `wanted` is a prototype of the program's, or else a built-in class.
    fn descends(&self, value: Term, wanted: Term, is_prototype: bool) -> Option<bool> {
        let is_followed = |holder: Term| match self.object(holder) {
            Some((_, found)) => found.obstacle().is_none(),
            None => !self.terms.kind(holder).may_be(kinds::OTHER) && !self.terms.is_open_record(holder),
        };
        self.chain(value).all(is_followed).then_some(())?;
        match self.object(wanted)? {
            (id, Object::Prototype | Object::Data) if is_prototype && !self.sealed.contains(&id) => {
                Some(self.chain(value).skip(1).any(|holder| holder == wanted))
            }
            (_, Object::Builtin(Builtin::Global(class))) if !is_prototype && is_error(class) => {
                let own = match self.object(self.chain(value).last()?) {
                    Some((_, Object::Error(own))) => Some(own),
                    Some((_, Object::Builtin(_))) if self.prototype_of(value).is_none() => return None,
                    Some((_, Object::Builtin(Builtin::Prototype(root)))) => is_error(root).then_some(root),
                    _ => None,
                };
                Some(own.is_some_and(|own| own == class || class == Owner::Error))
            }
            _ => None,
        }
    }

    /// Whether an object has a private field, or the mark of a private method, under this key.
    fn has_private(&mut self, object: Term, name: &str, span: Span) -> Term {
        let terms = self.terms;
        self.require_seen(object, span);
        self.require_seen(self.contents(object), span);
        let contents = self.contents(object);
        match self.object(object) {
            // Each evaluation of a class has private names of its own, which here share their keys.
            _ if self.has_repeated_class => self.unknown("a private member of a class that is defined twice", span),
            Some((_, Object::Data | Object::Closure { .. } | Object::Error(_)))
                if terms.kind(contents).kinds == kinds::RECORD =>
            {
                terms.apply(Op::Has(text(name)), &[contents])
            }
            _ if object == Term::UNDEFINED || object == Term::NULL => self.throw(Owner::TypeError, span),
            _ => self.unknown("a private member of this value", span),
        }
    }

    /// `#name in object`.
    pub(super) fn is_branded(&mut self, object: Term, name: &str, span: Span) -> Term {
        self.each_arm(object, span, &|this, object| {
            let (own, marked) = (this.has_private(object, name, span), this.has_private(object, &brand_of(name), span));
            this.terms.any([own, marked])
        })
    }

    pub(super) fn private_member(&mut self, object: Term, name: &str, span: Span) -> Term {
        self.each_arm(object, span, &|this, object| {
            let is_own = this.has_private(object, name, span);
            let method = |this: &mut Self| {
                let is_marked = this.has_private(object, &brand_of(name), span);
                this.throw_if(this.terms.not(is_marked), Owner::TypeError, span);
                let holder = this.chain(object).find(|holder| this.own_field(*holder, name).is_some());
                match holder {
                    Some(holder) => this.own_value(this.contents(holder), text(name), span),
                    None => this.unknown("this private method", span),
                }
            };
            this.either(is_own, |this| this.own_value(this.contents(object), text(name), span), method)
        })
    }

    pub(super) fn set_private(&mut self, object: Term, name: &str, value: Term, span: Span) {
        self.each_arm(object, span, &|this, object| {
            let old = this.private_member(object, name, span);
            let is_own = this.has_private(object, name, span);
            // A static method is kept as a static field is, and cannot be assigned to.
            let is_function = |value| matches!(this.object(value), Some((_, Object::Closure { .. })));
            let is_field = if is_function(object) && is_function(old) { Term::FALSE } else { is_own };
            this.require(is_field, "an assignment to a private method", span);
            this.edit_record(object, &text(name), Some(value), span);
            Term::UNDEFINED
        });
    }

    pub(super) fn throw(&mut self, class: Owner, span: Span) -> Term {
        // Engines word their own errors differently.
        let error = self.add_error(class, None);
        self.jump(Target::Throw, error, span);
        Term::UNDEFINED
    }

    pub(super) fn throw_if(&mut self, condition: Term, class: Owner, span: Span) {
        self.when(condition, |this| _ = this.throw(class, span));
    }

    pub(super) fn new_error(&mut self, class: Owner, args: &[Term], span: Span) -> Term {
        let message = self.read_error_arguments(args, span);
        self.add_error(class, if args.is_empty() { Some(self.terms.string("")) } else { message })
    }

    fn add_error(&mut self, class: Owner, message: Option<Term>) -> Term {
        let name = ("name", self.terms.string(class.into()));
        let fields: Vec<_> = [name].into_iter().chain(message.map(|message| ("message", message))).collect();
        self.add_object(Object::Error(class), Some(self.record(&fields)))
    }

    /// Gives the message as text, if there is sure to be one. `cause` is read from the options.
    fn read_error_arguments(&mut self, args: &[Term], span: Span) -> Option<Term> {
        let message = args.first().map(|message| self.operand(*message, span));
        if let Some(&options) = args.get(1).filter(|options| self.terms.kind(**options).may_be(kinds::OBJECT)) {
            self.member(options, self.terms.string("cause"), span);
        }
        let message = message.filter(|message| !self.terms.kind(*message).may_be(kinds::UNDEFINED))?;
        Some(self.terms.apply(Op::ToText, &[message]))
    }

    /// The `name` of a thrown value.
    pub(super) fn error_name(&mut self, error: Term, span: Span) -> Term {
        self.each_arm(error, span, &|this, error| {
            let is_error = matches!(this.object(error), Some((_, Object::Error(_))));
            if !is_error || this.may_have_accessor(error, &text("name")) {
                return this.unknown("a thrown value whose name is not known", span);
            }
            let name = this.member(error, this.terms.string("name"), span);
            let is_text = Term(u32::from(this.terms.kind(name).kinds == kinds::STRING));
            this.require(is_text, "a thrown value whose name is not known", span);
            name
        })
    }

    /// The name of its `constructor`, or undefined where that is not known.
    pub(super) fn error_class(&self, error: Term) -> Term {
        let (terms, node) = (self.terms, self.terms.node(error));
        let has = |holder: &Term| terms.apply(Op::Has(text("constructor")), &[self.contents(*holder)]) != Term::FALSE;
        match (&node.args[..], self.object(error)) {
            (&[test, then, otherwise], _) if node.op == Op::Choose => {
                terms.choose(test, self.error_class(then), self.error_class(otherwise))
            }
            (_, Some((_, Object::Error(class)))) => match self.chain(error).find(has) {
                None if self.prototype_of(error).is_none() => terms.string(class.into()),
                holder => {
                    let class = holder.and_then(|holder| self.own_field(holder, "constructor"));
                    class.and_then(|class| self.class_name(class)).unwrap_or(Term::UNDEFINED)
                }
            },
            _ => Term::UNDEFINED,
        }
    }

    /// Undefined where it is not known.
    pub(super) fn error_message(&self, error: Term) -> Term {
        let (terms, node) = (self.terms, self.terms.node(error));
        match node.args[..] {
            [test, then, otherwise] if node.op == Op::Choose => {
                terms.choose(test, self.error_message(then), self.error_message(otherwise))
            }
            _ => {
                let own = self.own_field(error, "message").filter(|own| terms.kind(*own).kinds == kinds::STRING);
                own.and_then(|own| self.snapshot(own)).unwrap_or(Term::UNDEFINED)
            }
        }
    }

    /// The `name` of a class that is declared with one, and does not replace it.
    pub(super) fn class_name(&self, class: Term) -> Option<Term> {
        let (_, Object::Closure { function, .. }) = self.object(class)? else { return None };
        let code = &self.program[function];
        let is_kept = self.terms.apply(Op::Has(text("name")), &[self.contents(class)]) == Term::FALSE;
        // The reduction also names a class after the property or the variable that it is put in.
        let (name, whole) = (code.name_span.range, code.span.range);
        let words = |start: u32, end: u32| self.program.text(code.span.between(start.min(end), end)).split_whitespace();
        let is_declared = match name.end <= whole.start {
            false => words(whole.start, name.start).last() == Some("class"),
            true => {
                let mut header = words(whole.start, whole.end).skip(1);
                words(name.end, whole.start).eq(["="])
                    && words(0, name.start).next_back().is_some_and(|it| ["const", "let", "var"].contains(&it))
                    && header.next().is_some_and(|it| it == "extends" || it.starts_with('{'))
            }
        };
        let is_written = !code.name.is_empty() && self.program.text(code.name_span) == &*code.name;
        (code.is_class && is_kept && is_written && is_declared).then(|| self.terms.string(&code.name))
    }
}
