"""Which untouched files a change could break by taking away what they load."""

from collections.abc import Iterator
from posixpath import dirname

from orchestrator.checks.comparison import Comparison
from orchestrator.index.imports.aliases import aliases_from


def dependents(change: Comparison) -> list[str]:
    found: set[str] = set()
    for path, edit in change.changes.items():
        if edit.before is None:
            continue
        old, new = change.old.exports(path), change.new.exports(path)
        lost = old.names - new.names
        stars = {star.specifier for star in change.old.stars(path)}
        stars -= {star.specifier for star in change.new.stars(path)}
        if edit.after is None or (not new.open and (old.open or stars or "default" in lost)):
            found.update(_importers(change, path))
        elif lost and not new.open:
            users = _importers(change, path)
            found.update(user for user in users if any(n in change.new.text(user) for n in lost))
        found.update(_alias_users(change, path))
    return change.untouched(sorted(found))


def _importers(change: Comparison, path: str) -> set[str]:
    """Those that reach the file through star exports too."""
    found: set[str] = set()
    pending = [path]
    while pending:
        importers = set(change.index.importers_of(pending.pop())) - found
        found |= importers
        files = change.index.files()
        pending += [p for p in importers if any(ref.name == "*" for ref in files[p].references)]
    return found


def _alias_users(change: Comparison, path: str) -> Iterator[str]:
    gone = set(aliases_from(change.old.tree, path)) - set(aliases_from(change.new.tree, path))
    for file in change.index.files().values() if gone else ():
        uses = (alias.expand(ref.specifier) for alias in gone for ref in file.references)
        if file.path.startswith(dirname(path)) and any(uses):
            yield file.path
