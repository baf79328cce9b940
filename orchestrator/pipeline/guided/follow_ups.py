"""The next step that a finding calls for."""

import re
import sys
from dataclasses import replace

from orchestrator.core.findings import Finding
from orchestrator.index.imports.references import HTML, JAVASCRIPT, PYTHON
from orchestrator.pipeline.guided import cues, wiring
from orchestrator.pipeline.guided.parts import name_of, parts_of
from orchestrator.pipeline.guided.relevance import added_functions
from orchestrator.pipeline.guided.slips import name_in
from orchestrator.pipeline.guided.steps import (
    AddPart,
    RewritePart,
    Splice,
    Step,
    WriteFile,
    WritingStep,
)
from orchestrator.pipeline.snapshot import text_of
from orchestrator.pipeline.work import Work


def follow_up(work: Work, finding: Finding) -> Step | None:
    """None when the finding is a fault in what was written, rather than a part still to write."""
    name = name_in(finding)
    other = finding.related[0] if finding.related else ""
    match finding.code:
        case "missing_file" if finding.severity == "error" and other:
            return WriteFile(other, f"{finding.path} needs it.")
        case "missing_export" if other and _is_called(work, finding.path, name):
            is_there = any(symbol.name == name for symbol in work.index.files()[other].symbols)
            return None if is_there else AddPart(other, name)
        case "undefined_name":
            return _supply(work, finding.path, name)
        case "undefined_member":
            return _supply_member(work, finding, name)
        case "not_a_method":
            at = (finding.line or 1) - 1
            line = re.sub(rf"[\w.]+\.(?={name}\()", "", work.draft.lines(finding.path)[at])
            return Splice(finding.path, at, at + 1, line)
        case "idle_button" if other:
            return AddPart(other, f'document.getElementById("{name}").addEventListener')
        case "stale_reference" | "idle_button" | "unknown_field":
            return step_at(work, finding)
        case "unloaded_file" if other:
            return wiring.loading(other, work.draft.lines(other), finding.path)
        case "unused_element" if other:
            end = cues.end_of_page_meant(work.message)
            placed = wiring.placing(other, work.draft.lines(other), name, end) if end else None
            return placed or replace(page_body(work, other), note=f"Put <{name}></{name}> in it.")
    return None


def step_at(work: Work, finding: Finding) -> WritingStep:
    """Rewrite the smallest part that holds the finding's line."""
    parts = parts_of(work.draft.lines(finding.path)) if finding.code != "syntax" else []
    holding = [part for part in parts if part.start < (finding.line or 0) <= part.end]
    if holding:
        return RewritePart(finding.path, holding[-1].label, finding.message)
    return WriteFile(finding.path, finding.message)


def at_the_change(work: Work, fault: Finding) -> Finding:
    """An error thrown in a file that worked is its caller's. Mending it there breaks others."""
    if fault.code != "page_error" or fault.path in work.draft.changes:
        return fault
    for path in (path for path in work.draft.changes if path.endswith(JAVASCRIPT + HTML)):
        old = set(text_of(work.draft.original, path).split("\n"))
        if new := [at for at, line in enumerate(work.draft.lines(path), 1) if line not in old]:
            return replace(fault, path=path, line=new[-1])
    return fault


def page_body(work: Work, path: str) -> WritingStep:
    """An element can only gain a neighbour when its container is rewritten."""
    for part in parts_of(work.draft.lines(path)):
        if part.label.startswith("<body") and part.end > part.start + 1:
            return RewritePart(path, part.label)
    return WriteFile(path)


def _supply_member(work: Work, finding: Finding, name: str) -> Step | None:
    """Call the function that was meant, or have the method written, or the field set."""
    path, parts = finding.path, parts_of(work.draft.lines(finding.path))
    around = [p for p in parts if "class " in p.label and p.start < (finding.line or 0) <= p.end]
    if not around:
        return None
    owner, at = around[-1], (finding.line or 1) - 1
    if _is_called(work, path, name) and len(_homes_of(work, path, name)) == 1:
        line = re.sub(rf"\b(?:this|self)\.(?={name}\()", "", work.draft.lines(path)[at])
        return Splice(path, at, at + 1, line)
    if _is_called(work, path, name):
        return AddPart(path, name, owner.label)
    for part in (part for part in parts if owner.start < part.start < owner.end):
        if name_of(part.label) in ("__init__", "constructor", "connectedCallback"):
            return RewritePart(path, part.label, f"The field `{name}` needs a first value.")
    return None


def _is_called(work: Work, path: str, name: str) -> bool:
    return any(re.search(rf"\b{re.escape(name)}\(", line) for line in work.draft.lines(path))


def _homes_of(work: Work, path: str, name: str) -> list[str]:
    """The other files from which a name can be imported."""
    files = work.index.files()
    known = (s for other in work.index.files_with_word(name) for s in files[other].symbols)
    return [
        symbol.module
        for symbol in (*known, *added_functions(work))
        if symbol.name == name and symbol.parent is None and symbol.module != path
        if symbol.module.endswith(PYTHON) or symbol.signature.startswith("export")
    ]


def _supply(work: Work, path: str, name: str) -> Step | None:
    """Import a name that one other file defines, or have a missing function written."""
    lines, homes = work.draft.lines(path), _homes_of(work, path, name)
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
