"""Python's definitions."""

from collections.abc import Iterator

from tree_sitter import Node

from orchestrator.index.definitions.walker import (
    Definition,
    Rules,
    children,
    field_text,
    nth,
    text,
)

_PROPERTY_DECORATORS = ("property", ".setter", ".getter", ".deleter")


def _function(node: Node) -> Iterator[Definition]:
    name = field_text(node, "name")
    body = node.child_by_field_name("body")
    before = node.prev_named_sibling
    is_property = (
        before and before.type == "decorator" and text(before).endswith(_PROPERTY_DECORATORS)
    )
    yield Definition("property" if is_property else "function", name, node, _colon(node))
    if name == "__init__":
        for statement in children(body):
            for target, assignment in _assignments(statement):
                if target.type == "attribute" and field_text(target, "object") == "self":
                    yield _value("field", field_text(target, "attribute"), assignment)


def _class(node: Node) -> Iterator[Definition]:
    members = children(node.child_by_field_name("body"))
    yield Definition("class", field_text(node, "name"), node, _colon(node), members)


def _colon(node: Node) -> Node | None:
    """Comments after it come before the body, and are no part of a signature."""
    return next((child for child in node.children if child.type == ":"), None)


def _statement(node: Node) -> Iterator[Definition]:
    for target, assignment in _assignments(node):
        if target.type == "identifier":
            name = text(target)
            yield _value("constant" if name.isupper() else "variable", name, assignment)


def _assignments(statement: Node) -> Iterator[tuple[Node, Node]]:
    node = nth(statement.children, 0) if statement.type == "expression_statement" else None
    if node and node.type == "assignment" and (left := node.child_by_field_name("left")):
        for target in left.named_children if left.type == "pattern_list" else (left,):
            yield target, node


def _value(kind: str, name: str, assignment: Node) -> Definition:
    return Definition(kind, name, assignment, assignment.child_by_field_name("right"))


def _alias(node: Node) -> Iterator[Definition]:
    yield _value("type", field_text(node, "left").partition("[")[0], node)


RULES = Rules(
    {
        "function_definition": _function,
        "class_definition": _class,
        "expression_statement": _statement,
        "type_alias_statement": _alias,
    },
    containers=frozenset(
        {"block", "if_statement", "elif_clause", "else_clause", "try_statement", "except_clause"}
    ),
    wrappers=frozenset({"decorated_definition"}),
)
