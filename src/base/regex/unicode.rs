//! What regexes need of Unicode: case, properties, and characters beyond one code unit.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, HirKind};

use super::Characters;

pub const SURROGATES: (u32, u32) = (0xd800, 0xdfff);

/// Each code unit that a regex without `u` compares as another, and that other.
static UPPER_CASES: LazyLock<Vec<(u32, u32)>> = LazyLock::new(|| {
    let canonical = |lower: char| {
        let mut all = lower.to_uppercase();
        let upper = all.next().filter(|it| *it != lower && it.is_ascii() == lower.is_ascii() && it.len_utf16() == 1)?;
        all.next().is_none().then_some((lower.into(), upper.into()))
    };
    ('\0'..='\u{ffff}').filter_map(canonical).collect()
});

impl From<&Characters> for ClassUnicode {
    fn from(set: &Characters) -> Self {
        let whole = set.intersection(&Characters::new([SURROGATES]).complement());
        let range =
            |&(low, high): &(u32, u32)| Some(ClassUnicodeRange::new(char::from_u32(low)?, char::from_u32(high)?));
        Self::new(whole.ranges().iter().filter_map(range))
    }
}

impl From<&ClassUnicode> for Characters {
    fn from(class: &ClassUnicode) -> Self {
        Self::new(class.ranges().iter().map(|range| (range.start().into(), range.end().into())))
    }
}

/// The characters that match one of the set when case is ignored.
pub fn in_any_case(set: &Characters, has_code_points: bool) -> Characters {
    if has_code_points {
        let mut class = ClassUnicode::from(set);
        class.case_fold_simple();
        let folded = Characters::from(&class).intersection(&Characters::new([SURROGATES]).complement());
        return set.union(&folded);
    }
    let uppers = UPPER_CASES.iter().filter(|(lower, _)| set.contains(*lower)).map(|&(_, upper)| (upper, upper));
    let set = set.union(&Characters::new(uppers));
    set.union(&Characters::new(UPPER_CASES.iter().filter(|(_, upper)| set.contains(*upper)).map(|&(it, _)| (it, it))))
}

/// What `\p{name}` matches.
pub fn property(name: &str) -> Result<Characters, String> {
    let written = format!("\\p{{{name}}}");
    match regex_syntax::parse(&written).map(|hir| hir.into_kind()) {
        Ok(HirKind::Class(Class::Unicode(class))) => Ok((&class).into()),
        Ok(HirKind::Literal(only)) => {
            Ok(Characters::new(String::from_utf8_lossy(&only.0).chars().map(|it| (it.into(), it.into()))))
        }
        _ => Err(format!("`{written}` is not a known property")),
    }
}

/// Surrogates that stand in for what only a regex with `u` can spell, so that the rest can be read without that flag.
pub struct StandIns(Vec<Characters>);

/// Characters are in order, so that a range between two stand-ins is.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Spelt<'a> {
    Character(u32),
    Property { name: &'a str, is_negated: bool },
}

impl StandIns {
    pub fn replace(source: &str) -> Result<(String, Self), String> {
        let (mut pieces, mut rest) = (Vec::new(), source);
        while !rest.is_empty() {
            let (spelt, length) = next_piece(rest)?;
            pieces.push((&rest[..length], spelt));
            rest = &rest[length..];
        }
        let is_wide = |spelt: &&Spelt| !matches!(spelt, Spelt::Character(..=0xffff));
        let wide: Vec<&Spelt> =
            pieces.iter().flat_map(|it| &it.1).filter(is_wide).collect::<BTreeSet<_>>().into_iter().collect();
        if wide.len() as u32 > SURROGATES.1 - SURROGATES.0 {
            return Err("it has too many different characters".into());
        }
        let (mut plain, mut follows_property) = (String::new(), false);
        for (text, spelt) in &pieces {
            let stand_in =
                spelt.as_ref().and_then(|spelt| wide.binary_search(&spelt).ok()).map(|at| SURROGATES.0 + at as u32);
            match (stand_in, spelt) {
                (Some(code), _) | (None, &Some(Spelt::Character(code))) => plain += &format!("\\u{code:04x}"),
                _ if follows_property && *text == "-" => plain += "\\-",
                _ => plain += text,
            }
            follows_property = matches!(spelt, Some(Spelt::Property { .. }));
        }
        let meaning = |spelt: &Spelt| match *spelt {
            Spelt::Character(code) => Ok(Characters::one(code)),
            Spelt::Property { name, is_negated } => {
                property(name).map(|set| if is_negated { set.complement() } else { set })
            }
        };
        Ok((plain, Self(wide.into_iter().map(meaning).collect::<Result<_, _>>()?)))
    }

    pub fn meaning(&self, code: u32) -> Option<&Characters> {
        self.0.get(code.checked_sub(SURROGATES.0)? as usize)
    }
}

/// The length of the character or escape that `text` starts with, and its meaning if that takes `u`.
fn next_piece(text: &str) -> Result<(Option<Spelt<'_>>, usize), String> {
    let hex = |digits: &str| u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'));
    let braced = |start: &str| Some(text.strip_prefix(start)?.split_once('}')?.0);
    let unit = |at: usize| hex(text.get(at..)?.strip_prefix("\\u")?.get(..4)?);
    if let Some(name) = braced("\\p{").or(braced("\\P{")) {
        return Ok((Some(Spelt::Property { name, is_negated: text.starts_with("\\P") }), name.len() + 4));
    }
    let escaped = match (unit(0), unit(6)) {
        (Some(high @ 0xd800..0xdc00), Some(low @ 0xdc00..0xe000)) => {
            Some((0x10000 + ((high - 0xd800) << 10) + low - 0xdc00, 12))
        }
        (Some(code), _) => Some((code, 6)),
        _ => braced("\\u{").and_then(|digits| Some((hex(digits)?, digits.len() + 4))),
    };
    if let Some((code, length)) = escaped {
        char::from_u32(code).ok_or("half of a surrogate pair can match nothing")?;
        return Ok((Some(Spelt::Character(code)), length));
    }
    let start = usize::from(text.len() > 1 && text.starts_with('\\'));
    let character = text[start..].chars().next().unwrap_or_default();
    Ok(((character.len_utf16() > 1).then_some(Spelt::Character(character.into())), start + character.len_utf8()))
}
