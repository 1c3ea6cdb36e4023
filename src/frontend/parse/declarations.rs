//! A file's top-level functions and classes, to be looked up by name or by place as often as there are tags.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};
use swc_ecma_ast::{ClassMember, FnDecl, Program};

use super::entry::{WILDCARDS, matcher};
use super::top_level::{Item, Member, TopLevel};
use super::{Entry, EntryBinding, Function, Method, Pattern, module_syntax, range_of};
use crate::base::source::{Range, Source};

/// What may stand between a doc comment and the name that it documents.
const MODIFIERS: &str = "export default async function const let var static public private protected readonly override";

/// A function or a method that a tag could go on.
pub struct Definition<'a> {
    pub entry: Entry,
    pub function: Function<'a>,
    /// Where a comment on it would end.
    pub start: u32,
    /// The same for each of its overloads.
    pub overloads: Vec<u32>,
    /// The name of its class.
    pub class: Option<Range>,
    /// Whether it is exported, or is a public method of a class that is.
    pub is_public: bool,
}

pub struct Declarations<'a> {
    pub program: &'a Program,
    items: Vec<Item<'a>>,
    by_name: FxHashMap<String, Vec<usize>>,
    by_binding: FxHashMap<EntryBinding, usize>,
    /// Every function, class and method, in the order of their names, each with where its declaration starts.
    by_place: OnceCell<Vec<(Entry, u32)>>,
    /// Where each signature that has no body starts.
    overloads: OnceCell<FxHashSet<u32>>,
}

impl<'a> Declarations<'a> {
    pub fn of(program: &'a Program) -> Self {
        let (items, mut by_name, mut by_binding) = (TopLevel::of(program), FxHashMap::default(), FxHashMap::default());
        for (at, item) in items.iter().enumerate() {
            by_binding.entry(item.binding.clone()).or_insert(at);
            item.names().for_each(|name| by_name.entry(name.clone()).or_insert_with(Vec::new).push(at));
        }
        Self { program, items, by_name, by_binding, by_place: OnceCell::new(), overloads: OnceCell::new() }
    }

    /// Every match of the patterns, in the order of the file.
    pub fn find(&self, patterns: &[String]) -> Vec<Entry> {
        let mut found: Vec<(usize, Entry)> = Vec::new();
        for pattern in patterns.iter().map(|pattern| Pattern(pattern)) {
            let matches = matcher(pattern.head());
            let positions = match pattern.head().contains(WILDCARDS) {
                true => (0..self.items.len()).collect(),
                false => self.by_name.get(pattern.head()).cloned().unwrap_or_default(),
            };
            for (at, item) in positions.into_iter().map(|at| (at, &self.items[at])) {
                let Some(name) = item.names().find(|name| matches(name)) else { continue };
                let entries = pattern.method().map_or_else(|| vec![item.entry(name)], |it| methods(item, name, it));
                found.extend(entries.into_iter().map(|entry| (at, entry)));
            }
        }
        found.sort_by_key(|(at, _)| *at);
        let mut seen = FxHashSet::default();
        found.into_iter().map(|(_, entry)| entry).filter(|it| seen.insert(it.identity())).collect()
    }

    /// The function, class or method that an entry names, and the whole statement that declares it.
    pub fn function_of(&self, entry: &Entry) -> Option<(Function<'a>, Range)> {
        let item = &self.items[*self.by_binding.get(&entry.binding)?];
        let function = match &entry.method {
            Some(method) => {
                let mut namesakes = item.function.methods().into_iter().filter(|it| it.name == method.name);
                let found = namesakes.find(|it| method.is_static.is_none_or(|is_static| is_static == it.is_static));
                found.map_or(Function::Computed, |it| it.function)
            }
            None => item.function,
        };
        Some((function, item.extent))
    }

