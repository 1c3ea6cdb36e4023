//! Paths as URIs.

use std::path::{MAIN_SEPARATOR, Path};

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
