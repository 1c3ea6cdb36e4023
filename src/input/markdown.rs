//! The program within an answer that was pasted as Markdown.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::source::{Range, Source};
use crate::syntax;

struct Block {
    range: Range,
    /// Its fence names JavaScript or TypeScript, rather than no language.
    is_tagged: bool,
}

/// The code alone, if the text is Markdown with fenced blocks.
pub fn without_fences(source: &Arc<Source>) -> Arc<Source> {
    let text = &source.text;
    // Valid code may hold a fence too, in a comment or a template.
    let is_code = || match syntax::parse_unresolved(source) {
        Ok(program) => !syntax::reads_fence_as_templates(&program),
        Err(error) => error.is_limit,
    };
    if ["```", "~~~"].iter().all(|fence| memchr::memmem::find(text.as_bytes(), fence.as_bytes()).is_none())
        || !text.lines().any(is_fence)
        || (!is_fence(text) && is_code())
    {
        return source.clone();
    }
    match &blocks(text)[..] {
        [] => source.clone(),
        [only] => source.keeping(&[only.range]),
        several => joined(source, several),
    }
}

fn is_fence(line: &str) -> bool {
    line.trim_start().starts_with("```") || line.trim_start().starts_with("~~~")
}

/// The blocks that may be code.
fn blocks(text: &str) -> Vec<Block> {
    let (mut blocks, mut open, mut offset) = (Vec::new(), None::<(usize, String)>, 0);
    // A last fence is supplied, for an answer that was cut short.
    for line in text.split_inclusive('\n').chain(["```"]) {
        if is_fence(line) {
            let language = line.trim().trim_start_matches(['`', '~']).split_whitespace().next().unwrap_or_default();
            match open.take() {
                None => open = Some((offset + line.len(), language.to_lowercase())),
                Some((start, language)) => {
                    let is_tagged = matches!(&*language, "javascript" | "typescript" | "node")
                        || super::SOURCE_EXTENSIONS.contains(&&*language);
                    if (is_tagged || language.is_empty()) && !text[start..offset].trim().is_empty() {
                        blocks.push(Block { range: Range::new(start, offset), is_tagged });
                    }
                }
            }
        }
        offset += line.len();
    }
    blocks
}

/// One program from several blocks, without those that only show its output, an excerpt or how to import it.
fn joined(source: &Arc<Source>, blocks: &[Block]) -> Arc<Source> {
    let names_in = |block: &Block| {
        let program = syntax::parse_unresolved(&Source::new(&source.path, source.slice(block.range))).ok()?;
        Some(syntax::declarations(&program).into_iter().filter_map(|(_, names)| names).flatten().collect::<Vec<_>>())
    };
    let blocks: Vec<(&Block, Option<Vec<String>>)> = blocks.iter().map(|block| (block, names_in(block))).collect();
    let tagged = || blocks.iter().filter(|(block, _)| block.is_tagged);
    let in_tagged: FxHashSet<&String> = tagged().flat_map(|(_, names)| names).flatten().collect();
    let (has_tagged, mut declared) = (tagged().next().is_some(), FxHashSet::default());
    let (mut kept, mut ends) = (Vec::new(), Vec::new());
    for (block, names) in &blocks {
        let text = source.slice(block.range);
        let imports_the_answer = ["require(\".", "require('."].iter().any(|call| text.contains(call))
            && names.iter().flatten().any(|name| declared.contains(name));
        let belongs = match names {
            None if block.is_tagged => declared.is_empty() || may_declare(text),
            _ if block.is_tagged => true,
            Some(names) if has_tagged => !names.is_empty() && !names.iter().any(|name| in_tagged.contains(name)),
            Some(names) => !names.is_empty() || may_declare(text),
            None => !has_tagged && may_declare(text),
        };
        if belongs && !imports_the_answer {
            declared.extend(names.iter().flatten());
            kept.push(block.range);
            ends.extend(names.is_some().then_some(block.range.end as usize));
        }
    }
    if kept.is_empty() {
        kept.extend(blocks.iter().map(|(block, _)| block.range));
    }
    // A semicolon in place of each closing fence keeps the next block from continuing the last expression.
    let mut text = source.keeping(&kept).text.clone();
    for end in ends.into_iter().filter(|end| *end < source.text.len()) {
        text.replace_range(end..=end, ";");
    }
    Source::embedded(source, text, vec![(0, 0)])
}

fn may_declare(text: &str) -> bool {
    ["function", "class ", "const ", "let ", "var ", ") =>", "export", "import "].iter().any(|sign| text.contains(sign))
}
