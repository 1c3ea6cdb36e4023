//! A small language that all of JavaScript is reduced to before any analysis reads it.
//!
//! Patterns, classes, `switch`, optional chains, compound assignments and modules are spelt out in a dozen
//! constructs, names are variables, and every loop is either [`Loop`] or [`Each`]. What cannot be reduced becomes
//! [`Kind::Opaque`], which makes an analysis that reaches it answer `unknown`.

mod annotations;
mod assumed;
mod by_file;
mod callees;
mod classes;
mod declared;
mod decorators;
mod expressions;
mod extent;
mod jsx;
mod linker;
mod loading;
mod lower;
mod modules;
mod patches;
mod patterns;
#[cfg(test)]
mod print;
mod private_names;
mod project;
mod scopes;
mod shapes;
mod statements;
#[cfg(test)]
mod tests;
mod type_names;
mod typescript;
mod unreduced;
mod walk;

use std::ops::Index;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};
pub use swc_atoms::Atom;
pub use swc_ecma_ast::BinaryOp;

pub use self::annotations::Outline;
pub use self::by_file::{ByFile, Visible};
pub use self::callees::Callee;
pub use self::declared::Declared;
pub use self::expressions::bare;
pub use self::extent::Extent;
pub use self::linker::{Linker, specifiers};
pub use self::patches::{Harm, callers_of};
pub use self::private_names::{as_declared, brand_of};
pub use self::project::Project;
pub use self::walk::{Node, each_statement};
use crate::base::assumption::Assumption;
use crate::base::check_result::Cause;
use crate::base::source::{Place, Range, Source, shortened};

macro_rules! arena_ids {
    ($($id:ident => $field:ident: $item:ty),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $id(pub u32);

        impl Index<$id> for Program {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id.0 as usize]
            }
        }
    )*};
}

arena_ids!(ExprId => exprs: Expr, FnId => functions: Function, VarId => vars: Var, UnitId => units: Unit);

/// Several files, linked.
#[derive(Default)]
pub struct Program {
    pub units: Vec<Unit>,
    /// The units that were added, in the order in which they load. Those that they import load within them.
    pub load_order: Vec<UnitId>,
    pub exprs: Vec<Expr>,
    pub functions: Vec<Function>,
    pub vars: Vec<Var>,
    /// Each write to a built-in global, `with`, and import of a `data:` URL.
    plain_harms: Vec<(Harm, Span)>,
    /// The opaque expressions that stand for a module which is not read, each with the module and the name that is taken
    /// from it.
    imports: FxHashMap<ExprId, (Atom, Option<Atom>)>,
    assumed: FxHashMap<ExprId, Assumption>,

    patches: OnceLock<patches::Patches>,
    pub declared: declared::Declared,
    /// The opaque expressions that stand for code in other files, and not for a construct of this one.
    unseen: FxHashSet<ExprId>,
    /// Those that run functions of the program's own, at a time or in a way that the reduction does not show.
    hiding: FxHashSet<ExprId>,
    /// The uses of variables before their declarations, which throw.
    early_uses: FxHashSet<ExprId>,
    /// For each private name, the unit of each class that declares it.
    private_names: FxHashMap<Atom, Vec<UnitId>>,
}

pub struct Unit {
    pub source: Arc<Source>,
    /// What runs as it loads. Outside a [`Project`], that takes in the files that it is the first to import.
    pub body: Block,
    pub top_level: FxHashMap<Atom, VarId>,
    pub exports: Vec<(Atom, VarId)>,
    /// The `module` object, if the file uses CommonJS.
    pub commonjs: Option<VarId>,
    /// A parameter with no annotation may take a type from its context that allows it code of its own.
    pub may_infer_code: bool,
    /// It is an expression of the spec's, and no part of the candidate.
    is_of_spec: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub unit: UnitId,
    pub range: Range,
}

impl Span {
    pub fn contains(self, other: Span) -> bool {
        self.unit == other.unit && self.range.start <= other.range.start && other.range.end <= self.range.end
    }

