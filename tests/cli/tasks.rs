//! The worked examples under `tasks/` get the verdicts that their first lines announce.

use std::path::Path;

use crate::support::run_in;

#[test]
fn each_candidate_breaks_what_its_first_line_says() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tasks");
    for folder in std::fs::read_dir(root).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()) {
        let report = run_in(&folder, "judge . --spec spec.yaml --format json", "").json();
        for candidate in report["candidates"].as_array().unwrap() {
            let statuses = candidate["constraints"].as_object().unwrap();
            let broken: Vec<&str> =
                statuses.iter().filter(|(_, status)| *status == "violated").map(|(id, _)| id.as_str()).collect();
            let heading = if candidate["verdict"] == "conforms" {
                "// Conforms".into()
            } else {
                format!("// Breaks {}:", broken.join(", "))
            };
            let code = std::fs::read_to_string(folder.join(candidate["file"].as_str().unwrap())).unwrap();
            assert!(code.starts_with(&heading), "{candidate}");
        }
    }
}
