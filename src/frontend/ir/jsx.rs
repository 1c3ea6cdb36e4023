//! An element becomes the object that React makes of it. It calls nothing, and what else it has is not known.

use swc_ecma_ast as ast;

use super::lower::Lowering;
use super::*;
use crate::frontend::parse::module_syntax::text_of;

impl Lowering<'_, '_> {
    pub fn jsx(&mut self, element: &ast::Expr, span: Span) -> ExprId {
        match element {
            ast::Expr::JSXElement(element) => self.jsx_element(element),
            ast::Expr::JSXFragment(fragment) => self.fragment(fragment),
            _ => self.opaque("JSX", span),
        }
    }

    fn jsx_element(&mut self, element: &ast::JSXElement) -> ExprId {
        let (name, span) = (&element.opening.name, self.span(&element.opening));
        let tag = match name {
            ast::JSXElementName::Ident(name) if is_intrinsic(&name.sym) => self.string(name.sym.clone(), span),
            ast::JSXElementName::Ident(name) => self.component(&name.clone().into(), span),
            ast::JSXElementName::JSXMemberExpr(path) => {
                self.component(&ast::JSXObject::JSXMemberExpr(path.clone().into()), span)
            }
            ast::JSXElementName::JSXNamespacedName(it) => self.string(format!("{}:{}", it.ns.sym, it.name.sym), span),
        };
        self.created(tag, &element.opening.attrs, &element.children, self.span(element))
    }

    fn component(&mut self, path: &ast::JSXObject, span: Span) -> ExprId {
        match path {
            ast::JSXObject::Ident(name) if name.sym == "this" => self.this(span),
            ast::JSXObject::Ident(name) => self.expression(&name.clone().into()),
            ast::JSXObject::JSXMemberExpr(member) => {
                let object = self.component(&member.obj, span);
                self.field(object, member.prop.sym.clone(), span)
            }
        }
    }

    fn fragment(&mut self, fragment: &ast::JSXFragment) -> ExprId {
        let span = self.span(fragment);
        let tag = self.unknown_value(span);
        self.created(tag, &[], &fragment.children, span)
    }

    fn created(
        &mut self,
        tag: ExprId,
        attributes: &[ast::JSXAttrOrSpread],
        children: &[ast::JSXElementChild],
        span: Span,
    ) -> ExprId {
        let (mut steps, mut props) = (Vec::new(), Vec::new());
        let (unknown, tag) = (self.unknown_value(span), self.reusable(tag, &mut steps));
        let mut own = vec![(PROTO, unknown), ("type", tag)];
        for attribute in attributes {
            let (name, value) = self.attribute(attribute);
            let value = self.reusable(value, &mut steps);
            match name.as_deref() {
                None => props.push(Property::Spread(value)),
                Some("key") => {
                    let (text, is_absent) =
                        (self.string("", span), self.add(Kind::Unary(UnaryOp::IsNullish, value), span));
                    let text = self.add(Kind::Binary(BinaryOp::Add, text, value), self.linker.program[value].span);
                    own.push(("key", self.add(Kind::Conditional(is_absent, unknown, text), span)));
                }
                Some(PROTO) => props.push(Property::Spread(self.opaque("an attribute named `__proto__`", span))),
                Some(name) => {
                    own.extend((name == "ref").then_some(("ref", value)));
                    props.push(Property::Value(self.string(name, span), value));
                }
            }
        }
        let children: Vec<Element> = children.iter().filter_map(|child| self.child(child)).collect();
        let children = match children[..] {
            [] => None,
            [Element { value, spread: false }] => Some(value),
            _ => Some(self.add(Kind::Array(children), span.between(span.range.start + 1, span.range.end))),
        };
        props.extend(children.map(|children| Property::Value(self.string("children", span), children)));
        // A component may have defaults.
        props.push(Property::Value(self.string(PROTO, span), unknown));
        own.push(("props", self.add(Kind::Object(props), span.between(span.range.start, span.range.end - 1))));
        let properties = own.into_iter().map(|(name, value)| Property::Value(self.string(name, span), value)).collect();
        let element = self.add(Kind::Object(properties), span);
        steps.push(self.by_own_factory(element, span).unwrap_or(element));
        self.sequence(steps, span)
    }

