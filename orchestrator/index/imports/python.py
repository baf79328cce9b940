"""What a Python file imports."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from orchestrator.index.imports.nodes import ancestors, field_text, line_of, text_of, tokens
from orchestrator.index.imports.reference import Reference

_KEYWORD = re.compile(rb"import")
_IMPORT_ERRORS = r"ImportError|ModuleNotFoundError|\b(Base)?Exception\b|^except$"
_CONDITION = re.compile(
    r"TYPE_CHECKING|version|platform|os\.name|find_spec|hasattr|PY\d|__package__"
)


def python_references(root: Node, source: bytes) -> Iterator[Reference]:
    for _, statement in tokens(root, source, _KEYWORD):
        if statement.type in ("import_statement", "import_from_statement"):
            yield from _statement(statement)


def is_guarded(node: Node, errors: str) -> bool:
    """Whether the code around a node runs only at times, or handles one of these errors."""
    return any(_guards(outer, errors) for outer in ancestors(node))


def _guards(node: Node, errors: str) -> bool:
    if node.type == "if_statement":
        return bool(_CONDITION.search(field_text(node, "condition")))
    if node.type == "with_statement":
        return bool(re.search(errors, text_of(node.named_children[0])))
    if node.type == "try_statement":
        handlers = [child for child in node.named_children if child.type == "except_clause"]
        caught = [text_of(handler).partition(":")[0].strip() for handler in handlers]
        return any(re.search(errors, text) for text in caught)
    return False


def _statement(statement: Node) -> Iterator[Reference]:
    module = "".join(field_text(statement, "module_name").split())
    optional = is_guarded(statement, _IMPORT_ERRORS)
    if any(child.type == "wildcard_import" for child in statement.children):
        yield Reference("python", module, line_of(statement), "*", optional=optional)
    for node in statement.children_by_field_name("name"):
        name = field_text(node, "name") or text_of(node)
        alias = field_text(node, "alias") or name
        specifier, taken = (module, name) if module else (name, "")
        yield Reference("python", specifier, line_of(node), taken, alias, optional)
