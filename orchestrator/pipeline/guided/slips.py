"""Faults that the gate must let pass from others, but that from a small model are accidents."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from orchestrator.core.findings import Finding
from orchestrator.index.imports.references import HTML, JAVASCRIPT, PYTHON
from orchestrator.pipeline.guided import cues
from orchestrator.pipeline.guided.relevance import terms_in
from orchestrator.pipeline.snapshot import text_of
from orchestrator.pipeline.work import Work

_QUOTED_NAME = re.compile(r"`<?([^`<>]+)>?`")
_LANDMARK = re.compile(r'\bid="[^"]+|\bsrc="[^"]+\.m?js|<[a-z]+-[a-z-]+|\bhref="[^"]+\.css')
_INHERITS = re.compile(r"^\s*class \w+\((?!\))|\bextends (?!HTMLElement\b)|etattr\b", re.M)
_OF_AN_ELEMENT = re.compile(
    r"(?:add|remove)EventListener|(?:get|set|has|remove|toggle)Attribute\w*|querySelector(?:All)?"
    r"|(?:append|prepend|remove|replace)(?:Child(?:ren)?|With)?|insert(?:Before|Adjacent\w+)"
    r"|(?:first|last|next|previous|parent|child|inner|outer|scroll|owner|attach|getElement)\w*"
    r"|style|dataset|classList|className|shadowRoot|textContent|value|id|title|closest|matches"
    r"|contains|dispatchEvent|getBoundingClientRect|getRootNode|focus|blur|click|animate|after"
    r"|before|constructor|__\w+"
)


def name_in(finding: Finding) -> str:
    match = _QUOTED_NAME.search(finding.message)
    return match[1] if match else ""


def slips(work: Work, findings: Sequence[Finding]) -> list[Finding]:
    """What was dropped without being asked for, and members that were used but never made."""
    losses = [replace(f, severity="error") for f in findings if f.code == "lost_definition"]
    inventions: list[Finding] = []
    for path in work.draft.changes:
        before, after = text_of(work.draft.original, path), text_of(work.draft.tree, path)
        if path.endswith(HTML):
            losses += _lost_elements(path, before, after)
        elif path.endswith(PYTHON + JAVASCRIPT):
            inventions += _invented_members(path, before, after)
    to_go = terms_in(cues.what_is_to_go(work.message))
    return [*(loss for loss in losses if not terms_in(name_in(loss)) & to_go), *inventions]


def _lost_elements(path: str, before: str, after: str) -> Iterator[Finding]:
    had, has = (set(_LANDMARK.findall(text.replace("'", '"'))) for text in (before, after))
    for lost in sorted(had - has):
        name = lost.rpartition('"')[2].removeprefix("<")
        yield Finding(path, None, "lost_element", f"`{name}` is gone. Keep it as it was.")


def _invented_members(path: str, before: str, after: str) -> Iterator[Finding]:
    if _INHERITS.search(after) or "class " not in after:
        return
    is_python = path.endswith(PYTHON)
    # In JavaScript an unset field is harmless until something is asked of it.
    use = re.compile(r"\bself\.(\w+)" if is_python else r"\bthis\.(\w+)(?=[.(\[])")
    known = set(use.findall(before))
    for match in use.finditer(after):
        name = match[1]
        made = rf"\.{name}(?:, [\w.]+)*(?:: .+?)? ?(?:\?\?|\|\|)?=(?!=)|^ {{1,4}}{name}(?::| =|;)"
        defined = rf"^\s*(?:(?:async|def|static|get) )*{name}\(.*[:{{(]"
        is_given = not is_python or name.startswith("__")
        if name in known or (is_given and _OF_AN_ELEMENT.fullmatch(name)):
            continue
        known.add(name)
        if not re.search(f"{made}|{defined}", after, re.M):
            line = after.count("\n", 0, match.start()) + 1
            yield Finding(
                path, line, "undefined_member", f"`{name}` is never defined in the class."
            )
