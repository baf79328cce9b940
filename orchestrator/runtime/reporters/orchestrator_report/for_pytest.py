"""A pytest plugin. The JUnit report is written only at the end, and cannot set the order."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from . import Record


def pytest_configure(config: Any) -> None:
    os.environ.pop("PYTEST_PLUGINS", None)
    record = Record.asked_for()
    if record:
        config.option.maxfail = 0
        config.option.tbstyle = "short"
        config.option.continue_on_collection_errors = True
        config.pluginmanager.register(Recorder(record, config))


class Recorder:
    def __init__(self, record: Record, config: Any) -> None:
        self._record = record
        self._root = str(config.rootdir)
        self._session: Any = None

    def pytest_sessionstart(self, session: Any) -> None:
        self._session = session

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        items.sort(key=lambda item: self._record.rank(self._file(item.nodeid)))

    def pytest_collectreport(self, report: Any) -> None:
        if not report.passed:
            self._add(report)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_call(self, item: Any) -> Iterator[None]:
        with self._record.watching(item.nodeid):
            yield

    def pytest_runtest_makereport(self, call: Any) -> None:
        if call.excinfo:  # Its report would take longer than the test.
            self._record.end_fork(has_passed=False)

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.when == "call" or not report.passed:
            self._add(report)
        if self._record.has_seen_enough and not self._session.shouldstop:
            self._session.shouldstop = "enough has failed"
            self._record.stop()

    def _add(self, report: Any) -> None:
        trace = report.longreprtext if report.failed else ""
        # Of chained exceptions, the last one's lines.
        last = trace.rpartition("exception occurred:")[2].rpartition("following exception:")[2]
        lines = [line[1:].strip() for line in last.splitlines() if line.startswith("E ")]
        message = "\n".join(lines) or trace.strip()
        self._record.add(report.nodeid, self._file(report.nodeid), report.outcome, message, trace)

    def _file(self, name: str) -> str:
        return os.path.relpath(Path(self._root, name.partition("::")[0]))
