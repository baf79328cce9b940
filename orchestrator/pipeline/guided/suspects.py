"""Where a reported fault can come from. People name the place where they saw it, not its cause."""

import re
from collections.abc import Iterable, Iterator, Sequence

from orchestrator.index.imports.references import JAVASCRIPT, PYTHON
from orchestrator.index.symbols import ROUTINE_KINDS, Symbol
from orchestrator.pipeline.guided import cues
from orchestrator.pipeline.guided.locating import Place
from orchestrator.pipeline.guided.parts import name_of
from orchestrator.pipeline.guided.relevance import terms_in
from orchestrator.pipeline.snapshot import text_of
from orchestrator.pipeline.work import Work

_DIVIDES = r"[\w)\]] (?://?|%) [\w(]"
_READS = r"(?! ?=[^=])"
_CAUSES = {
    r"\bNaN\b": rf"{_DIVIDES}|parse(?:Int|Float)\(|\bNumber\(",
    r"\bInfinity\b": rf"{_DIVIDES}|Math\.(?:max|min)\(",
    r"ZeroDivision|\bby zero\b": _DIVIDES,
    r"KeyError": rf"[\w)\]]\[(?!-?\d)[^\]]+\]{_READS}|\.(?:pop|remove)\(",
    r"IndexError": rf"[\w)\]]\[[^\]:]+\]{_READS}|\.pop\(",
}
_FORMATS_A_NUMBER = r"toFixed|toLocaleString|NumberFormat|[:%][,_]?\.\d+f|\bround\("
_READS_INPUT = r"\.value(?:AsNumber)?\b(?! = )|FormData"


def suspects_among(demand: str, places: Sequence[Place]) -> Sequence[Place]:
    """Those that can cause the fault, and of these, those that it names. All, if none can."""
    able = [place for place in places if _can_cause(demand, place.text)]
    named = [place for place in able if terms_in(name_of(place.part.label)) & terms_in(demand)]
    return named or able or places


def suspect_files(work: Work, demand: str, ranked: Sequence[str]) -> list[str]:
    """Among these and what the first imports, the files with a routine that can cause it."""
    paths = dict.fromkeys([*ranked, *(work.index.imports_of(ranked[0]) if ranked else ())])
    able = [symbol for symbol, text in _routines(work, paths) if _can_cause(demand, text)]
    named = [symbol for symbol in able if terms_in(symbol.name) & terms_in(demand)]
    return list(dict.fromkeys(symbol.module for symbol in named or able))


def helper_files(work: Work, demand: str, path: str) -> list[str]:
    """Those with a function that this file calls, if a wrong result is told in its words."""
    if not cues.reports_a_result(demand) or cues.adds(demand):
        return []
    caller, wanted = text_of(work.context.tree, path), terms_in(demand) - terms_in(path)
    helpers = (symbol for symbol, _ in _routines(work, work.index.imports_of(path)))
    meant = (s for s in helpers if f"{s.name}(" in caller and terms_in(s.name) & wanted)
    return list(dict.fromkeys(symbol.module for symbol in meant))


def _can_cause(demand: str, code: str) -> bool:
    if cues.functions_in_trace(demand):
        return False  # The trace knows better.
    told = " ".join([re.sub(r"\w+Error", "", demand), *cues.exceptions_seen(demand)])
    causes = [cause for symptom, cause in _CAUSES.items() if re.search(symptom, told)]
    if cues.is_about_number_format(demand):
        causes.append(_FORMATS_A_NUMBER)
    if cues.wants_another_check(demand):
        causes.append(_READS_INPUT)
    return any(re.search(cause, code) for cause in causes)


def _routines(work: Work, paths: Iterable[str]) -> Iterator[tuple[Symbol, str]]:
    files = work.index.files()
    for path in (path for path in paths if path in files and path.endswith(JAVASCRIPT + PYTHON)):
        lines = text_of(work.context.tree, path).split("\n")
        for symbol in (symbol for symbol in files[path].symbols if symbol.kind in ROUTINE_KINDS):
            yield symbol, "\n".join(lines[symbol.line - 1 : symbol.end_line])
