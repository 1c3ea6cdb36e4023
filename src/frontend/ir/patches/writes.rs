//! What a program may write to objects that are not plainly its own, and so to a built-in that is out of sight.

use rustc_hash::FxHashSet;

use super::def_use::{DefUse, Use, global_path, is_own, name_of, origin};
use crate::builtins::Member;
use crate::frontend::ir::*;

#[derive(Default)]
pub struct LooseWrites<'p> {
    /// The names under which it may store a function, or that it passes around, as for a package to write under.
    spelt: FxHashSet<&'p str>,
    pub written: FxHashSet<&'p str>,
    pub has_computed: bool,
    /// One of them may define an accessor.
    pub has_definition: bool,
    /// It may define what `instanceof` does.
    pub has_instance_hook: bool,
    /// It calls what a call that cannot be resolved gives, as it must to use `Function`.
    pub calls_a_result: bool,
    /// It calls a method of one of its prototypes on some other object.
    pub borrows_methods: bool,
}

/// The key that a built-in such as `Object.defineProperty` writes under, if it is one known name.
pub fn key_of_write<'p>(program: &'p Program, member: Option<Member>, args: &[Element]) -> Option<&'p str> {
    let has_key = matches!(member, Some(Member::DefineProperty | Member::Set | Member::DeleteProperty));
    args.get(1).filter(|it| has_key && !it.spread).and_then(|it| name_of(program, it.value))
}

impl<'p> LooseWrites<'p> {
    pub fn of(program: &'p Program, graph: &DefUse) -> Self {
        let mut all = Self::default();
        let exports = program.units.iter().flat_map(|unit| &unit.exports).map(|(name, _)| name);
        let is_function = |var: &&Var| var.first_value.is_some_and(|it| matches!(program[it].kind, Kind::Function(_)));
        all.spelt.extend(program.vars.iter().filter(is_function).map(|var| &var.name).chain(exports).map(Atom::as_str));
        for (id, expr) in (0..).map(ExprId).zip(&program.exprs) {
            match &expr.kind {
                Kind::Literal(Literal::String(text)) if graph.uses(id).any(|used| is_passed_on(program, id, used)) => {
                    all.spelt.insert(text);
                }
                Kind::SetMember { object, key, .. } | Kind::Delete { object, key } if !is_own(program, *object) => {
                    // No built-in has an index.
                    all.add(name_of(program, *key).or(program.as_number(*key).map(|_| "0")))
                }
                Kind::Member { object, key } => all.read(program, graph, id, *object, name_of(program, *key)),
                Kind::Call { callee, .. } => {
                    if let Kind::Call { callee: maker, args } | Kind::New { callee: maker, args } =
                        &program[origin(program, *callee)].kind
                    {
                        all.calls_a_result |= !args.is_empty() && !is_resolved(program, *maker);
                    }
                    all.borrows_methods |= !program.is_super_call(id) && is_borrowed(program, *callee);
                }
                _ => {}
            }
        }
        all
    }

    fn add(&mut self, name: Option<&'p str>) {
        self.written.extend(name);
        self.has_computed |= name.is_none();
    }

    /// A built-in that writes to its argument may be used on anything, unless it is called there and then.
    fn read(&mut self, program: &'p Program, graph: &DefUse, id: ExprId, object: ExprId, name: Option<&str>) {
        use Member::{Assign, DefineProperties, DefineProperty, DeleteProperty, Set, SetPrototypeOf};
        self.has_instance_hook |= name == Some("hasInstance");
        self.has_computed |= matches!(name, Some("__defineGetter__" | "__defineSetter__"));
        let member = name.and_then(|name| name.parse().ok());
        let holder = || global_path(program, object);
        let is_writer = match member {
            Some(DefineProperty | DefineProperties | DeleteProperty | SetPrototypeOf | Assign) => true,
            Some(Set) => holder().is_some_and(|it| it == "Reflect"),
            _ => name.is_none() && holder().is_some_and(|it| it == "Object" || it == "Reflect"),
        };
        for used in graph.uses(id).filter(|_| is_writer) {
            match if let Use::Operand(user) = used { Some(&program[user].kind) } else { None } {
                Some(Kind::Call { callee, args }) if *callee == id => {
                    if !args.first().is_some_and(|target| !target.spread && is_own(program, target.value)) {
                        self.add(key_of_write(program, member, args));
                        self.has_definition |= member == Some(DefineProperty);
                    }
                }
                _ => self.add(None),
            }
        }
    }

    pub fn is_spelt(&self, name: &str) -> bool {
        self.spelt.contains(name)
    }

    pub fn has_name(&self, name: &str) -> bool {
        self.is_spelt(name) || self.written.contains(name)
    }

    pub fn names(&self) -> impl Iterator<Item = &'p str> {
        self.spelt.union(&self.written).copied()
    }
}

/// Whether a use of a string may store a function under it, or hand it to other code.
fn is_passed_on(program: &Program, text: ExprId, used: Use) -> bool {
    let Use::Operand(user) = used else { return true };
    let may_be_function = |value: ExprId| {
        let made = &program[origin(program, value)].kind;
        !matches!(made, Kind::Literal(_) | Kind::Array(_) | Kind::Object(_) | Kind::New { .. })
    };
    match &program[user].kind {
        Kind::Member { object, .. } => *object == text,
        Kind::Binary(op, ..) => op.may_short_circuit(),
        Kind::SetMember { key, value, .. } if *key == text => may_be_function(*value),
        _ => true,
    }
}

fn is_resolved(program: &Program, callee: ExprId) -> bool {
    let made = &program[origin(program, callee)].kind;
    matches!(made, Kind::Function(_) | Kind::Opaque(_)) || global_path(program, callee).is_some()
}

/// Whether a callee is such as `Own.prototype.method.call`.
fn is_borrowed(program: &Program, callee: ExprId) -> bool {
    let method = ["call", "apply", "bind"].into_iter().find_map(|name| program.owner_of(callee, name));
    method.is_some_and(|method| {
        let Kind::Member { object, .. } = program[origin(program, method)].kind else { return false };
        program.owner_of(origin(program, object), "prototype").is_some() && global_path(program, method).is_none()
    })
}
