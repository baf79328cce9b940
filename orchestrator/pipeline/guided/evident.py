"""The files of a guided run, when they are evident without a call to choose them."""

import re
from pathlib import PurePosixPath

from orchestrator.index.imports.references import HTML, JAVASCRIPT, PYTHON
from orchestrator.pipeline.choice import just_changed, named_files, ranked_files, shortlist
from orchestrator.pipeline.context import Choice
from orchestrator.pipeline.guided import cues
from orchestrator.pipeline.guided.components import new_element
from orchestrator.pipeline.guided.relevance import is_named_in, related_functions, terms_in
from orchestrator.pipeline.guided.rename import rename_steps
from orchestrator.pipeline.snapshot import text_of
from orchestrator.pipeline.work import Work

CONTENDING = 0.6
"""The share of the best score that keeps a file in the running."""
MOST_CONTENDERS = 3
BYTES_WORTH_READING = 2000
"""Up to here, reading the contenders costs about what a call to choose among them would."""
_DRAWS = re.compile(r"innerHTML|innerText|textContent|createElement|</\w|/>")


def evident_choice(work: Work) -> Choice | None:
    if rename_steps(work):
        return Choice((), "ranking")
    named = named_files(work)
    if named.files:
        return named
    if element := new_element(work):
        # An example costs reading, and pays only if the element works with the project's data.
        return Choice([element.sibling] if related_functions(work) else [], "ranking")
    if kind := cues.kind_of_new_file(work.message):
        return Choice(_file_to_take_after(work, kind), "ranking")
    contenders, files = _contenders(work), work.index.files()
    if len(contenders) > 1 and _is_singled_out(work, *contenders):
        contenders = contenders[:1]
    size = sum(files[path].size for path in contenders)
    if len(contenders) == 1 or (
        0 < len(contenders) <= MOST_CONTENDERS and size <= BYTES_WORTH_READING
    ):
        return Choice(contenders, "ranking", named.missing)
    return None


def _is_singled_out(work: Work, best: str, *others: str) -> bool:
    """Whether the request speaks of the best file, or of a function in it, by name."""
    message = work.message
    if "\n" in message.strip() or cues.has_several_demands(message):
        return False  # A stack trace names every file on its way.
    own, *rivals = (terms_in(PurePosixPath(p).stem) & terms_in(message) for p in (best, *others))
    if own and all(rival < own for rival in rivals):
        return True
    # A function that is to be shown or added somewhere is not the one that changes.
    is_only_used = cues.shows_something(message) or cues.adds(message)
    functions = (s.name for s in work.index.files()[best].symbols if s.kind == "function")
    return not is_only_used and any(is_named_in(message, name) for name in functions)


def _file_to_take_after(work: Work, kind: str) -> list[str]:
    files = work.index.files()
    suffixes = {"page": HTML, "stylesheet": (".css",)}.get(kind, JAVASCRIPT + PYTHON)
    fitting = [path for path in (*shortlist(work), *files) if path.endswith(suffixes)]
    alike = [path for path in fitting if files[path].symbols and f"{kind}s/" in path.lower()]
    return (sorted(alike, key=lambda path: files[path].size) or fitting)[:1]


def _contenders(work: Work) -> list[str]:
    """The best-ranked files, weighed by what the request is about."""
    message, files = work.message, work.index.files()
    scores = {file.path: file.score for file in ranked_files(work)}
    best = max(scores.values(), default=1)
    scores |= dict.fromkeys(just_changed(work), best)
    sheets = [path for path in files if path.endswith(".css")]
    if cues.is_about_looks(message) and sheets:
        sheet = max(sheets, key=lambda path: scores.get(path, 0))
        scores[sheet] = scores.get(sheet, 0) + best * 1.2
        if not cues.adds(message):
            scores = {path: score for path, score in scores.items() if not path.endswith(HTML)}
    else:
        scores = {path: score for path, score in scores.items() if path not in sheets}
    if cues.shows_something(message):
        for path in [path for path in scores if path.endswith(JAVASCRIPT)][:MOST_CONTENDERS]:
            scores[path] *= 1 if _DRAWS.search(text_of(work.context.tree, path)) else 0.3
    ranked = sorted(scores or (files if len(files) == 1 else ()), key=lambda p: -scores.get(p, 0))
    return [p for p in ranked if scores.get(p, 0) >= CONTENDING * scores.get(ranked[0], 0)]
