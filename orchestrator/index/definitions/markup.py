"""CSS selectors and HTML ids."""

from collections.abc import Iterator

from tree_sitter import Node

from orchestrator.index.definitions.walker import Definition, Rules, children, nth, text


def _rule_set(node: Node) -> Iterator[Definition]:
    block = node.named_children[-1]
    for selector in children(nth(node.named_children, 0)):
        if selector.type != "comment":
            yield Definition("selector", " ".join(text(selector).split()), node, block)
    yield Definition("namespace", "", node, members=block.named_children)


def _custom_property(node: Node) -> Iterator[Definition]:
    if (name := text(nth(node.children, 0))).startswith("--"):
        yield Definition("variable", name, node, nth(node.children, 1))


def _keyframes(node: Node) -> Iterator[Definition]:
    yield Definition("keyframes", text(nth(node.named_children, 0)), node, node.named_children[-1])


CSS = Rules(
    {"rule_set": _rule_set, "declaration": _custom_property, "keyframes_statement": _keyframes},
    containers=frozenset({"block", "media_statement", "supports_statement", "at_rule"}),
)


def _element(node: Node) -> Iterator[Definition]:
    tag = nth(node.children, 0)
    for attribute in children(tag):
        if attribute.type == "attribute" and text(nth(attribute.children, 0)).lower() == "id":
            name = text(attribute.children[-1]).strip("\"'") if attribute.child_count > 1 else ""
            yield Definition("id", name, node, nth(node.children, 1))
    yield Definition("namespace", "", node, members=node.named_children[1:])


HTML = Rules(dict.fromkeys(("element", "script_element", "style_element"), _element))
