"""The syntax check: every written file still parses, and holds no scraps of the reply."""

import re
from collections.abc import Iterator

from orchestrator.checks.comparison import Comparison
from orchestrator.checks.formats import format_problems, has_json_comments
from orchestrator.checks.linters import Problem
from orchestrator.checks.outcome import severity
from orchestrator.checks.scripts import Linted
from orchestrator.checks.side import Side
from orchestrator.core.findings import Finding
from orchestrator.index.imports.markup import TEMPLATE_TAG
from orchestrator.index.imports.references import HTML, JAVASCRIPT, PYTHON

PROSE = (".md", ".mdx", ".markdown", ".mdc", ".rst", ".txt", ".adoc", ".diff", ".patch", ".snap")
_SHOWN = 3
_SCRAP = re.compile(r"^(?:(?P<fence>`{3,}[\w+#-]*)|<{5,9} \w.*|>{5,9} \w.*)[ \t\r]*$", re.MULTILINE)
_TEMPLATE_LINE = re.compile(r"\{%|<%|<\?php|(?<![=$])\{\{[^{}:]*\}\}|\{\{-")
_TEMPLATE_FOLDER = re.compile(r"(^|/)_?templates?/|\{\{")
_BROKEN_ON_PURPOSE = re.compile(
    r"(fixtures?|testdata|tests?)/.*(invalid|broken|malformed|bad|error)"
)


def check_syntax(change: Comparison, linted: Linted) -> Iterator[Finding]:
    for path in change.written:
        origin = change.origin(path) or ""
        comments = bool(origin and has_json_comments(change.old, origin))
        problems = _problems(change.new, path, linted, comments)
        old = _problems(change.old, origin, linted, comments) if origin and problems else []
        known = {(p.message, change.old.line(origin, p.line)) for p in old}
        fresh = [p for p in problems if (p.message, change.new.line(path, p.line)) not in known]
        for problem in fresh[:_SHOWN]:
            # A parser stops at its first error, so one on an old line may have been hidden.
            hidden = old and change.new.line(path, problem.line) in change.old.lines(origin)
            unsure = hidden or _is_not_plain_code(change.new, path, problem.line)
            message = f"{problem.message.rstrip('.')}: fix this syntax error."
            yield Finding(path, problem.line, "syntax", message, severity(sure=not unsure))


def _problems(side: Side, path: str, linted: Linted, had_comments: bool) -> list[Problem]:
    return list(_scraps(side, path)) or [
        *(problem for problem in linted.get((side, path), []) if problem.kind == "syntax"),
        *format_problems(side, path, had_comments=had_comments),
    ]


def _scraps(side: Side, path: str) -> Iterator[Problem]:
    """Fences and hunk markers. Most formats have no parser here, and JavaScript allows fences."""
    text = side.text(path)
    for match in () if path.endswith(PROSE) else _SCRAP.finditer(text):
        line = text.count("\n", 0, match.start()) + 1
        if path.endswith(JAVASCRIPT + PYTHON):
            token = side.first_token(path, line)
            is_scrap = not side.is_quoted(path, line) and not (token and token.type == "comment")
        elif match["fence"]:
            unpaired = text.count("```") % 2 and not text[match.end() :].strip()
            is_scrap = bool(unpaired) or not text[: match.start()].strip()
        else:
            is_scrap = not side.is_quoted(path, line)
        if is_scrap:
            yield Problem(line, f"The line {match[0].strip()} belongs to the reply, not the file")


def _is_not_plain_code(side: Side, path: str, line: int) -> bool:
    """Whether the file is a template for code, or a test's sample of bad input."""
    if _BROKEN_ON_PURPOSE.search(path) and "test_" not in path and ".test." not in path:
        return True
    if path.endswith(HTML):
        return False
    if _TEMPLATE_FOLDER.search(path) and TEMPLATE_TAG.search(side.text(path)):
        return True
    if path.endswith(JAVASCRIPT + PYTHON):
        return side.line(path, line).startswith(("{%", "<%"))
    own_lines = any(text.startswith(("{{", "{%", "<%")) for text in side.lines(path))
    unquoted = re.sub(r'"[^"]*"', "", side.line(path, line))
    return own_lines or bool(_TEMPLATE_LINE.search(unquoted))
