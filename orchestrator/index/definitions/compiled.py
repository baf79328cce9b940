"""The definitions of C#, Java, Go, Rust, C and C++."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from orchestrator.index.definitions.walker import (
    Definition,
    Rule,
    Rules,
    children,
    declarators,
    field_text,
    named,
    nth,
    text,
)

_TYPE_ARGUMENTS = re.compile(r"<.*>|\[.*\]", re.DOTALL)
_CONDITIONALS = frozenset({"preproc_if", "preproc_ifdef", "preproc_elif", "preproc_else"})


def _plain(type_name: str) -> str:
    """`*Stack[T]` as `Stack`, and `a::B<T>` as `a.B`."""
    return _TYPE_ARGUMENTS.sub("", type_name).lstrip("*& ").replace("::", ".")


def _namespace(node: Node) -> Iterator[Definition]:
    members = children(node.child_by_field_name("body"))
    yield Definition("namespace", _plain(field_text(node, "name")), node, members=members)


def _package(node: Node) -> Iterator[Definition]:
    """A namespace for the rest of the file."""
    for name in node.named_children:
        if name.type.endswith(("identifier", "name")):
            yield Definition("namespace", text(name), node)
    # Some releases of the C# grammar put the rest of the file inside this node.
    yield Definition("namespace", "", node, members=node.named_children)


def _variables(kind: str) -> Rule:
    """As in `int width = 1, height = 2;`. C# nests them one level deeper than Java."""

    def rule(node: Node) -> Iterator[Definition]:
        holder = next((c for c in node.children if c.type == "variable_declaration"), node)
        found = [child for child in holder.children if child.type == "variable_declarator"]
        for each, others in declarators(found):
            end = _equals(each) or each.next_sibling
            yield Definition(kind, field_text(each, "name"), node, end, others=others)

    return rule


def _equals(node: Node) -> Node | None:
    return next((child for child in node.children if child.type == "="), None)


def _record(node: Node) -> Iterator[Definition]:
    name, body = field_text(node, "name"), node.child_by_field_name("body")
    yield Definition("record", name, node, body, children(body))
    for parameters in node.named_children:
        if parameters.type in ("parameter_list", "formal_parameters"):
            for parameter in parameters.named_children:
                yield Definition("property", field_text(parameter, "name"), parameter, owner=name)


def _property(node: Node) -> Iterator[Definition]:
    body = node.child_by_field_name("accessors") or node.child_by_field_name("value")
    yield Definition("property", field_text(node, "name") or "this", node, body)


_CLASSES = {
    "class_declaration": named("class", members=True),
    "interface_declaration": named("interface", members=True),
    "enum_declaration": named("enum", members=True),
    "record_declaration": _record,
    "method_declaration": named("method"),
    "constructor_declaration": named("constructor"),
    "field_declaration": _variables("field"),
}

C_SHARP = Rules(
    {
        **_CLASSES,
        "namespace_declaration": _namespace,
        "file_scoped_namespace_declaration": _package,
        "struct_declaration": named("struct", members=True),
        "delegate_declaration": named("delegate"),
        "enum_member_declaration": named("constant", body="value"),
        "property_declaration": _property,
        "indexer_declaration": _property,
        "event_declaration": named("event", body="accessors"),
        "event_field_declaration": _variables("event"),
        "local_function_statement": named("function"),
    },
    containers=_CONDITIONALS | {"global_statement"},
)

JAVA = Rules(
    {
        **_CLASSES,
        "package_declaration": _package,
        "annotation_type_declaration": named("interface", members=True),
        "annotation_type_element_declaration": named("method"),
        "constant_declaration": _variables("constant"),
        "enum_constant": named("constant", body="arguments"),
    },
    containers=frozenset({"enum_body_declarations"}),
)


def _go_method(node: Node) -> Iterator[Definition]:
    for receiver in children(node.child_by_field_name("receiver"))[:1]:
        owner = _plain(field_text(receiver, "type"))
        body = node.child_by_field_name("body")
        yield Definition("method", field_text(node, "name"), node, body, owner=owner)


def _go_type(node: Node) -> Iterator[Definition]:
    shape = node.child_by_field_name("type")
    if shape and shape.type in ("struct_type", "interface_type"):
        kind = shape.type.removesuffix("_type")
        yield Definition(
            kind, field_text(node, "name"), node, nth(shape.children, 1), children(shape)
        )
    else:
        yield Definition("type", field_text(node, "name"), node)


