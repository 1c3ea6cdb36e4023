//! Finds the functions and classes of a file that a spec speaks of.

use rustc_hash::FxHashMap;
use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitWith};

use super::top_level::{Function, Item, TopLevel};
use super::{Declarations, Entry, Parsed, module_syntax, range_of};
use crate::base::source::Range;

/// A name or a glob, with a method after a dot if it is `Class.method`.
pub struct Pattern<'a>(pub &'a str);

impl Pattern<'_> {
    pub fn method(&self) -> Option<&str> {
        self.0.split_once('.').map(|(_, method)| method)
    }

    /// The part before any dot.
    pub(super) fn head(&self) -> &str {
        self.0.split('.').next().unwrap_or_default()
    }

    /// Whether it names this top-level function or class, or one of its methods.
    pub fn matches(&self, name: &str) -> bool {
        matcher(self.head())(name)
    }

    /// Whether some word of the text matches, which is all that can be known of a file that does not parse.
    pub fn is_mentioned(&self, text: &str) -> bool {
        let glob = self.head();
        if !text.contains(glob.split(WILDCARDS).next().unwrap_or_default()) {
            return false;
        }
        let matches = matcher(glob);
        let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
        code.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$'))
            .any(|word| !word.is_empty() && matches(word))
    }
}

pub(super) const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

pub(super) fn matcher(glob: &str) -> impl Fn(&str) -> bool {
    let compiled = glob.contains(WILDCARDS).then(|| globset::Glob::new(glob).ok()).flatten();
    let compiled = compiled.map(|glob| glob.compile_matcher());
    move |name| compiled.as_ref().map_or(glob == name, |compiled| compiled.is_match(name))
}

/// Each top-level statement with the names that it declares. `None` marks an import.
pub fn declarations(program: &Program) -> Vec<(Range, Option<Vec<String>>)> {
    let names = |item: module_syntax::Item| item.declared_names().iter().map(|name| name.sym.to_string()).collect();
    module_syntax::items(program)
        .map(|item| (range_of(item.span()), (!item.is_import()).then(|| names(item))))
        .collect()
}

/// The top-level names that are written as a function or a class.
pub fn function_names(parsed: &Parsed) -> rustc_hash::FxHashSet<String> {
    let items = TopLevel::of(&parsed.program).into_iter();
    items.filter(|item| !matches!(item.function, Function::Computed)).map(|item| item.name).collect()
}

/// The names that an `entry` could have meant.
pub fn top_level_names(parsed: &Parsed) -> Vec<String> {
    let mut names = Vec::new();
    for item in TopLevel::of(&parsed.program).into_iter().filter(|item| !matches!(item.function, Function::Computed)) {
        names.extend(item.function.methods().iter().map(|member| format!("{}.{}", item.name, member.label)));
        names.push(item.name);
    }
    names
}

/// Every match of the patterns, in the order of the file.
pub fn find_entries(parsed: &Parsed, patterns: &[String]) -> Vec<Entry> {
    Declarations::of(&parsed.program).find(patterns)
}

/// The file's one export, else its one top-level function that nothing else calls. The error lists the rivals.
pub fn default_entry(parsed: &Parsed) -> Result<Entry, Vec<String>> {
    let items = TopLevel::of(&parsed.program);
    let exported: Vec<&Item> = items.iter().filter(|item| !item.exported_as.is_empty()).collect();
    if let [only] = exported[..] {
        return Ok(only.entry(&only.name));
    }
    let mut mentions = Mentions::default();
    parsed.program.visit_with(&mut mentions);
    let functions: Vec<&Item> = items.iter().filter(|item| !matches!(item.function, Function::Computed)).collect();
    // A call at the top level, such as a line that tries the function out, does not make it a helper.
    let is_helper = |item: &Item| {
        let places = mentions.0.get(item.name.as_str()).map_or(&[][..], Vec::as_slice);
        let others = || functions.iter().filter(|other| other.span != item.span);
        places.iter().any(|place| others().any(|other| other.extent.contains(*place) && *place != range_of(item.span)))
    };
    let roots: Vec<&&Item> = functions.iter().filter(|item| !is_helper(item)).collect();
    match (&roots[..], &items[..]) {
        ([only], _) => Ok(only.entry(&only.name)),
        ([], [only]) => Ok(only.entry(&only.name)),
        _ => Err(roots.iter().map(|item| item.name.clone()).collect()),
    }
}

#[derive(Default)]
struct Mentions(FxHashMap<String, Vec<Range>>);

impl Visit for Mentions {
    fn visit_ident(&mut self, name: &Ident) {
        self.0.entry(name.sym.to_string()).or_default().push(range_of(name.span));
    }
}

/// The function, class or method that an entry names, and the whole statement that declares it.
pub fn function_of<'a>(program: &'a Program, entry: &Entry) -> Option<(Function<'a>, Range)> {
    Declarations::of(program).function_of(entry)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::source::Source;

    fn names(text: &str, pattern: &str) -> String {
        let parsed = crate::frontend::parse::parse(&Source::new("a.js", text)).unwrap();
        let entries = match pattern {
            "" => default_entry(&parsed).into_iter().collect(),
            _ => find_entries(&parsed, &[pattern.to_owned()]),
        };
        entries.iter().map(|entry| entry.name.as_str()).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn every_way_to_declare_an_entry_is_found() {
        for text in [
            "function go() {}",
            "export const go = (() => 1) as Fn;",
            "const inner = () => 1; export { inner as go };",
            "export default function go() {}",
            "module.exports = function go() {};",
            "module.exports = { go() {} };",
            "exports.go = () => 1;",
            "var go = remember(() => 1);",
            "export function go(a: 1): 1; export function go(a) {}",
        ] {
            assert_eq!(names(text, "go"), "go", "{text}");
        }
    }

    #[test]
    fn globs_match_functions_and_methods() {
        assert_eq!(
            names("const tryCount = 3; function tryA() {} class tryB {} function other() {}", "try*"),
            "tryA tryB"
        );
        assert_eq!(names("class A { run() {} } class B { walk() {} }", "*.run"), "A.run");
    }

    #[test]
    fn the_default_entry_is_the_export_or_the_root() {
        assert_eq!(names("function a() {} export function b() {}", ""), "b");
        assert_eq!(names("const a = () => a(); function b() { a(); b(); } console.log(b());", ""), "b");
        assert_eq!(names("function a() {} function b() {}", ""), "");
    }
}
