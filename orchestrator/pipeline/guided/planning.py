"""From a request and its files to the steps of a guided run."""

import asyncio
import re
from collections import Counter
from collections.abc import Sequence

from orchestrator.index.grammars import language_of
from orchestrator.index.imports.references import HTML, JAVASCRIPT, PYTHON
from orchestrator.pipeline.choice import named_files
from orchestrator.pipeline.guided import cues
from orchestrator.pipeline.guided.components import new_element
from orchestrator.pipeline.guided.follow_ups import page_body
from orchestrator.pipeline.guided.parts import Part, name_of, parts_of
from orchestrator.pipeline.guided.questions import Questions
from orchestrator.pipeline.guided.relevance import elements_meant, evident_part, is_named_in
from orchestrator.pipeline.guided.rename import rename_steps
from orchestrator.pipeline.guided.steps import AddPart, RewritePart, Step, WriteFile
from orchestrator.pipeline.work import Work

PAGE = "index.html"
_FILE_NAME = re.compile(r"[\w.@-]+(?:/[\w.@-]+)*\.\w+")
_CALL = re.compile(r"[\w.]+\(")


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
        self._has_new_routine = False

    async def steps(self, *, ask_intent: bool) -> list[Step]:
        self._questions.ask_intent = ask_intent
        steps = await asyncio.to_thread(rename_steps, self._work) or await self._written_steps()
        await self._questions.settle_intent()
        return steps

    async def edits(self, path: str) -> list[Step]:
        """The steps that change one file which the model has been shown."""
        work, parts = self._work, parts_in_view(self._work, path)
        if step := await self._addition_or_removal(path, parts):
            return [step]
        leaves = [part for part in parts if not part.is_container]
        if path.endswith(HTML):
            leaves = elements_meant(work.message, leaves) or leaves
        labels = _labels_by_name(leaves)
        if path.endswith(HTML) and len(labels) > 1:
            # A model knows tags by heart, and a list only draws it to the first.
            labels |= {label: label for label in labels.values()}
            picked = await self._questions.pick("element", list(labels), spell_out=False)
        elif evident := evident_part(work.message, path, work.draft.lines(path), leaves):
            return [RewritePart(path, evident.label)]
        else:
            picked = await self._questions.pick("part", list(labels))
        is_styling = path.endswith(HTML) and cues.is_about_looks(work.message)
        note = "Use a style attribute." if is_styling else ""
        steps: list[Step] = [RewritePart(path, labels[name], note) for name in picked]
        return list(dict.fromkeys(steps)) or [WriteFile(path)]

    async def _written_steps(self) -> list[Step]:
        work = self._work
        named, shown = named_files(work), list(work.context.shown)
        is_creating = work.is_new_project or cues.adds(work.message)
        steps: list[Step] = [WriteFile(path) for path in named.missing if is_creating]
        if steps and (work.is_new_project or not named.files):
            return steps
        wants_new_file = not named.files and cues.kind_of_new_file(work.message)
        if work.is_new_project or wants_new_file or not shown:
            element = new_element(work)
            return [element.step if element else WriteFile(await self._new_path())]
        if not (named.files and cues.has_several_demands(work.message)):
            shown = await self._questions.pick("file", shown) or shown[:1]
        return steps + [step for path in shown for step in await self.edits(path)]

    async def _addition_or_removal(self, path: str, parts: Sequence[Part]) -> Step | None:
        """An edit that no existing part can hold."""
        work, message = self._work, self._work.message
        is_whole, to_go = work.context.shown[path].whole, cues.what_is_to_go(message)
        kind = cues.kind_of_new_routine(message)
        if kind and path.endswith(PYTHON + JAVASCRIPT) and not self._has_new_routine:
            self._has_new_routine = True
            return await self._routine(path, kind, parts)
        if is_whole and path.endswith(HTML) and (to_go or cues.adds(message)):
            return page_body(work, path)
        if is_whole and any(is_named_in(to_go, name_of(part.label)) for part in parts):
            return WriteFile(path)
        if path.endswith(HTML) and cues.is_about_looks(message):
            return await self._inline_rule(path, parts)
        if path.endswith(".css"):
            is_several = is_whole and cues.has_several_demands(message)
            return WriteFile(path) if is_several else await self._rule(path, parts)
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

    async def _rule(self, path: str, parts: Sequence[Part]) -> Step | None:
        selector = (await self._questions.name("name_rule", "selector")).partition("{")[0].strip()
        for part in sorted(parts, key=lambda part: part.label != selector):
            if selector.lstrip(".#") == part.label.lstrip(".#"):
                return RewritePart(path, part.label)
        return AddPart(path, selector) if selector and "\n" not in selector else None

    async def _inline_rule(self, path: str, parts: Sequence[Part]) -> Step | None:
        """The rule in the page's own style element, if there is one to change."""
        styles = [part for part in parts if name_of(part.label) == "style"]
        rules = [p for p in parts if any(s.start < p.start < s.end for s in styles)]
        step = await self._rule(path, rules) if rules else None
        return step if isinstance(step, RewritePart) else None

    async def _routine(self, path: str, kind: str, parts: Sequence[Part]) -> Step | None:
        message = self._work.message
        name = cues.name_of_new_routine(message)
        name = name or await self._questions.name("name_routine", "name", kind=kind)
        name = name.partition("(")[0]
        if not name.isidentifier() or name in (name_of(part.label) for part in parts):
            return None
        classes = [part.label for part in parts if part.is_container and "class " in part.label]
        if kind != "method" or not classes:
            return AddPart(path, name)
        return AddPart(path, name, max(classes, key=lambda c: is_named_in(message, name_of(c))))


def _labels_by_name(leaves: Sequence[Part]) -> dict[str, str]:
    """A part goes by its name, or by its first line where names are alike."""
    # A lone call, such as the one that registers an element, is seldom what a request is about.
    labels = [p.label for p in leaves if p.end > p.start + 1 or not _CALL.match(p.label)]
    if len(labels) * 2 < len(leaves):
        labels = [part.label for part in leaves]
    names = Counter(map(name_of, labels))
    return {name_of(label) if names[name_of(label)] == 1 else label: label for label in labels}
