use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

/// A scratch folder to run bbcheck in.
pub struct Project(tempfile::TempDir);

pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path().join(name)).unwrap()
    }

    pub fn git(&self, words: &str) -> Run {
        finish(command("git", self.path(), &format!("-c user.name=test -c user.email=test@example.com {words}")), "")
    }

    /// Commits all that is there, in a new repository if need be.
    pub fn commit(&self) -> &Self {
        for words in ["init", "add --all", "commit --no-verify --allow-empty -m step"] {
            let run = self.git(words);
            assert_eq!(run.status, 0, "{}", run.stderr);
        }
        self
    }

    pub fn run_below(&self, folder: &str, words: &str) -> Run {
        run_in(&self.path().join(folder), words, "")
    }

    pub fn run(&self, words: &str) -> Run {
        self.pipe(words, "")
    }

    /// `more` are arguments that may hold spaces.
    pub fn run_with(&self, words: &str, more: &[&str]) -> Run {
        let mut command = bbcheck(self.0.path(), words);
        command.args(more);
        finish(command, "")
    }

    pub fn pipe(&self, words: &str, input: &str) -> Run {
        run_in(self.0.path(), words, input)
    }
}

/// The files with this extension at any depth below a folder, in order.
pub fn files_under(path: &Path, extension: &str) -> Vec<PathBuf> {
    let Ok(entries) = std::fs::read_dir(path) else {
        return Vec::from_iter(path.extension().is_some_and(|it| it == extension).then(|| path.to_owned()));
    };
    let mut files: Vec<PathBuf> = entries.flat_map(|entry| files_under(&entry.unwrap().path(), extension)).collect();
    files.sort();
    files
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

/// A command that is cut off from the user's git settings, and from any repository that the tests are run within.
fn command(program: &str, folder: &Path, words: &str) -> Command {
    let mut command = Command::new(program);
    command.args(words.split_whitespace()).current_dir(folder);
    command.env("BBCHECK_CACHE", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
    command.env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE").env_remove("GIT_WORK_TREE");
    command.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1").env("LC_ALL", "C");
    command
}

pub fn bbcheck(folder: &Path, words: &str) -> Command {
    command(env!("CARGO_BIN_EXE_bbcheck"), folder, words)
}

pub fn run_in(folder: &Path, words: &str, input: &str) -> Run {
    finish(bbcheck(folder, words), input)
}

fn finish(mut command: Command, input: &str) -> Run {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.to_owned());
    std::thread::spawn(move || stdin.write_all(input.as_bytes()));
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { status: output.status.code().expect("killed"), stdout: text(output.stdout), stderr: text(output.stderr) }
}

impl Run {
    /// The exit status, and each finding's rule and file.
    pub fn outline(&self) -> (i32, String) {
        let pairs = self.column("findings", "rule").into_iter().zip(self.column("findings", "file"));
        (self.status, pairs.map(|(rule, file)| format!("{rule} {file}")).collect::<Vec<_>>().join(", "))
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("not JSON: {}{}", self.stdout, self.stderr))
    }

    /// One field of every candidate or finding, as text.
    pub fn column(&self, list: &str, field: &str) -> Vec<String> {
        let text = |item: &Value| item[field].as_str().map_or_else(|| item[field].to_string(), str::to_owned);
        self.json()[list].as_array().unwrap().iter().map(text).collect()
    }
}

/// Judges one candidate, saved as `a.js`, and gives the JSON report.
pub fn judge(spec: &str, code: &str) -> Run {
    Project::new(&[("spec.yaml", spec), ("a.js", code)]).run("judge a.js --spec spec.yaml --format json --budget 400")
}

impl Run {
    /// The first candidate's status on a constraint. A proof counts as `held`, as a test does.
    pub fn status_of(&self, id: &str) -> String {
        let status = self.json()["candidates"][0]["constraints"][id].as_str().unwrap_or("absent").to_owned();
        if status == "proved" || status == "tested" { "held".into() } else { status }
    }

    pub fn witness(&self) -> Value {
        self.json()["findings"].as_array().unwrap().iter().find_map(|it| it.get("witness").cloned()).unwrap_or_default()
    }
}
