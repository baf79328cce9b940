"""Locate, edit, check, try again. The best try so far is what the draft holds."""

import asyncio
from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import replace

from orchestrator.changes.changeset import FileChange
from orchestrator.core.events import FileClosed, Generate
from orchestrator.core.findings import Finding
from orchestrator.index.roles import Role, role_of
from orchestrator.pipeline import prompts
from orchestrator.pipeline.actions.observation import Observation
from orchestrator.pipeline.actions.table import report
from orchestrator.pipeline.actions.wiring import export, wire
from orchestrator.pipeline.choice import choose_files
from orchestrator.pipeline.effort import effort_of
from orchestrator.pipeline.guided.completion import UnusableError
from orchestrator.pipeline.guided.edits import Editor
from orchestrator.pipeline.guided.evidence import LONGEST_FAILURE, Evidence, gather, likeliest_parts
from orchestrator.pipeline.guided.follow_ups import follow_up, repair_of, rework
from orchestrator.pipeline.guided.judging import Judge, Try
from orchestrator.pipeline.guided.mutations import mend_by_mutation
from orchestrator.pipeline.guided.pages import ScriptWriter, dead_buttons
from orchestrator.pipeline.guided.parts import Part, parts_of
from orchestrator.pipeline.guided.planning import Step, ask_for_path, choose_steps
from orchestrator.pipeline.guided.reproducing import reproduce
from orchestrator.pipeline.literals import calls_in
from orchestrator.pipeline.starters import lay_template
from orchestrator.pipeline.work import Work

MOST_FOLLOW_UPS = 4
PLACES_TRIED = 3
TRIES_ON_TOP = 3
MOST_REPEATS = 3
MOST_HUNCHES = 3


