//! TypeScript to JavaScript.

use swc_common::{GLOBALS, Globals, Mark};
use swc_ecma_transforms_base::fixer::fixer;
use swc_ecma_transforms_base::resolver;
use swc_ecma_transforms_typescript::{Config, typescript};

use crate::source::Source;
use crate::syntax;

/// `text` has no imports or exports left.
pub fn types(path: &str, text: String) -> Result<String, String> {
    let program = syntax::parse_unresolved(&Source::new(path, text))
        .map_err(|error| format!("its types cannot be stripped: {}", error.message))?;
    Ok(GLOBALS.set(&Globals::new(), || {
        let (unresolved, top_level) = (Mark::new(), Mark::new());
        let config = Config { no_empty_export: true, native_class_properties: true, ..Config::default() };
        let passes = (resolver(unresolved, top_level, true), typescript(config, unresolved, top_level), fixer(None));
        swc_ecma_codegen::to_code(&program.apply(passes))
    }))
}
