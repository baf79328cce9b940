"""The code in a project's files, scripts inside HTML included, put through the linters."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from posixpath import basename, splitext

from orchestrator.checks.comparison import Comparison
from orchestrator.checks.linters import Problem, Unit, lint
from orchestrator.checks.side import Side
from orchestrator.index.imports.markup import TEMPLATE_TAG
from orchestrator.index.imports.references import HTML, JAVASCRIPT, PYTHON, TYPESCRIPT
from orchestrator.index.roles import Role, role_of

Linted = dict[tuple[Side, str], list[Problem]]

_INLINE_NAMES = {"script": "code.cjs", "module": "code.mjs", "typescript": "code.ts"}
# oxlint takes a bare name here for a possible type, and checks it only inside brackets.
_BARE_DEFAULT = re.compile(r"^(export default )([\w$]+)(?=;|\s*\Z)", re.MULTILINE)
_TEST_SETUP = re.compile(r"(?i)(^|[/._-])(setup)?(tests?|specs?|jest|vitest|mocha)[._-][^/]*$")


def lint_files(change: Comparison, paths: Iterable[str]) -> Linted:
    """Lints both sides of each file in one go."""
    files = [(change.new, path) for path in paths]
    files += [(change.old, origin) for _, path in files if (origin := change.origin(path))]
    linted: Linted = {file: [] for file in files}
    parts = [(file, line, unit) for file in linted for line, unit in _units(*file)]
    reports = lint([unit for _, _, unit in parts]) if parts else []
    for (file, line, _), problems in zip(parts, reports, strict=True):
        linted[file] += [replace(problem, line=problem.line + line - 1) for problem in problems]
    return linted


def _units(side: Side, path: str) -> Iterator[tuple[int, Unit]]:
    """Each piece of code in a file, with the line that it starts on."""
    suffix = splitext(path)[1]
    if suffix in PYTHON:
        stem = "__init__" if basename(path).startswith("__init__.") else "code"
        yield 1, Unit(stem + (".pyi" if suffix == ".pyi" else ".py"), side.text(path))
    elif suffix in JAVASCRIPT:
        is_test = role_of(path) is Role.TEST or _TEST_SETUP.search(path)
        part = ".d" if ".d." in basename(path) else ".test" if is_test else ""
        text = side.text(path)
        if suffix not in TYPESCRIPT:
            text = _BARE_DEFAULT.sub(r"\1(\2)", text)
        yield 1, Unit(f"code{part}{suffix}", text)
    elif suffix in HTML:
        for inline in side.markup(path).inline:
            if inline.language in _INLINE_NAMES and not TEMPLATE_TAG.search(inline.text):
                yield inline.line, Unit(_INLINE_NAMES[inline.language], inline.text)
