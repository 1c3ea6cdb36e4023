//! Calls of the methods of a class, on any instance that its code can leave behind.
//!
//! The constructor is followed once. Each method then starts from what that made, and knows of the other calls only
//! which cells they write to. What they store there is a symbol, named by its place.

use super::super::entries::Method;
use super::outside::{FUEL, Outcome};
use super::reads::Found;
use super::*;
use crate::builtins::{Builtin, Owner};
use crate::frontend::ir::Outline;

/// The numbers of the calls: the constructor's, the method's, and those of the functions that it hands out.
pub const CONSTRUCTOR: u32 = 0;
const METHOD: u32 = 1;
/// A method is called again whenever another changes what it reads. Past this, its calls are not followed.
const MOST_FUEL_IN_ALL: u64 = 3 * FUEL as u64;

/// What the calls of methods do to the objects that the constructor has made.
#[derive(Clone, Default)]
pub struct Fields {
    cells: Map<u32, Map<Key, Field>>,
    flags: Map<u32, Flags>,
    /// Any public property of the instance may have been set.
    is_reshaped: bool,
}

#[derive(Clone, Default, PartialEq)]
struct Field {
    kinds: Kinds,
    constants: Vec<Constant>,
    /// The type of all else, if there is more.
    rest: Option<Typing>,
    /// That may be an argument of the call that stored it, or hold one.
    has_argument: bool,
}

pub struct Instance {
    pub node: u32,
    members: Arc<[FnId]>,
    /// The names that the methods which it inherits use on it, and whether they write them. Those methods are not
    /// followed for each heir.
    inherited: Arc<FxHashSet<(Atom, bool)>>,
    /// The functions that are called as its methods.
    called: Arc<[FnId]>,
    /// It is the one that the constructor makes of no arguments, and no method has been called on it.
    is_new: bool,
    /// The constructor never returns.
    is_impossible: bool,
    known: Arc<Fields>,
    /// The cells that this call reads, and what it does.
    reads: FxHashSet<(u32, Key)>,
    news: Fields,
    /// How a user would write each part, and whether that is the part itself and not a function that has it.
    pub names: Arc<FxHashMap<u32, (String, bool)>>,
}

/// One method's call, with what the other methods have to know of it.
#[derive(Default)]
struct Visit {
    outcome: Outcome,
    reads: FxHashSet<(u32, Key)>,
    news: Fields,
}

pub fn call_methods(cx: &mut Context, class: Shared, constructor: FnId, all: &[Method]) -> Outcome {
    let (span, methods) = (cx.program[constructor].name_span, Vec::from_iter(all.iter().filter(|it| !it.is_inherited)));
    let call_all = |mut solver: Solver| {
        solver.construct_from_outside(class, constructor, all, false)?;
        Some(solver.call_each(&methods))
    };
    let mut outcome = Solver::solve(cx, Mode::Outside, span, FUEL, call_all);
    let open: Vec<_> = methods.into_iter().zip(&mut outcome.answers).filter(|it| it.1.has_open_write()).collect();
    let mut new = Solver::new(cx, Mode::Outside, span, FUEL, false);
    if !open.is_empty() && new.construct_from_outside(class, constructor, all, true).is_some() {
        for (method, answer) in open {
            let trial = new.fork(FUEL, false, Arc::default()).visit(Some(method));
            trial.into_iter().flat_map(|it| it.outcome.answers).for_each(|trial| answer.confirm_with(trial));
        }
    }
    outcome
}

