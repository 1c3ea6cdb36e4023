//! A digest of a function and of the code that it uses, whatever their layout. The baseline knows a failing input by it.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use swc_atoms::Atom;
use swc_ecma_ast::ModuleDecl;

use crate::base::source::{Loader, Range, Source};
use crate::frontend::input;
use crate::frontend::module_index::{FileId, Follow, ModuleIndex};
use crate::frontend::parse::module_syntax::{self, DEFAULT, Item};
use crate::frontend::parse::{self, Statements};
use crate::verdict::report::{Candidate, Finding};

/// One file, by its top-level statements.
struct Code {
    /// With its comments blanked.
    bare: Arc<Source>,
    statements: Statements,
    /// The names that each statement exports. `export *` and `module.exports = value` may give any, and have `None`.
    exports: Vec<(usize, Option<Atom>)>,
    /// For each name that it imports, the specifier and the name in that module.
    imports: FxHashMap<Atom, (Atom, Atom)>,
}

impl Code {
    fn of(source: &Arc<Source>) -> Option<Self> {
        let tree = parse::parse_commented(source).ok()?;
        let starts = std::iter::once(0).chain(tree.comments.iter().map(|comment| comment.end));
        let ends = tree.comments.iter().map(|comment| comment.start).chain([source.text.len() as u32]);
        let bare = source.keeping(&starts.zip(ends).map(|(start, end)| Range { start, end }).collect::<Vec<_>>());
        let (mut exports, mut imports) = (Vec::new(), FxHashMap::default());
        for (at, item) in module_syntax::items(&tree.program).enumerate() {
            if let Item::Module(ModuleDecl::Import(import)) = item {
                for name in &import.specifiers {
                    let (local, other) = (&name.local().sym, name.as_named().and_then(|it| it.imported.as_ref()));
                    let other = other.map_or(local.clone(), |it| it.atom().into_owned());
                    imports.insert(local.clone(), (module_syntax::text_of(&import.src), other));
                }
            }
            let names = item.exports().unwrap_or_default();
            exports.extend((names.is_empty() && item.request().is_some() && !item.is_import()).then_some((at, None)));
            exports.extend(names.into_iter().map(|it| (at, Some(it.name).filter(|name| name != DEFAULT))));
        }
        Some(Self { bare, statements: Statements::of(source, &tree.program), exports, imports })
    }

    fn text(&self, statement: usize) -> &str {
        self.bare.slice(self.statements.ranges[statement])
    }
}

struct Imports {
    index: ModuleIndex,
    root: FileId,
    code: FxHashMap<FileId, Code>,
}

impl Imports {
    fn of(source: &Arc<Source>, loader: &dyn Loader) -> Option<Self> {
        let mut index = ModuleIndex::new(Follow::Code);
        let (root, _) = index.add(source, &parse::parse(source).ok()?, loader);
        let code =
            index.reachable(root).into_iter().filter_map(|it| Some((it, Code::of(&index[it].source)?))).collect();
        Some(Self { index, root, code })
    }

    /// The statements of other files that these lead to. An export counts once its file and its name are both mentioned.
    fn used_by<'c>(&'c self, own: &[&'c str]) -> Vec<&'c str> {
        let mut open: Vec<(FileId, &str)> = own.iter().map(|text| (self.root, *text)).collect();
        let (mut files, mut words, mut used) = (BTreeSet::new(), FxHashSet::default(), BTreeSet::new());
        while !open.is_empty() {
            for (file, text) in open.drain(..) {
                for word in text.split(|it: char| !it.is_alphanumeric() && !"_$".contains(it)) {
                    let import = self.code.get(&file).and_then(|code| code.imports.get(&Atom::from(word)));
                    words.extend([word].into_iter().chain(import.map(|(_, name)| name.as_str())));
                    files.extend(import.and_then(|(specifier, _)| self.index[file].file(specifier)));
                }
                let named = self.index[file].imported().filter(|(specifier, _)| text.contains(specifier.as_str()));
                files.extend(named.map(|(_, target)| target));
            }
            for (file, code) in files.iter().filter_map(|file| Some((*file, self.code.get(file)?))) {
                for (at, name) in &code.exports {
                    if !used.contains(&(file, *at)) && name.as_ref().is_none_or(|it| words.contains(it.as_str())) {
                        let needed = code.statements.used_at(code.statements.ranges[*at].start).into_iter();
                        open.extend(needed.filter(|it| used.insert((file, *it))).map(|it| (file, code.text(it))));
                    }
                }
            }
        }
        used.into_iter().map(|(file, at)| self.code[&file].text(at)).collect()
    }
}

/// Gives a digest to each of one file's findings that other defects can hide behind.
pub fn add(findings: &mut [Finding], candidates: &[&mut Candidate], loader: &dyn Loader) {
    let Some(source) = candidates.first().map(|it| input::without_fences(&it.place.source)) else { return };
    let (code, imports) = (LazyCell::new(|| Code::of(&source)), LazyCell::new(|| Imports::of(&source, loader)));
    let places: FxHashMap<&String, u32> = candidates.iter().map(|it| (&it.name, it.place.range.start)).collect();
    for finding in findings.iter_mut().filter(|it| stands_for_others(it)) {
        let offset = finding.candidate.as_ref().and_then(|name| places.get(name));
        let Some((offset, code)) = offset.zip(code.as_ref()) else { continue };
        let own: Vec<&str> = code.statements.used_at(*offset).into_iter().map(|at| code.text(at)).collect();
        let imported = imports.iter().flat_map(|imports| imports.used_by(&own));
        let mut texts: Vec<String> = own.iter().copied().chain(imported).map(unformatted).collect();
        texts.sort();
        let mut sum = flate2::Crc::new();
        sum.update(texts.concat().as_bytes());
        finding.digest = Some(format!("{:08x}", sum.sum()));
    }
}

/// A failing input is one of all that fail, and a count of passes is one for the whole function.
fn stands_for_others(finding: &Finding) -> bool {
    finding.witness.is_some() || finding.rule == "extra-pass"
}

/// Code without what a formatter may change.
fn unformatted(code: &str) -> String {
    let bare = code.replace(|it: char| it.is_whitespace() || ";,".contains(it), "").replace('\'', "\"");
    let without_brackets = |before: &str| {
        let (start, params) = before.strip_suffix(")=>")?.rsplit_once('(')?;
        Some(format!("{start}{params}=>"))
    };
    bare.split_inclusive("=>").map(|piece| without_brackets(piece).unwrap_or_else(|| piece.to_owned())).collect()
}
