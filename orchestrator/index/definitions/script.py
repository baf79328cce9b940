"""JavaScript's and TypeScript's definitions."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from orchestrator.index.definitions.walker import (
    Definition,
    Rules,
    children,
    declarators,
    field_text,
    named,
    nth,
    text,
)

_FUNCTIONS = ("arrow_function", "function_expression", "generator_function")
_LOOK_THROUGH = (
    "parenthesized_expression",
    "as_expression",
    "satisfies_expression",
    "unary_expression",
)
_TARGET = re.compile(r"(?:([\w$.]+?)(?:\.prototype)?\.)?([\w$]+)")
_NOT_OWNERS = (None, "module", "exports", "module.exports", "window", "globalThis", "this")


def _unwrap(node: Node | None) -> Node | None:
    while node and node.type in _LOOK_THROUGH:
        node = nth(node.named_children, 0)
    return node


def _inside(node: Node | None) -> list[Node]:
    """What a value holds: an object's entries, or the statements of a function or a callback."""
    pending, found = [node], []
    while pending:
        if not (node := _unwrap(pending.pop())):
            continue
        if node.type in ("object", "statement_block"):
            found += node.named_children
        elif node.type in _FUNCTIONS:
            pending.append(node.child_by_field_name("body"))
        elif node.type in ("call_expression", "new_expression"):
            pending += reversed(children(node.child_by_field_name("arguments")))
            pending.append(node.child_by_field_name("function"))
    return found


def _binding(kind: str, name: str, node: Node, value: Node | None) -> Definition:
    """A name with a value, which decides what kind of thing it is."""
    inner = _unwrap(value)
    if inner and inner.type in (*_FUNCTIONS, "class"):
        body = inner.child_by_field_name("body")
        if inner.type == "class":
            return Definition("class", name, node, body, children(body))
        return Definition("function", name, node, body, _inside(inner))
    members = _inside(inner)
    # As in `const save = debounce(() => { ... })`.
    if inner and inner.type == "call_expression" and _wraps_function(inner):
        kind = "function"
    return Definition(kind, name, node, value, members)


def _wraps_function(call: Node) -> bool:
    arguments = children(call.child_by_field_name("arguments"))
    callee = field_text(call, "function").removeprefix("React.")
    return bool(arguments) and arguments[0].type in _FUNCTIONS and callee.isidentifier()


def _variables(node: Node) -> Iterator[Definition]:
    kind = "constant" if field_text(node, "kind") == "const" else "variable"
    for declarator, others in declarators(node.named_children):
        name = declarator.child_by_field_name("name")
        value = declarator.child_by_field_name("value")
        is_import = (
            value and value.type == "call_expression" and field_text(value, "function") == "require"
        )
        if name and name.type == "identifier" and not is_import:
            found = _binding(kind, text(name), node, value)
            found.others = others
            yield found


def _method(node: Node) -> Iterator[Definition]:
    name = field_text(node, "name")
    body = node.child_by_field_name("body")
    kind = "constructor" if name == "constructor" else "method"
    if any(child.type in ("get", "set") for child in node.children):
        kind = "property"
    yield Definition(kind, name, node, body)
    if kind == "constructor":
        for statement in children(body):
            assignment = nth(statement.children, 0)
            if assignment and assignment.type == "assignment_expression":
                owner, _, field = field_text(assignment, "left").partition(".")
                if owner == "this" and field.isidentifier():
                    yield _binding(
                        "field", field, statement, assignment.child_by_field_name("right")
                    )


def _field(node: Node) -> Iterator[Definition]:
    name = field_text(node, "name") or field_text(node, "property")
    yield _binding("field", name, node, node.child_by_field_name("value"))


def _pair(node: Node) -> Iterator[Definition]:
    """Of an object's entries only functions count, at any depth: the rest is data."""
    name = field_text(node, "key").strip("\"'")
    found = _binding("impl", name, node, node.child_by_field_name("value"))
    if found.kind == "impl":
        found.name = ""
    yield found


def _statement(node: Node) -> Iterator[Definition]:
    expression = nth(node.named_children, 0)
    if expression is None:
        return
    if expression.type == "internal_module":
        yield from _namespace(expression)
    elif expression.type == "assignment_expression":
        yield from _assignment(node, expression)
    elif field_text(expression, "function").endswith("customElements.define"):
        yield from _element(node, children(expression.child_by_field_name("arguments")))
    else:
        yield _unnamed(node, expression)


def _element(statement: Node, arguments: list[Node]) -> Iterator[Definition]:
    if len(arguments) > 1 and arguments[0].type == "string":
        tag, members = text(arguments[0])[1:-1], children(arguments[1].child_by_field_name("body"))
        yield Definition("element", tag, statement, members=members, signature=f"<{tag}>")


def _assignment(statement: Node, assignment: Node) -> Iterator[Definition]:
    value = assignment.child_by_field_name("right")
    if not value or not (target := _TARGET.fullmatch(field_text(assignment, "left"))):
        return
    owner, name = target.groups()
    if name == "exports":
        name = field_text(value, "name")
    found = _binding("variable", name, statement, value)
    if found.kind != "variable" or owner in ("exports", "module.exports"):
        found.owner = None if owner in _NOT_OWNERS else owner
        yield found
    else:
        yield _unnamed(statement, value)


def _unnamed(node: Node, value: Node) -> Definition:
    """A callback or a module's wrapper: only the functions in it are symbols."""
    return Definition("function", "", node, members=_inside(value))


def _default_export(node: Node) -> Iterator[Definition]:
    if node.parent and node.parent.type == "export_statement":
        found = _binding("variable", field_text(node, "name") or "default", node, node)
        yield _unnamed(node, node) if found.kind == "variable" else found


def _enum(node: Node) -> Iterator[Definition]:
    name, body = field_text(node, "name"), node.child_by_field_name("body")
    yield Definition("enum", name, node, body)
    for member in children(body):
        if member.type != "comment":
            label = field_text(member, "name") or text(member)
            yield Definition("constant", label, member, owner=name, signature=label)


def _namespace(node: Node) -> Iterator[Definition]:
    members = children(node.child_by_field_name("body"))
    yield Definition("namespace", field_text(node, "name").strip("\"'"), node, members=members)


RULES = Rules(
    {
        "function_declaration": named("function", members=True),
        "generator_function_declaration": named("function", members=True),
        "function_signature": named("function"),
        "class_declaration": named("class", members=True),
        "abstract_class_declaration": named("class", members=True),
        "interface_declaration": named("interface", members=True),
        "type_alias_declaration": named("type", members=True, body="value"),
        "enum_declaration": _enum,
        "internal_module": _namespace,
        "module": _namespace,
        "lexical_declaration": _variables,
        "variable_declaration": _variables,
        "method_definition": _method,
        "method_signature": _method,
        "abstract_method_signature": _method,
        "field_definition": _field,
        "public_field_definition": _field,
        "property_signature": named("property"),
        "pair": _pair,
        "expression_statement": _statement,
        **dict.fromkeys((*_FUNCTIONS, "class", "object", "call_expression"), _default_export),
    },
    wrappers=frozenset({"export_statement", "ambient_declaration"}),
    prefixes=frozenset({"decorator"}),
)
