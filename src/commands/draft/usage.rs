//! Guesses the domain of a parameter that has no type from what the function does with it.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitWith};

use crate::builtins::{Builtin, Calls, Gives, Holds, Owner, Row};
use crate::frontend::parse::{self, Entry, Function, Parsed};
use crate::spec::{Domain, Field, Limits};

const MAX_DEPTH: usize = 4;

/// The row of a method of `owner`, unless objects or dates have one of that name too, so that it tells nothing.
fn telling_method(owner: Owner, name: &str) -> Option<&'static Row> {
    let is_common = [Owner::Object, Owner::Date].iter().any(|other| Builtin::method(*other, name).is_some());
    Builtin::method(owner, name).filter(|_| !is_common)?.row()
}

/// What has been seen of one value: a parameter, or a part of one.
#[derive(Default)]
struct Shape {
    depth: usize,
    /// The first sign of a primitive.
    kind: Option<Domain>,
    /// A value that it is compared with, which is likely to be of its kind.
    peer: Option<usize>,
    item: Option<usize>,
    fields: IndexMap<String, usize>,
    is_opaque: bool,
}

#[derive(Default)]
struct Usage {
    shapes: Vec<Shape>,
    names: FxHashMap<Id, usize>,
    /// The variables that start as a primitive of a known kind.
    kinds: FxHashMap<Id, Domain>,
}

/// A guess for each parameter, where there is one.
pub fn guess(parsed: &Parsed, entry: &Entry) -> Vec<Option<Domain>> {
    let Some((function, _)) = parse::function_of(&parsed.program, entry) else { return Vec::new() };
    let (mut usage, params) = (Usage::default(), function.params().unwrap_or_default());
    usage.shapes.resize_with(params.len(), Shape::default);
    params.iter().enumerate().for_each(|(index, param)| usage.bind(param, index));
    match function {
        Function::Plain(function) => function.body.visit_with(&mut usage),
        Function::Arrow(arrow) => arrow.body.visit_with(&mut usage),
        Function::Class(_) | Function::Computed => {}
    }
    (0..params.len()).map(|index| usage.domain(index)).collect()
}

fn number() -> Domain {
    Domain::Number(Limits::default())
}

impl Usage {
    fn domain(&self, index: usize) -> Option<Domain> {
        let shape = Some(&self.shapes[index]).filter(|shape| !shape.is_opaque)?;
        let part = |index: usize| self.domain(index).unwrap_or(Domain::Any);
        let field =
            |(name, index): (&String, &usize)| Field { name: name.clone(), optional: false, domain: part(*index) };
        match shape.item {
            _ if shape.kind == Some(Domain::String(None)) => shape.kind.clone(),
            Some(item) => Some(Domain::Array {
                item: Box::new(part(item)),
                length: Limits::default(),
                sorted: false,
                unique: false,
            }),
            None if !shape.fields.is_empty() => Some(Domain::Object(shape.fields.iter().map(field).collect())),
            None => shape.kind.clone().or_else(|| self.shapes[shape.peer?].kind.clone()),
        }
    }

    /// The shape of a field of `whole`, or with `None`, of its items.
    fn part(&mut self, whole: usize, field: Option<&str>) -> Option<usize> {
        let (fresh, shape) = (self.shapes.len(), &mut self.shapes[whole]);
        let depth = Some(shape.depth + 1).filter(|depth| *depth <= MAX_DEPTH)?;
        let part = match field {
            Some(name) => *shape.fields.entry(name.to_owned()).or_insert(fresh),
            None => *shape.item.get_or_insert(fresh),
        };
        self.shapes.extend((part == fresh).then(|| Shape { depth, ..Shape::default() }));
        Some(part)
    }

    fn bind(&mut self, pattern: &Pat, shape: usize) {
        match pattern {
            Pat::Ident(name) => drop(self.names.insert(name.to_id(), shape)),
            Pat::Assign(with_default) => {
                self.shapes[shape].kind = self.kind_of(&with_default.right);
                self.bind(&with_default.left, shape);
            }
            Pat::Array(array) => array.elems.iter().flatten().for_each(|inner| self.bind_part(inner, shape, None)),
            Pat::Object(object) => object.props.iter().for_each(|property| match property {
                ObjectPatProp::Assign(AssignPatProp { key, .. }) => {
                    self.bind_part(&key.clone().into(), shape, Some(&key.sym))
                }
                ObjectPatProp::KeyValue(KeyValuePatProp { key: PropName::Ident(key), value }) => {
                    self.bind_part(value, shape, Some(&key.sym));
                }
                _ => {}
            }),
            _ => {}
        }
    }

    fn bind_part(&mut self, pattern: &Pat, whole: usize, field: Option<&str>) {
        self.part(whole, field).into_iter().for_each(|part| self.bind(pattern, part));
    }

    fn shape_of(&mut self, expression: &Expr) -> Option<usize> {
        match expression.unwrap_parens() {
            Expr::Ident(name) => self.names.get(&name.to_id()).copied(),
            Expr::Member(member) => {
                let whole = self.shape_of(&member.obj)?;
                match &member.prop {
                    MemberProp::Ident(name) if name.sym == "length" => self.part(whole, None).and(None),
                    MemberProp::Ident(name) => self.part(whole, Some(&name.sym)),
                    _ => self.part(whole, None),
                }
            }
            // These hand on the same items.
            Expr::Call(call) => {
                let member = call.callee.as_expr()?.as_member()?;
                let gives = telling_method(Owner::Array, &member.prop.as_ident()?.sym)?.gives;
                matches!(gives, Gives::Subject | Gives::Like(Holds::All | Holds::Some))
                    .then(|| self.shape_of(&member.obj))?
            }
            Expr::Array(ArrayLit { elems, .. }) => match &elems[..] {
                [Some(ExprOrSpread { spread: Some(_), expr })] => self.shape_of(expr),
                _ => None,
            },
            _ => None,
        }
    }

