//! The sizes of values, and the work that a call does.

use super::super::count::Measure;
use super::*;
use crate::frontend::ir::SYMBOL_KEY;

/// The sizes that have been worked out. One that is still being worked out has no bound.
pub type Expansion = FxHashMap<(u32, Measure), Count>;

/// The cell in which a sum keeps its operands.
const PARTS: Key = Key::Inner(0);

impl Solver<'_, '_> {
    /// A count in the sizes of registers, as one in the sizes of nodes.
    pub(super) fn count(&mut self, count: &Count) -> Count {
        count.substitute(|register, measure| self.with(&register.into(), |this, value| this.size(value, measure)))
    }

    pub(super) fn length(&mut self, value: &Value) -> Count {
        self.size(value, Measure::Length)
    }

    pub(super) fn size(&mut self, value: &Value, measure: Measure) -> Count {
        let mut total = Count::of_kinds(value.kinds, measure);
        for node in value.ids.iter().copied() {
            let is_of_text = matches!(measure, Measure::Text | Measure::Built);
            let own = match &self.nodes[node as usize] {
                _ if self.mode == Mode::Load => Count::One,
                Node::Constant(Constant::Shared(_)) if is_of_text => Count::One,
                Node::Constant(Constant::Shared(shared)) => {
                    self.reads.insert(*shared);
                    if self.cx.changes_to(*shared).any(|it| it.is_real() || it.is_lent) {
                        Count::UNKNOWN
                    } else {
                        Count::One
                    }
                }
                Node::Constant(Constant::Host | Constant::Unknown) => Count::UNKNOWN,
                Node::Constant(_) if measure == Measure::Magnitude => Count::UNKNOWN,
                Node::Constant(_) => Count::One,
                Node::Object(object) if is_of_text && !matches!(object.kind, ObjectKind::Primitive(_)) => Count::One,
                Node::Object(_) | Node::Symbol(_) => Count::factor(node, measure),
            };
            total = total.plus(&own);
        }
        total
    }

    pub(super) fn grow(&mut self, node: u32, by: &Count) {
        if by.is_one() {
            return;
        }
        let size = match &mut self.nodes[node as usize] {
            Node::Object(object) => &mut object.size,
            Node::Symbol(symbol) => &mut symbol.growth,
            Node::Constant(_) => return,
        };
        *size = size.plus(by);
        if self.kind(node) != Some(&ObjectKind::Primitive(Derived::Length)) {
            self.log().allocates = true;
        }
    }

    pub(super) fn work(&mut self, count: &Count) {
        match self.here.times.times(count) {
            _ if self.mode == Mode::Load => {}
            Count::One => {}
            Count::Unbounded(at, reason) => {
                let at = at.unwrap_or(self.span());
                self.log().unbounded.get_or_insert((at, reason));
            }
            Count::Sum(products) => {
                for product in products.iter() {
                    if !self.log().work.contains_key(product) {
                        let at = self.trace();
                        self.log().work.insert(product.clone(), at);
                    }
                }
            }
        }
    }

    pub(super) fn unbounded(&mut self, reason: &'static str) {
        self.work(&Count::Unbounded(None, reason));
    }

    /// A string or a number of this size.
    pub(super) fn derived(&mut self, kind: Derived, size: &Count) -> Value {
        if size.is_one() {
            return if kind == Derived::Length { Kinds::BOOL } else { Kinds::WORD }.into();
        }
        let node = self.allocate(ObjectKind::Primitive(kind), 0);
        self.grow(node, size);
        node.into()
    }

    pub(super) fn add(&mut self, parts: &[Value], site: Site) -> Value {
        let all = parts.iter().fold(Value::default(), |all, part| all.or(part.clone()));
        self.apply(Use::Convert, &all);
        let mut operands = Value::from(all.kinds);
        for node in all.ids {
            match &self.nodes[node as usize] {
                Node::Object(object) if object.kind == ObjectKind::Primitive(Derived::Length) => {
                    operands.kinds |= Kinds::NUMBER
                }
                Node::Object(object) if matches!(object.kind, ObjectKind::Primitive(_)) => drop(operands.insert(node)),
                Node::Symbol(_) => drop(operands.insert(node)),
                Node::Constant(Constant::Word(word)) => {
                    self.is_blocked |= word.starts_with(SYMBOL_KEY);
                    operands.kinds |= Kinds::WORD
                }
                _ => operands.kinds |= Kinds::TEXT,
            }
        }
        let is_text = operands.kinds.intersects(Kinds::STRING) || operands.ids.iter().any(|it| self.is_text(*it));
        if operands.ids.is_empty() && !is_text {
            return Kinds::NUMBER.into();
        }
        let sum = self.allocate_at(ObjectKind::Primitive(Derived::Sum(is_text)), site);
        self.store(sum, &PARTS, &operands);
        sum.into()
    }

