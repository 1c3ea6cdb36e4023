//! What callers of an export rely on, and which changes to it break them.

use std::collections::BTreeSet;

use swc_common::Spanned;
use swc_ecma_ast::{Accessibility, ClassMember, Expr, Pat, TsTypeAnn};

use super::Declaration;
use crate::base::source::Source;
use crate::frontend::parse::{self, Entry, EntryBinding, Function, range_of};

#[derive(Default)]
pub struct Signature {
    /// "a function", "an async function", "a class" and so on.
    pub kind: &'static str,
    pub params: Vec<Param>,
    result: Option<String>,
    /// A class's constructor and public methods.
    methods: Vec<(String, Signature)>,
}

pub struct Param {
    /// `None` for a pattern.
    pub name: Option<String>,
    pub is_required: bool,
    pub is_rest: bool,
    pub annotation: Option<String>,
    /// The default value, if it is a literal.
    pub default: Option<String>,
}

impl Declaration {
    /// How to call it, if it is a function or a class.
    pub fn entry(&self) -> Option<Entry> {
        let exported = self.name.strip_prefix("exports.");
        let binding =
            exported.map_or(EntryBinding::Local(self.name.clone()), |name| EntryBinding::Export(name.to_owned()));
        let property = (exported == Some(parse::module_syntax::DEFAULT)).then_some(EntryBinding::DefaultProperty);
        let entry = |binding| Entry::named(exported.unwrap_or(&self.name), binding, self.range);
        let mut entries = [binding].into_iter().chain(property).map(entry);
        entries.find(|entry| parse::function_of(&self.file.parsed.program, entry).is_some())
    }

    pub fn signature(&self) -> Option<Signature> {
        Signature::of(parse::function_of(&self.file.parsed.program, &self.entry()?)?.0, &self.file.source)
    }
}

fn annotated(annotation: &Option<Box<TsTypeAnn>>, source: &Source) -> Option<String> {
    Some(source.slice(range_of(annotation.as_ref()?.type_ann.span())).to_owned())
}

impl Param {
    fn of(param: &Pat, source: &Source) -> Self {
        let (pattern, default) = param.as_assign().map_or((param, None), |it| (&*it.left, Some(&*it.right)));
        let (annotation, is_optional) = match pattern {
            Pat::Ident(name) => (&name.type_ann, name.optional),
            Pat::Array(array) => (&array.type_ann, array.optional),
            Pat::Object(object) => (&object.type_ann, object.optional),
            Pat::Rest(rest) => (&rest.type_ann, true),
            _ => (&None, false),
        };
        let literal = default.filter(|value| matches!(value, Expr::Lit(_) | Expr::Unary(_)));
        Self {
            name: pattern.as_rest().map_or(pattern, |rest| &rest.arg).as_ident().map(|name| name.sym.to_string()),
            is_required: !is_optional && default.is_none(),
            is_rest: pattern.is_rest(),
            annotation: annotated(annotation, source),
            default: literal.map(|value| crate::spec::Value::read(source.slice(range_of(value.span()))).to_string()),
        }
    }
}

/// The members of a union of built-in types. A named type may be another's alias, so it gives `None`.
fn members(annotation: &Option<String>) -> Option<BTreeSet<String>> {
    const BUILT_IN: [&str; 10] =
        ["number", "string", "boolean", "bigint", "null", "undefined", "void", "Promise", "Set", "Map"];
    let text: String = annotation.as_ref()?.replace("readonly ", "").split_whitespace().collect();
    let member = |text: &str| {
        let item =
            text.strip_prefix("Array<").or(text.strip_prefix("ReadonlyArray<")).and_then(|it| it.strip_suffix('>'));
        let text = item.map_or(text.to_owned(), |item| format!("{item}[]"));
        let mut words = text.split(['[', ']', '<', '>', ',']).filter(|word| !word.is_empty());
        (text.matches('<').count() == text.matches('>').count() && words.all(|word| BUILT_IN.contains(&word)))
            .then_some(text.clone())
    };
    text.split('|').filter(|text| !text.is_empty()).map(member).collect()
}

/// Whether `wide` is known to leave out something that `narrow` has.
fn leaves_out(wide: &Option<String>, narrow: &Option<String>) -> bool {
    members(wide).zip(members(narrow)).is_some_and(|(wide, narrow)| !wide.is_superset(&narrow))
}

