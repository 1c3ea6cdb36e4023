//! The parts of TypeScript that are more than types: enums, namespaces and what it adds to classes.

use rustc_hash::{FxHashMap, FxHashSet};
use swc_ecma_ast as ast;
use swc_ecma_visit::{Visit, VisitWith};

use super::lower::Lowering;
use super::modules::Alias;
use super::*;
use crate::frontend::class_fields;
use crate::frontend::module_index::FileId;
use crate::frontend::parse::module_syntax::{self, Item, member_name};

/// An enum or a namespace: the outermost declaration, and the exported names that lead from it.
type Path = (ast::Id, Vec<Atom>);

/// What the declarations of one enum or namespace share.
#[derive(Default)]
pub(super) struct Merged {
    /// A namespace has those of all its blocks from the start, and an enum those declared so far.
    members: FxHashMap<Path, FxHashSet<Atom>>,
    /// The members of namespaces that have been given a value.
    stored: FxHashSet<Path>,
    /// The namespace that exports the declaration being lowered, and the variable that holds it.
    exporter: Option<(Path, VarId)>,
}

fn child(parent: Option<&Path>, name: &ast::Ident) -> Path {
    match parent {
        Some((root, names)) => (root.clone(), names.iter().chain([&name.sym]).cloned().collect()),
        None => (name.to_id(), Vec::new()),
    }
}

fn namespace_in(item: Item<'_>) -> Option<(&ast::Ident, &ast::TsNamespaceBody)> {
    let namespace = item.declaration()?.as_ts_module()?;
    namespace.id.as_ident().zip(namespace.body.as_ref())
}

fn exported_values(item: Item<'_>) -> Vec<&ast::Ident> {
    let exports = item.exports().filter(|_| matches!(item, Item::Module(_))).unwrap_or_default();
    exports.iter().filter(|export| !export.is_type).filter_map(|export| export.local()).collect()
}

impl Merged {
    pub fn of<'a>(items: impl Iterator<Item = Item<'a>>) -> Self {
        let mut merged = Self::default();
        items.filter_map(namespace_in).for_each(|(name, body)| merged.add(child(None, name), body));
        merged
    }

    fn add(&mut self, path: Path, body: &ast::TsNamespaceBody) {
        let block = match body {
            ast::TsNamespaceBody::TsModuleBlock(block) => block,
            ast::TsNamespaceBody::TsNamespaceDecl(inner) => {
                self.add(child(Some(&path), &inner.id), &inner.body);
                return self.members.entry(path).or_default().extend([inner.id.sym.clone()]);
            }
        };
        for item in block.body.iter().map(Item::from) {
            let exported = exported_values(item);
            if let Some((name, inner)) = namespace_in(item) {
                self.add(child(Some(&path).filter(|_| !exported.is_empty()), name), inner);
            }
            self.members.entry(path.clone()).or_default().extend(exported.into_iter().map(|name| name.sym.clone()));
        }
    }
}

impl Lowering<'_, '_> {
    /// A class that has decorators, or members that only TypeScript has. `None` for any other.
    pub fn extended_class(
        &mut self,
        name: &Option<(Atom, Span)>,
        own: Option<VarId>,
        class: &ast::Class,
    ) -> Option<ExprId> {
        let (span, decorators) = (self.span(class), class_fields::decorators(class));
        let fields = self.linker.index[FileId::from(self.unit)].settings.class_fields;
        let is_spelt_out = decorators.is_empty() || self.dialect_of(class).is_some();
        let what = if !is_spelt_out || class.body.iter().any(ast::ClassMember::is_auto_accessor) {
            "a class with this kind of decorator or accessor"
        } else if !class_fields::needs_rewriting(class, fields) {
            return None;
        } else {
            let mut plain = class.clone();
            class_fields::rewrite(&mut plain, fields);
            if !class_fields::needs_rewriting(&plain, fields) {
                return Some(self.class(name.clone(), own, &plain));
            }
            "a constructor with parameter properties that may not call `super`"
        };
        // The decorators run, on a class that is not known.
        let (callee, args) =
            (self.unreduced_class(what, class, span), decorators.iter().map(|it| self.expression(&it.expr).into()));
        let args: Vec<Element> = args.collect();
        let value = if args.is_empty() { callee } else { self.add(Kind::Call { callee, args }, span) };
        Some(own.map_or(value, |var| self.initialise(var, value, span)))
    }

