"""The calls that a harness makes."""

from __future__ import annotations

import contextlib
import json
import os
import tempfile
import threading
import warnings
import weakref
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from itertools import chain
from typing import IO, Any, cast

from ._process import Process, failure, line_of, start
from ._types import Result, Sample, Summary

# How many samples of a stream are sent ahead of the one that is awaited.
_AHEAD = 512
# The columns of a training set that describe a problem.
_PROBLEM = ("task_id", "test", "tests", "entry_point", "language", "canonical_solution")


def _each(record: Sample) -> list[Sample]:
    """One line has to have one answer, even if bbcheck cannot read it."""
    if record.get("completions") is None:
        return [record]
    fields = {key: value for key, value in record.items() if key != "completions"}
    return [{**fields, "completion": text, "completion_id": at} for at, text in enumerate(record["completions"])]


def _text(message: Mapping[str, Any]) -> str:
    content = message.get("content") or ""
    return content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)


class Judge:
    """Judges samples in one long-lived process, which starts on first use. Threads may share it, and it pickles.

    Without `problems`, each sample brings its own `test`, and packages resolve from `folder`. The other arguments are
    the options of `bbcheck judge`.
    """

    def __init__(
        self,
        problems: str | os.PathLike[str] | None = None,
        *,
        spec: str | os.PathLike[str] | None = None,
        tests: str | os.PathLike[str] | None = None,
        use_reference: bool = False,
        seed: int | None = None,
        budget: int | None = None,
        jobs: int | None = None,
        folder: str | os.PathLike[str] | None = None,
    ) -> None:
        files = {"problems": problems, "spec": spec, "tests": tests}
        numbers = {"seed": seed, "budget": budget, "jobs": jobs}
        switches = {"samples": problems is None, "use-reference": use_reference}
        self._arguments = [
            *("judge", "-", "--format=jsonl"),
            *(f"--{name}={os.path.abspath(path)}" for name, path in files.items() if path is not None),
            *(f"--{name}={number}" for name, number in numbers.items() if number is not None),
            *(f"--{name}" for name, is_on in switches.items() if is_on),
        ]
        self._folder = None if folder is None else os.path.abspath(folder)
        self._process: Process | None = None
        self._starting = threading.Lock()

    def __getstate__(self) -> dict[str, Any]:
        return {"_arguments": self._arguments, "_folder": self._folder, "_process": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _starting=threading.Lock())

    def __enter__(self) -> Judge:  # noqa: PYI034
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Ends the process. A later call starts another."""
        with self._starting:
            if self._process:
                self._process.close()
            self._process = None

    def submit(self, sample: Sample) -> Future[Result]:
        """Starts to judge one sample. `asyncio.wrap_future` makes the answer awaitable."""
        if sample.get("completions") is not None:
            raise ValueError("a record with `completions` has several results: use `stream`")
        with self._starting:
            if not (self._process and self._process.is_usable()):
                self._process = Process(self._arguments, self._folder)
                weakref.finalize(self, self._process.release)
            process = self._process
        return process.send(line_of(sample))

    def sample(self, sample: Sample) -> Result:
        return self.submit(sample).result()

    def stream(self, samples: Iterable[Sample]) -> Iterator[Result]:
        """Judges on all cores, and gives the results in order, in constant memory."""
        waiting: deque[Future[Result]] = deque()
        for sample in chain.from_iterable(map(_each, samples)):
            waiting.append(self.submit(sample))
            while waiting and (waiting[0].done() or len(waiting) > _AHEAD):
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()

    def reward(
        self,
        completions: Sequence[str | Sequence[Mapping[str, Any]]],
        prompts: Sequence[object] | None = None,
        **columns: Any,
    ) -> list[float | None]:
        """The score of each completion, called as TRL calls a reward function. It is `None` if bbcheck itself failed.

        A text continues its prompt. The last message of a conversation is a whole solution.
        """

        def sample(at: int) -> Sample:
            fields = {name: columns[name][at] for name in _PROBLEM if name in columns}
            completion = completions[at]
            if not isinstance(completion, str):
                return {**fields, "solution": _text(completion[-1]) if completion else ""}
            return {**fields, "prompt": prompts[at] if prompts else "", "completion": completion}

        results = list(self.stream(map(sample, range(len(completions)))))
        for error in {result["error"] for result in results if "error" in result}:
            warnings.warn(f"bbcheck gives no reward: {error}", stacklevel=2)
        return [result["score"] for result in results]


def summarize(results: Iterable[Mapping[str, Any]], k: Sequence[int] = ()) -> Summary:
    """pass@k and the totals, as `judge --summary` writes them. The results may come from many runs, in any order."""
    with tempfile.TemporaryFile() as complaints:
        with start(["summary", "-", "--json", *(f"-k{each}" for each in k)], None, complaints) as child:
            with contextlib.suppress(BrokenPipeError), cast(IO[bytes], child.stdin) as lines:
                lines.writelines(map(line_of, results))
            output = cast(IO[bytes], child.stdout).read()
        if child.returncode != 0:
            raise failure(child, complaints)
    return cast(Summary, json.loads(output))
