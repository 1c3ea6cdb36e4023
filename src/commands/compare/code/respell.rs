//! Brings together the ways of writing one piece of code.
//!
//! The rewrites answer "is this the same code?" and never back a proof, so they may ignore `NaN` and coercions.

use super::form::{Shape, node};
use crate::frontend::ir::{Label, VarId};

/// The rewrites of a block take quadratic time, so a longer one stays as it is.
const LONGEST_BLOCK: usize = 200;

fn is(shape: &Shape, word: &str) -> bool {
    shape.parts_of(word).is_some()
}

/// The sequence whose length this is.
fn measured(shape: &Shape) -> Option<&Shape> {
    if let [sequence, key] = shape.parts_of("member")? { is(key, "\"length\"").then_some(sequence) } else { None }
}

fn not(shape: Shape) -> Shape {
    expression("Not", vec![shape])
}

/// An order for the operands of `*` and `===` that does not depend on names.
fn skeleton(shape: &Shape) -> String {
    match shape {
        Shape::Node(word, parts) => {
            format!("{word}({})", parts.iter().take(2).map(|part| part.parts().len()).sum::<usize>())
        }
        _ => String::new(),
    }
}

pub fn expression(word: &str, mut parts: Vec<Shape>) -> Shape {
    let is_number = |shape: &Shape| matches!(shape, Shape::Node(word, _) if word.parse::<f64>().is_ok());
    match (word, &parts[..]) {
        ("Numeric", _) => parts.remove(0),
        ("Not", [inner]) if is(inner, "Not") => inner.parts()[0].clone(),
        (">", _) => expression("<", parts.into_iter().rev().collect()),
        ("<=", _) => not(expression(">", parts)),
        (">=", _) => not(expression("<", parts)),
        ("!==", _) => not(expression("===", parts)),
        ("!=", _) => not(expression("==", parts)),
        ("==", _) if !parts.iter().any(|part| is(part, "null") || is(part, "undefined")) => expression("===", parts),
        ("<", [zero, length]) if is(zero, "0") && measured(length).is_some() => parts.remove(1),
        ("<", [length, one]) if is(one, "1") && measured(length).is_some() => not(parts.remove(0)),
        ("===", [length, zero] | [zero, length]) if is(zero, "0") && measured(length).is_some() => not(length.clone()),
        ("?:", [test, then, otherwise]) if is(test, "Not") => {
            node("?:", [test.parts()[0].clone(), otherwise.clone(), then.clone()])
        }
        ("===" | "==" | "*" | "&" | "|" | "^" | "+", _) if word != "+" || parts.iter().any(is_number) => {
            parts.sort_by_cached_key(skeleton);
            node(word, parts)
        }
        _ => node(word, parts),
    }
}

pub fn block(statements: Vec<Shape>, is_local: &dyn Fn(VarId) -> bool) -> Vec<Shape> {
    if statements.len() > LONGEST_BLOCK {
        return statements;
    }
    // Built from the end, so that each statement is rewritten with all that follows it in view.
    let mut rest: Vec<Shape> = Vec::new();
    for statement in statements.into_iter().rev() {
        rest = prepend(as_each(&statement).unwrap_or(statement), rest, is_local);
    }
    rest
}

fn mentions(statements: &[Shape], shape: &Shape) -> usize {
    statements.iter().map(|statement| statement.count(&|part| part == shape)).sum()
}

fn assigns(statements: &[Shape], var: &Shape) -> bool {
    statements.iter().any(|statement| statement.count(&|part| part.parts_of("set").is_some_and(|it| it[0] == *var)) > 0)
}

fn prepend(statement: Shape, mut rest: Vec<Shape>, is_local: &dyn Fn(VarId) -> bool) -> Vec<Shape> {
    let Shape::Node(word, parts) = &statement else { return rest };
    match (word.as_str(), &parts[..]) {
        ("labelled", [label, body]) => {
            let body = without_last(body.parts().to_vec(), &node("break", [label.clone()]));
            let kept = if mentions(&body, label) == 0 {
                body
            } else {
                vec![node("labelled", [label.clone(), node("block", body)])]
            };
            return [kept, rest].concat();
        }
        ("if", [test, then, otherwise]) => {
            let mut arms = [then.parts().to_vec(), otherwise.parts().to_vec()];
            if let Some(left) = arms.iter().position(|arm| leaves(arm)).filter(|left| !leaves(&arms[1 - left])) {
                arms[1 - left].append(&mut rest);
            }
            return [vec![choice(test, arms)], rest].concat();
        }
        ("set", [var @ Shape::Var(id), value]) if is_local(*id) => {
            if let Some(each) = rest.first().filter(|_| is(value, "0")).and_then(|next| counted_loop(var, next)) {
                rest[0] = each;
                return rest;
            }
            // A declaration without a value, as `var` and `let x;` make.
            if is(value, "undefined") && assigns(&rest, var) {
                return rest;
            }
            let is_used_at_once = mentions(&rest, var) == 1 && rest.first().is_some_and(|next| is_head(next, var));
            if !assigns(&rest, var)
                && mentions(&rest, var) > 0
                && mentions(std::slice::from_ref(value), var) == 0
                && (is_used_at_once || is_steady(value, &rest))
            {
                rest.iter_mut().for_each(|later| later.replace(var, value));
                return block(rest.into_iter().map(again).collect(), is_local);
            }
            // Starting values are set in the order of their first use.
            let is_start = |shape: &Shape| {
                shape.parts_of("set").is_some_and(|set| set[1].count(&|it| matches!(it, Shape::Var(_))) == 0)
            };
            if is_start(&statement) {
                rest.insert(0, statement.clone());
                let (mut order, run) = (Vec::new(), rest.iter().take_while(|later| is_start(later)).count());
                rest[run..].iter().for_each(|later| variables(later, &mut order));
                rest[..run].sort_by_key(|set| order.iter().position(|var| *var == set.parts()[0]));
                return rest;
            }
        }
        _ => {}
    }
    rest.insert(0, statement);
    rest
}

