"""Faults that the gate must let pass from others, but that from a small model are accidents."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from orchestrator.core.findings import Finding
from orchestrator.index.imports.references import HTML, JAVASCRIPT, PYTHON
from orchestrator.pipeline.guided import cues
from orchestrator.pipeline.guided.relevance import added_functions, terms_in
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
_BUILT_IN = {
    *(name for kind in (str, list, dict, set) for name in dir(kind)),
    *"map filter reduce some every includes slice concat push trim has forEach".split(),  # noqa: SIM905
}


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
            inventions += _functions_as_methods(work, path, before, after)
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


def _functions_as_methods(work: Work, path: str, before: str, after: str) -> Iterator[Finding]:
    """A function that was just added, called on an object that the file had already."""
    for function in added_functions(work):
        name, module = function.name, PurePosixPath(function.module).stem
        # `def sort(items): items.sort()` means the built-in, and so may any other such call.
        if f".{name}(" in before + text_of(work.draft.tree, function.module) or name in _BUILT_IN:
            continue
        for match in re.finditer(rf"\b(\w+)\.{re.escape(name)}\(", after):
            is_parameter = re.search(rf"(?:def|function) \w+\([^)]*\b{match[1]}\b", before)
            if is_parameter and match[1] != module:
                line = after.count("\n", 0, match.start()) + 1
                yield Finding(path, line, "not_a_method", f"`{name}` is a function, not a method.")
