//! Searches files and streams for signatures, through a window that slides.

mod clean;
pub mod command;
pub mod draw;
mod hit;
pub mod walk;

use std::io::Read;
use std::ops::ControlFlow;
use std::path::Path;

use self::clean::Cleaner;
pub use self::hit::Hit;
use crate::base::error::Error;
use crate::base::source::Position;
use crate::frontend::input;
use crate::signatures::{Cursor, REACH, Signature, Window, advanced, gave_up};
use crate::workspace::files;

/// A larger source file is read as a log is.
const MAX_SOURCE_BYTES: usize = 16 << 20;
/// Exclusions for source apply to these too, though only by their regexes.
const OTHER_LANGUAGES: &str = "c cc cpp cs go h hpp java kt php py rb rs scala swift vue svelte astro";

/// Gives each hit of a file to `report` in order, silenced ones too. The result is what went wrong, or `None` if the
/// file was skipped for not being text.
pub fn scan(
    path: &str,
    reader: impl Read + Send,
    skips_binary: bool,
    signatures: &[&Signature],
    report: &mut dyn FnMut(Hit) -> ControlFlow<()>,
) -> Option<Vec<Error>> {
    let mut cleaner = match files::stream(path, reader) {
        Ok(text) => Cleaner::new(text),
        Err(error) => return (!skips_binary).then(|| vec![error]),
    };
    let name = Path::new(path.strip_suffix(".gz").unwrap_or(path));
    let is_script = input::is_source(name);
    let is_source = is_script || OTHER_LANGUAGES.split(' ').any(|it| name.extension().is_some_and(|own| own == it));
    let (mut text, mut errors) = (String::new(), Vec::new());
    // For each signature, where its search goes on, or `None` once it has given up.
    let mut cursors: Vec<Option<Cursor>> = signatures.iter().map(|_| Some(Cursor::default())).collect();
    let (mut corner, mut is_whole) = (Position { line: 1, column: 1 }, true);
    loop {
        let is_last = cleaner.read_into(&mut text).unwrap_or_else(|error| {
            errors.push(files::unreadable(path, &error));
            true
        });
        if skips_binary && cleaner.is_binary {
            return None;
        }
        if let Some(error) =
            (cleaner.is_binary && is_whole).then(|| files::refuse_foreign(path, text.as_bytes()).err()).flatten()
        {
            return Some(vec![error]);
        }
        if !is_last && is_script && is_whole && text.len() < MAX_SOURCE_BYTES {
            continue;
        }
        let horizon = if is_last { text.len() } else { text.floor_char_boundary(text.len().saturating_sub(REACH)) };
        let script = (is_script && is_whole && is_last).then(|| name.to_string_lossy());
        let window = Window::new(&text, is_source, script.as_deref());
        let mut found = Vec::new();
        for (signature, slot) in signatures.iter().zip(&mut cursors) {
            let Some(cursor) = slot else { continue };
            if let Err(field) = window.search(signature, cursor, horizon, &mut found) {
                errors.push(gave_up(
                    signature,
                    &field,
                    path,
                    advanced(corner, &text[..cursor.at.min(text.len())]).line,
                ));
                *slot = None;
            }
        }
        found.sort_by_key(|found| found.halves[0].start);
        let (mut position, mut counted) = (corner, 0);
        for found in &found {
            position = advanced(position, &text[counted..found.halves[0].start]);
            counted = found.halves[0].start;
            if report(Hit::new(found, path, &text, position)).is_break() {
                return Some(errors);
            }
        }
        if is_last || cursors.iter().all(Option::is_none) {
            return Some(errors);
        }
        let dropped = text.floor_char_boundary(horizon.saturating_sub(REACH));
        (corner, is_whole) = (advanced(corner, &text[..dropped]), false);
        cursors.iter_mut().flatten().for_each(|cursor| cursor.at -= dropped);
        text.drain(..dropped);
    }
}
