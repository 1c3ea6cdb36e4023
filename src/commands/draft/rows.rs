//! Example rows, from a table of inputs and outputs that is laid out for people.

use swc_ecma_ast::{Expr, Ident};
use swc_ecma_visit::{Visit, VisitWith};

use super::Row;
use super::clauses::is_id;
use crate::frontend::parse::{bracketed, parse_expression};
use crate::spec::{Expected, Value};

const SEPARATORS: [&str; 9] = ["|", "->", "=>", "→", "===", "==", "returns", "return", "gives"];
const ID_HEADINGS: [&str; 6] = ["#", "row", "id", "no", "case", "test"];
const RESULT_HEADINGS: [&str; 5] = ["expected", "output", "result", "returns", "answer"];

/// What is known of the function whose calls the rows are.
pub struct Call<'a> {
    pub names: &'a [&'a str],
    pub params: &'a [&'a str],
}

/// The rows that can be read, and how many lines look like rows and cannot.
pub fn read(table: &str, call: &Call) -> (Vec<Row>, usize) {
    let (mut rows, mut skipped) = (Vec::new(), 0);
    let (mut has_heading, mut is_numbered) = (false, false);
    let lines: Vec<&str> = table.lines().collect();
    for (index, line) in lines.iter().enumerate() {
        let mut cells = cells(line);
        let Some(&first) = cells.iter().find(|cell| **cell != "|") else { continue };
        let is_among = |names: &[&str], cell: &str| names.contains(&cell.to_lowercase().as_str());
        let opens_heading = is_among(&ID_HEADINGS, first) || first == "input" || call.params.first() == Some(&first);
        let has_columns = line.trim().contains("  ") || line.contains('|');
        if has_columns
            && !line.contains('=')
            && (opens_heading
                || (!is_id(first)
                    && cells.iter().all(|it| literal(it).is_none())
                    && cells.iter().any(|it| is_among(&RESULT_HEADINGS, it))))
        {
            (has_heading, is_numbered) = (true, is_among(&ID_HEADINGS, first));
            continue;
        }
        let label = first.trim_end_matches([':', '.', ')']);
        let id = (is_id(label) || (is_numbered && label.parse::<u32>().is_ok())).then(|| label.to_owned());
        if id.is_some() {
            cells.drain(..=cells.iter().position(|cell| *cell == first).unwrap_or(0));
        }
        // The outcome of a call may stand on the next line, after a label.
        if cells.last().is_some_and(|cell| call.arguments(cell).is_some())
            && let Some((_, outcome)) = lines.get(index + 1).and_then(|next| next.split_once(": "))
        {
            cells.extend(["->"].into_iter().chain(self::cells(outcome)));
        }
        match call.row(&cells, has_heading) {
            Some((args, outcome)) => rows.push(Row { id, args, outcome }),
            None => skipped += usize::from(id.is_some() && !first.ends_with(':')),
        }
    }
    (rows, skipped)
}

/// Whether rows, read or skipped, make up a good part of a text, so that it is a table whatever it is filed as.
pub fn fill(text: &str, read: usize, skipped: usize) -> bool {
    read > 0 && (read + skipped) * 3 >= text.lines().filter(|line| !line.trim().is_empty()).count()
}

/// Splits at spaces, commas and bars, outside quotes and brackets. An operator keeps its operands together.
fn cells(line: &str) -> Vec<&str> {
    let (mut cells, mut rest) = (Vec::new(), line.trim());
    while !rest.is_empty() && (cells.is_empty() || !(rest.starts_with('#') || rest.starts_with("//"))) {
        let mut end = usize::from(rest.starts_with('|'));
        while let Some(next) = rest[end..].chars().next().filter(|_| !rest.starts_with('|')) {
            end += match next {
                _ if [" + ", " * ", " ** "].iter().any(|operator| rest[end..].starts_with(operator)) => {
                    rest[end + 1..].find(' ').unwrap_or(0) + 2
                }
                ' ' | '\t' | ',' | '|' => break,
                _ => bracketed(&rest[end..]).unwrap_or(next.len_utf8()),
            };
        }
        cells.extend(Some(&rest[..end]).filter(|cell| !cell.is_empty()));
        rest = rest[end..].trim_start_matches([' ', '\t', ',']);
    }
    cells
}

/// A value that needs nothing from outside itself.
fn literal(text: &str) -> Option<Value> {
    struct Closed(bool);
    impl Visit for Closed {
        fn visit_ident(&mut self, name: &Ident) {
            self.0 &= ["undefined", "NaN", "Infinity", "Number", "Math", "Map", "Set"].contains(&name.sym.as_str());
        }
    }
    let expression = parse_expression(text).ok()?;
    if let Expr::Tpl(template) = &expression
        && let [only] = &template.quasis[..]
    {
        return Some(Value::String(only.cooked.as_ref()?.as_str()?.to_owned()));
    }
    let mut closed = Closed(!expression.is_seq() && !expression.is_this());
    expression.visit_with(&mut closed);
    Some(Value::read(text)).filter(|value| closed.0 && !(expression.is_ident() && matches!(value, Value::Code(_))))
}

impl Call<'_> {
    /// The values in `name(1, 2)`.
    fn arguments(&self, cell: &str) -> Option<Vec<Value>> {
        tuple(self.names.iter().find_map(|name| cell.strip_prefix(name).filter(|rest| rest.starts_with('(')))?)
    }

    /// Without a heading, nothing says which cell is the outcome, so an arrow or a call has to.
    fn row(&self, cells: &[&str], has_heading: bool) -> Option<(Vec<Value>, Expected)> {
        let (mut values, mut arity, mut is_marked) = (Vec::new(), self.params.len(), has_heading);
        let mut cells = cells.iter().copied().skip_while(|cell| cell.starts_with('(') && tuple(cell).is_none());
        while let Some(cell) = cells.next() {
            let named = self.params.get(values.len()).and_then(|name| cell.strip_prefix(name));
            let cell = named
                .filter(|rest| rest.is_empty() || rest.starts_with('='))
                .map_or(cell, |rest| rest.trim_start_matches('='));
            if let Some(args) = self.arguments(cell).or_else(|| tuple(cell)).filter(|_| values.is_empty()) {
                (arity, values) = (args.len(), args);
            } else if SEPARATORS.contains(&cell) {
                // With no signature, all before the arrow is input.
                arity = if cell != "|" && arity == 0 { values.len() } else { arity };
                is_marked |= cell != "|" && values.len() == arity;
            } else if cell == "throws" && values.len() >= arity.max(1) {
                let name =
                    cells.next().map(|name| name.split('(').next().unwrap_or(name)).filter(|it| it.ends_with("Error"));
                return Some((values, Expected::Throws { name: name.map(str::to_owned), message: None }));
            } else if !(cell.is_empty() || cell == "=" || cell.starts_with('(')) {
                let Some(value) = literal(cell) else { break };
                values.push(value);
            }
        }
        let arity = if arity == 0 && has_heading { values.len().checked_sub(1).filter(|it| *it > 0)? } else { arity };
        let result = values.get(arity).filter(|_| is_marked && arity > 0)?.to_string();
        values.truncate(arity);
        Some((values, Expected::Returns(result)))
    }
}

/// The values in `(1, 2)`.
fn tuple(cell: &str) -> Option<Vec<Value>> {
    cells(cell.strip_prefix('(')?.strip_suffix(')')?).into_iter().map(literal).collect()
}
