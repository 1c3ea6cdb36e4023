//! The parameters of a function as its author declared them, in annotations or in JSDoc.

use rustc_hash::FxHashSet;
use swc_ecma_ast::{ClassMember, Decl, Expr, ParamOrTsParamProp, Program, VarDeclarator};

use super::derive::NamedTypes;
use super::{Domain, derive};
use crate::base::source::{Range, Source};
use crate::frontend::parse::{self, Declarations, Entry};

pub type Signature = Vec<(String, Option<Domain>)>;

/// What a tag takes from the function that carries it.
pub struct Carrier {
    /// It stands in for `params`.
    pub signature: Option<Signature>,
    /// The signature leaves some arguments out.
    pub takes_more: bool,
    pub needs_instance: bool,
}

/// Reads the signatures of one file.
pub struct Signatures<'a> {
    source: &'a Source,
    pub declarations: Declarations<'a>,
    types: NamedTypes,
    typed: FxHashSet<&'a str>,
}

impl<'a> Signatures<'a> {
    pub fn of(source: &'a Source, program: &'a Program) -> Self {
        Self {
            source,
            declarations: Declarations::of(program),
            types: NamedTypes::of(program),
            typed: typed_as_a_whole(program),
        }
    }

    /// `None` if the entry has no parameter list, as a class has not.
    pub fn get(&self, entry: &Entry) -> Option<Signature> {
        let (function, extent) = self.declarations.function_of(entry)?;
        let comment = doc_comment(self.source, entry, extent);
        let mut params = with_param_tags(derive::signature_of(function, &self.types)?, comment);
        // A type for the whole function gives its parameters theirs, and a pattern has no name for its `@param` to use.
        let is_typed = self.typed.contains(entry.name.as_str())
            || comment.split("@type").skip(1).any(|rest| rest.trim_start().starts_with('{'));
        for ((_, domain), pattern) in params.iter_mut().zip(function.params()?) {
            if is_typed || (comment.contains("@param") && !pattern.is_ident()) {
                domain.get_or_insert(Domain::Unread);
            }
        }
        Some(params)
    }

    pub fn carrier(&self, entry: &Entry) -> Carrier {
        let takes_more = derive::takes_more(&self.declarations, entry);
        Carrier { signature: self.get(entry), takes_more, needs_instance: self.needs_instance(entry) }
    }

    /// Whether the entry has a `this` parameter, or is a method of a class whose constructor has to be given something.
    fn needs_instance(&self, entry: &Entry) -> bool {
        if let (None, Some((parse::Function::Plain(function), _))) =
            (&entry.method, self.declarations.function_of(entry))
        {
            return function.this_param.is_some();
        }
        let class = self.declarations.function_of(&Entry { method: None, ..entry.clone() });
        let (Some((parse::Function::Class(class), _)), Some(method)) = (class, &entry.method) else { return false };
        let is_required = |param: &ParamOrTsParamProp| match param {
            ParamOrTsParamProp::TsParamProp(it) => it.param.as_ident().is_some_and(|name| !name.optional),
            ParamOrTsParamProp::Param(it) => {
                !it.pat.is_assign() && !it.pat.is_rest() && it.pat.as_ident().is_none_or(|name| !name.optional)
            }
        };
        let mut constructors = class.body.iter().filter_map(ClassMember::as_constructor).peekable();
        let inherits = constructors.peek().is_none() && class.super_class.is_some();
        method.is_static != Some(true) && (inherits || constructors.any(|it| it.params.iter().any(is_required)))
    }
}

/// The top-level functions that get their type from their variable, an assertion or an overload.
fn typed_as_a_whole(program: &Program) -> FxHashSet<&str> {
    let is_typed = |variable: &&VarDeclarator| {
        matches!(variable.init.as_deref(), Some(Expr::TsAs(_) | Expr::TsSatisfies(_)))
            || variable.name.as_ident().is_some_and(|name| name.type_ann.is_some())
    };
    let mut names = FxHashSet::default();
    for declaration in parse::module_syntax::items(program).filter_map(|item| item.declaration()) {
        match declaration {
            Decl::Fn(it) if it.function.body.is_none() => _ = names.insert(it.ident.sym.as_str()),
            Decl::Var(all) => {
                names.extend(all.decls.iter().filter(is_typed).filter_map(|it| Some(it.name.as_ident()?.sym.as_str())))
            }
            _ => {}
        }
    }
    names
}

fn doc_comment<'s>(source: &'s Source, entry: &Entry, extent: Range) -> &'s str {
    let start = if entry.method.is_some() { entry.range.start } else { extent.start };
    // Modifiers and line comments may come between the comment and the name.
    let mut before =
        source.text[..start as usize].trim_end_matches(|it: char| it.is_alphabetic() || it == ' ').trim_end();
    while let Some((above, _)) = before.rsplit_once('\n').filter(|(_, line)| line.trim_start().starts_with("//")) {
        before = above.trim_end();
    }
    before.strip_suffix("*/").and_then(|before| before.rsplit_once("/**")).map_or("", |parts| parts.1)
}

fn with_param_tags(mut params: Signature, comment: &str) -> Signature {
    for (name, written) in comment.split("@param").skip(1).filter_map(param_tag) {
        let own = params.iter_mut().find(|(own, _)| own == name.trim_start_matches('['));
        if let Some((_, domain @ (None | Some(Domain::Unread)))) = own.filter(|_| written != "*") {
            let mark = if name.starts_with('[') { "?" } else { "" };
            let typed = of_list(&format!("it{mark}: {}", written.replace(".<", "<")), "");
            *domain = typed.map_or(Some(Domain::Unread), |mut typed| typed.pop()?.1).or(domain.take());
        }
    }
    params
}

/// Reads a parameter list that is written in TypeScript. `types` declares the names that it uses.
pub fn of_list(list: &str, types: &str) -> Option<Signature> {
    let parsed = parse::parse(&Source::new("list.ts", format!("{types}\nfunction listed({list}) {{}}"))).ok()?;
    derive::signature_in(&parsed.program, &parse::find_entries(&parsed, &["listed".into()]).pop()?)
}

/// The name and the type in ` {number[]} prices …`. An optional name keeps its `[`.
fn param_tag(tag: &str) -> Option<(&str, &str)> {
    let tag = tag.trim_start();
    let length = parse::bracketed(tag).filter(|_| tag.starts_with('{'))?;
    let name = tag[length..].split_whitespace().next()?.split([']', '=']).next()?;
    Some((name, &tag[1..length - 1]))
}
