"""Small steps through a tree-sitter tree."""

import re
from collections.abc import Collection, Iterator

from tree_sitter import Node


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def field_text(node: Node, field: str) -> str:
    return text_of(node.child_by_field_name(field))


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def ancestors(node: Node) -> Iterator[Node]:
    while node.parent is not None:
        node = node.parent
        yield node


def descendants(node: Node, *, stop_at: Collection[str] = ()) -> Iterator[Node]:
    """Named nodes in source order, without the insides of the types in `stop_at`."""
    pending = [node]
    while pending:
        node = pending.pop()
        yield node
        if node.type not in stop_at:
            pending.extend(reversed(node.named_children))


def tokens(root: Node, source: bytes, pattern: re.Pattern[bytes]) -> Iterator[tuple[Node, Node]]:
    """Each token that the pattern matches whole, and its parent. Far faster than a walk."""
    for match in pattern.finditer(source):
        node = root.descendant_for_byte_range(*match.span())
        if node and node.byte_range == match.span() and (parent := node.parent):
            yield node, parent
