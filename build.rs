//! Lists the pages and signatures under `rules/`, so that adding one needs no edit to the code. Compiles the tracer's
//! harness, which would otherwise take each worker longer than most candidates do.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use rquickjs::{CatchResultExt, Context, Module, Runtime, WriteOptions};

const HARNESS: &str = "src/tracer/harness";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=rules");
    println!("cargo::rerun-if-changed={HARNESS}");
    ["", "portability"].into_iter().try_for_each(compile_scripts)?;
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
    fs::write(output_folder().join(output), format!("&[{}]", items.join(",\n")))
}

fn output_folder() -> PathBuf {
    env::var_os("OUT_DIR").expect("cargo sets OUT_DIR").into()
}

/// Writes the bytecode of each `.js` file in a folder of the harness.
fn compile_scripts(folder: &str) -> io::Result<()> {
    let context = Runtime::new().and_then(|runtime| Context::full(&runtime)).map_err(io::Error::other)?;
    fs::create_dir_all(output_folder().join(folder))?;
    for entry in fs::read_dir(Path::new(HARNESS).join(folder))? {
        let path = entry?.path();
        let Some(name) = path.file_stem().filter(|_| path.extension().is_some_and(|it| it == "js")) else { continue };
        let (text, options) =
            (fs::read(&path)?, WriteOptions { strip_source: true, strip_debug: true, ..Default::default() });
        let bytes = context.with(|ctx| {
            let compiled = Module::declare(ctx.clone(), name.as_encoded_bytes(), text).and_then(|it| it.write(options));
            compiled.catch(&ctx).map_err(|error| io::Error::other(format!("{}: {error}", path.display())))
        })?;
        fs::write(output_folder().join(folder).join(name).with_extension("bytecode"), bytes)?;
    }
    Ok(())
}
