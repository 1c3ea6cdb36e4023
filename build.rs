//! Lists the pages and signatures under `rules/`, so that adding one needs no edit to the code.

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=rules");
    write_list("pages.rs", ".md", |id, text| format!("Page {{ id: {id:?}, text: {text} }}"))?;
    write_list("signatures.rs", ".json", |id, text| format!("(\"{id}.json\", {text})"))
}

/// `item` gets a file's stem and an expression for its text.
fn write_list(output: &str, extension: &str, item: fn(&str, &str) -> String) -> io::Result<()> {
    let mut names = Vec::new();
    for entry in fs::read_dir("rules")? {
        names.extend(entry?.file_name().to_str().and_then(|name| name.strip_suffix(extension)).map(str::to_owned));
    }
    names.retain(|name| name != "README");
    names.sort();
    let text = |name: &str| format!(r#"include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/rules/{name}{extension}"))"#);
    let items: Vec<String> = names.iter().map(|name| item(name, &text(name))).collect();
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(folder.join(output), format!("&[{}]", items.join(",\n")))
}
