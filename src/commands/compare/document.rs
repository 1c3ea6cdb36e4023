//! A short document, printed for a terminal or as Markdown.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use crate::formats::markdown::prose;
use crate::formats::text::{painted, plain};

pub enum Block {
    Title(String),
    Heading(String),
    Text(String),
    List(Vec<String>),
    /// A question, its answer, and the evidence.
    Point {
        name: String,
        answer: String,
        tone: Tone,
        details: Vec<String>,
    },
    /// A language, and lines that each start with a dash or a number, so that none can close a fence.
    Code(&'static str, Vec<String>),
}

#[derive(Clone, Copy)]
pub enum Tone {
    Good,
    Bad,
    Plain,
}

pub fn write_pretty(out: &mut dyn Write, blocks: &[Block], colour: bool) -> io::Result<()> {
    let styled = |style: Style, text: &str| painted(&plain(text), style, colour);
    let tones = [AnsiColor::Green.on_default().bold(), AnsiColor::Red.on_default().bold(), Style::new()];
    blocks.iter().try_for_each(|block| match block {
        Block::Title(text) => writeln!(out, "{}", styled(Style::new().bold(), text)),
        Block::Heading(text) => writeln!(out, "\n{}", styled(Style::new().bold(), text)),
        Block::Text(text) => writeln!(out, "{}", plain(text)),
        Block::List(lines) | Block::Code(_, lines) => {
            lines.iter().try_for_each(|line| writeln!(out, "  {}", plain(line)))
        }
        Block::Point { name, answer, tone, details } => {
            writeln!(out, "  {}: {}", plain(name), styled(tones[*tone as usize], answer))?;
            details.iter().try_for_each(|line| writeln!(out, "      {}", plain(line)))
        }
    })
}

pub fn write_markdown(out: &mut dyn Write, blocks: &[Block]) -> io::Result<()> {
    blocks.iter().try_for_each(|block| match block {
        Block::Title(text) => writeln!(out, "## {}\n", prose(text)),
        Block::Heading(text) => writeln!(out, "\n### {}\n", prose(text)),
        Block::Text(text) => writeln!(out, "{}", prose(text)),
        Block::List(lines) => lines.iter().try_for_each(|line| writeln!(out, "- {}", prose(line))),
        Block::Code(language, lines) => {
            writeln!(out, "```{language}\n{}```", lines.iter().map(|line| plain(line) + "\n").collect::<String>())
        }
        Block::Point { name, answer, details, .. } => {
            writeln!(out, "- **{}**: {}", prose(name), prose(answer))?;
            details.iter().try_for_each(|line| writeln!(out, "  - {}", prose(line)))
        }
    })
}
