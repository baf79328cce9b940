"""Finds a field that a small model made up for records whose making it has not seen."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from orchestrator.core.findings import Finding
from orchestrator.index.grammars import parse
from orchestrator.index.imports.references import JAVASCRIPT
from orchestrator.pipeline.snapshot import text_of
from orchestrator.pipeline.work import Work

MOST_FIELDS = 12
_CALLBACK = re.compile(r"\.(?:sort|toSorted|map|filter|find|some|every|reduce)\(\(?([\w, ]+)\)? =>")
_OF_THE_PAGE = re.compile(r"querySelectorAll|getElements|\.children|\.elements|\.files")


def invented_fields(work: Work) -> Iterator[Finding]:
    """Warnings, each of which draws one more step. Such code runs, and does nothing."""
    for path in (path for path in work.draft.changes if path.endswith(JAVASCRIPT)):
        text = text_of(work.draft.tree, path)
        if _OF_THE_PAGE.search(text):
            continue
        records = {name.strip() for names in _CALLBACK.findall(text) for name in names.split(",")}
        for use in re.finditer(r"\b(\w+)\.(\w+)\b(?!\(| =[^=])", text):
            is_new = use[1] in records and use[2] not in f"length size {work.message}"
            if is_new and not _is_made(work, use[2]) and (fields := _fields_known_to(work, path)):
                message = f"There is no field `{use[2]}`, only: {', '.join(fields)}."
                line = text.count("\n", 0, use.start()) + 1
                yield Finding(path, line, "unknown_field", message, "warning")
                break


def _is_made(work: Work, name: str) -> bool:
    drafts = (text_of(work.draft.tree, path) for path in work.draft.changes)
    making = re.compile(rf"(?<![\w.]){name}\b|\.{name} =[^=]")
    return bool(work.index.files_with_word(name)) or any(map(making.search, drafts))


def _fields_known_to(work: Work, path: str) -> list[str]:
    """The keys of the objects that the file and its imports write out."""
    keys: list[str] = []
    for other in (path, *work.index.imports_of(path)):
        syntax = parse(other, work.draft.tree.read(other) or b"")
        keys += _keys_under(syntax.root_node) if syntax else ()
    return list(dict.fromkeys(keys))[:MOST_FIELDS]


def _keys_under(root: Node) -> Iterator[str]:
    waiting = [root]
    while waiting:
        node = waiting.pop()
        key = node.child_by_field_name("key") if node.type == "pair" else node
        if key and key.text and node.type in ("pair", "shorthand_property_identifier"):
            yield key.text.decode(errors="replace")
        waiting += reversed(node.named_children)
