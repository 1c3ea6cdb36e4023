//! The two halves check each other, on mutants of the conforming candidates under `tasks/`.
//!
//! For a long run, set `BBCHECK_MUTANTS` to the number of mutants per candidate and `BBCHECK_SEED` to any number.

mod results;
mod structure;

use std::path::Path;

use crate::support::files_under;

struct Task {
    spec: String,
    /// The code of each candidate that conforms.
    programs: Vec<String>,
}

fn tasks() -> Vec<Task> {
    let read = |path: &Path| std::fs::read_to_string(path).unwrap();
    let task = |spec: &Path| {
        let files = ["js", "ts"].into_iter().flat_map(|extension| files_under(spec.parent().unwrap(), extension));
        let programs =
            files.filter_map(|file| Some(read(&file).strip_prefix("// Conforms")?.split_once('\n')?.1.into()));
        Task { spec: read(spec), programs: programs.collect() }
    };
    files_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tasks"), "yaml").iter().map(|spec| task(spec)).collect()
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

struct Random(u64);

impl Random {
    fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % count
    }
}
