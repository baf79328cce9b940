"""From a request and its files to the steps of a guided run."""

import asyncio
import re
from collections.abc import Sequence

from orchestrator.index.grammars import language_of
from orchestrator.index.imports.references import HTML, JAVASCRIPT, PYTHON
from orchestrator.pipeline import prompts
from orchestrator.pipeline.calls import Schema, list_of, one_of, record_of, strings_in
from orchestrator.pipeline.choice import INTENT, named_files, shortlist, stop_at_question
from orchestrator.pipeline.context import Choice
from orchestrator.pipeline.guided import cues
from orchestrator.pipeline.guided.follow_ups import page_body
from orchestrator.pipeline.guided.parts import Part, parts_of
from orchestrator.pipeline.guided.rename import rename_steps
from orchestrator.pipeline.guided.steps import AddPart, RewritePart, Step, WriteFile
from orchestrator.pipeline.guided.talk import Talk
from orchestrator.pipeline.work import Work

MOST_PARTS = 3
MOST_CHOICES = 100
PAGE = "index.html"
NEW_FUNCTION, NEW_METHOD, NEW_RULE = "a new function", "a new method", "a new rule"
_FILE_NAME = re.compile(r"[\w.@-]+(?:/[\w.@-]+)*\.\w+")
_PART_NAME = re.compile(r"[^{}()\n]+")


def certain_choice(work: Work) -> Choice | None:
    """A rename finds its own files, and a new file needs only one to take after."""
    if rename_steps(work):
        return Choice((), "ranking")
    kind = cues.kind_of_new_file(work.message)
    if not kind or named_files(work).files:
        return None
    files, (ranked, _) = work.index.files(), shortlist(work)
    suffixes = {"page": HTML, "stylesheet": (".css",)}.get(kind, JAVASCRIPT + PYTHON)
    alike = [path for path in files if f"{kind}s/" in path.lower() and files[path].symbols]
    fitting = [path for path in (*ranked, *files) if path.endswith(suffixes)]
    examples = sorted(alike, key=lambda path: files[path].size) or fitting
    return Choice(examples[:1], "ranking")


class Planner:
    def __init__(self, work: Work, talk: Talk) -> None:
        self._work = work
        self._talk = talk

    async def steps(self, *, ask_intent: bool) -> list[Step]:
        work = self._work
        if renames := await asyncio.to_thread(rename_steps, work):
            return renames
        named = named_files(work)
        is_creating = work.is_new_project or cues.adds(work.message)
        new_files: list[Step] = [WriteFile(path) for path in named.missing if is_creating]
        if new_files and not ask_intent:
            return new_files + ([] if work.is_new_project else await self.edits(named.files))
        if work.is_new_project or not work.context.shown or cues.kind_of_new_file(work.message):
            return [WriteFile(await self._new_path(ask_intent))]
        return await self.edits(list(work.context.shown))

    async def edits(self, paths: Sequence[str]) -> list[Step]:
        return [step for path in paths for step in await self._edits_of(path)]

    async def _new_path(self, ask_intent: bool) -> str:
        work = self._work
        if work.is_new_project and not ask_intent and cues.plainly_a_web_page(work.message):
            return PAGE
        fields: dict[str, Schema] = {"intent": INTENT} if ask_intent else {}
        task = prompts.render("name_file", is_new=work.is_new_project, ask_intent=ask_intent)
        schema = record_of(**fields, path={"type": "string"})
        answer = await work.calls.choose("plan", self._talk.asking(task), schema, 48)
        if ask_intent:
            stop_at_question(answer)
        path = str(answer.get("path")).removeprefix("./").lstrip("/")
        if work.is_new_project and path.endswith((*HTML, ".css")):
            return PAGE
        return path if _FILE_NAME.fullmatch(path) else next(iter(work.context.shown), PAGE)

    async def _edits_of(self, path: str) -> list[Step]:
        work, message = self._work, self._work.message
        shown = work.context.shown.get(path)
        parts = parts_in_view(work, path)
        leaves = [part for part in parts if not part.is_container]
        if shown is None or not leaves:
            return [WriteFile(path)] if shown else []
        if shown.whole and path.endswith(HTML) and (cues.adds(message) or cues.removes(message)):
            return [page_body(work, path)]
        if shown.whole and cues.removes(message):
            return [WriteFile(path)]
        additions = _additions(path, parts)
        if (kind := cues.kind_of_new_routine(message)) and NEW_FUNCTION in additions:
            is_method = kind == "method" and NEW_METHOD in additions
            return [await self._addition(path, parts, NEW_METHOD if is_method else NEW_FUNCTION)]
        return [
            await self._addition(path, parts, label)
            if label in additions
            else RewritePart(path, label)
            for label in await self._locate(path, leaves, additions)
        ] or [WriteFile(path)]

    async def _locate(self, path: str, leaves: Sequence[Part], additions: list[str]) -> list[str]:
        labels = [part.label for part in leaves[:MOST_CHOICES]]
        if len(labels) == 1 and not cues.adds(self._work.message):
            return labels
        labels += additions
        messages = self._talk.asking(prompts.render("locate", path=path), path)
        schema = record_of(change=list_of(one_of(labels), MOST_PARTS))
        answer = await self._work.calls.choose("plan", messages, schema, 96)
        return [label for label in strings_in(answer.get("change")) or [] if label in labels]

    async def _addition(self, path: str, parts: Sequence[Part], kind: str) -> Step:
        work = self._work
        name = cues.name_of_new_routine(work.message) if kind != NEW_RULE else None
        if not name:
            messages = self._talk.asking(prompts.render("name_part", kind=kind), path)
            answer = await work.calls.choose(
                "plan", messages, record_of(name={"type": "string"}), 32
            )
            match = _PART_NAME.match(str(answer.get("name", "")))
            name = match[0].strip() if match else ""
        if not name or (kind != NEW_RULE and not name.isidentifier()):
            return WriteFile(path)
        defines = re.compile(rf"(?:\w+ )*{re.escape(name)}(?:\(|$| =)")
        if existing := next((part for part in parts if defines.match(part.label)), None):
            return RewritePart(path, existing.label)
        if kind != NEW_METHOD:
            return AddPart(path, name)
        words = set(re.findall(r"\w+", work.message.lower())) - {"class"}
        owner = max(_classes(parts), key=lambda c: len(words & {*re.findall(r"\w+", c.lower())}))
        return AddPart(path, name, owner)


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


def _classes(parts: Sequence[Part]) -> list[str]:
    return [part.label for part in parts if part.is_container and "class " in part.label]


def _additions(path: str, parts: Sequence[Part]) -> list[str]:
    if path.endswith(PYTHON + JAVASCRIPT):
        return [NEW_FUNCTION, NEW_METHOD] if _classes(parts) else [NEW_FUNCTION]
    return [NEW_RULE] if path.endswith(".css") else []
