//! The steps that a summary leaves to its caller, and the symbols for their results.

use super::*;

/// One step makes a symbol for this many values. Any more share the last.
const MOST_SYMBOLS: u32 = 2;

/// Of the parts of parts of one argument, so many are told apart, and only down to this depth.
const MOST_DEEP_SYMBOLS: u32 = 24;
const DEEPEST_SYMBOL: u32 = 5;

/// What tells one step that is left from another.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Question {
    Link(u32, Link),
    Set(u32, Key, Write),
    Use(u32, Use),
    Compare(u32),
    Catch,
    Effect(Effect),
    /// One is enough to say why nothing is proved.
    Unknown,
}

/// All the steps that ask one question. Its values hold nodes.
pub struct Open {
    pub at: Trace,
    pub when: When,
    pub times: Count,
    pub is_repeated: bool,
    pub result: Option<u32>,
    /// The keys, where some are symbols.
    pub keys: Value,
    /// The receiver of a call, the value that is stored, or the other side of a comparison.
    pub value: Value,
    pub args: Option<Args>,
    pub reach: Count,
    pub effect: Option<Effect>,
}

impl Solver<'_, '_> {
    pub(super) fn leave(&mut self, question: Question) -> &mut Open {
        let (when, times) = (self.when(), self.here.times.clone());
        if !self.residue.contains_key(&question) {
            let (keys, value, args, reach, effect, result) = Default::default();
            let (at, is_repeated) = (self.trace(), self.here.is_repeated);
            let open = Open { at, when, times, is_repeated, result, keys, value, args, reach, effect };
            return self.residue.entry(question).or_insert(open);
        }
        let open = &mut self.residue[&question];
        (open.times, open.is_repeated) = (open.times.plus(&times), true);
        open.when = if when == When::Later { when } else { open.when };
        open
    }

    pub(super) fn leave_effect(&mut self, effect: Effect) {
        let question = match effect {
            Effect::Unknown(..) => Question::Unknown,
            _ => Question::Effect(effect.clone()),
        };
        if self.when() == When::Always && matches!(effect, Effect::World(..)) {
            self.residue.shift_remove(&question);
        }
        self.leave(question).effect.get_or_insert(effect);
    }

    /// Leaves a step that has a result.
    pub(super) fn ask(&mut self, subject: u32, link: Link) -> (u32, &mut Open) {
        let result = self.field(subject, link.clone());
        let open = self.leave(Question::Link(subject, link));
        open.result = Some(result);
        (result, open)
    }

    pub(super) fn leave_call(
        &mut self,
        subject: u32,
        link: Link,
        keys: &Value,
        receiver: &Value,
        args: &Args,
    ) -> Value {
        args.each().chain([receiver]).for_each(|value| self.escape(value));
        let (result, open) = self.ask(subject, link);
        open.keys.join(keys);
        open.value.join(receiver);
        match &mut open.args {
            Some(known) => drop(known.join(args)),
            none => *none = Some(args.clone()),
        }
        result.into()
    }

    pub(super) fn add_symbol(&mut self, symbol: Symbol) -> u32 {
        self.nodes.push(Node::Symbol(Box::new(symbol)));
        self.nodes.len() as u32 - 1
    }

    /// The symbol for an input of the function that is summarised.
    pub(super) fn root(&mut self, root: Root) -> u32 {
        let number = match root {
            Root::This => 0,
            Root::Scope => 1,
            Root::Left => u32::MAX - 1,
            Root::Param(at) => 2 + 2 * at,
            Root::Rest(from) => 3 + 2 * from,
        };
        self.symbol_for(number, Symbol { root: Some(root), is_state: root == Root::Left, ..Symbol::default() })
    }

    /// A symbol that comes from no other. `number` tells it from the others of this call.
    pub(super) fn symbol_for(&mut self, number: u32, symbol: Symbol) -> u32 {
        let key = (OUTSIDE - 1, self.here.owner, number);
        let node = self
            .made
            .get(&key)
            .copied()
            .unwrap_or_else(|| self.add_symbol(Symbol { owner: self.here.owner, ..symbol }));
        self.made.insert(key, node);
        node
    }

    /// The symbol that a link leads to. A step that goes round in a loop comes back to the one that it has made.
    pub(super) fn field(&mut self, parent: u32, link: Link) -> u32 {
        if let Some(known) = self.fields.get(&(parent, link.clone())) {
            return *known;
        }
        let step = (self.here.activation, self.here.op);
        let is_state = self.mode == Mode::Outside && self.is_state(parent);
        let is_variable = matches!(link, Link::Get(Key::Var(_) | Key::Scope, _));
        let mut ancestors = std::iter::successors(Some(parent), |it| Some(self.symbol(*it)?.sources.first()?.0));
        let is_own = |it: &u32| {
            self.symbol(*it).is_some_and(|it| it.made_by == step && it.sources.iter().any(|it| it.1 == link))
        };
        let made = self.symbols.get(&(step.0, step.1, is_state)).copied();
        let depth = self.symbol(parent).filter(|_| !is_variable).map_or(0, |it| it.depth + 1);
        let root = self.path_to(parent).find(|it| self.symbol(*it).is_none_or(|it| it.depth == 0)).unwrap_or(parent);
        let (count, rest) = self.depths.get(&root).copied().unwrap_or_default();
        let is_past_limit = rest == Some(parent)
            || depth > if self.is_coarse { 0 } else { DEEPEST_SYMBOL }
            || (depth > 1 && count >= MOST_DEEP_SYMBOLS);
        let shared = ancestors.find(is_own).or(made.filter(|it| it.0 >= MOST_SYMBOLS).map(|it| it.1));
        let node = match if is_past_limit { rest } else { shared.filter(|_| depth > 0) } {
            Some(shared) => (self.forget_typing(shared), shared).1,
            None => {
                let known = if let Link::Get(Key::Var(var), _) = link { self.declared_function(var) } else { None };
                let (known, owner) = (known.map(|function| (function, parent)), self.here.owner);
                let node =
                    self.add_symbol(Symbol { made_by: step, depth, owner, is_state, known, ..Symbol::default() });
                if depth > 0 {
                    self.symbols.insert((step.0, step.1, is_state), (made.map_or(1, |it| it.0 + 1), node));
                    self.depths.insert(root, (count + u32::from(depth > 1), rest.or(is_past_limit.then_some(node))));
                }
                node
            }
        };
        self.symbol_mut(node).into_iter().for_each(|symbol| symbol.sources.push((parent, link.clone())));
        self.fields.insert((parent, link), node);
        node
    }

    /// The function that a variable is declared with, and always holds.
    fn declared_function(&self, var: crate::frontend::ir::VarId) -> Option<FnId> {
        let (program, owner) = (self.program, self.program[var].owner);
        let crate::frontend::ir::Kind::Function(function) = program[program.definition(var)?].kind else { return None };
        let is_parameter = owner.is_some_and(|it| program[it].params.contains(&var) || program[it].rest == Some(var));
        (program[function].parent == owner && !is_parameter && !program[function].is_class).then_some(function)
    }
}