    fn kind_of(&self, expression: &Expr) -> Option<Domain> {
        match expression.unwrap_parens() {
            Expr::Lit(Lit::Num(_)) | Expr::Unary(UnaryExpr { op: UnaryOp::Minus, .. }) => Some(number()),
            Expr::Lit(Lit::Str(_)) | Expr::Tpl(_) => Some(Domain::String(None)),
            Expr::Lit(Lit::Bool(_)) => Some(Domain::Boolean),
            Expr::Ident(name) => self.kinds.get(&name.to_id()).cloned(),
            Expr::Member(member) => member.prop.is_ident_with("length").then(number),
            _ => None,
        }
    }

    fn mark(&mut self, expression: &Expr, kind: Option<Domain>) {
        if let Some(shape) = self.shape_of(expression).map(|index| &mut self.shapes[index]) {
            shape.kind = shape.kind.take().or(kind);
        }
    }

    fn operate(&mut self, op: BinaryOp, left: &Expr, right: &Expr) {
        use BinaryOp::*;
        for (own, other) in [(left, right), (right, left)] {
            match op {
                LogicalAnd | LogicalOr | NullishCoalescing | In | InstanceOf => {}
                EqEq | NotEq | EqEqEq | NotEqEq => self.mark(own, self.kind_of(other)),
                Add | Lt | LtEq | Gt | GtEq => self.mark(own, self.kind_of(other).or(Some(number()))),
                _ => self.mark(own, Some(number())),
            }
            if let (EqEq | NotEq | EqEqEq | NotEqEq, Some(own), Some(other)) =
                (op, self.shape_of(own), self.shape_of(other))
            {
                self.shapes[own].peer = Some(other);
            }
        }
    }

    fn call_method(&mut self, receiver: usize, method: &str, call: &CallExpr) {
        if let Some(row) = telling_method(Owner::Array, method) {
            let callback = call.args.first().and_then(|argument| argument.expr.as_arrow());
            let position = usize::from(row.calls == Calls::Reduce);
            match callback.and_then(|arrow| arrow.params.get(position)) {
                Some(item) => self.bind_part(item, receiver, None),
                None => drop(self.part(receiver, None)),
            }
        } else if telling_method(Owner::String, method).is_some() {
            self.shapes[receiver].kind = Some(Domain::String(None));
        } else if telling_method(Owner::Number, method).is_some() {
            self.shapes[receiver].kind = Some(number());
        } else {
            // No domain gives an object methods.
            self.shapes[receiver].is_opaque = method != "toString";
        }
    }
}

impl Visit for Usage {
    fn visit_expr(&mut self, expression: &Expr) {
        match expression {
            Expr::Bin(binary) => self.operate(binary.op, &binary.left, &binary.right),
            Expr::Assign(AssignExpr { op, left, right, .. }) => {
                let target = left.as_ident().map_or(Expr::Invalid(Invalid::default()), |name| name.id.clone().into());
                op.to_update().into_iter().for_each(|op| self.operate(op, &target, right));
            }
            Expr::Member(_) => drop(self.shape_of(expression)),
            _ => {}
        }
        expression.visit_children_with(self);
    }

    fn visit_call_expr(&mut self, call: &CallExpr) {
        let callee = call.callee.as_expr().and_then(|callee| callee.as_member());
        let Some((object, method)) = callee.and_then(|it| Some((&it.obj, it.prop.as_ident()?.sym.as_str()))) else {
            return call.visit_children_with(self);
        };
        object.visit_with(self);
        if let Some(receiver) = self.shape_of(object) {
            self.call_method(receiver, method, call);
        }
        for argument in &call.args {
            let item =
                argument.spread.and_then(|_| self.shape_of(&argument.expr)).and_then(|list| self.part(list, None));
            match (object.is_ident_ref_to("Math"), item) {
                (true, Some(item)) => self.shapes[item].kind = Some(number()),
                (true, None) => self.mark(&argument.expr, Some(number())),
                _ if method == "test" => self.mark(&argument.expr, Some(Domain::String(None))),
                _ => {}
            }
        }
        call.args.visit_with(self);
    }

    fn visit_var_declarator(&mut self, variable: &VarDeclarator) {
        if let Some(value) = &variable.init {
            self.shape_of(value).into_iter().for_each(|shape| self.bind(&variable.name, shape));
            self.kinds.extend(variable.name.as_ident().map(|name| name.to_id()).zip(self.kind_of(value)));
        }
        variable.visit_children_with(self);
    }

    fn visit_for_of_stmt(&mut self, repeated: &ForOfStmt) {
        let variable = repeated.left.as_var_decl().and_then(|variables| variables.decls.first());
        if let (Some(variable), Some(list)) = (variable, self.shape_of(&repeated.right)) {
            self.bind_part(&variable.name, list, None);
        }
        repeated.visit_children_with(self);
    }
}
