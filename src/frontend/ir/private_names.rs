//! A private name becomes a property key that no other class uses.

use swc_ecma_ast as ast;

use super::lower::Lowering;
use super::*;

/// Comes before the number that tells a private name from the same one in another class.
const NUMBERED: char = '·';

impl Lowering<'_, '_> {
    /// Brings the names that a class declares into scope.
    pub fn declare_private_names(&mut self, class: &ast::Class) {
        let first = self.private_scope.len();
        for member in &class.body {
            let name = match member {
                ast::ClassMember::PrivateMethod(method) => &method.key.name,
                ast::ClassMember::PrivateProp(field) => &field.key.name,
                _ => continue,
            };
            // A getter and its setter share one.
            if self.private_scope[first..].iter().any(|(known, _)| known == name) {
                continue;
            }
            let unit = self.unit;
            let users = self.program().private_names.entry(name.clone()).or_default();
            // The plain spelling reads better in a message, so it is kept where the other classes are out of reach.
            let is_taken = users.contains(&unit) || (class.super_class.is_some() && !users.is_empty());
            let suffix = if is_taken { format!("{NUMBERED}{}", users.len()) } else { String::new() };
            users.push(unit);
            self.private_scope.push((name.clone(), format!("{PRIVATE}{name}{suffix}").into()));
        }
    }

    pub fn private_key(&mut self, private: &ast::PrivateName) -> ExprId {
        let span = self.span(private);
        match self.private_scope.iter().rfind(|(name, _)| *name == private.name) {
            Some((_, key)) => self.string(key.clone(), span),
            None => self.opaque("a private name that no class declares", span),
        }
    }

    /// Private methods are kept on the prototype, so an instance gets a mark for each that it may use.
    pub fn brands(&mut self, class: &ast::Class) -> Vec<ExprId> {
        let methods = class.body.iter().filter_map(ast::ClassMember::as_private_method);
        let brand = |method: &ast::PrivateMethod| {
            let (key, span) = (self.private_key(&method.key), self.span(&method.key));
            let name = brand_of(self.linker.program.key_name(key)?);
            let (object, key, mark) = (self.this(span), self.string(name, span), self.literal(Literal::Null, span));
            Some(self.set_field(object, key, mark, span))
        };
        methods.filter(|method| !method.is_static).filter_map(brand).collect()
    }
}

/// The property by which an object shows that it has the private method `key`.
pub fn brand_of(key: &str) -> String {
    format!("{key}{PRIVATE}")
}

/// A key without the number that a private name may have been given.
pub fn as_declared(key: &str) -> &str {
    key.split_once(NUMBERED).filter(|_| key.starts_with(PRIVATE)).map_or(key, |(name, _)| name)
}