    /// Whether the program may have made it a string.
    pub(super) fn is_text(&self, node: u32) -> bool {
        matches!(self.kind(node), Some(ObjectKind::Primitive(Derived::Sum(true) | Derived::Text | Derived::Piece)))
    }

    pub(super) fn operands_of(&mut self, sum: u32) -> Value {
        self.stored(sum, &PARTS)
    }

    /// Two strings are compared as far as the shorter one goes.
    pub(super) fn compare(&mut self, left: &Value, right: &Value) {
        let (left_size, right_size) = (self.size(left, Measure::Text), self.size(right, Measure::Text));
        match (left.only(), left_size.is_one() || right_size.is_one()) {
            (_, true) => {}
            (Some(symbol), _) if self.mode == Mode::Summary && self.symbol(symbol).is_some() => {
                let mut other = right.clone();
                other
                    .ids
                    .retain(|it| self.symbol(*it).is_some() || self.is_primitive(*it) || self.object(*it).is_none());
                self.leave(Question::Compare(symbol)).value.join(&other);
            }
            _ if self.mode == Mode::Outside && right.kinds & Kinds::TEXT == Kinds::empty() && self.is_short(right) => {}
            _ => self.work(if matches!(left_size, Count::Unbounded(..)) { &right_size } else { &left_size }),
        }
    }

    fn is_short(&mut self, value: &Value) -> bool {
        value.ids.iter().all(|it| self.symbol(*it).is_some() && self.typing(*it).is_scalar())
    }

    /// Puts in the sizes of the objects that the call has made, where nothing else can add to them.
    pub(super) fn expand(&mut self, count: &Count, known: &mut Expansion) -> Count {
        count.substitute(|node, measure| {
            if let Some(size) = known.get(&(node, measure)) {
                return size.clone();
            }
            known.insert((node, measure), Count::UNKNOWN);
            let size = match self.mode {
                Mode::Outside => self.size_from_outside(node, measure, known),
                _ if self.symbol(node).is_some() || self.has_flag(node, Flags::ESCAPED) => Count::factor(node, measure),
                _ => self.own_size(node, measure, known),
            };
            known.insert((node, measure), size.clone());
            size
        })
    }

    /// What a walk over a record may meet besides its own properties: those that it inherits, or as many as its `length` says.
    fn apparent_size(&mut self, record: u32) -> Count {
        let (prototypes, length) = (self.stored(record, &Key::Prototype), self.stored(record, &Key::of("length")));
        let is_computed =
            self.local(record).and_then(|it| it.cells.get(&Key::of("length"))).is_some_and(|it| it.accessors.is_some());
        if is_computed {
            Count::UNKNOWN
        } else {
            self.length(&prototypes).plus(&self.size(&length, Measure::Magnitude))
        }
    }

    pub(super) fn own_size(&mut self, node: u32, measure: Measure, known: &mut Expansion) -> Count {
        let Some(Object { kind, size, flags, .. }) = self.local(node) else { return Count::One };
        let size = match (kind, measure) {
            _ if flags.contains(Flags::LOST) => Count::UNKNOWN,
            (ObjectKind::Primitive(Derived::Length), Measure::Magnitude) => size.clone(),
            (_, Measure::Magnitude) => Count::UNKNOWN,
            (ObjectKind::Primitive(Derived::Sum(_)), _) => {
                let operands = self.operands_of(node);
                self.size(&operands, if measure == Measure::Length { measure } else { Measure::Text })
            }
            (ObjectKind::Primitive(Derived::Length), _) | (ObjectKind::Primitive(Derived::Piece), Measure::Built) => {
                Count::One
            }
            (kind, Measure::Length) if kind.is_record() => size.clone().plus(&self.apparent_size(node)),
            _ => size.clone(),
        };
        self.expand(&size, known)
    }
}