def _go_names(kind: str) -> Rule:
    def rule(node: Node) -> Iterator[Definition]:
        for name in node.children_by_field_name("name"):
            if name.is_named:
                yield Definition(kind, text(name), node, _equals(node))

    return rule


GO = Rules(
    {
        "package_clause": _package,
        "function_declaration": named("function"),
        "method_declaration": _go_method,
        "method_elem": named("method"),
        "type_spec": _go_type,
        "type_alias": _go_type,
        "field_declaration": _go_names("field"),
        "const_spec": _go_names("constant"),
        "var_spec": _go_names("variable"),
    },
    containers=frozenset(
        {
            "type_declaration",
            "const_declaration",
            "var_declaration",
            "var_spec_list",
            "field_declaration_list",
        }
    ),
)


def _rust_impl(node: Node) -> Iterator[Definition]:
    members = children(node.child_by_field_name("body"))
    yield Definition("impl", _plain(field_text(node, "type")), node, members=members)


def _rust_macro(node: Node) -> Iterator[Definition]:
    name = node.child_by_field_name("name")
    yield Definition("macro", text(name), node, name.next_sibling if name else None)


RUST = Rules(
    {
        "mod_item": _namespace,
        "impl_item": _rust_impl,
        "function_item": named("function"),
        "function_signature_item": named("function"),
        "struct_item": named("struct", members=True),
        "union_item": named("union", members=True),
        "enum_item": named("enum", members=True),
        "trait_item": named("trait", members=True),
        "type_item": named("type"),
        "enum_variant": named("constant", body="value"),
        "field_declaration": named("field"),
        "const_item": named("constant", body="value"),
        "static_item": named("variable", body="value"),
        "macro_definition": _rust_macro,
    },
    containers=frozenset({"foreign_mod_item", "declaration_list"}),
    prefixes=frozenset({"attribute_item"}),
)

_C_TYPES = {f"{kind}_specifier": kind for kind in ("struct", "class", "union", "enum")}


def _c_type(node: Node) -> Iterator[Definition]:
    if body := node.child_by_field_name("body"):
        name = _plain(field_text(node, "name"))
        yield Definition(_C_TYPES[node.type], name, node, body, children(body))


def _c_declared(declarator: Node) -> tuple[str, bool]:
    """The name at the heart of a declarator, and whether it names a function."""
    nearest = ""
    while declarator.type.endswith("_declarator"):
        inner = declarator.child_by_field_name("declarator") or nth(declarator.named_children, 0)
        if inner is None:
            break
        nearest, declarator = declarator.type, inner
    name = text(declarator)
    return name if "operator" in name else _plain(name), nearest == "function_declarator"


def _c_declaration(node: Node) -> Iterator[Definition]:
    if (shape := node.child_by_field_name("type")) and shape.type in _C_TYPES:
        yield from _c_type(shape)
    for declarator, others in declarators(node.children_by_field_name("declarator")):
        qualified, is_function = _c_declared(declarator)
        owner, _, name = qualified.replace("::", ".").rpartition(".")
        body = node.child_by_field_name("body") or _equals(declarator) or _equals(node)
        kind = "function" if is_function else "variable"
        yield Definition(kind, name, node, body, owner=owner, others=others)


def _c_typedef(node: Node) -> Iterator[Definition]:
    shape = node.child_by_field_name("type")
    for declarator in node.children_by_field_name("declarator"):
        name, _ = _c_declared(declarator)
        if shape and shape.type in _C_TYPES and (body := shape.child_by_field_name("body")):
            kind = _C_TYPES[shape.type]
            yield Definition(kind, name, node, members=children(body), signature=f"{kind} {name}")
        else:
            yield Definition("type", name, node)


C_FAMILY = Rules(
    {
        **dict.fromkeys(_C_TYPES, _c_type),
        "namespace_definition": _namespace,
        "function_definition": _c_declaration,
        "declaration": _c_declaration,
        "field_declaration": _c_declaration,
        "type_definition": _c_typedef,
        "alias_declaration": named("type"),
        "enumerator": named("constant", body="value"),
        "preproc_def": named("macro", body="value"),
        "preproc_function_def": named("macro", body="value"),
    },
    containers=_CONDITIONALS | {"linkage_specification", "declaration_list"},
    wrappers=frozenset({"template_declaration"}),
)
