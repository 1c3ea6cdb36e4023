//! Reads a whole spec.

use std::sync::Arc;

use super::checks::{self, Scope};
use super::derive::Derived;
use super::domains::Domains;
use super::signatures::Carrier;
use super::value::is_identifier;
use super::{Check, Code, CodeOrigin, Example, RowLimits, Spec, code, derive, domains, fields};
use super::{assume, types};
use crate::base::error::Result;
use crate::base::source::{Loader, Source};
use crate::base::yaml::{self, Kind, Node};
use crate::frontend::parse::parse_expression;

pub const KEYS: [&str; 13] = [
    "name",
    "entry",
    "params",
    "requires",
    "assume",
    "reference",
    "prelude",
    "driver",
    "tolerance",
    "signed-zero",
    "limits",
    "constraints",
    "examples",
];

/// Each constraint is held against the others, for blame.
const MAX_CONSTRAINTS: usize = 500;

/// `loader` supplies the files that the spec names, and `rules` are the ids that a `rules` check may list.
pub fn read(source: &Arc<Source>, loader: &dyn Loader, rules: &[&str]) -> Result<Spec> {
    let root = yaml::read(source)?;
    if root.get("artifacts").is_some() {
        let help = format!("draft a spec with `bbcheck init --from {0}`, then run `bbcheck judge {0}`", source.path);
        return Err(root.error("this is a task file, not a spec").help(help));
    }
    Ok(Spec { text: source.text.as_str().into(), ..from_tree(&root, None, loader, rules)? })
}

/// A tag takes the parameters of its `carrier` if it declares none and has no reference to take them from.
pub fn from_tree(root: &Node, carrier: Option<&Carrier>, loader: &dyn Loader, rules: &[&str]) -> Result<Spec> {
    fields::check_tags(root)?;
    fields::record(root, "the spec", &KEYS)?;
    // The name is for people.
    root.get("name").map(|node| fields::text(node, "`name`")).transpose()?;
    let code = |node: &Node| read_code(node, loader);
    let mut spec = Spec {
        path: root.place.source.path.clone(),
        entry: root.get("entry").map(entry).transpose()?.unwrap_or_default(),

        params_declared: root.get("params").is_some(),
        requires: root.get("requires").map(|node| fields::expression(node, "`requires`")).transpose()?,
        reference: root.get("reference").map(code).transpose()?,
        prelude: root.get("prelude").map_or(&[][..], Node::one_or_many).iter().map(code).collect::<Result<_>>()?,
        driver: root.get("driver").map(code).transpose()?,
        tolerance: root.get("tolerance").map(tolerance).transpose()?,
        signed_zero: root.get("signed-zero").map_or(Ok(false), |node| fields::flag(node, "`signed-zero`"))?,
        limits: root.get("limits").map(limits).transpose()?.unwrap_or_default(),
        ..Spec::default()
    };

    // Code that the spec holds itself is checked now. An artifact has to wait for its task file.
    for piece in &spec.prelude {
        piece.source.iter().try_for_each(|source| code::selected(piece, source).map(drop))?;
    }
    let program = |piece: &Option<Code>, patterns: &[String]| {
        let held = piece.as_ref().and_then(|piece| Some((piece, piece.source.as_ref()?)));
        held.map(|(piece, source)| code::program(piece, source, patterns)).transpose()
    };
    let (reference, driver) = (program(&spec.reference, &spec.entry)?, program(&spec.driver, &[])?);
    let pieces = || spec.prelude.iter().chain(&spec.reference);
    let declared = types::Scope::of_all(pieces().filter_map(|piece| piece.source.as_ref()), loader);
    let types = carrier.filter(|_| spec.reference.is_none()).map_or(&declared, |carrier| carrier.types);
    let domains = Domains { types, is_early: pieces().any(|piece| piece.source.is_none()) };
    if let Some(node) = root.get("params") {
        spec.declare_params(node, domains)?;
    }
    let rows = root.get("examples").map_or(Ok(&[][..]), |node| fields::list(node, "`examples`"))?;
    spec.examples = rows.iter().map(|row| example(row, &spec)).collect::<Result<_>>()?;
    match carrier.and_then(|it| it.signature.clone()).filter(|_| reference.is_none()) {
        _ if spec.params_declared => {}
        Some(all) => spec.take_signature(all),
        None => spec.derive_params(reference.as_ref(), driver.as_ref(), loader),
    }

    let params: Vec<&str> = spec.params.iter().flatten().map(|param| param.name.as_str()).collect();
    let roots = Some(&params[..]).filter(|_| spec.params_declared);
    let assume = root.get("assume").map(|node| assume::read(node, roots)).transpose()?.unwrap_or_default();
    let own_params = reference.as_ref().filter(|_| spec.driver.is_some()).and_then(derive::signature);
    let scope = Scope {
        entry_params: own_params.as_ref().map_or(params.clone(), |own| own.iter().map(|it| it.0.as_str()).collect()),
        params,
        constraints: root.get("constraints").map_or(Ok(&[][..]), |node| fields::pairs(node, "`constraints`"))?,
        rules,
        has_reference: spec.reference.is_some(),
        domains,
        loader,
    };
    if let Some((id, _)) = scope.constraints.get(MAX_CONSTRAINTS) {
        return Err(id.error(format!("a spec has at most {MAX_CONSTRAINTS} constraints")));
    }
    let constraints =
        scope.constraints.iter().map(|(id, node)| checks::read(id, node, &scope)).collect::<Result<_>>()?;
    for id in rows.iter().filter_map(|row| row.get("for")).flat_map(Node::one_or_many) {
        scope.constraint(id)?;
    }
    let written = scope.constraints;
    (spec.constraints, spec.assume) = (constraints, assume);
    let listed = written.iter().filter_map(|(_, constraint)| constraint.get("rules")).flat_map(Node::one_or_many);
    for file in listed.filter(|rule| checks::is_signature_file(rule)) {
        if spec.signatures.iter().all(|(name, _)| name != file.key()) {
            spec.signatures.push((file.key().to_owned(), load(file, loader)?));
        }
    }
    if spec.constraints.is_empty() && spec.examples.is_empty() {
        return Err(root.error("the spec asks for nothing").help("add `constraints` or `examples`"));
    }
    let is_otherwise = |check: &Check| matches!(check, Check::Otherwise(_));
    if let Some((_, (id, _))) =
        spec.constraints.iter().zip(written).filter(|(it, _)| it.checks.iter().any(is_otherwise)).nth(1)
    {
        return Err(id
            .error("a second constraint has `otherwise`")
            .help("a spec has one result for when no guard matches"));
    }
    Ok(spec)
}