    /// Each top-level function, and each method of a top-level class.
    pub fn definitions(&self, source: &Source) -> Vec<Definition<'a>> {
        let mut overloads = FxHashMap::<&str, Vec<u32>>::default();
        for item in module_syntax::items(self.program) {
            if let Some(named) = overload(item) {
                overloads.entry(&named.ident.sym).or_default().push(range_of(item.span()).start);
            }
        }
        let mut all = Vec::new();
        for item in &self.items {
            let (entry, is_public) = (item.entry(&item.name), !item.exported_as.is_empty());
            for member in item.function.methods() {
                let Member { function, start, .. } = member;
                let (is_public, class) = (is_public && member.is_public, Some(entry.range));
                let entry = item.member_entry(&item.name, member);
                all.push(Definition { entry, function, start, overloads: Vec::new(), class, is_public });
            }
            // One statement may declare several, and then a later one starts on its own line, or at its name.
            let line = source.line_range(source.line_of(entry.range.start));
            let starts = [item.start, line.end - source.slice(line).trim_start().len() as u32, entry.range.start];
            let is_own = |start: &u32| self.at(source, *start).is_some_and(|it| it.range == entry.range);
            let start = starts.into_iter().filter(|it| *it >= item.start).find(is_own);
            if let Some(start) = start.filter(|_| !matches!(item.function, Function::Class(_))) {
                let overloads = overloads.remove(item.name.as_str()).unwrap_or_default();
                all.push(Definition { entry, function: item.function, start, overloads, class: None, is_public });
            }
        }
        all
    }

    /// Whether a function is exported in some way that leaves no place for a tag, as a property of an object is.
    /// `name` is the path to it, such as `api.get`.
    pub fn is_exported_within(&self, name: &str, place: Range) -> bool {
        let is_own = |item: &Item| !matches!(item.function, Function::Computed) && item.extent.contains(place);
        let head = Pattern(name).head().to_owned();
        let offers = |export: &module_syntax::Export| {
            range_of(export.span).contains(place) || export.local().is_some_and(|it| it.sym == *head && head != name)
        };
        !self.items.iter().any(is_own)
            && module_syntax::items(self.program)
                .flat_map(|it| it.exports())
                .flatten()
                .any(|it| !it.is_type && offers(&it))
    }

    /// The entry whose declaration starts at `offset`.
    pub fn at(&self, source: &Source, offset: u32) -> Option<Entry> {
        let all = self.by_place.get_or_init(|| {
            let mut all = Vec::new();
            for item in &self.items {
                all.push((item.entry(&item.name), item.start));
                let members = item.function.methods().into_iter().map(|it| (it.start, it));
                all.extend(members.map(|(start, member)| (item.member_entry(&item.name, member), start)));
            }
            all.sort_by_key(|(entry, _)| entry.range.start);
            all
        });
        let (entry, start) = all.get(all.partition_point(|(entry, _)| entry.range.start < offset))?;
        let words = |text| str::split(text, |it: char| !it.is_alphanumeric() && !"_$".contains(it));
        let is_name = |word: &&str| !word.is_empty() && MODIFIERS.split(' ').all(|modifier| modifier != *word);
        let is_next = !words(&source.text[offset as usize..entry.range.start as usize]).any(|it| is_name(&it));
        let is_overload = || {
            words(&source.text[offset as usize..]).find(is_name) == Some(source.slice(entry.range))
                && self.overloads.get_or_init(|| self.find_overloads()).contains(&offset)
        };
        let decorators = match self.function_of(entry) {
            Some((Function::Plain(function), _)) => &function.decorators[..],
            Some((Function::Class(class), _)) => &class.decorators,
            _ => &[],
        };
        let is_decorated = decorators.first().is_some_and(|it| range_of(it.span).start == offset);
        (*start == offset || is_decorated || is_next || is_overload()).then(|| entry.clone())
    }

    fn find_overloads(&self) -> FxHashSet<u32> {
        let has_no_body = |item: &module_syntax::Item| {
            overload(*item).is_some()
                || matches!(item.named_default(), Some((_, Function::Plain(function))) if function.body.is_none())
        };
        let members = self.items.iter().flat_map(|item| match item.function {
            Function::Class(class) => &class.body[..],
            _ => &[],
        });
        let methods = members.filter_map(ClassMember::as_method).filter(|it| it.function.body.is_none());
        let functions = module_syntax::items(self.program).filter(has_no_body).map(|item| item.span());
        functions.chain(methods.map(|it| it.span)).map(|span| range_of(span).start).collect()
    }
}

fn methods(item: &Item, name: &str, wanted: &str) -> Vec<Entry> {
    let (mut methods, is_wanted) = (item.function.methods(), matcher(wanted));
    methods.retain(|member| is_wanted(&member.label));
    // The method may be inherited, or set on the prototype.
    let is_open = !matches!(item.function, Function::Class(class) if class.super_class.is_none());
    if methods.is_empty() && is_open && !wanted.contains(['*', '?']) {
        return vec![Entry {
            method: Some(Method::undeclared(wanted)),
            code: None,
            ..item.entry(&format!("{name}.{wanted}"))
        }];
    }
    methods.into_iter().map(|member| item.member_entry(name, member)).collect()
}

fn overload(item: module_syntax::Item<'_>) -> Option<&FnDecl> {
    item.declaration()?.as_fn_decl().filter(|it| it.function.body.is_none())
}
