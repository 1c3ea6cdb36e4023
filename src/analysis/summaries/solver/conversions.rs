//! The one way in for each call that the language makes by itself: to convert, to iterate and to await.

use super::super::count::Measure;
use super::*;
use crate::base::regex::MatchTime;

const CONVERSIONS: [&str; 5] = ["@toPrimitive", "valueOf", "toString", "toLocaleString", "@toStringTag"];
const INSPECTIONS: [&str; 2] = ["toJSON", "@for nodejs.util.inspect.custom"];

impl Solver<'_, '_> {
    pub(super) fn apply(&mut self, how: Use, value: &Value) {
        if how == Use::Index && value.kinds.intersects(Kinds::WORD | Kinds::TEXT) {
            self.unknown(Cause::NotModelled, |code| format!("{code}, whose key may name a method,"));
        }
        for node in value.ids.iter().copied() {
            self.spend(1);
            self.branch(value.only().is_some(), |this| this.apply_to(how, node));
        }
    }

    fn apply_to(&mut self, how: Use, node: u32) {
        let is_symbol = self.symbol(node).is_some();
        match how {
            Use::Index if self.kind(node) == Some(&ObjectKind::Primitive(Derived::Sum(false))) => {
                if self.visited.insert((node, Visit::Use(how, self.here.owner))) {
                    let operands = self.operands_of(node);
                    self.apply(how, &operands);
                }
            }
            Use::Index if !is_symbol && self.kind(node) != Some(&ObjectKind::Primitive(Derived::Length)) => {
                if !matches!(self.as_constant(node), Some(Constant::Word(word)) if Key::named(word) == Key::Index) {
                    self.apply(how, &Kinds::TEXT.into())
                }
            }
            _ if self.is_primitive(node) => {}
            Use::Default => self.local_mut(node).into_iter().for_each(|it| it.flags |= Flags::DEFAULT),
            Use::Throw => self.throw(node),
            Use::Lose | Use::Call => self.lose(node, how),
            _ if is_symbol && self.mode == Mode::Summary => drop(self.leave(Question::Use(node, how))),
            Use::Instead if !is_symbol || !self.typing(node).is_primitive() => {
                self.unmodelled("a parent's constructor that may give an object", &node.into());
            }
            _ if is_symbol && how == Use::Convert && self.here.times.is_one() => {
                self.once(how, node, |this| this.use_input(node, how))
            }
            _ if is_symbol => self.use_input(node, how),
            Use::Annotate(_) | Use::Index => {}
            _ => match self.as_constant(node).cloned() {
                Some(Constant::Unknown) => drop(self.use_unknown()),
                Some(Constant::Builtin(_)) if how == Use::Replacer => self.use_object(how, node),
                Some(Constant::Builtin(path)) if how == Use::Freeze => {
                    self.set_on_global(&path, &Key::Any, &Value::default())
                }
                Some(Constant::Builtin(path)) => self.use_global(&path),
                Some(Constant::Host) => self.work(&Count::UNKNOWN),
                Some(Constant::Shared(_)) | None => self.use_object(how, node),
                Some(Constant::Inherited | Constant::Word(_) | Constant::Left) => {}
            },
        }
    }

    fn use_object(&mut self, how: Use, node: u32) {
        let is_callable = self.kind(node).is_none_or(ObjectKind::is_callable);
        match how {
            Use::Convert => self.convert(node),
            Use::Inspect => self.inspect(node),
            Use::Replacer if is_callable => self.call_replacer(node),
            Use::Replacer => self.convert(node),
            Use::Freeze => self.freeze(node),
            Use::Pattern | Use::Search if self.shape(node) == Some(Shape::Regex) => self.search_with(node, how),
            _ => drop(self.unmodelled("this use of an object by a built-in", &node.into())),
        }
    }

    /// Takes a step on an object once in a pass. Where it costs more than one step, it has no bound.
    fn once(&mut self, how: Use, node: u32, step: impl FnOnce(&mut Self)) {
        if self.fuel > 0 && self.visited.insert((node, Visit::Use(how, self.here.owner))) {
            step(self);
        }
    }

    /// The symbols whose hooks an object may have too.
    fn lenders(&mut self, node: u32) -> Value {
        let mut lenders = Value::default();
        let (mut holders, mut at) = (vec![node], 0);
        while let Some(&holder) = holders.get(at) {
            at += 1;
            for next in self.stored(holder, &Key::Spread).or(self.stored(holder, &Key::Prototype)).ids {
                match self.symbol(next) {
                    Some(_) => drop(lenders.insert(next)),
                    None if !holders.contains(&next) => holders.push(next),
                    None => {}
                }
            }
        }
        lenders
    }

