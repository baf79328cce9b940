"""SEARCH/REPLACE hunks, with the markers that models really write."""

import re
from collections.abc import Sequence

from orchestrator.changes.blocks import MarkedHunk, RefusalError

_SEARCH = re.compile(r"(<{3,}|-{5,}) ?(SEARCH|ORIGINAL|FIND)([ :>]*|:? \S+\.\w+)", re.IGNORECASE)
_REPLACE = re.compile(r"(>{4,}|[+<]{5,}) ?(?i:REPLACED?|UPDATED|END)[ :<`]*|>>> ?REPLACE|>{5,9}")
_DIVIDER = re.compile(r"(={3,})( ?REPLACE)?")

SHAPE = (
    "Write each hunk as a line `<<<<<<< SEARCH`, the old lines, a line `=======`, the new lines, "
    "and a line `>>>>>>> REPLACE`."
)


def opens_hunk(line: str) -> bool:
    return bool(_SEARCH.fullmatch(line.strip()))


def closes_hunk(line: str) -> bool:
    return bool(_REPLACE.fullmatch(line.strip()))


def dedent(lines: Sequence[str], indent: str) -> list[str]:
    """Removes the indentation of a list item, provided that every line has it."""
    if all(line.startswith(indent) or not line.strip() for line in lines):
        return [line[len(indent) :] for line in lines]
    return list(lines)


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def read_hunk(opener: str, body: Sequence[str]) -> MarkedHunk:
    if any(map(opens_hunk, body)):
        raise RefusalError("hunk_malformed", f"A hunk has no REPLACE marker. {SHAPE}")
    lines = dedent(body, indent_of(opener))
    widths = {
        number: len(found[1])
        for number, line in enumerate(lines)
        if (found := _DIVIDER.fullmatch(line.strip()))
    }
    if not widths:
        raise RefusalError("hunk_malformed", f"A hunk has no `=======` line. {SHAPE}")
    usual = (7, opener.count("<"))
    dividers = [number for number, width in widths.items() if width in usual]
    return MarkedHunk(tuple(lines), tuple(dividers or widths))
