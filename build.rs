//! Lists the pages under `rules/`, so that adding one needs no edit to the code.

use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=rules");
    let mut names = Vec::new();
    for entry in fs::read_dir("rules")? {
        names.extend(entry?.file_name().to_str().and_then(|name| name.strip_suffix(".md")).map(str::to_owned));
    }
    names.retain(|name| name != "README");
    names.sort();
    let mut list = String::from("&[\n");
    for name in names {
        let text = format!(r#"include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/rules/{name}.md"))"#);
        let _ = writeln!(list, "Page {{ id: {name:?}, text: {text} }},");
    }
    fs::write(PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR")).join("pages.rs"), list + "]")
}
