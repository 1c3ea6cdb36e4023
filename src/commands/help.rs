//! The examples at the end of each command's help. A test runs them.

pub const MAIN: &str = "\
Examples:
  bbcheck init --tags src                    Pin what is proved of each exported function
  bbcheck lint                               Check those contracts, and look for likely bugs
  bbcheck init --hook                        Do that before each commit
  bbcheck judge answers --spec spec.yaml     Grade candidates, with an input for each failure

Exit status: 0 nothing violated, 1 something violated, 2 a wrong call, spec or path, \
3 nothing violated but something undecided.";

pub const LINT: &str = "\
Examples:
  bbcheck lint src                           Check the contracts in a folder
  bbcheck lint answers --spec spec.yaml      Check candidates against one spec
  bbcheck lint --since HEAD                  Check what has changed since the last commit
  bbcheck lint --strict --format github      Annotate a pull request, and fail on what is undecided
  bbcheck lint --fix                         Make the edits that are proved";

pub const JUDGE: &str = "\
Examples:
  bbcheck judge answers --spec spec.yaml                     A table of verdicts
  bbcheck judge answers --spec spec.yaml --input '[1, 2]'    What each gives on an input of yours
  bbcheck judge total.js --tests total.test.js               Run a test file on it, with no spec
  bbcheck judge samples.jsonl --problems problems.jsonl      Grade a data set, and give pass@k";

pub const COMPARE: &str = "\
Examples:
  bbcheck compare answers/a.js answers/b.js --spec spec.yaml    Say which is better, and why";

pub const SCAN: &str = "\
Examples:
  bbcheck scan build.log    Find a success that is followed by a failure";

pub const INFER: &str = "\
Examples:
  bbcheck infer                              Every function below this folder, apart from tests
  bbcheck infer src --impure --superlinear   Those with an effect, or slower than linear
  bbcheck infer --function total --why       How one function's cost was derived";

pub const INIT: &str = "\
Examples:
  bbcheck init --tags src --diff             Show the tags that each export would get
  bbcheck init --tags src --hook             Write them, and check each commit
  bbcheck init src/total.js --output -       Print a draft spec for a function that you trust";

pub const AUDIT: &str = "\
Examples:
  bbcheck audit --spec spec.yaml    Mutate the reference, and list the bugs that the examples miss";

pub const EXPLAIN: &str = "\
Examples:
  bbcheck explain pure          What a check asks
  bbcheck explain loop-bound    What a rule finds, with an example";

pub const SCHEMA: &str = "\
Examples:
  bbcheck schema           For a spec
  bbcheck schema config    For bbcheck.yaml";

pub const COMPLETIONS: &str = "\
Examples:
  bbcheck completions bash    A script to source from ~/.bashrc";
