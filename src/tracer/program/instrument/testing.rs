//! The probes of a run of tests, by which `tests.js` knows whose code is running, and where.

use swc_common::{Span, Spanned};
use swc_ecma_ast::{CallExpr, Expr, MemberExpr};
use swc_ecma_visit::VisitWith;

use super::{SiteKind, Walk};
use crate::base::source::Range;
use crate::frontend::parse::range_of;
use crate::tracer::program::{HITS, TESTS, mentions};
use crate::tracer::protocol::Build;

/// Whose a file is while a test program runs.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Side {
    #[default]
    Neither,
    Candidate,
    /// With the number of sites that other test files have.
    Tests(usize),
}

impl Side {
    pub fn name(self) -> Option<&'static str> {
        match self {
            Self::Neither => None,
            Self::Candidate => Some("candidate"),
            Self::Tests(_) => Some("tests"),
        }
    }

    pub fn build(self, of_candidate: Build) -> Build {
        match self {
            Self::Neither => Build::Plain,
            Self::Candidate => of_candidate,
            Self::Tests(_) => Build::Placed,
        }
    }
}

/// The probe of a candidate's code that lies outside its own file.
pub const ELSEWHERE: usize = 1 << 30;

impl Walk<'_> {
    pub(super) fn placing_probe(&mut self, kind: SiteKind, range: Range, head: Range) -> Option<String> {
        match self.purpose.side {
            _ if kind == SiteKind::Turn => None,
            Side::Tests(_) => Some(format!("{TESTS}.at({})", self.site(kind, range, head))),
            // The statement around a short arrow or a branch says more.
            _ if kind == SiteKind::Branch && self.functions > 1 => Some(format!("{HITS}[0] ||= {ELSEWHERE}")),
            _ if self.purpose.is_subject => Some(format!("{HITS}[0] = {}", self.site(kind, range, head))),
            _ => Some(format!("{HITS}[0] = {ELSEWHERE}")),
        }
    }

    /// Has a call or an `await` of the tests say when it is over, since the candidate may have run meanwhile.
    pub(super) fn returning(&mut self, span: Span, head: Span, inner: impl FnOnce(&mut Self, usize)) {
        let id = self.site(SiteKind::Call, range_of(span), range_of(head));
        self.wrap(span, &format!(" {TESTS}.back({id}, "), ")", |walk| inner(walk, id));
    }

    /// With a site, assertions are waiting for the value.
    pub(super) fn awaited(&mut self, value: &Expr, site: Option<usize>) {
        match site {
            Some(id) => self.wrap(value.span(), &format!(" {TESTS}.awaits({id}, "), ")", |walk| value.visit_with(walk)),
            None => value.visit_with(self),
        }
    }

    pub(super) fn call_of_tests(&mut self, call: &CallExpr, callee: &Expr) {
        self.returning(call.span, callee.span(), |walk, id| {
            let goes_on = |method: &&MemberExpr| {
                method.prop.is_ident_with("then") && call.args.first().is_some_and(mentions::asserts)
            };
            match callee.as_member().filter(goes_on) {
                Some(method) => walk.awaited(&method.obj, Some(id)),
                None => call.callee.visit_with(walk),
            }
            let end = range_of(call.span).end - 1;
            let start = call.args.first().map_or(end, |first| range_of(first.span()).start);
            walk.edits.insert(start, format!("...{TESTS}.enter({id}, ["));
            call.args.visit_with(walk);
            walk.edits.insert(end, "])");
        });
    }
}
