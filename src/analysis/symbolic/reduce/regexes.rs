//! Searches with a regex. What one finds is a term of the regex and the text, so equal searches find equal things.

use super::captures::{always_captures, group_names, is_numeral};
use super::*;
use crate::analysis::symbolic::term::Finding;
use crate::base::regex::syntax::Tree;
use crate::builtins::Match;

impl SymbolicExecutor<'_> {
    /// Its contents are its `lastIndex`, if its flags make use of that.
    pub(super) fn regex_literal(&mut self, source: Atom, flags: Atom) -> Term {
        let position = flags.contains(['g', 'y']).then(|| self.terms.number(0.0));
        self.add_object(Object::Regex { source, flags }, position)
    }

    pub(super) fn regex_method(&mut self, member: M, regex: Term, subject: Term, span: Span) -> Option<Term> {
        let (id, Object::Regex { source, flags }) = self.object(regex)? else { return None };
        match member {
            M::Test | M::Exec if flags.contains(['g', 'y']) => {
                let text = self.terms.as_text(subject)?;
                let from = self.terms.as_number(self.get(Slot::Contents(id))?)?;
                let engine = crate::builtins::Regex::new(&source, &flags).filter(|it| it.can_search(&text))?;
                let found = engine.find(&text, from as usize);
                self.set(Slot::Contents(id), self.terms.number(found.as_ref().map_or(0, |it| it.range.end) as f64));
                Some(match found {
                    _ if member == M::Test => Term(u32::from(found.is_some())),
                    Some(found) => self.known_match(&text, &found),
                    None => Term::NULL,
                })
            }
            M::Test => Some(self.each_arm(subject, span, &|this, subject| {
                let text = this.string(subject, span);
                this.note_read(text, None, span);
                let is_found = this.terms.test(&source, &flags, text);
                this.note_shape(&source, &flags, text, is_found);
                is_found
            })),
            M::Exec => self.search(member, subject, &[regex], span),
            _ => None,
        }
    }

    /// The methods of strings whose first argument is a regex, and `exec`.
    pub(super) fn search(&mut self, member: M, text: Term, args: &[Term], span: Span) -> Option<Term> {
        let terms = self.terms;
        let (object, Object::Regex { source, flags }) = self.object(*args.first()?)? else { return None };
        if flags.contains('y') || terms.kind(text).kinds != kinds::STRING {
            return None;
        }
        self.note_read(text, None, span);
        let (id, is_global) = (terms.regex(&source, &flags, None), flags.contains('g'));
        let alike = self.first_alike(id, matches!(member, M::Replace | M::ReplaceAll));
        let searched = |finding, operands: &[Term]| terms.apply(Op::Searched(alike, finding), operands);
        if is_global && matches!(member, M::Match | M::Replace | M::ReplaceAll) {
            self.set(Slot::Contents(object), terms.number(0.0));
        }
        Some(match (member, &args[1..]) {
            (M::Search, _) => terms.choose(
                terms.test(&source, &flags, text),
                searched(Finding::Position, &[text]),
                terms.number(-1.0),
            ),
            (M::Match, _) if is_global => {
                let all = self.add_object(Object::Data, Some(searched(Finding::All, &[text])));
                terms.choose(terms.test(&source, &flags, text), all, Term::NULL)
            }
            (M::Match | M::Exec, _) => self.first_match(id, text)?,
            (M::MatchAll, _) if is_global && terms.as_number(self.get(Slot::Contents(object))?) == Some(0.0) => {
                let (text, all) = self.all_matches(id, text)?;
                let matches: Vec<Term> = all.iter().map(|found| self.known_match(&text, found)).collect();
                self.new_cursor(Term::UNDEFINED, terms.apply(Op::Array, &matches))
            }
            // A group would put what it captures among the pieces, and that may be undefined.
            (M::Split, []) if terms.as_text(text).is_some() || Tree::parse(&source, &flags).ok()?.groups == 0 => {
                let pieces = searched(Finding::Pieces, &[text]);
                self.add_object(Object::Data, Some(pieces))
            }
            (M::ReplaceAll, _) if !is_global => return None,
            (M::Replace | M::ReplaceAll, &[template]) if terms.kind(template).kinds == kinds::STRING => {
                searched(Finding::Replaced, &[text, template])
            }
            (M::Replace | M::ReplaceAll, &[callback]) => self.replace_by_calls(id, text, callback, span)?,
            _ => return None,
        })
    }

    /// The first regex that differs from this one in spelling alone, as `\d` does from `[0-9]`.
    fn first_alike(&self, id: usize, by_names: bool) -> usize {
        let regexes = self.terms.regexes.borrow();
        let tree = |at: usize| Tree::parse(&regexes[at].source, &regexes[at].flags).ok();
        let Some(own) = tree(id) else { return id };
        // A template may refer to a group by its name.
        let names = |at: usize| captures::group_names(&regexes[at].source, own.groups);
        let is_alike = |at: &usize| {
            regexes[*at].flags == regexes[id].flags
                && (!by_names || names(*at).is_some_and(|other| Some(other) == names(id)))
                && tree(*at).is_some_and(|other| captures::are_alike(&own.root, &other.root))
        };
        (0..id).find(is_alike).unwrap_or(id)
    }

    /// The matches in a constant text: all of them with `g`, and otherwise the first.
    fn all_matches(&self, regex: usize, text: Term) -> Option<(Text, Vec<Match>)> {
        let (regex, text) = (self.terms.regexes.borrow()[regex].clone(), self.terms.as_text(text)?);
        let all = regex.engine.as_ref().filter(|engine| engine.can_search(&text))?.find_each(&text);
        Some((text, all))
    }

    fn replace_by_calls(&mut self, regex: usize, whole: Term, callback: Term, span: Span) -> Option<Term> {
        let (terms, (text, all)) = (self.terms, self.all_matches(regex, whole)?);
        let is_function = matches!(self.object(callback), Some((_, Object::Closure { .. })));
        (is_function && all.iter().all(|found| found.groups.is_empty())).then_some(())?;
        let piece = |units: &[u16]| terms.apply(Op::String(units.into()), &[]);
        let (mut result, mut end) = (piece(&[]), 0);
        for found in all {
            let mut given: Vec<Term> = found.parts(&text).iter().map(|part| terms.constant(part)).collect();
            given.extend([terms.number(found.range.start as f64), whole]);
            let inserted = self.call_value(callback, Term::UNDEFINED, &given, span);
            let parts = [piece(&text[end..found.range.start]), self.string(inserted, span)];
            result = parts.into_iter().fold(result, |all, part| terms.arithmetic(BinaryOp::Add, all, part));
            end = found.range.end;
        }
        Some(terms.arithmetic(BinaryOp::Add, result, piece(&text[end..])))
    }

    fn known_match(&mut self, text: &Text, found: &Match) -> Term {
        let terms = self.terms;
        let part = |range: &Option<std::ops::Range<usize>>| {
            range.clone().map_or(Term::UNDEFINED, |range| terms.apply(Op::String(text[range].into()), &[]))
        };
        let named: Vec<(&str, Term)> = found.groups.iter().map(|(name, range)| (&**name, part(range))).collect();
        let groups = if named.is_empty() { Term::UNDEFINED } else { self.bare_record(self.record(&named)) };
        let (parts, input) = (terms.constant(&Data::array(found.parts(text))), part(&Some(0..text.len())));
        self.new_match(parts, [terms.number(found.range.start as f64), input, groups])
    }

    fn new_match(&mut self, parts: Term, [index, input, groups]: [Term; 3]) -> Term {
        let extras = self.record(&[("index", index), ("input", input), ("groups", groups)]);
        self.add_object(Object::Match(extras), Some(parts))
    }

    /// What `exec` gives, for a regex without `g`.
    fn first_match(&mut self, id: usize, text: Term) -> Option<Term> {
        let terms = self.terms;
        if let Some((text, all)) = self.all_matches(id, text) {
            return Some(all.first().map_or(Term::NULL, |found| self.known_match(&text, found)));
        }
        let regex = terms.regexes.borrow()[id].clone();
        let tree = Tree::parse(&regex.source, &regex.flags).ok()?;
        let alike = self.first_alike(id, false);
        let searched = |finding| terms.apply(Op::Searched(alike, finding), &[text]);
        let (is_found, parts) = self.spelt_out(&regex.source, &regex.flags, tree.groups, text).unwrap_or_else(|| {
            let group = |number| {
                let is_numeral = tree.root.group(number).is_some_and(is_numeral);
                let part = searched(if is_numeral { Finding::Numeral(number) } else { Finding::Group(number) });
                let is_certain = number == 0 || always_captures(&tree.root, number);
                if is_certain { part } else { terms.choose(searched(Finding::Has(number)), part, Term::UNDEFINED) }
            };
            (terms.test(&regex.source, &regex.flags, text), (0..=tree.groups).map(group).collect())
        });
        let groups = match group_names(&regex.source, tree.groups) {
            None => self.opaque("a named group"),
            Some(names) if names.is_empty() => Term::UNDEFINED,
            Some(names) => self.bare_record(
                self.record(&Vec::from_iter(names.into_iter().map(|(name, number)| (name, parts[number])))),
            ),
        };
        let found = self.new_match(terms.apply(Op::Array, &parts), [searched(Finding::Position), text, groups]);
        Some(terms.choose(is_found, found, Term::NULL))
    }
}
