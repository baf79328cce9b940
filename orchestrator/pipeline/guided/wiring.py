"""Imports and tags that a change plainly lacks, written without a model."""

import posixpath
import re
from collections.abc import Sequence

from orchestrator.index.imports.references import HTML, JAVASCRIPT, PYTHON
from orchestrator.pipeline.guided.parts import end_of_block, indentation, parts_of
from orchestrator.pipeline.guided.steps import Splice

_IMPORT = re.compile(r"import\b(?!\s*[(.])|from \S+ import\b")
_MODULE_SYNTAX = re.compile(r"(?:import|export)\b")


def loading(path: str, lines: Sequence[str], target: str) -> Splice | None:
    """Make the file at `path` load `target`, which is wanted for its effects."""
    address = relative_address(path, target)
    if path.endswith(JAVASCRIPT) and target.endswith(JAVASCRIPT) and _is_module(lines):
        return _after_imports(path, lines, f'import "{address}";')
    if not path.endswith(HTML):
        return None
    address = address.removeprefix("./")
    if target.endswith(".css"):
        return _before_tag(path, lines, "</head>", f'<link rel="stylesheet" href="{address}">')
    return _before_tag(path, lines, "</body>", f'<script type="module" src="{address}"></script>')


def importing(path: str, lines: Sequence[str], name: str, source: str) -> Splice | None:
    """Import `name` from the project's file `source`."""
    if path.endswith(PYTHON) and source.endswith(PYTHON):
        dotted = module_name(source)
        stem = re.escape(dotted.rpartition(".")[2])
        existing = rf"(from (?:{re.escape(dotted)}|\.+{stem}) import [\w, ]*\w)()$"
        statement = f"from {dotted} import {name}"
    elif path.endswith(JAVASCRIPT) and source.endswith(JAVASCRIPT) and _is_module(lines):
        address = relative_address(path, source)
        stem = re.escape(address.rpartition(".")[0])
        existing = rf"""(import \{{.*?[\w$])(,?\s*\}} from ["']{stem}(?:\.\w+)?["'].*)"""
        written = address.rpartition(".")[0] if source.endswith((".ts", ".tsx")) else address
        statement = f'import {{ {name} }} from "{written}";'
    else:
        return None
    for at, line in enumerate(lines):
        if match := re.match(existing, line):
            return Splice(path, at, at + 1, f"{match[1]}, {name}{match[2]}")
    return _after_imports(path, lines, statement)


def placing(path: str, lines: Sequence[str], tag: str, end: str) -> Splice | None:
    """Put an element at the top of a page's body, or at the bottom but above its scripts."""
    body = next((part for part in parts_of(lines) if part.label.startswith("<body")), None)
    if body is None or body.end - body.start < 3:
        return None
    at = body.start + 1 if end == "top" else body.end - 1
    for part in reversed(parts_of(lines)):
        is_last = at > body.start + 1 and not "".join(lines[part.end : at]).strip()
        if part.label.startswith("<script") and part.end <= at and is_last:
            at = part.start
    return Splice(path, at, at, f"{indentation(lines[body.start + 1])}<{tag}></{tag}>")


def importing_standard(path: str, lines: Sequence[str], module: str) -> Splice:
    return _after_imports(path, lines, f"import {module}")


def module_name(path: str) -> str:
    return path.removeprefix("src/").rpartition(".")[0].removesuffix("/__init__").replace("/", ".")


def _is_module(lines: Sequence[str]) -> bool:
    return any(_MODULE_SYNTAX.match(line) for line in lines)


def relative_address(path: str, target: str) -> str:
    address = posixpath.relpath(f"/{target}", posixpath.dirname(f"/{path}"))
    return address if address.startswith("../") else f"./{address}"


def _after_imports(path: str, lines: Sequence[str], statement: str) -> Splice:
    """After the imports at the top, or else after the opening comments and docstring."""
    at = place = 0
    while at < len(lines):
        line = lines[at]
        is_preamble = line.startswith(("#", '"""', '"use ', "'use ")) or _IMPORT.match(line)
        if line.strip() and not is_preamble and not line.startswith(("//", "/*")):
            break
        at = end_of_block(lines, at)[0] if line.strip() else at + 1
        place = at if is_preamble else place
    return Splice(path, place, place, statement)


def _before_tag(path: str, lines: Sequence[str], closing: str, element: str) -> Splice | None:
    for at, line in enumerate(lines):
        if at and line.strip().lower() == closing:
            return Splice(path, at, at, indentation(lines[at - 1]) + element)
    return None
