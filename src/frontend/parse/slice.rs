//! The top-level statements that one function needs, so that work on each of many functions need not repeat the file.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use swc_atoms::Atom;
use swc_ecma_ast::{ClassMember, Decl, Expr, Function, Ident, ModuleDecl, Program, Prop, PropOrSpread, Stmt, ThisExpr};
use swc_ecma_visit::{Visit, VisitWith};

use super::module_syntax::{self, Item};
use super::range_of;
use crate::base::source::{Range, Source};

pub struct Statements {
    /// Each from the end of the one before, so that it has its comments.
    pub ranges: Vec<Range>,
    /// For each, those that declare a name which it mentions.
    uses: Vec<Vec<usize>>,
    /// Those that every slice has.
    roots: Vec<usize>,
    /// Those that declare nothing but functions.
    is_inert: Vec<bool>,
    /// Those that neither declare nor export.
    is_code: Vec<bool>,
    is_module: bool,
}

/// Stands for the top level's `this` or `arguments` among the names that a statement mentions.
const THIS: &str = "this";

impl Statements {
    pub fn of(source: &Source, program: &Program) -> Self {
        let items: Vec<Item> = module_syntax::items(program).collect();
        let mentions: Vec<FxHashSet<Atom>> = items.iter().map(|item| mentions(*item)).collect();
        let mut declarers: FxHashMap<&Atom, Vec<usize>> = FxHashMap::default();
        for (at, item) in items.iter().enumerate() {
            item.declared_names().into_iter().for_each(|name| declarers.entry(&name.sym).or_default().push(at));
        }
        let uses = mentions.iter().map(|names| names.iter().filter_map(|it| declarers.get(it)).flatten().copied());

        // An export list would tie every function to every other. Only code that reads `exports` can tell it is gone.
        let mut lists: FxHashSet<usize> = (0..items.len())
            .filter(|at| {
                only_exports(items[*at], &|name| {
                    declarers.get(&name.sym).is_some_and(|all| all.iter().all(|it| it < at))
                })
            })
            .collect();
        let others = || (0..items.len()).filter(|at| !lists.contains(at));
        let reads_exports = others().any(|at| {
            let has = |name: &str| mentions[at].contains(&Atom::from(name));
            has("module") || has("exports") || has(THIS)
        });
        // `eval` reaches any name, and a module that has lost its exports would be taken for CommonJS.
        let is_whole = mentions.iter().flatten().any(|name| name == "eval") || (program.is_module() && reads_exports);
        let is_node_module = [".mjs", ".mts"].iter().any(|ending| source.path.ends_with(ending));
        lists.retain(|at| !reads_exports && (!is_node_module || matches!(items[*at], Item::Module(_))));
        // TypeScript does not load an import that has lost its uses.
        let imports = items.iter().filter(|item| source.is_typescript() && item.is_import());
        let imported: FxHashSet<Atom> = imports.flat_map(|item| self::mentions(*item)).collect();
        let is_root = |at: &usize| {
            is_whole || !(only_declares(items[*at]) || lists.contains(at)) || !mentions[*at].is_disjoint(&imported)
        };
        let ends = items.iter().map(|item| range_of(item.span()).end);
        Self {
            ranges: std::iter::once(0).chain(ends.clone()).zip(ends).map(|(start, end)| Range { start, end }).collect(),
            uses: uses.map(Iterator::collect).collect(),
            roots: (0..items.len()).filter(is_root).collect(),
            is_inert: items.iter().map(|item| only_declares(*item)).collect(),
            is_code: items
                .iter()
                .map(|it| it.declaration().is_none() && it.exports().is_none_or(|all| all.is_empty()))
                .collect(),
            is_module: program.is_module(),
        }
    }

    /// The statement at an offset, the declarations that it leads to, and the top-level code that uses their data.
    pub fn used_at(&self, offset: u32) -> BTreeSet<usize> {
        let own = self.closure(offset, &[]);
        let fills = |root: &&usize| {
            self.is_code[**root]
                && self.closure(self.ranges[**root].start, &[]).iter().any(|at| !self.is_inert[*at] && own.contains(at))
        };
        let has_data = own.iter().any(|at| !self.is_inert[*at]);
        self.closure(offset, &self.roots.iter().filter(|root| has_data && fills(root)).copied().collect::<Vec<_>>())
    }