    pub fn between(self, start: u32, end: u32) -> Span {
        Span { unit: self.unit, range: Range { start, end } }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VarKind {
    Const,
    Mutable,
    /// Introduced by the reduction.
    Temporary,
    /// Never declared: a sloppy-mode global, or a name from somewhere that we cannot see.
    Undeclared,
}

pub struct Var {
    pub name: Atom,
    pub span: Span,
    pub kind: VarKind,
    /// `None` at the top level.
    pub owner: Option<FnId>,
    /// Each iteration of a loop has its own copy.
    pub per_iteration: bool,
    /// Used by more than one function.
    pub captured: bool,
    /// Assigned inside some function, apart from its declaration.
    pub assigned_in_function: bool,
    /// Assigned by strict code, which throws if it was never declared.
    pub assigned_strictly: bool,
    /// A closure or a later `case` may reach it in its temporal dead zone, which throws.
    pub may_be_uninitialised: bool,
    /// The first value that it is given, and how many places give it one.
    pub first_value: Option<ExprId>,
    pub assignments: u32,
    /// What its annotation says, or the default of a parameter.
    pub outline: Option<Outline>,
}

pub struct Function {
    pub name: Atom,
    pub span: Span,
    /// The name, or else the start of the function.
    pub name_span: Span,
    pub parent: Option<FnId>,
    pub params: Vec<VarId>,
    pub rest: Option<VarId>,
    pub this: Option<VarId>,
    pub arguments: Option<VarId>,
    pub body: Block,
    /// How many statements of the body only give the parameters their defaults.
    pub prologue: usize,
    pub is_class: bool,
    /// It belongs to the instances of a class.
    pub is_method: bool,
    /// It has a `prototype`, and `new` can call it. An arrow function, a method or a generator is not.
    pub is_constructor: bool,
    /// TypeScript lets no code outside its class call it.
    pub is_restricted: bool,
    pub is_strict: bool,
    pub is_async: bool,
    pub is_generator: bool,
    /// Whether the body creates functions, which may outlive a call.
    pub has_closures: bool,
}

impl Function {
    /// Its own place may take in its name and modifiers, or be a part of its class, so any overlap counts.
    pub fn is_written_at(&self, code: Span) -> bool {
        self.span.unit == code.unit && self.span.range.start < code.range.end && code.range.start < self.span.range.end
    }
}

pub type Block = Vec<Stmt>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(pub u32);

pub enum Stmt {
    Expr(ExprId),
    If(ExprId, Block, Block),
    Loop(Loop),
    Each(Each),
    Labelled(Label, Block),
    /// Leaves a loop or a labelled block. `continue` leaves a block around the loop's body.
    Break(Label),
    Return(ExprId, Span),
    Throw(ExprId, Span),
    Try {
        body: Block,
        handler: Option<(VarId, Block)>,
        finalizer: Block,
        span: Span,
    },
}

/// `while (test) body`. The update of a `for` and the test of a `do` end the body.
pub struct Loop {
    pub label: Label,
    /// The loop's header.
    pub span: Span,
    pub test: Option<ExprId>,
    pub body: Block,
}

/// `for (item of source) body`, or `for (item in source)`.
pub struct Each {
    pub label: Label,
    pub span: Span,
    pub item: VarId,
    pub source: ExprId,
    pub keys: bool,
    pub body: Block,
}

pub struct Expr {
    pub kind: Kind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Undefined,
    Null,
    Bool(bool),
    Number(f64),
    String(Atom),
    BigInt(f64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Not,
    Negate,
    Plus,
    /// The conversion within `++` and `--`.
    Numeric,
    BitNot,
    TypeOf,
    IsNullish,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assignment {
    /// For a member, this defines the property and calls no setter.
    Declares,
    Replaces,
    /// `x += 1`, which has just read its target.
    Updates,
}

pub enum Kind {
    Literal(Literal),
    Regex {
        pattern: Atom,
        flags: Atom,
    },
    Var(VarId),
    /// A built-in global such as `Math`, or a module of Node's such as `node:fs`.
    Global(Atom),
    Function(FnId),
    Array(Vec<Element>),
    Object(Vec<Property>),
    Member {
        object: ExprId,
        key: ExprId,
    },
    /// What an array pattern binds at this position.
    Item {
        source: ExprId,
        position: u32,
    },
    SetVar {
        var: VarId,
        value: ExprId,
        how: Assignment,
    },
    SetMember {
        object: ExprId,
        key: ExprId,
        value: ExprId,
        how: Assignment,
    },
    Delete {
        object: ExprId,
        key: ExprId,
    },
    Unary(UnaryOp, ExprId),
    /// `&&`, `||` and `??` short-circuit as usual.
    Binary(BinaryOp, ExprId, ExprId),
    Conditional(ExprId, ExprId, ExprId),
    Call {
        callee: ExprId,
        args: Vec<Element>,
    },
    New {
        callee: ExprId,
        args: Vec<Element>,
    },
    Sequence(Vec<ExprId>),
    Await(ExprId),
    Yield(Element),
    /// A construct that is not modelled, with a noun phrase that names it.
    Opaque(String),
}

#[derive(Clone, Copy)]
pub struct Element {
    pub value: ExprId,
    pub spread: bool,
}

impl From<ExprId> for Element {
    fn from(value: ExprId) -> Self {
        Self { value, spread: false }
    }
}

#[derive(Clone, Copy)]
pub enum Property {
    Value(ExprId, ExprId),
    Getter(ExprId, ExprId),
    Setter(ExprId, ExprId),
    Spread(ExprId),
}

/// Starts the name of a private member. It looks like `#`, with which a public key may start too.
pub const PRIVATE: char = '＃';

/// Starts the name of a property whose key is a symbol.
pub const SYMBOL_KEY: char = '＠';

/// A literal that starts with this private key is the exports of a module, as a compiler or Node's lexer leaves them. It
/// may have more properties, in any order, and a write to one may change the module's own variable.
pub const UNLISTED: &str = "＃ unlisted";

/// The property that links an object to its prototype. No definition under this literal key means anything else.
pub const PROTO: &str = "__proto__";

/// The properties that lead from any value to the built-ins.
pub const LINKS: [&str; 3] = [PROTO, "constructor", "prototype"];

/// What the [`Kind::Opaque`] for `new.target` says.
pub const NEW_TARGET: &str = "`new.target`";
/// What stands for the prototype of the parent in `extends null`.
pub const NO_PARENT: &str = "a class that extends nothing";

/// The opaque callee of `super.name`. Within a subclass, its arguments are `this`, the parent class and the key.
pub const SUPER_READ: &str = "a read through `super`";

/// What the [`Kind::Opaque`] for `this` at the top level says.
const GLOBAL_THIS: &str = "`this` outside a function";

impl Program {
    pub fn place(&self, span: Span) -> Place {
        Place { source: self[span.unit].source.clone(), range: span.range }
    }

    pub fn text(&self, span: Span) -> &str {
        self[span.unit].source.slice(span.range)
    }

    /// The code at `span` on one line, in backticks, and short enough for a message.
    pub fn quote(&self, span: Span) -> String {
        const LONGEST: usize = 60;
        let words: Vec<&str> = self.text(span).split_whitespace().take(LONGEST).collect();
        let line = words.join(" ");
        let line = line.trim_end_matches(';');
        let shown = shortened(line, LONGEST);
        // A template has backticks of its own.
        if shown.contains('`') { format!("`` {shown} ``") } else { format!("`{shown}`") }
    }

    /// Whether an expression is sure to meet a variable that is not there: one yet to be declared, or one of CommonJS
    /// in an ES module.
    pub fn meets_missing_variable(&self, id: ExprId) -> bool {
        let is_commonjs = |object: ExprId| match &self[object].kind {
            Kind::Global(name) => name == "module" || name == "exports",
            Kind::Var(var) => {
                self[*var].kind == VarKind::Undeclared && ["module", "exports"].contains(&&*self[*var].name)
            }
            _ => false,
        };
        let mut is_met = false;
        self.walk_certain(id, &mut |part| {
            is_met |= match self[part].kind {
                Kind::SetMember { object, .. } => is_commonjs(object),
                _ => self.early_uses.contains(&part),
            }
        });
        is_met
    }

    /// Why an analysis that reaches this [`Kind::Opaque`] does not know.
    pub fn cause_of_opaque(&self, id: ExprId) -> Cause {
        if self.unseen.contains(&id) { Cause::UnseenCode } else { Cause::NotModelled }
    }

    /// Whether this [`Kind::Opaque`] may have to run what it is given, which unseen code is free not to do.
    pub fn hides_own_code(&self, id: ExprId) -> bool {
        self.hiding.contains(&id)
    }

    /// The name in `object.name` or `object["name"]`.
    pub fn key_name(&self, key: ExprId) -> Option<&Atom> {
        match &self[key].kind {
            Kind::Literal(Literal::String(name)) => Some(name),
            _ => None,
        }
    }

    /// The innermost function around `span`.
    pub fn function_at(&self, span: Span) -> Option<FnId> {
        let around = (0..).map(FnId).zip(&self.functions).filter(|(_, function)| function.span.contains(span));
        around.min_by_key(|(_, function)| function.span.range.end - function.span.range.start).map(|(id, _)| id)
    }
}
