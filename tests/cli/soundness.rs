//! The two halves check each other, on mutants of the conforming candidates under `tasks/`.
//!
//! For a long run, set `BBCHECK_MUTANTS` to the number of mutants per candidate and `BBCHECK_SEED` to any number.

use std::path::Path;

use serde_json::json;

use crate::support::Project;

/// Text that a mutation replaces, and what it may put there.
const SWAPS: &[(&str, &[&str])] = &[
    (" < ", &[" <= ", " > ", " !== "]),
    (" <= ", &[" < ", " >= "]),
    (" > ", &[" >= ", " < "]),
    (" >= ", &[" > ", " === "]),
    (" === ", &[" !== ", " == ", " >= "]),
    (" + ", &[" - ", " * ", " | "]),
    (" - ", &[" + "]),
    (" * ", &[" + "]),
    (" % ", &[" / ", " & "]),
    (" + 1", &["", " + 2"]),
    (" - 1", &[""]),
    (" || ", &[" && ", " ?? "]),
    (" && ", &[" || "]),
    ("0", &["1", "-1", "0.5"]),
    ("1", &["0", "2"]),
    (".length", &[".length - 1", ".length + 1"]),
    ("(!", &["("]),
    ("if (", &["if (!", "if (false && ", "if (Math.random() < 2 && "]),
    ("++", &[" += 2"]),
    ("let ", &["var ", "globalThis."]),
    ("return ", &["return -", "void "]),
    (">>> 1", &["/ 2", ">>> 2"]),
    ("Math.max", &["Math.min"]),
    ("$/", &["/", "$/m"]),
    ("/^", &["/"]),
    ("/.test", &["/i.test"]),
];

struct Random(u64);

impl Random {
    fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % count
    }
}

fn mutate(code: &str, random: &mut Random) -> String {
    let mut lines: Vec<&str> = code.lines().collect();
    let at = random.below(lines.len() - 1);
    match random.below(6) {
        0 if lines[at].ends_with(';') && lines[at + 1].ends_with(';') => lines.swap(at, at + 1),
        1 if lines[at].ends_with(';') => drop(lines.drain(at..=at)),
        _ => {
            let sites: Vec<_> = SWAPS
                .iter()
                .flat_map(|(old, new)| code.match_indices(old).map(move |(at, old)| (at, old, new)))
                .collect();
            let (at, old, options) = sites[random.below(sites.len())];
            return format!("{}{}{}", &code[..at], options[random.below(options.len())], &code[at + old.len()..]);
        }
    }
    lines.join("\n")
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

#[test]
fn the_tracer_breaks_no_proof_and_confirms_each_static_witness() {
    let mut random = Random(setting("BBCHECK_SEED", 1));
    let (mut wrong, mut caught) = (Vec::new(), 0);
    let files = |folder: &Path| {
        let mut paths: Vec<_> =
            std::fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()).collect();
        paths.sort();
        paths
    };
    for folder in files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tasks")).into_iter().filter(|path| path.is_dir()) {
        let mut mutants = Vec::new();
        for text in files(&folder)
            .iter()
            .map(|path| std::fs::read_to_string(path).unwrap())
            .filter(|it| it.starts_with("// Conforms"))
        {
            let code = text.split_once('\n').unwrap().1;
            for _ in 0..setting("BBCHECK_MUTANTS", 6) {
                let once = mutate(code, &mut random);
                mutants.push(if random.below(3) == 0 { mutate(&once, &mut random) } else { once });
            }
        }
        let batch: Vec<String> = mutants.iter().map(|code| json!({ "code": code }).to_string()).collect();
        let spec = std::fs::read_to_string(folder.join("spec.yaml")).unwrap();
        let project = Project::new(&[("spec.yaml", &spec), ("all.jsonl", &batch.join("\n"))]);
        let results = |words: &str| -> Vec<serde_json::Value> {
            let run = project.run(&format!("{words} all.jsonl --spec spec.yaml --format jsonl"));
            run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
        };
        let (claimed, traced) = (results("lint"), results("judge"));
        assert_eq!((claimed.len(), traced.len()), (mutants.len(), mutants.len()));
        for ((code, claimed), traced) in mutants.iter().zip(claimed).zip(traced) {
            caught += usize::from(traced["verdict"] == "violates");
            for (id, status) in claimed["constraints"].as_object().into_iter().flatten() {
                let after = &traced["constraints"][id];
                let is_bug = claimed["reasons"][id].as_str().is_some_and(|reason| reason.contains("a bug in bbcheck"));
                if is_bug
                    || (status == "proved" && after == "violated")
                    || (status == "violated" && after != "violated")
                {
                    wrong.push(format!("{id} is {status}, and once traced {after}:\n{code}\n{traced}"));
                }
            }
        }
    }
    assert!(caught > 0, "no mutant broke anything");
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}
