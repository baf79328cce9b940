"""The next step that a finding calls for."""

import re
import sys
from dataclasses import replace

from orchestrator.core.findings import Finding
from orchestrator.index.imports.references import HTML, JAVASCRIPT, PYTHON
from orchestrator.pipeline.guided import cues, wiring
from orchestrator.pipeline.guided.parts import parts_of
from orchestrator.pipeline.guided.steps import AddPart, RewritePart, Step, WriteFile, WritingStep
from orchestrator.pipeline.work import Work

_QUOTED_NAME = re.compile(r"`<?([^`<>]+)>?`")
_LANDMARK = re.compile(r"""\b(?:id|src)=["'][^"']+|<[a-z]+-[a-z-]+|<link\b[^>]*stylesheet""")


def follow_up(work: Work, finding: Finding) -> Step | None:
    """None when the finding is a fault in what was written, rather than a part still to write."""
    name = _name_in(finding)
    other = finding.related[0] if finding.related else ""
    match finding.code:
        case "missing_file" if finding.severity == "error" and other:
            return WriteFile(other, f"{finding.path} needs it.")
        case "missing_export" if other and _is_called(work, finding.path, name):
            is_there = any(symbol.name == name for symbol in work.index.files()[other].symbols)
            return None if is_there else AddPart(other, name)
        case "undefined_name":
            return _supply(work, finding.path, name)
        case "stale_reference":
            return step_at(work, finding)
        case "unloaded_file" if other:
            return wiring.loading(other, work.draft.lines(other), finding.path)
        case "unused_element" if other:
            return replace(page_body(work, other), note=f"Put <{name}></{name}> in it.")
    return None


def step_at(work: Work, finding: Finding) -> WritingStep:
    """Rewrite the smallest part that holds the finding's line."""
    parts = parts_of(work.draft.lines(finding.path)) if finding.code != "syntax" else []
    holding = [part for part in parts if part.start < (finding.line or 0) <= part.end]
    if holding:
        return RewritePart(finding.path, holding[-1].label, finding.message)
    return WriteFile(finding.path, finding.message)


def page_body(work: Work, path: str) -> WritingStep:
    """An element can only gain a neighbour when its container is rewritten."""
    for part in parts_of(work.draft.lines(path)):
        if part.label.startswith("<body") and part.end > part.start + 1:
            return RewritePart(path, part.label)
    return WriteFile(path)


def unasked_losses(work: Work, findings: tuple[Finding, ...]) -> list[Finding]:
    """A small model drops things by accident, so here a loss is a fault unless it was asked for."""
    if cues.removes(work.message):
        return []
    losses = [replace(f, severity="error") for f in findings if f.code == "lost_definition"]
    for path, change in work.draft.changes.items():
        if path.endswith(HTML) and change.before and change.after:
            before, after = (
                set(_LANDMARK.findall(text.decode(errors="replace").replace("'", '"')))
                for text in (change.before, change.after)
            )
            losses += [
                Finding(path, None, "lost_element", f"`{lost}` is gone. Keep it as it was.")
                for lost in sorted(before - after)
                if not lost.startswith("src=") or lost.endswith(JAVASCRIPT)
            ]
    return losses


def _name_in(finding: Finding) -> str:
    match = _QUOTED_NAME.search(finding.message)
    return match[1] if match else ""


def _is_called(work: Work, path: str, name: str) -> bool:
    return any(re.search(rf"\b{re.escape(name)}\(", line) for line in work.draft.lines(path))


def _supply(work: Work, path: str, name: str) -> Step | None:
    """Import a name that one other file defines, or have a missing function written."""
    lines, files = work.draft.lines(path), work.index.files()
    homes = [
        symbol.module
        for other in work.index.files_with_word(name)
        for symbol in files[other].symbols
        if symbol.name == name and symbol.parent is None and other != path
        if other.endswith(PYTHON) or symbol.signature.startswith("export")
    ]
    if len(homes) == 1:
        would_loop = path.endswith(PYTHON) and _reaches(work, homes[0], path)
        return None if would_loop else wiring.importing(path, lines, name, homes[0])
    if path.endswith(PYTHON) and name in sys.stdlib_module_names:
        is_module = any(f"{name}." in line for line in lines)
        return wiring.importing_standard(path, lines, name) if is_module else None
    if path.endswith(PYTHON + JAVASCRIPT) and name[:1].islower() and _is_called(work, path, name):
        return None if homes else AddPart(path, name)
    return None


def _reaches(work: Work, start: str, goal: str) -> bool:
    seen, waiting = {start}, [start]
    while waiting and goal not in seen:
        fresh = set(work.index.imports_of(waiting.pop())) - seen
        seen |= fresh
        waiting += fresh
    return goal in seen
