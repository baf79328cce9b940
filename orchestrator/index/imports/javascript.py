"""What a JavaScript or TypeScript file loads."""

import re
from collections.abc import Iterator
from dataclasses import replace

from tree_sitter import Node

from orchestrator.index.imports.nodes import (
    ancestors,
    descendants,
    field_text,
    line_of,
    text_of,
    tokens,
)
from orchestrator.index.imports.reference import Kind, Reference

_KEYWORDS = re.compile(rb"importScripts|import|export|require|Worker|SharedWorker|URL")
_GUARDS = {"try_statement", "if_statement", "ternary_expression", "ambient_declaration"}
_CALLS: dict[str, Kind] = {
    "import": "import",
    "require": "require",
    "importScripts": "script",
    "Worker": "asset",
    "SharedWorker": "asset",
    "URL": "asset",
}


def javascript_references(root: Node, source: bytes) -> Iterator[Reference]:
    for keyword, parent in tokens(root, source, _KEYWORDS):
        if parent.type in ("import_statement", "export_statement"):
            yield from _statement(parent)
        elif parent.type == "import_require_clause":
            yield Reference("require", _unquoted(parent, "source"), line_of(parent))
        else:
            # The grammar wraps the keyword of a dynamic import in a node of its own.
            call = parent.parent if parent.type == "import" else parent
            if call and call.type in ("call_expression", "new_expression"):
                yield from _call(text_of(keyword), call)


def _unquoted(node: Node, field: str) -> str:
    return field_text(node, field).strip("'\"")


def _statement(statement: Node) -> Iterator[Reference]:
    specifier = _unquoted(statement, "source")
    if not specifier:
        return
    nested = statement.parent is not None and statement.parent.type != "program"
    whole = Reference("import", specifier, line_of(statement), optional=nested)
    if any(child.type == "*" for child in statement.children):
        yield replace(whole, name="*")
    else:
        yield from list(_clauses(statement, whole)) or [whole]


def _clauses(statement: Node, whole: Reference) -> Iterator[Reference]:
    for node in descendants(statement):
        if node.type in ("import_specifier", "export_specifier"):
            yield replace(whole, name=_unquoted(node, "name"), line=line_of(node))
        elif node.type == "namespace_import":
            yield replace(whole, alias=text_of(node.named_children[-1]))
        elif node.type == "import_clause" and node.children[0].type == "identifier":
            yield replace(whole, name="default")


def _call(callee: str, call: Node) -> Iterator[Reference]:
    listed = call.child_by_field_name("arguments")
    arguments = [node for node in listed.named_children if not node.is_extra] if listed else []
    if callee not in _CALLS or not arguments or arguments[0].type != "string":
        return
    if callee == "URL" and text_of(arguments[-1]) != "import.meta.url":
        return
    if callee == "require" and any(map(_rebinds_require, ancestors(call))):
        return
    holder = call.parent
    if holder and holder.type == "await_expression":
        holder = holder.parent
    elif callee == "import":
        holder = None  # The value is a promise, not the module.
    guarded = any(_guards(node) for node in ancestors(call))
    whole = Reference(_CALLS[callee], text_of(arguments[0])[1:-1], line_of(call), optional=guarded)
    declares = holder and holder.type == "variable_declarator" and callee in ("import", "require")
    yield from _bindings(holder.child_by_field_name("name") if holder and declares else None, whole)


def _rebinds_require(node: Node) -> bool:
    """A bundle hands each of its modules a `require` that looks inside the bundle."""
    parameters = node.child_by_field_name("parameters")
    return parameters is not None and "require" in map(text_of, parameters.named_children)


def _guards(node: Node) -> bool:
    return node.type in _GUARDS or (
        node.type == "member_expression" and field_text(node, "property") == "catch"
    )


def _bindings(pattern: Node | None, whole: Reference) -> Iterator[Reference]:
    yield replace(whole, alias=text_of(pattern) if pattern and pattern.type == "identifier" else "")
    for part in pattern.named_children if pattern else ():
        if part.type == "shorthand_property_identifier_pattern":
            yield replace(whole, name=text_of(part))
        elif part.type == "pair_pattern" and field_text(part, "key").isidentifier():
            yield replace(whole, name=field_text(part, "key"))
