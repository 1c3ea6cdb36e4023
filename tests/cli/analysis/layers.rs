//! Imports follow the two tables in docs/architecture.md.

use std::path::{Path, PathBuf};

use crate::support::files_under;

#[test]
fn a_module_imports_only_from_the_layers_below_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let layers = Layers::read(&std::fs::read_to_string(root.join("docs/architecture.md")).unwrap());
    let (mut modules, mut wrong) = (Vec::new(), Vec::new());
    for file in files_under(&root.join("src"), "rs") {
        let name = file.strip_prefix(root.join("src")).unwrap().with_extension("");
        let module = if name.ends_with("mod") { name.parent().unwrap() } else { &name };
        if !["lib", "main", "workspace"].map(Path::new).contains(&module) && !module.ends_with("tests") {
            wrong.extend(layers.faults(module, &std::fs::read_to_string(&file).unwrap()));
            modules.push(module.to_owned());
        }
    }
    let gone = layers.outer.iter().chain(&layers.inner).filter(|layer| !modules.contains(&layer.module));
    wrong.extend(gone.map(|layer| format!("{} is listed, but does not exist", layer.module.display())));
    assert!(wrong.is_empty(), "against the tables under \"Layers\" in docs/architecture.md: {wrong:#?}");
}

#[test]
fn an_upward_import_is_found_however_it_is_written() {
    let layers = Layers::read(
        "## Layers\n| `low` | |\n| `mid` | |\n| `top` | |\n| within | |\n| `mid` | `a`, `b` → `c` ⇄ `d` → `e` |",
    );
    for (module, code, faults) in [
        ("mid/c", "use crate::low::X; use super::{Shared, a::X, d};", 0),
        ("mid/a/inner", "use super::*; // See crate::top.\npub(in crate::mid) struct X;", 0),
        ("mid/a", "#[cfg(test)]\nmod tests {\n    use crate::top;\n}", 0),
        ("mid/a", "fn f() { crate::top::f() }", 1),
        ("mid/a", "use crate::{low, mid::{self as own, c::X}, top::{X, Y}};", 4),
        ("mid/a", "use super::b::X;", 1),
        ("mid/a", "use super::*;", 1),
        ("mid/c/inner", "#[cfg(test)]\nmod tests;\nuse super::super::{\n    a,\n    e::X,\n};", 1),
        ("low", "use super::Exported;", 1),
        ("mid/unlisted", "", 1),
    ] {
        assert_eq!(layers.faults(Path::new(module), code).len(), faults, "{module}: {code}");
    }
}

/// A module and where a table puts it. Modules with one `rank` may import each other only if they have one `cycle`.
struct Layer {
    module: PathBuf,
    rank: usize,
    cycle: usize,
}

struct Layers {
    outer: Vec<Layer>,
    /// The modules within the folders of the second table.
    inner: Vec<Layer>,
}

impl Layers {
    fn read(page: &str) -> Self {
        let section = page.split_once("## Layers\n").unwrap().1.split("\n## ").next().unwrap();
        let (outer, inner) = section.split_once("| within |").unwrap();
        let inner = rows(inner).flat_map(|(folder, order)| ranked(folder.trim().trim_matches('`'), order.split('→')));
        Self { outer: ranked("", rows(outer).map(|(modules, _)| modules)), inner: inner.collect() }
    }

    fn faults(&self, module: &Path, code: &str) -> Vec<String> {
        let is_inner = self.is_ordered(module.parent().unwrap());
        if find(if is_inner { &self.inner } else { &self.outer }, module).is_none() {
            return vec![format!("{} is not listed", module.display())];
        }
        let upward = imports(module, code).into_iter().filter(|path| !self.allows(module, path));
        upward.map(|path| format!("{} imports {}", module.display(), path.display())).collect()
    }

    fn is_ordered(&self, folder: &Path) -> bool {
        self.inner.iter().any(|layer| layer.module.parent() == Some(folder))
    }

    fn allows(&self, module: &Path, import: &Path) -> bool {
        let is_neighbour = module.iter().next() == import.iter().next();
        let pair = |layers| find(layers, module).zip(find(layers, import));
        match pair(&self.inner).filter(|_| is_neighbour).or_else(|| pair(&self.outer)) {
            // An import of the whole folder would hide which of its modules is used.
            _ if is_neighbour && self.is_ordered(import) => false,
            Some((own, other)) => other.rank < own.rank || (other.rank, other.cycle) == (own.rank, own.cycle),
            None => false,
        }
    }
}

fn find<'a>(layers: &'a [Layer], path: &Path) -> Option<&'a Layer> {
    layers.iter().find(|layer| path.starts_with(&layer.module))
}

/// The two cells of each row that starts with a module.
fn rows(table: &str) -> impl Iterator<Item = (&str, &str)> {
    table.lines().filter(|line| line.starts_with("| `")).map(|line| line[1..].split_once('|').unwrap())
}

fn ranked<'a>(folder: &str, ranks: impl Iterator<Item = &'a str>) -> Vec<Layer> {
    let mut layers = Vec::new();
    for (rank, text) in ranks.enumerate() {
        for (cycle, text) in text.split(',').enumerate() {
            let names = text.split('`').skip(1).step_by(2);
            layers.extend(names.map(|name| Layer { module: Path::new(folder).join(name), rank, cycle }));
        }
    }
    layers
}

/// The paths that start with `crate::` or `super::`, outside comments and unit tests, as `base/source/Place`.
fn imports(module: &Path, code: &str) -> Vec<PathBuf> {
    let code = code.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
    let code: String = code.flat_map(|line| [line.split("// ").next().unwrap(), "\n"]).collect();
    let starts = ["crate::", "super::"].into_iter().flat_map(|root| code.match_indices(root));
    let mut paths = Vec::new();
    for (at, _) in starts.filter(|(at, _)| !code[..*at].ends_with("::") && !code[..*at].ends_with("(in ")) {
        read_tree(&code[at..], module.to_owned(), &mut paths);
    }
    paths
}

/// Reads a path, which may branch in braces, and gives the text after it.
fn read_tree<'a>(text: &'a str, mut path: PathBuf, paths: &mut Vec<PathBuf>) -> &'a str {
    let text = text.trim_start();
    if let Some(mut rest) = text.strip_prefix('{') {
        while !rest.trim_start().starts_with('}') {
            rest = read_tree(rest, path.clone(), paths);
            rest = rest[rest.find([',', '}']).unwrap()..].trim_start_matches(',');
        }
        return &rest.trim_start()[1..];
    }
    let (word, rest) = text.split_at(text.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(text.len()));
    match word {
        "crate" => path.clear(),
        "super" => _ = path.pop(),
        "self" | "" => {}
        name => path.push(name),
    }
    match rest.strip_prefix("::") {
        Some(rest) => read_tree(rest, path, paths),
        None => {
            paths.push(path);
            rest
        }
    }
}
