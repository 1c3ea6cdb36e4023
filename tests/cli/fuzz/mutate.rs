//! Seeded changes to text and to programs.

/// What tends to trouble a reader of YAML, JSON, regexes or bounds.
#[rustfmt::skip]
const PIECES: &[&str] = &[
    "", " ", "\n", "\r", "\t", "\0", "\u{1b}[0m", "\u{feff}", "\u{85}", "\u{a0}", "\u{2028}", "é", "😀", "İ", "²",
    "[", "]", "{", "}", "(", ")", "[]", "{}", ",", ": ", "- ", "? ", "#", "|", "|+\n", ">-\n", "'", "\"", "\\", "\\u",
    "\\ud800", "&a ", "*a", "<<: ", "!js ", "!!str ", "---\n", "```\n", "null", "true", "-0", "-1", "1e999", ".nan",
    ".inf", "4294967296", "99999999999999999999", "__proto__", "*", "**", "^", "^16", "!", "log", "sqrt", "(?<=", "(?<a>",
    "\\1", "\\k<a>", "\\p{L}", "{2,1}", "{0,999}", "[^", "/", "../", "=>", "`",
];

/// Tokens that may stand for each other without breaking the syntax.
#[rustfmt::skip]
const KINDS: &[&[&str]] = &[
    &["<", "<=", ">", ">=", "===", "!==", "==", "+", "-", "*", "/", "%", "**", "&&", "||", "??", "&", "|", "^", "<<", ">>", ">>>", " in "],
    &["=", "+=", "-=", "*=", "/=", "%=", "**=", "<<=", ">>>=", "||=", "??="],
    &["++", "--"],
    &["let", "const", "var"],
    &["break", "continue", "return"],
    &["if", "while"],
    &["length", "size", "push", "pop", "shift", "unshift", "slice", "splice", "sort", "reverse", "map", "filter", "reduce",
      "forEach", "some", "every", "includes", "indexOf", "at", "fill", "flat", "concat", "join", "split", "repeat", "padStart",
      "charCodeAt", "get", "set", "has", "add", "test", "floor", "max", "min", "abs", "from", "call", "apply", "toFixed"],
];

#[rustfmt::skip]
const VALUES: &[&str] = &[
    "0", "1", "2", "(-1)", "(-0)", "0.5", "NaN", "Infinity", "1e308", "5e-324", "2147483648", "4294967295", "9007199254740993",
    "9223372036854775807", "(-9223372036854775808)", "1n", "null", "undefined", "''", "'é😀'", "'\\ud800'", "[]", "[,]", "({})",
    "this", "arguments", "/(?:)/g", "(() => {})", "new Map()", "Symbol()",
];

/// `@` stands for a name of the program.
#[rustfmt::skip]
const WRAPPERS: &[&str] = &[
    "(-@)", "(!@)", "(~@)", "(typeof @)", "[...@]", "[@]", "({ @ })", "@?.[@]", "@(@)", "@(...@)", "(@ = @)", "(@++)", "`${@}`",
    "(@ ? @ : @)", "(@ * @)", "(() => @)()", "new @()", "Array(@)", "Math.max(...@)", "(delete @[@])", "@.length",
];

#[rustfmt::skip]
const STATEMENTS: &[&str] = &[
    "try { @(); } catch { return @; } finally { @++; }", "for (const key in @) @ = key;", "for (;;) { if (@) break; }",
    "do { @ >>= 1; } while (@);", "switch (@) { default: @--; case 1: break; case @: return; }", "[@, @ = 1, ...@] = @;",
    "out: for (@ of @) for (@ of @) continue out;", "@.length = @;", "throw @;", "({ [@]: @, ...@ } = @);",
    "@ = new (class { static a = @; #b = @; get c() { return this.#b; } })().c;", "@ = [...(function* () { yield* @; })()];",
];

pub struct Mutator(pub u64);

impl Mutator {
    /// SplitMix64.
    pub fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mix = |bits: u64, shift: u32, factor: u64| (bits ^ (bits >> shift)).wrapping_mul(factor);
        let bits = mix(mix(mix(self.0, 30, 0xbf58_476d_1ce4_e5b9), 27, 0x94d0_49bb_1331_11eb), 31, 1);
        (bits % count as u64) as usize
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }

    /// A few changes that heed no grammar.
    pub fn text(&mut self, text: &str) -> String {
        let mut tokens = tokens(text);
        for _ in 0..=self.below(2) {
            let at = self.below(tokens.len());
            match self.below(8) {
                0 => tokens.truncate(at + 1),
                1 => tokens[at] = tokens[at].repeat(self.below(40)),
                2 | 3 => tokens[at] = self.pick(&tokens).clone(),
                4 | 5 => tokens[at].push_str(self.pick::<&str>(PIECES)),
                _ => tokens[at] = self.pick(PIECES).to_string(),
            }
        }
        tokens.concat()
    }

    /// A few changes that mostly leave a program valid.
    pub fn program(&mut self, code: &str) -> String {
        let mut tokens = tokens(code);
        let is_name = |token: &str| token.starts_with(char::is_alphabetic) && !KEYWORDS.contains(&token);
        // Past the first line, a name that is neither declared nor a property is an expression.
        let body = tokens.iter().position(|token| token == "\n").filter(|at| at + 1 < tokens.len()).unwrap_or(0);
        let uses: Vec<usize> = (body.max(2)..tokens.len())
            .filter(|&at| is_name(&tokens[at]) && tokens[at - 1] != "." && !DECLARERS.contains(&&*tokens[at - 2]))
            .collect();
        let names: Vec<String> = uses.iter().map(|&at| tokens[at].clone()).chain(["undefined".into()]).collect();
        let mut changes = 1 + self.below(3);
        for _ in 0..200 {
            let at = body + self.below(tokens.len() - body);
            let token = tokens[at].as_str();
            let template = match KINDS.iter().find(|kind| kind.contains(&token)) {
                Some(kind) => self.pick(kind).to_string(),
                None if token.parse::<u64>().is_ok() => self.pick(VALUES).to_string(),
                None if uses.contains(&at) => {
                    let choices = *self.pick(&[&["@"], WRAPPERS, VALUES]);
                    self.pick(choices).to_string()
                }
                None if token == "\n" && at > 0 && tokens[at - 1] == ";" => format!("\n{}\n", self.pick(STATEMENTS)),
                None => continue,
            };
            let fill = |piece| if piece == '@' { self.pick(&names).clone() } else { String::from(piece) };
            tokens[at] = template.chars().map(fill).collect();
            changes -= 1;
            if changes == 0 {
                break;
            }
        }
        tokens.concat()
    }
}

const DECLARERS: [&str; 5] = ["let", "const", "var", "function", "class"];
#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "let", "const", "var", "function", "class", "if", "else", "for", "while", "do", "of", "in", "return", "break", "continue",
    "new", "typeof", "export", "default", "switch", "case", "try", "catch", "finally", "throw", "async", "await", "yield",
];

/// Words, runs of operator characters, and every other character by itself.
fn tokens(text: &str) -> Vec<String> {
    let is_word = |it: &char| it.is_alphanumeric() || *it == '_';
    let is_operator = |it: &char| "<>=!+-*/%&|^?".contains(*it);
    let characters: Vec<char> = text.chars().collect();
    let runs = characters.chunk_by(|a, b| (is_word(a) && is_word(b)) || (is_operator(a) && is_operator(b)));
    runs.map(String::from_iter).collect()
}
