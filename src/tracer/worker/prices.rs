//! Which built-ins the meter charges for, and by what measure.

use std::cell::RefCell;
use std::collections::BTreeMap;

use rquickjs::{Ctx, Function, Object};

use crate::base::regex::Matcher;
use crate::builtins::{Argument, Builtin, Calls, Cost, Gives, Owner, Row, Shape, Subject};

/// How many regexes are kept ready.
const MOST_MATCHERS: usize = 64;

/// The `Tariff` of `types.d.ts`.
pub fn tariff<'js>(ctx: &Ctx<'js>) -> rquickjs::Result<Object<'js>> {
    let matchers = RefCell::new(BTreeMap::new());
    let match_steps = move |source: String, flags: String, text: String, start: f64, finds_all: bool, most: f64| {
        let mut matchers = matchers.borrow_mut();
        if matchers.len() >= MOST_MATCHERS {
            matchers.clear();
        }
        let matcher = matchers.entry((source, flags)).or_insert_with_key(|(source, flags)| Matcher::new(source, flags));
        matcher.as_ref().map(|matcher| matcher.steps(&text, start as usize, finds_all, most as u64) as f64)
    };
    let tariff = Object::new(ctx.clone())?;
    tariff.set("classes", by_class())?;
    tariff.set("matchSteps", Function::new(ctx.clone(), match_steps)?)?;
    Ok(tariff)
}

/// The names in each of the classes of `prices.js`. A name ends in `()` if its subject is its first argument.
fn by_class() -> BTreeMap<&'static str, Vec<String>> {
    let mut classes = BTreeMap::<_, Vec<_>>::new();
    for (builtin, row) in Builtin::all() {
        let Some(class) = class_of(builtin, row) else { continue };
        let mark = if row.subject == Subject::FirstArgument { "()" } else { "" };
        classes.entry(class).or_default().push(format!("{builtin}{mark}"));
    }
    classes
}

fn class_of(builtin: Builtin, row: &Row) -> Option<&'static str> {
    let is_on_argument = row.subject == Subject::FirstArgument;
    // The meter counts each item that is pulled from an iterator, so a price would count it twice.
    if builtin.owner() == Owner::Iterator || (is_on_argument && row.argument(0) == Some(Argument::Iterable)) {
        return None;
    }
    Some(match row.cost {
        // A callback that is itself a built-in takes no steps.
        Cost::Constant if matches!(row.calls, Calls::Each | Calls::Reduce) => "subject",
        Cost::Constant if row.calls == Calls::Until => "until",
        Cost::Constant | Cost::Unknown => return None,
        // The subject may have no length to read.
        Cost::Linear if matches!(row.gives, Gives::New(Shape::Array | Shape::Typed, _)) => "result",
        Cost::Deep if is_on_argument => "result",
        Cost::Linear | Cost::Deep | Cost::Match => "subject",
        Cost::Result if builtin.gives_view_of_text() => "view",
        Cost::Result if matches!(builtin, Builtin::Global(_)) => "room",
        Cost::Result => "result",
        Cost::Search => "search",
        Cost::Sort => "sort",
    })
}
