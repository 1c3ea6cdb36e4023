//! One program out of several pieces of code that declare the same names, such as a draft and its correction.

use rustc_hash::{FxHashMap, FxHashSet};
use swc_atoms::Atom;
use swc_common::SyntaxContext;
use swc_ecma_ast::{Expr, Ident, Stmt};
use swc_ecma_visit::{Visit, VisitWith};

use crate::base::source::{Range, Source};
use crate::frontend::parse::module_syntax::{self, Item};
use crate::frontend::parse::{self, Parsed, range_of};

/// A block of an answer, or the section of a file under one banner.
pub struct Piece {
    pub range: Range,
    pub parses: bool,
    /// Code that does not parse is one statement.
    statements: Vec<Statement>,
}

#[derive(Default)]
struct Statement {
    /// With the comments before it.
    range: Range,
    declares: Vec<Atom>,
    is_function: bool,
    /// The names that it uses and that no function within it declares.
    mentions: FxHashSet<Atom>,
    /// The `table` of `table.size = 1` or `table.set(…)`.
    fills: Option<Atom>,
}

impl Piece {
    pub fn read(source: &Source, range: Range) -> Self {
        let text = source.slice(range);
        let Ok(parsed) = parse::parse(&Source::new(&source.path, text)) else {
            let declares = text.lines().filter_map(declared_on).collect();
            return Self {
                range,
                parses: false,
                statements: vec![Statement { range, declares, is_function: true, ..Default::default() }],
            };
        };
        let (functions, mut start) = (parse::function_names(&parsed), range.start);
        let read = |item: Item| {
            let end = range.start + range_of(item.span()).end;
            Statement::read(item, &parsed, &functions, Range { start: std::mem::replace(&mut start, end), end })
        };
        let mut statements: Vec<Statement> = module_syntax::items(&parsed.program).map(read).collect();
        statements.last_mut().into_iter().for_each(|last| last.range.end = range.end);
        Self { range, parses: true, statements }
    }

    pub fn declared(&self) -> impl Iterator<Item = &Atom> {
        self.statements.iter().flat_map(|statement| &statement.declares)
    }

    pub fn functions(&self) -> impl Iterator<Item = &Atom> {
        self.statements.iter().filter(|statement| statement.is_function).flat_map(|statement| &statement.declares)
    }
}

/// The name that a line declares, if it starts with a declaration.
fn declared_on(line: &str) -> Option<Atom> {
    let is_modifier = |word: &&str| matches!(*word, "export" | "default" | "async");
    let mut words = line.split(|it: char| !it.is_alphanumeric() && it != '_' && it != '$').skip_while(is_modifier);
    words.next().filter(|word| matches!(*word, "function" | "class" | "const" | "let" | "var"))?;
    words.find(|word| !word.is_empty()).map(Atom::from)
}

impl Statement {
    fn read(item: Item, parsed: &Parsed, functions: &FxHashSet<String>, range: Range) -> Self {
        let mut mentions = Mentions { contexts: [parsed.unresolved, parsed.top_level], found: FxHashSet::default() };
        let (mut declares, mut fills) = (Vec::new(), None);
        match item {
            Item::Module(declaration) => declaration.visit_with(&mut mentions),
            Item::Statement(statement) => {
                statement.visit_with(&mut mentions);
                fills = filled_by(statement).map(|name| name.sym.clone());
                // `exports.name = …` declares the name, as far as an entry goes.
                declares
                    .extend(item.exports().into_iter().flatten().filter(|it| it.local().is_none()).map(|it| it.name));
            }
        }
        // The signature of an overload comes with the function that it belongs to.
        if !item
            .declaration()
            .is_some_and(|declaration| declaration.is_fn_decl() && module_syntax::is_erased(declaration))
        {
            let imported = item.imports().into_iter().map(|import| import.local);
            declares.extend(item.declared_names().into_iter().chain(imported).map(|name| name.sym.clone()));
        }
        let is_function = declares.iter().any(|name| functions.contains(name.as_str()));
        Self { range, declares, is_function, mentions: mentions.found, fills }
    }
}

fn filled_by(statement: &Stmt) -> Option<&Ident> {
    let member = match &*statement.as_expr()?.expr {
        Expr::Assign(assignment) => assignment.left.as_simple()?.as_member()?,
        Expr::Call(call) => call.callee.as_expr()?.as_member()?,
        _ => return None,
    };
    std::iter::successors(Some(member), |member| member.obj.as_member()).last()?.obj.as_ident()
}

struct Mentions {
    contexts: [SyntaxContext; 2],
    found: FxHashSet<Atom>,
}

impl Visit for Mentions {
    fn visit_ident(&mut self, name: &Ident) {
        self.found.extend(self.contexts.contains(&name.ctxt).then(|| name.sym.clone()));
    }
}

