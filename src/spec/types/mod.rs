//! The values of a TypeScript type, as a domain. A part that cannot be read is [`Domain::Opaque`].

pub mod jsdoc;
mod scope;
mod standard;

use std::rc::Rc;

use swc_atoms::Atom;
use swc_ecma_ast::TsKeywordTypeKind as Keyword;
use swc_ecma_ast::*;

pub use self::scope::Scope;
use self::scope::{Declaration, File, Found};
use super::{Callback, Domain, Field, Limits, Value};
use crate::base::source::Source;
use crate::frontend::parse::{module_syntax, parse_unresolved};

/// A type is spelt out in full, so one with more parts than this is not read.
const MOST_PARTS: usize = 1500;
const DEEPEST: usize = 40;

/// A type, twice.
#[derive(Clone, Debug, PartialEq)]
pub struct Typed {
    /// The values that are fair inputs: finite numbers, and one simple type for each type parameter.
    pub likely: Domain,
    /// All that a proof has to cover.
    pub whole: Domain,
}

impl From<Domain> for Typed {
    fn from(domain: Domain) -> Self {
        Self { likely: domain.clone(), whole: domain }
    }
}

impl Typed {
    pub fn or_undefined(self) -> Self {
        if self.likely.is_open() {
            self
        } else {
            Self { likely: self.likely.or_undefined(), whole: self.whole.or_undefined() }
        }
    }

    pub fn is_read(&self) -> bool {
        !self.likely.holds(&Domain::is_unread) && !self.whole.holds(&|part| *part == Domain::Opaque)
    }

    /// Whether it says what each part of a value is.
    pub fn is_complete(&self) -> bool {
        !self.whole.holds(&Domain::is_open)
    }

    /// The domain, if a spec can give it without naming a type.
    pub fn as_plain(&self) -> Option<&Domain> {
        (self.is_complete() && !self.likely.holds(&Domain::is_exotic)).then_some(&self.likely)
    }
}

/// A type parameter of a function or of its class, with its constraint.
pub type Generic = (Atom, Option<Box<TsType>>);

/// The error is the parser's message.
pub fn parse(text: &str) -> Result<Box<TsType>, String> {
    let program = parse_unresolved(&Source::new("type.ts", format!("type $ = {text}\n;"))).map_err(|it| it.message)?;
    let declarations: Vec<_> = module_syntax::items(&program).map(|item| item.declaration()).collect();
    match declarations[..] {
        [Some(Decl::TsTypeAlias(alias))] => Ok(alias.type_ann.clone()),
        _ => Err("more follows the type".into()),
    }
}

impl Scope<'_> {
    /// With the first name in `written` itself that nothing declares.
    pub fn read(&self, written: &TsType, generics: &[Generic]) -> (Typed, Option<Atom>) {
        let read = |is_whole| {
            let mut reader = Reader { scope: self, is_whole, open: Vec::new(), parts: 0, missing: None };
            let mut at = Place::default();
            // A constraint may speak of a later parameter.
            at.bound.extend(generics.iter().map(|(name, _)| (name.clone(), Domain::Opaque)));
            for (name, constraint) in generics {
                let domain = reader.generic(constraint.as_deref(), &at);
                at.bound.push((name.clone(), domain));
            }
            (reader.read(written, &at), reader.missing)
        };
        let ((likely, missing), (whole, _)) = (read(false), read(true));
        (Typed { likely, whole: whole.opened() }, missing)
    }
}

/// Where a type is written.
#[derive(Clone, Default)]
struct Place {
    file: Option<Rc<File>>,
    /// The type parameters in scope, the innermost last.
    bound: Vec<(Atom, Domain)>,
}

/// A named type that is being read.
struct Open {
    file: Rc<File>,
    name: Atom,
    args: Vec<Domain>,
    id: u32,
}

struct Reader<'s> {
    scope: &'s Scope<'s>,
    is_whole: bool,
    open: Vec<Open>,
    parts: usize,
    missing: Option<Atom>,
}

