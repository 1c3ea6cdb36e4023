//! Reads the arguments of a call, written as JavaScript.

use swc_common::Spanned;
use swc_ecma_ast::{Expr, ExprOrSpread};

use super::{Js, Value};
use crate::base::error::{Error, Result};
use crate::base::source::{Range, Source};
use crate::frontend::parse::{parse_expression, range_of};

/// What stands before the text when it is parsed: our bracket, and the parser's own.
const OPENING: usize = 2;

/// Each argument as source text. `origin` is what an error calls the text.
pub fn read(origin: &str, text: &str) -> Result<Vec<Js>> {
    let source = Source::new(origin, text);
    let own = |range: Range| {
        let offset = |at: u32| text.floor_char_boundary((at as usize).saturating_sub(OPENING));
        Range::new(offset(range.start), offset(range.end))
    };
    let refuse = |range: Range, cause: &str| {
        Error::at(source.place(range), format!("cannot read the arguments of `{origin}`: {cause}"))
            .help("write what stands between the brackets of a call, as in `--input '[1, 2], \"text\"'`")
    };
    let whole = Range::new(0, text.len());
    let list = match parse_expression(&format!("[{text}\n]")) {
        Ok(Expr::Array(list)) => list,
        Ok(_) => return Err(refuse(whole, "a bracket closes that was never opened")),
        Err(error) if own(error.range).start as usize == text.len() => {
            return Err(refuse(whole, "a value is unfinished, or the brackets do not pair up"));
        }
        Err(error) => return Err(refuse(own(error.range), &error.message)),
    };
    let argument = |item: &Option<ExprOrSpread>| {
        let item = item.as_ref().ok_or_else(|| refuse(whole, "a comma has no argument before it"))?;
        let range = own(range_of(item.span()));
        match item.spread {
            Some(_) => Err(refuse(range, "a spread hides how many there are")),
            None => Ok(Value::read(source.slice(range)).to_string()),
        }
    };
    list.elems.iter().map(argument).collect()
}
