"""Mends a slip that small models often make: `total = total(items)`, which can never run."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from orchestrator.index.grammars import parse
from orchestrator.index.imports.references import JAVASCRIPT, PYTHON

_SHADOWING = re.compile(r"\s+(?:const |let |var )?(\w+) = .*(?<![\w.])\1\(")


def unshadowed(path: str, function: Sequence[str]) -> list[str]:
    """The function's lines, with each such variable renamed and the calls left alone."""
    names = {match[1].encode() for line in function[1:] if (match := _SHADOWING.match(line))}
    is_python = path.endswith(PYTHON)
    # A method parses only inside a class.
    is_method = not is_python and bool(re.match(r"\s+(?:\w+ )*#?\w+\(", function[0]))
    before, after = (b"class A {\n", b"\n}") if is_method else (b"", b"")
    source = before + "\n".join(function).encode(errors="replace") + after
    syntax = parse(path, source) if names and path.endswith(JAVASCRIPT + PYTHON) else None
    if syntax is None or syntax.root_node.has_error:
        return list(function)
    for node in reversed(list(_variables(syntax.root_node, names))):
        suffix = b"_value" if is_python else b"Value"
        source = source[: node.end_byte] + suffix + source[node.end_byte :]
    return source.removeprefix(before).removesuffix(after).decode().split("\n")


def _variables(parent: Node, names: set[bytes]) -> Iterator[Node]:
    others = [parent.child_by_field_name(field) for field in ("function", "attribute")]
    if parent.type != "variable_declarator":
        others.append(parent.child_by_field_name("name"))
    for node in parent.named_children:
        if node.type == "identifier" and node.text in names and node not in others:
            yield node
        yield from _variables(node, names)
