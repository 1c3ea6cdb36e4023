//! What is known of a file before its names are resolved, and what the rules ask to be shown of it.

use rustc_hash::{FxHashMap, FxHashSet};
use swc_atoms::Atom;
use swc_common::Spanned;

use super::mentions::{Mention, Name, Role};
use crate::analysis::value_graph::LONGEST_HELPER;
use crate::base::source::{Range, Source};
use crate::frontend::parse::range_of;

/// A function of more bytes than this is a wrapper around a whole library. Only the functions within it are examined.
const LONGEST_EXAMINED: u32 = 64 << 10;
const LONGEST_CLASS: u32 = 16 << 10;
/// A name is not watched if more small functions than this use it.
const MOST_HELPERS: usize = 4;
/// Only a function of at most so many bytes has its helpers kept, and only a helper of at most so many has its own.
const LONGEST_CALLER: u32 = 3000;
const LONGEST_WRAPPER: u32 = 250;

/// The top level, a class, or a function other than the callback of a built-in loop.
#[derive(Default)]
pub struct Scope {
    pub range: Range,
    pub parent: usize,
    pub name: Option<Name>,
    /// Its own and those of the scopes within it.
    pub mentions: std::ops::Range<usize>,
    pub is_class: bool,
    pub waits: bool,
    /// Whether it changes some object itself.
    pub writes: bool,
    pub has_jsx: bool,
    /// The rules that examine it, and those that examine its callers, as sets of bits.
    pub(super) examiners: u16,
    followers: u16,
    pub(super) is_kept: bool,
}

impl Scope {
    pub fn is_helper(&self) -> bool {
        self.name.is_some() && !self.is_class && self.range.end - self.range.start <= LONGEST_HELPER
    }

    fn is_examinable(&self) -> bool {
        self.range.end - self.range.start <= LONGEST_EXAMINED
    }
}

pub struct Survey<'s> {
    pub source: &'s Source,
    pub mentions: Vec<Mention>,
    pub scopes: Vec<Scope>,
    /// Where the walk is.
    pub scope: usize,
    pub loop_depth: u32,
    /// Whether the element that is being shown is assigned to.
    pub is_assigning: bool,
    /// The bit of the rule that is being shown something, and those of all that have asked for anything.
    pub(super) rule: u16,
    pub(super) asking: u16,
    /// What was too long to look at, with the rules that asked to.
    pub(super) skipped: Vec<(Range, u16)>,
    /// With the rules that examine its users, and how many of those there may be.
    watched: FxHashMap<Name, (u16, usize)>,
    /// The names whose declarations are kept, and the offsets whose statements are.
    pub(super) needed: FxHashSet<Name>,
    pub(super) pins: Vec<u32>,
    /// The outermost scopes that are kept, in order.
    whole: Vec<Range>,
    examined: FxHashMap<Range, u16>,
}

impl<'s> Survey<'s> {
    pub(super) fn new(source: &'s Source) -> Self {
        let (watched, needed, pins, whole, examined) = Default::default();
        let scopes = vec![Scope { range: Range::new(0, source.text.len()), ..Scope::default() }];
        let mentions = Vec::with_capacity(source.text.len() / 24);
        Self {
            source,
            mentions,
            scopes,
            scope: 0,
            loop_depth: 0,
            is_assigning: false,
            rule: 0,
            asking: 0,
            skipped: Vec::new(),
            watched,
            needed,
            pins,
            whole,
            examined,
        }
    }

