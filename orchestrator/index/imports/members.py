"""The members that a file takes from a module that it imported whole, as in `prices.total`."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from orchestrator.index.imports.nodes import ancestors, field_text, line_of, tokens
from orchestrator.index.imports.python import is_guarded
from orchestrator.index.imports.reference import Reference

_MEMBER_FIELDS = {
    "attribute": "attribute",
    "member_expression": "property",
    "nested_type_identifier": "name",
}
_FUNCTIONS = {
    "function_definition",
    "lambda",
    "function_declaration",
    "function_expression",
    "arrow_function",
    "method_definition",
}
_NOT_USES = {"dotted_name", "aliased_import", "namespace_import", "string", "relative_import"}


def members_used(root: Node, source: bytes, module: Reference) -> Iterator[tuple[str, int]]:
    """Each member's name and line, wherever the alias surely still means the module."""
    pattern = re.compile(re.escape(module.alias.encode()))
    uses: list[tuple[str, Node]] = []
    assigned: set[str] = set()
    unclear: set[Node] = set()
    for token, parent in tokens(root, source, pattern):
        if token.type not in ("identifier", "attribute", "shorthand_property_identifier_pattern"):
            continue
        if parent.type in _MEMBER_FIELDS:
            if parent.children[0] == token:
                name = field_text(parent, _MEMBER_FIELDS[parent.type])
                uses.append((name, parent))
                assigned.update([name] if _is_assigned(parent) else [])
        elif not _is_import(token, parent, module):
            # Passed around, tested or bound anew: the name may mean something else here.
            unclear.add(next((n for n in ancestors(token) if n.type in _FUNCTIONS), root))
    for name, node in uses:
        if name not in assigned and unclear.isdisjoint(ancestors(node)) and not _is_tried(node):
            yield name, line_of(node)


def _is_import(token: Node, parent: Node, module: Reference) -> bool:
    is_keyword = parent.type == "keyword_argument" and parent.children[0] == token
    return is_keyword or parent.type in _NOT_USES or line_of(token) == module.line


def _is_assigned(member: Node) -> bool:
    outer = member.parent
    return bool(outer and outer.type.startswith("assignment") and outer.children[0] == member)


def _is_tried(member: Node) -> bool:
    if member.type == "attribute":
        return is_guarded(member, "AttributeError")
    # In JavaScript a missing member is undefined, which a test may well expect.
    tests = ("unary_expression", "parenthesized_expression")
    outer = member.parent
    return bool(
        outer and (outer.type in tests or field_text(outer, "operator") in ("||", "??", "&&"))
    )
