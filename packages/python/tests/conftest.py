import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
BINARY = os.environ.setdefault("BBCHECK_BINARY", str(ROOT / "target/debug/bbcheck"))


@pytest.fixture
def problems():
    return ROOT / "tests/data-set/problems.jsonl"


@pytest.fixture
def samples():
    return [json.loads(line) for line in (ROOT / "tests/data-set/samples.jsonl").read_text().splitlines()]


@pytest.fixture
def single_run(tmp_path, problems):
    """The results and the summary of the command on some samples."""

    def run(samples):
        (tmp_path / "samples.jsonl").write_text("".join(json.dumps(sample) + "\n" for sample in samples))
        options = [f"--problems={problems}", "--format=jsonl", "--summary=summary.json"]
        done = subprocess.run(
            [BINARY, "judge", "samples.jsonl", *options], cwd=tmp_path, capture_output=True, check=False
        )
        lines = map(json.loads, done.stdout.splitlines())
        results = [{key: value for key, value in line.items() if key != "record"} for line in lines]
        assert len(results) == len(samples)
        return results, json.loads((tmp_path / "summary.json").read_text())

    return run


@pytest.fixture
def wrap(tmp_path, monkeypatch):
    """Has a line of shell run before each `judge` that the package starts. `$REAL` is the binary."""

    def put(line):
        wrapper = tmp_path / "bbcheck"
        wrapper.write_text(f'#!/bin/sh\nREAL=\'{BINARY}\'\nif [ $1 = judge ]; then {line}; fi\nexec "$REAL" "$@"\n')
        wrapper.chmod(0o755)
        monkeypatch.setenv("BBCHECK_BINARY", str(wrapper))

    return put


@pytest.fixture
def starts(tmp_path, wrap):
    """Gives the process id of each `judge` that has been started."""
    wrap(f"echo $$ >> '{tmp_path}/starts'")
    return lambda: [int(line) for line in (tmp_path / "starts").read_text().split()]
