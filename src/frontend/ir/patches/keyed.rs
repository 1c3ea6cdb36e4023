//! What is read under a computed key may be a prototype, which a store such as `it[key].includes = …` gives away.

use super::Harm;
use super::def_use::{as_function, global_path, may_be_function, name_of, origin};
use super::follow::Follower;
use super::keys::is_numeric;
use super::reference::Referent::{AnyConstructor, Keyed, Text};
use super::reference::{KeySource, Reference, is_relied_on};
use super::spelling::{hides_proto, may_spell_proto};
use crate::frontend::ir::*;

impl Follower<'_> {
    /// This also lists the reads of each name, so nothing is followed until it has seen every expression.
    pub fn start_at_text(&mut self, id: ExprId) {
        let program = self.program;
        if let Some(name) = key_of_read(program, id).and_then(|key| name_of(program, key)) {
            self.fields.entry(name.into()).or_default().push(id);
        }
        match &program[id].kind {
            Kind::Literal(Literal::String(text)) if text == PROTO => self.flow(id, Some(Text { spells_proto: true })),
            Kind::Literal(Literal::String(text)) => self.has_lost_proto |= hides_proto(text),
            Kind::Call { callee, args } if self.may_make_text(id, *callee, args) => {
                let spells_proto = may_spell_proto(program, id, &mut self.harmless);
                self.flow(id, Some(Text { spells_proto }))
            }
            _ => {}
        }
    }

    /// Only once every link has been followed, since one that is out of sight may come back as any key.
    pub fn start_at_keyed(&mut self, id: ExprId) {
        let program = self.program;
        let source = match key_of_read(program, id) {
            Some(key) if name_of(program, key).is_some() || is_numeric(program, key) => return,
            Some(_) if self.has_lost_proto || finds_only_inherited(program, id) => KeySource::Fixed,
            Some(key) if self.has_lost_link || is_built(program, key) => KeySource::Built,
            Some(_) => KeySource::Given,
            None => return,
        };
        self.flow(id, Some(Keyed(source)));
    }

    /// It may come back from any object, under the name that it is stored under.
    pub fn keep_keyed(&mut self, kept: Reference, name: &str) {
        if self.kept.insert((name.into(), kept)) {
            let reads = self.fields.get(&Atom::from(name)).cloned();
            reads.into_iter().flatten().for_each(|read| self.reach(read, kept));
        }
    }

    pub fn write_to_keyed(&mut self, source: KeySource, at: ExprId) {
        let (program, is_suspect) = (self.program, source == KeySource::Built);
        // At the top level, the walk of the load knows the key better.
        let is_in_function = || program.functions.iter().any(|it| it.span.contains(program[at].span));
        if source == KeySource::Fixed {
            return self.harm(Harm::KeyedPrototype, at);
        }
        for (key, value) in stores(program, at) {
            let has_function = value.is_some_and(|it| holds_function(program, it));
            let is_function = has_function && (is_suspect || is_in_function());
            self.found.is_left_to_load |= has_function && !is_function;
            match name_of(program, key) {
                Some(name) if is_function || (is_suspect && value.is_none_or(|it| may_be_function(program, it))) => {
                    self.write(AnyConstructor.into(), Some(name), at);
                    if is_relied_on(name) {
                        self.harm(Harm::KeyedPrototype, at);
                    }
                }
                None if is_function && (is_suspect || is_built(program, key)) => self.harm(Harm::KeyedPrototype, at),
                _ => {}
            }
        }
    }
}

pub fn key_of_read(program: &Program, id: ExprId) -> Option<ExprId> {
    match &program[id].kind {
        Kind::Member { key, .. } => Some(*key),
        Kind::Call { callee, args } if global_path(program, *callee).is_some_and(|it| it == "Reflect.get") => {
            args.get(1).map(|key| key.value)
        }
        _ => None,
    }
}

fn finds_only_inherited(program: &Program, read: ExprId) -> bool {
    let Kind::Member { object, .. } = program[read].kind else { return false };
    match &program[object].kind {
        Kind::Array(items) => items.is_empty(),
        Kind::Object(properties) => properties.is_empty(),
        _ => false,
    }
}

/// Whether the program works a key out, as opposed to taking it as it comes. The pieces in two variables are followed.
fn is_built(program: &Program, key: ExprId) -> bool {
    match program[origin(program, key)].kind {
        _ if is_numeric(program, key) => false,
        Kind::Call { .. } => true,
        Kind::Binary(BinaryOp::Add, left, right) => {
            [left, right].iter().any(|it| program.as_var(origin(program, *it)).is_none())
        }
        _ => false,
    }
}

/// The keys and values that an assignment or a call such as `Object.assign` may store. A `delete` has no value.
fn stores(program: &Program, at: ExprId) -> Vec<(ExprId, Option<ExprId>)> {
    match &program[at].kind {
        Kind::SetMember { key, value, .. } => vec![(*key, Some(*value))],
        Kind::Delete { key, .. } => vec![(*key, None)],
        Kind::Call { args, .. } => {
            let listed = args.iter().flat_map(|arg| properties(program, arg.value));
            let passed = args.windows(2).map(|pair| (pair[0].value, pair[1].value));
            let is_key = |key: ExprId| name_of(program, key).is_some() || is_built(program, key);
            listed.chain(passed.filter(|it| is_key(it.0))).map(|(key, value)| (key, Some(value))).collect()
        }
        _ => Vec::new(),
    }
}

fn properties(program: &Program, id: ExprId) -> impl Iterator<Item = (ExprId, ExprId)> {
    let all = if let Kind::Object(all) = &program[origin(program, id)].kind { &all[..] } else { &[] };
    all.iter().filter_map(|property| match *property {
        Property::Value(key, value) | Property::Getter(key, value) | Property::Setter(key, value) => Some((key, value)),
        Property::Spread(_) => None,
    })
}

/// Whether a value is plainly a function, or a descriptor of one.
fn holds_function(program: &Program, id: ExprId) -> bool {
    let is_slot = |key| name_of(program, key).is_some_and(|name| ["value", "get", "set"].contains(&name));
    as_function(program, id).is_some()
        || properties(program, id).any(|(key, value)| is_slot(key) && as_function(program, value).is_some())
}
