"""The loop: choose files, load, plan, act until the gate passes, commit."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Protocol

from orchestrator.checks.gate import Verdict
from orchestrator.core.events import Answer, Complete, Generate, Plan, Retry, Validate
from orchestrator.core.findings import Finding, errors_in
from orchestrator.pipeline.actions.observation import QuestionError
from orchestrator.pipeline.agent.driver import Agent
from orchestrator.pipeline.budget import OutOfBudgetError
from orchestrator.pipeline.context import RULES_FILE
from orchestrator.pipeline.effort import effort_of
from orchestrator.pipeline.events import despite_cancel
from orchestrator.pipeline.guided.driver import Guided
from orchestrator.pipeline.work import Work

NO_CHANGE = Finding("", None, "no_change", "The reply changed no file.")
RULES_UNREAD = Finding(
    RULES_FILE,
    None,
    "rules_unread",
    "It was not read: it links to no file in the project.",
    "warning",
)


class Driver(Protocol):
    samples_afresh: bool
    """Whether another attempt can help after the same fault has come twice."""

    async def plan(self) -> Sequence[str]:
        """Choose and load the files, and say what will be done."""

    async def act(self, attempt: int, faults: Sequence[Finding]) -> list[Finding]:
        """Work on the draft, and return what the driver itself has against it."""


async def change(work: Work) -> Complete:
    # The project's tests run while the model reads.
    baseline = asyncio.create_task(asyncio.to_thread(work.session.failing))
    try:
        return await _settle(work, await _act_until_sound(work))
    except OutOfBudgetError as limit:
        if not work.draft.changes:
            raise
        stop = Finding("", None, limit.code, f"{limit} This work may be unfinished.", "warning")
        return await _settle(work, await _judge(work, [stop]), unfinished=True)
    except QuestionError as question:
        work.emit(Answer(str(question), "code", awaits_reply=True))
        if not work.draft.changes:
            return Complete("answered")
        return await _settle(work, await _judge(work, []), unfinished=True)
    finally:
        work.close()
        with suppress(Exception):  # The gate has reported it, if it mattered.
            await baseline


async def _act_until_sound(work: Work) -> Verdict:
    driver, faults, attempt = await _start(work), list[Finding](), 1
    while True:
        work.tally.record(attempts=attempt)
        work.emit(Generate(attempt))
        verdict = await _judge(work, await driver.act(attempt, faults))
        earlier, faults = faults, errors_in(verdict.findings)
        is_hopeless = any(fault.code == "check_impossible" for fault in faults)
        if not faults or is_hopeless or attempt >= effort_of(work.job).attempts:
            return verdict
        attempt += 1
        if isinstance(driver, Agent) and driver.is_lost and work.job.settings.strategy == "auto":
            work.strategy = "guided"
            driver, faults = await _start(work), []
        elif set(faults) == set(earlier) and not driver.samples_afresh:
            return verdict
        work.emit(Retry(attempt))


async def _start(work: Work) -> Driver:
    driver: Driver = Guided(work) if work.strategy == "guided" else Agent(work)
    work.emit(Plan(tuple(await driver.plan())))
    # Launching a browser takes cores from a local model, and styles alone need none.
    if not work.context.seen or not all(path.endswith(".css") for path in work.context.seen):
        work.job.project.gate.warm()
    return driver


async def _judge(work: Work, own: Sequence[Finding]) -> Verdict:
    if work.draft.changes:
        verdict = await work.check(static_only=bool(errors_in(own)))
        # A driver may report as an error what the gate only warns of.
        firsts = {(f.path, f.line, f.message): f for f in (*verdict.findings, *own)}
        verdict = replace(
            verdict, findings=tuple(sorted(firsts.values(), key=lambda f: f.severity))
        )
        if verdict.proof == "shown" and any(finding.code == "not_shown" for finding in own):
            verdict = replace(verdict, proof="unbroken")  # It mends some of the tests, not all.
    else:
        verdict = Verdict(tuple(own) if errors_in(own) else (NO_CHANGE,), ())
    work.emit(Validate(verdict.findings, verdict.checks))
    return verdict


async def _settle(work: Work, verdict: Verdict, *, unfinished: bool = False) -> Complete:
    job, changes = work.job, work.draft.changes
    if verdict.findings == (NO_CHANGE,):
        verdict = Verdict((), ())
    if (job.project.workspace.root / RULES_FILE).is_symlink() and not work.context.rules_file:
        verdict = replace(verdict, findings=(*verdict.findings, RULES_UNREAD))
    outcome = await despite_cancel(
        lambda: job.project.settle(
            changes,
            verdict,
            work.message,
            run=job.run,
            review=job.request.review or unfinished or work.needs_review,
            guard=job.before_commit,
        )
    )
    if changes and outcome.status != "applied":
        job.notes.proposed(changes)
    return outcome