impl Signature {
    fn of(function: Function, source: &Source) -> Option<Self> {
        let params = |patterns: Vec<&Pat>| patterns.into_iter().map(|param| Param::of(param, source)).collect();
        let (is_async, is_generator, result) = match function {
            Function::Plain(plain) => (plain.is_async, plain.is_generator, &plain.return_type),
            Function::Arrow(arrow) => (arrow.is_async, false, &arrow.return_type),
            Function::Computed => return None,
            Function::Class(class) => {
                let method = |member: &ClassMember| match member {
                    ClassMember::Method(method) if method.accessibility != Some(Accessibility::Private) => {
                        let name = method.key.as_ident().filter(|name| !name.sym.starts_with('_'))?;
                        Some((name.sym.to_string(), Self::of(Function::Plain(&method.function), source)?))
                    }
                    ClassMember::ClassProp(field) if field.accessibility != Some(Accessibility::Private) => {
                        let arrow = Function::Arrow(field.value.as_ref()?.as_arrow()?);
                        Some((field.key.as_ident()?.sym.to_string(), Self::of(arrow, source)?))
                    }
                    _ => None,
                };
                let mut own = class.body.iter().filter_map(ClassMember::as_constructor).map(|it| &it.params);
                let plain: Option<Vec<&Pat>> =
                    own.next_back().into_iter().flatten().map(|it| Some(&it.as_param()?.pat)).collect();
                // What is inherited, or declared as a property, is not seen here.
                let plain = plain.filter(|_| class.super_class.is_none())?;
                let methods = class.body.iter().filter_map(method).collect();
                return Some(Self { kind: "a class", params: params(plain), result: None, methods });
            }
        };
        let kinds = ["a function", "an async function", "a generator", "an async generator"];
        let kind = kinds[usize::from(is_async) + 2 * usize::from(is_generator)];
        Some(Self { kind, params: params(function.params()?), result: annotated(result, source), methods: Vec::new() })
    }

    /// Whether a plain call gives all that it has to give.
    pub fn is_function(&self) -> bool {
        self.kind.ends_with("function")
    }

    /// How the change to `new` breaks a caller, as the end of a sentence about the export.
    pub fn breakage(&self, new: &Self) -> Option<String> {
        if self.kind != new.kind {
            return Some(format!("was {} and is {}", self.kind, new.kind));
        }
        let title = |at: usize, param: &Param| {
            param.name.as_ref().map_or(format!("parameter {}", at + 1), |name| format!("`{name}`"))
        };
        let is_variadic = |it: &Self| it.params.iter().any(|param| param.is_rest);
        for (at, param) in new.params.iter().enumerate() {
            let (old, name) = (self.params.get(at), title(at, param));
            let was_at = self.params.iter().position(|old| old.name.is_some() && old.name == param.name);
            match old {
                _ if param.is_required && !old.is_some_and(|old| old.is_required) => {
                    return Some(format!("now requires {name}"));
                }
                Some(old) if was_at.is_some_and(|was| was != at) && new.params.iter().any(|it| it.name == old.name) => {
                    return Some(format!("takes {name} in another position"));
                }
                Some(old) if leaves_out(&param.annotation, &old.annotation) => {
                    return Some(format!("accepts less for {name}"));
                }
                Some(old) if old.default.is_some() && param.default.is_some() && old.default != param.default => {
                    return Some(format!("has another default for {name}"));
                }
                _ => {}
            }
        }
        if let Some(dropped) = self.params.get(new.params.len()).filter(|_| !is_variadic(new)) {
            return Some(format!("no longer takes {}", title(new.params.len(), dropped)));
        }
        if leaves_out(&self.result, &new.result) {
            return Some(format!("may now return `{}`", new.result.as_deref().unwrap_or_default()));
        }
        self.methods.iter().find_map(|(name, old)| {
            let mut namesakes = new.methods.iter().filter(|(other, _)| other == name).map(|(_, it)| old.breakage(it));
            match namesakes.clone().next() {
                None => Some(format!("lacks the method `{name}`")),
                Some(first) => first
                    .filter(|_| namesakes.all(|it| it.is_some()))
                    .map(|how| format!("has a method `{name}` that {how}")),
            }
        })
    }
}
