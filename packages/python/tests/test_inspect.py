from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.solver import generate

from bbcheck.inspect import bbcheck_scorer

ANSWERS = {
    "right": "```js\nconst double = (n) => 2 * n;\n```",
    "wrong": "```js\nfunction double(n) {\n  return n + 2;\n}\n```",
    "refusal": "",
    "unknown": "const double = (n) => require('fs').readFileSync(n);",
}


def answer(messages, *_):
    output = ModelOutput.from_content("mockllm/model", ANSWERS[messages[-1].text])
    # Without this the mock downloads a tokenizer.
    output.usage = ModelUsage()
    return output


def test_the_scorer_grades_a_mock_model(tmp_path):
    problem = {"entry_point": "double", "test": "test('four', () => expect(double(4)).toBe(8));"}
    dataset = [Sample(id=name, input=name, metadata=problem) for name in ANSWERS]
    task = Task(dataset=dataset, solver=generate(), scorer=bbcheck_scorer())
    [log] = eval(task, model=get_model("mockllm/model", custom_outputs=answer), log_dir=str(tmp_path), display="none")

    scores = {sample.id: sample.scores["bbcheck_scorer"] for sample in log.samples}
    assert {name: it.value for name, it in scores.items()} == {
        "right": "C",
        "wrong": "I",
        "refusal": "I",
        "unknown": "N",
    }
    assert scores["wrong"].explanation == 'tests: line 3: the test "four" fails: expected 8, got 6'
    assert log.results.scores[0].metrics["accuracy"].value == 0.25
