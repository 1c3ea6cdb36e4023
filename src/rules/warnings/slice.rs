//! Cuts from a syntax tree all that no rule has asked for.

use swc_common::Spanned;
use swc_ecma_ast::*;
use swc_ecma_visit::{VisitMut, VisitMutWith};

use super::{Name, Survey};

use crate::frontend::parse::{each_binding, range_of};

/// A declaration of more bytes than this is a table of data.
const LONGEST_VALUE: u32 = 4096;

pub fn cut(mut tree: Program, survey: &Survey) -> Program {
    if !survey.scopes[0].is_kept {
        tree.visit_mut_with(&mut Slice { survey, is_needed: false });
    }
    tree
}

struct Slice<'a> {
    survey: &'a Survey<'a>,

    /// Whether this is within a value that kept code may look into.
    is_needed: bool,
}

impl Slice<'_> {
    fn is_pinned(&self, node: &impl Spanned) -> bool {
        let (range, pins) = (range_of(node.span()), &self.survey.pins);
        pins.get(pins.partition_point(|at| *at < range.start)).is_some_and(|at| *at < range.end)
    }

    fn needs(&self, name: &Ident) -> bool {
        self.survey.needed.contains(&Name::of(&name.sym))
    }

    fn needs_value(&self, variable: &VarDeclarator) -> bool {
        let mut is_needed = false;
        each_binding(&variable.name, &mut |name| is_needed |= self.needs(name) || self.is_pinned(name));
        is_needed && variable.span.hi.0 - variable.span.lo.0 <= LONGEST_VALUE
    }

    fn stays(&self, declaration: &mut Decl) -> bool {
        match declaration {
            Decl::Var(all) => {
                all.decls.retain(|it| self.is_pinned(it) || self.needs_value(it));
                !all.decls.is_empty()
            }
            Decl::Class(class) => self.needs(&class.ident) || self.is_pinned(class),
            // Its name tells a call of it from a call of code in another file.
            Decl::Fn(function) => self.needs(&function.ident) || self.is_pinned(&function.function),
            other => self.is_pinned(other),
        }
    }

    fn sift(&mut self, statements: &mut Vec<Stmt>) {
        statements.retain_mut(|it| {
            if let Stmt::Decl(declaration) = it { self.stays(declaration) } else { self.is_pinned(it) }
        });
        let was_needed = std::mem::take(&mut self.is_needed);
        statements.visit_mut_with(self);
        self.is_needed = was_needed;
    }

    fn is_kept(&self, node: &impl Spanned) -> bool {
        self.survey.is_whole(range_of(node.span()))
    }
}

impl VisitMut for Slice<'_> {
    fn visit_mut_script(&mut self, script: &mut Script) {
        self.sift(&mut script.body);
    }

    fn visit_mut_module(&mut self, module: &mut Module) {
        module.body.retain_mut(|item| match item {
            ModuleItem::Stmt(Stmt::Decl(decl))
            | ModuleItem::ModuleDecl(ModuleDecl::ExportDecl(ExportDecl { decl, .. })) => self.stays(decl),
            ModuleItem::ModuleDecl(ModuleDecl::Import(import)) => {
                import.specifiers.retain(|it| self.needs(it.local()));
                !import.specifiers.is_empty()
            }
            other => self.is_pinned(other),
        });
        module.visit_mut_children_with(self);
    }

    fn visit_mut_var_declarator(&mut self, variable: &mut VarDeclarator) {
        let was_needed = self.is_needed;
        self.is_needed = self.needs_value(variable);
        variable.visit_mut_children_with(self);
        self.is_needed = was_needed;
    }

    fn visit_mut_object_lit(&mut self, object: &mut ObjectLit) {
        object.props.retain(|it| self.is_needed || self.is_pinned(it));
        object.visit_mut_children_with(self);
    }

    fn visit_mut_class(&mut self, class: &mut Class) {
        if !self.is_kept(class) {
            class.body.retain(|it| self.is_pinned(it));
            class.visit_mut_children_with(self);
        }
    }

    fn visit_mut_function(&mut self, function: &mut Function) {
        match &mut function.body {
            _ if self.is_kept(&function.span) => {}
            Some(body) if self.is_pinned(&function.span) => self.sift(&mut body.stmts),
            body => {
                body.iter_mut().for_each(|body| body.stmts.clear());
                function.params.clear();
            }
        }
    }

    fn visit_mut_arrow_expr(&mut self, arrow: &mut ArrowExpr) {
        match &mut *arrow.body {
            _ if self.is_kept(&arrow.span) => {}
            _ if !self.is_pinned(&arrow.span) => (arrow.params, *arrow.body) = Default::default(),
            ArrowFunctionBody::FunctionBody(body) => self.sift(&mut body.stmts),
            ArrowFunctionBody::Expr(result) => result.visit_mut_with(self),
        }
    }

    fn visit_mut_ts_type(&mut self, _: &mut TsType) {}
}