/// Rewrites the expressions of a shape once more, after a value has been put into it.
fn again(shape: Shape) -> Shape {
    match shape {
        Shape::Node(word, parts) => expression(&word, parts.into_iter().map(again).collect()),
        leaf => leaf,
    }
}

fn variables(shape: &Shape, found: &mut Vec<Shape>) {
    found.extend(matches!(shape, Shape::Var(_)).then(|| shape.clone()));
    shape.parts().iter().for_each(|part| variables(part, found));
}

/// Whether the statement reads `var` once, before any block of its own.
fn is_head(statement: &Shape, var: &Shape) -> bool {
    statement == var
        || (!is(statement, "block") && !is(statement, "loop") && statement.parts().iter().any(|it| is_head(it, var)))
}

/// Whether a value is a constant, a variable or a property, none of whose variables `rest` assigns.
fn is_steady(value: &Shape, rest: &[Shape]) -> bool {
    match value {
        Shape::Node(word, parts) if word == "member" => parts.iter().all(|part| is_steady(part, rest)),
        Shape::Node(word, parts) => parts.is_empty() && word != "array" && word != "object",
        _ => !assigns(rest, value),
    }
}

fn leaves(statements: &[Shape]) -> bool {
    statements.last().is_some_and(|last| match last.parts_of("if") {
        Some([_, then, otherwise]) => leaves(then.parts()) && leaves(otherwise.parts()),
        _ => ["return", "throw", "break"].iter().any(|word| is(last, word)),
    })
}

fn choice(test: &Shape, [then, otherwise]: [Vec<Shape>; 2]) -> Shape {
    if let Some([inner]) = test.parts_of("Not") {
        return choice(inner, [otherwise, then]);
    }
    if let ([first], [second]) = (&then[..], &otherwise[..]) {
        if let (Some([var, a]), Some([same, b])) = (first.parts_of("set"), second.parts_of("set"))
            && var == same
        {
            return node("set", [var.clone(), node("?:", [test.clone(), a.clone(), b.clone()])]);
        }
        match (first.parts_of("return"), second.parts_of("return")) {
            (Some([a]), Some([b])) if is(a, "true") && is(b, "false") => return node("return", [test.clone()]),
            (Some([a]), Some([b])) if is(a, "false") && is(b, "true") => return node("return", [not(test.clone())]),
            _ => {}
        }
    }
    node("if", [test.clone(), node("block", then), node("block", otherwise)])
}

/// Drops a jump wherever it is the last thing that the block does, and so leads where the block ends anyway.
fn without_last(mut statements: Vec<Shape>, jump: &Shape) -> Vec<Shape> {
    match statements.pop() {
        Some(last) if last == *jump => {}
        Some(Shape::Node(word, parts)) if word == "if" => {
            statements.push(choice(&parts[0], [1, 2].map(|arm| without_last(parts[arm].parts().to_vec(), jump))));
        }
        last => statements.extend(last),
    }
    statements
}

/// `for (let i = 0; i < xs.length; i++)`, where `i` serves only to read `xs[i]`, as a loop over the items.
fn counted_loop(index: &Shape, statement: &Shape) -> Option<Shape> {
    let [label, test, body] = statement.parts_of("loop")? else { return None };
    let [counter, length] = test.parts_of("<")? else { return None };
    let (sequence, (step, body)) = (measured(length)?, body.parts().split_last()?);
    let read = node("member", [sequence.clone(), index.clone()]);
    let is_plain = counter == index
        && *step == node("set", [index.clone(), expression("+", vec![index.clone(), node("1", [])])])
        && mentions(body, index) == mentions(body, &read);
    is_plain.then(|| {
        let mut body = node("block", body);
        body.replace(&read, index);
        node("each", [label.clone(), index.clone(), sequence.clone(), again(body)])
    })
}

/// `xs.forEach((x) => …)` as a loop over the items.
fn as_each(statement: &Shape) -> Option<Shape> {
    let [callee, callback] = statement.parts_of("call")? else { return None };
    let ([sequence, method], [params, _, body]) = (callee.parts_of("member")?, callback.parts_of("function")?) else {
        return None;
    };
    let [item @ Shape::Var(id)] = params.parts() else { return None };
    let mut body = without_last(body.parts().to_vec(), &node("return", [node("undefined", [])]));
    if let [Shape::Node(word, value)] = &body[..]
        && word == "return"
    {
        body = value.clone();
    }
    let label = Shape::Label(Label(u32::MAX - id.0));
    is(method, "\"forEach\"").then(|| node("each", [label, item.clone(), sequence.clone(), node("block", body)]))
}
