"""One code run: choose files, load, plan, write, check, repair, commit."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

from orchestrator.checks.gate import Verdict
from orchestrator.core.events import Analyzing, Complete, Generate, Plan, Retry, Validate
from orchestrator.core.findings import Finding, errors_in
from orchestrator.pipeline.choice import choose_files, named_files
from orchestrator.pipeline.events import despite_cancel
from orchestrator.pipeline.guided.files import guided_choice
from orchestrator.pipeline.guided.intent import require_change
from orchestrator.pipeline.guided.writer import Guided, suits_guidance
from orchestrator.pipeline.single_pass import SinglePass
from orchestrator.pipeline.work import Work

NO_CHANGE = Finding("", None, "no_change", "The reply changed no file.")


class Writer(Protocol):
    samples_afresh: bool
    """Whether another attempt can help after the same fault has come twice."""

    async def plan(self) -> Sequence[str]: ...

    async def write(self, attempt: int, faults: Sequence[Finding]) -> list[Finding]:
        """Add to the draft, and return what kept the reply from being read or applied."""


async def change(work: Work, *, ask_intent: bool) -> Complete:
    """With `ask_intent`, raises NotAChangeError if the model finds that no change is wanted."""
    if ask_intent and work.guided:
        await require_change(work)
        ask_intent = False
    if work.is_new_project:
        await work.load(named_files(work))
    else:
        work.emit(Analyzing())
        began = time.monotonic()
        if work.guided:
            choice = await guided_choice(work)
        else:
            choice, ask_intent = await choose_files(work, ask_intent=ask_intent), False
        work.tally.record(choosing_seconds=round(time.monotonic() - began, 3))
        await work.load(choice)
    writer: Writer = Guided(work) if suits_guidance(work) else SinglePass(work, ask_intent)
    steps = await writer.plan()
    work.emit(Plan(tuple(steps)))
    # Launching a browser takes cores from a local model, and styles alone need none.
    if not work.context.shown or not all(path.endswith(".css") for path in work.context.shown):
        work.job.project.gate.warm()
    return await _settle(work, await _write_until_sound(work, writer))


async def _write_until_sound(work: Work, writer: Writer) -> Verdict:
    faults: list[Finding] = []
    attempt = 1
    while True:
        work.tally.record(attempts=attempt)
        work.emit(Generate(attempt))
        verdict = await _judge(work, await writer.write(attempt, faults))
        work.emit(Validate(verdict.findings, verdict.checks))
        earlier, faults = faults, errors_in(verdict.findings)
        is_stuck = _kinds(faults) == _kinds(earlier) and not writer.samples_afresh
        if not faults or is_stuck or attempt >= work.job.request.max_attempts:
            return verdict
        attempt += 1
        work.emit(Retry(attempt))


async def _judge(work: Work, unread: Sequence[Finding]) -> Verdict:
    if not work.draft.changes:
        return Verdict(tuple(unread) if errors_in(unread) else (NO_CHANGE,), ())
    verdict = await work.check(static_only=bool(errors_in(unread)))
    return replace(verdict, findings=_once((*unread, *verdict.findings)))


def _once(findings: Sequence[Finding]) -> tuple[Finding, ...]:
    """A writer may report as an error what the gate only warns of."""
    firsts: dict[tuple[str, int | None, str], Finding] = {}
    for finding in findings:
        firsts.setdefault((finding.path, finding.line, finding.message), finding)
    return tuple(firsts.values())


def _kinds(faults: Sequence[Finding]) -> set[tuple[str, int | None, str]]:
    return {(fault.path, fault.line, fault.message) for fault in faults}


async def _settle(work: Work, verdict: Verdict) -> Complete:
    job, changes = work.job, work.draft.changes
    if verdict.findings == (NO_CHANGE,):
        verdict = Verdict((), ())
    outcome = await despite_cancel(
        lambda: job.project.settle(
            changes,
            verdict,
            work.message,
            run=job.run,
            review=job.request.review,
            guard=job.before_commit,
        )
    )
    if changes and outcome.status != "applied":
        job.notes.proposed(changes)
    return outcome
