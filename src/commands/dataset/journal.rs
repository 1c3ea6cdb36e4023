//! A file of results that grows a line at a time, so that a run which is killed can go on from where it was.

use std::fs::{File, TryLockError};
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};
use std::path::Path;

use serde_json::Value;

use crate::base::error::{Error, Result};
use crate::commands::output::refuse_input;
use crate::workspace::files::{unreadable, unwritable};

/// Is given each whole line that is there, and may say why it does not belong.
pub type Take<'a> = &'a mut dyn FnMut(&Value) -> std::result::Result<(), &'static str>;

/// Opens the file, ready for the next line. Without `resume`, it is emptied.
pub fn open(path: &Path, resume: Option<Take>) -> Result<File> {
    refuse_input(path)?;
    let failed = |error: io::Error| unwritable(path, &error);
    path.parent().map(std::fs::create_dir_all).transpose().map_err(failed)?;
    let mut file = File::options().read(true).write(true).create(true).truncate(false).open(path).map_err(failed)?;
    if let Err(TryLockError::WouldBlock) = file.try_lock() {
        return Err(Error::new(format!("another run is writing {}", path.display())));
    }
    let mut kept = 0;
    if let Some(take) = resume {
        let (mut reader, mut line) = (BufReader::new(&file), Vec::new());
        for number in 1.. {
            line.clear();
            reader.read_until(b'\n', &mut line).map_err(|error| unreadable(&path.to_string_lossy(), &error))?;
            // The run was killed while it wrote this line.
            if line.is_empty() || (line.starts_with(b"{") && !line.ends_with(b"\n")) {
                break;
            }
            serde_json::from_slice(&line).map_err(|_| "it is not JSON").and_then(|line| take(&line)).map_err(
                |why| {
                    let error = Error::new(format!("{}:{number}: cannot resume from this line: {why}", path.display()));
                    error.help(
                        "give the same samples, problems and options as before, or leave out `--resume` to start again",
                    )
                },
            )?;
            kept += line.len() as u64;
        }
    }
    file.set_len(kept).and_then(|()| file.seek(SeekFrom::End(0))).map_err(failed)?;
    Ok(file)
}
