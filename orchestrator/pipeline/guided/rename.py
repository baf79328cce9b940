"""Renames a top-level name without a model, where the syntax leaves no doubt."""

import re
from pathlib import PurePosixPath

from tree_sitter import Node

from orchestrator.changes.changeset import FileChange
from orchestrator.index.grammars import language_of, parse
from orchestrator.index.imports.references import JAVASCRIPT, PYTHON
from orchestrator.pipeline.draft import Draft
from orchestrator.pipeline.guided import cues
from orchestrator.pipeline.guided.steps import RenameSymbol, Step, WriteFile
from orchestrator.pipeline.work import Work


def rename_steps(work: Work) -> list[Step]:
    """Empty unless the request is to rename something that the project defines."""
    names = cues.renaming(work.message)
    if not names:
        return []
    old, new = names
    files = work.index.files()
    users = [path for path in work.index.files_with_word(old) if language_of(path)]
    definitions = [s for path in users for s in files[path].symbols if s.name == old]
    if not definitions:
        return []
    home = definitions[0].module
    reached = {home, *work.index.importers_of(home)}
    is_certain = (
        len(definitions) == 1
        and definitions[0].parent is None
        and all(path in reached and _is_plain(work, path, home, old, new) for path in users)
    )
    users.sort(key=lambda path: path != home)
    return [RenameSymbol(path, old, new) if is_certain else WriteFile(path) for path in users]


def rename(draft: Draft, step: RenameSymbol) -> None:
    source = draft.tree.read(step.path) or b""
    renamed = _word(step.old).sub(lambda _: step.new.encode(), source)
    draft.merge({step.path: FileChange(source, renamed)})


def _word(name: str) -> re.Pattern[bytes]:
    return re.compile(rb"(?<![\w$])%b(?![\w$])" % re.escape(name.encode()))


def _is_plain(work: Work, path: str, home: str, old: str, new: str) -> bool:
    """Whether each use of the old name means the definition, and the new name is free."""
    source = work.draft.tree.read(path) or b""
    syntax = parse(path, source) if path.endswith(JAVASCRIPT + PYTHON) else None
    if syntax is None:
        return False

    def nodes(name: str) -> list[Node]:
        spans = (match.span() for match in _word(name).finditer(source))
        found = (syntax.root_node.descendant_for_byte_range(*span) for span in spans)
        return [node for node in found if node]

    module = PurePosixPath(home).stem.encode()
    is_taken = any(node.type.endswith("identifier") for node in nodes(new))
    return not is_taken and all(_means_definition(node, module) for node in nodes(old))


def _means_definition(node: Node, module: bytes) -> bool:
    parent = node.parent or node
    owner = parent.child_by_field_name("object")
    if owner and owner != node:
        return (owner.text or b"").rpartition(b".")[2] == module
    if parent.type == "dotted_name":
        statement = parent.parent or parent
        names_module = statement.child_by_field_name("module_name") == parent
        return parent.child_count == 1 and statement.type != "import_statement" and not names_module
    if parent.type == "keyword_argument":
        return parent.child_by_field_name("name") != node
    return node.type in ("identifier", "type_identifier", "comment")
