"""Has the model write one step, and stops it as soon as that is done."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from orchestrator.changes.parser import parse_reply
from orchestrator.core.events import Generate
from orchestrator.core.findings import Finding
from orchestrator.core.records import Message
from orchestrator.index.imports.references import HTML
from orchestrator.models.protocol import Prompt, Text, Thinking
from orchestrator.models.tokens import estimate_tokens
from orchestrator.pipeline import prompts
from orchestrator.pipeline.guided import cues
from orchestrator.pipeline.guided.relevance import ready_made
from orchestrator.pipeline.guided.shadows import unshadowed
from orchestrator.pipeline.guided.slots import Slot, slot_for, up_to_next_check
from orchestrator.pipeline.guided.steps import AddPart, RewritePart, WriteFile, WritingStep
from orchestrator.pipeline.guided.talk import Talk
from orchestrator.pipeline.overwrites import withdraw_overwrites
from orchestrator.pipeline.watch import LoopWatch
from orchestrator.pipeline.wording import plainly_asks_for_change
from orchestrator.pipeline.work import Work

# CSS has no such comment, but small models write one after a declaration.
_SLASHES_IN_CSS = re.compile(r"^(\s*[a-z-]+: [^;]+;)\s+//.*")
ROOM_TO_GROW_A_PART, ROOM_TO_GROW_A_FILE = 700, 3000


@dataclass(frozen=True, slots=True)
class Scribe:
    work: Work
    talk: Talk
    attempt: int

    async def write(self, step: WritingStep) -> list[Finding]:
        """Put the step's code in the draft, or return why that could not be done."""
        if isinstance(step, WriteFile):
            return await self._write_file(step)
        return await self._write_part(step)

    async def _write_part(self, step: RewritePart | AddPart) -> list[Finding]:
        draft = self.work.draft
        lines = draft.lines(step.path)
        slot = slot_for(step, lines)
        if slot is None:
            return []
        name = step.label if isinstance(step, RewritePart) else step.name
        template = "write_part" if isinstance(step, RewritePart) else "add_part"
        message, current = self.work.message, "\n".join(lines[slot.start : slot.end])
        task = prompts.render(
            template,
            name=name,
            path=step.path,
            note=step.note,
            ready=ready_made(self.work, step.path),
            is_fault=_only_reports_a_fault(message),
            is_one_case=_is_about_one_case(message),
            refuses_zero=cues.refuses_zero_and_below(message),
        )
        asked = self.talk.asking(task, step.path, alone=self._has_namesake(step.path, current))
        limit = estimate_tokens(current) + ROOM_TO_GROW_A_PART
        opening = prompts.opening(step.path)
        keeps_header = slot.header and not cues.may_change_signature(message)
        start = slot.header if keeps_header else slot.opening
        if cues.wants_another_check(message) and not (
            step.note or cues.may_change_signature(message)
        ):
            start = up_to_next_check(lines[slot.start : slot.end]) or start
        prefill = opening + start
        reply, is_whole = await self._stream(
            step.path, asked, prefill, limit, lambda text: slot.code_in(text)[1]
        )
        code, _ = slot.code_in(reply)
        self.talk.keep(asked, opening + "\n".join([*code, "```"]))
        if not is_whole:
            return [_endless(step.path)]
        if step.path.endswith((".css", *HTML)):
            code = [_SLASHES_IN_CSS.sub(r"\1", line) for line in code]
        return (
            draft.splice(
                step.path, slot.start, slot.end, [""] * slot.gap + unshadowed(step.path, code)
            )
            if code
            else []
        )

    def _has_namesake(self, path: str, part: str) -> bool:
        """Shown two methods of one name, a model may well rewrite the wrong one."""
        header = part.partition("\n")[0].strip()
        others = (file.text for file in self.work.context.shown.values() if file.path != path)
        return bool(header) and any(header in text for text in others)

    async def _write_file(self, step: WriteFile) -> list[Finding]:
        work, path = self.work, step.path
        is_new, current = not work.draft.tree.is_file(path), "\n".join(work.draft.lines(path))
        is_first_page = work.is_new_project and is_new and path.endswith(HTML)
        task = prompts.render(
            "write_file",
            path=path,
            note=step.note,
            is_new=is_new,
            is_first_page=is_first_page,
            has_button="button" in work.message.lower(),
        )
        asked = self.talk.asking(task, path)
        prefill = prompts.opening(path, current)
        prefill += prompts.render("page_opening") if is_first_page else step.opening
        limit = estimate_tokens(current) + ROOM_TO_GROW_A_FILE
        block = Slot(0, 0, step.opening.partition("\n")[0])

        def is_done(text: str) -> bool:
            if step.closing and "\n}" in text and block.code_in(text)[0][-1:] == ["}"]:
                return True
            return "```" in text[-12:] and _is_closed(path, text)

        reply, is_whole = await self._stream(path, asked, prefill, limit, is_done)
        if step.closing and (code := block.code_in(reply)[0]):
            reply = prompts.fenced("\n".join([*code, "", step.closing]), path)
        self.talk.keep(asked, reply)
        if not is_whole:
            return [_endless(path)]
        parsed = parse_reply(_labelled(path, reply), cut_off=False)
        own = [block for block in parsed.blocks if block.path == path][:1]
        if not own:
            return parsed.findings
        return [*work.draft.add(own), *withdraw_overwrites(work, own)]

    async def _stream(
        self,
        path: str,
        asked: list[Message],
        prefill: str,
        limit: int,
        is_done: Callable[[str], bool],
    ) -> tuple[str, bool]:
        """The reply with its prefill, and whether it came to a proper end."""
        work, reasoning = self.work, self.work.job.settings.reasoning
        if not work.calls.model.prefills:
            prefill = ""
        watch = LoopWatch(asked[1].content, shortest=limit // 2)
        written = ""

        def reply() -> str:
            # Some servers close the prefilled message, and the model then starts over.
            return written if written.lstrip().startswith("File:") else prefill + written

        def on_chunk(chunk: Text | Thinking) -> bool:
            nonlocal written
            if isinstance(chunk, Thinking):
                written = "" if chunk.retracts else written
                work.emit(Generate(self.attempt, thinking=chunk.text))
                return True
            work.emit(Generate(self.attempt, chunk.text))
            written += chunk.text
            watch.feed(chunk.text)
            echoes_prompt = asked[-1].content.rpartition("\n")[2] in written
            return not (is_done(reply()) or watch.looping or echoes_prompt)

        work.emit(Generate(self.attempt, f"File: {path}\n{prefill}"))
        room = work.calls.room_after([*asked, Message("assistant", prefill)])
        limit = max(1, min(limit, room))
        temperature, seed = work.sampling(self.attempt)
        prompt = Prompt(tuple(asked), limit, None, prefill, reasoning, temperature, seed)
        ending = await work.calls.ask("write", prompt, on_chunk)
        work.emit(Generate(self.attempt, "\n" if reply().rstrip().endswith("```") else "\n```\n"))
        return reply(), ending.finish == "stop" or is_done(reply())


def _only_reports_a_fault(message: str) -> bool:
    """Told to "do" such a report, a model brings the fault about."""
    gives_new_value = cues.changes_a_value(message) and not cues.reports_a_result(message)
    return not (plainly_asks_for_change(message) or gives_new_value)


def _is_about_one_case(message: str) -> bool:
    """A model that mends the case in a report tends to forget those that worked."""
    is_wrong_result = _only_reports_a_fault(message) and cues.reports_a_result(message)
    return is_wrong_result or bool(cues.exceptions_seen(message))


def _labelled(path: str, reply: str) -> str:
    """The first fence is the file, whatever words stand before it."""
    return f"File: {path}\n{reply[max(reply.find('```'), 0) :]}\n"


def _is_closed(path: str, reply: str) -> bool:
    """Markdown holds fences of its own, so there only the reply's end can tell."""
    fence = reply[reply.find("```") :].partition("\n")[0].rstrip("abcdefghijklmnopqrstuvwxyz")
    return not path.endswith(".md") and f"\n{fence}\n" in reply[reply.find("```") :] + "\n"


def _endless(path: str) -> Finding:
    return Finding(path, None, "cut_off", "The reply went on without end. Write only the code.")
