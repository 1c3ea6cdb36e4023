"""Grades JavaScript and TypeScript samples with bbcheck."""

from ._judge import Judge, summarize
from ._process import BbcheckError
from ._types import Result, Sample, Summary, TestResult

__all__ = ["BbcheckError", "Judge", "Result", "Sample", "Summary", "TestResult", "summarize"]