    /// Whether a step is left to the caller, who alone can tell what hooks a symbol lends the object.
    fn is_for_caller(&mut self, node: u32) -> bool {
        let is_lent = self.mode == Mode::Summary && !self.lenders(node).is_empty();
        if is_lent {
            self.escape(&node.into());
        }
        is_lent
    }

    fn call_hooks(&mut self, node: u32, names: &[&str], args: &Args) -> Option<Value> {
        let (mut result, lenders) = (None::<Value>, self.lenders(node));
        for name in names {
            let hooks = self.hooks(node, name);
            if !hooks.is_empty() {
                result
                    .get_or_insert_default()
                    .join(&self.branch(false, |this| this.call(&hooks, Some(&node.into()), args)));
            }
            lenders.ids.iter().for_each(|lender| self.input_hook(*lender, name));
        }
        result
    }

    fn convert(&mut self, node: u32) {
        if self.is_for_caller(node) {
            self.leave(Question::Use(node, Use::Convert));
            return;
        }
        self.once(Use::Convert, node, |this| {
            let is_converted = this.call_hooks(node, &CONVERSIONS, &Args::of([Kinds::WORD.into()])).is_some();
            let (object, shape) = (Value::from(node), this.shape(node));
            let inherits_error =
                this.find(node, &Key::of("stack"), &Default::default(), reads::Search::Read(Read::Stored)).is_own
                    || this.stored(node, &Key::Prototype).ids.iter().any(|it| this.object(*it).is_none());
            let parts = match shape {
                Some(Shape::Array) => this.get(&object, Key::Index, Read::Own),
                None if this.kind(node) == Some(&ObjectKind::Parsed) => this.get(&object, Key::Index, Read::Own),
                Some(Shape::Record | Shape::Error) if inherits_error => this.branch(false, |this| {
                    this.get(&object, Key::of("message"), Read::Plain).or(this.get(
                        &object,
                        Key::of("name"),
                        Read::Plain,
                    ))
                }),
                Some(Shape::Date | Shape::Typed | Shape::Host(_)) => this.get(&object, Key::Any, Read::Presence),
                _ => Value::default(),
            };
            if is_converted
                || inherits_error
                || !matches!(shape, Some(Shape::Record | Shape::Date | Shape::Map | Shape::Set))
            {
                this.unbounded("the cost of converting an object to a string is not known");
            }
            this.branch(false, |this| this.apply(Use::Convert, &parts));
        })
    }

    fn inspect(&mut self, node: u32) {
        // What is shared is looked into once all its changes are known.
        if self.is_for_caller(node) || (self.mode == Mode::Summary && self.shared(node).is_some()) {
            self.leave(Question::Use(node, Use::Inspect));
            return;
        }
        self.once(Use::Inspect, node, |this| {
            this.branch(false, |this| {
                let names = [&CONVERSIONS[..], &INSPECTIONS].concat();
                let unknown = this.constant(Constant::Host);
                let shown = this.call_hooks(node, &names, &Args::all(unknown.into()));
                if shown.is_some() {
                    this.unbounded("the cost of converting an object to a string is not known");
                }
                let mut parts = shown.unwrap_or_default();
                if !this.kind(node).is_some_and(ObjectKind::is_callable) {
                    parts.join(&this.get(&node.into(), Key::Any, Read::Own));
                    parts.join(&this.get(&node.into(), Key::Keys, Read::Stored));
                }
                // Node reads what an error inherits, and asks a class for its name and for its instances.
                if !this.stored(node, &Key::Prototype).ids.is_empty() {
                    for name in ["name", "message", "stack", "cause", "errors"] {
                        parts.join(&this.get(&node.into(), Key::of(name), Read::Plain));
                    }
                    for class in this.get(&node.into(), Key::of("constructor"), Read::Plain).ids {
                        this.get(&class.into(), Key::of("name"), Read::Plain);
                        this.call_hooks(class, &["@hasInstance"], &Args::of([node.into()]));
                    }
                }
                this.apply(Use::Inspect, &parts);
            })
        })
    }

    pub(super) fn call_replacer(&mut self, callee: u32) {
        let groups = self.allocate(ObjectKind::Parsed, 1);
        let piece = Value::from(groups).or(Kinds::KEY | Kinds::NUMBER | Kinds::NULLISH);
        let args = Args { fixed: vec![Kinds::KEY.into()], more: Some((piece, Count::One)) };
        let result = self.branch(false, |this| this.call(&callee.into(), Some(&Kinds::NULLISH.into()), &args));
        self.branch(false, |this| this.apply(Use::Convert, &result));
        if self.symbol(callee).is_none() && !self.size(&result, Measure::Text).is_one() {
            self.work(&Count::UNKNOWN);
        }
    }

