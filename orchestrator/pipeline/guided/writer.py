"""Runs the steps of a guided change, and lets the gate's findings add to them."""

import asyncio
from collections import deque
from collections.abc import Sequence

from orchestrator.core.events import FileClosed
from orchestrator.core.findings import Finding
from orchestrator.pipeline.choice import shortlist
from orchestrator.pipeline.context import Choice
from orchestrator.pipeline.guided import cues
from orchestrator.pipeline.guided.buttons import idle_buttons
from orchestrator.pipeline.guided.fields import invented_fields
from orchestrator.pipeline.guided.follow_ups import at_the_change, follow_up, step_at
from orchestrator.pipeline.guided.moves import move, move_asked_for
from orchestrator.pipeline.guided.planning import Planner, parts_in_view
from orchestrator.pipeline.guided.questions import Questions
from orchestrator.pipeline.guided.rename import rename
from orchestrator.pipeline.guided.scribe import Scribe
from orchestrator.pipeline.guided.slips import slips
from orchestrator.pipeline.guided.steps import (
    MoveFile,
    RenameSymbol,
    RewritePart,
    Splice,
    Step,
    WriteFile,
)
from orchestrator.pipeline.guided.talk import Talk
from orchestrator.pipeline.work import Work

MOST_FOLLOW_UPS = 8


def suits_guidance(work: Work) -> bool:
    """Steps edit what exists, move a file only if plainly told, and need parts in a large one."""
    excerpted = [file.path for file in work.context.shown.values() if not file.whole]
    return (
        work.guided
        and (work.job.request.mode != "scaffold" or not work.index.files())
        and not (cues.moves_files(work.message) and move_asked_for(work) is None)
        and all(any(not p.is_container for p in parts_in_view(work, path)) for path in excerpted)
    )


class Guided:
    """The first attempt follows the plan, the second mends it, and later ones sample afresh."""

    def __init__(self, work: Work) -> None:
        self.samples_afresh = True
        self._work = work
        self._talk = Talk(work)
        self._questions = Questions(work, self._talk)
        self._planner = Planner(work, self._questions)
        self._steps: list[Step] = []

    async def plan(self) -> Sequence[str]:
        self._steps = await self._planner.steps()
        return [str(step) for step in self._steps]

    async def write(self, attempt: int, faults: Sequence[Finding]) -> list[Finding]:
        work = self._work
        match self._steps:
            case [MoveFile(to=None) as deletion]:
                # A small model would garble the code that needs the file. The gate names that code.
                self.samples_afresh = False
                return (
                    await self._take(deletion, Scribe(work, self._talk, 1)) if attempt == 1 else []
                )
        steps = self._steps if attempt == 1 else self._repairs(faults) if attempt == 2 else []
        steps = steps or await self._another_way(attempt, faults)
        scribe = Scribe(work, self._talk, attempt)
        waiting, taken = deque(steps), list(steps)
        while waiting:
            if unwritten := await self._take(waiting.popleft(), scribe):
                return unwritten
            if waiting or not work.draft.changes:
                continue
            findings = (await work.check(static_only=True)).findings
            accidents = [*slips(work, findings), *idle_buttons(work), *invented_fields(work)]
            further = (follow_up(work, finding) for finding in (*findings, *accidents))
            step = next((step for step in further if step and step not in taken), None)
            if step is None or len(taken) >= len(steps) + MOST_FOLLOW_UPS:
                return accidents
            waiting.append(step)
            taken.append(step)
        return []

    async def _take(self, step: Step, scribe: Scribe) -> list[Finding]:
        work, unwritten = self._work, []
        if isinstance(step, RenameSymbol):
            rename(work.draft, step)
        elif isinstance(step, MoveFile):
            unwritten = await asyncio.to_thread(move, work, step)
        elif isinstance(step, Splice):
            unwritten = work.draft.splice(step.path, step.start, step.end, [step.line])
        else:
            if work.context.tree.is_file(step.path):
                await work.load(Choice([step.path], "finding"))
            unwritten = await scribe.write(step)
            if isinstance(step, RewritePart) and not (unwritten or work.draft.changes):
                self._talk.forget()
                step = self._planner.part_named_in(await self._questions.diagnose(step.label), step)
                unwritten = await scribe.write(step)
        work.emit(FileClosed(step.path))
        return unwritten

    def _repairs(self, faults: Sequence[Finding]) -> list[Step]:
        """A step for each failing file. None if the draft lacks some of the plan."""
        if any(fault.code in ("cut_off", "no_change") for fault in faults):
            return []
        placed = [at_the_change(self._work, fault) for fault in reversed(faults)]
        first_faults = {fault.path: fault for fault in placed}
        tree = self._work.draft.tree
        return [step_at(self._work, f) for path, f in first_faults.items() if tree.is_file(path)]

    async def _another_way(self, attempt: int, faults: Sequence[Finding]) -> list[Step]:
        """Start from the original with whole files. If they stay unchanged, try the next file."""
        work = self._work
        work.draft.changes.clear()
        self._talk.forget()
        if attempt > 2 and any(fault.code == "no_change" for fault in faults):
            ranked = await asyncio.to_thread(shortlist, work)
            untried = [path for path in ranked if all(path != s.path for s in self._steps)]
            await work.load(Choice(untried[:1], "ranking"))
            if untried and untried[0] in work.context.shown:
                return await self._planner.edits(untried[0], work.message)
        excerpted = {file.path for file in work.context.shown.values() if not file.whole}
        kept = excerpted | {step.path for step in self._steps if isinstance(step, WriteFile)}
        kept |= {step.path for step in self._steps if isinstance(step, MoveFile)}
        widened = (s if s.path in kept else WriteFile(s.path) for s in self._steps)
        return list(dict.fromkeys(widened))
