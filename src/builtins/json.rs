//! `JSON.parse` and `JSON.stringify` on plain values.

use std::rc::Rc;

use serde_json::Value as Json;

use crate::base::js_value::{self, Data};

/// `Err(true)` for text that is no JSON, and `Err(false)` for JSON that cannot be held exactly.
pub fn parse(text: &str) -> Result<Data, bool> {
    // Vast numbers, lone surrogates and deep nests are JSON too, though the library refuses them.
    let may_be_json = text.contains("\\u") || text.len() > 100 || text.contains(|c: char| c.is_ascii_digit());
    data_of(&serde_json::from_str(text).map_err(|error| !may_be_json || error.is_eof())?).ok_or(false)
}

fn data_of(json: &Json) -> Option<Data> {
    Some(match json {
        Json::Null => Data::Null,
        Json::Bool(truth) => Data::Bool(*truth),
        Json::Number(number) => Data::Number(number.as_f64().filter(|_| number.to_string().len() < 16)?),
        Json::String(text) => Data::string(text),
        Json::Array(items) => Data::Array(Rc::new(items.iter().map(data_of).collect::<Option<_>>()?)),
        Json::Object(fields) => {
            let field = |(name, value): (&String, _)| Some((js_value::text(name), data_of(value)?));
            Data::Record(Rc::new(fields.iter().map(field).collect::<Option<_>>()?))
        }
    })
}

pub fn stringify(value: &Data) -> Option<String> {
    let quoted = |text: &[u16]| serde_json::to_string(&String::from_utf16(text).ok()?).ok();
    Some(match value {
        Data::Number(number) if number.is_finite() => js_value::number_to_string(*number),
        Data::Bool(truth) => truth.to_string(),
        Data::String(text) => quoted(text)?,
        Data::Array(items) => format!("[{}]", items.iter().map(stringify).collect::<Option<Vec<_>>>()?.join(",")),
        Data::Record(fields) => {
            let present = fields.iter().filter(|(_, value)| !matches!(value, Data::Undefined));
            let fields = present.map(|(name, value)| Some(format!("{}:{}", quoted(name)?, stringify(value)?)));
            format!("{{{}}}", fields.collect::<Option<Vec<_>>>()?.join(","))
        }
        _ => "null".into(),
    })
}
