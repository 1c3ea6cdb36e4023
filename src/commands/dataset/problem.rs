//! A problem as data sets publish it, and the spec that it comes to.

use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::check::Spec;
use crate::frontend::parse::{self, Parsed};
use crate::spec;

/// The fields that may name a problem, and those that may hold its tests.
const IDS: [&str; 2] = ["task_id", "name"];
const TESTS: [&str; 2] = ["test", "tests"];

/// How far results may lie apart for having been computed in another order.
const ROUNDING: f64 = 1e-12;

#[derive(Serialize)]
pub struct Problem {
    pub id: String,
    pub prompt: String,
    language: String,
    tests: Option<String>,
    entry: Option<String>,
    /// What continues the prompt.
    solution: Option<String>,
    /// Lists of arguments, as JSON, for which only the solution has the answers.
    inputs: Vec<Vec<String>>,
    tolerance: f64,
    /// Of all the above.
    #[serde(skip)]
    pub digest: String,
}

/// The id of a problem, or of the one that a sample is for.
pub fn id_of(record: &Value) -> Option<String> {
    IDS.iter().find_map(|field| match &record[field] {
        Value::String(id) => Some(id.clone()),
        Value::Number(id) => Some(id.to_string().trim_end_matches(".0").to_owned()),
        _ => None,
    })
}

pub fn has_tests(record: &Value) -> bool {
    TESTS.iter().any(|field| record[field].is_string())
}

pub fn digest(value: &impl Serialize) -> String {
    let mut hasher = blake3::Hasher::new();
    // A hasher takes all that it is given.
    let _ = serde_json::to_writer(std::io::BufWriter::new(&mut hasher), value);
    hasher.finalize().to_hex()[..16].to_owned()
}

impl Problem {
    pub fn read(id: String, record: &Value) -> Self {
        let text = |field: &str| record[field].as_str().map(str::to_owned);
        let inputs = ["base_input", "plus_input"].iter().flat_map(|field| record[field].as_array()).flatten();
        let read = Self {
            id,
            prompt: text("prompt").unwrap_or_default(),
            language: text("language").unwrap_or_default().to_lowercase(),
            tests: TESTS.iter().find_map(|field| text(field)).filter(|tests| !tests.trim().is_empty()),
            entry: text("entry_point").filter(|name| !name.is_empty()),
            solution: text("canonical_solution"),
            inputs: inputs
                .filter_map(Value::as_array)
                .map(|args| args.iter().map(Value::to_string).collect())
                .collect(),
            tolerance: record["atol"].as_f64().unwrap_or_default(),
            digest: String::new(),
        };
        Self { digest: digest(&read), ..read }
    }

    pub fn is_typescript(&self) -> bool {
        matches!(&*self.language, "ts" | "typescript")
    }

    /// Code of this problem. `kind` goes before the extension.
    pub fn source(&self, kind: &str, text: &str) -> Arc<Source> {
        Source::of_text(format!("{}{kind}.{}", self.id, if self.is_typescript() { "ts" } else { "js" }), text)
    }

    /// The prompt as a program, in which its last function is empty.
    fn stub(&self) -> Option<(Arc<Source>, Parsed)> {
        let closed = |end| Some(self.source("", &format!("{}\n{end}", self.prompt)));
        ["}", "", "{}", "}}"]
            .into_iter()
            .filter_map(closed)
            .find_map(|source| Some((source.clone(), parse::parse(&source).ok()?)))
    }

    /// `common` is what is asked of every problem.
    pub fn spec(&self, common: Option<&Spec>, uses_reference: bool) -> Result<Spec> {
        if !(self.is_typescript() || ["", "js", "javascript"].contains(&&*self.language)) {
            return Err(Error::new(format!("its language is `{}`, and not JavaScript or TypeScript", self.language)));
        }
        let mut all = common.map(|spec| spec::Spec::clone(&spec.0)).unwrap_or_default();
        let stub = (self.entry.is_none() || common.is_some()).then(|| self.stub()).flatten();
        let last_function = || {
            let (_, parsed) = stub.as_ref()?;
            let (functions, (_, names)) = (parse::function_names(parsed), parse::declarations(&parsed.program).pop()?);
            names?.into_iter().find(|name| functions.contains(name))
        };
        let entry = self.entry.clone().or_else(last_function);
        if let Some(tests) = &self.tests {
            all.add_tests(spec::test_program(self.with_call_of_check(tests, entry.as_deref()))?);
        }
        let solution = self.solution.as_ref().filter(|it| uses_reference && !it.trim().is_empty());
        let solution = solution.filter(|_| entry.is_some()).map(|it| format!("{}{it}", self.prompt));
        if let Some((entry, solution)) = entry.as_ref().zip(solution.as_ref()).filter(|_| !self.inputs.is_empty()) {
            all.add_tests(spec::test_program(self.source(".inputs", &self.tests_of_inputs(entry, solution)))?);
        }
        if all.constraints.is_empty() && all.examples.is_empty() && solution.is_none() {
            let help = if self.inputs.is_empty() {
                "give it a `test`"
            } else {
                "`--use-reference` takes the answers to its inputs from its solution"
            };
            return Err(Error::new("it has no tests").help(help));
        }
        if solution.is_some() {
            all.tolerance = all.tolerance.or(Some(self.tolerance.max(ROUNDING)));
        }
        if let Some(entry) = entry {
            let code = solution.as_ref().map(|text| self.source(".solution", text));
            all.adapt_to_problem(
                &entry,
                code.or(stub.map(|(source, _)| source)),
                solution.is_some(),
                self.inputs.clone(),
            )?;
        }
        Ok(Spec(Arc::new(all)))
    }

    /// HumanEval's harness adds the call of `check`.
    fn with_call_of_check(&self, tests: &str, entry: Option<&str>) -> Arc<Source> {
        let source = self.source(".test", tests);
        let is_uncalled = || {
            let parsed = parse::parse(&source).ok()?;
            let statements = parse::declarations(&parsed.program);
            let only_declares =
                statements.iter().all(|(_, names)| names.as_ref().is_none_or(|names| !names.is_empty()));
            (only_declares && parse::function_names(&parsed).contains("check")).then_some(())
        };
        match entry.filter(|_| tests.contains("check") && is_uncalled().is_some()) {
            Some(entry) => self.source(".test", &format!("{tests}\ncheck({entry});\n")),
            None => source,
        }
    }

    fn tests_of_inputs(&self, entry: &str, solution: &str) -> String {
        let rows: String = self.inputs.iter().map(|args| format!("$check(() => [{}]);\n", args.join(", "))).collect();
        format!(
            "const $assert = require('node:assert'), $solution = (() => {{\n{solution}\nreturn {entry};\n}})();\n\
             const $near = (own, wanted) => typeof own === 'number' && Math.abs(own - wanted) <= {} ? wanted\n\
             : Array.isArray(own) && Array.isArray(wanted) ? own.map((item, at) => $near(item, wanted[at])) : own;\n\
             function $check(args) {{\n  const wanted = $solution(...args());\n  \
             $assert.deepStrictEqual($near({entry}(...args()), wanted), wanted);\n}}\n{rows}",
            self.tolerance
        )
    }
}
