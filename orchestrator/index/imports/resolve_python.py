"""Where a Python import leads."""

import sys
from collections.abc import Iterator
from dataclasses import replace

from orchestrator.index.imports.lookup import Lookup, folders_up, join, leaves_project
from orchestrator.index.imports.reference import OUTSIDE, Resolution

_FORMS = ("/__init__.py", ".py", "/__init__.pyi", ".pyi", ".pyx", ".so", ".pyd")


def resolve_module(files: Lookup, folder: str, specifier: str) -> Resolution:
    """A namespace package has no file of its own, and so counts as outside."""
    dotted = specifier.lstrip(".")
    relative = dotted.replace(".", "/")
    if level := len(specifier) - len(dotted):
        base = join(folder, *[".."] * (level - 1), relative)
        if not dotted:
            return Resolution(files.first([join(base, "__init__.py")]))
        return OUTSIDE if leaves_project(base) else _module_at(files, base)
    top = dotted.partition(".")[0]
    if top in sys.stdlib_module_names:
        # A script's own folder comes before the standard library; a package's does not.
        shadow = (
            None if _is_package(files, folder) else files.first([join(folder, f"{relative}.py")])
        )
        return Resolution(shadow, certain=False)
    return _search(files, folder, top, relative)


def _search(files: Lookup, folder: str, top: str, relative: str) -> Resolution:
    best = OUTSIDE
    for root, certain in _roots(files, folder):
        regular = files.first(join(root, top) + form for form in _FORMS)
        if regular or files.is_dir(join(root, top)):
            resolution = _module_at(files, join(root, relative))
            if resolution.found:
                return replace(resolution, certain=certain)
            if best == OUTSIDE and resolution.wanted:
                # A plain folder may only share its name with an installed package.
                best = replace(resolution, certain=certain and bool(regular))
    return best


def _roots(files: Lookup, folder: str) -> Iterator[tuple[str, bool]]:
    """The folders that may be on the import path, and whether each surely is."""
    plain = [above for above in folders_up(folder) if not _is_package(files, above)]
    for root in dict.fromkeys([*plain, ""]):
        yield root, root in (*plain[:1], "")
        if files.is_dir(join(root, "src")):
            yield join(root, "src"), True
    if folder not in plain:
        yield folder, False


def _is_package(files: Lookup, folder: str) -> bool:
    return bool(folder) and files.is_file(f"{folder}/__init__.py")


def _module_at(files: Lookup, base: str) -> Resolution:
    if found := files.first(base + form for form in _FORMS):
        return Resolution(found)
    if files.is_dir(base):
        return OUTSIDE
    # A module may register submodules of its own, as `os` does with `os.path`.
    virtual = any(files.is_file(f"{above}.py") for above in folders_up(base)[1:-1])
    return Resolution(wanted=f"{base}.py", certain=not virtual)
