//! The IR as pseudo-JavaScript, for tests and for debugging.
//!
//! A temporary is `%1`, and a variable whose name is taken is `x#2`. Both are numbered in order of appearance, so that the
//! text does not depend on the order of lowering. `x := v` declares, `x = v` assigns and `x ~= v` updates what it has read.

use indexmap::IndexSet;

use super::*;
use crate::base::js_value::number_to_string;

impl Program {
    pub fn print(&self, block: &[Stmt]) -> String {
        let (vars, labels) = Default::default();
        Printer { program: self, vars, labels }.statements(block)
    }
}

struct Printer<'p> {
    program: &'p Program,
    vars: IndexSet<VarId>,
    labels: IndexSet<Label>,
}

impl Printer<'_> {
    fn statements(&mut self, block: &[Stmt]) -> String {
        block.iter().map(|statement| self.statement(statement) + "\n").collect()
    }

    fn block(&mut self, block: &[Stmt]) -> String {
        let lines: String = self.statements(block).lines().map(|line| format!("\n  {line}")).collect();
        if lines.is_empty() { "{}".into() } else { format!("{{{lines}\n}}") }
    }

    /// A block after its keyword, unless it is empty.
    fn clause(&mut self, keyword: &str, block: &[Stmt]) -> String {
        if block.is_empty() { String::new() } else { format!(" {keyword} {}", self.block(block)) }
    }

    fn statement(&mut self, statement: &Stmt) -> String {
        match statement {
            Stmt::Expr(value) => format!("{};", self.expression(*value)),
            Stmt::If(test, then, otherwise) => {
                format!("if ({}) {}{}", self.expression(*test), self.block(then), self.clause("else", otherwise))
            }
            Stmt::Loop(Loop { label, test, body, .. }) => {
                let (label, test) = (self.label(*label), test.map_or("true".into(), |test| self.expression(test)));
                format!("{label}: while ({test}) {}", self.block(body))
            }
            Stmt::Each(Each { label, item, source, keys, body, .. }) => {
                let (label, item, word) = (self.label(*label), self.var(*item), if *keys { "in" } else { "of" });
                format!("{label}: for ({item} {word} {}) {}", self.expression(*source), self.block(body))
            }
            Stmt::Labelled(label, body) => format!("{}: {}", self.label(*label), self.block(body)),
            Stmt::Break(label) => format!("break {};", self.label(*label)),
            Stmt::Return(value, _) => format!("return {};", self.expression(*value)),
            Stmt::Throw(value, _) => format!("throw {};", self.expression(*value)),
            Stmt::Try { body, handler, finalizer, .. } => {
                let body = self.block(body);
                let handler =
                    handler.as_ref().map(|(var, block)| format!(" catch ({}) {}", self.var(*var), self.block(block)));
                format!("try {body}{}{}", handler.unwrap_or_default(), self.clause("finally", finalizer))
            }
        }
    }

    fn expression(&mut self, id: ExprId) -> String {
        match &self.program[id].kind {
            Kind::Literal(value) => literal(value),
            Kind::Regex { pattern, flags } => format!("/{pattern}/{flags}"),
            Kind::Var(var) => self.var(*var),
            Kind::Global(name) => format!("global.{name}"),
            Kind::Function(function) => self.function(&self.program[*function]),
            Kind::Array(elements) => format!("[{}]", self.list(elements, Self::element)),
            Kind::Object(properties) if properties.is_empty() => "{}".into(),
            Kind::Object(properties) => format!("{{ {} }}", self.list(properties, Self::property)),
            Kind::Member { object, key } => self.member(*object, *key),
            Kind::Item { source, position } => format!("item({}, {position})", self.expression(*source)),
            Kind::SetVar { var, value, how } => {
                format!("{} {} {}", self.var(*var), sign(*how), self.expression(*value))
            }
            Kind::SetMember { object, key, value, how } => {
                format!("{} {} {}", self.member(*object, *key), sign(*how), self.expression(*value))
            }
            Kind::Delete { object, key } => format!("delete {}", self.member(*object, *key)),
            Kind::Unary(op, operand) => self.unary(*op, *operand),
            Kind::Binary(op, left, right) => format!("{} {op} {}", self.operand(*left), self.operand(*right)),
            Kind::Conditional(test, then, otherwise) => {
                format!("{} ? {} : {}", self.operand(*test), self.operand(*then), self.operand(*otherwise))
            }
            Kind::Call { callee, args } => format!("{}({})", self.operand(*callee), self.list(args, Self::element)),
            Kind::New { callee, args } => format!("new {}({})", self.operand(*callee), self.list(args, Self::element)),
            Kind::Sequence(steps) => format!("({})", self.list(steps, Self::expression)),
            Kind::Await(value) => format!("await {}", self.operand(*value)),
            Kind::Yield(Element { value, spread }) => {
                format!("yield{} {}", if *spread { "*" } else { "" }, self.operand(*value))
            }
            Kind::Opaque(what) => format!("opaque({what:?})"),
        }
    }

    /// An expression, in parentheses if it has an operator of its own.
    fn operand(&mut self, id: ExprId) -> String {
        use Kind::*;
        match self.program[id].kind {
            SetVar { .. }
            | SetMember { .. }
            | Delete { .. }
            | Binary(..)
            | Conditional(..)
            | Function(_)
            | Await(_)
            | Yield(_) => {
                format!("({})", self.expression(id))
            }
            _ => self.expression(id),
        }
    }

    fn unary(&mut self, op: UnaryOp, operand: ExprId) -> String {
        let name = match op {
            UnaryOp::Not => return format!("!{}", self.operand(operand)),
            UnaryOp::Negate => "negate",
            UnaryOp::Plus => "number",
            UnaryOp::Numeric => "numeric",
            UnaryOp::BitNot => "bitnot",
            UnaryOp::TypeOf => "typeof",
            UnaryOp::IsNullish => "nullish",
        };
        format!("{name}({})", self.expression(operand))
    }

    fn function(&mut self, function: &Function) -> String {
        let keyword = if function.is_class { "class" } else { "function" };
        let (prefix, star) =
            (if function.is_async { "async " } else { "" }, if function.is_generator { "*" } else { "" });
        let named = function.params.iter().map(|var| ("", *var));
        let implicit = [("...", function.rest), ("this: ", function.this), ("arguments: ", function.arguments)];
        let params: Vec<_> = named.chain(implicit.into_iter().filter_map(|(role, var)| Some((role, var?)))).collect();
        let params = self.list(&params, |printer, (role, var)| format!("{role}{}", printer.var(var)));
        format!("{prefix}{keyword}{star} {}({params}) {}", function.name, self.block(&function.body))
    }

    fn list<T: Copy>(&mut self, items: &[T], print: impl Fn(&mut Self, T) -> String) -> String {
        items.iter().map(|item| print(self, *item)).collect::<Vec<_>>().join(", ")
    }

    fn element(&mut self, Element { value, spread }: Element) -> String {
        format!("{}{}", if spread { "..." } else { "" }, self.expression(value))
    }

    fn property(&mut self, property: Property) -> String {
        let (role, key, value) = match property {
            Property::Spread(source) => return format!("...{}", self.operand(source)),
            Property::Value(key, value) => ("", key, value),
            Property::Getter(key, value) => ("get ", key, value),
            Property::Setter(key, value) => ("set ", key, value),
        };
        format!("{role}{}: {}", self.key(key, ""), self.expression(value))
    }

    fn member(&mut self, object: ExprId, key: ExprId) -> String {
        self.operand(object) + &self.key(key, ".")
    }

    fn key(&mut self, key: ExprId, dot: &str) -> String {
        let is_word = |name: &&Atom| !name.is_empty() && name.chars().all(|it| it.is_alphabetic() || it == '_');
        match self.program.key_name(key).filter(is_word) {
            Some(name) => format!("{dot}{name}"),
            None => format!("[{}]", self.expression(key)),
        }
    }

    fn var(&mut self, var: VarId) -> String {
        let name_of =
            |var: VarId| Some(&self.program[var]).filter(|it| it.kind != VarKind::Temporary).map(|it| &it.name);
        let (position, _) = self.vars.insert_full(var);
        let number = self.vars.iter().take(position + 1).filter(|other| name_of(**other) == name_of(var)).count();
        match (name_of(var), number) {
            (None, _) => format!("%{number}"),
            (Some(name), 1) => name.to_string(),
            (Some(name), _) => format!("{name}#{number}"),
        }
    }

    fn label(&mut self, label: Label) -> String {
        format!("L{}", self.labels.insert_full(label).0 + 1)
    }
}

fn literal(value: &Literal) -> String {
    match value {
        Literal::Undefined => "undefined".into(),
        Literal::Null => "null".into(),
        Literal::Bool(value) => value.to_string(),
        Literal::Number(number) => number_to_string(*number),
        Literal::String(text) => format!("{:?}", text.as_str()),
        Literal::BigInt(number) => format!("{number}n"),
    }
}

fn sign(how: Assignment) -> &'static str {
    match how {
        Assignment::Declares => ":=",
        Assignment::Replaces => "=",
        Assignment::Updates => "~=",
    }
}