impl<'p> Solver<'_, 'p> {
    fn construct_from_outside(
        &mut self,
        class: Shared,
        constructor: FnId,
        methods: &[Method],
        is_new: bool,
    ) -> Option<()> {
        let (class, span) = (self.constant(Constant::Shared(class)), self.span());
        let prototype = self.get(&class.into(), Key::of("prototype"), Read::Stored).without(Kinds::all());
        let node = self.add_object(ObjectKind::Data(Shape::Record), (span, 5));
        self.store(node, &Key::Prototype, &prototype);
        self.local_mut(node).into_iter().for_each(|it| it.name = "this".into());
        let prototypes: Vec<Shared> = prototype.ids.iter().filter_map(|it| self.shared(*it)).collect();
        self.reads.extend(&prototypes);
        let is_reshaped =
            prototypes.iter().any(|it| self.cx.changes_to(*it).any(|change| change.cells.contains_key(&RESHAPED)));
        let members = methods.iter().map(|it| it.function).chain([constructor]).collect();
        let (known, reads, names) = Default::default();
        let inherited =
            methods.iter().filter(|it| it.is_inherited).flat_map(|it| self.cx.members().used_on_this(it.function));
        let called = methods.iter().filter(|it| !it.is_inherited).map(|it| it.function).chain([constructor]).collect();
        let inherited: Arc<FxHashSet<_>> = Arc::new(inherited.cloned().collect());
        let news =
            Fields { is_reshaped: is_reshaped || inherited.contains(&(Atom::default(), true)), ..Fields::default() };
        self.instance = Some(Instance {
            node,
            members,
            inherited,
            called,
            is_new,
            is_impossible: false,
            known,
            reads,
            news,
            names,
        });
        let mut made = Value::default();
        self.fixpoint(|this| {
            this.begin(CONSTRUCTOR, constructor);
            // With no value at all for an argument, all that is left of a default is the default.
            let missing = this.program[constructor].params.iter().map(|_| Value::default());
            let args = if is_new { Args::of(missing) } else { this.parameters(constructor) };
            let scope = this.stored(class, &Key::Scope);
            made = this.enter_anyway(constructor, &scope, &node.into(), &args);
            if made.ids.iter().any(|it| *it != node && !this.is_primitive(*it)) {
                this.lose(node, Use::Lose);
            }
        })?;
        let names: Arc<FxHashMap<_, _>> = self.name_state(node).into();
        // The caller may call the methods of a part that is public, which its own class answers for.
        let mut public = Vec::from_iter(names.iter().filter(|it| it.1.1 && !it.1.0.contains('#')).map(|it| *it.0));
        public.sort_unstable();
        for part in public {
            let parts = if self.kind(part) == Some(&ObjectKind::Bound) {
                self.stored(part, &Key::Inner(1))
            } else {
                part.into()
            };
            for part in parts.ids.into_iter().filter(|it| *it != node) {
                if !self.stored(part, &Key::Prototype).ids.is_empty() {
                    self.flag(part, Flags::HANDED);
                }
            }
        }
        self.instance.iter_mut().for_each(|it| (it.is_impossible, it.names) = (made.is_empty(), Arc::clone(&names)));
        Some(())
    }

    /// Calls each method, and again when another has written to what it reads.
    fn call_each(mut self, methods: &[&Method]) -> Outcome {
        let mut known = Arc::new(self.instance.as_ref().map(|it| it.news.clone()).unwrap_or_default());
        let calls: Vec<Option<&Method>> = methods.iter().copied().map(Some).chain([None]).collect();
        let mut visits: Vec<Option<Visit>> = calls.iter().map(|_| None).collect();
        while let Some(at) = visits.iter().position(Option::is_none) {
            let mut news = Fields::default();
            for (method, visit) in calls.iter().zip(&mut visits).skip(at).filter(|(_, visit)| visit.is_none()) {
                let key = (method.map_or(self.span(), |it| self.program[it.function].name_span), u8::MAX);
                let before = self.cx.spent;
                let done = (!self.cx.too_costly.contains(&key))
                    .then(|| self.fork(FUEL, false, known.clone()).visit(*method))
                    .flatten();
                let spent = self.cx.spent_on.entry(key).or_default();
                *spent += self.cx.spent - before;
                self.cx.too_costly.extend((done.is_none() || *spent > MOST_FUEL_IN_ALL).then_some(key));
                let done = done.or_else(|| self.fork(FUEL * COARSE_SHARE, true, known.clone()).visit(*method));
                self.cx.is_unsettled |= done.is_none();
                Arc::make_mut(&mut known).add(&visit.insert(done.unwrap_or_default()).news, &mut news);
            }
            visits.iter_mut().for_each(|visit| drop(visit.take_if(|it| news.bears_on(&it.reads))));
        }
        let mut all = self.outcome(Vec::new());
        visits.into_iter().flatten().for_each(|visit| all.add(visit.outcome));
        all
    }

    /// A solver for one call on the instance that this one has made.
    fn fork(&mut self, fuel: u32, is_coarse: bool, known: Arc<Fields>) -> Solver<'_, 'p> {
        let (span, later, first_unknown) = (self.span(), self.later.clone(), self.first_unknown.clone());
        let instance = self.instance.as_ref().map(|it| {
            let (members, names, reads, news) =
                (it.members.clone(), it.names.clone(), FxHashSet::default(), Fields::default());
            Instance {
                members,
                inherited: it.inherited.clone(),
                called: it.called.clone(),
                names,
                reads,
                news,
                known: known.clone(),
                ..*it
            }
        });
        let (nodes, constants, fields, pass) =
            (self.nodes.clone(), self.constants.clone(), self.fields.clone(), self.pass);
        let mut fork = Solver {
            nodes,
            constants,
            fields,
            instance,
            later,
            pass,
            first_unknown,
            ..Solver::new(self.cx, Mode::Outside, span, fuel, is_coarse)
        };
        [THROWN, POOL].into_iter().for_each(|it| fork.local_mut(it).into_iter().for_each(|it| it.cells.clear()));
        known.flags.iter().for_each(|(node, flags)| _ = fork.flag(*node, *flags));
        fork
    }

    /// With no method, it calls the functions that the constructor has left within reach.
    fn visit(mut self, method: Option<&Method>) -> Option<Visit> {
        let (node, is_new) = self.instance.as_ref().map(|it| (it.node, it.is_new))?;
        let made = self.nodes.len() as u32;
        let own: Vec<u32> = (POOL + 1..made)
            .filter(|it| {
                method.is_none() && self.instance.as_ref().is_some_and(|own| own.names.get(it).is_some_and(|it| it.1))
            })
            .collect();
        self.later.retain(|_| method.is_none());
        let is_method =
            |this: &Self, function: FnId| this.instance.as_ref().is_some_and(|it| it.called.contains(&function));
        let call = |this: &mut Self| match method {
            Some(method) => {
                this.begin(METHOD, method.function);
                this.is_blocked = this.instance.as_ref().is_some_and(|it| it.is_impossible);
                let result = this.call_method(node, method);
                this.finish_call(result, false);
            }
            None => {
                this.here.owner = METHOD;
                let functions = own
                    .iter()
                    .filter(|it| this.function(**it).is_some_and(|it| !is_method(this, it)))
                    .map(|it| (*it, Some(node)));
                let functions: Vec<_> = functions.collect();
                this.later.extend(functions);
            }
        };
        self.fixpoint(call)?;
        let answers = Vec::from_iter(method.map(|method| self.answer(METHOD, method.function)));
        if !is_new && self.has_later_calls() {
            self.fuel = self.fuel.max(FUEL);
            self.fixpoint(|this| (call(this), this.call_handed(METHOD + 1)).1)?;
        }
        let Instance { reads, mut news, .. } = self.instance.take()?;
        for node in POOL + 1..made {
            let flags = self.local(node).map(|it| it.flags & (Flags::HANDED | Flags::GROWN | Flags::MAY_BE_FROZEN));
            news.flags.extend(flags.filter(|it| !it.is_empty()).map(|flags| (node, flags)));
        }
        Some(Visit { outcome: self.outcome(answers), reads, news })
    }

    fn call_method(&mut self, instance: u32, method: &Method) -> Value {
        let (receiver, key, args) =
            (Value::from(instance), Key::Name(method.name.clone()), self.parameters(method.function));
        match method.role {
            Write::Getter => self.get(&receiver, key, Read::Plain),
            Write::Setter => (self.set(&receiver, key, &args.get(0), Write::Assign), Kinds::NULLISH.into()).1,
            _ => {
                let callee = self.get(&receiver, key, Read::Plain).without(Kinds::all());
                self.call(&callee, Some(&receiver), &args)
            }
        }
    }

    /// Whether the constructor has made an object, and a method is being called.
    pub(super) fn is_of_instance(&self, node: u32) -> bool {
        self.instance.is_some()
            && self.here.owner != CONSTRUCTOR
            && node > POOL
            && self.local(node).is_some_and(|it| it.owner == CONSTRUCTOR)
    }

    pub(super) fn is_instance(&self, node: u32) -> bool {
        self.instance.as_ref().is_some_and(|it| it.node == node)
    }

    /// Tells the other methods of a write to a part of the instance.
    pub(super) fn note_field(&mut self, object: u32, key: &Key, value: &Value, how: Write) {
        let mut field = Field {
            kinds: value.kinds | if how == Write::Delete { Kinds::NULLISH } else { Kinds::empty() },
            ..Field::default()
        };
        let mut others = Value::default();
        for node in value.ids.iter().copied() {
            match self.as_constant(node) {
                Some(constant) => field.constants.push(constant.clone()),
                None => drop(others.insert(node)),
            }
        }
        if matches!(how, Write::Getter | Write::Setter) || *key == Key::Prototype {
            field.constants.push(Constant::Unknown);
        }
        field.rest = (!others.is_empty()).then(|| self.typing_of(&others));
        field.has_argument = self
            .within(&others)
            .into_iter()
            .any(|it| self.symbol(it).is_some() && (!self.is_state(it) || self.is_stored_argument(it)));
        self.note_assignment(object, key, value);
        self.lend(&others);
        self.hand_out(&others, false);
        let key = if *key == Key::Prototype { &Key::Any } else { key };
        self.instance
            .iter_mut()
            .for_each(|it| _ = it.news.cells.entry(object).or_default().entry(key.clone()).or_default().join(&field));
    }

    /// Code that is not followed gets a part of the instance, after it was made.
    pub(super) fn open_instance(&mut self, node: u32) {
        self.flag(node, Flags::HANDED);
        self.instance.iter_mut().for_each(|it| it.news.is_reshaped |= it.node == node);
    }

    /// Adds what other calls may have stored in a part of the instance. What came from their callers, or was worked
    /// out, is known only by its place there.
    pub(super) fn add_other_calls(&mut self, holder: u32, key: &Key, cell: &mut Cell) {
        let Some(instance) =
            self.instance.as_mut().filter(|_| key.is_public() || matches!(key, Key::Name(_) | Key::Var(_)))
        else {
            return;
        };
        instance.reads.insert((holder, key.clone()));
        let mut field = Field::default();
        let cells = instance.known.cells.get(&holder).into_iter().flatten();
        cells.filter(|(own, _)| own.may_be(key)).for_each(|(_, other)| _ = field.join(other));
        let is_given = |it: &u32| match &self.nodes[*it as usize] {
            Node::Symbol(symbol) => symbol.owner == CONSTRUCTOR,
            Node::Object(object) => object.owner == CONSTRUCTOR && matches!(object.kind, ObjectKind::Primitive(_)),
            Node::Constant(_) => false,
        };
        let given = Value { kinds: Kinds::empty(), ids: cell.data.ids.iter().copied().filter(is_given).collect() };
        cell.data.ids.retain(|it| !given.ids.contains(it));
        field.has_argument |= given.ids.iter().any(|it| self.symbol(*it).is_some());
        if self.add_supplies(holder, key, cell) && !self.instance.as_ref().is_some_and(|it| it.is_new) {
            field.rest.get_or_insert_default().join(&self.typing_of_outline(&Outline::Plain));
        }
        let is_blind = key.is_public()
            && cell.data.kinds.intersects(Kinds::BOOL)
            && self.cx.members().has_blind_write(&self.cx.visible);
        let worked_out = (field.kinds & (Kinds::NUMBER | Kinds::KEY | Kinds::TEXT))
            | if is_blind { Kinds::NUMBER } else { Kinds::empty() };
        let is_new = self.instance.as_ref().is_some_and(|it| it.is_new);
        if !is_new && (!given.is_empty() || !worked_out.is_empty()) {
            let typing = self.typing_of(&given.or(worked_out));
            field.rest.get_or_insert_default().join(&typing);
        }
        cell.data.kinds |= field.kinds - worked_out;
        field.constants.into_iter().for_each(|constant| _ = cell.data.insert(self.constant(constant)));
        if let Some(typing) = field.rest {
            let place = self.place(holder, key, &typing);
            self.symbol_mut(place).into_iter().for_each(|it| it.is_argument |= field.has_argument);
            cell.data.insert(place);
        }
    }

    pub(super) fn is_stored_argument(&self, node: u32) -> bool {
        self.path_to(node).any(|it| self.symbol(it).is_some_and(|it| it.is_argument))
    }

    /// The symbol for what a part of the instance has under a key.
    fn place(&mut self, holder: u32, key: &Key, typing: &Typing) -> u32 {
        let place = self.field(holder, Link::Get(key.clone(), Read::Plain));
        if self.symbol_mut(place).is_some_and(|it| it.typing.get_or_insert_default().join(typing)) {
            self.forget_typing(place);
        }
        place
    }

    /// Adds what code other than the class's own may have put in a part of the instance.
    pub(super) fn add_other_code(&mut self, object: u32, key: &Key, found: &mut Found) {
        let Some(instance) =
            self.instance.as_ref().filter(|it| !it.is_new && matches!(key, Key::Name(_)) | key.is_public())
        else {
            return;
        };
        let owner = self.shape(object).map_or(Owner::Function, Shape::owner);
        let is_inherent = |name: &Atom| name == "length" || name == "size" || Builtin::method(owner, name).is_some();
        if owner != Owner::Object && matches!(key, Key::Name(name) if is_inherent(name)) {
            return;
        }
        let (members, visible, is_instance) = (self.cx.members(), &self.cx.visible, instance.node == object);
        let is_own = self.local(object).is_some_and(|it| it.cells.contains_key(key));
        let is_reshaped = if is_instance {
            key.is_public() && instance.known.is_reshaped
        } else {
            self.has_flag(object, Flags::HANDED)
        };
        let is_open = match key {
            // A method that is hidden under a key from data is no method of the class's.
            Key::Name(_) if is_reshaped && (is_own || !found.is_own) => true,
            Key::Name(name) => {
                let is_data =
                    is_own && !found.data.ids.iter().all(|it| self.kind(*it).is_some_and(ObjectKind::is_callable));
                // A subclass, or the caller, is meant to supply what the class lacks.
                let is_absent = is_instance && !found.is_own && found.data.ids.is_empty();
                let inherits = |is_write| is_instance && instance.inherited.contains(&(name.clone(), is_write));
                is_absent
                    || members.is_written(name, &instance.members, visible)
                    || (is_data && members.is_read(name, visible))
                    || inherits(true)
                    || (inherits(false) && is_data)
            }
            _ => is_reshaped,
        };
        if is_open {
            let mut typing = self.typing_of(&found.data);
            typing.join(&self.typing_of_outline(&Outline::Plain));
            found.data.insert(self.place(object, key, &typing));
            let parts = found.data.ids.iter().copied().filter(|it| self.is_of_instance(*it) && !self.is_instance(*it));
            parts.collect::<Vec<_>>().into_iter().for_each(|it| _ = self.flag(it, Flags::GROWN));
        }
    }
}