    fn freeze(&mut self, node: u32) {
        if self.local(node).is_none() || self.is_callers(node).is_some() {
            return self.branch(false, |this| this.set(&node.into(), Key::Any, &Value::default(), Write::Rearrange));
        }
        self.flag(node, Flags::MAY_BE_FROZEN);
        // One object may stand for several, which are frozen only if the step that makes them goes on to that.
        let is_fresh = self.made.iter().any(|(step, made)| *made == node && step.0 == self.here.activation);
        if self.here.when == When::Always && is_fresh {
            self.flag(node, Flags::FROZEN);
        }
    }

    /// A regex with `g` or `y` keeps its position.
    fn search_with(&mut self, regex: u32, how: Use) {
        let Some(ObjectKind::Regex(source, flags)) = self.kind(regex).cloned() else { return };
        let has = |flag: char| flags.as_ref().is_none_or(|flags| flags.contains(flag));
        let (object, position) = (Value::from(regex), Key::of("lastIndex"));
        let last =
            if has('g') || has('y') { self.get(&object, position.clone(), Read::Stored) } else { Value::default() };
        self.apply(Use::Convert, &last);
        // The methods of strings put it back to 0, which changes only one that has been set.
        if has('y') || (has('g') && how == Use::Search) || !last.is_empty() {
            self.branch(false, |this| this.set(&object, position, &Kinds::NUMBER.into(), Write::Define));
        }
        if !self.hooks(regex, "exec").is_empty() {
            self.unmodelled("a regex with an `exec` of its own", &object);
        }
        let is_wanted = self.mode != Mode::Load && self.log().unbounded.is_none();
        if is_wanted
            && source.zip(flags).is_none_or(|(source, flags)| MatchTime::of(&source, &flags) == MatchTime::Unknown)
        {
            self.unbounded("the cost of a regex that may backtrack is not known");
        }
    }

    /// Whether a search with any of these patterns looks at only a few characters.
    pub(super) fn is_quick_pattern(&self, pattern: &Value) -> bool {
        let is_quick = |it: &u32| matches!(self.kind(*it), Some(ObjectKind::Regex(Some(source), Some(flags))) if MatchTime::of(source, flags) == MatchTime::Constant);
        self.mode != Mode::Load && pattern.kinds.is_empty() && pattern.ids.iter().all(is_quick)
    }

    /// The elements that `for…of` gets.
    pub(super) fn iterate(&mut self, source: &Value) -> Value {
        self.require(source);
        let mut items = Value::from(if source.kinds.intersects(Kinds::STRING) { Kinds::WORD } else { Kinds::empty() });
        for node in source.ids.iter().copied() {
            items.join(&self.branch(source.only().is_some(), |this| this.iterate_one(node)));
        }
        items
    }

    fn iterate_one(&mut self, node: u32) -> Value {
        let object = Value::from(node);
        match &self.nodes[node as usize] {
            _ if self.is_primitive(node) => return Kinds::WORD.into(),
            Node::Symbol(_) if self.mode == Mode::Summary => return self.ask(node, Link::Iterate).0.into(),
            Node::Symbol(_) => {
                self.input_hook(node, "@iterator");
                return self.input_member(node, &Key::Index, Read::Stored);
            }
            Node::Constant(Constant::Shared(_)) | Node::Object(_) => {}
            Node::Constant(_) => return self.get(&object, Key::Index, Read::Own),
        }
        if self.shape(node) == Some(Shape::Record) && self.is_for_caller(node) {
            return self.ask(node, Link::Iterate).0.into();
        }
        let mut items = match self.shape(node) {
            Some(Shape::Map) => {
                let both = self.get(&object, Key::Index, Read::Stored).or(self.get(&object, Key::Keys, Read::Stored));
                self.list(Shape::Array, &both, &Count::One, 1).into()
            }
            Some(Shape::Iterator) => self.advance(node),
            Some(Shape::Host(_)) => self.unmodelled("a loop over an object from Node or the browser", &object),
            _ if self.kind(node) == Some(&ObjectKind::Parsed) => self.get(&object, Key::Index, Read::Plain),
            _ => self.get(&object, Key::Index, Read::Own),
        };
        match self.call_hooks(node, &["@iterator", "@asyncIterator"], &Args::default()) {
            Some(iterator) => drop(items.join(&self.nested(|this| this.branch(false, |this| this.drain(&iterator))))),
            // `Iterator.from` and the methods of sets take these too.
            None if ["next", "has"].into_iter().any(|name| !self.hooks(node, name).is_empty()) => {
                items.join(&self.unmodelled("an object that stands in for a collection", &object));
            }
            None => self.is_blocked |= self.kind(node).is_some_and(ObjectKind::is_record),
        }
        items
    }

