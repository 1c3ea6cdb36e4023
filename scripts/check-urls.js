// Holds the tracer's `URL` against Node's on generated addresses, and fails where the two disagree.
//
//     node scripts/check-urls.js BINARY [COUNT]
//
// An answer of `unknown` is no disagreement.

import { pick, verdictsOn } from "./agree.js";

const STARTS = ["http://", "https://", "HTTPS://", "ws:/", "ftp:", "app://", "app:", "mailto:", "file:///", "//", "/", ""];
const HOSTS = ["a.test", "WWW.A.test.", "u:p@a.test", "a.test:80", "a.test:8080", "a.test:99999", "127.1", "1.2.3.256", "[::1]", "é.test", "a b", ""];
const PIECES = ["/", "/", "a", "B", "/..", "/.", "//", "?", "&", "=", "q=1", "#", "%2e", "%41", "%", "%ff", "+", "é", "😀", ...` \t\\'"<>\`{}|^[]@:;~*0`];
const PARTS = ["href", "origin", "protocol", "username", "password", "host", "hostname", "port", "pathname", "search", "hash"];

/** All that can be read of an address, before and after it is changed.
 * @type {(parts: string[], input: string, base: string | undefined, part: string, value: string) => string} */
function observe(parts, input, base, part, value) {
  /** @type {unknown[]} */
  const seen = [String(new URLSearchParams(input))];
  try {
    /** @type {any} */
    const url = new URL(input, base);
    const read = () => seen.push(parts.map((name) => url[name]), [...url.searchParams]);
    read();
    if (part === "origin") url.searchParams.set("q", value);
    else url[part] = value;
    read();
  } catch (error) {
    seen.push(/** @type {any} */ (error).code);
  }
  return JSON.stringify(seen);
}

const tail = () => Array.from({ length: pick([0, 1, 2, 3, 5]) }, () => pick(PIECES)).join("");

const calls = Array.from({ length: Number(process.argv[3] ?? 300) }, () => /** @type {const} */ ([
  pick([pick(STARTS), "https://"]) + pick([pick(HOSTS), "a.test"]) + pick(["/", "/", ""]) + tail(),
  pick([undefined, undefined, "https://b.test/x/y?z#w", pick(STARTS) + pick(HOSTS) + tail()]),
  pick(PARTS),
  pick([tail(), tail(), pick(HOSTS), pick(STARTS), "443", ""]),
]));
const programs = calls.map((call) => {
  const args = [PARTS, ...call].map((arg) => JSON.stringify(arg) ?? "undefined");
  return `${observe}\nconst agrees = () => observe(${args}) === ${JSON.stringify(observe(PARTS, ...call))};`;
});

const verdicts = verdictsOn(process.argv[2], programs);
const [agreeing, disagreeing] = ["conforms", "violates"].map((verdict) => calls.filter((_, at) => verdicts[at] === verdict));
for (const call of disagreeing) console.log(`${JSON.stringify(call)}: Node gives ${observe(PARTS, ...call)}`);
console.log(`${calls.length} URLs: ${agreeing.length} agree, ${disagreeing.length} disagree`);
process.exitCode = disagreeing.length > 0 || agreeing.length < calls.length / 2 ? 1 : 0;
