use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;

use super::*;

fn zipped(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn each_line_on_which_a_match_starts_is_one_hit() {
    for (log, expected) in [
        (PAIR, "1"),
        ("OK: one\nOK: two OK: three\nERROR\n", "1 2"),
        ("start\n{\"state\":\"MERGED\",\"later\":\"ORPHAN\"}", "2"),
        ("SUCCESS: the enum tables are built\nFAIL else\n", "1"),
        ("ERROR first\nOK: then\n", ""),
        ("HOOK: ran\nOK: FAILSAFE is on\n", ""),
        (&format!("OK: {}\nFAIL", "é".repeat(199)), "1"),
        (&format!("OK: {}\nFAIL", "é".repeat(200)), ""),
        ("", ""),
    ] {
        let run = scan("run.log", log);
        assert_eq!((&*lines(&run), run.status), (expected, i32::from(!expected.is_empty())), "{log}");
    }
}

#[test]
fn both_halves_are_labelled() {
    let report = scan("run.log", "é\né OK: saved\nthen ERROR\n").json();
    let place =
        |at: &serde_json::Value| ["line", "column", "end_line", "end_column"].map(|field| at[field].as_u64().unwrap());
    let finding = &report["findings"][0];
    assert_eq!((place(finding), place(&finding["related"][0])), ([2, 3, 2, 5], [3, 6, 3, 11]));
    assert!(
        finding["severity"] == "error"
            && finding["rule"] == "status-contradiction"
            && report["candidates"] == serde_json::json!([])
    );
    let help = finding["help"].as_str().unwrap();
    assert!(help.contains("source of truth") && help.contains("(small cost)") && help.contains("(tiny cost)"));
}

#[test]
fn a_log_is_read_however_it_was_saved() {
    let clean = format!("start\n{PAIR}");
    let wide = |order: fn(u16) -> [u8; 2], text: &str| text.encode_utf16().flat_map(order).collect::<Vec<u8>>();
    let expected = scan("run.log", &clean).stdout;
    for bytes in [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into_bytes(),
        clean.replace('\n', "\r").into_bytes(),
        clean.replace("OK", "\x1b[1;32mOK\x1b[0m").replace("FAIL", "\x1b[31mFA\x1b[mIL").into_bytes(),
        [b"st\xff\xc3\n\0"[..5].to_vec(), PAIR.into()].concat(),
        wide(u16::to_le_bytes, &format!("\u{feff}{clean}")),
        wide(u16::to_be_bytes, &format!("\u{feff}{clean}")),
        [zipped("start\nOK: sav"), zipped("ed\nFAIL on reading back\n")].concat(),
    ] {
        assert_eq!(scan("run.log", &bytes).stdout, expected, "{bytes:?}");
    }
    assert_eq!(lines(&Project::new(&[]).pipe("scan - --format json", &clean)), "2");
}

#[test]
fn matches_are_found_once_across_the_edges_of_the_buffer() {
    // Pairs stand so close that one lies across every edge, and their spacing shares no factor with a buffer's size.
    let block = format!("\x1b[32mOK\x1b[0m: é{}\r\nFAIL\r\n{}\n", "€".repeat(150), "-".repeat(53));
    let count = 3 * (512 << 10) / block.len();
    let run = scan("run.log.gz", zipped(&block.repeat(count)));
    assert!(run.column("findings", "line").into_iter().eq((0..count).map(|at| (3 * at + 1).to_string())));
}

#[test]
fn a_line_longer_than_the_buffer_has_one_hit_at_its_true_column() {
    let filler = "é ".repeat(400_000);
    let project = Project::new(&[("run.log", &format!("{filler}OK: FAIL {filler}OK: FAIL\n{PAIR}"))]);
    let run = project.run("scan run.log --format json");
    assert_eq!((&*lines(&run), &*run.column("findings", "column")[0]), ("1 2", "800001"));
    let drawn = project.run("scan run.log").stdout;
    assert!(drawn.contains("run.log:1:800001") && drawn.len() < 4000, "{drawn}");
}

#[test]
fn a_folder_gives_its_logs_though_git_ignores_them() {
    let ignored = "*.log*\ndist\n";
    let project = Project::new(&[
        (".gitignore", ignored),
        ("a/b.log.1", PAIR),
        ("c.txt", PAIR),
        ("dist/d.js", PAIR),
        ("node_modules/e.log", PAIR),
    ]);
    project.write("f.bin", format!("BIN\0\0\n{PAIR}"));
    assert_eq!(project.run("scan . --format json").column("passed_over", "file"), ["f.bin"]);
    crate::support::assert_has(&project.run("scan .").stdout, "Skipped (not text): f.bin.");
    assert_eq!(project.run("scan . c.txt --format json").column("findings", "file"), ["a/b.log.1", "c.txt"]);
    assert_eq!(lines(&project.run("scan f.bin --format json")), "2");
}

#[test]
fn a_log_that_cannot_be_read_is_an_error_and_one_that_was_emptied_is_read() {
    let project = Project::new(&[("emptied", &format!("{}\n{PAIR}", "\0".repeat(5000)))]);
    assert_eq!(lines(&project.run("scan . --format json")), "2");
    let unmarked: Vec<u8> = PAIR.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (bytes, cause) in [(b"\xfd7zXZ\0\0".to_vec(), "xz"), (b"BZh51AY&SY".to_vec(), "bzip2"), (unmarked, "UTF-16")] {
        project.write("old.log.1", bytes);
        let run = project.run("scan .");
        assert!(run.status == 2 && run.stderr.contains(cause), "{}", run.stderr);
    }
}

#[test]
fn a_bad_file_is_an_error_that_loses_no_hit() {
    let project = Project::new(&[("good.log", PAIR)]);
    let whole = zipped(&format!("{PAIR}{}", (0..9000).map(|at| format!("{at}\n")).collect::<String>()));
    project.write("cut.gz", &whole[..whole.len() - 20]);
    let run = project.run("scan gone.log cut.gz good.log --format json");
    assert_eq!((run.status, run.column("findings", "file")), (2, vec!["cut.gz".into(), "good.log".into()]));
    assert!(run.stderr.contains("cannot read gone.log") && run.stderr.contains("cannot read cut.gz"), "{}", run.stderr);
    assert!(project.run("scan good.log --output good.log").stderr.contains("will not write over"));
}

#[test]
fn every_format_has_the_true_lines_and_keeps_text_as_text() {
    let project = Project::new(&[("run.log", &format!("{}OK: \x07\u{202e}\n```\nFAIL\n", "\n".repeat(70_000)))]);
    for (format, expected) in [
        ("pretty", "70003 │ FAIL"),
        ("short", "run.log:70001:1: error status-contradiction: "),
        ("markdown", "\n70002 | ```\n70003 | FAIL\n```\n"),
        ("github", "file=run.log,line=70001"),
        ("sarif", "\"startLine\":70003"),
        ("jsonl", "\"line\":70001"),
    ] {
        let run = project.run(&format!("scan run.log --format {format}"));
        assert!(
            run.status == 1 && run.stdout.contains(expected) && !run.stdout.contains(['\x07', '\u{202e}']),
            "{}",
            run.stdout
        );
    }
}