/// The names that more than one piece declares.
pub fn redeclared<'a>(pieces: impl IntoIterator<Item = &'a Piece>) -> FxHashSet<&'a Atom> {
    let mut seen = FxHashSet::default();
    let distinct = pieces.into_iter().flat_map(|piece| piece.declared().collect::<FxHashSet<_>>());
    distinct.filter(|name| !seen.insert(*name)).collect()
}

/// The position of a piece, and of a statement within it.
type Position = (usize, usize);

/// The `chosen` pieces, with what they need of the others. Of two chosen ones that declare a name, the first has it.
pub fn assemble(pieces: &[Piece], chosen: &[usize]) -> Vec<Range> {
    let mut assembly =
        Assembly { pieces, owners: FxHashMap::default(), taken: FxHashSet::default(), pending: Vec::new() };
    let mut uses = FxHashMap::<&Atom, Vec<Position>>::default();
    for (at, piece) in pieces.iter().enumerate() {
        for (place, statement) in piece.statements.iter().enumerate() {
            let names = statement.declares.iter().chain(&statement.mentions);
            names.for_each(|name| uses.entry(name).or_default().push((at, place)));
        }
    }
    for &at in chosen {
        pieces[at].declared().for_each(|name| _ = assembly.owners.entry(name).or_insert(at));
    }
    for &at in chosen {
        let all = (0..pieces[at].statements.len()).map(|place| (at, place));
        all.filter(|position| !assembly.is_outdated(*position))
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|it| assembly.take(it));
    }
    let mut supplied = FxHashSet::default();
    while let Some(position) = assembly.pending.pop() {
        for name in assembly.statement(position).mentions.iter().filter(|name| supplied.insert(*name)) {
            assembly.supply(name, position.0, &uses[name]);
        }
    }
    let mut ranges: Vec<Range> = assembly.taken.iter().map(|position| assembly.statement(*position).range).collect();
    ranges.sort();
    ranges.dedup_by(|next, last| (next.start == last.end).then(|| last.end = next.end).is_some());
    ranges
}

struct Assembly<'a> {
    pieces: &'a [Piece],
    /// The piece whose declaration of each name counts.
    owners: FxHashMap<&'a Atom, usize>,
    taken: FxHashSet<Position>,
    /// Those whose own needs have not been looked at.
    pending: Vec<Position>,
}

impl<'a> Assembly<'a> {
    fn statement(&self, (piece, place): Position) -> &'a Statement {
        &self.pieces[piece].statements[place]
    }

    fn take(&mut self, position: Position) {
        if self.taken.insert(position) {
            self.statement(position).declares.iter().for_each(|name| _ = self.owners.entry(name).or_insert(position.0));
            self.pending.push(position);
        }
    }

    /// Whether it declares a name that another piece has, or runs code that was meant for such a declaration.
    fn is_outdated(&self, position: Position) -> bool {
        let statement = self.statement(position);
        let is_lost = |name: &Atom| self.owners.get(name).is_some_and(|owner| *owner != position.0);
        let was_own = |name: &Atom| is_lost(name) && self.pieces[position.0].declared().any(|own| own == name);
        statement.declares.iter().any(is_lost) || (!statement.is_function && statement.mentions.iter().any(was_own))
    }

    /// Takes the declaration of a name that `user` needs, and the statements that fill it. `uses` are all that name it.
    fn supply(&mut self, name: &'a Atom, user: usize, uses: &[Position]) {
        let declaring = || uses.iter().filter(|it| self.statement(**it).declares.contains(name)).map(|it| it.0);
        let nearest = || declaring().find(|piece| *piece == user).or(declaring().next_back());
        let Some(owner) = self.owners.get(name).copied().or_else(nearest) else { return };
        self.owners.insert(name, owner);
        for &position in uses {
            let statement = self.statement(position);
            let is_needed = match position.0 == owner {
                true if statement.declares.contains(name) => true,
                true => statement.declares.is_empty() && !self.is_outdated(position),
                false => position.0 > owner && statement.fills.as_ref() == Some(name) && !self.is_outdated(position),
            };
            if is_needed {
                self.take(position);
            }
        }
    }
}

/// The text with all but `kept` blanked. A semicolon after each range keeps the next from continuing its last expression.
pub fn excerpt(text: &str, kept: &[Range], is_complete: impl Fn(Range) -> bool) -> String {
    let mut text = Source::new("", text).keeping(kept).text.clone();
    let limits = kept.iter().skip(1).map(|next| next.start as usize).chain([text.len()]);
    for (range, limit) in kept.iter().zip(limits).filter(|(range, _)| is_complete(**range)) {
        let end = range.end as usize;
        if let Some(gap) = text.get(end..limit).and_then(|gap| gap.find(' ')) {
            text.replace_range(end + gap..=end + gap, ";");
        }
    }
    text
}
