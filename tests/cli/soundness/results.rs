//! Proofs and witnesses, on mutants with a changed operator, constant or order of statements.

use serde_json::json;

use super::{Random, setting, tasks};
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

#[test]
fn the_tracer_breaks_no_proof_and_confirms_each_static_witness() {
    let mut random = Random(setting("BBCHECK_SEED", 1));
    let (mut wrong, mut caught) = (Vec::new(), 0);
    for task in tasks() {
        let mut mutants = Vec::new();
        for code in &task.programs {
            for _ in 0..setting("BBCHECK_MUTANTS", 6) {
                let once = mutate(code, &mut random);
                mutants.push(if random.below(3) == 0 { mutate(&once, &mut random) } else { once });
            }
        }
        let batch: Vec<String> = mutants.iter().map(|code| json!({ "code": code }).to_string()).collect();
        let project = Project::new(&[("spec.yaml", &task.spec), ("all.jsonl", &batch.join("\n"))]);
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
