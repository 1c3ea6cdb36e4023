//! JavaScript's regex syntax to a tree, in which flags, classes and names have been resolved. swc does the parsing.

use swc_ecma_regexp::ast::{self, BoundaryAssertionKind, CharacterClassContents, CharacterClassEscapeKind, Term};
use swc_ecma_regexp::{LiteralParser, Options, decode_group_name};

use super::Characters;
use super::unicode::{self, StandIns};

const MAX_SOURCE_BYTES: usize = 10_000;
/// The parser and every walk of the tree recurse, on stacks of any size.
const MAX_DEPTH: usize = 100;

pub struct Tree {
    pub root: Node,
    /// How many groups capture.
    pub groups: usize,
}

pub enum Node {
    Set(Characters),
    Sequence(Vec<Node>),
    /// The whole regex and the inside of each group is one, though it may have a single option.
    Choice(Vec<Node>),
    Repeat(Box<Repeat>),
    /// A group that captures, with its number.
    Group(usize, Box<Node>),
    Edge(Edge),
    Around {
        is_behind: bool,
        is_negated: bool,
        inner: Box<Node>,
    },
    Backreference {
        group: usize,
        ignores_case: bool,
    },
}

pub struct Repeat {
    pub inner: Node,
    pub min: u32,
    pub max: Option<u32>,
    pub is_greedy: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Edge {
    TextStart,
    TextEnd,
    LineStart,
    LineEnd,
    /// `\b` or `\B`. With `is_folded`, the two characters that fold to `k` and `s` are word characters too.
    Word {
        is_negated: bool,
        is_folded: bool,
    },
}

impl Node {
    pub fn children(&self) -> &[Node] {
        match self {
            Self::Sequence(parts) | Self::Choice(parts) => parts,
            Self::Repeat(repeat) => std::slice::from_ref(&repeat.inner),
            Self::Group(_, inner) | Self::Around { inner, .. } => std::slice::from_ref(inner),
            Self::Set(_) | Self::Edge(_) | Self::Backreference { .. } => &[],
        }
    }

    /// The inside of the group with this number.
    pub fn group(&self, number: usize) -> Option<&Node> {
        match self {
            Self::Group(own, inner) if *own == number => Some(inner),
            _ => self.children().iter().find_map(|child| child.group(number)),
        }
    }
}

impl Tree {
    /// A regex as JavaScript reads it. Without `u` or `v`, its characters are code units. The error says what is wrong.
    pub fn parse(source: &str, flags: &str) -> Result<Self, String> {
        check_size(source, flags)?;
        Reader::new(flags, None).read(source, flags)
    }

    /// A regex over code points that has `\p{…}` and `\u{…}`, and yet the lenient syntax of one without `u`.
    pub fn parse_lenient(source: &str, flags: &str) -> Result<Self, String> {
        check_size(source, flags)?;
        let (plain, stand_ins) = StandIns::replace(source)?;
        Reader::new(flags, Some(stand_ins)).read(&plain, flags)
    }
}

fn check_size(source: &str, flags: &str) -> Result<(), String> {
    if source.len() > MAX_SOURCE_BYTES {
        return Err(format!("it is longer than {MAX_SOURCE_BYTES} bytes"));
    }
    let (mut groups, mut classes, mut bytes) = (0_usize, 0, source.bytes());
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'[' if classes == 0 || flags.contains('v') => classes += 1,
            b']' if classes > 0 => classes -= 1,
            b'(' if classes == 0 => groups += 1,
            b')' if classes == 0 => groups = groups.saturating_sub(1),
            _ => {}
        }
        if groups + classes > MAX_DEPTH {
            return Err(format!("it nests more than {MAX_DEPTH} levels deep"));
        }
    }
    Ok(())
}

struct Reader {
    /// The flags that a group can switch.
    modes: ast::Modifier,
    has_code_points: bool,
    has_set_notation: bool,
    stand_ins: Option<StandIns>,
    /// The name of each group so far, or nothing.
    names: Vec<Option<swc_atoms::Atom>>,
}

