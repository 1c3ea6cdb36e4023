"""The records that bbcheck reads and writes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal, TypedDict

Sample = Mapping[str, Any]
Summary = dict[str, Any]


class TestResult(TypedDict):
    name: str
    passed: bool | None


class _Judged(TypedDict, total=False):
    """What a result has if its sample could be judged, or else why not."""

    verdict: Literal["conforms", "violates", "inconclusive"]
    constraints: dict[str, Literal["proved", "tested", "violated", "unknown"]]
    reasons: dict[str, str]
    error: str


class Result(_Judged):
    """A line of `judge --format jsonl`, without `record`. It also has the fields of its sample."""

    task_id: Any
    passed: bool | None
    score: float | None
    failure: Literal["no-code", "no-entry", "syntax", "tests", "constraint"] | None
    tests: list[TestResult]
    findings: list[dict[str, Any]]
