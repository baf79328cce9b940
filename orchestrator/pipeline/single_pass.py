"""For capable models: plan, then write the whole change in one reply. Repairs extend the talk."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from orchestrator.changes.blocks import Block
from orchestrator.changes.parser import ReplyParser
from orchestrator.core.events import FileClosed, Generate
from orchestrator.core.findings import Finding, errors_in
from orchestrator.core.records import Message
from orchestrator.models.protocol import Prompt, Text, Thinking
from orchestrator.pipeline import prompts
from orchestrator.pipeline.calls import list_of, one_of, record_of, strings_in
from orchestrator.pipeline.choice import (
    FILE_LIMIT,
    INTENT,
    earlier_exchanges,
    shortlist,
    sort_out,
    stop_at_question,
)
from orchestrator.pipeline.context import Choice, ShownFile
from orchestrator.pipeline.overwrites import UNSEEN, withdraw_overwrites
from orchestrator.pipeline.watch import LoopWatch
from orchestrator.pipeline.work import Work

MOST_STEPS = 5
MOST_FINDINGS = 12
LONGEST_REPLY = 8192
MOST_CONTINUATIONS = 3
SHORTEST_REPLY = 64
STARTS_OVER = re.compile(r"\s*(?:File:|```\w)")

CUT_OFF = Finding("", None, "cut_off", "The reply was cut off. Use short SEARCH/REPLACE blocks.")
LOOPED = Finding("", None, "loop", "The reply repeated itself without end. Write each file once.")


@dataclass
class _Reading:
    """One reply, parsed as it streams."""

    parser: ReplyParser = field(default_factory=ReplyParser)
    text: str = ""
    kept: list[Block] = field(default_factory=list)
    """Blocks that had closed before the model started over."""

    @property
    def blocks(self) -> list[Block]:
        return [*self.kept, *self.parser.blocks]


class SinglePass:
    samples_afresh = False

    def __init__(self, work: Work, ask_intent: bool) -> None:
        self._work = work
        self._ask_intent = ask_intent
        self._ranked: list[str] = []
        self._talk: list[Message] = []
        self._unbuilt: list[Finding] = []
        """Files whose blocks did not apply. They stay faults until they are sent again."""

    async def plan(self) -> Sequence[str]:
        work, ask_intent = self._work, self._ask_intent
        self._ranked = await asyncio.to_thread(shortlist, work)
        others = [path for path in self._ranked if path not in work.context.shown]
        fields = dict(INTENT) if ask_intent else {}
        fields["steps"] = list_of({"type": "string"}, MOST_STEPS)
        if others:
            fields["moreFiles"] = list_of(one_of(others), FILE_LIMIT)
        self._talk = self._opening(
            prompts.render("plan", may_ask=bool(others), ask_intent=ask_intent)
        )
        answer = await work.calls.choose("plan", self._talk, record_of(**fields), 400)
        if ask_intent:
            stop_at_question(answer)
        steps = (strings_in(answer.get("steps")) or [work.message[:200]])[:MOST_STEPS]
        more = await work.load(sort_out(work, strings_in(answer.get("moreFiles")) or []))
        self._talk += [
            Message("assistant", "\n".join(f"- {step}" for step in steps)),
            prompts.user("write", files=self._shown(more), has_files=bool(work.context.shown)),
        ]
        return steps

    async def write(self, attempt: int, faults: Sequence[Finding]) -> list[Finding]:
        """Add one reply to the draft. Returns what kept it from being read or applied."""
        work = self._work
        if faults:
            await self._ask_for_repair(faults)
        reading, stopped = await self._read_reply(attempt)
        self._talk.append(Message("assistant", reading.text))
        unbuilt = await asyncio.to_thread(work.draft.redo, reading.blocks)
        resent = {block.path for block in reading.blocks}
        self._unbuilt = [f for f in errors_in(self._unbuilt) if f.path not in resent] + unbuilt
        unread = [stopped] if stopped else list(reading.parser.findings)
        return [*unread, *self._unbuilt, *withdraw_overwrites(work, reading.blocks)]

    def _opening(self, task: str) -> list[Message]:
        context, index = self._work.context, self._work.index
        linked = [
            other
            for path in context.shown
            for other in (*index.imports_of(path), *index.importers_of(path))
        ]
        project = prompts.user(
            "project",
            rules=context.rules(),
            summaries=context.summaries(path for path in self._ranked if path not in linked),
            signatures=context.signatures(linked),
            files=context.shown.values(),
            earlier=earlier_exchanges(self._work),
            request=self._work.message,
            is_new=self._work.is_new_project,
            task=task,
        )
        return [prompts.system("system"), project]

    def _shown(self, paths: Sequence[str]) -> list[ShownFile]:
        return [self._work.context.shown[path] for path in paths]

    async def _ask_for_repair(self, faults: Sequence[Finding]) -> None:
        work = self._work
        faults = faults[:MOST_FINDINGS]
        involved = [path for fault in faults for path in (fault.path, *fault.related)]
        to_read = [path for path in involved if work.context.tree.is_file(path)]
        loaded = await work.load(Choice(to_read, "finding"))
        quoted = [(fault, self._line_of(fault)) for fault in faults]
        for fault in faults:
            if fault.code.startswith("path_"):
                work.draft.withdraw(fault.path)
        self._talk.append(prompts.user("repair", files=self._shown(loaded), faults=quoted))
        if work.calls.room_after(self._talk) < work.calls.model.window / 4:
            work.draft.changes.clear()
            self._unbuilt = []
            advice = [(fault, line) for fault, line in quoted if fault.code != UNSEEN]
            self._talk = self._opening(prompts.render("start_again", faults=advice))

    def _line_of(self, fault: Finding) -> str:
        if not fault.line or fault.path not in self._work.draft.changes:
            return ""
        lines = self._work.draft.lines(fault.path)
        return "".join(lines[fault.line - 1 : fault.line]).strip()[:200]

    async def _read_reply(self, attempt: int) -> tuple[_Reading, Finding | None]:
        """Continue a reply that hits the length limit. Also returns why it has no end, if so."""
        work = self._work
        reading = _Reading()
        watch = LoopWatch("".join(file.text for file in work.context.shown.values()))
        is_resuming = False

        def on_chunk(chunk: Text | Thinking) -> bool:
            nonlocal reading
            if isinstance(chunk, Thinking):
                if chunk.retracts and not is_resuming:
                    reading = _Reading()
                work.emit(Generate(attempt, thinking=chunk.text))
                return True
            work.emit(Generate(attempt, chunk.text))
            if not is_resuming:
                self._take(reading, chunk.text)
            watch.feed(chunk.text)
            return not watch.looping

        for _ in range(1 + MOST_CONTINUATIONS):
            if not (prompt := self._prompt(reading.text)):
                break
            reply = await work.calls.ask("write", prompt, on_chunk)
            if is_resuming:
                if STARTS_OVER.match(reply.text):
                    reading = _Reading(kept=reading.blocks)
                self._take(reading, reply.text)
            if reply.finish == "interrupted":
                return reading, LOOPED
            if reply.finish == "stop":
                self._announce(reading.parser.close(cut_off=False))
                return reading, None
            if not reply.text:
                break
            is_resuming = True
        return reading, CUT_OFF

    def _prompt(self, so_far: str) -> Prompt | None:
        calls, messages = self._work.calls, self._talk
        said = [Message("assistant", so_far)] if so_far else []
        prefill = so_far if calls.model.prefills else ""
        if so_far and not prefill:
            messages, said = [*messages, *said, prompts.user("continue")], []
        room = min(calls.room_after([*messages, *said]), LONGEST_REPLY)
        if so_far and room < SHORTEST_REPLY:
            return None
        reasoning = "off" if so_far else self._work.job.settings.reasoning
        temperature, seed = self._work.sampling(1)
        room = max(room, SHORTEST_REPLY)
        return Prompt(tuple(messages), room, None, prefill, reasoning, temperature, seed)

    def _take(self, reading: _Reading, text: str) -> None:
        reading.text += text
        self._announce(reading.parser.feed(text))

    def _announce(self, blocks: Sequence[Block]) -> None:
        for block in blocks:
            self._work.emit(FileClosed(block.path))