impl Reader<'_> {
    fn read(&mut self, written: &TsType, at: &Place) -> Domain {
        self.parts += 1;
        (self.parts <= MOST_PARTS).then(|| self.form(written, at)).flatten().unwrap_or(Domain::Opaque)
    }

    fn annotation(&mut self, annotation: Option<&TsTypeAnn>, at: &Place) -> Domain {
        annotation.map_or(Domain::Any, |it| self.read(&it.type_ann, at))
    }

    /// A caller picks the type, so `example` is fair, and a proof covers anything.
    fn any_like(&self, example: Domain) -> Domain {
        if self.is_whole { Domain::Unread } else { example }
    }

    /// No symbol is drawn as an input, so one beside other primitives is like a type that the caller picks.
    fn or_symbol(&self, others: Domain) -> Domain {
        if others.is_primitive() { self.any_like(others) } else { Domain::Opaque }
    }

    fn generic(&mut self, constraint: Option<&TsType>, at: &Place) -> Domain {
        match constraint.map_or(Domain::Any, |it| self.read(it, at)) {
            Domain::Any => self.any_like(Domain::Int(Limits::default())),
            exact if exact.is_primitive() || matches!(exact, Domain::Function(_)) => exact,
            code if code.holds(&|part| matches!(part, Domain::Function(_) | Domain::Opaque)) => Domain::Opaque,
            data => self.any_like(data),
        }
    }

    fn form(&mut self, written: &TsType, at: &Place) -> Option<Domain> {
        use TsUnionOrIntersectionType::{TsIntersectionType, TsUnionType};
        Some(match written {
            TsType::TsKeywordType(keyword) => self.keyword(keyword.kind)?,
            TsType::TsLitType(literal) => Domain::only(match &literal.lit {
                TsLit::Number(number) => Value::Number(number.value),
                TsLit::Str(text) => Value::String(text.value.as_str()?.to_owned()),
                TsLit::Bool(value) => Value::Bool(value.value),
                _ => return None,
            }),
            TsType::TsArrayType(list) => Domain::list(self.read(&list.elem_type, at)),
            TsType::TsTupleType(tuple) => self.tuple(tuple, at)?,
            TsType::TsParenthesizedType(inner) => self.read(&inner.type_ann, at),
            TsType::TsTypeOperator(operation) => match (operation.op, self.read(&operation.type_ann, at)) {
                (TsTypeOperatorOp::ReadOnly, same) => same,
                (TsTypeOperatorOp::KeyOf, object) => standard::keys_of(&object)?,
                (TsTypeOperatorOp::Unique, _) => return None,
            },
            TsType::TsIndexedAccessType(access) => {
                standard::member(&self.read(&access.obj_type, at), &self.read(&access.index_type, at))?
            }
            TsType::TsUnionOrIntersectionType(TsUnionType(union)) => {
                let options = union.types.iter().filter(|it| !is_keyword(it, Keyword::TsNeverKeyword));
                let (symbols, others): (Vec<_>, Vec<_>) =
                    options.partition(|it| is_keyword(it, Keyword::TsSymbolKeyword));
                let others = standard::union(others.into_iter().map(|option| self.read(option, at)));
                if symbols.is_empty() { others } else { self.or_symbol(others) }
            }
            TsType::TsUnionOrIntersectionType(TsIntersectionType(all)) => {
                let mut parts = all.types.iter().map(|part| self.read(part, at));
                let first = parts.next()?;
                parts.try_fold(first, |all, part| standard::both(&all, &part, false))?
            }
            TsType::TsTypeLit(object) => self.members(&object.members, at).map(|it| self.loosened(it))?,
            TsType::TsFnOrConstructorType(TsFnOrConstructorType::TsFnType(it)) => {
                self.function(&it.type_params, &it.params, Some(&it.type_ann), at)?
            }
            TsType::TsTypePredicate(it) if !it.asserts => Domain::Boolean,
            TsType::TsTypeRef(it) => {
                let (root, path) = module_syntax::path_of(&it.type_name);
                self.named(&root.sym, &path, &it.type_params, at)?
            }
            TsType::TsImportType(it) => {
                let importer = at.file.as_ref().or(self.scope.roots.first())?;
                let module = self.scope.module(importer, &module_syntax::text_of(&it.arg))?;
                let (root, mut path) = module_syntax::path_of(it.qualifier.as_ref()?);
                path.insert(0, &root.sym);
                let args = self.arguments(&it.type_args, at);
                self.found(Found::Module(module), &path, args)?
            }
            _ => return None,
        })
    }

    fn keyword(&self, keyword: Keyword) -> Option<Domain> {
        Some(match keyword {
            Keyword::TsNumberKeyword if self.is_whole => Domain::Float,
            Keyword::TsNumberKeyword => Domain::Number(Limits::default()),
            Keyword::TsStringKeyword => Domain::String(None),
            Keyword::TsBooleanKeyword => Domain::Boolean,
            Keyword::TsBigIntKeyword => Domain::BigInt,
            Keyword::TsNullKeyword => Domain::only(Value::Null),
            Keyword::TsUndefinedKeyword => Domain::only(Value::Undefined),
            // A function of this type may give anything.
            Keyword::TsVoidKeyword => self.any_like(Domain::only(Value::Undefined)),
            Keyword::TsAnyKeyword | Keyword::TsUnknownKeyword => Domain::Any,
            Keyword::TsObjectKeyword => self.loosened(Domain::Object(Vec::new())),
            _ => return None,
        })
    }

    /// A type that lists no property is meant for objects that have some, and one with only a `length` for lists too.
    fn loosened(&self, domain: Domain) -> Domain {
        let is_loose = matches!(&domain, Domain::Object(fields) if fields.iter().all(|it| it.name == "length" && it.domain.is_number()));
        if is_loose { self.any_like(domain) } else { domain }
    }

    /// Each optional element adds a length.
    fn tuple(&mut self, tuple: &TsTupleType, at: &Place) -> Option<Domain> {
        let (mut parts, mut options) = (Vec::new(), Vec::new());
        for element in &tuple.elem_types {
            let is_marked = matches!(&element.label, Some(Pat::Ident(name)) if name.optional);
            let optional = element.ty.as_ts_optional_type().map(|it| &it.type_ann).or(is_marked.then_some(&element.ty));
            if element.ty.is_ts_rest_type() || matches!(element.label, Some(Pat::Rest(_))) {
                return None;
            }
            options.extend(optional.map(|_| Domain::Tuple(parts.clone())));
            let part = self.read(optional.unwrap_or(&element.ty), at);
            parts.push(if optional.is_some() { part.or_undefined() } else { part });
        }
        Some(standard::union(options.into_iter().chain([Domain::Tuple(parts)])))
    }

    fn members(&mut self, members: &[TsTypeElement], at: &Place) -> Option<Domain> {
        match members {
            [TsTypeElement::TsCallSignatureDecl(it)] => {
                self.function(&it.type_params, &it.params, it.type_ann.as_deref(), at)
            }
            [TsTypeElement::TsIndexSignature(it)] => {
                let key = self.param(it.params.first()?, at);
                standard::record(&key, &self.annotation(it.type_ann.as_deref(), at))
            }
            _ => {
                let fields: Vec<Field> = members.iter().map(|it| self.field(it, at)).collect::<Option<_>>()?;
                // Overloads have one name.
                let names: rustc_hash::FxHashSet<&String> = fields.iter().map(|field| &field.name).collect();
                (names.len() == fields.len()).then_some(())?;
                Some(Domain::Object(fields))
            }
        }
    }

    fn field(&mut self, member: &TsTypeElement, at: &Place) -> Option<Field> {
        let (key, optional, domain) = match member {
            TsTypeElement::TsPropertySignature(it) if !it.computed => {
                (&it.key, it.optional, self.annotation(it.type_ann.as_deref(), at))
            }
            TsTypeElement::TsMethodSignature(it) if !it.computed => {
                (&it.key, it.optional, self.function(&it.type_params, &it.params, it.type_ann.as_deref(), at)?)
            }
            _ => return None,
        };
        let name = match &**key {
            Expr::Ident(name) => name.sym.to_string(),
            Expr::Lit(Lit::Str(text)) => text.value.as_str()?.to_owned(),
            Expr::Lit(Lit::Num(number)) => Value::Number(number.value).to_string(),
            _ => return None,
        };
        (name != crate::frontend::ir::PROTO).then(|| standard::field(name, domain, optional))
    }

    fn function(
        &mut self,
        generics: &Option<Box<TsTypeParamDecl>>,
        params: &[TsFnParam],
        result: Option<&TsTypeAnn>,
        at: &Place,
    ) -> Option<Domain> {
        // Only few functions have a generic type, and none that is drawn is known to.
        let mut inner = at.clone();
        inner.bound.extend(generics.iter().flat_map(|it| &it.params).map(|it| (it.name.sym.clone(), Domain::Opaque)));
        let params = params.iter().filter(|it| !it.is_rest() && it.as_ident().is_none_or(|name| name.sym != "this"));
        // The function is given whatever the code passes, so a type that is not read takes nothing away.
        let or_any = |domain: Domain| if domain.holds(&|part| *part == Domain::Opaque) { Domain::Any } else { domain };
        let params = params.map(|param| or_any(self.param(param, &inner))).collect();
        Some(Domain::Function(Callback { params, result: self.annotation(result, &inner), is_method: false }.into()))
    }

    fn param(&mut self, param: &TsFnParam, at: &Place) -> Domain {
        let annotation = match param {
            TsFnParam::Ident(it) => &it.type_ann,
            TsFnParam::Array(it) => &it.type_ann,
            TsFnParam::Object(it) => &it.type_ann,
            TsFnParam::Rest(it) => &it.type_ann,
        };
        self.annotation(annotation.as_deref(), at)
    }

    fn arguments(&mut self, args: &Option<Box<TsTypeParamInstantiation>>, at: &Place) -> Vec<Domain> {
        args.iter().flat_map(|it| &it.params).map(|arg| self.read(arg, at)).collect()
    }

    fn named(
        &mut self,
        root: &Atom,
        path: &[&Atom],
        args: &Option<Box<TsTypeParamInstantiation>>,
        at: &Place,
    ) -> Option<Domain> {
        if let Some((_, domain)) = at.bound.iter().rfind(|(name, _)| name == root && path.is_empty()) {
            self.parts += size(domain);
            return Some(domain.clone());
        }
        let args = self.arguments(args, at);
        if let Some(found) = self.scope.find(at.file.as_ref(), root) {
            return self.found(found, path, args);
        }
        let key = || self.or_symbol(standard::union([Domain::String(None), Domain::Number(Limits::default())]));
        let domain =
            if root == "PropertyKey" { Some(key()) } else { standard::apply(root, &args) }.filter(|_| path.is_empty());
        if domain.is_none() && at.file.is_none() && !standard::is_known(root) {
            self.missing.get_or_insert(root.clone());
        }
        self.parts += domain.as_ref().map_or(0, size).saturating_sub(args.iter().map(size).sum());
        domain
    }

    fn found(&mut self, found: Found, path: &[&Atom], args: Vec<Domain>) -> Option<Domain> {
        match (found, path) {
            (Found::Module(file), [name, rest @ ..]) => self.found(self.scope.export(&file, name), rest, args),
            (Found::Declared(file, name), []) => self.declared(file, name, args),
            (Found::Declared(file, name), [member]) => {
                let [Declaration::Enum(declared)] = &file.declared[&name][..] else { return None };
                enum_members(declared)?.into_iter().find(|(own, _)| own == *member).map(|it| Domain::only(it.1))
            }
            _ => None,
        }
    }

    fn declared(&mut self, file: Rc<File>, name: Atom, args: Vec<Domain>) -> Option<Domain> {
        let is_same = |open: &&Open| Rc::ptr_eq(&open.file, &file) && open.name == name && open.args == args;
        if let Some(open) = self.open.iter().find(is_same) {
            return Some(Domain::Again(open.id));
        }
        (self.open.len() < DEEPEST).then_some(())?;
        self.parts += 1;
        let id = self.parts as u32;
        self.open.push(Open { file: file.clone(), name: name.clone(), args: args.clone(), id });
        let parts: Option<Vec<Domain>> =
            file.declared[&name].iter().map(|it| self.declaration(&file, it, &args)).collect();
        self.open.pop();
        let mut parts = parts?.into_iter();
        let first = parts.next()?;
        let body = self.loosened(parts.try_fold(first, |all, part| standard::both(&all, &part, false))?);
        if !body.holds(&|part| *part == Domain::Again(id)) {
            return Some(body);
        }
        (body.leaves(id).is_some() && !is_unguarded(&body, id)).then(|| Domain::Recursive(id, body.into()))
    }

    fn declaration(&mut self, file: &Rc<File>, declaration: &Declaration, args: &[Domain]) -> Option<Domain> {
        let mut place = |params: &Option<Box<TsTypeParamDecl>>| {
            let mut at = Place { file: Some(file.clone()), bound: Vec::new() };
            for (position, param) in params.iter().flat_map(|it| &it.params).enumerate() {
                let arg = args.get(position).cloned().or_else(|| Some(self.read(param.default.as_ref()?, &at)));
                at.bound.push((param.name.sym.clone(), arg.unwrap_or(Domain::Opaque)));
            }
            at
        };
        match declaration {
            Declaration::Alias(alias) => {
                let at = place(&alias.type_params);
                Some(self.read(&alias.type_ann, &at))
            }
            Declaration::Interface(interface) => {
                let (at, mut inherited) = (place(&interface.type_params), None::<Domain>);
                let own = self.members(&interface.body.body, &at)?;
                let parents =
                    interface.extends.iter().map(|it| self.named(&it.expr.as_ident()?.sym, &[], &it.type_args, &at));
                for part in parents.chain([Some(own)]).collect::<Option<Vec<_>>>()? {
                    inherited = Some(inherited.map_or(Some(part.clone()), |all| standard::both(&all, &part, true))?);
                }
                self.parts += inherited.as_ref().filter(|_| !interface.extends.is_empty()).map_or(0, size);
                inherited
            }
            Declaration::Enum(declared) => {
                let members = enum_members(declared).filter(|all| !may_be_flags(all))?;
                // Members that are written as 1 and 2 may be bits too.
                let has = |number| members.iter().any(|(_, value)| *value == Value::Number(number));
                let is_written = declared.members.iter().all(|it| it.init.is_some());
                let both =
                    (self.is_whole && is_written && has(1.0) && has(2.0) && !has(3.0)).then_some(Value::Number(3.0));
                Some(standard::union(members.into_iter().map(|it| it.1).chain(both).map(Domain::only)))
            }
            Declaration::Other => None,
        }
    }
}

