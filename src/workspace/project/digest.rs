//! A digest of a function and of the code that it uses, whatever their layout. The baseline knows a failing input by it.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use swc_atoms::Atom;
use swc_ecma_ast::{ImportNamedSpecifier, ImportSpecifier, ModuleDecl};

use crate::base::source::{Loader, Range, Source};
use crate::frontend::input;
use crate::frontend::module_index::{FileId, Follow, ModuleIndex};
use crate::frontend::parse::module_syntax::{self, DEFAULT, Exported, Item};
use crate::frontend::parse::{self, Statements};
use crate::verdict::report::{Candidate, Finding};

/// One file, by its top-level statements.
struct Code {
    /// With its comments blanked.
    bare: Arc<Source>,
    statements: Statements,
    /// What it exports under each name. `export *` has none.
    exports: Vec<(Option<Atom>, Offer)>,
    /// For each name that it imports, the specifier and the name in that module.
    imports: FxHashMap<Atom, (Atom, Atom)>,
}

enum Offer {
    Statement(usize),
    Imported(Atom),
    /// A specifier, and a name in that module.
    From(Atom, Option<Atom>),
}

impl Code {
    fn of(source: &Arc<Source>) -> Option<Self> {
        let tree = parse::parse_commented(source).ok()?;
        let starts = std::iter::once(0).chain(tree.comments.iter().map(|comment| comment.end));
        let ends = tree.comments.iter().map(|comment| comment.start).chain([source.text.len() as u32]);
        let bare = source.keeping(&starts.zip(ends).map(|(start, end)| Range { start, end }).collect::<Vec<_>>());
        let items = || module_syntax::items(&tree.program).enumerate();
        let declared: FxHashMap<&Atom, usize> =
            items().flat_map(|(at, item)| item.declared_names().into_iter().map(move |it| (&it.sym, at))).collect();
        let (mut exports, mut imports) = (Vec::new(), FxHashMap::default());
        for (at, item) in items() {
            match item {
                Item::Module(ModuleDecl::Import(import)) => imports.extend(import.specifiers.iter().map(|name| {
                    let other = match name {
                        ImportSpecifier::Named(ImportNamedSpecifier { imported: Some(it), .. }) => {
                            it.atom().into_owned()
                        }
                        ImportSpecifier::Default(_) => DEFAULT.into(),
                        _ => name.local().sym.clone(),
                    };
                    (name.local().sym.clone(), (module_syntax::text_of(&import.src), other))
                })),
                Item::Module(ModuleDecl::ExportAll(all)) => {
                    exports.push((None, Offer::From(module_syntax::text_of(&all.src), None)))
                }
                _ => exports.extend(item.exports().into_iter().flatten().map(|export| {
                    let offer = match (export.local(), &export.value) {
                        (Some(name), _) => declared
                            .get(&name.sym)
                            .map_or(Offer::Imported(name.sym.clone()), |it| Offer::Statement(*it)),
                        (_, Exported::From { specifier, name }) => Offer::From(specifier.clone(), name.clone()),
                        _ => Offer::Statement(at),
                    };
                    (Some(export.name), offer)
                })),
            }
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
        let (mut wanted, mut taken, mut used) = (Wanted::default(), FxHashSet::default(), BTreeSet::new());
        loop {
            for (file, text) in open.drain(..) {
                for word in text.split(|it: char| !it.is_alphanumeric() && !"_$".contains(it)) {
                    wanted.words.insert(word);
                    if let Some((specifier, name)) =
                        self.code.get(&file).and_then(|it| it.imports.get(&Atom::from(word)))
                    {
                        wanted.add(self.index[file].file(specifier), Some(name));
                    }
                }
                // What `require` gives may be a function itself.
                let named = self.index[file].imported().filter(|(specifier, _)| text.contains(specifier.as_str()));
                named.for_each(|(_, target)| wanted.add(Some(target), Some(DEFAULT)));
            }
            let known = taken.len();
            for file in Vec::from_iter(wanted.files.keys().copied()) {
                let Some(code) = self.code.get(&file) else { continue };
                for (at, (name, offer)) in code.exports.iter().enumerate() {
                    match offer {
                        _ if !wanted.has(file, name.as_deref()) || !taken.insert((file, at)) => {}
                        Offer::From(specifier, name) => wanted.add(self.index[file].file(specifier), name.as_deref()),
                        Offer::Imported(name) => open.push((file, name)),
                        Offer::Statement(at) => {
                            let needed = code.statements.used_at(code.statements.ranges[*at].start).into_iter();
                            open.extend(needed.filter(|it| used.insert((file, *it))).map(|it| (file, code.text(it))));
                        }
                    }
                }
            }
            if taken.len() == known {
                return used.into_iter().map(|(file, at)| self.code[&file].text(at)).collect();
            }
        }
    }
}

#[derive(Default)]
struct Wanted<'c> {
    /// Each with whether its default export is.
    files: FxHashMap<FileId, bool>,
    words: FxHashSet<&'c str>,
}

