//! What a project's settings for Jest or Vitest mean for a test file. They are code, so they are only searched.

use std::sync::{Arc, LazyLock};

use regex_automata::meta::Regex;

use crate::base::source::{Loader, Source};
use crate::tracer::program::tests::VITEST;

const RESETS: [(&str, &str); 4] = [
    ("clearMocks", "clearAllMocks"),
    ("resetMocks", "resetAllMocks"),
    ("mockReset", "resetAllMocks"),
    ("restoreMocks", "restoreAllMocks"),
];
/// Settings under which a test may pass that fails without them.
const UNREAD: [&str; 12] = [
    "setupFiles",
    "setupFilesAfterEnv",
    "globalSetup",
    "fakeTimers",
    "automock",
    "resetModules",
    "testTimeout",
    "unstubGlobals",
    "unstubEnvs",
    "testEnvironment",
    "environment",
    "moduleNameMapper",
];

/// A key that starts no comment, and its value up to the end of a word.
static SETTING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?m)(?:^|[{,])\s*["']?(\w+)["']?\s*:\s*(\[\s*\]|["']?[\w-]*)"#).expect("the pattern is valid")
});

#[derive(Default)]
pub struct Settings {
    /// The methods of `jest` or `vi` to call before each test.
    pub resets: Vec<String>,
    /// Why a failure here may be none under the runner.
    pub unread: Option<String>,
}

/// The files with these names in the nearest folder that has any.
fn nearest(program: &Source, names: &[&str], loader: &dyn Loader) -> Vec<Arc<Source>> {
    let at_level = |level| {
        let path = |name| format!("./{}{name}", "../".repeat(level));
        Vec::from_iter(names.iter().filter_map(|name| loader.load_outside(program, &path(name), true)))
    };
    let levels = std::path::absolute(&program.path).map_or(1, |path| path.ancestors().count() - 1);
    (0..levels).map(at_level).find(|all| !all.is_empty()).unwrap_or_default()
}

/// Whether Jest has Babel compile the project's files as modules, which makes them strict.
pub fn uses_babel(program: &Source, loader: &dyn Loader) -> bool {
    let has_preset = |file: &Arc<Source>| {
        ["preset-env", "@babel/env", "babel-preset", "modules-commonjs"].iter().any(|it| file.text.contains(it))
    };
    nearest(program, &["babel.config", ".babelrc", "package.json"], loader)
        .iter()
        .any(|file| has_preset(file) && (!file.path.ends_with("package.json") || file.text.contains("\"babel\"")))
}

impl Settings {
    pub fn of(program: &Source, runner: &str, loader: &dyn Loader) -> Self {
        let names: &[&str] =
            if runner == VITEST { &["vitest.config", "vite.config"] } else { &["jest.config", "package.json"] };
        let mut settings = Self::default();
        for file in nearest(program, names, loader) {
            for found in SETTING.captures_iter(&file.text) {
                let [key, value] =
                    [1, 2].map(|group| found.get_group(group).map_or("", |span| &file.text[span.range()]));
                let is_set = !matches!(value.trim_start_matches(['"', '\'']), "false" | "undefined" | "null" | "node")
                    && !value.ends_with(']');
                settings
                    .resets
                    .extend(RESETS.iter().filter(|it| it.0 == key && value == "true").map(|it| it.1.to_owned()));
                if is_set && UNREAD.contains(&key) {
                    settings
                        .unread
                        .get_or_insert(format!("{} sets `{key}`, which the tracer does not follow", file.path));
                }
            }
        }
        if ["@jest-environment", "@vitest-environment"]
            .iter()
            .any(|it| program.text.contains(it) && !program.text.contains(&format!("{it} node")))
        {
            settings.unread = Some("the tests ask for an environment that the tracer lacks".into());
        }
        settings
    }
}
