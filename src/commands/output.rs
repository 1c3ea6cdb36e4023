//! Standard output, standard error and `--output`.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use crate::base::error::{Error, Result};
use crate::formats::pretty;
use crate::frontend::input;
use crate::workspace::files::{self, Replacement};
use crate::workspace::project::baseline;

pub fn wants_colour(stream: &impl IsTerminal) -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    stream.is_terminal() && !is_set("NO_COLOR") && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
}

/// Where a report goes. A file is replaced only once the report is whole.
pub enum Sink {
    Standard,
    File(Replacement, PathBuf),
}

impl Sink {
    pub fn open(path: Option<&Path>) -> Result<Self> {
        let Some(path) = path.filter(|path| *path != Path::new("-")) else { return Ok(Self::Standard) };
        refuse_input(path)?;
        Ok(Self::File(Replacement::open(path).map_err(|error| files::unwritable(path, &error))?, path.into()))
    }

    pub fn is_file(&self) -> bool {
        matches!(self, Self::File(..))
    }

    pub fn wants_colour(&self) -> bool {
        !self.is_file() && wants_colour(&io::stdout())
    }

    /// Writes a whole report.
    pub fn print(self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let mut out = BufWriter::new(self);
        let written = write(&mut out).and_then(|()| out.flush());
        out.into_parts().0.close(written)
    }

    /// A reader that has gone, as `head` does, is no error.
    pub fn close(self, written: io::Result<()>) -> Result<()> {
        match (self, written) {
            (Self::File(file, path), written) => {
                refuse_input(&path)?;
                written.and_then(|()| file.commit()).map_err(|error| files::unwritable(&path, &error))
            }
            (Self::Standard, Err(error)) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(Error::new(format!("cannot write the report: {error}")))
            }
            (Self::Standard, _) => Ok(()),
        }
    }
}

/// A report replaces nothing that the run has read so far, and no code, spec or baseline that it has not.
pub fn refuse_input(path: &Path) -> Result<()> {
    let is_kept = |path: &Path| input::is_source(path) || input::is_yaml(path) || path.ends_with(baseline::NAME);
    let is_named_so = path
        .canonicalize()
        .is_ok_and(|real| real.is_file() && (is_kept(path) || is_kept(&real) || baseline::is_in(&real)));
    if is_named_so || files::reads::includes(path) {
        let error = Error::new(format!("will not write over {}, which is code, a spec or an input", path.display()));
        return Err(error.help("give `--output` another name"));
    }
    Ok(())
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Standard => io::stdout().write(bytes),
            Self::File(file, _) => file.file().write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        if self.is_file() { Ok(()) } else { io::stdout().flush() }
    }
}

/// Writes to standard output.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    Sink::Standard.print(write)
}

pub fn remark(text: &str) {
    // There is nowhere left to report a failure to write here.
    let _ = writeln!(io::stderr(), "{text}");
}

pub fn complain(error: &Error) {
    remark(pretty::error(error, wants_colour(&io::stderr())).trim_end());
}

/// Paths as a command that is suggested to the user would have them. None is the current folder.
pub fn shell_words(paths: &[PathBuf]) -> String {
    let quoted = |path: &PathBuf| shlex::try_quote(&path.to_string_lossy()).map(String::from).unwrap_or_default();
    if paths.is_empty() { ".".into() } else { paths.iter().map(quoted).collect::<Vec<_>>().join(" ") }
}
