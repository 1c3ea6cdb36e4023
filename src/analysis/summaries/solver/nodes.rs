//! Makes the nodes of a solver, and says what each one is.

use super::*;

impl Solver<'_, '_> {
    pub(super) fn constant(&mut self, constant: Constant) -> u32 {
        match constant {
            Constant::Shared(Shared { group, index }) if self.mode == Mode::Load && group == self.cx.group => index,
            Constant::Left if self.mode == Mode::Load => self.constant(Constant::Unknown),
            Constant::Left => self.root(Root::Left),
            _ => *self.constants.entry(constant).or_insert_with_key(|constant| {
                self.nodes.push(Node::Constant(constant.clone()));
                self.nodes.len() as u32 - 1
            }),
        }
    }

    pub(super) fn add_object(&mut self, kind: ObjectKind, site: Site) -> u32 {
        let (name, cells, size, flags) = Default::default();
        self.nodes.push(Node::Object(Box::new(Object {
            kind,
            site,
            name,
            owner: self.here.owner,
            cells,
            size,
            flags,
            lost: None,
            read: 0,
        })));
        self.nodes.len() as u32 - 1
    }

    /// An object for this step. `part` tells apart those that one step makes.
    pub(super) fn allocate(&mut self, kind: ObjectKind, part: u32) -> u32 {
        // A step may call several built-ins.
        let shape = match &kind {
            ObjectKind::Data(shape) => shape.owner() as u32,
            ObjectKind::Primitive(derived) => {
                200 + u32::from(*derived == Derived::Piece) + 2 * u32::from(*derived == Derived::Length)
            }
            ObjectKind::Regex(..) => 210,
            ObjectKind::Parsed => 211,
            ObjectKind::Bound => 212,
            ObjectKind::Settler => 213,
            _ => 214,
        };
        self.allocate_at(kind, (self.span(), u32::MAX - (shape << 4 | part)))
    }

    pub(super) fn allocate_at(&mut self, kind: ObjectKind, site: Site) -> u32 {
        if !self.here.times.is_one() && !matches!(kind, ObjectKind::Primitive(Derived::Length | Derived::Sum(false))) {
            self.log().allocates = true;
        }
        let step = (self.here.activation, self.here.op, site.1);
        if let Some(known) = self.made.get(&step).copied() {
            self.generalise(known, &kind);
            return known;
        }
        let most = if self.is_coarse {
            1
        } else if self.mode == Mode::Load {
            2000
        } else {
            4
        };
        let object = match self.copies.get(&(site, self.here.owner)).copied() {
            Some((count, last)) if count >= most => (self.generalise(last, &kind), last).1,
            known => {
                let object = self.add_object(kind, site);
                self.copies.insert((site, self.here.owner), (known.map_or(1, |it| it.0 + 1), object));
                object
            }
        };
        self.made.insert(step, object);
        object
    }

    /// Lets an object stand for one of another kind too.
    fn generalise(&mut self, object: u32, other: &ObjectKind) {
        let Some(own) = self.local_mut(object).filter(|own| own.kind != *other) else { return };
        let general = match &own.kind {
            ObjectKind::Regex(_, flags) => ObjectKind::Regex(
                None,
                flags.clone().filter(|_| matches!(other, ObjectKind::Regex(_, same) if same == flags)),
            ),
            ObjectKind::Primitive(Derived::Sum(_)) => ObjectKind::Primitive(Derived::Sum(true)),
            same => same.clone(),
        };
        self.again |= std::mem::replace(&mut own.kind, general.clone()) != general;
    }

    pub(super) fn list(&mut self, shape: Shape, items: &Value, size: &Count, part: u32) -> u32 {
        let list = self.allocate(ObjectKind::Data(shape), part);
        self.store(list, &Key::Index, items);
        self.grow(list, size);
        list
    }

    pub(super) fn local(&self, node: u32) -> Option<&Object> {
        if let Node::Object(object) = &self.nodes[node as usize] { Some(object) } else { None }
    }

    pub(super) fn local_mut(&mut self, node: u32) -> Option<&mut Object> {
        if let Node::Object(object) = &mut self.nodes[node as usize] { Some(object) } else { None }
    }

    pub(super) fn symbol(&self, node: u32) -> Option<&Symbol> {
        if let Node::Symbol(symbol) = &self.nodes[node as usize] { Some(symbol) } else { None }
    }

    pub(super) fn symbol_mut(&mut self, node: u32) -> Option<&mut Symbol> {
        if let Node::Symbol(symbol) = &mut self.nodes[node as usize] { Some(symbol) } else { None }
    }

    pub(super) fn as_constant(&self, node: u32) -> Option<&Constant> {
        if let Node::Constant(constant) = &self.nodes[node as usize] { Some(constant) } else { None }
    }

    pub(super) fn shared(&self, node: u32) -> Option<Shared> {
        if let Some(Constant::Shared(shared)) = self.as_constant(node) { Some(*shared) } else { None }
    }

    /// An object of this solver's, or a shared one.
    pub(super) fn object(&self, node: u32) -> Option<&Object> {
        self.local(node).or_else(|| self.cx.world.object(self.shared(node)?))
    }

    pub(super) fn kind(&self, node: u32) -> Option<&ObjectKind> {
        self.object(node).map(|object| &object.kind)
    }

    pub(super) fn shape(&self, node: u32) -> Option<Shape> {
        self.kind(node)?.shape()
    }

    pub(super) fn function(&self, node: u32) -> Option<FnId> {
        if let ObjectKind::Closure(function) = self.kind(node)? { Some(*function) } else { None }
    }

    pub(super) fn is_primitive(&self, node: u32) -> bool {
        matches!(self.kind(node), Some(ObjectKind::Primitive(_)))
            || matches!(self.as_constant(node), Some(Constant::Word(_)))
    }

    /// The one node that a value is, unless a parameter takes its default.
    pub(super) fn sole(&self, value: &Value) -> Option<u32> {
        let mut nodes =
            value.ids.iter().copied().filter(|it| value.ids.len() == 1 || !self.has_flag(*it, Flags::DEFAULT));
        nodes.next().filter(|it| {
            value.kinds.is_empty() && nodes.next().is_none() && (value.ids.len() == 1 || self.symbol(*it).is_some())
        })
    }

    pub(super) fn is_frozen(&self, node: u32) -> bool {
        self.object(node).is_some_and(Object::is_frozen)
    }

    /// Whether nothing that calls can see of an object can change.
    pub(super) fn is_fixed(&self, node: u32) -> bool {
        let is_flat = |it: &Object| it.cells.values().all(|cell| cell.data.ids.is_empty() && cell.accessors.is_none());
        let is_stateless =
            |it: &Object| matches!(&it.kind, ObjectKind::Regex(_, Some(flags)) if !flags.contains(['g', 'y']));
        self.object(node).is_some_and(|it| is_flat(it) && (self.is_frozen(node) || is_stateless(it)))
    }

    pub(super) fn has_flag(&self, node: u32, flag: Flags) -> bool {
        self.object(node).is_some_and(|object| object.flags.intersects(flag))
    }

    /// Tells whether that is news.
    pub(super) fn flag(&mut self, node: u32, flag: Flags) -> bool {
        let pass = self.pass;
        let Some(object) = self.local_mut(node).filter(|object| !object.flags.contains(flag)) else { return false };
        object.flags |= flag;
        self.again |= object.read == pass;
        true
    }
}
