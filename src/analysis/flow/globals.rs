//! Globals, their members, and the properties that objects have without the program giving them any.
//!
//! Only `Object.prototype` is known in full. Whatever is not listed of any other built-in may be anything.

use super::Obstacle;
use super::coercion::INSPECTOR;
use super::forms::Piece;
use super::interpreter::Interpreter;
use super::log::*;
use super::lookups::may_spell;
use super::state::Key;
use super::value::{Value, kinds, provenance};
use crate::base::check_result::Cause;
use crate::base::interval::Interval;
use crate::builtins::{self, Builtin, Effect, Member, Owner, Shape};
use crate::frontend::ir::{Atom, ExprId, Harm, PROTO, Program, Span, VarKind, callers_of};

#[rustfmt::skip]
const OF_EVERY_OBJECT: [&str; 12] = [
    PROTO, "constructor", "toString", "toLocaleString", "valueOf", "hasOwnProperty", "isPrototypeOf",
    "propertyIsEnumerable", "__defineGetter__", "__defineSetter__", "__lookupGetter__", "__lookupSetter__",
];
#[rustfmt::skip]
const WELL_KNOWN_SYMBOLS: [&str; 13] = [
    "iterator", "asyncIterator", "toPrimitive", "toStringTag", "hasInstance", "isConcatSpreadable", "species", "match",
    "matchAll", "replace", "search", "split", "unscopables",
];
const URL_PARTS: [&str; 11] =
    ["href", "origin", "protocol", "username", "password", "host", "hostname", "port", "pathname", "search", "hash"];

pub const GET_PROTOTYPE: &str = "Object.getPrototypeOf";
/// Members below this depth are not told apart.
const DEEPEST_PATH: usize = 5;

pub fn may_be_inherited(key: &Value) -> bool {
    // None of these names has the text of a number in it.
    let is_number = |piece: &Piece| matches!(piece, Piece::Number(kinds::NUMBER, own) if own.as_constant().is_none());
    let has_number = key.refs.is_empty() && key.form.as_ref().is_some_and(|form| form.iter().any(is_number));
    !has_number && OF_EVERY_OBJECT.iter().any(|name| may_spell(key, name))
}

pub fn is_of_every_object(name: &str) -> bool {
    OF_EVERY_OBJECT.contains(&name)
}

/// A member of a built-in class that has no row. It may be missing, so any use of it may throw.
fn unlisted() -> Value {
    Value::foreign().flagged(provenance::UNMODELLED)
}

pub fn changed_builtin(at: Span) -> Obstacle {
    Obstacle::new(at, Cause::ChangedBuiltin, Harm::Patch.reason())
}

pub fn keyed_patch(at: Span) -> Obstacle {
    Obstacle::new(at, Cause::ChangedBuiltin, Harm::KeyedPrototype.reason())
}

/// What any function of the program, called or not, may do to the built-ins that leaves nothing to be proved.
pub fn patch_in(program: &Program) -> Option<Obstacle> {
    let (harm, at) = program.patches().harm?;
    Some(Obstacle::new(at, Cause::ChangedBuiltin, harm.reason()))
}

