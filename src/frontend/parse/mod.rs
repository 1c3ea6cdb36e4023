//! Parsing and name resolution.

mod banner;
mod comments;
mod declarations;
mod early_errors;
mod entry;
mod fence;
pub mod module_syntax;
mod nesting;
mod slice;
mod top_level;

use std::sync::Arc;

use swc_common::comments::{Comments, SingleThreadedComments};
use swc_common::{BytePos, GLOBALS, Globals, Mark, Spanned, SyntaxContext};
use swc_ecma_ast::{EsVersion, Expr, ModuleItem, Program, Stmt};
use swc_ecma_parser::error::{Error, SyntaxError as ErrorKind};
use swc_ecma_parser::lexer::Lexer;
use swc_ecma_parser::{EsSyntax, Parser, StringInput, Syntax, TsSyntax};
use swc_ecma_transforms_base::resolver;
use swc_ecma_visit::VisitMutWith;

pub use banner::banners;
pub use comments::{Commented, parse_commented};
pub use declarations::{Declarations, Definition};
pub use early_errors::each_binding;
pub use entry::{Pattern, declarations, default_entry, find_entries, function_names, function_of, top_level_names};
pub use fence::reads_fence_as_templates;
pub use slice::Statements;
pub use top_level::Function;

use crate::base::source::{Range, Source};

pub const MAX_SOURCE_BYTES: usize = 16 << 20;
/// The name of an entry that is a whole file.
pub const WHOLE_FILE: &str = "*";

/// A syntax tree whose identifiers are bindings.
pub struct Parsed {
    pub program: Program,
    pub is_typescript: bool,
    /// The context of identifiers that nothing in the file declares.
    pub unresolved: SyntaxContext,
    /// The context of those that are declared at the top level.
    pub top_level: SyntaxContext,
}

#[derive(Debug)]
pub struct SyntaxError {
    pub range: Range,
    pub message: String,
    /// Whether the text is past what bbcheck reads, and so may well be valid.
    pub is_limit: bool,
}

/// A function, class or method that a spec speaks of.
#[derive(Clone, Debug)]
pub struct Entry {
    /// As reports print it: `sum`, `Solution.twoSum`.
    pub name: String,
    pub binding: EntryBinding,
    /// The method to call on the bound class, or on a new instance of it.
    pub method: Option<Method>,
    /// The name where it is declared.
    pub range: Range,
    /// The function or class that is written there, if one is.
    pub code: Option<Range>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Method {
    pub name: String,
    /// Not known unless the class's own body declares it.
    pub is_static: Option<bool>,
}

impl Entry {
    /// For an entry that is known by its name alone.
    pub fn named(name: &str, binding: EntryBinding, range: Range) -> Self {
        Self { name: name.to_owned(), binding, method: None, range, code: None }
    }

    /// A file as a whole, which only tests can speak of. `first` is where its code starts.
    pub fn whole_file(first: Range) -> Self {
        Self::named(WHOLE_FILE, EntryBinding::Export(WHOLE_FILE.into()), first)
    }

    pub fn is_whole_file(&self) -> bool {
        self.name == WHOLE_FILE
    }

    /// The pattern that matches its name and no other.
    pub fn pattern(&self) -> String {
        globset::escape(&self.name)
    }

