//! The functions that a loaded group of files has, and what each is called on.

use super::code::{Constant, Key, ObjectKind, Shared, Value, Write};
use super::context::World;
use super::heap::{Node, Object, Set};
use crate::frontend::ir::{Atom, FnId, PRIVATE, SYMBOL_KEY, UnitId, VarId, as_declared};

/// A call from outside, or all those of the methods of one class.
pub struct Entry {
    pub closure: Shared,
    pub function: FnId,
    pub target: Target,
}

pub enum Target {
    Function {
        /// What it is called on. With none, that is the caller's.
        holders: Vec<Shared>,
        /// The caller is code that is not followed, and may pass anything.
        is_lost: bool,
        constructs: bool,
    },
    Instance(Vec<Method>),
    /// Those that calls make of its function.
    Closures,
}

#[derive(Clone)]
pub struct Method {
    pub name: Atom,
    pub function: FnId,
    /// [`Write::Getter`], [`Write::Setter`], or anything else for a plain method.
    pub role: Write,
    /// The class does not declare it itself.
    pub is_inherited: bool,
}

/// The shared objects, as one group sees them.
#[derive(Clone, Copy)]
pub struct Loaded<'w> {
    pub world: &'w World<'w>,
    pub group: u32,
}

impl<'w> Loaded<'w> {
    pub fn object(self, shared: Shared) -> Option<&'w Object> {
        self.world.object(shared)
    }

    fn objects(self, group: u32, value: &'w Value) -> impl Iterator<Item = Shared> {
        let heap = self.world.heaps[group as usize].get();
        value.ids.iter().filter_map(move |index| match &heap?.nodes[*index as usize] {
            Node::Constant(Constant::Shared(shared)) => Some(*shared),
            Node::Object(_) => Some(Shared { group, index: *index }),
            _ => None,
        })
    }

    pub fn stored(self, holder: Shared, key: &Key) -> Vec<Shared> {
        let cell = self.object(holder).and_then(|it| it.cells.get(key));
        cell.into_iter().flat_map(|cell| self.objects(holder.group, &cell.data)).collect()
    }

    /// The one object that a cell holds, if it can hold nothing else that could be called.
    pub fn only(self, holder: Shared, key: &Key) -> Option<Shared> {
        let cell = self.object(holder)?.cells.get(key).filter(|it| it.data.ids.len() == 1 && it.accessors.is_none())?;
        self.objects(holder.group, &cell.data).next()
    }

    pub fn frame_of(self, var: VarId) -> Shared {
        let project = self.world.project;
        Shared { group: project.group_of(project.program[var].span.unit) as u32, index: 0 }
    }

    pub fn function(self, closure: Shared) -> Option<FnId> {
        if let ObjectKind::Closure(function) = self.object(closure)?.kind { Some(function) } else { None }
    }

    /// What other code can name in a unit. With `is_all`, what the unit itself can.
    pub fn roots(self, unit: UnitId, is_all: bool) -> Vec<Shared> {
        let program = &self.world.project.program;
        let own = &program[unit];
        let mut vars: Vec<VarId> = own.exports.iter().map(|it| it.1).chain(own.commonjs).collect();
        if is_all || vars.is_empty() {
            vars.extend(own.top_level.values());
        }
        vars.sort_by_key(|var| (program[*var].span, *var));
        vars.into_iter().flat_map(|var| self.held_in(var)).filter(|it| it.group == self.group).collect()
    }

    fn held_in(self, var: VarId) -> Vec<Shared> {
        self.stored(self.frame_of(var), &Key::Var(var))
    }

    /// The objects in the namespace of an ES module.
    pub fn exported(self, unit: UnitId) -> impl Iterator<Item = Shared> {
        let vars = self.world.project.program[unit].exports.iter().map(|it| it.1);
        vars.flat_map(move |var| self.held_in(var))
    }

    /// What any code that can call `require` may get hold of.
    pub fn in_module_cache(self) -> Set<Shared> {
        let (project, mut seen) = (self.world.project, Set::default());
        let modules = project.groups[self.group as usize].units.iter().filter_map(|it| project.program[*it].commonjs);
        self.functions(modules.flat_map(|var| self.held_in(var)).collect(), &mut seen);
        seen.into_iter().map(|(object, _)| object).collect()
    }

    /// The functions that were given a name, wherever they are kept.
    pub fn named_closures(self) -> impl Iterator<Item = Shared> {
        let (program, count) =
            (&self.world.project.program, self.world.heaps[self.group as usize].get().map_or(0, |it| it.nodes.len()));
        let is_named = move |it: &Shared| {
            self.function(*it).is_some_and(|it| !program[it].name.is_empty() && !program[it].is_method)
        };
        (0..count as u32).map(move |index| Shared { group: self.group, index }).filter(is_named)
    }

    /// The functions that these objects are or hold, each with the object that it is called on. `seen` has those that
    /// were walked before.
    pub fn functions(
        self,
        roots: Vec<Shared>,
        seen: &mut Set<(Shared, Option<Shared>)>,
    ) -> Vec<(Shared, Option<Shared>)> {
        let (program, mut at, mut found) = (&self.world.project.program, seen.len(), Vec::new());
        seen.extend(roots.into_iter().map(|it| (it, None)));
        while let Some(&(shared, heir)) = seen.get_index(at) {
            at += 1;
            let Some(object) = self.object(shared) else { continue };
            let is_function = object.kind.is_callable();
            found.extend(is_function.then_some((shared, heir)));
            // What an object inherits is called on it, wherever that comes from.
            let holder = heir.filter(|_| !is_function).unwrap_or(shared);
            let parents = if is_function { self.lineage(shared) } else { Set::from_iter([shared]) };
            let cells = parents.into_iter().flat_map(|it| {
                self.object(it).into_iter().flat_map(move |own| own.cells.iter().map(move |cell| (it.group, cell)))
            });
            for (group, (key, cell)) in cells.filter(|_| holder.group == self.group) {
                let is_link =
                    matches!(key, Key::Name(name) if name == "constructor" || (is_function && name == "prototype"));
                if is_link
                    || !(key.is_public() || *key == Key::Prototype || (is_function && matches!(key, Key::Name(_))))
                {
                    continue;
                }
                for part in cell.values().flat_map(|it| self.objects(group, it)) {
                    let needs_holder = match self.function(part) {
                        Some(function) => !program[function].is_class && *key != Key::Prototype,
                        None => *key == Key::Prototype,
                    };
                    seen.insert((part, needs_holder.then_some(holder)));
                }
            }
        }
        found
    }

    /// The methods of the instances of a class, without those that it overrides. Empty for any other function.
    pub fn methods(self, class: Shared) -> Vec<Method> {
        let (program, mut methods) = (&self.world.project.program, self.fields(class));
        let (mut chain, mut at) = (Set::<Shared>::from_iter(self.stored(class, &Key::of("prototype"))), 0);
        let own = chain.len();
        while let Some(&prototype) = chain.get_index(at) {
            at += 1;
            chain.extend(self.stored(prototype, &Key::Prototype));
            let known = methods.len();
            for (key, cell) in self.object(prototype).into_iter().flat_map(|it| &it.cells) {
                let Key::Name(name) = key else { continue };
                if name == "constructor" || methods[..known].iter().any(|it| it.name == *name) {
                    continue;
                }
                for (role, value) in [Write::Define, Write::Getter, Write::Setter].into_iter().zip(cell.values()) {
                    let functions = self.objects(prototype.group, value).filter_map(|it| self.function(it));
                    let method = |function| Method { name: name.clone(), function, role, is_inherited: at > own };
                    methods.extend(functions.filter(|it| !program[*it].is_class).map(method));
                }
            }
        }
        methods
    }

    /// The functions that the fields of a class, or of its parents, start with.
    fn fields(self, class: Shared) -> Vec<Method> {
        let mut methods = Vec::<Method>::new();
        for (own, code) in self.lineage(class).into_iter().filter_map(|it| Some((it, self.function(it)?))) {
            for (name, function) in self.world.project.program.field_functions(code) {
                if methods.iter().all(|it| it.name != name) {
                    methods.push(Method { name, function, role: Write::Define, is_inherited: own != class });
                }
            }
        }
        methods
    }

    /// A class and its parents. The chain may seem to lead back to itself.
    fn lineage(self, class: Shared) -> Set<Shared> {
        let mut all = Set::default();
        std::iter::successors(Some(class), |it| self.only(*it, &Key::Prototype)).all(|it| all.insert(it));
        all
    }

    /// The class whose prototype this is.
    pub fn class_of(self, prototype: Shared) -> Option<Shared> {
        let class = self.only(prototype, &Key::of("constructor"))?;
        (class.group == self.group && self.stored(class, &Key::of("prototype")).contains(&prototype)).then_some(class)
    }

    /// `sum`, or `Queue.take` for a method.
    pub fn name(self, own: &Atom, closure: Option<Shared>, holder: Option<Shared>) -> String {
        let given = |it: Option<Shared>| Some(&self.object(it?)?.name).filter(|name| !name.is_empty());
        let declared = |it: Option<Shared>| {
            Some(&self.world.project.program[self.function(it?)?].name).filter(|name| !name.is_empty())
        };
        let holder = declared(holder)
            .or(given(holder))
            .filter(|name| !["exports", "module", "default"].contains(&name.as_str()));
        let own = Some(own).filter(|it| !it.is_empty()).or(given(closure)).map_or("(anonymous)", |name| name);
        let own = match own.strip_prefix(SYMBOL_KEY) {
            Some(symbol) if symbol.contains([':', ' ']) => "[symbol]".to_owned(),
            Some(symbol) => format!("[Symbol.{symbol}]"),
            None => as_declared(own).replace(PRIVATE, "#"),
        };
        holder.map(|name| format!("{name}.")).unwrap_or_default() + &own
    }
}