impl Field {
    fn join(&mut self, other: &Self) -> bool {
        let mut is_new = !self.kinds.contains(other.kinds) || (self.rest.is_none() && other.rest.is_some());
        is_new |= other.has_argument && !std::mem::replace(&mut self.has_argument, true);
        self.kinds |= other.kinds;
        for constant in &other.constants {
            is_new |= !self.constants.contains(constant) && (self.constants.push(constant.clone()), true).1;
        }
        other.rest.iter().fold(is_new, |is_new, rest| self.rest.get_or_insert_default().join(rest) || is_new)
    }
}

impl Fields {
    /// Adds to `news` what was not known before.
    fn add(&mut self, other: &Self, news: &mut Self) {
        for (object, key, field) in
            other.cells.iter().flat_map(|(object, all)| all.iter().map(move |it| (*object, it.0, it.1)))
        {
            if self.cells.entry(object).or_default().entry(key.clone()).or_default().join(field) {
                news.cells.entry(object).or_default().insert(key.clone(), Field::default());
            }
        }
        for (object, flags) in &other.flags {
            let own = self.flags.entry(*object).or_default();
            if !own.contains(*flags) {
                *own |= *flags;
                news.flags.insert(*object, *flags);
            }
        }
        news.is_reshaped |= other.is_reshaped && !std::mem::replace(&mut self.is_reshaped, true);
    }

    fn bears_on(&self, reads: &FxHashSet<(u32, Key)>) -> bool {
        let is_written =
            |object: &u32, key: &Key| self.cells.get(object).is_some_and(|all| all.keys().any(|own| own.may_be(key)));
        self.is_reshaped || !self.flags.is_empty() || reads.iter().any(|(object, key)| is_written(object, key))
    }
}
