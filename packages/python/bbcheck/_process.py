"""One running bbcheck, which answers lines of JSON in the order that it gets them."""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import subprocess
import tempfile
import threading
from collections import deque
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from importlib import metadata
from typing import IO, Any, cast

from ._types import Result


class BbcheckError(RuntimeError):
    """bbcheck could not run, or has ended early. A sample that fails is a result, and raises nothing."""


def find_binary() -> str:
    """`BBCHECK_BINARY`, else the one in this wheel, else the one on the path."""
    if named := os.environ.get("BBCHECK_BINARY"):
        return named
    with contextlib.suppress(metadata.PackageNotFoundError):
        for file in metadata.files("bbcheck") or []:
            if file.name in ("bbcheck", "bbcheck.exe"):
                return str(file.locate())
    if found := shutil.which("bbcheck"):
        return found
    raise BbcheckError("cannot find the bbcheck binary: install the wheel, or set BBCHECK_BINARY")


def _plain(value: Any) -> Any:
    """Data frames have arrays and numbers of their own."""
    if isinstance(value, Mapping):
        return dict(value)
    return value.tolist() if hasattr(value, "tolist") else str(value)


def line_of(record: Mapping[str, Any]) -> bytes:
    # bbcheck waits for ten bytes to tell whether its input is compressed.
    return json.dumps(record, default=_plain).ljust(10).encode() + b"\n"


def start(arguments: Sequence[str], folder: str | None, complaints: IO[bytes]) -> subprocess.Popen[bytes]:
    command = [find_binary(), *arguments]
    try:
        return subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=complaints)
    except OSError as error:
        raise BbcheckError(f"cannot start {command[0]}: {error}") from error


def failure(child: subprocess.Popen[bytes], complaints: IO[bytes]) -> BbcheckError:
    status = child.wait()
    complaints.seek(max(0, complaints.seek(0, os.SEEK_END) - 4000))
    return BbcheckError(f"bbcheck ended with the status {status}\n{complaints.read().decode(errors='replace')}".strip())


class Process:
    """Any thread may send. One of its own reads, so neither pipe can fill up while the other waits."""

    def __init__(self, arguments: Sequence[str], folder: str | None) -> None:
        self._complaints = tempfile.TemporaryFile()  # noqa: SIM115
        self._child = start(arguments, folder, self._complaints)
        self._input = cast(IO[bytes], self._child.stdin)
        self._waiting: deque[Future[Result]] = deque()
        self._sending = threading.Lock()
        self._failure: BbcheckError | None = None
        self._owner = os.getpid()
        threading.Thread(target=self._read, daemon=True).start()

    def is_usable(self) -> bool:
        """A copy that `fork` has made lacks the thread that reads."""
        return self._failure is None and self._owner == os.getpid()

    def send(self, line: bytes) -> Future[Result]:
        future: Future[Result] = Future()
        # What is sent cannot be taken back, so it cannot be cancelled either.
        future.set_running_or_notify_cancel()
        with self._sending:
            if self._failure:
                raise self._failure
            self._waiting.append(future)
            try:
                self._input.write(line)
                self._input.flush()
            except OSError:
                pass  # The reader says why it has gone.
            except BaseException:
                # After half a line, answers would go to the wrong samples.
                self._child.kill()
                raise
        return future

    def _read(self) -> None:
        with cast(IO[bytes], self._child.stdout) as output:
            for line in output:
                if line.endswith(b"\n"):
                    result = json.loads(line)
                    del result["record"]
                    self._waiting.popleft().set_result(result)
        with self._sending, self._complaints:
            self._failure = self._failure or failure(self._child, self._complaints)
            with contextlib.suppress(OSError):
                self._input.close()
        while self._waiting:
            self._waiting.popleft().set_exception(self._failure)

    def release(self) -> None:
        """Lets it end once it has answered what it has been sent."""
        if self._owner == os.getpid():
            with contextlib.suppress(OSError):
                self._input.close()

    def close(self) -> None:
        if self._owner == os.getpid():
            self._failure = self._failure or BbcheckError("the judge was closed before it had answered")
            self._child.kill()
            self._child.wait()
