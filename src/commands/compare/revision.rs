//! A side that is read from git's object store. The work tree and the index are not touched.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::base::error::{Error, Result};
use crate::base::source::{FileSettings, Loader, Source};
use crate::workspace::files::{self, Files, Importer};
use crate::workspace::git::{Repository, Snapshot};

pub struct Revision {
    pub files: Arc<Snapshot>,
    importer: Importer,
    top: PathBuf,
    /// `REVISION:`, with which the paths of its files are shown.
    prefix: String,
}

impl Revision {
    /// `given` is `REVISION` for the current folder as it was then, or `REVISION:PATH` as git reads it. The result
    /// has the absolute path of that folder or file.
    pub fn of(given: &str) -> Result<(Self, PathBuf)> {
        let missing = |why: &str| Error::new(format!("`{given}` is not a file, a folder or a git revision")).help(why);
        let (revision, path) = given.split_once(':').unwrap_or((given, "./"));
        let repository = Repository::find().map_err(|why| missing(&why.message))?;
        let unknown = || missing(&format!("there is no such path, and git knows no revision `{revision}`"));
        let tree = repository.resolve(revision, "tree").ok_or_else(unknown)?;
        let files = Arc::new(Snapshot::of_tree(&repository, &tree)?);
        let (top, is_from_here) = (repository.top, path.starts_with("./") || path.starts_with("../"));
        let start = if is_from_here { files::current_folder()? } else { top.clone() };
        let root = files::normalise(&start.join(path));
        if !root.starts_with(&top) || (root != top && files.below(&root).next().is_none()) {
            return Err(missing(&format!("`{revision}` has no `{path}`")));
        }
        Ok((Self { importer: Importer::new(files.clone()), files, top, prefix: format!("{revision}:") }, root))
    }

    /// The files below a folder, apart from `node_modules` and what the `.gitignore` files in there list.
    pub fn files_below(&self, root: &Path) -> Vec<PathBuf> {
        let read = |path: &PathBuf| {
            let mut builder = GitignoreBuilder::new(path.parent()?);
            self.files.read(path).ok()?.text.lines().for_each(|line| _ = builder.add_line(None, line));
            builder.build().ok()
        };
        let mut lists: Vec<Gitignore> =
            self.files.below(root).filter(|path| path.ends_with(".gitignore")).filter_map(read).collect();
        lists.sort_by_key(|list| std::cmp::Reverse(list.path().components().count()));
        let is_kept = |path: &&PathBuf| {
            let around = lists.iter().filter(|list| path.starts_with(list.path()));
            let nearest = around.map(|list| list.matched_path_or_any_parents(path, false)).find(|it| !it.is_none());
            !files::is_installed(&files::relative(path, root)) && nearest.is_none_or(|it| it.is_whitelist())
        };
        self.files.below(root).filter(is_kept).cloned().collect()
    }

    pub fn read(&self, path: &Path) -> Result<Arc<Source>> {
        let shown = format!("{}{}", self.prefix, files::relative(path, &self.top).display());
        Ok(Source::new(shown, self.files.read(path)?.text.clone()))
    }

    pub fn holds(&self, file: &Source) -> bool {
        file.path.starts_with(&self.prefix)
    }

    /// A stand-in for one of its files, under the path that it has in the work tree.
    fn in_place(&self, file: &Source) -> Arc<Source> {
        Source::new(self.top.join(&file.path[self.prefix.len()..]).to_string_lossy(), "")
    }
}

impl Loader for Revision {
    fn load(&self, importer: &Source, specifier: &str) -> Option<Result<Arc<Source>>> {
        Some(self.read(&self.importer.locate(&self.in_place(importer), specifier)?))
    }

    fn load_outside(&self, importer: &Source, specifier: &str, is_required: bool) -> Option<Arc<Source>> {
        self.read(&self.importer.locate_outside(&self.in_place(importer), specifier, is_required)?).ok()
    }

    fn settings(&self, file: &Source) -> FileSettings {
        let settings = self.importer.settings(&self.in_place(file));
        FileSettings { real_path: settings.real_path.map(|path| format!("{}{path}", self.prefix)), ..settings }
    }
}
