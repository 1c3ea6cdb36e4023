//! Parsing and name resolution.

use swc_common::{BytePos, GLOBALS, Globals, Mark, Spanned, SyntaxContext};
use swc_ecma_ast::{EsVersion, Program};
use swc_ecma_parser::{EsSyntax, Parser, StringInput, Syntax, TsSyntax};
use swc_ecma_transforms_base::resolver;
use swc_ecma_visit::VisitMutWith;

use crate::source::{Range, Source};

/// A syntax tree whose identifiers are bindings.
pub struct Parsed {
    pub program: Program,
    /// The context of identifiers that nothing in the file declares.
    pub unresolved: SyntaxContext,
}

#[derive(Debug)]
pub struct SyntaxError {
    pub range: Range,
    pub message: String,
}

/// A function, class or method that a spec speaks of.
#[derive(Clone, Debug)]
pub struct Entry {
    /// As reports print it: `sum`, `Solution.twoSum`.
    pub name: String,
    pub binding: EntryBinding,
    /// The method to call on a new instance of the bound class.
    pub method: Option<String>,
    /// The name where it is declared.
    pub range: Range,
}

#[derive(Clone, Debug)]
pub enum EntryBinding {
    /// A top-level declaration.
    Local(String),
    /// An export with no declaration of its own. `default` also stands for `module.exports`.
    Export(String),
}

/// swc reserves position 0, so the text starts at 1.
pub fn range_of(span: swc_common::Span) -> Range {
    Range { start: span.lo.0.saturating_sub(1), end: span.hi.0.saturating_sub(1) }
}

pub fn parse(source: &Source) -> Result<Parsed, SyntaxError> {
    let attempt = |syntax| {
        let input = StringInput::new(&source.text, BytePos(1), BytePos(1 + source.text.len() as u32));
        let mut parser = Parser::new_from(swc_ecma_parser::lexer::Lexer::new(syntax, EsVersion::latest(), input, None));
        let program = parser.parse_program()?;
        parser.take_errors().into_iter().next().map_or(Ok(program), Err)
    };
    let mut program = attempt(Syntax::Es(EsSyntax { jsx: true, ..Default::default() }))
        .or_else(|_| attempt(Syntax::Typescript(TsSyntax::default())))
        .map_err(|error| SyntaxError { range: range_of(error.span()), message: error.kind().msg().into_owned() })?;
    GLOBALS.set(&Globals::new(), || {
        let unresolved = Mark::new();
        program.visit_mut_with(&mut resolver(unresolved, Mark::new(), true));
        Ok(Parsed { program, unresolved: SyntaxContext::empty().apply_mark(unresolved) })
    })
}
