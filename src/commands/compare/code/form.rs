//! A declaration with its names, layout and comments taken out.

use rustc_hash::FxHashMap;

use super::respell;
use crate::frontend::ir::{Element, ExprId, Kind, Label, Literal, Program, Property, Stmt, VarId, VarKind};

#[derive(Clone, PartialEq)]
pub enum Shape {
    Var(VarId),
    Label(Label),
    Node(String, Vec<Shape>),
}

pub fn node(word: &str, parts: impl Into<Vec<Shape>>) -> Shape {
    Shape::Node(word.to_owned(), parts.into())
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Token {
    /// A construct, and how many parts follow it.
    Word(String, usize),
    /// A local variable or a label, numbered by its first mention.
    Local(usize),
    /// A name of the file's top level.
    Top(String),
}

pub type Form = Vec<Token>;

impl Shape {
    pub fn parts_of(&self, wanted: &str) -> Option<&[Self]> {
        if let Self::Node(word, parts) = self { (word == wanted).then_some(parts) } else { None }
    }

    pub fn parts(&self) -> &[Self] {
        if let Self::Node(_, parts) = self { parts } else { &[] }
    }

    /// How many shapes within it, itself included, pass `test`.
    pub fn count(&self, test: &dyn Fn(&Self) -> bool) -> usize {
        usize::from(test(self)) + self.parts().iter().map(|part| part.count(test)).sum::<usize>()
    }

    pub fn replace(&mut self, old: &Self, new: &Self) {
        match self {
            _ if self == old => *self = new.clone(),
            Self::Node(_, parts) => parts.iter_mut().for_each(|part| part.replace(old, new)),
            _ => {}
        }
    }
}

pub struct Builder<'p> {
    pub program: &'p Program,
    /// Whether equivalent spellings are brought together too. Without that, equal forms behave exactly alike.
    pub respells: bool,
}

impl Builder<'_> {
    pub fn form(&self, shape: &Shape) -> Form {
        let mut form = Vec::new();
        self.write(shape, &mut FxHashMap::default(), &mut form);
        form
    }

    fn write(&self, shape: &Shape, numbers: &mut FxHashMap<(bool, u32), usize>, form: &mut Form) {
        let next = numbers.len();
        match shape {
            Shape::Var(var) if self.is_top(*var) => form.push(Token::Top(self.program[*var].name.to_string())),
            Shape::Var(var) => form.push(Token::Local(*numbers.entry((true, var.0)).or_insert(next))),
            Shape::Label(label) => form.push(Token::Local(*numbers.entry((false, label.0)).or_insert(next))),
            Shape::Node(word, parts) => {
                form.push(Token::Word(word.clone(), parts.len()));
                parts.iter().for_each(|part| self.write(part, numbers, form));
            }
        }
    }

    fn is_top(&self, var: VarId) -> bool {
        let declared = &self.program[var];
        declared.owner.is_none() && declared.kind != VarKind::Temporary && !declared.per_iteration
    }

    fn node(&self, word: &str, parts: impl Into<Vec<Shape>>) -> Shape {
        if self.respells { respell::expression(word, parts.into()) } else { node(word, parts) }
    }

    pub fn block<'s>(&self, statements: impl IntoIterator<Item = &'s Stmt>) -> Shape {
        let statements = statements.into_iter().map(|statement| self.statement(statement)).collect();
        node("block", if self.respells { respell::block(statements, &|var| !self.is_top(var)) } else { statements })
    }

    fn statement(&self, statement: &Stmt) -> Shape {
        match statement {
            Stmt::Expr(value) => self.expression(*value),
            Stmt::If(test, then, otherwise) => {
                node("if", [self.expression(*test), self.block(then), self.block(otherwise)])
            }
            Stmt::Loop(repeated) => {
                let test = repeated.test.map_or(node("true", []), |test| self.expression(test));
                node("loop", [Shape::Label(repeated.label), test, self.block(&repeated.body)])
            }
            Stmt::Each(each) => node(
                if each.keys { "each key" } else { "each" },
                [Shape::Label(each.label), Shape::Var(each.item), self.expression(each.source), self.block(&each.body)],
            ),
            Stmt::Labelled(label, body) => node("labelled", [Shape::Label(*label), self.block(body)]),
            Stmt::Break(label) => node("break", [Shape::Label(*label)]),
            Stmt::Return(value, _) => node("return", [self.expression(*value)]),
            Stmt::Throw(value, _) => node("throw", [self.expression(*value)]),
            Stmt::Try { body, handler, finalizer, .. } => {
                let handler = handler.iter().flat_map(|(caught, block)| [Shape::Var(*caught), self.block(block)]);
                node("try", [self.block(body), node("catch", handler.collect::<Vec<_>>()), self.block(finalizer)])
            }
        }
    }

    pub fn expression(&self, id: ExprId) -> Shape {
        let mut operands = Vec::new();
        self.program.operands(id, &mut |operand| operands.push(self.expression(operand)));
        let spreads = |word: &str, elements: &[Element]| {
            let spread = elements.iter().enumerate().filter(|(_, element)| element.spread);
            spread.fold(word.to_owned(), |word, (at, _)| format!("{word} ...{at}"))
        };
        let word = match &self.program[id].kind {
            Kind::Var(var) => return Shape::Var(*var),
            Kind::Function(function) => {
                let function = &self.program[*function];
                let vars = |vars: &[VarId]| node("params", vars.iter().copied().map(Shape::Var).collect::<Vec<_>>());
                let kind = format!("{} {} {}", function.is_async, function.is_generator, function.is_class);
                let hidden = [function.rest, function.this, function.arguments].map(|var| vars(var.as_slice()));
                return node("function", [vars(&function.params), node(&kind, hidden), self.block(&function.body)]);
            }
            Kind::SetVar { var, .. } => {
                operands.insert(0, Shape::Var(*var));
                "set".into()
            }
            Kind::Literal(Literal::String(text)) => format!("\"{text}\""),
            Kind::Literal(Literal::Number(number)) => number.to_string(),
            Kind::Literal(Literal::Bool(truth)) => truth.to_string(),
            Kind::Literal(Literal::Null) => "null".into(),
            Kind::Literal(Literal::Undefined) => "undefined".into(),
            Kind::Literal(Literal::BigInt(_)) | Kind::Opaque(_) => {
                let text: Vec<&str> = self.program.text(self.program[id].span).split_whitespace().collect();
                format!("text {}", text.join(" "))
            }
            Kind::Regex { pattern, flags } => format!("regex /{pattern}/{flags}"),
            Kind::Global(name) => format!("global {name}"),
            Kind::Array(elements) => spreads("array", elements),
            Kind::Object(properties) => properties.iter().fold("object".to_owned(), |word, property| {
                word + match property {
                    Property::Value(..) => " value",
                    Property::Getter(..) => " get",
                    Property::Setter(..) => " set",
                    Property::Spread(_) => " ...",
                }
            }),
            Kind::Member { .. } => "member".into(),
            Kind::Item { position, .. } => format!("item {position}"),
            Kind::SetMember { .. } => "set member".into(),
            Kind::Delete { .. } => "delete".into(),
            Kind::Unary(op, _) => format!("{op:?}"),
            Kind::Binary(op, ..) => op.as_str().into(),
            Kind::Conditional(..) => "?:".into(),
            Kind::Call { args, .. } => spreads("call", args),
            Kind::New { args, .. } => spreads("new", args),
            Kind::Sequence(_) => "sequence".into(),
            Kind::Await(_) => "await".into(),
            Kind::Yield(element) => spreads("yield", &[*element]),
        };
        self.node(&word, operands)
    }
}
