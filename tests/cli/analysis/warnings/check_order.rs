use super::assert_warns;

#[test]
fn a_check_before_the_value_is_normalised() {
    assert_warns(
        "check-order",
        &[
            "export function f(name) { if (name === '') throw new Error('empty'); return save(name.trim()); }",
            "export function f(seen, mail) { if (seen.has(mail)) return false; seen.add(mail.toLowerCase()); return true; }",
            "export function f(p) { if (p.includes('..')) throw new Error('no'); return read(decodeURIComponent(p)); }",
            "const tidy = (s) => s.trim().toLowerCase(); export function f(name) { if (name === 'root') return false; return save(tidy(name)); }",
            "export function f(n) { if (n <= 0) throw new RangeError('n'); return split(Math.floor(n)); }",
        ],
        &[
            "export function f(name) { const own = name.trim(); if (own === '') throw new Error('empty'); return save(own); }",
            "export function f(name) { if (!name) throw new Error('none'); return save(name.trim()); }",
            "export function f(name) { if (name.length > 80) throw new Error('long'); return save(name.trim()); }",
            "export function f(name) { if (name === '') return ''; return name.trim(); }",
            "export function f(n) { if (n < 1) throw new RangeError('n'); return split(Math.floor(n)); }",
        ],
    );
}

#[test]
fn normalising_that_lets_nothing_through() {
    assert_warns(
        "check-order",
        &[],
        &[
            "export function f(n) { if (!Number.isInteger(n) || n <= 0) throw new Error('n'); return g(Math.floor(n)); }",
            r"export function f(s) { if (s === '' || /^\s+$/.test(s)) throw new Error('s'); g(s.trim()); }",
            "export function f(n) { if (n <= 0) throw new Error('n'); return Math.max(1, Math.floor(n)); }",
            "export function f(n) { if (n <= 0) throw new Error('n'); show(Math.round(n)); return 1 / n; }",
            "export function f(p) { if (p.includes('..')) throw new Error('p'); show(decodeURIComponent(p)); return read(p); }",
            "export function f(s) { if (s.length === 0) return 0; return s.trim().length; }",
            "export function f(name) { if (name === 'utf-8') return 'UTF-8'; return name.toUpperCase(); }",
        ],
    );
}