    /// Those, and all that loading the file runs. What is left is functions that none of these can call.
    pub fn slice_at(&self, offset: u32) -> BTreeSet<usize> {
        self.closure(offset, &self.roots)
    }

    fn closure(&self, offset: u32, roots: &[usize]) -> BTreeSet<usize> {
        let own = Some(self.ranges.partition_point(|range| range.end <= offset)).filter(|at| *at < self.ranges.len());
        let (mut found, mut open) = (BTreeSet::new(), roots.iter().copied().chain(own).collect::<Vec<_>>());
        while let Some(at) = open.pop() {
            open.extend(found.insert(at).then_some(&self.uses[at]).into_iter().flatten());
        }
        found
    }

    /// The text of some statements. `gap` gives what stands for each run of the others.
    pub fn text(&self, source: &Source, kept: &BTreeSet<usize>, gap: impl Fn(Range) -> String) -> String {
        let (mut text, mut done) = (String::new(), 0);
        for range in kept.iter().map(|at| self.ranges[*at]) {
            if done < range.start {
                text += &gap(Range { start: done, end: range.start });
            }
            text += source.slice(range);
            done = range.end;
        }
        // Without its exports or its `import.meta`, it would no longer be strict.
        text + if self.is_module { "\nexport {};" } else { "" }
    }
}

/// Whether it declares functions and does nothing else.
fn only_declares(item: Item) -> bool {
    let is_function = |value: &Expr| value.is_arrow() || value.is_fn_expr();
    match item.declaration() {
        Some(Decl::Fn(_)) => true,
        Some(Decl::Var(all)) => {
            all.decls.iter().all(|it| it.name.is_ident() && it.init.as_deref().is_some_and(is_function))
        }
        _ => false,
    }
}

/// Whether it exports earlier declarations and does nothing else, as `export { a }` and `exports.a = a` do.
fn only_exports(item: Item, is_declared: &dyn Fn(&Ident) -> bool) -> bool {
    let is_name = |value: &Expr| value.as_ident().is_some_and(is_declared);
    let is_listed = |property: &PropOrSpread| match property.as_prop().map(|it| &**it) {
        Some(Prop::Shorthand(name)) => is_declared(name),
        Some(Prop::KeyValue(pair)) => !pair.key.is_computed() && is_name(&pair.value),
        _ => false,
    };
    let Some(exports) = item.exports().filter(|all| !all.is_empty()) else { return false };
    match item {
        Item::Module(ModuleDecl::ExportNamed(_)) => {
            exports.iter().all(|export| export.local().is_some_and(is_declared))
        }
        Item::Statement(Stmt::Expr(statement)) => statement.expr.as_assign().is_some_and(|assignment| {
            is_name(&assignment.right) || assignment.right.as_object().is_some_and(|it| it.props.iter().all(is_listed))
        }),
        _ => false,
    }
}

fn mentions(item: Item) -> FxHashSet<Atom> {
    /// The flag is set within a function or a field that has a `this` of its own.
    struct Search(FxHashSet<Atom>, bool);
    impl Visit for Search {
        fn visit_ident(&mut self, name: &Ident) {
            self.0.insert(if name.sym == "arguments" && !self.1 { THIS.into() } else { name.sym.clone() });
        }

        fn visit_this_expr(&mut self, _: &ThisExpr) {
            self.0.extend((!self.1).then(|| THIS.into()));
        }

        fn visit_function(&mut self, function: &Function) {
            let outer = std::mem::replace(&mut self.1, true);
            function.visit_children_with(self);
            self.1 = outer;
        }

        fn visit_class_member(&mut self, member: &ClassMember) {
            let outer = std::mem::replace(&mut self.1, true);
            member.visit_children_with(self);
            self.1 = outer;
        }
    }
    let mut search = Search(FxHashSet::default(), false);
    match item {
        Item::Statement(statement) => statement.visit_with(&mut search),
        Item::Module(declaration) => declaration.visit_with(&mut search),
    }
    search.0
}
