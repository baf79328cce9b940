"""Imports and tags that a change plainly lacks, written without a model."""

import re
import sys
from collections.abc import Sequence
from pathlib import PurePosixPath

from orchestrator.changes.markers import indent_of
from orchestrator.core.findings import Finding
from orchestrator.index.grammars import parse
from orchestrator.index.imports.addresses import address_of
from orchestrator.index.imports.references import HTML, JAVASCRIPT, PYTHON, references
from orchestrator.pipeline.work import Work

_QUOTED_NAME = re.compile(r"`<?([^`<>]+)>?`")
_MODULE_SYNTAX = re.compile(r"^(?:import|export)\b", re.M)


def name_in(finding: Finding) -> str:
    match = _QUOTED_NAME.search(finding.message)
    return match[1] if match else ""


def wire(work: Work, findings: Sequence[Finding]) -> list[str]:
    """Mend the findings that leave no choice, and say what was added."""
    said = []
    wants = (
        (f.code, f.path, f.related[0] if f.code == "unloaded_file" else name_in(f))
        for f in findings
        if f.code in ("undefined_name", "unloaded_file")
    )
    for code, path, other in dict.fromkeys(wants):
        user = other if code == "unloaded_file" else path
        added = _load(work, other, path) if code == "unloaded_file" else _import(work, path, other)
        said += [f"Added to {user}: {added.strip()}"] if added else []
    return said


def export(work: Work, path: str, name: str) -> str:
    """Have a package pass on a name of its module, if the request writes it as the package's.

    Returns the file that was changed.
    """
    folder = PurePosixPath(path).parent
    front = str(folder / "__init__.py")
    is_wanted = f"{folder.name}.{name}" in work.message and work.draft.tree.is_file(front)
    if not is_wanted or re.search(rf"\b{re.escape(name)}\b", work.draft.text(front)):
        return ""
    return _add_import(work, front, f"from {address_of(path, front)} import {name}") and front


def _load(work: Work, path: str, target: str) -> str:
    """Make a file load another, which is wanted for its effects."""
    address = address_of(target, path)
    if not path.endswith(HTML):
        return _add_import(work, path, f'import "{address}";')
    tag = f'<script type="module" src="{address.removeprefix("./")}"></script>'
    lines = work.draft.lines(path)
    for at, line in enumerate(lines):
        if at and line.strip().lower() == "</body>":
            return "" if work.draft.splice(path, at, at, [indent_of(lines[at - 1]) + tag]) else tag
    return ""


def _import(work: Work, path: str, name: str) -> str:
    """A name that one file defines or others take from one library, or a standard module."""
    homes, text = _homes_of(work, path, name), work.draft.text(path)
    if not homes and path.endswith(PYTHON) and name in sys.stdlib_module_names:
        return _add_import(work, path, f"import {name}") if f"{name}." in text else ""
    addresses = [address_of(home, path) for home in homes] or _libraries_with(work, path, name)
    if len(addresses) != 1 or (homes and path.endswith(PYTHON) and _reaches(work, homes[0], path)):
        return ""
    address = addresses[0]
    if path.endswith(PYTHON):
        existing = rf"(from {re.escape(address)} import [\w, ]*\w)()$"
        statement = f"from {address} import {name}"
    else:
        existing = rf"""(import \{{.*?[\w$])(,?\s*\}} from ["']{re.escape(address)}["'].*)"""
        statement = f'import {{ {name} }} from "{address}";'
    for at, line in enumerate(text.split("\n")):
        if match := re.match(existing, line):
            longer = f"{match[1]}, {name}{match[2]}"
            return "" if work.draft.splice(path, at, at + 1, [longer]) else statement
    return _add_import(work, path, statement)


def _homes_of(work: Work, path: str, name: str) -> list[str]:
    """The other files from which a name can be imported."""
    family = PYTHON if path.endswith(PYTHON) else JAVASCRIPT if path.endswith(JAVASCRIPT) else ()
    return [
        other
        for other in dict.fromkeys([*work.index.files_with_word(name), *work.draft.changes])
        if other != path and other.endswith(family)
        for symbol in work.draft.symbols(other)
        if symbol.name == name and symbol.parent is None
        if family == PYTHON or re.match("export (?!default)", symbol.signature)
    ]


def _libraries_with(work: Work, path: str, name: str) -> list[str]:
    """Those from which other files of the same language import a name."""
    family = PYTHON if path.endswith(PYTHON) else JAVASCRIPT if path.endswith(JAVASCRIPT) else ()
    users = (other for other in work.index.files_with_word(name) if other.endswith(family))
    found = (each for user in users for each in references(user, work.draft.text(user).encode()))
    sources = (each.specifier for each in found if each.name == name)
    return list(dict.fromkeys(source for source in sources if source[:1].isalpha()))


def _reaches(work: Work, start: str, goal: str) -> bool:
    seen, waiting = {start}, [start]
    while waiting and goal not in seen:
        fresh = set(work.index.imports_of(waiting.pop())) - seen
        seen |= fresh
        waiting += fresh
    return goal in seen


def _add_import(work: Work, path: str, statement: str) -> str:
    """After the imports at the top, or else after the docstring or the interpreter's line."""
    text = work.draft.text(path)
    if not (path.endswith(PYTHON) or _MODULE_SYNTAX.search(text)):
        return ""
    syntax, at = parse(path, text.encode()), int(text.startswith("#!"))
    for node in syntax.root_node.named_children if syntax else ():
        is_string = node.type == "expression_statement" and node.children[0].type == "string"
        if "import" in node.type or is_string:
            at = node.end_point.row + 1
        elif node.type not in ("comment", "hash_bang_line"):
            break
    return "" if work.draft.splice(path, at, at, [statement]) else statement
