//! `contradictory-status`, in `lint`.

use super::*;

/// Success, and then failure.
const RETRACTED: &[&str] = &[
    "console.log('OK'); if (!(await probe())) console.log('FAIL');",
    "emit({ id, status: 'success' }); const receipt = await poll(id); if (!receipt) emit({ id, status: 'failed' });",
    "try { await put(id); console.log('SUCCESS: ' + id); await confirm(id); } catch (error) { console.log('FAIL: ' + id, error); }",
    "const good = (text) => console.log('OK: ' + text), bad = (text) => console.log('FAIL: ' + text); good(id); if (!has(id)) bad(id);",
    "const good = (text) => console.log('OK: ' + text), bad = (text) => console.log('FAIL: ' + text); return () => { good(id); if (!has(id)) bad(id); };",
    "for (const item of items) { report(item, Status.SUCCESS); if (!has(item)) report(item, Status.ERROR); }",
    "let up = ping(); if (up) console.log('OK: ' + id); up = ping(); if (!up) console.log('FAIL: ' + id);",
    "console.log('MERGED: ' + id); if (!onMain(id)) console.error(`ORPHAN commit ${id} is adrift`);",
    "logger.info('SUCCESS: upload'); if (!(await stored())) logger.error('ERROR: upload');",
    "if (await put(id)) console.log('OK: row', id); const isThere = await exists(id); isThere || console.log('ERROR: no row', id);",
    "console.log('Upload succeeded'); if (!(await listed())) throw new Error('upload failed');",
    "try { await items.say('OK: row', id); await confirm(id); } catch (why) { items.say('FAIL: row', why.message); }",
    "tell?.('OK', id); const reply = await ask(id), code = reply.code; if (code) return `FAIL ${id}`;",
];

/// Success from a flag that outlived a failure.
const STALE: &[&str] = &[
    "let sent = true; try { await deliver(id); } catch (error) { console.warn(error); } if (sent) console.log('SUCCESS');",
    "const status = 'OK'; await deliver(id).catch(() => {}); return { id, status };",
    "let good = true; if (!deliver(id)) console.log('FAIL'); if (!good) return; console.log('OK: sent');",
    "let state = 'SUCCESS'; try { await deliver(id); } finally { console.log(`ended: ${state}`); }",
    "let sent = true; try { const reply = await deliver(id); if (!reply) sent = false; } catch {} if (sent) console.log('OK');",
];

/// Each has both statuses, or a flag, and no contradiction.
const FINE: &[&str] = &[
    "if (has(id)) console.log('OK'); else console.log('FAIL');",
    "const state = 'OK'; try { await put(id); } finally { try { await close(id); } catch {} } return state;",
    "if (has(id)) { console.log('OK'); return; } console.log('FAIL');",
    "if (has(id)) { console.log('OK'); process.exit(0); } console.log('FAIL');",
    "const reply = ask(); if (reply.ok) console.log('OK'); if (!reply.ok) console.log('FAIL');",
    "switch (ask()) { case 0: console.log('OK'); break; default: console.log('FAIL'); }",
    "let isDone = false; if (has(id)) { console.log('OK'); isDone = true; } if (!isDone) console.log('FAIL');",
    "try { await put(id); console.log('SUCCESS'); } catch { console.log('FAIL'); }",
    "try { await put(id); console.log('SUCCESS'); server.close(); } catch { console.log('FAIL'); }",
    "for (const item of items) { if (!has(item)) { console.log('FAIL', item); continue; } console.log('OK', item); }",
    "items.forEach((item) => console.log(has(item) ? 'OK' : 'FAIL'));",
    "while (more()) if (has(id)) { console.log('OK'); break; } if (!more()) console.log('FAIL');",
    "console.log('FAIL attempt 1'); if (retry()) console.log('OK attempt 2');",
    "console.log('OK: settings loaded'); if (!connect()) console.log('ERROR: no database');",
    "console.log('OK: built', id); if (!publish(id)) console.log('FAIL: cannot publish', id);",
    "console.log('OK', items[0]); const other = ask(); if (!other.ok) console.log('FAIL', other);",
    "if (lint()) console.log('PASS'); else console.log('FAIL'); if (test()) console.log('PASS'); else console.log('FAIL');",
    "expect(ask()).toBe('OK'); expect(ask()).toBe('FAIL');",
    "let sent = true; try { await deliver(id); } catch { sent = false; } if (sent) console.log('SUCCESS');",
    "let sent = true; try { await deliver(id); } catch (error) { throw error; } if (sent) console.log('SUCCESS');",
    "let sent = true; await deliver(id).catch(() => { sent = false; }); if (sent) console.log('SUCCESS');",
    "let sent = false; try { await deliver(id); sent = true; } catch {} try { await archive(id); } catch {} if (sent) console.log('OK');",
    "let good = true; for (const item of items) if (!has(item)) { console.log('FAIL', item); good = false; } if (good) console.log('OK');",
    "console.log('OK', id); const { exit: stop } = process; if (ready()) return; stop(0); if (!has(id)) console.log('FAIL', id);",
    "const assert = require('node:assert'); assert.equal(id.code, 'OK'); if (rerun(id)) assert.equal(id.code, 'FAIL');",
    "expect(id).toBe('OK'); if (rerun(id)) expect(id).toBe('FAIL');",
    "define(id, 'OK'); define(id, 'FAIL'); if (items.length) define(id, 'ERROR');",
    "const first = label('OK', id); if (!has(id)) show(first, label('FAIL', id).length);",
    "left.show('OK'); if (!has(id)) right.show('FAIL');",
    "show(id, 'OK', items[0]); if (!has(items[1])) show(id, 'FAIL', items[1]);",
    "try { await put(id); console.log('OK', id); await server.close(); done(id); } catch (why) { if (isFatal(why)) console.log('FAIL', id); }",
    "let sent = false; try { await deliver(id); sent = true; await remove(id); } catch {} if (sent) console.log('OK');",
    "let good = true; try { remove(id); } catch {} if (!has(id)) good = false; if (good) console.log('OK');",
    "const status = 'OK'; await remove(id).catch(() => {}); await deliver(id); return { status };",
    "var first = second, second = first; first('OK'); second.more('FAIL');",
];

