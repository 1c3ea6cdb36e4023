//! Finds the file that an import names, as Node does for JavaScript and `tsc` for TypeScript.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use oxc_resolver::{
    CompilerOptions, FileMetadata, FileSystem, ResolveError, ResolveOptions, ResolverGeneric, TsconfigDiscovery,
};

use super::{Disk, Files, is_installed, normalise, relative};
use crate::base::error::{Error, Result};
use crate::base::source::{ClassFields, Decorators, FileSettings, Loader, Source};
use crate::frontend::input::{extension, is_source};

const ON_NODE: [&str; 3] = [".js", ".json", ".node"];
/// For code that is written for a bundler.
const FROM_JAVASCRIPT: [&str; 10] = [".js", ".json", ".node", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx"];
const FROM_TYPESCRIPT: [&str; 9] = [".ts", ".tsx", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs", ".json"];

/// TypeScript files import each other by the names that they will have once compiled.
const COMPILED_FROM: [(&str, &[&str]); 4] =
    [(".js", &[".ts", ".tsx"]), (".jsx", &[".tsx"]), (".mjs", &[".mts"]), (".cjs", &[".cts"])];

/// The reader of `package.json` and `tsconfig.json` recurses, and this keeps it within the stack.
const MAX_MANIFEST_OPENINGS: usize = 128 << 10;

type Resolver = ResolverGeneric<View>;

/// Resolves imports among any set of files. It remembers what it has seen of them, so it serves one check.
pub struct Importer {
    files: Arc<dyn Files>,
    /// Knows nothing of `tsconfig.json`.
    plain: OnceLock<Resolver>,
    configured: OnceLock<Resolver>,
    /// Why a manifest could not be read. The resolver takes it for absent, and may then find the wrong file.
    unread: Arc<OnceLock<Error>>,
}

impl Default for Importer {
    fn default() -> Self {
        Self::new(Arc::new(Disk))
    }
}

impl Importer {
    pub fn new(files: Arc<dyn Files>) -> Self {
        Self { files, plain: OnceLock::new(), configured: OnceLock::new(), unread: Arc::default() }
    }

    /// The path of the file that [`Loader::load`] would read.
    pub fn locate(&self, importer: &Source, specifier: &str) -> Option<PathBuf> {
        if specifier.starts_with("node:") {
            return None;
        }
        let is_folder = matches!(specifier.rsplit('/').next(), Some("." | ".."));
        let specifier = if is_folder { &format!("{specifier}/") } else { specifier };
        let from = self.real_path(Path::new(&importer.path))?;
        let target = self.resolve(&from, specifier, importer.is_typescript()).filter(|path| is_source(path))?;
        Some(self.shown(target, importer, &from))
    }

    /// The path of the file that [`Loader::load_outside`] would read.
    pub fn locate_outside(&self, importer: &Source, specifier: &str, is_required: bool) -> Option<PathBuf> {
        let from = self.real_path(Path::new(&importer.path))?;
        let condition = if is_required { "require" } else { "import" };
        // A package is loaded as Node loads it, whatever imports it.
        let is_typescript = importer.is_typescript() && specifier.starts_with('.');
        let found = self.resolve_for(condition, &from, specifier, is_typescript)?;
        (is_source(&found) || extension(&found) == "json" || found.ends_with(".babelrc"))
            .then(|| self.shown(found, importer, &from))
    }

    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        Some(self.files.real_path(&std::path::absolute(path).ok()?))
    }

    fn resolver(&self, uses_tsconfig: bool) -> &Resolver {
        let (cell, tsconfig) =
            if uses_tsconfig { (&self.configured, Some(TsconfigDiscovery::Auto)) } else { (&self.plain, None) };
        cell.get_or_init(|| {
            Resolver::new_with_file_system(
                View(self.files.clone(), self.unread.clone()),
                ResolveOptions { tsconfig, ..Default::default() },
            )
        })
    }

    /// `importer` is a real path, as the result is.
    fn resolve_for(&self, condition: &str, importer: &Path, specifier: &str, is_typescript: bool) -> Option<PathBuf> {
        let under = |uses_tsconfig, extensions: &[&str]| {
            let shared = self.resolver(uses_tsconfig);
            let options = ResolveOptions {
                tsconfig: shared.options().tsconfig.clone(),
                ..options(extensions, is_typescript, condition)
            };
            let found = shared.clone_with_options(options).resolve_file(importer, specifier).ok()?;
            // A query makes a module of its own on Node, and asks a bundler for something else than the code.
            (found.query().is_none() && found.fragment().is_none()).then(|| self.files.real_path(found.path()))
        };
        let all: &[&str] = if is_typescript { &FROM_TYPESCRIPT } else { &FROM_JAVASCRIPT };
        let on_node = (!is_typescript).then(|| under(false, &ON_NODE)).flatten();
        on_node.or_else(|| under(is_typescript, all)).or_else(|| under(!is_typescript, all))
    }

    fn resolve(&self, importer: &Path, specifier: &str, is_typescript: bool) -> Option<PathBuf> {
        let find = |condition| self.resolve_for(condition, importer, specifier, is_typescript);
        if specifier.starts_with(['.', '/']) {
            return find("import");
        }
        // Whether an `import` stays one depends on the compiler, so a manifest that tells the two apart is not followed.
        match (find("import"), find("require")) {
            (Some(imported), Some(required)) if imported != required => None,
            (imported, required) => imported.or(required).filter(|path| !is_installed(path)),
        }
    }

    fn requires_imports(&self, file: &Path, options: Option<&CompilerOptions>) -> Option<bool> {
        let Some(options) = options else { return Some(extension(file) == "cts") };
        match (&*extension(file), &*options.module.as_deref()?.to_ascii_lowercase()) {
            ("mts", _) => Some(false),
            ("cts", _) | (_, "commonjs") => Some(true),
            (_, module) if module.starts_with("node") => {
                let own = self.resolver(false).resolve(file.parent()?, file.to_str()?).ok()?;
                Some(own.package_json()?.r#type() != Some(oxc_resolver::PackageType::Module))
            }
            _ => Some(false),
        }
    }

    /// `target` by the way that the user's own path to its importer suggests, if that leads there.
    fn shown(&self, target: PathBuf, importer: &Source, real_importer: &Path) -> PathBuf {
        let way = relative(&target, real_importer.parent().unwrap_or(real_importer));
        let near = beside(importer, &way).filter(|near| self.real_path(near).as_ref() == Some(&target));
        let here = self.real_path(Path::new(".")).filter(|_| Path::new(&importer.path).is_relative());
        near.or(here.map(|here| relative(&target, &here))).unwrap_or(target)
    }
}

fn options(extensions: &[&str], is_typescript: bool, condition: &str) -> ResolveOptions {
    let owned = |names: &[&str]| names.iter().map(|name| (*name).to_owned()).collect::<Vec<_>>();
    let alias = |(compiled, written): (&str, &[&str])| {
        let order: [&[&str]; 2] = if is_typescript { [written, &[compiled]] } else { [&[compiled], written] };
        (compiled.to_owned(), owned(&order.concat()))
    };
    ResolveOptions {
        extensions: owned(extensions),
        extension_alias: COMPILED_FROM.map(alias).into(),
        condition_names: owned(&["node", "node-addons", condition]),
        builtin_modules: true,
        node_path: false,
        // `Files` follows links.
        symlinks: false,
        ..ResolveOptions::default()
    }
}

impl Loader for Importer {
    fn load(&self, importer: &Source, specifier: &str) -> Option<Result<Arc<Source>>> {
        let found = self.locate(importer, specifier);
        self.unread.get().cloned().map(Err).or_else(|| Some(self.files.read(&found?)))
    }

    fn load_outside(&self, importer: &Source, specifier: &str, is_required: bool) -> Option<Arc<Source>> {
        self.files.read(&self.locate_outside(importer, specifier, is_required)?).ok()
    }

    fn settings(&self, file: &Source) -> FileSettings {
        let path = Path::new(&file.path);
        let Some(real) = is_source(path).then(|| self.real_path(path)).flatten() else {
            return FileSettings::default();
        };
        let tsconfig = file.is_typescript().then(|| self.resolver(true).find_tsconfig(&real).ok()?).flatten();
        let options = tsconfig.as_ref().map(|tsconfig| &tsconfig.compiler_options);
        let is_whole = tsconfig.as_ref().is_some_and(|tsconfig| tsconfig.diagnostics().is_empty());
        FileSettings {
            real_path: Some(real.to_string_lossy().into_owned()),
            requires_imports: self.requires_imports(&real, options),
            is_installed: is_installed(&real),
            jsx_factory: options.and_then(|it| it.jsx_factory.clone()),
            jsx_import_source: options.and_then(|it| it.jsx_import_source.clone()),
            class_fields: options.map(|options| class_fields(options, is_whole)).unwrap_or_default(),
            decorators: match options.map(|options| options.experimental_decorators) {
                Some(Some(true)) => Decorators::Experimental,
                Some(None) if !is_whole => Decorators::Unstated,
                None if !file.is_typescript() => Decorators::Unstated,
                _ => Decorators::Standard,
            },
            keeps_unused_imports: options
                .is_some_and(|it| it.verbatim_module_syntax.or(it.preserve_value_imports) == Some(true)),
            is_es5: options
                .and_then(|options| options.target.as_deref())
                .is_some_and(|target| ["es3", "es5"].iter().any(|old| target.eq_ignore_ascii_case(old))),
        }
    }
}

/// `useDefineForClassFields`, which is on from the target ES2022. `is_whole` says that all it extends could be read.
fn class_fields(options: &CompilerOptions, is_whole: bool) -> ClassFields {
    let [target, module] = [&options.target, &options.module].map(|name| name.as_deref().map(str::to_ascii_lowercase));
    let is_recent = |target: &str| {
        target.strip_prefix("es").and_then(|year| year.parse().ok()).is_none_or(|year: u32| year >= 2022)
    };
    let implied = module.is_some_and(|module| module.starts_with("node")).then_some(true).or(is_whole.then_some(false));
    match options.use_define_for_class_fields.or(target.as_deref().map(is_recent)).or(implied) {
        Some(true) => ClassFields::Defined,
        Some(false) => ClassFields::Assigned,
        None => ClassFields::Unstated,
    }
}

/// Supplies what a spec names: code, and signatures.
pub struct SpecLoader(Importer);

impl SpecLoader {
    pub fn new(files: Arc<dyn Files>) -> Self {
        Self(Importer::new(files))
    }
}

impl Loader for SpecLoader {
    fn load(&self, spec: &Source, specifier: &str) -> Option<Result<Arc<Source>>> {
        let path = beside(spec, Path::new(specifier))?;
        if (is_source(&path) || extension(&path) == "json") && self.0.files.is_file(&path) {
            return Some(self.0.files.read(&path));
        }
        // That code may import types.
        is_source(Path::new(&spec.path)).then(|| self.0.load(spec, specifier))?
    }

    fn settings(&self, _: &Source) -> FileSettings {
        FileSettings::default()
    }
}

fn beside(source: &Source, way: &Path) -> Option<PathBuf> {
    Some(normalise(&Path::new(&source.path).parent()?.join(way)))
}

/// A set of files as the resolver sees it, with every link followed.
struct View(Arc<dyn Files>, Arc<OnceLock<Error>>);

impl FileSystem for View {
    fn new() -> Self {
        Self(Arc::new(Disk), Arc::default())
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.read_to_string(path).map(String::into_bytes)
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        if !self.0.is_file(path) {
            return Err(io::ErrorKind::NotFound.into());
        }
        let text = self.0.read(path).and_then(|source| {
            match memchr::memchr2_iter(b'{', b'[', source.text.as_bytes()).nth(MAX_MANIFEST_OPENINGS) {
                Some(_) => Err(Error::new(format!("cannot read {}: it has too many objects and lists", source.path))),
                None => Ok(source.text.clone()),
            }
        });
        text.map_err(|error| io::Error::other(self.1.get_or_init(|| error).to_string()))
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        let is_file = self.0.is_file(path);
        let exists = is_file || self.0.is_folder(path);
        exists.then(|| FileMetadata::new(is_file, !is_file, false)).ok_or(io::ErrorKind::NotFound.into())
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.metadata(path)
    }

    fn read_link(&self, _: &Path) -> std::result::Result<PathBuf, ResolveError> {
        Err(io::Error::from(io::ErrorKind::InvalidInput).into())
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(self.0.real_path(path))
    }
}
