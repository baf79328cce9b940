"""Runs one test on many variants of the code, each in a fork of the runner that has loaded it."""

from __future__ import annotations

import gc
import os
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from types import CodeType, FunctionType

_SLOWDOWN, _LEAST_SECONDS, _LONGEST_TEST = 5, 0.25, 5.0


def screen(
    variants: Sequence[tuple[str, int, str]], seconds: float, note: Callable[[int, bool], None]
) -> bool:
    """Each variant is a file, a row and its new text. Call this just before the test runs.

    It returns True in each fork, which must run the test and exit with its verdict, and False
    once in the runner itself, after it has told `note` of each variant that it had time for.
    """
    functions = [each for each in gc.get_objects() if type(each) is FunctionType]
    by_file: dict[str, list[FunctionType]] = {}
    for function in functions:
        by_file.setdefault(function.__code__.co_filename, []).append(function)
    began, limit = time.monotonic(), _LONGEST_TEST
    # The first fork changes nothing, and tells how long the test takes.
    for number, variant in enumerate([None, *variants], -1):
        forked = time.monotonic()
        if forked - began > seconds:
            break
        child = os.fork()
        if not child:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.setitimer(signal.ITIMER_REAL, limit)
            if variant:
                _become(variant, by_file)
            return True
        status = os.waitpid(child, 0)[1]
        if variant:
            note(number, status == 0)
        elif os.WIFSIGNALED(status):
            break  # The test is too slow, or cannot run in a fork.
        else:
            limit = _LEAST_SECONDS + _SLOWDOWN * (time.monotonic() - forked)
    return False


def _become(variant: tuple[str, int, str], by_file: dict[str, list[FunctionType]]) -> None:
    """The functions that hold the row begin above it, and so begin where they did."""
    path, row, text = variant
    file = Path.cwd() / path
    try:
        lines = file.read_bytes().splitlines()
        lines[row] = text.encode()
        module = compile(b"\n".join(lines), str(file), "exec", dont_inherit=True)
        codes = {(code.co_name, code.co_firstlineno): code for code in _codes(module)}
        for function in by_file.get(str(file), ()):
            old = function.__code__
            if old.co_firstlineno <= row + 1:
                function.__code__ = codes.get((old.co_name, old.co_firstlineno), old)
    except Exception:
        os._exit(1)


def _codes(code: CodeType) -> Iterator[CodeType]:
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield inner
            yield from _codes(inner)
