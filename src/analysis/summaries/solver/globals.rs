//! The members of globals, and those that objects and primitives have without the program giving them any.

use super::super::count::Measure;
use super::reads::{Keys, Search};
use super::*;
use crate::builtins::{self, Builtin, Member, Owner};
use crate::frontend::ir::{SYMBOL_KEY, callers_of};

/// Members of the host's objects below this depth are not told apart.
const DEEPEST_PATH: usize = 3;

/// A read under a key that is not known may give one of its members.
pub const ANY_INHERITED: &str = "Object.prototype";
/// Stands for any member of a built-in function.
const ANY_MEMBER: &str = "Function#member";

impl Solver<'_, '_> {
    pub(super) fn builtin(&mut self, path: &str) -> Value {
        self.constant(Constant::Builtin(path.into())).into()
    }

    pub(super) fn known(&mut self, builtin: Builtin) -> Value {
        let path = self.cx.paths.entry(builtin).or_insert_with(|| builtin.to_string().into()).clone();
        self.constant(Constant::Builtin(path)).into()
    }

    pub(super) fn primitive_member(&mut self, value: &Value, key: &Key, keys: &Keys) -> Value {
        let is_length = |it: &u32| self.kind(*it) == Some(&ObjectKind::Primitive(Derived::Length));
        let may_be_text = value.kinds.intersects(Kinds::STRING) || !value.ids.iter().all(is_length);
        let may_be_number =
            !(value.kinds - Kinds::STRING - Kinds::NULLISH).is_empty() || value.ids.iter().any(|it| !self.is_text(*it));
        let mut result = Value::default();
        if !may_be_text && !may_be_number {
            return result;
        }
        match key {
            Key::Name(name) if name == "length" && may_be_text => {
                let length = self.length(value);
                return self.derived(Derived::Length, &length);
            }
            Key::Name(name) => {
                for (owner, _) in
                    [(Owner::String, may_be_text), (Owner::Number, may_be_number)].into_iter().filter(|it| it.1)
                {
                    result.join(&self.prototype_member(owner, name));
                }
            }
            Key::Index | Key::Any if may_be_text => {
                let flattening = self.size(value, Measure::Built);
                self.work(&flattening);
                result = self.any_member_of_list(key, keys).or(Kinds::WORD | Kinds::NULLISH);
            }
            Key::Prototype => result = self.known(Builtin::Prototype(Owner::String)),
            _ => {}
        }
        result
    }

    /// What a list, a string or a collection may have besides its elements, under a key that is not known.
    pub(super) fn any_member_of_list(&mut self, key: &Key, keys: &Keys) -> Value {
        if *key != Key::Any {
            return Value::default();
        }
        self.apply(Use::Index, &keys.symbols);
        if keys.is_made { Value::from(self.constant(Constant::Unknown)).or(Kinds::NUMBER) } else { Value::default() }
    }

    /// What an object has under a key from the language. `is_own` says that the program has given it one too.
    pub(super) fn inherent_member(&mut self, object: u32, key: &Key, keys: &Keys, is_own: bool) -> Value {
        let Some(kind) = self.kind(object).cloned() else { return Value::default() };
        let owner = kind.shape().map_or(Owner::Function, Shape::owner);
        let name = match (key, &kind) {
            (_, ObjectKind::Frame) => return Value::default(),
            (_, ObjectKind::Parsed) if key.is_public() => return Value::from(object).or(Kinds::all() - Kinds::TEXT),
            (Key::Prototype, _) => return self.known(Builtin::Prototype(owner)),
            (Key::Name(name), _) => name,
            (Key::Any, _) if kind.shape() == Some(Shape::Record) => {
                self.effect(Effect::Builtin(ANY_INHERITED.into(), false));
                return if keys.is_made { self.constant(Constant::Inherited).into() } else { Kinds::NULLISH.into() };
            }
            (Key::Any, _) => return self.any_member_of_list(key, keys),
            _ => return Value::default(),
        };
        match (owner, name.as_str()) {
            (Owner::Array | Owner::TypedArray, "length") | (Owner::Map | Owner::Set, "size") => {
                if let Some(shared) = self.shared(object) {
                    self.add_changes(shared, &Key::Any, Search::Read(Read::Presence), &mut Cell::default());
                }
                let length = self.length(&object.into());
                if self.mode == Mode::Load { Kinds::NUMBER.into() } else { self.derived(Derived::Length, &length) }
            }
            (Owner::Object, _) if is_own => Value::default(),
            (Owner::Function, "prototype") => self.prototype_of_function(object, is_own),
            (Owner::Function, "name") => Kinds::WORD.into(),
            (Owner::Function, "length") => Kinds::BOOL.into(),
            (Owner::Function, "caller" | "arguments") => {
                self.unmodelled(&format!("a function's `{name}`"), &Value::default())
            }
            (Owner::Array, "callee") => self.unmodelled("`arguments.callee`", &Value::default()),
            (Owner::RegExp, "lastIndex") => Kinds::NUMBER.into(),
            (Owner::RegExp, "source" | "flags") => Kinds::TEXT.into(),
            (Owner::TypedArray, "buffer") => self.unmodelled("a view of a buffer", &object.into()),
            (Owner::Url, "searchParams") => {
                self.unmodelled("a part of a `URL` that stays linked to it, such as `searchParams`,", &object.into())
            }
            (Owner::Url | Owner::UrlSearchParams, _) if builtins::method_named(name).is_none() => self
                .get(&object.into(), Key::Any, Read::Presence)
                .or(Kinds::TEXT | Kinds::NUMBER)
                .or(self.prototype_member(owner, name)),
            _ => self.prototype_member(owner, name),
        }
    }