    /// Reads from an iterator that the language has made. What it runs was counted where it was made.
    pub(super) fn advance(&mut self, iterator: u32) -> Value {
        if self.shared(iterator).is_some() || self.is_callers(iterator).is_some() {
            return self.unmodelled("an iterator that outlives a call", &iterator.into());
        }
        self.get(&iterator.into(), Key::Index, Read::Stored)
    }

    /// Follows the protocol of an iterator that the program has made.
    fn drain(&mut self, iterator: &Value) -> Value {
        self.unbounded("the cost of a custom iterator is not known");
        let step = self.invoke(iterator, &Key::of("next").into(), &Args::default());
        let step = self.resolve(&step);
        self.get(&step, Key::of("done"), Read::Plain);
        let mut own = iterator.clone();
        own.ids.retain(|it| self.shape(*it) != Some(Shape::Iterator));
        self.invoke(&own, &Key::of("return").into(), &Args::default());
        self.get(&step, Key::of("value"), Read::Plain)
    }

    /// What `await` gives.
    pub(super) fn resolve(&mut self, value: &Value) -> Value {
        let mut result = Value::from(value.kinds);
        for node in value.ids.iter().copied() {
            result.join(&self.branch(false, |this| this.resolve_one(node)));
        }
        result
    }

    fn resolve_one(&mut self, node: u32) -> Value {
        let object = Value::from(node);
        match (self.symbol(node).is_some(), self.mode) {
            _ if self.is_primitive(node) => object,
            (true, Mode::Summary) => self.ask(node, Link::Await).0.into(),
            (true, _) => {
                self.input_hook(node, "then");
                // It stands for what it is rejected with, too.
                self.store(THROWN, &Key::Index, &object);
                object
            }
            _ if self.as_constant(node) == Some(&Constant::Unknown) => self.get(&object, Key::of("then"), Read::Plain),
            _ if self.object(node).is_none() => object,
            _ if self.shape(node) == Some(Shape::Promise) => {
                // What it was rejected with is not kept.
                if self.shared(node).is_some() || self.is_callers(node).is_some() {
                    let reason = self.constant(Constant::Unknown);
                    self.throw(reason);
                }
                self.get(&object, Key::Index, Read::Stored)
            }
            _ if self.shape(node) == Some(Shape::Record) && self.is_for_caller(node) => {
                self.ask(node, Link::Await).0.into()
            }
            _ if self.hooks(node, "then").is_empty() && self.lenders(node).is_empty() => object,
            _ => self.nested(|this| {
                let (promise, settler) = this.promise();
                this.at_most(When::Later, |this| {
                    this.call_hooks(node, &["then"], &Args::of([settler.into(), settler.into()]))
                });
                this.get(&promise.into(), Key::Index, Read::Stored).or(object)
            }),
        }
    }

    /// A new promise, and a function that settles it.
    pub(super) fn promise(&mut self) -> (u32, u32) {
        let (promise, settler) =
            (self.allocate(ObjectKind::Data(Shape::Promise), 2), self.allocate(ObjectKind::Settler, 0));
        self.store(settler, &Key::Inner(0), &promise.into());
        (promise, settler)
    }

    fn throw(&mut self, node: u32) {
        let is_plain_error = self.local(node).is_some_and(|it| {
            it.kind == ObjectKind::Data(Shape::Error)
                && it.cells.values().flat_map(Cell::values).all(|it| it.ids.iter().all(|it| self.is_primitive(*it)))
        });
        self.stored(node, &Key::Spread);
        self.store(THROWN, &Key::Index, &node.into());
        // A handler expects any such error.
        if self.mode == Mode::Summary && !is_plain_error {
            self.escape(&node.into());
            self.leave(Question::Use(node, Use::Throw));
        } else if self.mode == Mode::Outside {
            self.hand_out(&node.into(), false);
        }
    }

    pub(super) fn catch(&mut self) -> Value {
        let error = self.allocate(ObjectKind::Data(Shape::Error), 0);
        self.store(error, &Key::Any, &(Kinds::all() - Kinds::WORD).into());
        let mut caught = self.of_this_call(THROWN, &Key::Index).or(error).or(Kinds::all() - Kinds::NULLISH);
        if self.mode == Mode::Summary {
            let result = self.symbol_for(u32::MAX, Symbol::default());
            self.leave(Question::Catch).result = Some(result);
            caught.insert(result);
        }
        caught
    }
}