    pub fn text(&self, node: &impl Spanned) -> &'s str {
        self.source.slice(range_of(node.span()))
    }

    /// Whether nothing has been cut from this part of the file.
    pub fn is_whole(&self, range: Range) -> bool {
        self.whole[..self.whole.partition_point(|it| it.start <= range.start)]
            .last()
            .is_some_and(|it| it.contains(range))
    }

    /// The mentions so far in the present scope.
    pub fn earlier(&self) -> &[Mention] {
        &self.mentions[self.scopes[self.scope].mentions.start..]
    }

    pub fn mentions_in(&self, scope: usize) -> &[Mention] {
        &self.mentions[self.scopes[scope].mentions.clone()]
    }

    pub fn examine(&mut self) {
        self.examine_scope(self.scope);
    }

    pub fn examine_scope(&mut self, scope: usize) {
        if self.scopes[scope].is_examinable() {
            self.scopes[scope].examiners |= self.rule;
        }
        self.keep(scope);
    }

    /// Examines a class and its methods.
    pub fn examine_class(&mut self, class: usize) {
        let range = self.scopes[class].range;
        if range.end - range.start > LONGEST_CLASS {
            return self.skipped.push((range, self.rule));
        }
        let count = self.scopes[class..].iter().take_while(|it| range.contains(it.range)).count();
        (class..class + count).for_each(|scope| self.examine_scope(scope));
    }

    /// Keeps a scope whole for [`Rule::in_file`](super::Rule::in_file).
    pub fn keep(&mut self, scope: usize) {
        if self.scopes[scope].is_examinable() {
            self.scopes[scope].is_kept = true;
            self.asking |= self.rule;
        } else {
            self.skipped.push((self.scopes[scope].range, self.rule));
        }
    }

    /// Examines the functions that call this one by name, if it is small enough to be walked there.
    pub fn examine_callers(&mut self, scope: usize) {
        self.scopes[scope].followers |= self.rule;
    }

    /// Examines each function that uses a name, with its callers, and keeps every other use. A name with more users
    /// than `most`, not counting a few helpers, is shared on purpose and is not watched.
    pub fn watch(&mut self, name: Name, most: usize) {
        let (rules, own) = self.watched.entry(name).or_default();
        (*rules, *own) = (*rules | self.rule, most.max(*own));
    }

    /// Keeps every use of a name for [`Rule::in_file`](super::Rule::in_file).
    pub fn keep_uses(&mut self, name: Name) {
        self.watched.entry(name).or_default().1 = usize::MAX;
        self.asking |= self.rule;
    }

    /// Keeps the declaration of a name.
    pub fn need(&mut self, name: Name) {
        self.needed.insert(name);
    }

    /// Whether no use of this name has been cut away.
    pub fn is_watched(&self, name: Name) -> bool {
        self.watched.contains_key(&name)
    }

    /// Whether a function of this name is called, and is neither exported nor handed on.
    pub fn is_only_called(&self, name: Name) -> bool {
        let mut uses = self.mentions.iter().filter(|it| it.path.name == name && it.role != Role::Declared).peekable();
        uses.peek().is_some() && uses.all(|it| matches!(it.role, Role::Called(_)))
    }

    /// The names of the small functions that pass a test.
    pub fn helpers(&self, test: impl Fn(&Scope) -> bool) -> FxHashSet<Name> {
        self.scopes.iter().filter(|it| it.is_helper() && test(it)).filter_map(|it| it.name).collect()
    }

    /// Each call of a function or a method of this name.
    pub fn callers(&self, name: &Atom) -> impl Iterator<Item = &Mention> {
        let names = [Name::of(name), Name::of_member(name)];
        self.mentions.iter().filter(move |it| matches!(it.role, Role::Called(_)) && names.contains(&it.path.head()))
    }

    pub fn scope_at(&self, range: Range) -> Option<&Scope> {
        self.scopes.iter().find(|scope| scope.range == range)
    }

    /// `None` for the top level.
    pub(super) fn examiners(&self, function: Option<Range>) -> u16 {
        function.map_or(self.scopes[0].examiners, |range| self.examined.get(&range).copied().unwrap_or(0))
    }

    /// Works out all that follows from what the rules have asked.
    pub(super) fn close(&mut self) {
        self.add_watchers();
        self.add_callers();
        if self.asking == 0 {
            return;
        }
        let examined = self.scopes.iter().skip(1).filter(|it| it.examiners != 0);
        self.examined = examined.map(|it| (it.range, it.examiners)).collect();
        self.add_helpers();
        self.whole = self.scopes.iter().filter(|it| it.is_kept).map(|it| it.range).collect();
        self.whole.sort_unstable_by_key(|it| (it.start, std::cmp::Reverse(it.end)));
        self.whole.dedup_by(|inner, outer| outer.contains(*inner));
        self.pins.extend(self.whole.iter().map(|it| it.start));
        self.pins.sort_unstable();
        // Without the code that assigns it, a variable would look like a constant.
        for mention in self.mentions.iter().filter(|it| it.role == Role::Assigned && it.path.depth == 0) {
            self.needed.remove(&mention.path.name);
        }
    }

    fn add_watchers(&mut self) {
        if self.watched.is_empty() {
            return;
        }
        let mut uses: FxHashMap<Name, Vec<Mention>> = self.watched.keys().map(|name| (*name, Vec::new())).collect();
        for mention in &self.mentions {
            uses.get_mut(&mention.path.head()).into_iter().for_each(|all| all.push(*mention));
        }
        self.watched.retain(|name, (_, most)| {
            let users: FxHashSet<usize> = uses[name].iter().map(|it| it.scope as usize).filter(|it| *it > 0).collect();
            let helpers = users.iter().filter(|it| self.scopes[**it].is_helper()).count();
            users.len() - helpers.min(MOST_HELPERS) <= *most
        });
        for (name, (rules, _)) in self.watched.clone() {
            self.rule = rules;
            self.asking |= rules;
            for mention in &uses[&name] {
                let scope = mention.scope as usize;
                self.pins.push(mention.at);
                if scope > 0 && rules != 0 {
                    self.examine_scope(scope);
                    self.examine_callers(scope);
                }
            }
        }
    }

    fn add_callers(&mut self) {
        let mut followed = FxHashMap::<Name, u16>::default();
        for scope in self.scopes.iter().filter(|it| it.followers != 0 && it.is_helper()) {
            *followed.entry(scope.name.unwrap_or_default()).or_default() |= scope.followers;
        }
        for at in (0..self.mentions.len()).take_while(|_| !followed.is_empty()) {
            let Mention { path, role: Role::Called(_), scope, .. } = self.mentions[at] else { continue };
            let Range { start, end } = self.scopes[scope as usize].range;
            if let Some(rules) =
                followed.get(&path.head()).filter(|_| path.tail() == 0 && end - start <= LONGEST_CALLER)
            {
                self.rule = *rules;
                self.examine_scope(scope as usize);
            }
        }
    }

    /// Keeps the small functions that kept ones use, and those that they use.
    fn add_helpers(&mut self) {
        let (mut open, mut called): (Vec<usize>, FxHashSet<Name>) = Default::default();
        open.extend((0..self.scopes.len()).filter(|at| self.scopes[*at].is_kept));
        let mut is_seen = vec![false; self.scopes.len()];
        for mut scope in open.iter().copied() {
            while !std::mem::replace(&mut is_seen[scope], true) {
                scope = self.scopes[scope].parent;
            }
        }
        for depth in 0..3 {
            for scope in open.drain(..).map(|scope| &self.scopes[scope]) {
                let has_helpers =
                    scope.range.end - scope.range.start <= if depth == 0 { LONGEST_CALLER } else { LONGEST_WRAPPER };
                for mention in self.mentions[scope.mentions.clone()].iter().filter(|it| it.role != Role::Declared) {
                    if has_helpers && matches!(mention.role, Role::Called(_) | Role::Handed) && mention.path.tail() == 0
                    {
                        called.insert(mention.path.head());
                    }
                    self.needed.insert(mention.path.name);
                }
            }
            for (at, scope) in self.scopes.iter_mut().enumerate().filter(|(_, it)| depth < 2 && !it.is_kept) {
                if is_seen[scope.parent] && scope.is_helper() && scope.name.is_some_and(|name| called.contains(&name)) {
                    scope.is_kept = true;
                    open.push(at);
                }
            }
        }
    }
}