impl Reader {
    fn new(flags: &str, stand_ins: Option<StandIns>) -> Self {
        let switches = [('i', ast::Modifier::I), ('m', ast::Modifier::M), ('s', ast::Modifier::S)];
        let modes = switches.into_iter().filter(|(flag, _)| flags.contains(*flag)).map(|(_, mode)| mode).collect();
        let has_code_points = flags.contains(['u', 'v']) || stand_ins.is_some();
        Self { modes, has_code_points, has_set_notation: flags.contains('v'), stand_ins, names: Vec::new() }
    }

    fn read(mut self, source: &str, flags: &str) -> Result<Tree, String> {
        let parsed = LiteralParser::new(source, Some(flags), Options::default()).parse().map_err(|error| {
            let message = error.to_string();
            message.split_once(": ").map_or(&*message, |(_, cause)| cause).to_lowercase()
        })?;
        Ok(Tree { root: self.choice(&parsed.body)?, groups: self.names.len() })
    }

    fn choice(&mut self, options: &ast::Disjunction) -> Result<Node, String> {
        let sequence = |option: &ast::Alternative| {
            option.body.iter().map(|term| self.term(term)).collect::<Result<_, _>>().map(Node::Sequence)
        };
        options.body.iter().map(sequence).collect::<Result<_, _>>().map(Node::Choice)
    }

    fn term(&mut self, term: &Term) -> Result<Node, String> {
        let ignores_case = self.modes.contains(ast::Modifier::I);
        Ok(match term {
            Term::BoundaryAssertion(edge) => Node::Edge(self.edge(&edge.kind)),
            Term::LookAroundAssertion(around) => {
                use ast::LookAroundAssertionKind::*;
                let is_behind = matches!(around.kind, Lookbehind | NegativeLookbehind);
                let is_negated = matches!(around.kind, NegativeLookahead | NegativeLookbehind);
                Node::Around { is_behind, is_negated, inner: Box::new(self.choice(&around.body)?) }
            }
            Term::Quantifier(counted) => {
                let count = |count: u64| u32::try_from(count).unwrap_or(u32::MAX);
                let (inner, min, max) = (self.term(&counted.body)?, count(counted.min), counted.max.map(count));
                Node::Repeat(Box::new(Repeat { inner, min, max, is_greedy: counted.greedy }))
            }
            Term::Character(character) => Node::Set(self.cased(self.character(character))),
            Term::Dot(_) if self.modes.contains(ast::Modifier::S) => Node::Set(Characters::all()),
            Term::Dot(_) => Node::Set(Characters::line_breaks().complement()),
            Term::CharacterClassEscape(escape) => Node::Set(self.escape(&escape.kind)),
            Term::UnicodePropertyEscape(property) => Node::Set(self.property(property)?),
            Term::CharacterClass(class) => Node::Set(self.class(class)?),
            Term::CapturingGroup(group) => {
                self.names.push(group.name.as_deref().map(decode_group_name));
                Node::Group(self.names.len(), Box::new(self.choice(&group.body)?))
            }
            Term::IgnoreGroup(group) => {
                let outer = self.modes;
                self.modes = group.modifiers.as_ref().map_or(outer, |it| (outer | it.enabling) - it.disabling);
                let inner = self.choice(&group.body);
                self.modes = outer;
                inner?
            }
            Term::IndexedReference(reference) => Node::Backreference { group: reference.index as usize, ignores_case },
            Term::NamedReference(reference) => {
                Node::Backreference { group: self.named(&reference.name)?, ignores_case }
            }
        })
    }

    fn named(&self, name: &str) -> Result<usize, String> {
        let wanted = Some(decode_group_name(name));
        match (1..).zip(&self.names).filter(|(_, own)| **own == wanted).collect::<Vec<_>>()[..] {
            [(number, _)] => Ok(number),
            _ => Err(format!("`\\k<{name}>` does not refer to one earlier group")),
        }
    }

