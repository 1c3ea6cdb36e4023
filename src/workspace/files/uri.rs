//! Paths as URIs.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

/// A `file:` URI for an absolute path, and a relative reference for any other.
pub fn of(path: &Path) -> String {
    let text = path.to_string_lossy().replace(MAIN_SEPARATOR, "/");
    let mut uri = String::from(match path.is_absolute() {
        true if text.starts_with('/') => "file://",
        true => "file:///",
        false => "",
    });
    for byte in text.bytes() {
        // In a relative reference, a colon would end a scheme.
        if byte.is_ascii_alphanumeric() || b"-._~/".contains(&byte) || (byte == b':' && path.is_absolute()) {
            uri.push(char::from(byte));
        } else {
            uri += &format!("%{byte:02X}");
        }
    }
    uri
}

/// The path that a `file:` URI names.
pub fn path(uri: &lsp_types::Uri) -> Option<PathBuf> {
    uri.scheme().filter(|scheme| scheme.eq_lowercase("file"))?;
    let text = uri.path().as_estr().decode().into_string_lossy();
    let host = uri.authority().map(|it| it.as_str()).filter(|host| cfg!(windows) && !["", "localhost"].contains(host));
    Some(super::normalise(Path::new(&match host {
        Some(host) => format!("//{host}{text}"),
        None if cfg!(windows) => text.trim_start_matches('/').to_owned(),
        None => text.into_owned(),
    })))
}
