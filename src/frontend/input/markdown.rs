//! The program within an answer that was pasted as Markdown.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use swc_atoms::Atom;

use super::versions::{self, Piece};
use crate::base::markdown::{self, FENCES, Fenced, is_fence};
use crate::base::source::{Range, Source};
use crate::frontend::parse::{self, Pattern};

struct Block {
    /// Its lines, without what a list or a quotation puts before them.
    lines: Vec<Range>,
    /// Its fence names JavaScript or TypeScript, rather than no language.
    is_tagged: bool,
}

impl Block {
    fn range(&self) -> Range {
        Range { start: self.lines[0].start, end: self.lines[self.lines.len() - 1].end }
    }
}

/// The code alone, if the text is Markdown with fenced blocks. Of several versions of a function, it has the last.
pub fn without_fences(source: &Arc<Source>) -> Arc<Source> {
    let text = &source.text;
    // Valid code may hold a fence too, in a comment or a template.
    let is_code = || match parse::parse_unresolved(source) {
        Ok(program) => !parse::reads_fence_as_templates(&program),
        Err(error) => error.is_limit,
    };
    if FENCES.iter().all(|fence| memchr::memmem::find(text.as_bytes(), fence.as_bytes()).is_none())
        || !text.lines().any(is_fence)
        || (!is_fence(text) && is_code())
    {
        return source.clone();
    }
    code_of(source, &[])
}

/// The same code, unless it was chosen among several versions. Then the choice is made again, for these entries.
pub fn for_entries(code: &Arc<Source>, patterns: &[String]) -> Arc<Source> {
    code.choice().filter(|_| !patterns.is_empty()).map_or(code.clone(), |(answer, _)| code_of(answer, patterns))
}

fn code_of(answer: &Arc<Source>, patterns: &[String]) -> Arc<Source> {
    let blocks = blocks(&answer.text);
    let code = answer.keeping(&blocks.iter().flat_map(|block| &block.lines).copied().collect::<Vec<_>>());
    if blocks.len() <= 1 {
        return if blocks.is_empty() { answer.clone() } else { code };
    }
    let pieces = program_pieces(&code, &blocks);
    let is_complete = |range: Range| pieces.iter().any(|piece| piece.parses && piece.range.contains(range));
    if let Some(chosen) = last_versions(&code, &pieces, patterns) {
        let kept = versions::assemble(&pieces, &chosen);
        return Source::chosen(answer, versions::excerpt(&code.text, &kept, is_complete), kept);
    }
    let kept: Vec<Range> = pieces.iter().map(|piece| piece.range).collect();
    if kept.is_empty() {
        code
    } else {
        Source::embedded(answer, versions::excerpt(&code.text, &kept, is_complete), vec![(0, 0)])
    }
}

/// The blocks that may be code.
fn blocks(text: &str) -> Vec<Block> {
    // To Markdown, a tag such as `<answer>` starts HTML, in which a fence is none. Only places are taken from the copy.
    let plain = text.replace('<', "x");
    let unindented = |line: &str| {
        let (fence, end) = (line.trim(), &line[line.trim_end().len()..]);
        if is_fence(line) {
            format!("{fence}{}{end}", " ".repeat(line.len() - fence.len() - end.len()))
        } else {
            line.to_owned()
        }
    };
    let mut blocks = fenced(&plain);
    if blocks.is_empty() {
        // Nor is a fence one if the whole answer is indented.
        blocks = fenced(&plain.split_inclusive('\n').map(unindented).collect::<String>());
    }
    blocks
        .retain(|block| block.lines.iter().any(|line| !text[line.start as usize..line.end as usize].trim().is_empty()));
    blocks
}

fn fenced(text: &str) -> Vec<Block> {
    let block = |Fenced { language, lines, .. }| {
        let is_tagged = matches!(&*language, "javascript" | "typescript" | "node")
            || super::SOURCE_EXTENSIONS.contains(&&*language);
        (is_tagged || language.is_empty()).then_some(Block { lines, is_tagged })
    };
    markdown::fenced(text).into_iter().filter_map(block).collect()
}

/// The blocks without those that only show the program's output, an excerpt or how to import it.
fn program_pieces(code: &Source, blocks: &[Block]) -> Vec<Piece> {
    let pieces: Vec<(bool, Piece)> = blocks.iter().map(|it| (it.is_tagged, Piece::read(code, it.range()))).collect();
    let tagged = || pieces.iter().filter(|(is_tagged, _)| *is_tagged).map(|(_, piece)| piece);
    let in_tagged: FxHashSet<Atom> = tagged().filter(|piece| piece.parses).flat_map(Piece::declared).cloned().collect();
    let (has_tagged, mut declared, mut kept) = (tagged().next().is_some(), FxHashSet::default(), Vec::new());
    for (is_tagged, piece) in pieces {
        let (text, declares) = (code.slice(piece.range), piece.declared().next().is_some());
        let imports_the_answer =
            ["require(\".", "require('.", "from \".", "from '."].iter().any(|it| text.contains(it))
                && piece.declared().any(|name| declared.contains(name) && !piece.functions().any(|own| own == name));
        let belongs = match (is_tagged, piece.parses) {
            (true, true) => true,
            (true, false) => declared.is_empty() || may_declare(text),
            (false, true) if has_tagged => declares && !piece.declared().any(|name| in_tagged.contains(name)),
            (false, true) => declares || may_declare(text),
            (false, false) => !has_tagged && may_declare(text),
        };
        if belongs && !imports_the_answer {
            declared.extend(piece.functions().filter(|_| piece.parses).cloned());
            kept.push(piece);
        }
    }
    kept
}

fn may_declare(text: &str) -> bool {
    ["function", "class ", "const ", "let ", "var ", ") =>", "export", "import "].iter().any(|sign| text.contains(sign))
}

/// The last piece that declares each entry, the latest first. `None` if the pieces make one program as they are.
fn last_versions(code: &Source, pieces: &[Piece], patterns: &[String]) -> Option<Vec<usize>> {
    let redeclared = versions::redeclared(pieces);
    if redeclared.is_empty() || are_under_own_banners(code, pieces, &redeclared) {
        return None;
    }
    let last: FxHashMap<&Atom, usize> =
        pieces.iter().enumerate().flat_map(|(at, piece)| piece.declared().map(move |name| (name, at))).collect();
    let those = |is_wanted: &dyn Fn(usize, &Piece) -> bool| {
        Some((0..pieces.len()).rev().filter(|at| is_wanted(*at, &pieces[*at])).collect::<Vec<_>>())
            .filter(|all| !all.is_empty())
    };
    let is_entry = |name: &Atom| patterns.iter().any(|pattern| Pattern(pattern).matches(name));
    // With no entry to go by, a piece counts unless a later one has another version of one of its functions.
    those(&|at, piece| piece.declared().any(|name| last[name] == at && is_entry(name)))
        .or_else(|| {
            those(&|at, piece| piece.functions().next().is_some() && piece.functions().all(|name| last[name] == at))
        })
        .or_else(|| those(&|_, _| true))
}

/// Whether each version of a function has a banner with a name of its own, which makes it a candidate of its own.
fn are_under_own_banners(code: &Source, pieces: &[Piece], redeclared: &FxHashSet<&Atom>) -> bool {
    let versions = pieces.iter().filter(|piece| piece.functions().any(|name| redeclared.contains(name)));
    let names: Vec<Option<String>> =
        versions.map(|piece| Some(parse::banners(code.slice(piece.range)).first()?.1.clone())).collect();
    names.len() > 1 && names.iter().flatten().collect::<FxHashSet<_>>().len() == names.len()
}
