use std::io::Write;
use std::path::Path;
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

    pub fn run(&self, words: &str) -> Run {
        self.pipe(words, "")
    }

    pub fn pipe(&self, words: &str, input: &str) -> Run {
        run_in(self.0.path(), words, input)
    }
}

pub fn run_in(folder: &Path, words: &str, input: &str) -> Run {
    let mut command = Command::new(env!("CARGO_BIN_EXE_bbcheck"));
    command.args(words.split_whitespace()).current_dir(folder);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.to_owned());
    std::thread::spawn(move || stdin.write_all(input.as_bytes()));
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { status: output.status.code().expect("killed"), stdout: text(output.stdout), stderr: text(output.stderr) }
}

impl Run {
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