class Guided:
    samples_afresh = True
    _evidence: Evidence
    _judge: Judge

    def __init__(self, work: Work) -> None:
        self._work = work
        self._parts: Sequence[Part] = ()
        self._steps: list[Step] = []
        self._base: dict[str, FileChange] = {}
        self._tries: list[Try] = []
        self._taken: list[tuple[Step, dict[str, FileChange]]] = []
        """The last try's steps, each with the draft from before it."""
        self._turns: Counter[Part] = Counter()
        """How often each place has been tried."""
        self._lines: Counter[tuple[Part, int]] = Counter()
        self._scripts = ScriptWriter(work)
        self._built_on: list[Try] = []
        self._repairs: set[int] = set()
        """The numbers of the tries that mended the one before."""

    async def plan(self) -> Sequence[str]:
        work = self._work
        failures = () if work.is_new_project else await self._failures_meant()
        self._evidence = evidence = await asyncio.to_thread(gather, work, failures)
        if work.is_new_project:
            self._steps = [Step("create", await self._first_file())]
        else:
            choice = await choose_files(work, evidence.failure)
            query = f"{work.search_words}\n{evidence.query}".lstrip()
            self._evidence = evidence = without_check = replace(evidence, query=query)
            self._parts = await asyncio.to_thread(likeliest_parts, work, evidence, choice)
            if found := await reproduce(work, evidence, self._parts):
                work.reproduction, evidence = found
                self._evidence = evidence
                self._parts = await asyncio.to_thread(likeliest_parts, work, evidence, choice)
            work.note_shown({part.path: False for part in self._parts}, choice)
            self._steps = await choose_steps(work, evidence, self._parts)
            if self._steps[0].is_mechanical:  # Only the check could be wrong.
                work.reproduction, self._evidence = None, without_check
        self._base = dict(work.draft.changes)
        self._judge = await asyncio.to_thread(Judge, work, self._evidence)
        return [str(step)[:1].upper() + str(step)[1:] for step in self._steps]

    async def act(self, attempt: int, faults: Sequence[Finding]) -> list[Finding]:
        work, effort = self._work, effort_of(self._work.job)
        try:
            for count in range(1, effort.judged_tries + 1):
                self._tries.append(last := await self._try(attempt))
                said = last.reason or last.doubt or "It passes the checks."
                report(work, "try", {"number": len(self._tries)}, Observation(said, last.is_right))
                is_enough = count >= effort.tries and not self._is_judged()
                if last.is_right or is_enough or self._has_run_dry():
                    break
        finally:
            # Also when the budget runs out in the middle of a try.
            best = max(self._tries, key=lambda each: each.merit, default=None)
            work.draft.changes = dict(best.changes) if best else work.draft.changes
        assert best is not None
        is_last = attempt >= effort.attempts or self._has_run_dry()
        doubt = Finding("", None, "not_shown", best.doubt, "warning" if is_last else "error")
        work.needs_review = bool(best.doubt) and not (best.may_be_written or work.is_new_project)
        return [*best.faults, *([doubt] if best.doubt else [])]

    def _is_judged(self) -> bool:
        """Whether running the code tells tries apart. A whole file takes too long to try often."""
        has_raised = any(each.raised for each in self._tries)
        is_small = all(step.kind != "create" for step in self._steps)
        return is_small and bool(self._evidence.failures or self._work.reproduction or has_raised)

    def _has_run_dry(self) -> bool:
        last = self._tries[-MOST_REPEATS:]
        hunches = sum(each.is_hunch for each in self._tries)
        return sum(each.is_repeat for each in last) == MOST_REPEATS or hunches >= MOST_HUNCHES

    async def _failures_meant(self) -> Sequence[Finding]:
        """Tests may have been failing for long, and for other reasons."""
        work = self._work
        failing = await asyncio.to_thread(work.session.failing)
        if any(calls_in(work.message)):
            # A test that is named as a file did not load, and so says nothing of that call.
            failing = [f for f in failing if f.message.partition(" ")[0] not in work.index.files()]
        if not failing:
            return ()
        question = prompts.user("failures", request=work.message, failures=failing[:2])
        talk = [prompts.system("system"), question]
        return (
            ()
            if await work.calls.pick("relate", talk, "related", ["yes", "no"]) == "no"
            else failing
        )

    async def _first_file(self) -> str:
        if template := await lay_template(self._work):
            return template.entry
        question = prompts.user("first_file", request=self._work.message)
        return await ask_for_path(self._work, [prompts.system("system"), question])

    async def _try(self, attempt: int) -> Try:
        work = self._work
        evidence, start = self._evidence, self._base
        if evidence.failures and len(self._tries) == 1:
            work.draft.changes = dict(start)
            if await mend_by_mutation(work, evidence, self._parts):
                return await self._judge.judge(self._tries)
        if repair := self._repair():
            evidence = replace(evidence, failure=repair[0].message[:LONGEST_FAILURE], frames=())
            steps, variation = [repair[1]], 0
            start, self._taken = self._tries[-1].changes, []
        elif further := self._try_to_build_on():
            evidence = replace(evidence, failure=further[0].failure, frames=())
            steps, variation = [further[1]], self._built_on.count(further[0])
            if not steps[0].size:  # A planned step has had its first variations already.
                variation += 2 * len(self._tries)
            start, self._taken = further[0].changes, []
            self._built_on.append(further[0])
        else:
            steps, variation = self._next_steps()
            steps = self._rewind(steps)
        editor = Editor(work, evidence, self._parts, attempt, self._lines, self._scripts)
        waiting, unusable = deque(steps), ""
        taken = [*(step for step, _ in self._taken), *steps]
        while waiting:
            step = waiting.popleft()
            self._taken.append((step, dict(work.draft.changes)))
            try:
                await editor.take(step, variation)
            except UnusableError as error:
                unusable = str(error)
            is_new = step.kind in ("add", "create") and step.name and not (unusable or step.symbol)
            if is_new and (front := export(work, step.path, step.name)):
                work.emit(FileClosed(front))
            work.emit(Generate(attempt, "\n"))
            if step.kind in ("edit", "add", "create", "handle") and step.path in work.draft.changes:
                work.emit(FileClosed(step.path))
            if not (waiting or repair):
                more = await asyncio.to_thread(self._further_steps, taken)
                waiting += more
                taken += more
        if work.draft.changes in (start, self._base):
            unusable = unusable or "The edits leave the code as it was."
            return Try({}, [Finding(steps[0].path, None, "no_edit", unusable)], unusable)
        this = await self._judge.judge(self._tries)
        self._keep_documents(this)
        return this

    def _keep_documents(self, this: Try) -> None:
        """No test judges them, so writing them again would only cost time."""
        done = [step for step in self._steps[1:] if role_of(step.path) is Role.DOCUMENT]
        for step in done:
            if step.path in this.changes and step.path != this.culprit:
                self._base[step.path] = this.changes[step.path]
                self._steps.remove(step)
                self._taken = []

    def _repair(self) -> tuple[Finding, Step] | None:
        """A try may be right but for the line that raised. Each gets one chance at that line."""
        last = self._tries[-1] if self._tries else Try()
        if not last.raised or last.is_repeat or len(self._tries) in self._repairs:
            return None
        self._work.draft.changes = dict(last.changes)
        if step := repair_of(self._work, last.raised):
            self._repairs.add(len(self._tries) + 1)
        return (last.raised, step) if step else None

    def _try_to_build_on(self) -> tuple[Try, Step] | None:
        """One that got further with what fails. Small edits add up to what no one of them does."""
        best = max(self._tries, key=lambda each: each.merit, default=Try())
        if not best.failure or best.gain <= 0 or self._built_on.count(best) >= TRIES_ON_TOP:
            return None
        self._work.draft.changes = dict(best.changes)
        undone = (s for s in self._steps if s.kind == "edit" and s.path not in best.changes)
        step = next(undone, None) if len(self._steps) > 1 else None
        step = step or self._scripts.repair or rework(self._work)
        return (best, step) if step else None

    def _next_steps(self) -> tuple[list[Step], int]:
        """With a failure to judge by, the likeliest places take turns."""
        steps = self._steps
        if self._evidence.failure and len(steps) == 1 and steps[0].kind == "edit" and steps[0].part:
            places = list(dict.fromkeys([steps[0].part, *self._parts]))[:PLACES_TRIED]
            turns = [place for at, place in enumerate(places) for _ in range(PLACES_TRIED - at)]
            part = turns[self._turns.total() % len(turns)]
            self._turns[part] += 1
            return [Step("edit", part.path, part)], self._turns[part] - 1
        last = self._tries[-1] if self._tries else Try()
        if len(steps) == 1 and (better := self._counterpart(steps[0], last.better_place)):
            self._steps = [Step("edit", better.path, better)]
            return self._steps, 0
        # Shown a line that raised, a small model writes that line again.
        fault = last.changes and not last.raised and (last.reason or last.failure or last.doubt)
        note = prompts.render("tried", reason=fault) if fault else ""
        return [replace(step, note=note) for step in steps], len(self._tries) - len(self._repairs)

    def _counterpart(self, step: Step, path: str) -> Part | None:
        """In another file: the part of the same name, or else the likeliest."""
        if not (path and step.part and step.part.symbol and self._work.context.can_show(path)):
            return None
        name, parts = step.part.symbol.name, parts_of(self._work.draft, path)
        same = (part for part in parts if part.symbol and part.symbol.name == name)
        return next(same, None) or next((p for p in self._parts if p.path == path), None)

    def _rewind(self, steps: list[Step]) -> list[Step]:
        """Go back to the step that went wrong, and return those to take from there."""
        is_judged = self._evidence.failure or self._built_on
        culprit = self._tries[-1].culprit if self._tries and not is_judged else ""
        at = next((at for at, (step, _) in enumerate(self._taken) if step.path == culprit), 0)
        self._work.draft.changes = dict(self._taken[at][1] if at else self._base)
        again = (
            [replace(self._taken[at][0], note=steps[0].note)] if at >= len(steps) else steps[at:]
        )
        del self._taken[at:]
        return again

    def _further_steps(self, taken: Sequence[Step]) -> list[Step]:
        work = self._work
        if wire(work, findings := work.static_findings()):
            findings = work.static_findings()
        if any(step.kind == "delete" for step in taken):
            return []  # A small model would garble the code that needs the file.
        has_room = sum(step.kind != "handle" for step in taken) < len(self._steps) + MOST_FOLLOW_UPS
        steps = filter(None, (follow_up(work, finding) for finding in findings if has_room))
        return [step for step in (*steps, *dead_buttons(work.draft)) if step not in taken][:1]
