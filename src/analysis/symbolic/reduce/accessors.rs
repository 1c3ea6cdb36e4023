//! Getters and setters, of instances and of literals.

use super::*;

impl SymbolicExecutor<'_> {
    /// `get key() {}` or `set key(value) {}` in a literal.
    pub(super) fn new_accessor(&mut self, record: Term, key: Term, function: Term, is_getter: bool) -> Term {
        let earlier = self.terms.as_text(key).and_then(|name| self.own_field(record, &String::from_utf16_lossy(&name)));
        let [getter, setter] = earlier.and_then(|it| self.functions_of(it)).unwrap_or([Term::UNDEFINED; 2]);
        let functions = if is_getter { [function, setter] } else { [getter, function] };
        // Under a key that is not constant, which accessor it joins is not known.
        let is_followed = self.terms.as_text(key).is_some();
        let held = self.terms.apply(Op::Array, &[functions[0], functions[1], self.contents(record)]);
        self.add_object(Object::Accessor { held, is_followed }, None)
    }

    fn functions_of(&self, accessor: Term) -> Option<[Term; 2]> {
        let (_, Object::Accessor { held, is_followed: true }) = self.object(accessor)? else { return None };
        Some([0, 1].map(|at| self.terms.node(held).args[at]))
    }

    /// The getter and the setter that an instance is sure to have under this name.
    pub(super) fn accessor(&self, object: Term, name: &Text) -> Option<[Term; 2]> {
        let (_, Object::Data | Object::Error(_)) = self.object(object)? else { return None };
        for holder in self.chain(object) {
            let record = Some(self.contents(holder)).filter(|it| self.terms.kind(*it).kinds == kinds::RECORD)?;
            match self.terms.apply(Op::Has(name.clone()), &[record]) {
                Term::FALSE => {}
                Term::TRUE => return self.functions_of(self.terms.apply(Op::Field(name.clone()), &[record])),
                _ => return None,
            }
        }
        None
    }

    /// Whether an object or one of its prototypes may have an accessor under this name.
    pub(super) fn may_have_accessor(&self, object: Term, name: &Text) -> bool {
        self.chain(object).map(|holder| self.contents(holder)).any(|record| {
            self.terms.kind(record).kinds == kinds::RECORD
                && self.may_be_accessor(self.terms.apply(Op::Field(name.clone()), &[record]))
        })
    }

    pub(super) fn may_be_accessor(&self, value: Term) -> bool {
        self.refs_in(value).iter().any(|id| matches!(self.objects[*id as usize], Object::Accessor { .. }))
    }
}
