//! Paths as URIs.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use url::Url;

/// Stricter than `url`, which leaves brackets as they are. Validators of SARIF refuse those.
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'/');

/// A `file:` URI for an absolute path, and a relative reference for any other.
pub fn of(path: &Path) -> String {
    let root = path.ancestors().last().unwrap_or(path);
    let rest = path.strip_prefix(root).unwrap_or(path).to_string_lossy().replace(MAIN_SEPARATOR, "/");
    let start = Url::from_directory_path(root).map(String::from).unwrap_or_default();
    format!("{start}{}", utf8_percent_encode(&rest, RESERVED))
}

/// The path that a `file:` URI names.
pub fn path(uri: &Url) -> Option<PathBuf> {
    uri.to_file_path().ok().filter(|_| uri.scheme() == "file").map(|path| super::normalise(&path))
}