    /// The variable of an enum or a namespace, and its path. A first declaration creates the object, with `properties`,
    /// and a later one adds them.
    fn merge(
        &mut self,
        name: &ast::Ident,
        properties: Vec<(ExprId, ExprId)>,
        span: Span,
        out: &mut Block,
    ) -> (VarId, Path) {
        let exporter = self.names.merged.exporter.take();
        let path = child(exporter.as_ref().map(|(path, _)| path), name);
        let is_declared = self.resolve(name).is_some_and(|var| self.linker.program[var].assignments > 0);
        let var = self.declare(name, VarKind::Mutable, self.scope.loop_depth > 0);
        let earlier = exporter.filter(|_| !is_declared && self.names.merged.stored.contains(&path));
        if !is_declared && earlier.is_none() {
            let object = self
                .add(Kind::Object(properties.into_iter().map(|(key, it)| Property::Value(key, it)).collect()), span);
            out.push(Stmt::Expr(self.initialise(var, object, span)));
            return (var, path);
        }
        if let Some((_, holder)) = earlier {
            let holder = self.read(holder, span);
            let value = self.field(holder, name.sym.clone(), span);
            out.push(Stmt::Expr(self.initialise(var, value, span)));
        }
        let object = self.read(var, span);
        out.extend(properties.into_iter().map(|(key, value)| Stmt::Expr(self.set_field(object, key, value, span))));
        (var, path)
    }

    pub fn enumeration(&mut self, declared: &ast::TsEnumDecl, out: &mut Block) {
        let (span, mut properties, mut next) = (self.span(declared), Vec::new(), Some(0.0));
        // The members up to the first that has to be computed make a literal.
        let mut members = declared.members.iter().peekable();
        while let Some(value) = members.peek().and_then(|member| written_value(member, next))
            && let Some(member) = members.next()
        {
            next = if let Literal::Number(number) = value { Some(number + 1.0) } else { None };
            let (key, value) =
                (self.string(member_name(member), self.span(member)), self.literal(value, self.span(member)));
            properties.extend([(key, value)].into_iter().chain(next.map(|_| (value, key))));
        }
        let (var, path) = self.merge(&declared.id, properties, span, out);
        self.names.merged.members.entry(path.clone()).or_default().extend(declared.members.iter().map(member_name));
        let mut next = next.map(|number| self.literal(Literal::Number(number), span));
        for member in members {
            let value = match &member.init {
                Some(init) => self.among_members(init, &path, var, &[], |this| this.expression(init)),
                None => next.unwrap_or_else(|| self.opaque("a member of an enum that has no value", span)),
            };
            next = Some(self.computed_member(var, member, value, out));
        }
    }

    /// Adds a member to an enum, and gives the value that the next one has unless it says otherwise.
    fn computed_member(&mut self, var: VarId, member: &ast::TsEnumMember, value: ExprId, out: &mut Block) -> ExprId {
        let (span, mut steps) = (self.span(member), Vec::new());
        let (object, key, value) =
            (self.read(var, span), self.string(member_name(member), span), self.reusable(value, &mut steps));
        steps.push(self.set_field(object, key, value, span));
        out.extend(steps.into_iter().map(Stmt::Expr));
        // Only a member that is no string can be looked up by its value.
        let is_string = self.test_for_string(value, span);
        out.push(Stmt::If(is_string, Vec::new(), vec![Stmt::Expr(self.set_field(object, value, key, span))]));
        let one = self.literal(Literal::Number(1.0), span);
        self.add(Kind::Binary(BinaryOp::Add, value, one), span)
    }

    pub fn namespace(&mut self, declared: &ast::TsModuleDecl, out: &mut Block) {
        if let Some((name, body)) = declared.id.as_ident().zip(declared.body.as_ref()) {
            self.namespace_body(name, body, self.span(declared), out);
        }
    }

    fn namespace_body(&mut self, name: &ast::Ident, body: &ast::TsNamespaceBody, span: Span, out: &mut Block) {
        let (var, path) = self.merge(name, Vec::new(), span, out);
        let block = match body {
            ast::TsNamespaceBody::TsModuleBlock(block) => block,
            ast::TsNamespaceBody::TsNamespaceDecl(inner) => {
                return self.among_members(body, &path, var, &[], |this| {
                    this.names.merged.exporter = Some((path.clone(), var));
                    this.namespace_body(&inner.id, &inner.body, span, out);
                    this.store(&path, var, &inner.id, out);
                });
            }
        };
        let items = || block.body.iter().map(Item::from);
        // An exported variable lives in the object alone, where code outside may assign it.
        let is_variable = |item: &Item| item.declaration().is_some_and(ast::Decl::is_var);
        let variables: Vec<&ast::Ident> = items().filter(is_variable).flat_map(exported_values).collect();
        self.among_members(block, &path, var, &variables, |this| {
            items().for_each(|item| this.hoist_item(item, out));
            items().for_each(|item| this.namespace_item(item, &path, var, out));
        });
    }

    fn namespace_item(&mut self, item: Item, path: &Path, holder: VarId, out: &mut Block) {
        let exported = exported_values(item);
        match (item.declaration(), item.import_equals()) {
            (Some(ast::Decl::Var(variables)), _) if !exported.is_empty() => {
                // One may use the one before it.
                for one in variables.decls.iter().filter(|one| one.init.is_some()) {
                    let one = ast::Decl::from(ast::VarDecl {
                        decls: vec![one.clone()],
                        kind: variables.kind,
                        ..Default::default()
                    });
                    self.declaration(&one, out);
                    module_syntax::names_in(&one).into_iter().for_each(|name| self.store(path, holder, name, out));
                }
                return;
            }
            (Some(ast::Decl::TsEnum(_) | ast::Decl::TsModule(_)), _) if !exported.is_empty() => {
                self.names.merged.exporter = Some((path.clone(), holder));
                self.item(item, out);
            }
            (_, Some(alias)) => self.import_equals(alias, out),
            _ => self.item(item, out),
        }
        exported.into_iter().for_each(|name| self.store(path, holder, name, out));
    }

