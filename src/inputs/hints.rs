//! The constants and regexes of a spec and its code, near which behaviour tends to change.

use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitWith};

use super::near_misses::{is_word, words};
use super::regex_strings::Pattern;
use crate::base::source::Source;
use crate::frontend::parse;
use crate::spec::{BoundSpec, Value};

/// How many of each kind are kept.
const MAX_HINTS: usize = 96;

#[derive(Default)]
pub struct Hints {
    pub numbers: Vec<f64>,
    pub strings: Vec<String>,
    pub patterns: Vec<Pattern>,
    /// Whether the spec's own code may look keys up in a plain object.
    pub spec_has_plain_table: bool,
    /// Whether an example has a string of several words.
    pub has_phrases: bool,
    /// The source and the flags of each regex.
    pub regexes: Vec<(String, String)>,
    has_lookup: bool,
    has_object: bool,
}

impl Hints {
    pub fn of<'t>(
        numbers: impl Iterator<Item = f64>,
        strings: impl Iterator<Item = &'t str>,
        regexes: Vec<(String, String)>,
    ) -> Self {
        let patterns = regexes.iter().map(|(source, _)| Pattern::new(source)).collect();
        Self {
            numbers: numbers.collect(),
            strings: strings.map(String::from).collect(),
            patterns,
            regexes,
            ..Self::default()
        }
    }

    /// `sources` are the candidates that are to face the inputs.
    pub fn gather(bound: &BoundSpec, sources: &[&Source]) -> Self {
        let mut hints = Self::default();
        bound.spec.conditions().flat_map(|js| parse::parse_expression(js)).for_each(|it| it.visit_with(&mut hints));
        let given = bound.reference.iter().map(|(source, _)| source).chain(&bound.prelude).map(|source| &**source);
        given.flat_map(parse::parse_unresolved).for_each(|program| program.visit_with(&mut hints));
        hints.spec_has_plain_table = hints.has_lookup && hints.has_object;
        sources.iter().copied().flat_map(parse::parse_unresolved).for_each(|program| program.visit_with(&mut hints));
        let arguments = bound.spec.examples.iter().flat_map(|example| &example.args);
        for js in arguments.filter(|js| js.starts_with(['[', '{', '"'])) {
            match Value::read(js) {
                Value::String(text) => hints.add_phrase(&text),
                other => hints.add_words(&other),
            }
        }
        hints
    }

    /// Takes the strings within a list or a record, which tend to be drawn from a vocabulary.
    fn add_words(&mut self, value: &Value) {
        match value {
            Value::String(text) if self.strings.len() < MAX_HINTS / 4 => self.add_text(text),
            Value::Array(items) => items.iter().for_each(|item| self.add_words(item)),
            Value::Object(fields) => fields.iter().for_each(|(_, item)| self.add_words(item)),
            _ => {}
        }
    }

    fn add_phrase(&mut self, text: &str) {
        if text.trim().contains(' ') {
            self.has_phrases = true;
            words(text).into_iter().filter(|it| is_word(it)).for_each(|word| self.add_words(&Value::String(word)));
        }
    }

    fn add_regex(&mut self, source: &str, flags: &str) {
        if keep(&mut self.regexes, (source.to_owned(), flags.to_owned())) {
            let pattern = Pattern::new(source);
            // A negated class names the characters that it leaves out.
            for class in pattern.classes() {
                let left_out: String = (' '..='~').filter(|it| !class.contains(it)).collect();
                self.add_text(if left_out.len() <= 12 { &left_out } else { "" });
            }
            self.patterns.push(pattern);
        }
    }

    /// `RegExp("…")`, with or without `new`.
    fn add_built_regex(&mut self, callee: &Expr, args: &[ExprOrSpread]) {
        let text = |at: usize| args.get(at)?.expr.as_lit()?.as_str()?.value.as_str();
        if let Some(source) = text(0).filter(|_| callee.is_ident_ref_to("RegExp")) {
            self.add_regex(source, text(1).unwrap_or_default());
        }
    }

    fn add_text(&mut self, text: &str) {
        if !text.is_empty() && text.len() <= 64 {
            keep(&mut self.strings, text.to_owned());
        }
    }
}

fn keep<T: PartialEq>(list: &mut Vec<T>, item: T) -> bool {
    let is_new = list.len() < MAX_HINTS && !list.contains(&item);
    list.extend(is_new.then_some(item));
    is_new
}

/// The value of arithmetic on literals, such as `2 ** 31` or `60 * 1000`.
fn folded(expression: &Expr) -> Option<f64> {
    match expression.unwrap_parens() {
        Expr::Lit(Lit::Num(number)) => Some(number.value),
        Expr::Bin(both) => fold(both),
        _ => None,
    }
}

fn fold(both: &BinExpr) -> Option<f64> {
    let (right, left) = (folded(&both.right)?, folded(&both.left)?);
    match both.op {
        BinaryOp::Mul => Some(left * right),
        BinaryOp::Exp => Some(left.powf(right)),
        BinaryOp::LShift => Some(left * right.exp2()),
        BinaryOp::Add => Some(left + right),
        BinaryOp::Sub => Some(left - right),
        _ => None,
    }
}

impl Visit for Hints {
    fn visit_lit(&mut self, literal: &Lit) {
        match literal {
            Lit::Num(number) if number.value.is_finite() => drop(keep(&mut self.numbers, number.value)),
            Lit::Str(text) => text.value.as_str().into_iter().for_each(|text| self.add_text(text)),
            Lit::Regex(regex) => self.add_regex(&regex.exp, &regex.flags),
            _ => {}
        }
    }

    /// A replacement that comes from the input may hold a pattern, which `replace` then expands.
    fn visit_call_expr(&mut self, call: &CallExpr) {
        let method = call.callee.as_expr().and_then(|callee| callee.as_member()?.prop.as_ident());
        let is_computed = |it: &Expr| !matches!(it.unwrap_parens(), Expr::Lit(_) | Expr::Arrow(_) | Expr::Fn(_));
        if method.is_some_and(|name| matches!(&*name.sym, "replace" | "replaceAll"))
            && call.args.get(1).is_some_and(|replacement| is_computed(&replacement.expr))
        {
            ["$$", "$&"].into_iter().for_each(|pattern| self.add_text(pattern));
        }
        call.callee.as_expr().into_iter().for_each(|callee| self.add_built_regex(callee, &call.args));
        call.visit_children_with(self);
    }

    fn visit_new_expr(&mut self, new: &NewExpr) {
        self.add_built_regex(&new.callee, new.args.as_deref().unwrap_or_default());
        new.visit_children_with(self);
    }

    fn visit_ident(&mut self, name: &Ident) {
        if name.sym == "URLSearchParams" {
            ["a=1&a=2", "a=b+c%20d=e"].into_iter().for_each(|query| self.add_text(query));
        }
    }

    fn visit_tpl_element(&mut self, part: &TplElement) {
        self.add_text(&part.raw);
    }

    fn visit_object_lit(&mut self, object: &ObjectLit) {
        self.has_object = true;
        object.visit_children_with(self);
    }

    fn visit_computed_prop_name(&mut self, key: &ComputedPropName) {
        self.has_lookup = true;
        key.visit_children_with(self);
    }

    fn visit_bin_expr(&mut self, both: &BinExpr) {
        self.has_lookup |= both.op == BinaryOp::In;
        if let Some(number) = fold(both).filter(|number| number.is_finite()) {
            keep(&mut self.numbers, number);
        }
        both.visit_children_with(self);
    }
}
