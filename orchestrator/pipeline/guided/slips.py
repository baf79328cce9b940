"""A small model's accidents, which the gate must let pass from others."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import unified_diff
from pathlib import PurePosixPath

from orchestrator.core.findings import Finding
from orchestrator.index.imports.references import HTML, JAVASCRIPT, PYTHON, references
from orchestrator.index.indexed_file import index_file
from orchestrator.index.symbols import ROUTINE_KINDS
from orchestrator.index.words import count_terms
from orchestrator.pipeline.actions.wiring import name_in
from orchestrator.pipeline.draft import Draft
from orchestrator.pipeline.guided.syntax import nodes_in
from orchestrator.pipeline.literals import texts_in
from orchestrator.pipeline.reproduction import Reproduction
from orchestrator.pipeline.snapshot import text_of
from orchestrator.pipeline.work import Work

_CUSTOM_TAG = re.compile(r"<([a-z]\w*-[\w-]+)")
_OWN_MEMBER = re.compile(r"\b(?:this|self)\.([\w$]+)(\s*=(?!=))?")
_INHERITS = re.compile(r"\bextends\b|^\s*class \w+\((?!object\))|\.prototype = ", re.M)


def added_lines(draft: Draft, *paths: str) -> Iterator[str]:
    for path in paths:
        before = text_of(draft.original, path).split("\n")
        diff = list(unified_diff(before, draft.lines(path), n=0, lineterm=""))[2:]
        yield from (line[1:] for line in diff if line[0] == "+")


def members_set(text: str) -> list[str]:
    return list(dict.fromkeys(name for name, is_set in _OWN_MEMBER.findall(text) if is_set))


def unknown_members(work: Work) -> Iterator[tuple[str, str]]:
    """Those that new code takes for its own object's, each with the file that sets it, if any."""
    draft = work.draft
    for path in (path for path in draft.changes if path.endswith(PYTHON + JAVASCRIPT)):
        old, new = text_of(draft.original, path), draft.text(path)
        if not members_set(old) or _INHERITS.search(new):
            continue
        known = {*members_set(new), *(s.name for s in draft.symbols(path))}
        known.update(re.findall(r"[\w$]+", old))
        for used in _OWN_MEMBER.finditer("\n".join(added_lines(draft, path))):
            if used[1] not in known:
                others = work.index.files_with_word(used[1])
                yield (
                    used[0],
                    next((p for p in others if used[1] in members_set(draft.text(p))), ""),
                )


def recites_example(check: Reproduction) -> bool:
    """Whether new code looks for a text that the request has only in an input to refuse."""
    inputs = texts_in("\n".join(check.statements)) if check.wants_error else ()
    rest = check.request
    for each in sorted(inputs, key=len, reverse=True):
        rest = rest.replace(each, "")
    texts = texts_in("\n".join(added_lines(check.draft, *check.draft.changes)))
    words = (text for text in texts if len(text) > 2 and text not in rest)
    return any(text in each for text in words for each in inputs)


def only_comments(draft: Draft) -> bool:
    """Whether every changed file has the same tokens as before, apart from its comments."""

    def tokens(path: str, text: str) -> list[object]:
        nodes = (node for node in nodes_in(path, text) if node.type != "comment")
        return [n.text if "string" in n.type or not n.children else n.type for n in nodes]

    return all(
        path.endswith(PYTHON + JAVASCRIPT)
        and None not in (change.before, change.after)
        and tokens(path, text_of(draft.original, path)) == tokens(path, draft.text(path))
        for path, change in draft.changes.items()
    )


def losses(work: Work, findings: Sequence[Finding]) -> Iterator[Finding]:
    """What went without the request naming it. From a small model, that is an accident."""
    asked = count_terms(work.message).keys()
    gone = [finding for finding in findings if finding.code == "lost_definition"]
    pages = (path for path, change in work.draft.changes.items() if change.after is not None)
    for path in (path for path in pages if path.endswith(HTML)):
        before = _elements(path, text_of(work.draft.original, path))
        names = sorted(before - _elements(path, work.draft.text(path)))
        gone += [Finding(path, None, "lost_element", f"`{name}` is gone.") for name in names]
    yield from _overridden(work)
    for loss in gone:
        if not asked & count_terms(re.sub("-", " ", name_in(loss))).keys():
            yield replace(loss, severity="error")


def _overridden(work: Work) -> Iterator[Finding]:
    """Of two definitions that are alike, the later one wins in silence."""
    for path in work.draft.changes:
        old = index_file(path, work.draft.original.read(path) or b"")
        before, after = (
            Counter((s.full_name, s.signature) for s in symbols if s.kind in ROUTINE_KINDS)
            for symbols in (old.symbols if old else (), work.draft.symbols(path))
        )
        for (name, signature), count in after.items():
            if count > before[name, signature] > 0:
                yield Finding(path, None, "lost_definition", f"`{name}` is now defined twice.")


def _elements(path: str, page: str) -> set[str]:
    """Those that make a page work: its ids, its custom elements and the scripts that it loads."""
    file = index_file(path, page.encode())
    loaded = (
        r.specifier for r in references(path, page.encode()) if r.kind in ("script", "module")
    )
    ids = (symbol.name for symbol in file.symbols) if file else ()
    return {*ids, *_CUSTOM_TAG.findall(page), *(PurePosixPath(each).name for each in loaded)}
