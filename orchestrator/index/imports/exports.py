"""The names that a file offers to others."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tree_sitter import Node

from orchestrator.index.imports.nodes import descendants, field_text, text_of, tokens

_PYTHON_DYNAMIC = re.compile(rb"\b(globals|locals|vars)\(\)|sys\.modules\[|\bexec\(|global_enum")
_PYTHON_GLOBAL = re.compile(rb"global")
_PYTHON_BINDERS = {
    "function_definition": "name",
    "class_definition": "name",
    "named_expression": "name",
    "assignment": "left",
    "for_statement": "left",
    "type_alias_statement": "left",
    "as_pattern": "alias",
}
_EXPORTS = re.compile(rb"exports")
_PLAIN_MEMBERS = {"pair": "key", "method_definition": "name"}
_ON_GLOBAL_OBJECT = re.compile(
    r"""\b(?:window|globalThis|self|global|root)(?:\.|\[['"])([\w$]+)(?:['"]\])?\s*(?:\|\||\?\?)?=(?!=)"""
)


@dataclass(frozen=True, slots=True)
class Exports:
    """Leaves out what star imports and star exports bring in."""

    names: frozenset[str] = frozenset()
    open: bool = False
    """There may be more names than can be read from the source."""


def python_exports(root: Node, source: bytes) -> Exports:
    names: set[str] = set()
    for node in descendants(root, stop_at=("function_definition", "class_definition")):
        names.update(_python_bindings(node))
    for _, statement in tokens(root, source, _PYTHON_GLOBAL):
        names.update(map(text_of, statement.named_children))
    dynamic = "__getattr__" in names or bool(_PYTHON_DYNAMIC.search(source))
    return Exports(frozenset(names), dynamic or root.has_error)


def _python_bindings(node: Node) -> Iterator[str]:
    if node.type in ("import_statement", "import_from_statement"):
        for name in node.children_by_field_name("name"):
            yield field_text(name, "alias") or text_of(name).partition(".")[0]
    elif node.type in _PYTHON_BINDERS:
        target = node.child_by_field_name(_PYTHON_BINDERS[node.type])
        parts = descendants(target, stop_at=("attribute", "subscript")) if target else ()
        yield from (text_of(part) for part in parts if part.type == "identifier")


def javascript_exports(root: Node, source: bytes) -> Exports:
    statements = [node for node in root.named_children if node.type == "export_statement"]
    names = [name for statement in statements for name in _exported(statement)]
    if not statements:
        for token, parent in tokens(root, source, _EXPORTS):
            is_property = token.type == "property_identifier"
            names += ["default", *_assigned(parent if is_property else token)]
    unreadable = None in names or root.has_error or b"@typedef" in source
    return Exports(frozenset(filter(None, names)), unreadable)


def _exported(statement: Node) -> Iterator[str | None]:
    """None stands for names that cannot be read."""
    keywords = {child.type for child in statement.children}
    declaration = statement.child_by_field_name("declaration")
    if "default" in keywords:
        yield "default"
    elif "=" in keywords:
        yield None
    elif declaration:
        yield from _declared(declaration)
    else:
        for node in descendants(statement):
            if node.type == "export_specifier":
                yield (field_text(node, "alias") or field_text(node, "name")).strip("'\"")
            elif node.type == "namespace_export":
                yield text_of(node.named_children[-1]).strip("'\"")


def _declared(node: Node) -> Iterator[str]:
    if name := node.child_by_field_name("name"):
        kinds = ("identifier", "type_identifier", "shorthand_property_identifier_pattern")
        yield from (text_of(part) for part in descendants(name) if part.type in kinds)
    elif node.type == "import_alias":
        yield text_of(node.named_children[0])
    elif node.type.endswith("declaration"):
        yield from (name for child in node.named_children for name in _declared(child))


def _assigned(exports: Node) -> Iterator[str | None]:
    """What one mention of CommonJS `exports` or `module.exports` adds."""
    outer = exports.parent
    if outer and outer.type == "member_expression":
        yield field_text(outer, "property")
        return
    is_statement = outer and outer.parent and outer.parent.type == "expression_statement"
    value = outer.child_by_field_name("right") if outer and is_statement else None
    if not value or value.type != "object":
        yield None
        return
    for member in value.named_children:
        if member.type == "shorthand_property_identifier":
            yield text_of(member)
        elif not member.is_extra:
            key = field_text(member, _PLAIN_MEMBERS.get(member.type, "name")).strip("'\"")
            yield key if key and key[0] != "[" else None


def script_globals(root: Node) -> set[str]:
    """What a classic script shares with the other scripts of its page."""
    names = {
        name for node in root.named_children if _is_declaration(node) for name in _declared(node)
    }
    scopes = ("function_declaration", "function_expression", "arrow_function", "class_body")
    for node in descendants(root, stop_at=scopes):
        if node.type in ("variable_declaration", "function_declaration"):
            names.update(_declared(node))
        elif node.type == "assignment_expression" and field_text(node, "left").isidentifier():
            names.add(field_text(node, "left"))
    return names


def _is_declaration(node: Node) -> bool:
    return node.type.endswith("declaration")


def published_globals(text: str) -> set[str]:
    """What any script, a module too, puts on the global object."""
    return set(_ON_GLOBAL_OBJECT.findall(text))
