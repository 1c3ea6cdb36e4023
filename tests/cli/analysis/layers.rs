//! Imports follow the table in docs/architecture.md.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

fn files_under(path: &Path) -> Vec<PathBuf> {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| files_under(&entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(path.extension().is_some_and(|it| it == "rs").then(|| path.to_owned())),
    }
}

/// The modules that `crate::name` and `crate::{first, second}` name, outside unit tests.
fn imports(code: &str) -> Vec<&str> {
    fn name(text: &str) -> &str {
        text.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap()
    }
    let paths = code.split("#[cfg(test)]").next().unwrap().split("crate::").skip(1);
    let names = paths.flat_map(|path| match path.strip_prefix('{') {
        Some(list) => list.split('}').next().unwrap().split(',').map(name).collect(),
        None => vec![name(path)],
    });
    names.collect()
}

#[test]
fn a_module_imports_only_from_the_rows_above_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let page = std::fs::read_to_string(root.join("docs/architecture.md")).unwrap();
    let rows = page.lines().skip_while(|line| *line != "## Layers").take_while(|line| !line.starts_with("Outside"));
    let cells = rows.filter(|line| line.starts_with("| `")).map(|line| line.split('|').nth(1).unwrap());
    let layers: BTreeMap<&str, usize> = cells
        .enumerate()
        .flat_map(|(row, cell)| cell.split('`').skip(1).step_by(2).map(move |name| (name, row)))
        .collect();
    let mut wrong = Vec::new();
    for file in files_under(&root.join("src")) {
        let relative = file.strip_prefix(root.join("src")).unwrap();
        let module = relative.iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        if module != "lib" && module != "main" {
            let (own, code) = (
                layers.get(module).unwrap_or_else(|| panic!("{module} has no row")),
                std::fs::read_to_string(&file).unwrap(),
            );
            let is_upward = |name: &&str| *name != module && layers.get(name).is_some_and(|row| row >= own);
            wrong.extend(
                imports(&code)
                    .into_iter()
                    .filter(is_upward)
                    .map(|name| format!("{} imports {name}", relative.display())),
            );
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
