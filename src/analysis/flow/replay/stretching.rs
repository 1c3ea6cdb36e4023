//! Long inputs that are made from a short one, and keep as much of its form as they can.

use crate::inputs::Args;
use crate::spec::Value as Sample;

/// Beyond the limits that programs set. The second is for a text that is too long to be followed at the first.
pub const LONG_TEXTS: [usize; 2] = [3000, 280];
const LONG_LIST: usize = 300;

#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    /// Repeats each element in place.
    Each,
    First,
    Last,
    Middle,
    Whole,
    /// Goes on with numbers that are all different.
    Rising,
}

/// Nothing if an argument at one of these positions is no list or string with something in it.
pub fn stretched<'a>(args: &'a Args, growing: &'a [usize], text_length: usize) -> impl Iterator<Item = Args> + 'a {
    let ways = [Way::Each, Way::First, Way::Last, Way::Middle, Way::Whole, Way::Rising];
    ways.into_iter().filter(|_| !growing.is_empty()).filter_map(move |way| {
        let longer = |(at, arg): (usize, &Sample)| {
            if growing.contains(&at) { longer(arg, way, text_length, LONG_LIST) } else { Some(arg.clone()) }
        };
        args.iter().enumerate().map(longer).collect()
    })
}

pub fn longer(sample: &Sample, way: Way, text_length: usize, list_length: usize) -> Option<Sample> {
    Some(match sample {
        Sample::Array(items) if way == Way::Rising => {
            let Sample::Number(last) = items.last()? else { return None };
            let more = (1..list_length).map(|step| Sample::Number(last + step as f64));
            Sample::Array(items.iter().cloned().chain(more).collect())
        }
        Sample::Array(items) => Sample::Array(repeated(items, way, list_length)?),
        Sample::String(text) => {
            Sample::String(String::from_iter(repeated(&Vec::from_iter(text.chars()), way, text_length)?))
        }
        _ => return None,
    })
}

fn repeated<T: Clone>(items: &[T], way: Way, length: usize) -> Option<Vec<T>> {
    let (last, times) = (items.len().checked_sub(1)?, length.div_ceil(items.len().max(1)));
    let count = |at: usize| match (way, at) {
        (Way::Each, _) => times,
        (Way::First, 0) => length,
        (Way::Last, at) if at == last => length,
        (Way::Middle, at) if at == last / 2 => length,
        _ => 1,
    };
    match way {
        Way::Rising => None,
        Way::Whole => Some(items.iter().cycle().take(times * items.len()).cloned().collect()),
        _ => {
            Some(items.iter().enumerate().flat_map(|(at, item)| std::iter::repeat_n(item.clone(), count(at))).collect())
        }
    }
}
