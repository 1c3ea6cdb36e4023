"""Judges a data set on Ray Data. It needs the extra `bbcheck[ray]`."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import Any, cast

import pyarrow as pa
from ray.data import ActorPoolStrategy, Dataset

from . import Judge, Result, Summary, summarize

# Results differ in their fields, and a table has one schema, so each is whole only as JSON.
_SCHEMA = pa.schema(
    {"task_id": pa.string(), "passed": pa.bool_(), "score": pa.float64(), "failure": pa.string(), "result": pa.string()}
)


def _row(result: Result) -> dict[str, Any]:
    task_id = None if result["task_id"] is None else str(result["task_id"])
    return {**result, "task_id": task_id, "result": json.dumps(result)}


class _Worker:
    def __init__(self, judge: Judge) -> None:
        self._judge = judge

    def __call__(self, batch: pa.Table) -> pa.Table:
        samples = map(json.loads, batch["text"].to_pylist()) if batch.column_names == ["text"] else batch.to_pylist()
        return pa.Table.from_pylist([_row(result) for result in self._judge.stream(samples)], schema=_SCHEMA)


def judge_dataset(
    samples: Dataset, judge: Judge, *, workers: int | None = None, cpus: float = 1, batch_size: int = 256
) -> Dataset:
    """A row for each sample, in any order. A sample is a row, or a line of JSON as `ray.data.read_text` gives it.

    Each worker keeps a copy of `judge`, whose files must be at the same paths on every node. Ray restarts a worker that
    dies, and has its batches judged again. Without `workers`, it takes as many as the cluster has room for.
    """
    return samples.map_batches(
        cast(Any, _Worker),
        fn_constructor_args=[judge],
        batch_format="pyarrow",
        batch_size=batch_size,
        compute=ActorPoolStrategy(size=workers),
        num_cpus=cpus,
    )


def results(judged: Dataset) -> Iterator[Result]:
    return (json.loads(row["result"]) for row in judged.iter_rows())


def summarize_dataset(judged: Dataset, k: Sequence[int] = ()) -> Summary:
    """One summary of what all the workers have judged. Materialize `judged` first, or each use judges it again."""
    return summarize(results(judged), k)
