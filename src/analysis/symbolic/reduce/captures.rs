//! What the syntax of a regex says of its groups.

use crate::base::regex::syntax::Node;

/// Whether every match gives this group some text.
pub fn always_captures(node: &Node, number: usize) -> bool {
    match node {
        Node::Group(own, inner) => *own == number || always_captures(inner, number),
        Node::Sequence(parts) => parts.iter().any(|part| always_captures(part, number)),
        Node::Choice(options) => matches!(&options[..], [only] if always_captures(only, number)),
        Node::Repeat(repeat) => repeat.min > 0 && always_captures(&repeat.inner, number),
        _ => false,
    }
}

/// Whether a node matches nothing but one digit or more.
pub fn is_numeral(node: &Node) -> bool {
    fewest_digits(node).is_some_and(|count| count > 0)
}

fn fewest_digits(node: &Node) -> Option<u32> {
    let parts: Vec<u32> = node.children().iter().map(fewest_digits).collect::<Option<_>>()?;
    match node {
        Node::Set(set) => set.ranges().iter().all(|(low, high)| *low >= 0x30 && *high <= 0x39).then_some(1),
        Node::Sequence(_) | Node::Group(..) => Some(parts.into_iter().max().unwrap_or(0)),
        Node::Choice(_) => parts.into_iter().min(),
        Node::Repeat(repeat) => Some(parts[0].min(repeat.min)),
        _ => None,
    }
}

/// Whether two regexes with the same flags match alike, step for step.
pub fn are_alike(left: &Node, right: &Node) -> bool {
    let is_same_node = match (left, right) {
        (Node::Set(mine), Node::Set(theirs)) => mine.ranges() == theirs.ranges(),
        (Node::Sequence(_), Node::Sequence(_)) | (Node::Choice(_), Node::Choice(_)) => true,
        (Node::Repeat(mine), Node::Repeat(theirs)) => {
            (mine.min, mine.max, mine.is_greedy) == (theirs.min, theirs.max, theirs.is_greedy)
        }
        (Node::Group(mine, _), Node::Group(theirs, _)) => mine == theirs,
        (Node::Edge(mine), Node::Edge(theirs)) => mine == theirs,
        _ => false,
    };
    let (mine, theirs) = (left.children(), right.children());
    is_same_node && mine.len() == theirs.len() && mine.iter().zip(theirs).all(|(left, right)| are_alike(left, right))
}

/// The name and the number of each named group. `None` unless the names are plain and distinct.
pub fn group_names(source: &str, groups: usize) -> Option<Vec<(&str, usize)>> {
    let (mut names, mut count, mut is_in_class) = (Vec::new(), 0, false);
    let mut characters = source.char_indices();
    while let Some((at, character)) = characters.next() {
        let rest = &source[at + character.len_utf8()..];
        match character {
            '\\' => _ = characters.next(),
            '[' | ']' => is_in_class = character == '[',
            '(' if is_in_class || ["?<=", "?<!"].iter().any(|around| rest.starts_with(around)) => {}
            '(' if let Some(named) = rest.strip_prefix("?<") => {
                count += 1;
                let name = Some(named.split_once('>')?.0).filter(|it| it.chars().all(|c| c.is_ascii_alphanumeric()))?;
                names.iter().all(|(other, _)| *other != name).then_some(())?;
                names.push((name, count));
            }
            '(' => count += usize::from(!rest.starts_with('?')),
            _ => {}
        }
    }
    (count == groups).then_some(names)
}