    /// A plain function has a prototype from the start. It is made when it is first asked for.
    fn prototype_of_function(&mut self, closure: u32, is_own: bool) -> Value {
        let Some(function) = self.function(closure).map(|it| &self.program[it]) else { return Kinds::NULLISH.into() };
        if is_own || function.is_class || !function.is_constructor {
            return Value::default();
        }
        if self.local(closure).is_none() {
            // Nothing has been stored on it, or the first write would have made it.
            return self.constant(Constant::Inherited).into();
        }
        let prototype = self.add_object(ObjectKind::Data(Shape::Record), (function.span, 4));
        self.store(prototype, &Key::of("constructor"), &closure.into());
        self.store(closure, &Key::of("prototype"), &prototype.into());
        prototype.into()
    }

    /// What the prototype of a built-in class has under a name.
    pub(super) fn prototype_member(&mut self, owner: Owner, name: &Atom) -> Value {
        let iterates = match owner {
            Owner::Array | Owner::TypedArray | Owner::Set => Some(Member::Values),
            Owner::Map => Some(Member::Entries),
            _ => None,
        };
        let is_inherited =
            matches!(owner, Owner::Object | Owner::Map | Owner::Set | Owner::Promise) || name != "toString";
        let method = Builtin::method(owner, name)
            .or_else(|| Builtin::method(Owner::Object, name).filter(|_| is_inherited))
            .or(iterates
                .filter(|_| name.strip_prefix(SYMBOL_KEY) == Some("iterator"))
                .map(|it| Builtin::Method(owner, it)));
        let is_listed = owner.is_error()
            || matches!(
                owner,
                Owner::Object
                    | Owner::Array
                    | Owner::Map
                    | Owner::Set
                    | Owner::Promise
                    | Owner::Function
                    | Owner::String
                    | Owner::Number
            );
        match (method, name.as_str()) {
            (Some(method), _) => self.known(method),
            (_, "constructor") if owner != Owner::TypedArray => self.known(Builtin::Global(owner)),
            (_, "message" | "name" | "stack") if owner.is_error() => Kinds::TEXT.into(),
            (_, "description") if owner == Owner::String => Kinds::TEXT.into(),
            _ if !is_listed || builtins::lacks_row(owner, name) => {
                self.builtin(&format!("{}#{name}", <&str>::from(owner)))
            }
            _ if owner == Owner::Object || name.starts_with(SYMBOL_KEY) => Kinds::NULLISH.into(),
            _ => {
                self.effect(Effect::Unlisted(name.clone()));
                Kinds::NULLISH.into()
            }
        }
    }

    /// A member of `Object.prototype`, of `Object`, or of one of their functions.
    pub(super) fn member_of_inherited(&mut self, key: &Key) -> Value {
        let may_be_there = |name: &Atom| {
            ["Object.", "Object#", "Function#"]
                .iter()
                .any(|holder| builtins::lookup(&format!("{holder}{name}")).is_some())
                || name.starts_with("getOwnProperty")
                || builtins::lacks_row(Owner::Object, name)
                || matches!(name.as_str(), "getPrototypeOf" | "constructor")
        };
        match key {
            Key::Name(name) if may_be_there(name) => self.constant(Constant::Unknown).into(),
            Key::Any | Key::Prototype => self.constant(Constant::Inherited).into(),
            _ => Kinds::NULLISH.into(),
        }
    }

