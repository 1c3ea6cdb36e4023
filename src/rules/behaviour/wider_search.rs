//! More inputs, for the checks that the first samples do not break and no proof covers: the spec's examples, their
//! near misses, and long lists.

use std::rc::Rc;

use super::Behaviour;
use super::stepping::Stage;
use super::trial::Trial;
use crate::base::js_value::{Data, text};
use crate::frontend::ir::{Kind, Literal};
use crate::inputs::{Args, Generator, Hints};
use crate::spec::Value;
use crate::spec::blame::CheckId;

const MOST_HINTS: usize = 48;
/// The inputs that are varied, and the variants of each kind for each of them.
const MOST_BASES: usize = 4;
const MOST_VARIANTS: usize = 80;
const DRAWS: usize = 60;
const LONG_LISTS: usize = 8;

impl Behaviour<'_> {
    /// Trials that break some of the `open` checks.
    pub(super) fn search_wider(&self, mut open: Vec<CheckId>, trials: &[Trial]) -> Vec<Trial> {
        let (spec, mut found) = (self.oracle.spec, Vec::new());
        let Some(params) = spec.params.as_deref().filter(|it| !it.is_empty() && !open.is_empty()) else { return found };
        let mut generator = Generator::new(params, self.hints(), 1).without_code();
        let examples = spec.examples.iter().map(|example| example.args.iter().map(|js| Value::read(js)).collect());
        let mut exits = rustc_hash::FxHashSet::default();
        let routes = trials.iter().rev().filter(|trial| trial.iterations < 20 && exits.insert(trial.exit));
        let routes = routes.map(|trial| trial.args.iter().map(|arg| Value::read(&arg.to_string())).collect());
        let bases: Vec<Args> = examples.chain(routes.take(2)).filter(|it: &Args| it.len() == params.len()).collect();
        let mut inputs = bases.clone();
        for base in bases.iter().take(MOST_BASES) {
            inputs.extend(generator.numerals(base, MOST_VARIANTS));
            inputs.extend(generator.near_misses(base, MOST_VARIANTS));
            inputs.extend(generator.boundaries(base, MOST_VARIANTS / 2));
        }
        for _ in 0..DRAWS {
            let drawn = generator.draw();
            inputs.extend([generator.mutate(&drawn), drawn]);
        }
        let mut attempt = |inputs: Vec<Args>, stage: Stage| {
            self.stepping.begin(stage);
            let before = found.len();
            for args in inputs.iter().filter_map(|args| args.iter().map(data_of).collect::<Option<Vec<Data>>>()) {
                if open.is_empty() || self.stepping.is_spent() {
                    break;
                }
                let trial = self.is_admitted(&args).then(|| self.trial(&self.subject, &args, &|_| true)).flatten();
                self.stepping.charge(trial.as_ref().map_or(0, |trial| trial.iterations));
                if let Some(trial) = trial.filter(|trial| open.iter().any(|id| trial.breaks(*id))) {
                    open.retain(|id| !trial.breaks(*id));
                    found.push(trial);
                }
            }
            found.len() > before
        };
        attempt(inputs, Stage::MoreInputs);
        let mut long: Vec<Args> = (0..LONG_LISTS).map_while(|turn| generator.long_and_extreme(turn)).collect();
        if !long.is_empty() {
            // The longest come first, as the steps may run out.
            long.splice(..0, generator.far_repeat());
            self.stepping.is_patient.set(true);
            self.stepping.is_patient.set(attempt(long, Stage::LongInputs));
        }
        found
    }

    /// The literals of the candidate's file and of the spec's code.
    fn hints(&self) -> Hints {
        let (program, spec_units) = (self.cx.program, &self.oracle.linked.units);
        let own =
            program.exprs.iter().filter(|it| it.span.unit == self.cx.entry.unit || spec_units.contains(&it.span.unit));
        let (mut numbers, mut strings, mut patterns) = (Vec::new(), Vec::new(), Vec::new());
        for expression in own {
            let is_written = |mark: &[char]| program.text(expression.span).starts_with(mark);
            match &expression.kind {
                Kind::Literal(Literal::Number(it)) if it.is_finite() && !numbers.contains(it) => numbers.push(*it),
                Kind::Literal(Literal::String(it))
                    if is_written(&['"', '\'']) && (1..=64).contains(&it.len()) && !strings.contains(&&**it) =>
                {
                    strings.push(&**it)
                }
                Kind::Regex { pattern, flags } if !patterns.contains(&(pattern, flags)) => {
                    patterns.push((pattern, flags))
                }
                _ => {}
            }
            if numbers.len() + strings.len() + patterns.len() >= 3 * MOST_HINTS {
                break;
            }
        }
        Hints::of(
            numbers.into_iter().take(MOST_HINTS),
            strings.into_iter().take(MOST_HINTS),
            patterns
                .into_iter()
                .take(MOST_HINTS)
                .map(|(source, flags)| (source.to_string(), flags.to_string()))
                .collect(),
        )
    }
}

fn data_of(value: &Value) -> Option<Data> {
    Some(match value {
        Value::Undefined => Data::Undefined,
        Value::Null => Data::Null,
        Value::Bool(truth) => Data::Bool(*truth),
        Value::Number(number) => Data::Number(*number),
        Value::String(string) => Data::string(string),
        Value::Array(items) => Data::array(items.iter().map(data_of).collect::<Option<Vec<_>>>()?),
        Value::Object(fields) => {
            let field = |(name, value): &(String, Value)| Some((text(name), data_of(value)?));
            Data::Record(Rc::new(fields.iter().map(field).collect::<Option<_>>()?))
        }
        _ => return None,
    })
}