pub fn is_keyword(written: &TsType, keyword: Keyword) -> bool {
    written.as_ts_keyword_type().is_some_and(|it| it.kind == keyword)
}

fn size(domain: &Domain) -> usize {
    1 + domain.parts().into_iter().map(size).sum::<usize>()
}

/// Whether a type is one of its own alternatives.
fn is_unguarded(body: &Domain, id: u32) -> bool {
    matches!(body, Domain::AnyOf(_) | Domain::Recursive(..)) && body.parts().into_iter().any(|it| is_unguarded(it, id))
        || *body == Domain::Again(id)
}

/// `None` if some member is computed.
fn enum_members(declared: &TsEnumDecl) -> Option<Vec<(Atom, Value)>> {
    let mut next = (!declared.declare || declared.is_const).then_some(0.0);
    let member = |member: &TsEnumMember| {
        let value = member.init.as_ref().map_or(next.map(Value::Number), |init| Value::of(init))?;
        next = if let Value::Number(number) = value { Some(number + 1.0) } else { None };
        Some((module_syntax::member_name(member), value))
    };
    declared.members.iter().map(member).collect()
}

/// Whether an enum's members look like bits, whose combinations are of its type too.
fn may_be_flags(members: &[(Atom, Value)]) -> bool {
    let has = |number: f64| members.iter().any(|(_, value)| *value == Value::Number(number));
    let is_counted = (0..members.len()).all(|at| has(at as f64)) || (1..=members.len()).all(|at| has(at as f64));
    has(1.0) && has(2.0) && !is_counted
}
