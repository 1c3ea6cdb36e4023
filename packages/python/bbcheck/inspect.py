"""A scorer for Inspect. It needs the extra `bbcheck[inspect]`."""

from __future__ import annotations

import asyncio

from inspect_ai.scorer import CORRECT, INCORRECT, NOANSWER, Score, Scorer, Target, accuracy, scorer, stderr
from inspect_ai.solver import TaskState

from . import BbcheckError, Judge, Result


def _explanation(result: Result) -> str:
    errors = (finding for finding in result["findings"] if finding["severity"] == "error")
    statuses, reasons = result.get("constraints", {}), result.get("reasons", {})
    return "\n".join(
        [f"{finding['constraint']}: line {finding['line']}: {finding['message']}" for finding in errors]
        + [f"{name}: {statuses[name]}: {reason}" for name, reason in reasons.items()]
    )


@scorer(metrics=[accuracy(), stderr()])
def bbcheck_scorer(
    problems: str | None = None,
    *,
    spec: str | None = None,
    use_reference: bool = False,
    continues_prompt: bool = False,
) -> Scorer:
    """Judges the model's answer, which is a whole solution unless it `continues_prompt`.

    A sample's id is the `task_id` of its problem. Without `problems`, its metadata has the `test` and the other fields.
    """
    judge = Judge(problems, spec=spec, use_reference=use_reference)
    field = "completion" if continues_prompt else "solution"

    async def score(state: TaskState, target: Target) -> Score:
        # These would be judged in place of the model's answer.
        problem = {
            key: value
            for key, value in state.metadata.items()
            if key not in ("completion", "completions", "generation")
        }
        sample = {"task_id": state.sample_id, "prompt": state.input_text, **problem, field: state.output.completion}
        result = await asyncio.to_thread(judge.sample, sample)
        if "error" in result:
            raise BbcheckError(result["error"])
        return Score(
            value={True: CORRECT, False: INCORRECT, None: NOANSWER}[result["passed"]],
            answer=state.output.completion,
            explanation=_explanation(result),
            metadata={key: result.get(key) for key in ("score", "failure", "constraints", "tests")},
        )

    return score