    /// Copies a variable to the namespace that exports it.
    fn store(&mut self, path: &Path, holder: VarId, name: &ast::Ident, out: &mut Block) {
        let (span, Some(var)) = (self.span(name), self.resolve(name)) else { return };
        let (object, key, value) = (self.read(holder, span), self.string(name.sym.clone(), span), self.read(var, span));
        out.push(Stmt::Expr(self.set_field(object, key, value, span)));
        self.names.merged.stored.insert(child(Some(path), name));
    }

    /// Lowers `code`, in which the bare name of a member of `holder` means that member. A name that the code declares
    /// keeps its own meaning, unless it is one of `moved`.
    fn among_members<T>(
        &mut self,
        code: &impl VisitWith<Mentions>,
        path: &Path,
        holder: VarId,
        moved: &[&ast::Ident],
        lower: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let mut mentions = Mentions::default();
        code.visit_with(&mut mentions);
        moved.iter().for_each(|name| _ = mentions.declared.remove(&name.to_id()));
        let members = self.names.merged.members.get(path);
        let mut hidden = Vec::new();
        for id in
            mentions.used.difference(&mentions.declared).filter(|id| members.is_some_and(|all| all.contains(&id.0)))
        {
            hidden.push((id.clone(), self.names.aliases.insert(id.clone(), Alias::Path(holder, vec![id.0.clone()]))));
        }
        let lowered = lower(self);
        for (id, outer) in hidden {
            self.names.aliases.remove(&id);
            self.names.aliases.extend(outer.map(|outer| (id, outer)));
        }
        lowered
    }
}

/// The value of a member, if it takes no computing. `next` is the number that follows the member before.
fn written_value(member: &ast::TsEnumMember, next: Option<f64>) -> Option<Literal> {
    let Some(init) = &member.init else { return next.map(Literal::Number) };
    match init.unwrap_parens() {
        ast::Expr::Lit(ast::Lit::Num(number)) => Some(Literal::Number(number.value)),
        ast::Expr::Lit(ast::Lit::Str(text)) => text.value.as_atom().cloned().map(Literal::String),
        ast::Expr::Unary(ast::UnaryExpr { op: ast::UnaryOp::Minus, arg, .. }) => {
            Some(Literal::Number(-arg.as_lit()?.as_num()?.value))
        }
        _ => None,
    }
}

#[derive(Default)]
struct Mentions {
    used: FxHashSet<ast::Id>,
    declared: FxHashSet<ast::Id>,
}

impl Mentions {
    fn declare<'a>(&mut self, names: impl IntoIterator<Item = &'a ast::Ident>) {
        self.declared.extend(names.into_iter().map(ast::Ident::to_id));
    }
}

impl Visit for Mentions {
    fn visit_ident(&mut self, name: &ast::Ident) {
        self.used.insert(name.to_id());
    }

    fn visit_decl(&mut self, declaration: &ast::Decl) {
        if !module_syntax::is_erased(declaration) {
            self.declare(module_syntax::names_in(declaration));
            declaration.visit_children_with(self);
        }
    }

    fn visit_binding_ident(&mut self, name: &ast::BindingIdent) {
        self.declare([&name.id]);
        self.visit_ident(&name.id);
    }

    /// The names in the target of an assignment look like those that are declared.
    fn visit_assign_target(&mut self, target: &ast::AssignTarget) {
        let declared = std::mem::take(&mut self.declared);
        target.visit_children_with(self);
        self.declared = declared;
    }

    fn visit_for_head(&mut self, head: &ast::ForHead) {
        let declared = head.is_pat().then(|| std::mem::take(&mut self.declared));
        head.visit_children_with(self);
        declared.into_iter().for_each(|declared| self.declared = declared);
    }

    fn visit_fn_expr(&mut self, function: &ast::FnExpr) {
        self.declare(&function.ident);
        function.visit_children_with(self);
    }

    fn visit_class_expr(&mut self, class: &ast::ClassExpr) {
        self.declare(&class.ident);
        class.visit_children_with(self);
    }

    fn visit_ts_namespace_decl(&mut self, inner: &ast::TsNamespaceDecl) {
        self.declare([&inner.id]);
        inner.visit_children_with(self);
    }

    fn visit_ts_import_equals_decl(&mut self, alias: &ast::TsImportEqualsDecl) {
        self.declare([&alias.id]);
        alias.visit_children_with(self);
    }

    fn visit_ts_type(&mut self, _: &ast::TsType) {}
}
