"""From a request and its files to the steps of a guided run."""

import asyncio
import re
from collections.abc import Sequence

from orchestrator.index.imports.references import HTML, JAVASCRIPT, PYTHON
from orchestrator.pipeline import prompts
from orchestrator.pipeline.calls import Schema, record_of
from orchestrator.pipeline.choice import INTENT, named_files, stop_at_question
from orchestrator.pipeline.guided import cues
from orchestrator.pipeline.guided.components import new_element
from orchestrator.pipeline.guided.follow_ups import page_body
from orchestrator.pipeline.guided.locating import Place, locate, parts_in_view
from orchestrator.pipeline.guided.parts import name_of
from orchestrator.pipeline.guided.relevance import evident_part, is_named_in
from orchestrator.pipeline.guided.rename import rename_steps
from orchestrator.pipeline.guided.steps import AddPart, RewritePart, Step, WriteFile
from orchestrator.pipeline.guided.talk import Talk
from orchestrator.pipeline.work import Work

PAGE = "index.html"
_FILE_NAME = re.compile(r"[\w.@-]+(?:/[\w.@-]+)*\.\w+")


class Planner:
    def __init__(self, work: Work, talk: Talk) -> None:
        self._work = work
        self._talk = talk
        self._ask_intent = False
        """While the intent is open, the next call asks for it too."""
        self._new_routine = ""

    async def steps(self, *, ask_intent: bool) -> list[Step]:
        work, self._ask_intent = self._work, ask_intent
        steps = await asyncio.to_thread(rename_steps, work) or await self._written_steps()
        if self._ask_intent:
            await self._ask("intent_alone", None)
        return steps

    async def _written_steps(self) -> list[Step]:
        work = self._work
        named = named_files(work)
        is_creating = work.is_new_project or cues.adds(work.message)
        new_files: list[Step] = [WriteFile(path) for path in named.missing if is_creating]
        if new_files and (work.is_new_project or not named.files):
            return new_files
        if work.is_new_project or (not named.files and cues.kind_of_new_file(work.message)):
            element = new_element(work)
            return [element.step if element else WriteFile(await self._new_path())]
        if not work.context.shown:
            return [WriteFile(await self._new_path())]
        shown = list(work.context.shown)
        if named.files and cues.has_several_demands(work.message):
            return new_files + [step for path in shown for step in await self.edits([path])]
        return new_files + await self.edits(shown)

    async def edits(self, paths: Sequence[str]) -> list[Step]:
        """The steps that change one of these files, or several if the request has several parts."""
        if not paths:
            return []
        if len(paths) == 1:
            step = await self._step_without_place(paths[0]) or self._evident_step(paths[0])
            if step:
                return [step]
        ask_intent, self._ask_intent = self._ask_intent, False
        places = await locate(self._work, self._talk, paths, ask_intent=ask_intent)
        steps = [await self._step_at(place, is_settled=len(paths) == 1) for place in places]
        return list(dict.fromkeys(steps))

    def _evident_step(self, path: str) -> Step | None:
        work = self._work
        if path.endswith(HTML) or cues.has_several_demands(work.message):
            return None
        leaves = [part for part in parts_in_view(work, path) if not part.is_container]
        part = evident_part(work.message, path, work.draft.lines(path), leaves)
        return RewritePart(path, part.label) if part else None

    async def _step_at(self, place: Place, *, is_settled: bool) -> Step:
        step = None if is_settled else await self._step_without_place(place.path)
        return step or (
            RewritePart(place.path, place.label) if place.label else WriteFile(place.path)
        )

    async def _step_without_place(self, path: str) -> Step | None:
        """Edits that no existing part can hold: something is added, or taken away."""
        work, message = self._work, self._work.message
        is_whole, to_go = work.context.shown[path].whole, cues.what_is_to_go(message)
        kind = cues.kind_of_new_routine(message)
        if kind and path.endswith(PYTHON + JAVASCRIPT):
            return await self._routine(path, kind)
        if is_whole and path.endswith(HTML) and (to_go or cues.adds(message)):
            return page_body(work, path)
        names = (name_of(part.label) for part in parts_in_view(work, path))
        if is_whole and any(is_named_in(to_go, name) for name in names):
            return WriteFile(path)
        if path.endswith(".css"):
            is_several = is_whole and cues.has_several_demands(message)
            return WriteFile(path) if is_several else await self._rule(path)
        return None

    async def _ask(self, template: str, field: str | None, **values: object) -> str:
        ask_intent, self._ask_intent = self._ask_intent, False
        fields: dict[str, Schema] = {"intent": INTENT} if ask_intent else {}
        fields |= {field: {"type": "string"}} if field else {}
        messages = self._talk.asking(prompts.render(template, ask_intent=ask_intent, **values))
        answer = await self._work.calls.choose("plan", messages, record_of(**fields), 48)
        if ask_intent:
            stop_at_question(answer)
        return str(answer.get(field or "", "")).strip()

    async def _new_path(self) -> str:
        work = self._work
        if work.is_new_project and cues.plainly_a_web_page(work.message):
            return PAGE
        path = await self._ask("name_file", "path", is_new=work.is_new_project)
        path = path.removeprefix("./").lstrip("/")
        if work.is_new_project and path.endswith((*HTML, ".css")):
            return PAGE
        return path if _FILE_NAME.fullmatch(path) else next(iter(work.context.shown), PAGE)

    async def _rule(self, path: str) -> Step | None:
        selector = (await self._ask("name_rule", "selector")).partition("{")[0].strip()
        labels = [part.label for part in parts_in_view(self._work, path)]
        if label := next((label for label in labels if selector in (label, label[1:])), None):
            return RewritePart(path, label)
        return AddPart(path, selector) if selector and "\n" not in selector else None

    async def _routine(self, path: str, kind: str) -> Step | None:
        work = self._work
        name = cues.name_of_new_routine(work.message)
        name = name or (await self._ask("name_routine", "name", kind=kind)).partition("(")[0]
        parts = parts_in_view(work, path)
        is_planned, self._new_routine = name == self._new_routine, name
        if is_planned or not name.isidentifier() or name in (name_of(p.label) for p in parts):
            return None
        classes = [part.label for part in parts if part.is_container and "class " in part.label]
        if kind != "method" or not classes:
            return AddPart(path, name)
        words = set(re.findall(r"\w+", work.message.lower()))
        return AddPart(path, name, max(classes, key=lambda label: name_of(label).lower() in words))
