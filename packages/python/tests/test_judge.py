import itertools
import os
import pickle
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from bbcheck import BbcheckError, Judge, summarize

DOUBLE = {"prompt": "function double(n) {\n", "test": "console.assert(double(4) === 8);"}


def test_one_process_gives_what_the_command_does(problems, samples, single_run, starts):
    expected, summary = single_run(samples)
    with Judge(problems) as judge:
        assert judge.sample(samples[0]) == expected[0]
        assert list(judge.stream(samples)) == expected
        with ThreadPoolExecutor(4) as threads:
            assert list(threads.map(judge.sample, samples)) == expected
    assert len(starts()) == 1
    assert summarize(reversed(expected)) == summary


def test_a_stream_need_not_end():
    with Judge() as judge:
        samples = ({**DOUBLE, "completion": f"return {n}; }}"} for n in itertools.count())
        results = itertools.islice(judge.stream(samples), 10)
        assert [result["passed"] for result in results] == [n == 8 for n in range(10)]
        assert judge.sample({**DOUBLE, "completion": "return n + n; }"})["passed"] is True


def test_odd_samples_keep_their_places():
    odd = [{}, {**DOUBLE, "completions": ["return 8; }", "}"]}, {**DOUBLE, "completions": []}]
    odd.append({**DOUBLE, "completion": "return 8; } // \ud83d", "logprob": float("nan")})
    odd.insert(0, {**DOUBLE, "completions": ["a", "b"], "size": 10**400})
    with Judge() as judge:
        assert [result["passed"] for result in judge.stream(odd)] == [None, None, None, True, False, True]
    assert Judge().submit(odd[-1]).result()["passed"] is True


def test_rewards(tmp_path):
    (tmp_path / "spec.yaml").write_text("constraints: { quiet: { no-io: true, weight: 3 } }")
    judge = pickle.loads(pickle.dumps(Judge(spec=tmp_path / "spec.yaml")))
    chat = [{"role": "assistant", "content": "Here:\n```js\nconst double = (n) => 2 * n;\n```"}]
    completions = ["return 2 * n; }", "console.log(n); return 2 * n; }", "return n; }", "", chat, "return 8; }"]
    tests = [DOUBLE["test"]] * 5 + ["this is no code"]
    with pytest.warns(UserWarning, match="the tests do not parse"):
        rewards = judge.reward(completions, prompts=[DOUBLE["prompt"]] * 6, test=tests, trainer_state=object())
    assert rewards == [1, 0.25, 0, 0, 1, None]


def test_a_mistake_in_the_options_is_raised():
    with pytest.raises(BbcheckError, match="cannot read .*absent.jsonl"):
        Judge("absent.jsonl").sample({"task_id": "a", "completion": ""})
    with pytest.raises(BbcheckError, match="no result of `judge`"):
        summarize([{"passed": True}])


def test_a_process_that_dies_is_replaced(starts):
    right = {**DOUBLE, "completion": "return 8; }"}
    with Judge() as judge:
        judge.sample(right)
        os.kill(starts()[0], signal.SIGSTOP)
        lost = judge.submit(right)
        os.kill(starts()[0], signal.SIGKILL)
        with pytest.raises(BbcheckError, match="status -9"):
            lost.result()
        assert judge.sample(right)["passed"] is True