    /// What tells it from the other entries of its file, by whatever name it was found.
    pub fn identity(&self) -> (Range, Option<Method>) {
        (self.range, self.method.clone())
    }
}

impl Method {
    pub fn undeclared(name: &str) -> Self {
        Self { name: name.to_owned(), is_static: None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum EntryBinding {
    /// A top-level declaration.
    Local(String),
    /// An export with no declaration of its own. `default` also stands for `module.exports`.
    Export(String),
    /// `module.exports.default`.
    DefaultProperty,
}

/// swc reserves position 0, so the text starts at 1.
pub fn range_of(span: swc_common::Span) -> Range {
    Range { start: span.lo.0.saturating_sub(1), end: span.hi.0.saturating_sub(1) }
}

/// Call this on a thread of `threads::run`: the limits on nesting are set for those stacks.
pub fn parse(source: &Source) -> Result<Parsed, SyntaxError> {
    parse_in_any_dialect(source, None).map(|(program, is_typescript)| resolve(program, is_typescript))
}

pub fn resolve(mut program: Program, is_typescript: bool) -> Parsed {
    GLOBALS.set(&Globals::new(), || {
        let marks = [Mark::new(), Mark::new()];
        program.visit_mut_with(&mut resolver(marks[0], marks[1], true));
        let [unresolved, top_level] = marks.map(|mark| SyntaxContext::empty().apply_mark(mark));
        Parsed { program, is_typescript, unresolved, top_level }
    })
}

/// The tree before names are resolved.
pub fn parse_unresolved(source: &Source) -> Result<Program, SyntaxError> {
    parse_in_any_dialect(source, None).map(|(program, _)| program)
}

/// The tree, and whether it had to be read as TypeScript.
fn parse_in_any_dialect(
    source: &Source,
    comments: Option<&SingleThreadedComments>,
) -> Result<(Program, bool), SyntaxError> {
    if source.text.len() > MAX_SOURCE_BYTES {
        let message = format!("the file is larger than {} MB", MAX_SOURCE_BYTES >> 20);
        return Err(SyntaxError { range: Range::default(), message, is_limit: true });
    }
    nesting::scan(&source.text, ![".ts", ".mts", ".cts"].iter().any(|suffix| source.path.ends_with(suffix)))?;
    let mut furthest: Option<SyntaxError> = None;
    for syntax in dialects(&source.path) {
        // What one dialect takes for a comment may be JSX text to the next.
        comments.map(SingleThreadedComments::borrow_all_mut).into_iter().for_each(|(mut leading, mut trailing)| {
            leading.clear();
            trailing.clear();
        });
        match attempt(source, syntax, comments.map(|store| store as &dyn Comments)) {
            Ok(program) => return Ok((early_errors::check(program)?, syntax.typescript())),
            // The dialect that got furthest is the likeliest to be the one that was meant.
            Err(error) if furthest.as_ref().is_none_or(|best| error.range.start > best.range.start) => {
                furthest = Some(error);
            }
            Err(_) => {}
        }
    }
    Err(furthest.expect("every path has a dialect"))
}

/// Reads `text` as one expression. Ranges in the tree are one byte ahead of the text.
pub fn parse_expression(text: &str) -> Result<Expr, SyntaxError> {
    let invalid = |message: &str| SyntaxError { range: Range::default(), message: message.into(), is_limit: false };
    let program = parse_unresolved(&Source::new("", format!("({text}\n)")))?;
    match sole_expression(&program) {
        Some(Expr::Paren(inner)) => Ok((*inner.expr).clone()),
        _ => Err(invalid("this is more than one expression")),
    }
}

/// The expression that a program consists of, if it holds nothing else.
pub fn sole_expression(program: &Program) -> Option<&Expr> {
    match program {
        Program::Script(script) => match script.body.as_slice() {
            [Stmt::Expr(statement)] => Some(&statement.expr),
            _ => None,
        },
        Program::Module(module) => match module.body.as_slice() {
            [ModuleItem::Stmt(Stmt::Expr(statement))] => Some(&statement.expr),
            _ => None,
        },
    }
}

/// `source` with `prefix` put before it. Its places still point to where they did.
pub fn prefixed(source: &Arc<Source>, prefix: &str) -> Arc<Source> {
    Source::embedded(source, format!("{prefix}{}", source.text), vec![(prefix.len() as u32, 0)])
}

/// Whether text that need not parse could hold an entry that the patterns name. Without patterns, any could.
pub fn may_declare(patterns: &[String], text: &str) -> bool {
    patterns.is_empty() || patterns.iter().any(|pattern| Pattern(pattern).is_mentioned(text))
}

/// The length of the quoted or bracketed piece that `text` starts with, if it is closed.
pub fn bracketed(text: &str) -> Option<usize> {
    let (mut depth, mut quote, mut is_escaped) = (0_usize, None, false);
    for (at, character) in text.char_indices() {
        match (quote, character) {
            _ if std::mem::take(&mut is_escaped) => {}
            (Some(_), '\\') => is_escaped = true,
            (Some(open), _) => quote = quote.filter(|_| character != open),
            (None, '"' | '\'' | '`') => quote = Some(character),
            (None, '(' | '[' | '{') => depth += 1,
            (None, ')' | ']' | '}') => depth = depth.checked_sub(1)?,
            _ if depth == 0 => return None,
            _ => {}
        }
        if depth == 0 && quote.is_none() {
            return Some(at + 1);
        }
    }
    None
}

/// JavaScript comes first unless the name says otherwise, because TypeScript reads `f(a<b,c>(d))` differently.
fn dialects(path: &str) -> Vec<Syntax> {
    let script = Syntax::Es(EsSyntax {
        jsx: true,
        decorators: true,
        import_attributes: true,
        explicit_resource_management: true,
        auto_accessors: true,
        ..EsSyntax::default()
    });
    let dts = [".d.ts", ".d.mts", ".d.cts"].iter().any(|suffix| path.ends_with(suffix));
    let typed = |tsx| Syntax::Typescript(TsSyntax { tsx, dts, decorators: true, ..TsSyntax::default() });
    match path.rsplit('.').next() {
        Some("ts" | "mts" | "cts") => vec![typed(false)],
        Some("tsx") => vec![typed(true)],
        _ => vec![script, typed(false), typed(true)],
    }
}

fn attempt(source: &Source, syntax: Syntax, comments: Option<&dyn Comments>) -> Result<Program, SyntaxError> {
    let text = &source.text;
    let input = StringInput::new(text, BytePos(1), BytePos(1 + text.len() as u32));
    let mut parser = Parser::new_from(Lexer::new(syntax, EsVersion::latest(), input, comments));
    let result =
        if source.path.ends_with(".mjs") { parser.parse_module().map(Program::Module) } else { parser.parse_program() };
    // Node runs a CommonJS file as the body of a function.
    let may_return =
        matches!(result, Ok(Program::Script(_))) && [".js", ".cjs"].iter().any(|it| source.path.ends_with(it));
    let is_allowed = |error: &Error| may_return && matches!(error.kind(), ErrorKind::ReturnNotAllowed);
    // The parser recovers from some errors, and then returns a tree all the same.
    let error = match (result, parser.take_errors().into_iter().find(|error| !is_allowed(error))) {
        (Ok(program), None) => return Ok(program),
        (Err(error), _) | (_, Some(error)) => error,
    };
    let Range { start, end } = range_of(error.span());
    let last = text.trim_end().len();
    let range = if start as usize >= last {
        Range::new(text.floor_char_boundary(last.saturating_sub(1)), last)
    } else {
        Range { start, end }
    };
    // Sloppy code may have `if (test) function name() {}`.
    let is_legacy = matches!(error.kind(), ErrorKind::DeclNotAllowed) && text[start as usize..].starts_with("function");
    let message =
        if is_legacy { "a function is declared without a block around it".into() } else { error.kind().msg() };
    Err(SyntaxError { range, message: message.into_owned(), is_limit: is_legacy })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outcome(path: &str, text: &str) -> Option<bool> {
        crate::base::threads::run(|| parse(&Source::new(path, text)).err().map(|error| error.is_limit))
    }

    #[test]
    fn valid_programs_parse() {
        for text in [
            "function f(a: number): number { return <number>a; }",
            "const view = <p>{1}</p>;",
            "switch (a) { case (b): c => d }",
            "#!/usr/bin/env node\r\nwith (a) { b = 010; }",
            "var a; var a; function f() {} function f() {} { let a; } ({ a = 1 } = {}); ({ a = 1 }) => a;",
            "export function f(a: 1): 1; export function f(a) { return /[\\ud800-\\udbff\\udc00-\\udfff]{/; }",
        ] {
            assert_eq!(outcome("a.js", text), None, "{text}");
        }
        assert_eq!(outcome("a.js", &"a = f(b) + 1\n".repeat(20_000)), None);
    }

    #[test]
    fn errors_that_the_parser_lets_through_are_found() {
        for text in
            ["{", "const a;", "break;", "let a; let a;", "let a; var a;", "/(/", "x = { a = 1 }", "(a) => { let a; }"]
        {
            assert_eq!(outcome("a.js", text), Some(false), "{text}");
        }
    }

    #[test]
    fn deep_nesting_of_each_kind_is_refused() {
        for piece in [
            "(",
            "[",
            "{",
            "a=>",
            "!",
            "a+",
            "a.",
            "a=",
            "a?b:",
            "if(a)\n",
            "new\n",
            "`${",
            "a:",
            "f().",
            "A<B,",
            "<a>x y, z",
            "if(a)b;else ",
        ] {
            assert_eq!(outcome("a.js", &(piece.repeat(200_000) + "a")), Some(true), "{piece}");
        }
    }

    #[test]
    fn what_would_fill_memory_is_refused() {
        assert_eq!(outcome("a.js", &format!("x = {}A{}", "class extends ".repeat(500), " {}".repeat(500))), Some(true));
        assert_eq!(outcome("a.js", &";".repeat(5_000_000)), Some(true));
    }

    #[test]
    fn nesting_within_the_limit_is_read() {
        assert_eq!(outcome("a.js", &format!("{}a{}", "(".repeat(1500), ")".repeat(1500))), None);
    }
}