impl Interpreter<'_> {
    pub fn known(&mut self, builtin: Builtin) -> Value {
        self.builtin(&builtin.to_string())
    }

    /// What the code finds at a path, which may no longer be the built-in.
    pub fn global(&mut self, path: &str, span: Span) -> Value {
        let builtin = self.builtin(path);
        match self.program.doubt_about(path, span) {
            Some(what) => builtin.join(&self.unknown(Cause::NotModelled, what, &[], span)),
            None => builtin,
        }
    }

    /// One that is not modelled, or that only some hosts have, may be missing or be a primitive.
    pub fn builtin(&mut self, path: &str) -> Value {
        let object = self.builtins.get(&Atom::from(path)).copied().unwrap_or_else(|| self.add_builtin(path));
        let ObjectKind::Builtin(Global { known, .. }) = self.log[object].kind else { return Value::foreign() };
        let is_sure = known.is_some_and(|known| match known {
            _ if known.is_recent() => false,
            Builtin::Global(Owner::GlobalThis) => path == "globalThis" || path == "global",
            Builtin::Global(Owner::RequestAnimationFrame | Owner::CancelAnimationFrame) => false,
            Builtin::Global(owner) => {
                !owner.is_outside_world() || owner.is_module() || matches!(owner, Owner::Console | Owner::Process)
            }
            Builtin::Prototype(owner) => {
                owner.is_error() || Builtin::all().any(|(it, _)| matches!(it, Builtin::Method(own, _) if own == owner))
            }
            _ => known.row().is_some(),
        });
        Value::object(object).flagged(if is_sure || path == GET_PROTOTYPE { 0 } else { provenance::PRESUMED })
    }

    fn add_builtin(&mut self, alias: &str) -> ObjectId {
        let path = Atom::from(builtins::canonical(alias));
        let kind = ObjectKind::Builtin(Global { known: Builtin::parse(&path), path: path.clone() });
        let object = self.builtins.get(&path).copied().unwrap_or_else(|| self.add_object(kind, Origin::Module, None));
        self.log.object_mut(object).region = RegionId::ROOT;
        self.builtins.extend([(path, object), (alias.into(), object)]);
        object
    }

    pub fn known_as(&self, object: ObjectId) -> Option<Builtin> {
        if let ObjectKind::Builtin(global) = &self.log[object].kind { global.known } else { None }
    }

    /// What the prototype of a built-in class has under a name.
    pub fn prototype_member(&mut self, owner: Owner, name: &str) -> Value {
        let iterates = match owner {
            Owner::Array | Owner::TypedArray | Owner::Set => Some(Member::Values),
            Owner::Map => Some(Member::Entries),
            _ => None,
        };
        // The others have their own, which would have rows if they were modelled.
        let is_inherited = owner == Owner::Object || !matches!(name, "toString" | "toLocaleString");
        let method = Builtin::method(owner, name)
            .or_else(|| Builtin::method(Owner::Object, name).filter(|_| is_inherited))
            .or(iterates.filter(|_| name == "＠iterator").map(|member| Builtin::Method(owner, member)));
        match (method, name) {
            (Some(method), _) => self.known(method),
            (_, "constructor") if matches!(owner, Owner::Object | Owner::Array | Owner::String | Owner::Date) => {
                self.known(Builtin::Global(owner))
            }
            (_, "message" | "name" | "stack") if owner.is_error() => {
                Value::of(kinds::STRING).flagged(provenance::PRESUMED)
            }
            _ if owner == Owner::Object && !is_of_every_object(name) => Value::undefined(),
            _ => unlisted(),
        }
    }

    /// What an object has under a name that the program has not set.
    pub fn built_in_property(&mut self, object: ObjectId, name: &Atom, span: Span) -> Value {
        let info = &self.log[object];
        let class = info.class;
        match (info.kind.clone(), name.as_str()) {
            (ObjectKind::Untyped(_), _) => self.untyped_part(object, Key::Name(name.clone()), span),
            (ObjectKind::Builtin(global), _) => self.global_member(&global, name, span),
            (ObjectKind::Data(Shape::Record), PROTO) => self.known(Builtin::Prototype(Owner::Object)),
            (ObjectKind::Data(Shape::Regex), "source" | "flags") => self.regex_part(object, name == "source"),
            (ObjectKind::Data(Shape::Host(Owner::Url)), _) if URL_PARTS.contains(&name.as_str()) => {
                self.load(object, &Key::Length, span);
                Value::of(kinds::STRING)
            }
            (ObjectKind::Data(Shape::Typed), "buffer") => {
                self.unmodelled("a view of a buffer", &[&Value::object(object)], span)
            }
            // A `Buffer` is of the type `Uint8Array` too.
            (ObjectKind::Data(Shape::Typed), "slice")
                if class.is_none_or(|class| class == Owner::Buffer)
                    || (class == Some(Owner::Uint8Array) && info.is_given && self.replay.is_none()) =>
            {
                self.record(span, EventKind::UsesBuiltin("TypedArray#slice".into()));
                self.known(Builtin::Method(Owner::TypedArray, Member::Subarray))
            }
            (
                ObjectKind::Data(Shape::Typed),
                "toString" | "toLocaleString" | "indexOf" | "lastIndexOf" | "includes" | "fill",
            ) if class.is_none_or(|class| class == Owner::Buffer) => Value::foreign(),
            (ObjectKind::Data(_), _) if self.lacks_usual_member(object, name) => {
                self.may_throw();
                unlisted()
            }
            (ObjectKind::Data(shape), _) => {
                let member = self.prototype_member(shape.owner(), name);
                if matches!(shape, Shape::Host(Owner::Url)) && member.may_be(kinds::FOREIGN) {
                    return self.unmodelled(
                        "a part of a `URL` that stays linked to it, such as `searchParams`,",
                        &[&Value::object(object)],
                        span,
                    );
                }
                member
            }
            (ObjectKind::Supplied, _) if Builtin::method(Owner::Function, name).is_none() => {
                self.unmodelled("a property of a function that is passed in", &[&Value::object(object)], span)
            }
            (_, "name") => Value::of(kinds::STRING),
            (_, "length") => Value::number_in(Interval::whole(0.0, 65_535.0)),
            (_, "prototype" | "caller" | "arguments" | "constructor" | "toString" | "＠hasInstance") => {
                Value::foreign()
            }
            _ => Builtin::method(Owner::Function, name)
                .map(|it| self.known(it))
                .unwrap_or_else(|| self.prototype_member(Owner::Object, name)),
        }
    }

    /// What a built-in prototype is not known to have may be state that the program keeps there.
    pub fn notice_extension(&mut self, member: &Value, name: &Atom, span: Span) {
        let patches = self.program.patches();
        if patches.may_extend_prototype
            && member.provenance & provenance::UNMODELLED != 0
            && patches.writes.written.contains(name)
        {
            self.unmodelled(&format!("`{name}`, which the program may add to a built-in prototype,"), &[], span);
        }
    }

    /// Weak collections and `arguments` are modelled as a `Map`, a `Set` and an array, whose members they do not all have.
    fn lacks_usual_member(&self, object: ObjectId, name: &str) -> bool {
        let is_keyed = matches!(name, "get" | "set" | "add" | "has" | "delete");
        (self.is_weak(object) && !is_keyed) || (self.is_arguments(object) && name != "＠iterator")
    }

    pub fn global_member(&mut self, global: &Global, name: &str, span: Span) -> Value {
        let path = format!("{}.{name}", global.path);
        match global.known {
            Some(Builtin::Prototype(owner)) if Builtin::parse(&path).and_then(Builtin::row).is_none() => {
                return self.prototype_member(owner, name);
            }
            Some(Builtin::Global(Owner::GlobalThis)) if !builtins::is_global(name) => return self.stray_global(name),
            Some(Builtin::Global(Owner::Symbol)) if WELL_KNOWN_SYMBOLS.contains(&name) => return Value::symbol(name),
            Some(Builtin::Global(Owner::RegExp)) if !matches!(name, "prototype" | "escape") => {
                return self.unknown(Cause::NotModelled, format!("`{path}`"), &[], span);
            }
            Some(Builtin::Global(Owner::Reflect)) => {}
            _ if path == "node:util.inspect.custom" => return Value::symbol(INSPECTOR),
            _ if let Some(method) = builtins::of_any_function(name) => {
                let doubt =
                    self.program.doubt_about(&callers_of(&global.path), span).filter(|_| global.path.contains('#'));
                return match doubt {
                    Some(what) => self.unknown(Cause::NotModelled, what, &[], span),
                    None => self.known(method),
                };
            }
            _ => {}
        }
        let is_modelled = Builtin::parse(&path).is_some_and(|known| known.row().is_some());
        let root = Owner::at_root_of(&global.path).filter(|root| !root.is_module() && *root != Owner::Console);
        if root.is_some_and(Owner::is_outside_world) && !is_modelled && self.program.doubt_about(&path, span).is_none()
        {
            self.record(span, EventKind::Effect(Effect::InputOutput, path.as_str().into()));
        }
        match builtins::constant(&path) {
            Some(number) => {
                self.record(span, EventKind::UsesBuiltin(path.into()));
                Value::number(number)
            }
            None if global.path == "process.env" => {
                Value::of(kinds::STRING | kinds::UNDEFINED).with_provenance(provenance::LOOSE)
            }
            None if path.matches('.').count() > DEEPEST_PATH => Value::foreign(),
            None => self.global(&path, span),
        }
    }

    /// A property of the global object that is no built-in of ours. The host's own start with a capital.
    fn stray_global(&mut self, name: &str) -> Value {
        self.touched_shared = true;
        let is_unset = self.replay.is_some() && !name.starts_with(char::is_uppercase) && !self.is_undeclared(name);
        if is_unset {
            Value::undefined()
        } else {
            Value::foreign().flagged(if self.is_undeclared(name) { provenance::UNSEEN } else { 0 })
        }
    }

    /// A replay takes Node for its host, whose globals that are not modelled start with a capital or are those of CommonJS.
    pub fn is_absent_global(&self, id: ExprId) -> bool {
        let Some(var) = self.program.as_var(id).map(|var| &self.program[var]) else { return false };
        let is_of_node =
            var.name.starts_with(|it: char| !it.is_lowercase()) || ["module", "exports"].contains(&&*var.name);
        self.replay.is_some()
            && var.kind == VarKind::Undeclared
            && !is_of_node
            && var.assignments == 0
            && !self.program.patches().writes.written.contains(&var.name)
    }

    /// Any use of what the host holds, such as a copy of `process.env`, is input.
    pub fn notice_host(&mut self, object: ObjectId, span: Span) {
        if let ObjectKind::Builtin(Global { path, known: None }) = &self.log[object].kind
            && Owner::at_root_of(path)
                .is_some_and(|root| root.is_outside_world() && !root.is_module() && root != Owner::Console)
            && !self
                .log
                .events
                .last()
                .is_some_and(|last| matches!(last.what, EventKind::Effect(..)) && span.contains(last.at.span))
        {
            self.record(span, EventKind::Effect(Effect::InputOutput, path.clone()));
        }
    }

    fn is_undeclared(&self, name: &str) -> bool {
        self.program.vars.iter().any(|var| var.kind == VarKind::Undeclared && var.name == name)
    }

    pub fn set_on_builtin(
        &mut self,
        object: ObjectId,
        global: &Global,
        name: Option<&Atom>,
        value: &Value,
        span: Span,
    ) {
        let root = Owner::at_root_of(&global.path);
        match name {
            _ if root.is_some_and(|root| root.is_outside_world() && !root.is_module() && root != Owner::Console) => {
                self.record(span, EventKind::Effect(Effect::InputOutput, global.path.clone()));
                self.record(
                    span,
                    EventKind::MayLeak(Cause::SharedState, "Node or the browser keeps this for later calls"),
                );
                self.unknown_if_objects(value, span);
            }
            Some(name) if global.path == "globalThis" && !builtins::is_global(name) && !self.is_undeclared(name) => {
                self.put(object, Key::Name(name.clone()), value.clone(), true, span);
            }
            _ => self.replaces_builtin(&global.path, span),
        }
    }

    /// The host may call a function that is stored on it, and keep anything else.
    fn unknown_if_objects(&mut self, value: &Value, span: Span) {
        if value.objects().any(|object| !self.is_untyped(object)) {
            self.unknown(Cause::UnseenCode, "what Node or the browser does with this".into(), &[value], span);
        }
    }

    pub fn replaces_builtin(&mut self, path: &str, span: Span) {
        self.tampering.get_or_insert_with(|| changed_builtin(span));
        let what = format!("a change to the built-in `{path}`");
        self.record(span, EventKind::Unknown { cause: Cause::ChangedBuiltin, what, sees_input: true });
        self.give_up();
    }
}
