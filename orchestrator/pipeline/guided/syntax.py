"""A file's syntax tree, as a flat list."""

from collections.abc import Iterator

from tree_sitter import Node

from orchestrator.index.grammars import parse


def nodes_in(path: str, source: str) -> list[Node]:
    """In the order of the text. Empty for a language with no grammar."""
    syntax = parse(path, source.encode())
    return list(within(syntax.root_node)) if syntax else []


def within(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        yield (node := pending.pop())
        pending += reversed(node.children)


def source_of(node: Node | None) -> str:
    return (node.text or b"").decode() if node else ""


def with_replaced(line: str, first: Node, last: Node, text: str) -> str:
    """A node's columns count bytes."""
    old = line.encode()
    return old[: first.start_point.column].decode() + text + old[last.end_point.column :].decode()


def has_error(path: str, source: str) -> bool:
    syntax = parse(path, source.encode())
    return bool(syntax and syntax.root_node.has_error)
