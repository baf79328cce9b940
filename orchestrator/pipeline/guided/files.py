"""The files of a guided run. The model is asked only when they are not evident."""

import asyncio
import re
from pathlib import PurePosixPath

from orchestrator.index.clues import read_clues
from orchestrator.index.imports.references import HTML, JAVASCRIPT, PYTHON
from orchestrator.index.roles import Role, role_of
from orchestrator.pipeline import prompts
from orchestrator.pipeline.choice import (
    FILE_LIMIT,
    earlier_exchanges,
    just_changed,
    named_files,
    ranked_files,
    shortlist,
)
from orchestrator.pipeline.context import Choice, lines_within
from orchestrator.pipeline.guided import cues
from orchestrator.pipeline.guided.components import new_element
from orchestrator.pipeline.guided.moves import certain_steps
from orchestrator.pipeline.guided.relevance import (
    draws,
    has_markup_meant,
    is_named_in,
    related_functions,
    terms_in,
)
from orchestrator.pipeline.guided.suspects import helper_files, suspect_files
from orchestrator.pipeline.snapshot import text_of
from orchestrator.pipeline.work import Work

CONTENDING = 0.6
"""The share of the best score that keeps a file in the running."""
MOST_CONTENDERS = 3
BYTES_WORTH_READING = 2000
"""Up to here, reading the contenders costs about what a call to choose among them would."""
MARKUP_BONUS = 0.7
MOST_OUTLINED = 12


async def guided_choice(work: Work) -> Choice:
    return await asyncio.to_thread(_evident_choice, work) or await _choice_from_outline(work)


async def _choice_from_outline(work: Work) -> Choice:
    files = work.index.files()
    ranked = await asyncio.to_thread(_weighed, work, work.message)
    paths = [path for path in dict.fromkeys([*ranked, *files]) if _may_change(work.message, path)]
    paths = (paths or list(files))[: MOST_CONTENDERS * 2 if ranked else MOST_OUTLINED]
    if len(paths) <= 1:
        return Choice(paths, "ranking")

    def meant(answer: str) -> list[str]:
        names = {PurePosixPath(name).name for name in re.findall(r"`([^`(]+)[`(]", answer)}
        by_name = [path for path in paths if PurePosixPath(path).name in names]
        return by_name or [path for path in paths if names & files[path].defined]

    entries = (f"{path}: {files[path].summary}".rstrip(": ") for path in paths)
    question = prompts.user(
        "outline",
        listing=lines_within(entries, work.calls.model.window / 3),
        earlier=earlier_exchanges(work),
        request=work.message,
        prefills=work.calls.model.prefills,
    )
    answer = await work.calls.finish(
        "choose files",
        [prompts.system("system"), question],
        prompts.render("point_at_name"),
        lambda so_far: len(meant(so_far)) == 1 or (bool(meant(so_far)) and "\n" in so_far),
    )
    chosen = meant(answer)[:MOST_CONTENDERS]
    return Choice(chosen, "model") if chosen else Choice(paths[:1], "ranking")


def _evident_choice(work: Work) -> Choice | None:
    if certain_steps(work):
        return Choice((), "ranking")
    named = named_files(work)
    if named.files:
        return named
    if element := new_element(work):
        # An example costs reading, and pays only if the element works with the project's data.
        return Choice([element.sibling] if related_functions(work) else [], "ranking")
    if kind := cues.kind_of_new_file(work.message):
        return Choice(_file_to_take_after(work, kind), "ranking")
    demands, files = cues.demands_in(work.message), work.index.files()
    contenders = list(dict.fromkeys(p for demand in demands for p in _contenders(work, demand)))
    size = sum(files[path].size for path in contenders)
    if len(contenders) == 1 or (
        0 < len(contenders) <= MOST_CONTENDERS * len(demands)
        and size <= BYTES_WORTH_READING * len(demands)
    ):
        return Choice(contenders[:FILE_LIMIT], "ranking", named.missing)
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


def _contenders(work: Work, demand: str) -> list[str]:
    scores = _weighed(work, demand)
    paths = [path for path in scores if scores[path] >= CONTENDING * max(scores.values())]
    if suspects := suspect_files(work, demand, list(scores)[: 2 * MOST_CONTENDERS]):
        # In a large project, code that is able to cause the fault is everywhere.
        paths = suspects if len(suspects) <= MOST_CONTENDERS else paths
    if len(paths) > 1 and not suspects and _is_singled_out(work, *paths):
        paths = paths[:1]
    if len(paths) == 1 and not suspects:
        paths += helper_files(work, demand, paths[0])[: MOST_CONTENDERS - 1]
    return paths


def _may_change(demand: str, path: str) -> bool:
    """Words that a README or a stylesheet shares with a request seldom mean that it is meant."""
    if role_of(path) is Role.DOCUMENT:
        return Role.DOCUMENT in read_clues(demand).roles
    return not path.endswith(".css") or cues.is_about_looks(demand)


def _weighed(work: Work, demand: str) -> dict[str, float]:
    """The ranking's scores, weighed by what the request is about. The best comes first."""
    tree = work.context.tree
    scores = {file.path: file.score for file in ranked_files(work, demand)}
    best = max(scores.values(), default=1)
    scores |= dict.fromkeys(just_changed(work), best)
    scores = {path: score for path, score in scores.items() if _may_change(demand, path)}
    sheets = [path for path in work.index.files() if path.endswith(".css")]
    if cues.is_about_looks(demand) and sheets:
        sheet = max(sheets, key=lambda path: scores.get(path, 0))
        scores[sheet] = scores.get(sheet, 0) + best * 1.2
        if not cues.adds(demand):
            scores = {path: score for path, score in scores.items() if not path.endswith(HTML)}
    else:
        scores = _with_scripts(work, demand, scores, best)
    if cues.shows_something(demand):
        for path in [path for path in scores if path.endswith(JAVASCRIPT)][: 2 * MOST_CONTENDERS]:
            scores[path] *= 1 if draws(text_of(tree, path)) else 0.3
    return dict(sorted(scores.items(), key=lambda item: -item[1]))


def _with_scripts(
    work: Work, demand: str, scores: dict[str, float], best: float
) -> dict[str, float]:
    """People name what they see on a page, and its scripts may not have those words."""
    tree, files = work.context.tree, work.index.files()
    scripts = [path for path in dict.fromkeys([*scores, *files]) if path.endswith(JAVASCRIPT)]
    writers = [p for p in scripts[:MOST_OUTLINED] if has_markup_meant(demand, text_of(tree, p))]
    for path in writers:
        scores[path] = scores.get(path, 0) + best * MARKUP_BONUS / len(writers)
    if cues.names_a_heading(demand):
        pages = [path for path in dict.fromkeys([*scores, *files]) if path.endswith(HTML)]
        for path in [*pages[:MOST_CONTENDERS], *scripts[:MOST_OUTLINED]]:
            if re.search(r"<h[1-3]\b", text_of(tree, path)):
                scores[path] = scores.get(path, 0) + best
    leader = max(scores, key=scores.__getitem__, default="")
    if leader.endswith(HTML) and not cues.is_about_markup(demand):
        for path in work.index.imports_of(leader):
            if path.endswith(JAVASCRIPT) and draws(text_of(tree, path)):
                scores[path] = scores[leader]
    return scores
