//! The names under which a program defines and uses members. They say what an instance may have been given.

use rustc_hash::FxHashMap;

use crate::frontend::ir::{Atom, ByFile, ExprId, FnId, Kind, Program, Project, Property, SYMBOL_KEY, UnitId, Visible};

#[derive(Default)]
pub struct Members {
    methods: ByFile<Atom, ()>,
    /// Under `None`, those whose names are not known.
    accessors: ByFile<Option<Atom>, ()>,
    /// Has the empty name for each file that defines an accessor.
    any_accessor: ByFile<Atom, ()>,
    /// Those that it reads from anything but `this`.
    read: ByFile<Atom, ()>,
    /// Those that it writes outside classes, each with the function whose `this` it writes to, if it does.
    written: ByFile<Atom, Option<FnId>>,
    /// Has the empty name for each file that writes under a key which may be any name.
    blind: ByFile<Atom, ()>,
    /// For each function, those that it uses on its `this`, and whether it writes them. The empty one stands for any.
    on_this: FxHashMap<FnId, Vec<(Atom, bool)>>,
}

impl Members {
    pub fn of(project: &Project) -> Self {
        let (program, mut all) = (&project.program, Self::default());
        for unit in (0..program.units.len() as u32).map(UnitId) {
            project.extent(unit).exprs().for_each(|id| all.add(program, unit.0, id));
        }
        all
    }

    fn add(&mut self, program: &Program, file: u32, id: ExprId) {
        let is_function = |value: ExprId| matches!(program[program.defined(value)].kind, Kind::Function(_));
        let this_of = |object: ExprId| {
            let var = program.as_var(object)?;
            program[var].owner.filter(|owner| program[*owner].this == Some(var))
        };
        if let Kind::Member { object, key } | Kind::SetMember { object, key, .. } | Kind::Delete { object, key } =
            program[id].kind
            && let Some(owner) = this_of(object)
        {
            let is_write = !matches!(program[id].kind, Kind::Member { .. });
            let name = name_of(program, key).or(is_write.then(Atom::default));
            self.on_this.entry(owner).or_default().extend(name.map(|name| (name, is_write)));
        }
        match &program[id].kind {
            Kind::Member { object, key } if this_of(*object).is_none() => {
                if program.key_name(*key).is_some_and(|name| name == "assign") {
                    self.blind.mark(file, Atom::default());
                }
                name_of(program, *key).into_iter().for_each(|name| self.read.mark(file, name))
            }
            Kind::SetMember { object, key, value, .. } => {
                let (name, owner) = (name_of(program, *key), this_of(*object));
                if let Some(name) = name.clone().filter(|_| is_function(*value)) {
                    self.methods.mark(file, name);
                }
                match name {
                    _ if owner.is_some_and(|it| program[it].is_method || program[it].is_class) => {}
                    Some(name) => self.written.add(file, name, owner),
                    None if program.as_number(*key).is_some() => {}
                    None => self.blind.mark(file, Atom::default()),
                }
            }
            Kind::Object(properties) => {
                for property in properties {
                    match *property {
                        Property::Value(key, value) if is_function(value) => {
                            name_of(program, key).into_iter().for_each(|name| self.methods.mark(file, name))
                        }
                        Property::Getter(key, _) | Property::Setter(key, _) => {
                            self.add_accessor(file, name_of(program, key))
                        }
                        _ => {}
                    }
                }
            }
            Kind::Call { callee, args } => {
                let calls = |name| program.owner_of(*callee, name).is_some();
                match &args[..] {
                    [_, key, descriptor] if calls("defineProperty") && !describes_data(program, descriptor.value) => {
                        self.add_accessor(file, name_of(program, key.value))
                    }
                    _ if calls("defineProperties") => self.add_accessor(file, None),
                    _ => {}
                }
            }
            _ => {}
        }
    }

    fn add_accessor(&mut self, file: u32, name: Option<Atom>) {
        self.accessors.mark(file, name);
        self.any_accessor.mark(file, Atom::default());
    }

    pub fn used_on_this(&self, function: FnId) -> &[(Atom, bool)] {
        self.on_this.get(&function).map_or(&[], Vec::as_slice)
    }

    pub fn has_method(&self, name: &Atom, visible: &Visible) -> bool {
        self.methods.has(name, visible)
    }

    /// By a name, or with `None` by any.
    pub fn has_accessor(&self, name: Option<&Atom>, visible: &Visible) -> bool {
        match name {
            Some(name) => [Some(name.clone()), None].iter().any(|it| self.accessors.has(it, visible)),
            None => self.any_accessor.has(&Atom::default(), visible),
        }
    }

    pub fn is_read(&self, name: &Atom, visible: &Visible) -> bool {
        self.read.has(name, visible)
    }

    /// Whether a function other than `members` may write a property of this name.
    pub fn is_written(&self, name: &Atom, members: &[FnId], visible: &Visible) -> bool {
        self.written.get(name, visible).any(|owner| owner.is_none_or(|owner| !members.contains(&owner)))
    }

    pub fn has_blind_write(&self, visible: &Visible) -> bool {
        self.blind.has(&Atom::default(), visible)
    }
}

fn name_of(program: &Program, key: ExprId) -> Option<Atom> {
    match program[key].kind {
        Kind::Member { object, key } if matches!(&program[object].kind, Kind::Global(it) if it == "Symbol") => {
            Some(format!("{SYMBOL_KEY}{}", program.key_name(key)?).into())
        }
        _ => program.key_name(program.defined(key)).cloned(),
    }
}

fn describes_data(program: &Program, descriptor: ExprId) -> bool {
    let is_value =
        |it: &Property| matches!(it, Property::Value(key, _) if program.key_name(*key).is_some_and(|it| it == "value"));
    matches!(&program[descriptor].kind, Kind::Object(properties) if properties.iter().any(is_value))
}
