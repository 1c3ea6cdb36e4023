//! `bbcheck init`

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use clap::ArgGroup;

use super::{output, tagging};
use crate::base::error::{Error, Result};
use crate::commands::draft;
use crate::formats::text::plain;
use crate::frontend::input;
use crate::workspace::files;
use crate::workspace::git::Repository;
use crate::workspace::project::SPEC_NAMES;

const HOOK_COMMAND: &str = "bbcheck lint --staged";

#[derive(clap::Args)]
#[command(arg_required_else_help = true, group(ArgGroup::new("draft").args(["paths", "from"])))]
pub struct Arguments {
    /// A trusted implementation to draft a spec from; with `--tags`, the files and folders to tag [default: .]
    #[arg(value_name = "PATH", required_unless_present_any = ["from", "hook", "tags"])]
    paths: Vec<PathBuf>,
    /// Write what is proved of each exported function into its doc comment, unless it has a contract
    #[arg(long, conflicts_with_all = ["from", "entry", "output"])]
    tags: bool,
    #[command(flatten)]
    tagging: tagging::Flags,
    /// A BridgeBench task file to draft a spec from
    #[arg(long, value_name = "TASK")]
    from: Option<PathBuf>,
    /// The function, class or `Class.method` that the spec is for
    #[arg(long, value_name = "NAME", requires = "draft")]
    entry: Option<String>,
    /// Where to write the draft, or `-` for standard output [default: spec.yaml beside the file]
    #[arg(long, short, value_name = "FILE", requires = "draft")]
    output: Option<PathBuf>,
    /// Install a git hook that runs `bbcheck lint --staged` before each commit
    #[arg(long)]
    hook: bool,
}

pub fn run(arguments: &Arguments) -> Result<u8> {
    let mut status = 0;
    match (&arguments.paths[..], &arguments.from) {
        ([], _) if arguments.tags => status = tagging::run(&[".".into()], &arguments.tagging)?,
        (paths, _) if arguments.tags => status = tagging::run(paths, &arguments.tagging)?,
        ([], None) => {}
        ([], Some(path)) | ([path], _) if !path.is_dir() => write_draft(path, arguments)?,
        _ => {
            let help = "to give many functions a contract each, use `bbcheck init --tags PATH…`";
            return Err(Error::new("a spec is drafted from one file").help(help));
        }
    }
    if arguments.hook {
        let folder = Repository::find()?.hooks_folder()?;
        install_hook(folder.join("pre-commit"))?;
        // Git runs this one alone for a merge without conflicts. One that is there is the user's affair.
        let merge = folder.join("pre-merge-commit");
        if !merge.exists() {
            install_hook(merge)?;
        }
    }
    Ok(status)
}

fn write_draft(path: &Path, arguments: &Arguments) -> Result<()> {
    let (source, entry) = (files::read_file(path)?, arguments.entry.as_deref());
    let is_task = arguments.from.is_some() || input::is_yaml(path);
    let draft = if is_task { draft::from_task(&source, entry)? } else { draft::from_code(&source, entry)? };
    let text = draft.text()?;
    let beside = Path::new(&source.path).with_file_name(SPEC_NAMES[0]);
    let target = arguments.output.as_ref().unwrap_or(&beside);
    if target == Path::new("-") {
        return output::print(|out| out.write_all(text.as_bytes()));
    }
    files::create(target, text.as_bytes(), 0o666).map_err(|error| match error.kind() {
        ErrorKind::AlreadyExists => Error::new(format!("{} exists, and was left as it is", target.display()))
            .help("give another name with `--output FILE`, or print the draft with `--output -`"),
        _ => files::unwritable(target, &error),
    })?;
    let is_found = files::normalise(target) == files::normalise(&beside);
    let flag = if is_found { String::new() } else { format!(" --spec {}", target.display()) };
    let command = if is_task { "judge" } else { "lint" };
    output::remark(&plain(&format!("wrote {}: {}", target.display(), draft.summary())));
    output::remark(&plain(&format!("read it, then run `bbcheck {command} {}{flag}`", source.path)));
    Ok(())
}

fn install_hook(path: PathBuf) -> Result<()> {
    let own_folder = std::env::current_exe().ok().and_then(|binary| Some(binary.parent()?.display().to_string()));
    let script = format!(
        "#!/bin/sh\n\
         # A git client may not have your shell's PATH, so the last place is where bbcheck was when it wrote this.\n\
         PATH=\"$PWD/node_modules/.bin:$PATH\":'{}'\n\
         exec {HOOK_COMMAND}\n",
        own_folder.as_deref().unwrap_or("/usr/local/bin").replace('\'', r"'\''")
    );
    let runs_it = |hook: String| hook.lines().any(|line| line.contains(HOOK_COMMAND) && !line.trim().starts_with('#'));
    match files::create(&path, script.as_bytes(), 0o777) {
        Ok(()) => output::remark(&plain(&format!("wrote {}, which runs `{HOOK_COMMAND}`", path.display()))),
        Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(files::unwritable(&path, &error)),
        Err(_) if std::fs::read_to_string(&path).is_ok_and(runs_it) => {
            if !is_executable(&path) {
                let error = Error::new(format!("git skips {}, because it is not executable", path.display()));
                return Err(error.help("turn it on with `chmod +x`"));
            }
            output::remark(&plain(&format!("{} runs `{HOOK_COMMAND}` already", path.display())));
        }
        Err(_) => {
            let error = Error::new(format!("{} exists, and was left as it is", path.display()));
            return Err(error.help(format!("add `{HOOK_COMMAND} || exit` to it, or to the tool that manages it")));
        }
    }
    Ok(())
}

/// Git skips a hook that is not executable.
fn is_executable(#[cfg_attr(not(unix), allow(unused))] path: &Path) -> bool {
    #[cfg(unix)]
    return path.metadata().is_ok_and(|it| std::os::unix::fs::MetadataExt::mode(&it) & 0o111 != 0);
    #[cfg(not(unix))]
    true
}
