//! Runs the forms of the rules that need no spec.
//!
//! To resolve and reduce a file costs as much as to parse it, and few functions could draw a warning. So a [`Survey`]
//! shows the syntax tree to each rule, which says where it wants to look. The rest of the file is cut away, and each of
//! those functions becomes a [`Graph`].

mod code;
mod mentions;
mod slice;
mod survey;
mod walk;

use std::borrow::Borrow;
use std::cell::Cell;
use std::sync::Arc;

use swc_ecma_ast as ast;

pub(super) use self::code::Code;
pub(super) use self::mentions::{Mention, Name, Path, Role};
pub(super) use self::survey::Survey;
pub(super) use self::walk::{Header, Method, bare};
use super::Finding;
use super::context::RuleContext;
use crate::analysis::value_graph::{Graph, Uses};
use crate::base::source::{NoImports, Range, Source};
use crate::builtins::Owner;
use crate::frontend::ir::{FnId, Linker};
use crate::frontend::parse::{self, Parsed};

macro_rules! rules {
    ($($file:ident::$rule:ident),* $(,)?) => {
        #[derive(Default)]
        struct Rules {
            $($file: super::$file::$rule),*
        }

        impl Rules {
            /// In the order of their bits.
            const IDS: &[&str] = &[$(super::$file::ID),*];

            /// Gives `visit` each rule and its bit. Once this is inlined, the methods that a rule leaves out cost nothing.
            #[inline(always)]
            fn each(&mut self, mut visit: impl FnMut(&mut dyn Rule, u16)) {
                let mut bits = (0..).map(|at| 1 << at);
                $(visit(&mut self.$file, bits.next().unwrap_or(0));)*
            }
        }
    };
}

rules![
    module_state::ModuleState,
    per_iteration_growth::PerIterationGrowth,
    loop_bound::LoopBound,
    sentinel_return::SentinelReturn,
    check_order::CheckOrder,
    dead_check::DeadCheck,
    endless_loop::EndlessLoop,
    input_mutation::InputMutation,
    boolean_comparator::BooleanComparator,
    contradictory_status::ContradictoryStatus,
];

/// A rule, as it applies to one file. Each `on_` method is shown a construct before its parts, with names unresolved.
#[expect(unused_variables)]
pub(super) trait Rule {
    /// A call of a method that some built-in has.
    fn on_method(&mut self, call: &Method, survey: &mut Survey) {}
    /// A call of something that has the name of a built-in function.
    fn on_global(&mut self, owner: Owner, args: &[ast::ExprOrSpread], survey: &mut Survey) {}
    /// `object[key]`.
    fn on_index(&mut self, object: &ast::Expr, key: &ast::Expr, survey: &mut Survey) {}
    /// A declaration or an assignment with `=`.
    fn on_value(&mut self, target: Path, value: &ast::Expr, is_declared: bool, survey: &mut Survey) {}
    /// The test of an `if`, a `?:` or a loop. `otherwise` is the code that runs only if it has failed.
    fn on_condition(&mut self, test: &ast::Expr, otherwise: Range, survey: &mut Survey) {}
    fn on_loop(&mut self, header: &Header, survey: &mut Survey) {}
    fn on_return(&mut self, result: &ast::Expr, survey: &mut Survey) {}
    fn on_class(&mut self, class: &ast::Class, survey: &mut Survey) {}
    /// A string, a template, or the name of a property that starts with a capital, as it is written.
    fn on_text(&mut self, text: &str, survey: &mut Survey) {}
    /// All mentions are now known.
    fn on_end(&mut self, survey: &mut Survey) {}

    /// Is given each function that it asked to examine.
    fn in_function(&self, code: &Code, graph: &Graph, findings: &mut Vec<Finding>) {}
    /// Is called once, if it asked for anything.
    fn in_file(&self, code: &Code, findings: &mut Vec<Finding>) {}
}

/// Why a rule's silence on a file does not show that there is nothing to find.
pub(super) enum Doubt {
    /// It finds this where it had not asked to look.
    Finding(Box<Finding>),
    /// This code is too long or too intricate for it.
    CutShort(Range),
}

/// For a tree that others need too.
pub fn warnings(source: &Arc<Source>, parsed: &Parsed) -> Vec<Finding> {
    let (rules, survey) = walk::survey(source, &parsed.program, 0);
    let Parsed { is_typescript, unresolved, top_level, .. } = *parsed;
    let program = || slice::cut(parsed.program.clone(), &survey);
    find(source, rules, u16::MAX, &survey, &Cell::default(), || Parsed {
        program: program(),
        is_typescript,
        unresolved,
        top_level,
    })
}

/// For a tree whose names are not yet resolved.
pub fn warnings_of_tree(source: &Arc<Source>, tree: ast::Program) -> Vec<Finding> {
    let (rules, survey) = walk::survey(source, &tree, 0);
    find(source, rules, u16::MAX, &survey, &Cell::default(), || {
        parse::resolve(slice::cut(tree, &survey), source.is_typescript())
    })
}

/// Runs a rule on every function of the uncut tree. `counts` says which findings matter.
pub(super) fn doubt(
    rule: &str,
    source: &Arc<Source>,
    parsed: &Parsed,
    counts: impl Fn(&Finding) -> bool,
) -> Option<Doubt> {
    let bit = 1 << Rules::IDS.iter().position(|id| *id == rule)?;
    let (rules, survey) = walk::survey(source, &parsed.program, bit);
    let cut_short = Cell::new(survey.skipped.iter().find(|(_, rules)| rules & bit != 0).map(|(range, _)| *range));
    let findings = find(source, rules, bit, &survey, &cut_short, || parsed);
    let finding = findings.into_iter().find(counts);
    finding.map(|it| Doubt::Finding(it.into())).or(cut_short.get().map(Doubt::CutShort))
}

/// `wanted` has the bit of each rule to run.
fn find<P: Borrow<Parsed>>(
    source: &Arc<Source>,
    mut rules: Rules,
    wanted: u16,
    survey: &Survey,
    cut_short: &Cell<Option<Range>>,
    slice: impl FnOnce() -> P,
) -> Vec<Finding> {
    if survey.asking & wanted == 0 {
        return Vec::new();
    }
    let mut linker = Linker::new(&NoImports);
    let unit = linker.add_untyped(source, slice().borrow());
    let (program, mut findings) = (&linker.program, Vec::new());
    let (cx, uses) = (RuleContext::new(program, unit, Default::default()), Uses::of(program, unit));
    let code = Code { cx: &cx, program, unit: &program[unit], uses: &uses, survey, cut_short };
    let mut among = |set: u16, visit: &mut dyn FnMut(&dyn Rule)| {
        rules.each(|rule, bit| {
            if set & bit != 0 {
                visit(rule)
            }
        })
    };
    for function in (0..program.functions.len() as u32).map(|id| Some(FnId(id))).chain([None]) {
        let range = function.map(|id| program[id].span.range);
        let examiners = survey.examiners(range) & wanted;
        if examiners != 0 {
            let graph = Graph::of(program, &uses, unit, function);
            among(examiners, &mut |rule| rule.in_function(&code, &graph, &mut findings));
            let range = range.unwrap_or(survey.scopes[0].range);
            cut_short.update(|first| first.or(graph.is_cut_short.get().then_some(range)));
        }
    }
    among(survey.asking & wanted, &mut |rule| rule.in_file(&code, &mut findings));
    // A helper's defect is shown once, and without a caller if it needs none.
    findings.sort_by_key(|finding| (finding.place.range, finding.related.len()));
    findings.dedup_by_key(|finding| finding.place.range);
    findings
}
