//! The cache of `infer` never changes an answer.

use crate::support::{Project, bbcheck, files_under};

fn infer(project: &Project, flags: &str) -> String {
    let mut command = bbcheck(project.path(), &format!("infer src --why {flags}"));
    let output = command.env("BBCHECK_CACHE", project.path().join("cache")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn project() -> Project {
    let paths = r#"{ "compilerOptions": { "paths": { "last": ["./lib/copy.ts"] } } }"#;
    let user = "import { last } from 'last'; import type { Box } from '../lib/box';
        export const f = (xs: number[]) => last(xs); export const g = (box: Box) => box.at(0);";
    Project::new(&[
        ("tsconfig.json", paths),
        ("src/a.ts", user),
        ("lib/box.ts", "export type Box = number[];"),
        ("lib/copy.ts", "export { last } from './inner';"),
        ("lib/inner.ts", "export const last = (xs: number[]) => xs[0];"),
    ])
}

#[test]
fn an_edit_to_anything_that_a_file_leads_to_shows() {
    let project = project();
    let mut before = infer(&project, "");
    for (file, text) in [
        ("lib/inner.ts", "export const last = (xs: number[]) => xs.pop();"),
        ("lib/box.ts", "export interface Box { at(n: number): number }"),
        ("tsconfig.json", r#"{ "compilerOptions": { "paths": { "last": ["./lib/new.ts"] } } }"#),
        ("lib/new.ts", "export const last = () => Math.random();"),
    ] {
        project.write(file, text);
        let after = infer(&project, "");
        assert_ne!(after, before, "{file}");
        assert_eq!(after, infer(&project, "--no-cache --jobs 1"), "{file}");
        before = after;
    }
}

#[test]
fn a_cache_is_kept_while_it_holds_and_replaced_once_it_is_damaged() {
    let project = project();
    let clean = infer(&project, "--no-cache");
    assert!(!project.path().join("cache").exists());
    infer(&project, "");
    let file = files_under(&project.path().join("cache"), "bbcheck-cache").remove(0);
    let (text, written) = (std::fs::read_to_string(&file).unwrap(), || file.metadata().unwrap().modified().unwrap());
    let first = written();
    assert_eq!((infer(&project, ""), written()), (clean.clone(), first));
    for damaged in [&text.replace("pure", "I/O"), &text[..text.len() / 2], ""] {
        std::fs::write(&file, damaged).unwrap();
        assert_eq!(infer(&project, ""), clean);
        assert_eq!(std::fs::read_to_string(&file).unwrap(), text);
    }
}
