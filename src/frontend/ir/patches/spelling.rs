//! Which constants can become `__proto__`. Its underscores have to come from a literal or from a decoder.

use rustc_hash::FxHashSet;

use super::def_use::origin;
use crate::frontend::ir::*;

/// The globals and members that give characters which they were not given.
const DECODERS: [&str; 8] =
    ["atob", "Buffer", "TextDecoder", "decodeURI", "decodeURIComponent", "unescape", "fromCharCode", "fromCodePoint"];

/// A call that has more, with the functions that it uses, may spell anything.
const MOST_PARTS: usize = 10_000;

/// Whether a literal is there to be taken apart, as a path is, or put together. With a space in it, it is a message.
pub fn hides_proto(text: &str) -> bool {
    let is_piece = text.contains("__") && text.contains(char::is_alphabetic) && has_its_letters(text);
    is_piece || (text.contains(PROTO) && !text.contains(' '))
}

fn has_its_letters(text: &str) -> bool {
    text.contains('_') && text.chars().all(|it| PROTO.contains(it.to_ascii_lowercase()))
}

/// `harmless` has the expressions that are known to lead to no such constant.
pub fn may_spell_proto(program: &Program, call: ExprId, harmless: &mut FxHashSet<ExprId>) -> bool {
    let (mut open, mut seen) = (vec![call], FxHashSet::default());
    while let Some(part) = open.pop().map(|it| origin(program, it)) {
        match &program[part].kind {
            _ if harmless.contains(&part) || !seen.insert(part) => {}
            _ if seen.len() > MOST_PARTS => return true,
            Kind::Literal(Literal::String(text)) if has_its_letters(text) => return true,
            Kind::Literal(Literal::String(name)) | Kind::Global(name) if DECODERS.contains(&name.as_str()) => {
                return true;
            }
            Kind::Function(function) => each_statement(&program[*function].body, &mut |it| open.extend(it.parts().0)),
            _ => program.operands(part, &mut |operand| open.push(operand)),
        }
    }
    harmless.extend(seen);
    false
}
