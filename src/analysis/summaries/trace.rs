//! Where a step is taken.

use std::sync::Arc;

use crate::frontend::ir::Span;

/// A place, and the calls that lead to it.
#[derive(Clone)]
pub enum Trace {
    At(Span),
    /// The outer part, and then the inner one.
    Via(Arc<(Trace, Trace)>),
}

impl Trace {
    pub fn within(&self, outer: Option<&Trace>) -> Self {
        outer.map_or_else(|| self.clone(), |outer| Self::Via(Arc::new((outer.clone(), self.clone()))))
    }

    /// The outermost call comes first, and the place itself last.
    pub fn spans(&self) -> Vec<Span> {
        let (mut spans, mut open) = (Vec::new(), vec![self]);
        while let Some(trace) = open.pop() {
            match trace {
                Self::At(span) => spans.push(*span),
                Self::Via(parts) => open.extend([&parts.1, &parts.0]),
            }
        }
        spans
    }

    pub fn place(&self) -> Span {
        match self {
            Self::At(span) => *span,
            Self::Via(parts) => parts.1.place(),
        }
    }
}
