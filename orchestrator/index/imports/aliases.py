"""Bare specifiers that lead into the project: import maps, tsconfig paths, package imports."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from orchestrator.core.tree import Tree
from orchestrator.index.imports.jsonc import as_object, as_strings, read_object
from orchestrator.index.imports.markup import read_markup

_MAX_EXTENDS = 8


@dataclass(frozen=True, slots=True)
class Alias:
    """A `*` in the pattern stands for any text, which is put in each replacement."""

    pattern: str
    replacements: tuple[str, ...]
    folder: str

    def expand(self, specifier: str) -> tuple[str, ...]:
        prefix, star, suffix = self.pattern.partition("*")
        if not star:
            return self.replacements if specifier == prefix else ()
        if not (specifier.startswith(prefix) and specifier.endswith(suffix)):
            return ()
        middle = specifier[len(prefix) : len(specifier) - len(suffix)]
        return tuple(replacement.replace("*", middle) for replacement in self.replacements)


def aliases_from(tree: Tree, path: str) -> list[Alias]:
    """The aliases that one file declares, the most specific first."""
    folder, name = posixpath.split(path)
    found: list[Alias] = []
    if name.endswith((".html", ".htm")):
        found += _import_maps(tree.read(path) or b"", folder)
    elif name == "package.json":
        found += _table(read_object(tree.read(path)).get("imports"), folder)
    elif name.startswith(("tsconfig", "jsconfig")) and name.endswith(".json"):
        found += _compiler_paths(tree, path)
    return sorted(found, key=lambda alias: ("*" in alias.pattern, -alias.pattern.find("*")))


def _table(table: object, folder: str) -> Iterator[Alias]:
    for pattern, value in as_object(table).items():
        yield Alias(pattern, tuple(as_strings(value)), folder)


def _import_maps(source: bytes, folder: str) -> Iterator[Alias]:
    for inline in read_markup(source).inline if b"importmap" in source else ():
        if inline.language == "importmap":
            import_map = read_object(inline.text.encode())
            # A scope replaces a specifier for some importers only, so such a one is left open.
            scopes = as_object(import_map.get("scopes")).values()
            scoped = {key for scope in scopes for key in as_object(scope)}
            for key, url in as_object(import_map.get("imports")).items():
                star = "*" if key.endswith("/") else ""
                if key not in scoped:
                    yield Alias(key + star, (f"{url}{star}",), folder)


def _compiler_paths(tree: Tree, path: str) -> Iterator[Alias]:
    chain = list(_options(tree, path, _MAX_EXTENDS))
    bases = [posixpath.join(at, str(opts["baseUrl"])) for at, opts in chain if "baseUrl" in opts]
    tables = [(at, options["paths"]) for at, options in chain if "paths" in options]
    for at, table in tables[:1]:
        yield from _table(table, bases[0] if bases else at)
    for base in bases[:1]:
        yield Alias("*", ("*",), base)


def _options(tree: Tree, path: str, depth: int) -> Iterator[tuple[str, dict[str, Any]]]:
    """A file's compiler options and then those that it extends, each with its folder."""
    folder, config = posixpath.dirname(path), read_object(tree.read(path))
    yield folder, as_object(config.get("compilerOptions"))
    for parent in reversed(as_strings(config.get("extends"))) if depth else ():
        extended = posixpath.normpath(posixpath.join(folder, parent))
        yield from _options(tree, extended.removesuffix(".json") + ".json", depth - 1)
