"""From a request and its files to the steps of a guided run."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import replace

from orchestrator.index.grammars import language_of
from orchestrator.index.imports.references import HTML, JAVASCRIPT, PYTHON
from orchestrator.pipeline.choice import named_files
from orchestrator.pipeline.guided import cues
from orchestrator.pipeline.guided.components import new_element
from orchestrator.pipeline.guided.follow_ups import page_body
from orchestrator.pipeline.guided.locating import Locator, Place, named_in, places_in
from orchestrator.pipeline.guided.moves import certain_steps
from orchestrator.pipeline.guided.parts import Part, class_name_of, name_of, parts_of, selector_of
from orchestrator.pipeline.guided.questions import Questions
from orchestrator.pipeline.guided.relevance import (
    elements_meant,
    evident_part,
    evident_rule,
    is_named_in,
    terms_in,
)
from orchestrator.pipeline.guided.steps import AddPart, RewritePart, Step, WriteFile
from orchestrator.pipeline.guided.suspects import suspects_among
from orchestrator.pipeline.work import Work

PAGE = "index.html"
MOST_DEMANDS = 5
_FILE_NAME = re.compile(r"[\w.@-]+(?:/[\w.@-]+)*\.\w+")
_CALL = re.compile(r"[\w.]+\(")
_CALL_OR_VARIABLE = re.compile(rf"{_CALL.pattern}|\s*(?:let|var) ")


def parts_in_view(work: Work, path: str) -> list[Part]:
    """Only a part that the model was shown in full may be rewritten."""
    shown, lines = work.context.shown.get(path), work.draft.lines(path)
    if shown is None or not language_of(path):
        return []
    return [
        part
        for part in parts_of(lines)
        if shown.whole or part.is_container or "\n".join(lines[part.start : part.end]) in shown.text
    ]


class Planner:
    def __init__(self, work: Work, questions: Questions) -> None:
        self._work = work
        self._questions = questions

    async def steps(self) -> list[Step]:
        return await asyncio.to_thread(certain_steps, self._work) or await self._written_steps()

    def part_named_in(self, diagnosis: str, blamed: RewritePart) -> RewritePart:
        """The part that the model holds to be the cause, if that is plainly another."""
        places = [place for path in self._work.context.shown for place in self._places(path, "")]
        match named_in(diagnosis, places):
            case [place]:
                return RewritePart(place.path, place.part.label, diagnosis)
        return replace(blamed, note=diagnosis)

    async def edits(self, path: str, demand: str, locator: Locator | None = None) -> list[Step]:
        """The steps that change one file which the model has been shown."""
        work, parts = self._work, parts_in_view(self._work, path)
        if step := await self._addition_or_removal(path, parts, demand):
            return [step]
        lines, places = work.draft.lines(path), suspects_among(demand, self._places(path, demand))
        leaves = [place.part for place in places]
        if path.endswith(HTML):
            meant = elements_meant(demand, leaves) or leaves
        elif cues.functions_in_trace(demand):
            meant = leaves
        else:
            meant = [evident] if (evident := evident_part(demand, path, lines, leaves)) else leaves
        left: Sequence[Place] = [place for place in places if place.part in meant]
        if not _is_title_and_heading(left):
            left = await (locator or self._locator(demand)).parts_among(left)
            if len(left) > 1 and work.context.shown[path].whole:
                return [WriteFile(path)]
            left = left[:1]
        is_styling = path.endswith(HTML) and cues.is_about_looks(demand)
        note = "Use a style attribute." if is_styling else ""
        return [RewritePart(path, place.part.label, note) for place in left] or [WriteFile(path)]

    async def _written_steps(self) -> list[Step]:
        work = self._work
        named = named_files(work)
        is_creating = work.is_new_project or cues.adds(work.message)
        steps: list[Step] = [WriteFile(path) for path in named.missing if is_creating]
        if steps and (work.is_new_project or not named.files):
            return steps
        wants_new_file = not named.files and cues.kind_of_new_file(work.message)
        if work.is_new_project or wants_new_file or not work.context.shown:
            element = new_element(work)
            return [element.step if element else WriteFile(await self._new_path())]
        for demand in cues.demands_in(work.message)[:MOST_DEMANDS]:
            locator = self._locator(demand)
            for path in await self._files_for(demand, locator):
                steps += await self.edits(path, demand, locator)
        # A file that is written whole takes in every demand on it.
        whole = {step.path for step in steps if isinstance(step, WriteFile)}
        return [s for s in dict.fromkeys(steps) if isinstance(s, WriteFile) or s.path not in whole]

    async def _files_for(self, demand: str, locator: Locator) -> list[str]:
        shown = list(self._work.context.shown)
        named = [path for path in self._work.index.mentioned(demand).found if path in shown]
        if len(named) == 1 or (named and cues.applies_to_each(demand)):
            return named
        pages = [path for path in named or shown if path.endswith(HTML)]
        if len(pages) == 1 and cues.adds(demand) and cues.wants_a_working_button(demand):
            return pages  # Its script follows, once the button is there.
        everywhere = [place for path in named or shown for place in self._places(path, demand)]
        places = suspects_among(demand, everywhere)
        return [await locator.file_among(places)] if places else shown[:1]

    def _locator(self, demand: str) -> Locator:
        return Locator(self._questions, demand, is_one_of_several=demand != self._work.message)

    def _places(self, path: str, demand: str) -> list[Place]:
        places = places_in(path, self._work.draft.lines(path), parts_in_view(self._work, path))
        # Seldom meant: a lone call, as to register an element, and a variable's first value.
        seldom = _CALL if cues.is_about_a_first_value(demand) else _CALL_OR_VARIABLE
        others = [place for place in places if "\n" in place.text or not seldom.match(place.text)]
        return others if len(others) * 3 >= len(places) else places

    async def _addition_or_removal(
        self, path: str, parts: Sequence[Part], demand: str
    ) -> Step | None:
        """An edit that no existing part can hold."""
        work = self._work
        is_whole, to_go = work.context.shown[path].whole, cues.what_is_to_go(demand)
        if path.endswith(PYTHON + JAVASCRIPT) and (
            step := await self._routine(path, parts, demand)
        ):
            return step
        if is_whole and path.endswith(HTML):
            if cues.removes_or_moves(demand) or cues.adds(demand):
                return page_body(work, path)
        elif is_whole and any(is_named_in(to_go, name_of(part.label)) for part in parts):
            return WriteFile(path)
        if path.endswith(HTML) and cues.is_about_looks(demand):
            return await self._inline_rule(path, parts, demand)
        if path.endswith(".css"):
            is_several = cues.has_several_demands(work.message) or cues.applies_to_each(demand)
            return (
                WriteFile(path)
                if is_whole and is_several
                else await self._rule(path, parts, demand)
            )
        return None

    async def _new_path(self) -> str:
        work = self._work
        if work.is_new_project and cues.plainly_a_web_page(work.message):
            return PAGE
        words = re.findall(r"[a-z0-9]+", cues.name_of_new("page", work.message).lower())
        tree, page = work.context.tree, "-".join(words) + ".html"
        # With no build step, a page is an HTML file of its own.
        if words and tree.is_file(PAGE) and not tree.is_file("package.json"):
            return page
        path = await self._questions.name("name_file", "path", is_new=work.is_new_project)
        path = path.removeprefix("./").lstrip("/")
        if work.is_new_project and path.endswith((*HTML, ".css")):
            return PAGE
        return path if _FILE_NAME.fullmatch(path) else next(iter(work.context.shown), PAGE)

    async def _rule(self, path: str, parts: Sequence[Part], demand: str) -> Step | None:
        if evident := evident_rule(demand, parts):
            return RewritePart(path, evident.label)
        selector = selector_of(await self._questions.name("name_rule", "selector"))
        for part in sorted(parts, key=lambda part: selector_of(part.label) != selector):
            if selector.lstrip(".#") == selector_of(part.label).lstrip(".#"):
                return RewritePart(path, part.label)
        return AddPart(path, selector) if selector and "\n" not in selector else None

    async def _inline_rule(self, path: str, parts: Sequence[Part], demand: str) -> Step | None:
        """The rule in the page's own style element, if there is one to change."""
        styles = [part for part in parts if name_of(part.label) == "style"]
        rules = [p for p in parts if any(s.start < p.start < s.end for s in styles)]
        step = await self._rule(path, rules, demand) if rules else None
        return step if isinstance(step, RewritePart) else None

    async def _routine(self, path: str, parts: Sequence[Part], demand: str) -> Step | None:
        kind, name = cues.kind_of_new_routine(demand), cues.routine_wished_for(demand)
        if kind:
            name = cues.name_of_new_routine(demand)
            name = name or await self._questions.name("name_routine", "name", kind=kind)
            name = name.partition("(")[0]
        elif name and self._work.index.files_with_word(name):
            return None
        if not name or not name.isidentifier() or name in (name_of(p.label) for p in parts):
            return None
        classes = [part for part in parts if part.is_container and "class " in part.label]
        if kind not in ("method", None) or not classes:
            return AddPart(path, name)
        lines = self._work.draft.lines(path)

        def fit(part: Part) -> tuple[bool, int]:
            shared = terms_in(demand) & terms_in("\n".join(lines[part.start : part.end]))
            return is_named_in(demand, class_name_of(part.label)), len(shared)

        return AddPart(path, name, max(classes, key=fit).label)


def _is_title_and_heading(places: Sequence[Place]) -> bool:
    """With the same words in both, "the title" means the two."""
    tags = [name_of(place.part.label) for place in places]
    texts = {re.sub(r"<[^>]*>", "", place.text).strip() for place in places}
    return len(places) == 2 and "title" in tags and len(texts) == 1