    pub(super) fn global_member(&mut self, holder: &Atom, key: &Key) -> Value {
        let (known, root) = (Builtin::at(holder), Owner::at_root_of(holder));
        let is_of_world = root.is_some_and(|it| it.is_outside_world() && !it.is_module() && it != Owner::Console);
        let name = match key {
            Key::Name(name) => name,
            Key::Prototype => return self.constant(Constant::Inherited).into(),
            _ if is_of_world => return self.read_host(holder),
            Key::Any | Key::Index => {
                return self.unknown(Cause::NotModelled, |_| format!("a computed member of `{holder}`"));
            }
            _ => return Value::default(),
        };
        let usual = known.and_then(|it| {
            if let Builtin::Global(owner) = it { Some(Builtin::Static(owner, name.parse().ok()?)) } else { None }
        });
        if let Some(member) = usual.filter(|it| it.row().is_some()) {
            return self.known(member);
        }
        let written = format!("{holder}.{name}");
        let path = builtins::canonical(&written);
        if known == Some(Builtin::Global(Owner::Number)) && path != written {
            self.effect(Effect::Builtin(written.into(), false));
        }
        let (member, row) = (Builtin::at(&path), Builtin::at(&path).and_then(Builtin::row));
        if row.is_none() {
            let mut kept = Cell::default();
            self.add_changes(BUILTINS, key, Search::Read(Read::Plain), &mut kept);
            if !kept.data.is_empty() {
                return self.unknown(Cause::ChangedBuiltin, |_| format!("`{path}`, which the program sets,"));
            }
        }
        match known {
            Some(Builtin::Prototype(owner)) if row.is_none() => return self.prototype_member(owner, name),
            Some(Builtin::Global(Owner::GlobalThis)) if !builtins::is_global(name) => {
                return self.unknown(Cause::UnseenCode, |_| format!("the global `{name}`"));
            }
            Some(Builtin::Global(Owner::Symbol)) if row.is_none() && member.is_none() && name != "keyFor" => {
                return self.constant(Constant::Word(format!("{SYMBOL_KEY}{name}").into())).into();
            }
            Some(Builtin::Global(Owner::RegExp)) if !matches!(name.as_str(), "prototype" | "escape") => {
                return self.unknown(Cause::NotModelled, |_| format!("`{path}`"));
            }
            Some(Builtin::Global(Owner::Reflect)) => {}
            _ if name.starts_with(SYMBOL_KEY) && !is_of_world => return Kinds::NULLISH.into(),
            _ if let Some(method) = builtins::of_any_function(name) => {
                if holder.contains('#') {
                    self.effect(Effect::Builtin(callers_of(holder).into(), false));
                }
                return self.known(method);
            }
            _ => {}
        }
        let is_of_host = root.is_some_and(|it| it.is_outside_world() || it.is_module());
        match builtins::constant(&path) {
            Some(_) => (self.effect(Effect::Builtin(path.into(), false)), Kinds::NUMBER.into()).1,
            None if holder == "process.env" => self.read_host(&path),
            None if row.is_some() || member.is_some_and(|it| it.member().is_none()) => self.builtin(&path),
            None if !is_of_host && !matches!(known, Some(Builtin::Global(_))) => self.builtin(ANY_MEMBER),
            None if path.matches('.').count() > DEEPEST_PATH => self.constant(Constant::Unknown).into(),
            None => {
                if is_of_world {
                    self.read_host(&path);
                }
                // The program may have put something else there.
                self.effect(Effect::Builtin(path.as_str().into(), false));
                self.builtin(&path)
            }
        }
    }

    fn read_host(&mut self, path: &str) -> Value {
        self.effect(Effect::World(builtins::Effect::InputOutput, path.into()));
        self.constant(Constant::Host).into()
    }

    /// Any use of what the host holds, such as a copy of `process.env`, is input.
    pub(super) fn use_global(&mut self, path: &Atom) {
        if Owner::at_root_of(path).is_some_and(Owner::is_outside_world) || path == "globalThis" {
            self.branch(false, |this| this.read_host(path));
        }
    }

    pub(super) fn set_on_global(&mut self, holder: &Atom, key: &Key, value: &Value) {
        if Owner::at_root_of(holder).is_some_and(|it| it.is_outside_world() && !it.is_module()) {
            self.read_host(holder);
        }
        self.unknown(Cause::ChangedBuiltin, |_| format!("a write to `{holder}`"));
        let builtins = self.constant(Constant::Shared(BUILTINS));
        self.apply(Use::Lose, value);
        self.set(&builtins.into(), key.clone(), &Kinds::NULLISH.into(), Write::Define);
    }
}