    /// How a factory of the program's is called depends on the compiler, so it is unseen code that gets all the parts.
    fn by_own_factory(&mut self, element: ExprId, span: Span) -> Option<ExprId> {
        let (name, is_declared) = self.indexed().record.own_jsx_factory.clone()?;
        let callee = self.opaque(format!("JSX that is compiled for `{name}`"), span);
        let factory = ast::Ident::new(name, swc_common::DUMMY_SP, self.linker.file(self.unit.into()).top_level);
        let factory = is_declared.then(|| self.expression(&factory.into()));
        Some(
            self.add(
                Kind::Call { callee, args: factory.into_iter().chain([element]).map(Element::from).collect() },
                span,
            ),
        )
    }

    /// With no name for a spread.
    fn attribute(&mut self, attribute: &ast::JSXAttrOrSpread) -> (Option<String>, ExprId) {
        let (attribute, span) = match attribute {
            ast::JSXAttrOrSpread::SpreadElement(spread) => return (None, self.expression(&spread.expr)),
            ast::JSXAttrOrSpread::JSXAttr(attribute) => (attribute, self.span(attribute)),
        };
        let name = match &attribute.name {
            ast::JSXAttrName::Ident(name) => name.sym.to_string(),
            ast::JSXAttrName::JSXNamespacedName(it) => format!("{}:{}", it.ns.sym, it.name.sym),
        };
        let value = match &attribute.value {
            None => self.literal(Literal::Bool(true), span),
            Some(ast::JSXAttrValue::Str(text)) => self.string(text_of(text), span),
            Some(ast::JSXAttrValue::JSXExprContainer(it)) => {
                self.contained(it).unwrap_or_else(|| self.opaque("JSX", span))
            }
            Some(ast::JSXAttrValue::JSXElement(element)) => self.jsx_element(element),
            Some(ast::JSXAttrValue::JSXFragment(fragment)) => self.fragment(fragment),
        };
        (Some(name), value)
    }

    fn contained(&mut self, container: &ast::JSXExprContainer) -> Option<ExprId> {
        if let ast::JSXExpr::Expr(value) = &container.expr { Some(self.expression(value)) } else { None }
    }

    fn child(&mut self, child: &ast::JSXElementChild) -> Option<Element> {
        Some(match child {
            ast::JSXElementChild::JSXText(text) => {
                let shown = Some(without_layout(&text.value.to_string_lossy())).filter(|it| !it.is_empty())?;
                self.string(shown, self.span(text)).into()
            }
            ast::JSXElementChild::JSXExprContainer(container) => self.contained(container)?.into(),
            ast::JSXElementChild::JSXSpreadChild(it) => Element { value: self.expression(&it.expr), spread: true },
            ast::JSXElementChild::JSXElement(element) => self.jsx_element(element).into(),
            ast::JSXElementChild::JSXFragment(fragment) => self.fragment(fragment).into(),
        })
    }
}

fn is_intrinsic(tag: &str) -> bool {
    tag != "this" && (tag.starts_with(|first: char| first.is_ascii_lowercase()) || tag.contains('-'))
}

/// Text loses the blanks around each line break, and its lines are joined by a space.
fn without_layout(text: &str) -> String {
    let lines: Vec<&str> = text.split(['\n', '\r']).collect();
    let trimmed = lines.iter().enumerate().map(|(at, line)| {
        let line = if at > 0 { line.trim_start_matches([' ', '\t']) } else { line };
        if at + 1 < lines.len() { line.trim_end_matches([' ', '\t']) } else { line }
    });
    trimmed.filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
}
