//! Points at the construct most likely to be behind a failure that no static rule explains.

use std::sync::Arc;

use super::program::{self, Site, SiteKind};
use super::protocol::Build;
use super::run::Run;
use super::{Charge, Evidence, Target, Trace};
use crate::base::source::{Range, Source};

const MAX_LINES: usize = 4;
/// How many other candidates one is compared with.
const MAX_SIBLINGS: usize = 8;
/// How many sites of each are compared.
const MAX_COMPARED: usize = 200;

/// How strongly each site that the witness reached goes with failure: Ochiai's measure, on shares of the runs.
pub fn spectrum(sites: &[Site], witness: &Run, failing: &[&Run], passing: &[&Run]) -> Vec<(Site, f64)> {
    let share =
        |runs: &[&Run], at: usize| runs.iter().filter(|run| run.hit(at)).count() as f64 / runs.len().max(1) as f64;
    let shares: Vec<(f64, f64)> = (0..sites.len()).map(|at| (share(failing, at), share(passing, at))).collect();
    let score = |at: usize| {
        let (failed, passed) = shares[at];
        // A condition is suspect too when failing runs take a branch under it more often, or less, than passing ones.
        let inside =
            sites.iter().enumerate().skip(at + 1).take_while(|(_, inner)| sites[at].range.contains(inner.range));
        let skew = inside
            .filter(|(_, inner)| inner.kind != SiteKind::Turn)
            .take(2)
            .map(|(inner, _)| (shares[inner].0 - shares[inner].1).abs());
        failed / (failed + passed).max(0.01).sqrt() + 0.2 * skew.fold(0.0, f64::max)
    };
    let reached = (0..sites.len()).filter(|&at| witness.hit(at) && sites[at].kind != SiteKind::Turn);
    reached.map(|at| (sites[at].clone(), score(at))).collect()
}

/// The whole construct if it is short, and otherwise its head.
pub fn shown_range(source: &Source, site: &Site) -> Range {
    let range = if lines(source, site.range) <= MAX_LINES { site.range } else { site.head };
    Range { end: range.start + source.slice(range).trim_end().len() as u32, ..range }
}

fn lines(source: &Source, range: Range) -> usize {
    source.line_of(range.end) + 1 - source.line_of(range.start)
}

/// Words, numbers and single marks, with layout and line comments left out.
fn tokens(text: &str) -> Vec<&str> {
    let is_word = |character: char| character.is_alphanumeric() || character == '_' || character == '$';
    let mut tokens = Vec::new();
    for line in text.lines() {
        let mut rest = line.split(" // ").next().unwrap_or(line).trim();
        while let Some(first) = rest.chars().next() {
            let length =
                if is_word(first) { rest.find(|it| !is_word(it)).unwrap_or(rest.len()) } else { first.len_utf8() };
            tokens.extend((first != ';').then_some(&rest[..length]));
            rest = rest[length..].trim_start();
        }
    }
    tokens.truncate(200);
    tokens
}

/// Where innocent code has the same statement, or declares the same variable among others.
fn twin(own: &[&str], innocent: &[Vec<&str>]) -> Option<usize> {
    let declared =
        own.split_first().filter(|(first, rest)| ["let", "const", "var"].contains(first) && !rest.is_empty());
    let declares = |other: &Vec<&str>| {
        let mut parts = other.get(1..).unwrap_or_default().split(|token| *token == ",");
        declared.is_some_and(|(_, rest)| other.get(1..) == Some(rest) || parts.any(|part| part == rest))
    };
    innocent.iter().position(|other| other == own || declares(other))
}

/// Scales a site's score by what innocent code has in its place: the same clears it, and nearly the same marks it.
/// `earlier` is the site that was reached before it.
fn novelty(own: &[&str], earlier: Option<&Vec<&str>>, innocent: &[Vec<&str>]) -> f64 {
    if let Some(at) = twin(own, innocent) {
        let is_swapped =
            earlier.and_then(|earlier| twin(earlier, innocent)).is_some_and(|other| (at + 1..at + 5).contains(&other));
        return if is_swapped && !matches!(own.first(), Some(&("let" | "const" | "var"))) { 1.15 } else { 0.4 };
    }
    let likeness = |other: &Vec<&str>| {
        1.0 - strsim::generic_levenshtein(&own.to_vec(), other) as f64 / own.len().max(other.len()).max(1) as f64
    };
    if innocent.iter().any(|other| likeness(other) >= 0.6) { 1.15 } else { 1.0 }
}

/// Moves each counterexample to its likeliest place, with the other candidates and the reference for comparison.
pub fn locate(traces: &mut [(Target, &mut Trace)]) {
    let breaks = |trace: &Trace, charge: Charge| matches!(trace.evidence.get(&charge), Some(Evidence::Broken(_)));
    for own in 0..traces.len() {
        let target = traces[own].0;
        if traces[own].1.suspicion.is_empty() {
            continue;
        }
        let reference = target.bound.reference.as_ref().and_then(|(source, entry)| {
            Some((
                source,
                program::link(Some((source, entry)), target.bound, "", target.loader, Build::Covered).ok()?.sites,
            ))
        });
        for (charge, mut suspects) in std::mem::take(&mut traces[own].1.suspicion) {
            let siblings = traces
                .iter()
                .filter(|(other, trace)| std::ptr::eq(other.bound, target.bound) && !breaks(trace, charge));
            let code = siblings.take(MAX_SIBLINGS).map(|(other, trace)| (other.source, &trace.reached));
            let code = code.chain(reference.iter().map(|(source, sites)| (*source, sites)));
            let innocent: Vec<Vec<&str>> = code
                .flat_map(|(source, sites)| sites.iter().take(MAX_COMPARED).map(|it| tokens(source.slice(it.head))))
                .collect();
            let heads: Vec<Vec<&str>> =
                suspects.iter().map(|(site, _)| tokens(target.source.slice(site.head))).collect();
            // In a long program, the runs alone have to say.
            for (at, (_, score)) in suspects.iter_mut().enumerate().filter(|_| heads.len() <= MAX_COMPARED) {
                *score *= novelty(&heads[at], heads[..at].last(), &innocent);
            }
            if let Some(Evidence::Broken(finding)) = traces[own].1.evidence.get_mut(&charge) {
                point(finding, target.source, suspects);
            }
        }
    }
}

fn point(finding: &mut crate::base::finding::Finding, source: &Arc<Source>, mut suspects: Vec<(Site, f64)>) {
    suspects.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.range.cmp(&b.0.range)));
    let Some((first, best)) = suspects.first().cloned() else { return };
    let mut range = shown_range(source, &first);
    // Neighbours that are nearly as suspect are shown with it, and those further off beside it.
    for (site, _) in suspects.iter().skip(1).take_while(|(_, score)| *score >= 0.7 * best) {
        let other = shown_range(source, site);
        let joined = |other: Range| Range { start: range.start.min(other.start), end: range.end.max(other.end) };
        match [other, site.head].map(joined).into_iter().find(|joined| lines(source, *joined) <= MAX_LINES) {
            Some(joined) => range = joined,
            None if finding.related.is_empty() && (other.start >= range.end || other.end <= range.start) => {
                finding
                    .related
                    .push((source.place(Range { end: other.end.min(site.head.end), ..other }), "or else here".into()));
            }
            None => {}
        }
    }
    finding.place = source.place(range);
    finding.label = "likely here".into();
}
