//! Keeps what was worked out of each file from one run to the next, for as long as nothing that it imports changes.
//!
//! It is only ever a short cut, so a cache that cannot be read or written is no error.

mod keys;
mod remembering;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::keys::keys;
pub use self::remembering::Remembering;
use super::files;

const FOLDER_VARIABLE: &str = "BBCHECK_CACHE";
const SUFFIX: &str = "bbcheck-cache";
/// The cache of a folder that has not been worked in for so long is removed.
const LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// The cache of the current folder.
pub struct Cache<T> {
    path: PathBuf,
    /// Tells this build of bbcheck from any other.
    build: String,
    /// By the path of a file: its key, and what was worked out of it.
    entries: BTreeMap<String, (String, T)>,
    is_changed: bool,
}

impl<T: Serialize + DeserializeOwned> Cache<T> {
    /// `None` if there is no place for one.
    pub fn open() -> Option<Self> {
        let named = std::env::var_os(FOLDER_VARIABLE).filter(|it| !it.is_empty()).map(PathBuf::from);
        let folder = named.or_else(|| Some(dirs::cache_dir()?.join("bbcheck")))?;
        let name = blake3::hash(files::current_folder().ok()?.as_os_str().as_encoded_bytes()).to_hex();
        let program = std::env::current_exe().and_then(fs::metadata).ok()?;
        let build = format!("{} {} {:?}", env!("CARGO_PKG_VERSION"), program.len(), program.modified().ok()?);
        let path = folder.join(&name[..32]).with_extension(SUFFIX);
        let mut cache = Self { path, build, entries: BTreeMap::new(), is_changed: false };
        cache.entries = cache.read().unwrap_or_default();
        Some(cache)
    }

    fn read(&self) -> Option<BTreeMap<String, (String, T)>> {
        let text = self.path.is_file().then(|| fs::read_to_string(&self.path).ok())??;
        let (checksum, body) = text.split_once('\n')?;
        (checksum == self.checksum(body)).then(|| serde_json::from_str(body).ok())?
    }

    fn checksum(&self, body: &str) -> String {
        blake3::Hasher::new().update(self.build.as_bytes()).update(body.as_bytes()).finalize().to_string()
    }

    pub fn get(&self, file: &str, key: &str) -> Option<&T> {
        self.entries.get(file).filter(|(own, _)| own == key).map(|(_, value)| value)
    }

    pub fn put(&mut self, file: &str, key: &str, value: T) {
        self.entries.insert(file.to_owned(), (key.to_owned(), value));
        self.is_changed = true;
    }

    pub fn save(mut self) -> Option<()> {
        let folder = self.path.parent().filter(|_| self.is_changed)?;
        self.entries.retain(|file, _| Path::new(file).is_file());
        let body = serde_json::to_string(&self.entries).ok()?;
        fs::create_dir_all(folder).ok()?;
        // Only its owner can read such a file, and it quotes the user's code.
        let file = tempfile::Builder::new().suffix(&format!(".{SUFFIX}")).tempfile_in(folder).ok()?;
        fs::write(&file, format!("{}\n{body}", self.checksum(&body))).ok()?;
        file.persist(&self.path).ok()?;
        let is_old = |path: &Path| Some(path.metadata().ok()?.modified().ok()?.elapsed().ok()? > LIFETIME);
        let own =
            folder.read_dir().ok()?.flatten().map(|it| it.path()).filter(|it| it.extension() == Some(SUFFIX.as_ref()));
        own.filter(|it| is_old(it) == Some(true)).try_for_each(fs::remove_file).ok()
    }
}
