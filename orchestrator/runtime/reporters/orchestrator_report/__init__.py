"""Records each Python test as it ends, so that a suite that is cut off still tells what it did.

The files of this folder run in the project's own Python, which may be old and has none of ours.
"""

from __future__ import annotations

import atexit
import json
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from .lines import traced
from .variants import screen


class Overran(BaseException):
    """Not an Exception, which the code under test might catch."""


class Record:
    def __init__(self, plan: str) -> None:
        settings = json.loads(Path(plan).read_text(encoding="utf-8"))
        self._report = Path(settings["report"])
        self._first: list[str] = settings["first"]
        self._seconds: float = settings["seconds"]
        self._passed = set(settings["passed"])
        self._patience: int = settings["patience"]
        self._traces: bool = settings["traces"]
        self._variants: list[tuple[str, int, str]] = settings["variants"]
        self._is_fork = False
        self._lines: set[tuple[str, int]] = set()
        self._report.touch()
        atexit.register(self._write, finished=True)

    @classmethod
    def asked_for(cls) -> Record | None:
        """A test that starts a runner of its own must not have it report here."""
        plan = os.environ.pop("ORCHESTRATOR_PLAN", None)
        return cls(plan) if plan else None

    @property
    def has_seen_enough(self) -> bool:
        return self._patience <= 0

    def rank(self, file: str) -> int:
        return self._first.index(file) if file in self._first else len(self._first)

    def add(self, name: str, file: str, outcome: str, message: str = "", trace: str = "") -> None:
        """`trace` has its outermost frame first."""
        self.end_fork(has_passed=outcome == "passed")
        if outcome == "failed" and name in self._passed:
            self._patience = 0 if "Overran" in message else self._patience - 1
        lines = list(self._lines)
        self._lines.clear()
        self._write(name=name, file=file, outcome=outcome, message=message, trace=trace, ran=lines)

    def stop(self) -> None:
        self._write(stopped=True)

    def end_fork(self, *, has_passed: bool) -> None:
        """One that runs a variant has nothing more to tell."""
        if self._is_fork:
            os._exit(not has_passed)

    @contextmanager
    def watching(self, name: str) -> Iterator[None]:
        """Around each test."""
        if self._variants and name in self._passed and hasattr(os, "fork"):
            self._is_fork = screen(self._variants, self._seconds, self._note_variant)
        timed = nullcontext() if self._is_fork else self._timed()
        with timed, traced(self._lines) if self._traces else nullcontext():
            yield

    def _note_variant(self, number: int, has_passed: bool) -> None:
        self.add(
            f"variant {number}", self._variants[number][0], "passed" if has_passed else "failed"
        )

    @contextmanager
    def _timed(self) -> Iterator[None]:
        """Turns an endless loop into one failed test, with the frames that show where it is."""

        def overran(*_: object) -> None:
            raise Overran(f"the test ran past {self._seconds:.0f} s")

        if not hasattr(signal, "SIGALRM") or threading.current_thread() != threading.main_thread():
            yield
            return
        signal.signal(signal.SIGALRM, overran)
        signal.setitimer(signal.ITIMER_REAL, self._seconds)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)

    def _write(self, **entry: object) -> None:
        with self._report.open("a", encoding="utf-8") as report:
            report.write(json.dumps(entry) + "\n")
