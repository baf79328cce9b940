"""Picks the rules for a file."""

from tree_sitter import Tree

from orchestrator.index.definitions import compiled, markup, python, script
from orchestrator.index.definitions.walker import Walker
from orchestrator.index.symbols import Symbol

_RULES = {
    "python": python.RULES,
    "javascript": script.RULES,
    "typescript": script.RULES,
    "tsx": script.RULES,
    "c_sharp": compiled.C_SHARP,
    "java": compiled.JAVA,
    "go": compiled.GO,
    "rust": compiled.RUST,
    "c": compiled.C_FAMILY,
    "cpp": compiled.C_FAMILY,
    "css": markup.CSS,
    "html": markup.HTML,
}


def symbols_in(path: str, language: str, source: bytes, syntax: Tree) -> list[Symbol]:
    """In the order in which they start."""
    return Walker(path, source, _RULES[language]).symbols(syntax.root_node)
