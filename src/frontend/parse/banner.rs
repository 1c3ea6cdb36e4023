//! Comments that name the candidate below them, as in `// ---- second ----` or `// draft-b: uses a map`.

/// Each banner's offset and name, in order.
pub fn banners(text: &str) -> Vec<(u32, String)> {
    let offset = |line: &str| (line.as_ptr() as usize - text.as_ptr() as usize) as u32;
    text.lines().filter_map(|line| Some((offset(line), name_in(line)?))).collect()
}

fn name_in(line: &str) -> Option<String> {
    let comment = line.strip_prefix("//").or_else(|| line.strip_prefix("/*")?.trim_end().strip_suffix("*/"))?.trim();
    let is_ornament = |character: char| "-=*#~/─━═—".contains(character);
    let bare = comment.trim_matches(|character| is_ornament(character) || character == ' ');
    let decorated = comment.chars().take_while(|&character| is_ornament(character)).count() >= 2;
    let name = [":", " (", " - ", " — "].iter().fold(bare, |name, mark| name.split(mark).next().unwrap_or(name)).trim();
    let words: Vec<&str> = name.split(' ').collect();
    let is_label = match words[..] {
        [word] => decorated || word.contains(|character: char| character.is_ascii_digit() || "-_".contains(character)),
        [_, mark] if mark.len() == 1 || mark.bytes().all(|byte| byte.is_ascii_digit()) => true,
        _ => decorated && words.len() <= 3,
    };
    let is_directive =
        ["eslint-", "prettier-", "biome-", "oxlint-", "deno-", "bbcheck-"].iter().any(|tool| name.starts_with(tool));
    let is_plain = name.starts_with(char::is_alphanumeric)
        && name.chars().all(|character| character.is_alphanumeric() || "-_. ".contains(character));
    (is_label && is_plain && !is_directive).then(|| name.to_owned())
}

#[cfg(test)]
mod tests {
    use super::name_in;

    #[test]
    fn banners_are_told_from_remarks() {
        assert_eq!(name_in("// ==== second ====").as_deref(), Some("second"));
        assert_eq!(name_in("// draft-b: uses a map").as_deref(), Some("draft-b"));
        assert_eq!(name_in("/* Attempt 3 */").as_deref(), Some("Attempt 3"));
        for remark in ["// Note: slow", "// Sums the list.", "// -----", "// eslint-disable-next-line", "  // step-1"] {
            assert_eq!(name_in(remark), None, "{remark}");
        }
    }
}
