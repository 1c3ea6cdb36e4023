//! The parameters of a function as its author declared them, in annotations or in JSDoc.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use swc_ecma_ast::TsKeywordTypeKind::{TsAnyKeyword, TsUnknownKeyword};
use swc_ecma_ast::{ClassMember, Decl, Expr, ParamOrTsParamProp, Pat, Program, TsType, TsTypeParamDecl, VarDeclarator};

use super::types::{self, Generic, Scope, Typed, jsdoc};
use super::{Domain, derive};
use crate::base::source::{Loader, NoImports, Range, Source};
use crate::frontend::parse::{self, Declarations, Entry, Function};

/// The name of each parameter, and its type if it has one.
pub type Signature = Vec<(String, Option<Typed>)>;

/// What a tag takes from the function that carries it.
pub struct Carrier<'a> {
    /// It stands in for `params`.
    pub signature: Option<Signature>,
    /// The signature leaves some arguments out.
    pub takes_more: bool,
    pub needs_instance: bool,
    pub types: &'a Scope<'a>,
}

/// Reads the signatures of one file.
pub struct Signatures<'a> {
    source: &'a Source,
    pub declarations: Declarations<'a>,
    types: Scope<'a>,
    typed: FxHashSet<&'a str>,
}

impl<'a> Signatures<'a> {
    pub fn of(source: &'a Arc<Source>, program: &'a Program, loader: &'a dyn Loader) -> Self {
        Self {
            source,
            declarations: Declarations::of(program),
            types: Scope::of(source, program, loader),
            typed: typed_as_a_whole(program),
        }
    }

    /// By annotations alone. `None` if the entry has no parameter list, as a class has not.
    pub fn annotated(&self, entry: &Entry) -> Option<Signature> {
        let (function, _) = self.declarations.function_of(entry)?;
        let class = self.declarations.function_of(&Entry { method: None, ..entry.clone() });
        let around = class.filter(|_| entry.method.is_some()).map(|(class, _)| class);
        let declared = around.into_iter().chain([function]).filter_map(type_params).flat_map(|it| &it.params);
        let generics: Vec<Generic> = declared.map(|it| (it.name.sym.clone(), it.constraint.clone())).collect();
        let describe = |(index, param): (usize, &Pat)| {
            let pattern = param.as_assign().map_or(param, |with_default| &with_default.left);
            let (name, annotation, optional) = match pattern {
                Pat::Ident(name) => (Some(name.sym.to_string()), &name.type_ann, name.optional),
                Pat::Array(array) => (None, &array.type_ann, array.optional),
                Pat::Object(object) => (None, &object.type_ann, object.optional),
                _ => (None, &None, false),
            };
            let typed = match annotation {
                Some(it) => self.read(&it.type_ann, &generics, optional),
                // Its type is that of its default value.
                None => param.is_assign().then(|| Domain::Unread.into()),
            };
            (name.unwrap_or_else(|| format!("arg{index}")), typed)
        };
        Some(function.params()?.into_iter().take_while(|param| !param.is_rest()).enumerate().map(describe).collect())
    }

    /// `None` for a type that allows anything.
    fn read(&self, written: &TsType, generics: &[Generic], is_optional: bool) -> Option<Typed> {
        if types::is_keyword(written, TsAnyKeyword) || types::is_keyword(written, TsUnknownKeyword) {
            return None;
        }
        // The analyses learn more from the annotation itself than from a domain with gaps.
        let typed = Some(self.types.read(written, generics).0).filter(Typed::is_read).unwrap_or(Domain::Unread.into());
        Some(if is_optional { typed.or_undefined() } else { typed })
    }

    /// By annotations and JSDoc.
    pub fn get(&self, entry: &Entry) -> Option<Signature> {
        let (function, extent) = self.declarations.function_of(entry)?;
        let (mut params, tags) = (self.annotated(entry)?, jsdoc::tags(doc_comment(self.source, entry, extent)));
        let generic = |(name, constraint): (String, Option<String>)| {
            Some((name.into(), constraint.map(|it| types::parse(&it)).transpose().ok()?))
        };
        let generics: Vec<Generic> = jsdoc::templates(&tags).into_iter().filter_map(generic).collect();
        for (tag, written) in tags.iter().filter(|it| it.is_param()).filter_map(|it| Some((it, it.written.as_ref()?))) {
            let is_open = |typed: &Option<Typed>| typed.as_ref().is_none_or(|it| it.likely == Domain::Unread);
            if let Some((_, typed)) = params.iter_mut().find(|(name, typed)| *name == tag.name && is_open(typed)) {
                // Tags such as `@param {number} options.limit` add to its type.
                let has_parts =
                    tags.iter().any(|it| it.name.strip_prefix(&tag.name).is_some_and(|it| it.starts_with(['.', '['])));
                *typed = match types::parse(written).ok().filter(|_| !has_parts) {
                    Some(written) => self.read(&written, &generics, tag.is_optional).or(typed.take()),
                    None => Some(Domain::Unread.into()),
                };
            }
        }
        // A type for the whole function gives its parameters theirs, and a pattern has no name for its `@param` to use.
        let is_typed =
            self.typed.contains(entry.name.as_str()) || tags.iter().any(|it| it.word == "type" && it.written.is_some());
        for ((_, typed), pattern) in params.iter_mut().zip(function.params()?) {
            if is_typed || (tags.iter().any(jsdoc::Tag::is_param) && !pattern.is_ident()) {
                typed.get_or_insert(Domain::Unread.into());
            }
        }
        Some(params)
    }

    pub fn carrier(&self, entry: &Entry) -> Carrier<'_> {
        let (mut signature, takes_more) = (self.get(entry), derive::takes_more(&self.declarations, entry));
        let patterns = self.declarations.function_of(entry).and_then(|(function, _)| function.params());
        // A call may leave it out, and then the default runs.
        for ((_, typed), _) in
            signature.iter_mut().flatten().zip(patterns.iter().flatten()).filter(|it| it.1.is_assign())
        {
            *typed = typed.take().map(Typed::or_undefined);
        }
        Carrier { signature, takes_more, needs_instance: self.needs_instance(entry), types: &self.types }
    }

    /// Whether the entry has a `this` parameter, or is a method of a class whose constructor has to be given something.
    fn needs_instance(&self, entry: &Entry) -> bool {
        if let (None, Some((Function::Plain(function), _))) = (&entry.method, self.declarations.function_of(entry)) {
            return function.this_param.is_some();
        }
        let class = self.declarations.function_of(&Entry { method: None, ..entry.clone() });
        let (Some((Function::Class(class), _)), Some(method)) = (class, &entry.method) else { return false };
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

fn type_params(function: Function<'_>) -> Option<&TsTypeParamDecl> {
    match function {
        Function::Plain(it) => it.type_params.as_deref(),
        Function::Arrow(it) => it.type_params.as_deref(),
        Function::Class(it) => it.type_params.as_deref(),
        _ => None,
    }
}

/// Reads a parameter list that is written in TypeScript. `types` declares the names that it uses.
pub fn of_list(list: &str, types: &str) -> Option<Signature> {
    let source = Source::new("list.ts", format!("{types}\nfunction listed({list}) {{}}"));
    let parsed = parse::parse(&source).ok()?;
    Signatures::of(&source, &parsed.program, &NoImports)
        .annotated(&parse::find_entries(&parsed, &["listed".into()]).pop()?)
}
