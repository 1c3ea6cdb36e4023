//! `contradictory-status`, in `lint`.

use super::*;

/// The bodies of a function that draw the rule.
fn flagged<'a>(bodies: &[&'a str]) -> Vec<&'a str> {
    let project = Project::new(&[]);
    for (at, body) in bodies.iter().enumerate() {
        project.write(&format!("{at}.js"), format!("export async function run(id, items) {{ {body} }}"));
    }
    let run = project.run("lint --format json");
    let (rules, files) = (run.column("findings", "rule"), run.column("findings", "file"));
    assert!(rules.iter().all(|rule| rule == "contradictory-status"), "{}", run.stdout);
    bodies.iter().enumerate().filter(|(at, _)| files.contains(&format!("{at}.js"))).map(|(_, body)| *body).collect()
}

#[test]
fn success_and_then_failure_on_one_path_is_found() {
    let bodies = [
        "console.log('MERGED: change ' + id); if (!onMain(id)) console.error(`ORPHAN commit ${id} is adrift`);",
        "console.log('OK'); if (!(await probe())) console.log('FAIL');",
        "logger.info('SUCCESS: upload finished'); if (!(await stored())) logger.error('ERROR: upload is missing');",
        "emit({ id, status: 'success' }); const receipt = await poll(id); if (!receipt) emit({ id, status: 'failed' });",
        "try { await put(id); console.log('SUCCESS: ' + id); await confirm(id); } catch (error) { console.log('FAIL: ' + id, error); }",
        "if (await put(id)) console.log('OK: saved', id); const isThere = await exists(id); isThere || console.log('ERROR: no row', id);",
        "const good = (text) => console.log('OK: ' + text), bad = (text) => console.log('FAIL: ' + text); good(id); if (!has(id)) bad(id);",
        "const good = (text) => console.log('OK: ' + text), bad = (text) => console.log('FAIL: ' + text); return () => { good(id); if (!has(id)) bad(id); };",
        "for (const item of items) { report(item, Status.SUCCESS); if (!has(item)) report(item, Status.ERROR); }",
        "console.log('Published successfully'); if (!(await listed())) throw new Error('publish failed');",
        "let up = ping(); if (up) console.log('OK: ' + id); up = ping(); if (!up) console.log('FAIL: ' + id);",
    ];
    assert_eq!(flagged(&bodies), bodies);
}

#[test]
fn success_from_a_stale_flag_is_found() {
    let bodies = [
        "let sent = true; try { await deliver(id); } catch (error) { console.warn(error); } if (sent) console.log('SUCCESS');",
        "let merged = false; try { await merge(id); merged = true; await push(id); } catch {} console.log(merged ? 'MERGED' : 'ORPHAN');",
        "const status = 'OK'; await deliver(id).catch(() => {}); return { id, status };",
        "let good = true; if (!deliver(id)) console.log('FAIL'); if (!good) return; console.log('OK: sent');",
        "let state = 'SUCCESS'; try { await deliver(id); } finally { console.log(`ended: ${state}`); }",
    ];
    assert_eq!(flagged(&bodies), bodies);
}

#[test]
fn exclusive_branches_separate_items_and_other_actions_are_fine() {
    let bodies = [
        "if (has(id)) console.log('OK'); else console.log('FAIL');",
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
    ];
    assert_eq!(flagged(&bodies), [""; 0]);
}
