//! One walk for what the parser leaves unreported: too deep a tree, a name declared twice, a bad regex.

use rustc_hash::FxHashMap;
use swc_atoms::Atom;
use swc_common::{Span, Spanned};
use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitWith};

use super::nesting::{MAX_DEPTH, too_deep};
use super::{SyntaxError, range_of};

/// How many levels a class or a namespace counts as.
const CLASS_WEIGHT: usize = 20;

pub fn check(program: Program) -> Result<Program, SyntaxError> {
    let mut walk = Walk::default();
    program.visit_with(&mut walk);
    match walk.error {
        None => Ok(program),
        Some(error) => {
            // Dropping recurses, and the walk may have stopped short of the deepest part.
            if error.is_limit {
                std::mem::forget(program);
            }
            Err(error)
        }
    }
}

/// Calls `found` with each name that a pattern binds.
pub fn each_binding<'a>(pattern: &'a Pat, found: &mut impl FnMut(&'a Ident)) {
    match pattern {
        Pat::Ident(name) => found(&name.id),
        Pat::Array(array) => array.elems.iter().flatten().for_each(|item| each_binding(item, found)),
        Pat::Rest(rest) => each_binding(&rest.arg, found),
        Pat::Assign(assign) => each_binding(&assign.left, found),
        Pat::Object(object) => object.props.iter().for_each(|property| match property {
            ObjectPatProp::KeyValue(pair) => each_binding(&pair.value, found),
            ObjectPatProp::Assign(short) => found(&short.key.id),
            ObjectPatProp::Rest(rest) => each_binding(&rest.arg, found),
        }),
        Pat::Invalid(_) | Pat::Expr(_) => {}
    }
}

#[derive(Default)]
struct Walk {
    depth: usize,
    error: Option<SyntaxError>,
    /// The names of the scope being checked, and whether each is lexical. Kept to reuse its memory.
    names: FxHashMap<Atom, bool>,
}

impl Walk {
    fn fail(&mut self, span: Span, message: String) {
        self.error.get_or_insert(SyntaxError { range: range_of(span), message, is_limit: false });
    }

    fn descend<N: VisitWith<Self> + Spanned>(&mut self, node: &N) {
        if self.depth >= MAX_DEPTH {
            self.error = Some(too_deep(range_of(node.span().shrink_to_lo())));
            return;
        }
        self.depth += 1;
        node.visit_children_with(self);
        self.depth -= 1;
    }

    fn declare(&mut self, name: &Ident, lexical: bool) {
        if self.names.insert(name.sym.clone(), lexical).is_some_and(|earlier| earlier || lexical) {
            self.fail(name.span, format!("`{}` is declared twice", name.sym));
        }
    }

    fn scope<'a>(&mut self, params: impl Iterator<Item = &'a Pat>, body: impl Iterator<Item = &'a Decl> + Clone) {
        let is_lexical = |declaration: &Decl| match declaration {
            Decl::Var(variables) => variables.kind != VarDeclKind::Var && !variables.declare,
            Decl::Class(class) => !class.declare,
            _ => false,
        };
        if !body.clone().any(is_lexical) {
            return;
        }
        // Clearing costs as much as the table is large, so a large one is not kept.
        if self.names.capacity() > 64 {
            self.names = FxHashMap::default();
        }
        self.names.clear();
        params.for_each(|param| each_binding(param, &mut |name| self.declare(name, false)));
        for declaration in body {
            let lexical = is_lexical(declaration);
            match declaration {
                Decl::Var(variables) => variables.decls.iter().for_each(|variable| {
                    each_binding(&variable.name, &mut |name| self.declare(name, lexical));
                }),
                Decl::Class(class) => self.declare(&class.ident, lexical),
                Decl::Fn(function) if function.function.body.is_some() => self.declare(&function.ident, false),
                _ => {}
            }
        }
    }
}

fn declared(statements: &[Stmt]) -> impl Iterator<Item = &Decl> + Clone {
    statements.iter().filter_map(Stmt::as_decl)
}

impl Visit for Walk {
    fn visit_expr(&mut self, node: &Expr) {
        self.descend(node);
    }

    fn visit_stmt(&mut self, node: &Stmt) {
        self.descend(node);
    }

    fn visit_pat(&mut self, node: &Pat) {
        self.descend(node);
    }

    fn visit_ts_type(&mut self, node: &TsType) {
        self.descend(node);
    }

    fn visit_jsx_element(&mut self, node: &JSXElement) {
        self.descend(node);
    }

    fn visit_class(&mut self, class: &Class) {
        // Each class costs as much as all those in its heritage and body together.
        self.depth += CLASS_WEIGHT;
        class.visit_children_with(self);
        self.depth -= CLASS_WEIGHT;
    }

    fn visit_ts_namespace_body(&mut self, body: &TsNamespaceBody) {
        self.depth += CLASS_WEIGHT;
        self.descend(body);
        self.depth -= CLASS_WEIGHT;
    }

    fn visit_script(&mut self, script: &Script) {
        self.scope(std::iter::empty(), declared(&script.body));
        script.visit_children_with(self);
    }

    fn visit_module(&mut self, module: &Module) {
        let body = module.body.iter().filter_map(|item| match item {
            ModuleItem::Stmt(statement) => statement.as_decl(),
            ModuleItem::ModuleDecl(item) => item.as_export_decl().map(|export| &export.decl),
        });
        self.scope(std::iter::empty(), body);
        module.visit_children_with(self);
    }

    fn visit_block_stmt(&mut self, block: &BlockStmt) {
        self.scope(std::iter::empty(), declared(&block.stmts));
        block.visit_children_with(self);
    }

    fn visit_switch_stmt(&mut self, switch: &SwitchStmt) {
        self.scope(std::iter::empty(), switch.cases.iter().flat_map(|case| declared(&case.cons)));
        switch.visit_children_with(self);
    }

    fn visit_function(&mut self, function: &Function) {
        if let Some(body) = &function.body {
            self.scope(function.params.iter().map(|param| &param.pat), declared(&body.stmts));
        }
        function.visit_children_with(self);
    }

    fn visit_arrow_expr(&mut self, arrow: &ArrowExpr) {
        if let ArrowFunctionBody::FunctionBody(body) = &*arrow.body {
            self.scope(arrow.params.iter(), declared(&body.stmts));
        }
        arrow.visit_children_with(self);
    }

    fn visit_assign_prop(&mut self, property: &AssignProp) {
        self.fail(property.span, "an object literal takes `:` here, not `=`".into());
    }

    fn visit_regex(&mut self, regex: &Regex) {
        // Plain text cannot be wrong, and `regress` pairs up surrogate escapes where engines do not.
        let doubtful = regex.exp.contains(['(', ')', '[', '*', '+', '?', '{'])
            && !regex.exp.contains("\\ud")
            && !regex.exp.contains("\\uD");
        if doubtful {
            let flags = regress::Flags { no_opt: true, icase: false, ..regress::Flags::from(regex.flags.as_str()) };
            // Its own limits on size are no fault of the regex.
            if let Err(error) = regress::Regex::with_flags(&regex.exp, flags)
                && !["limit", "too "].iter().any(|word| error.text.contains(word))
            {
                self.fail(regex.span, format!("invalid regular expression: {}", error.text.to_lowercase()));
            }
        }
    }
}
