"""The next step that a finding calls for."""

import re
from pathlib import PurePosixPath

from orchestrator.core.findings import Finding
from orchestrator.index.imports.references import HTML
from orchestrator.index.roles import role_of
from orchestrator.pipeline.actions.wiring import name_in
from orchestrator.pipeline.choice import SOURCE_ROLES
from orchestrator.pipeline.guided.parts import Part, parts_of
from orchestrator.pipeline.guided.planning import Step
from orchestrator.pipeline.snapshot import text_of
from orchestrator.pipeline.work import Work


def follow_up(work: Work, finding: Finding) -> Step | None:
    """None when the finding is a fault in what was written, and not a part still to write."""
    name, path = name_in(finding), finding.path
    other = finding.related[0] if finding.related else ""
    is_called = name and re.search(rf"(?<![\w$]){re.escape(name)}\(", work.draft.text(path))
    match finding.code:
        case "missing_file" if finding.severity == "error" and other:
            return Step("create", other, note=f"{path} needs it.")
        case "missing_export" if other and is_called:
            return Step("add", other, _part_at(work, other, None), name=name)
        case "undefined_name" if is_called and not path.endswith(HTML):
            return Step("add", path, _part_at(work, path, finding.line), name=name)
        case "undefined_element" if sibling := _element_file(work):
            return Step("create", str(sibling.with_stem(name)), note=finding.message)
        case "unused_element" if other:
            return Step("add", other, _part_at(work, other, None), note=finding.message)
        case "stale_reference" | "type_error" if finding.line and work.context.can_show(path):
            part, note = _part_at(work, path, finding.line), with_its_line(work, finding)
            return Step("edit", path, part, note=note)
    return None


def repair_of(work: Work, error: Finding) -> Step | None:
    """An edit of the line that raised, if the draft has brought that line."""
    line = "".join(work.draft.lines(error.path)[error.line - 1 : error.line]) if error.line else ""
    is_new = line and line not in text_of(work.draft.original, error.path).split("\n")
    part = _part_at(work, error.path, error.line) if is_new else None
    return Step("edit", error.path, part, line=error.line, size="line") if part else None


def rework(work: Work) -> Step | None:
    """An edit of the code that the draft has most new lines in, starting from those."""
    fresh: dict[Part, list[int]] = {}
    for path in (path for path in work.draft.changes if role_of(path) in SOURCE_ROLES):
        old = set(text_of(work.draft.original, path).split("\n"))
        for part in parts_of(work.draft, path):
            fresh[part] = [
                r for r, line in zip(part.rows, part.lines, strict=True) if line not in old
            ]
    most = max(filter(fresh.get, fresh), key=lambda part: len(fresh[part]), default=None)
    return Step("edit", most.path, most, line=fresh[most][0] + 1, size="block") if most else None


def with_its_line(work: Work, finding: Finding) -> str:
    """A part is shown without numbers."""
    if not finding.line or finding.code == "lost_definition":
        return finding.message
    line = "".join(work.draft.lines(finding.path)[finding.line - 1 : finding.line]).strip()
    return f"{finding.message}\nAt: {line[:160]}"


def _element_file(work: Work) -> PurePosixPath | None:
    """One that is named after the custom element which it defines."""
    symbols = (symbol for file in work.index.files().values() for symbol in file.symbols)
    homes = ((PurePosixPath(s.module), s.name) for s in symbols if s.kind == "element")
    return next((home for home, tag in homes if home.stem == tag), None)


def _part_at(work: Work, path: str, line: int | None) -> Part | None:
    """The one that holds the line, or else the last."""
    parts = parts_of(work.draft, path)
    return next((p for p in parts if line and p.holds(line)), parts[-1] if parts else None)
