//! Finds and reads what is to be checked.

mod batch;
mod loader;
mod paths;
pub mod reads;
mod save;
mod signals;
mod store;
pub(super) mod text;
pub mod uri;
mod walk;

use std::path::Path;
use std::sync::Arc;

pub use batch::{Batch, Line, RecordSpec, is_json_name, size_as_text};
pub use loader::{Importer, SpecLoader};
pub use paths::{
    MAX_LINKS, current_folder, is_installed, normalise, portable, relative, stays_in_package, work_tree_around,
};
pub use save::{Replacement, create, save, unwritable};
pub use store::{Disk, Files};
pub use text::{has_utf8_mark, read_file, read_standard_input, refuse_foreign, rewrite, stream, unreadable};
pub use walk::{Found, Listing, find, find_all, is_hidden, is_unasked_test, may_hold_code, walker};

use crate::base::error::Result;
use crate::frontend::input::Input;

impl Input {
    /// Reads a source file, or a task file if its name ends in `.yaml` or `.yml`.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let source = read_file(path.as_ref())?;
        crate::base::threads::run(|| Self::of_file(&source, Arc::new(Importer::default())))
    }
}