fn entry(node: &Node) -> Result<Vec<String>> {
    let patterns = fields::names(node, "`entry`")?;
    let is_valid = |pattern: &str| {
        let is_part = |part: &str| is_identifier(&part.replace(['*', '?', '[', ']', '{', '}', ',', '-', '!'], "_"));
        pattern.splitn(2, '.').all(|part| is_part(part) && globset::Glob::new(part).is_ok())
    };
    match patterns.iter().find(|pattern| !is_valid(pattern)) {
        Some(wrong) => Err(node.error(format!("`{wrong}` is not a name, a glob or `Class.method`"))),
        None => Ok(patterns),
    }
}

impl Spec {
    pub(super) fn declare_params(&mut self, node: &Node, domains: Domains) -> Result<()> {
        let param = |(key, value): &(Node, Node)| -> Result<Derived> {
            let name = key.key().to_owned();
            if !is_identifier(&name) || parse_expression(&format!("({name}) => 0")).is_err() {
                return Err(key.error(format!("`{name}` cannot be the name of a JavaScript parameter")));
            }
            Ok((name, domains.read(value)?))
        };
        let pairs = fields::pairs(node, "`params`")?;
        self.set_params(Some(pairs.iter().map(param).collect::<Result<_>>()?));
        self.has_types = pairs.iter().any(|(_, value)| domains::has_type(value));
        self.unbound_params = (self.has_types && domains.is_early).then(|| node.clone());
        Ok(())
    }
}

fn tolerance(node: &Node) -> Result<f64> {
    let tolerance = fields::number(node, "`tolerance`")?;
    if tolerance.is_finite() && tolerance >= 0.0 {
        Ok(tolerance)
    } else {
        Err(node.error("`tolerance` must be finite, and 0 or more"))
    }
}

fn limits(node: &Node) -> Result<RowLimits> {
    fields::record(node, "`limits`", &["seconds", "megabytes"])?;
    let amount = |key: &str| {
        let read = |node: &Node| match fields::number(node, &format!("`{key}`"))? {
            amount if amount.is_finite() && amount > 0.0 => Ok(amount),
            _ => Err(node.error(format!("`{key}` must be finite, and above 0"))),
        };
        node.get(key).map(read).transpose()
    };
    Ok(RowLimits { seconds: amount("seconds")?, megabytes: amount("megabytes")? })
}

pub(super) fn read_code(node: &Node, loader: &dyn Loader) -> Result<Code> {
    let place = node.place.clipped(1);
    if !matches!(node.kind, Kind::Map(_)) {
        fields::text(node, "code")?;
        return Ok(Code { origin: CodeOrigin::Inline, only: None, source: node.embedded(), place });
    }
    fields::record(node, "a piece of code", &["file", "artifact", "only"])?;
    let only = node.get("only").map(|names| fields::names(names, "`only`")).transpose()?;
    match (node.get("file"), node.get("artifact")) {
        (Some(file), None) => Ok(Code { origin: CodeOrigin::File, only, source: Some(load(file, loader)?), place }),
        (None, Some(id)) => {
            Ok(Code { origin: CodeOrigin::Artifact(fields::text(id, "`artifact`")?), only, source: None, place })
        }
        _ => Err(node.error("a piece of code needs either `file` or `artifact`")),
    }
}

fn load(file: &Node, loader: &dyn Loader) -> Result<Arc<Source>> {
    let path = fields::text(file, "`file`")?;
    let specifier = if path.starts_with('/') { path.clone() } else { format!("./{path}") };
    let unreadable = || file.error(format!("cannot read `{path}`")).help("the path starts from the spec's folder");
    loader
        .load(&file.place.source, &specifier)
        .ok_or_else(unreadable)?
        .map_err(|error| error.placed(file.place.clipped(1)))
}

fn example(node: &Node, spec: &Spec) -> Result<Example> {
    fields::record(node, "an example", &["id", "args", "returns", "throws", "for"])?;
    let args = fields::required(node, "an example", "args")?;
    let values = fields::values(fields::list(args, "`args`")?)?;
    if let Some(params) = spec.params.as_ref().filter(|params| values.len() > params.len()) {
        let error = args.error(format!("{} arguments are given, but `params` lists {}", values.len(), params.len()));
        return Err(error.help("`args` is the list of arguments, so one array is written `[[1, 2]]`"));
    }
    Ok(Example {
        id: node.get("id").map(|id| fields::text(id, "`id`")).transpose()?,
        args: values,
        outcome: fields::outcome(node, "an example")?,
        constraints: node.get("for").map(|ids| fields::names(ids, "`for`")).transpose()?.unwrap_or_default(),
        place: Some(node.place.clipped(1)),
    })
}