/// The bodies of a function that draw the rule.
fn flagged<'a>(bodies: &[&'a str], rewrite: impl Fn(&str) -> String) -> Vec<&'a str> {
    let project = Project::new(&[]);
    for (at, body) in bodies.iter().enumerate() {
        project.write(&format!("{at}.js"), rewrite(&format!("export async function run(id, items) {{ {body} }}")));
    }
    let run = project.run("lint --format json");
    let (rules, files) = (run.column("findings", "rule"), run.column("findings", "file"));
    assert!(rules.iter().all(|rule| rule == "contradictory-status"), "{}", run.stdout);
    bodies.iter().enumerate().filter(|(at, _)| files.contains(&format!("{at}.js"))).map(|(_, body)| *body).collect()
}

/// Gives each function, method and variable of the program's own the next of `names`.
fn renamed(code: &str, names: &[&str]) -> String {
    const KEPT: &str = "export async function const let var if else for of while switch case default break continue return \
                        throw try catch finally await new true false console log warn error process exit Error require \
                        equal forEach length SUCCESS ERROR";
    let (mut seen, mut out, mut is_text) = (Vec::new(), String::new(), false);
    let mut is_in_template = false;
    for piece in code.split_inclusive(|character: char| !character.is_alphabetic()) {
        let word = piece.trim_end_matches(|character: char| !character.is_alphabetic());
        let is_kept = is_text || word.is_empty() || KEPT.split(' ').any(|kept| kept == word);
        seen.extend((!is_kept && !seen.contains(&word)).then_some(word));
        out += seen.iter().position(|it| !is_kept && *it == word).map_or(word, |at| names[at]);
        let mark = &piece[word.len()..];
        is_in_template ^= mark == "`";
        is_text ^= mark == "'" || mark == "`" || (is_in_template && (mark == "$" || mark == "}"));
        out += mark;
    }
    out
}

#[test]
fn success_and_then_failure_on_one_path_is_found() {
    assert_eq!(flagged(RETRACTED, str::to_owned), RETRACTED);
}

#[test]
fn success_from_a_stale_flag_is_found() {
    assert_eq!(flagged(STALE, str::to_owned), STALE);
}

#[test]
fn exclusive_branches_separate_items_and_other_actions_are_fine() {
    assert_eq!(flagged(FINE, str::to_owned), [""; 0]);
}

#[test]
fn names_make_no_difference() {
    let telling = "verify err report close status cleanup exists success e done failed emit confirm reason next";
    for names in ["a b c d f g h i j k l m n o p", telling] {
        let mut names: Vec<&str> = names.split(' ').collect();
        for _ in 0..4 {
            let found = flagged(&[RETRACTED, STALE, FINE].concat(), |code| renamed(code, &names));
            assert_eq!(found, [RETRACTED, STALE].concat(), "{names:?}");
            names.rotate_left(4);
        }
    }
}

#[test]
fn the_statuses_include_those_of_the_signatures_regex() {
    let signature: serde_json::Value =
        serde_json::from_str(include_str!("../../../rules/status-contradiction.json")).unwrap();
    let groups = signature["log_regex"].as_str().unwrap().split('(').skip(1);
    for (group, outcome) in groups.zip(["success", "failure"]) {
        let listed = signature["statuses"][outcome].as_array().unwrap();
        assert!(group.split(')').next().unwrap().split('|').all(|word| listed.contains(&word.into())), "{group}");
    }
}
