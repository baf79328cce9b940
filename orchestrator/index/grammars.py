"""The tree-sitter grammars, each loaded when its first file is parsed."""

from functools import cache
from importlib import import_module
from posixpath import splitext

from tree_sitter import Language, Parser, Tree

_SUFFIXES = {
    "javascript": ".js .jsx .mjs .cjs",
    "typescript": ".ts .mts .cts",
    "tsx": ".tsx",
    "python": ".py .pyi",
    "c_sharp": ".cs",
    "go": ".go",
    "rust": ".rs",
    "java": ".java",
    "c": ".c",
    # A .h file may hold either language, and the C++ grammar reads both.
    "cpp": ".h .cc .cpp .cxx .hh .hpp .hxx",
    "css": ".css",
    "html": ".html .htm",
}
_LANGUAGES = {suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}


def suffix_of(path: str) -> str:
    return splitext(path)[1].lower()


def language_of(path: str) -> str | None:
    return _LANGUAGES.get(suffix_of(path))


def parse(path: str, source: bytes) -> Tree | None:
    """The syntax tree of UTF-8 source, or None if no grammar fits the path."""
    language = language_of(path)
    return Parser(_grammar(language)).parse(source) if language else None


@cache
def _grammar(name: str) -> Language:
    if name in ("typescript", "tsx"):
        return Language(getattr(import_module("tree_sitter_typescript"), f"language_{name}")())
    return Language(import_module(f"tree_sitter_{name}").language())