impl<'c> Wanted<'c> {
    fn add(&mut self, file: Option<FileId>, name: Option<&'c str>) {
        file.into_iter().for_each(|file| *self.files.entry(file).or_default() |= name == Some(DEFAULT));
        self.words.extend(name);
    }

    fn has(&self, file: FileId, name: Option<&str>) -> bool {
        name.is_none_or(|name| if name == DEFAULT { self.files[&file] } else { self.words.contains(name) })
    }
}

/// Gives a digest to each of one file's findings that other defects can hide behind.
pub fn add(findings: &mut [Finding], candidates: &[&mut Candidate], loader: &dyn Loader) {
    add_by(findings, candidates, loader, |own, imported| {
        let own = own.into_iter().map(|(text, _)| text).collect();
        [own].into_iter().chain(Some(imported).filter(|it| !it.is_empty())).map(checksum).collect()
    });
}

/// The same, but without the statement that has the finding, and whichever files the others lie in.
pub fn add_out_of_sight(findings: &mut [Finding], candidates: &[&mut Candidate], loader: &dyn Loader) {
    add_by(findings, candidates, loader, |own, imported| {
        let all = own.into_iter().filter(|(_, has_finding)| !has_finding).map(|(text, _)| text).chain(imported);
        checksum(all.filter(|it| !it.starts_with("import ")).map(|it| it.trim_start_matches("export ")).collect())
    });
}

/// `digest` gets the statements of this file, each with whether it has the finding, and then those of other files.
fn add_by(
    findings: &mut [Finding],
    candidates: &[&mut Candidate],
    loader: &dyn Loader,
    digest: impl Fn(Vec<(&str, bool)>, Vec<&str>) -> String,
) {
    let Some(source) = candidates.first().map(|it| input::without_fences(&it.place.source)) else { return };
    let (code, imports) = (LazyCell::new(|| Code::of(&source)), LazyCell::new(|| Imports::of(&source, loader)));
    let places: FxHashMap<&String, u32> = candidates.iter().map(|it| (&it.name, it.place.range.start)).collect();
    for finding in findings.iter_mut().filter(|it| stands_for_others(it)) {
        let offset = finding.candidate.as_ref().and_then(|name| places.get(name));
        let Some((offset, code)) = offset.zip(code.as_ref()) else { continue };
        let has_finding = |Range { start, end }| (start..end).contains(&finding.location.place.range.start);
        let own = code.statements.used_at(*offset).into_iter();
        let own: Vec<_> = own.map(|at| (code.text(at), has_finding(code.statements.ranges[at]))).collect();
        let texts: Vec<&str> = own.iter().map(|(text, _)| *text).collect();
        let imported = imports.as_ref().map(|imports| imports.used_by(&texts)).unwrap_or_default();
        finding.digest = Some(digest(own, imported));
    }
}

fn checksum(statements: Vec<&str>) -> String {
    let mut texts: Vec<String> = statements.into_iter().map(unformatted).collect();
    texts.sort();
    let mut sum = flate2::Crc::new();
    sum.update(texts.concat().as_bytes());
    format!("{:08x}", sum.sum())
}

/// A failing input is one of all that fail, and a count of passes is one for the whole function.
fn stands_for_others(finding: &Finding) -> bool {
    finding.witness.is_some() || finding.rule == "extra-pass"
}

/// Code without what a formatter may change.
pub fn unformatted(code: &str) -> String {
    let bare = code.replace(|it: char| it.is_whitespace() || ";,".contains(it), "").replace('\'', "\"");
    let without_brackets = |before: &str| {
        let (start, params) = before.strip_suffix(")=>")?.rsplit_once('(')?;
        Some(format!("{start}{params}=>"))
    };
    bare.split_inclusive("=>").map(|piece| without_brackets(piece).unwrap_or_else(|| piece.to_owned())).collect()
}