    fn edge(&self, kind: &BoundaryAssertionKind) -> Edge {
        let is_folded = self.has_code_points && self.modes.contains(ast::Modifier::I);
        match (kind, self.modes.contains(ast::Modifier::M)) {
            (BoundaryAssertionKind::Start, false) => Edge::TextStart,
            (BoundaryAssertionKind::Start, true) => Edge::LineStart,
            (BoundaryAssertionKind::End, false) => Edge::TextEnd,
            (BoundaryAssertionKind::End, true) => Edge::LineEnd,
            (BoundaryAssertionKind::Boundary, _) => Edge::Word { is_negated: false, is_folded },
            (BoundaryAssertionKind::NegativeBoundary, _) => Edge::Word { is_negated: true, is_folded },
        }
    }

    fn cased(&self, set: Characters) -> Characters {
        if self.modes.contains(ast::Modifier::I) { unicode::in_any_case(&set, self.has_code_points) } else { set }
    }

    fn character(&self, character: &ast::Character) -> Characters {
        let replaced = self.stand_ins.as_ref().and_then(|stand_ins| stand_ins.meaning(character.value));
        replaced.cloned().unwrap_or_else(|| Characters::one(character.value))
    }

    fn escape(&self, kind: &CharacterClassEscapeKind) -> Characters {
        match kind {
            CharacterClassEscapeKind::D => Characters::digits(),
            CharacterClassEscapeKind::NegativeD => Characters::digits().complement(),
            CharacterClassEscapeKind::S => Characters::spaces(),
            CharacterClassEscapeKind::NegativeS => Characters::spaces().complement(),
            CharacterClassEscapeKind::W => self.cased(Characters::word()),
            CharacterClassEscapeKind::NegativeW => self.cased(Characters::word()).complement(),
        }
    }

    fn property(&self, property: &ast::UnicodePropertyEscape) -> Result<Characters, String> {
        let value = property.value.as_ref().map(|value| format!("={value}")).unwrap_or_default();
        let set = unicode::property(&format!("{}{value}", property.name))?;
        Ok(match (property.negative, self.has_set_notation) {
            (false, _) => self.cased(set),
            (true, false) => self.cased(set.complement()),
            (true, true) => self.cased(set).complement(),
        })
    }

    fn class(&self, class: &ast::CharacterClass) -> Result<Characters, String> {
        let members: Vec<Characters> = class.body.iter().map(|member| self.member(member)).collect::<Result<_, _>>()?;
        let set = match class.kind {
            ast::CharacterClassContentsKind::Union => {
                Some(Characters::new(members.iter().flat_map(|it| it.ranges()).copied()))
            }
            ast::CharacterClassContentsKind::Intersection => {
                members.into_iter().reduce(|all, it| all.intersection(&it))
            }
            ast::CharacterClassContentsKind::Subtraction => {
                members.into_iter().reduce(|all, it| all.intersection(&it.complement()))
            }
        };
        Ok(set.map(|set| if class.negative { set.complement() } else { set }).unwrap_or_default())
    }

    fn member(&self, member: &CharacterClassContents) -> Result<Characters, String> {
        match member {
            CharacterClassContents::Character(character) => Ok(self.cased(self.character(character))),
            CharacterClassContents::CharacterClassRange(range) => {
                let (low, high) = (self.character(&range.min), self.character(&range.max));
                // Beside a property, a dash is only a dash.
                let apart = || low.union(&high).union(&Characters::one('-'.into()));
                Ok(self.cased(low.only().zip(high.only()).map_or_else(apart, |ends| Characters::new([ends]))))
            }
            CharacterClassContents::CharacterClassEscape(escape) => Ok(self.escape(&escape.kind)),
            CharacterClassContents::UnicodePropertyEscape(property) => self.property(property),
            CharacterClassContents::NestedCharacterClass(class) => self.class(class),
            CharacterClassContents::ClassStringDisjunction(_) => Err("a class of strings is not supported".into()),
        }
    }
}
