"""The state of one run, shared by its steps."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from orchestrator.checks.gate import Verdict
from orchestrator.core.events import Complete, Metrics
from orchestrator.core.records import ModelCall
from orchestrator.pipeline.calls import ModelCalls
from orchestrator.pipeline.context import Choice, Context
from orchestrator.pipeline.draft import Draft
from orchestrator.pipeline.events import Emit
from orchestrator.pipeline.job import Job
from orchestrator.pipeline.snapshot import Snapshot

SMALL_MODEL = 6_000_000_000
# A small model reads some twenty tokens a second on a CPU, and loses its way in a long file.
LARGEST_FILE_WHEN_GUIDED = 2000
VARIED = 0.6


@dataclass
class Tally:
    """What a run has spent."""

    calls: list[ModelCall] = field(default_factory=list)
    metrics: Metrics = field(default_factory=Metrics)

    def record(self, **figures: Any) -> None:
        self.metrics = replace(self.metrics, **figures)

    def added_to(self, outcome: Complete) -> Complete:
        metrics = replace(
            self.metrics,
            model_calls=len(self.calls),
            model_seconds=round(sum(call.seconds for call in self.calls), 3),
            reading_seconds=round(sum(call.reading_seconds for call in self.calls), 3),
            writing_seconds=round(sum(call.writing_seconds for call in self.calls), 3),
        )
        return replace(
            outcome,
            metrics=metrics,
            prompt_tokens=sum(call.prompt_tokens for call in self.calls),
            output_tokens=sum(call.output_tokens for call in self.calls),
        )


class Work:
    def __init__(self, job: Job, emit: Emit, calls: ModelCalls, tally: Tally) -> None:
        self.job = job
        self.emit = emit
        self.calls = calls
        self.tally = tally
        self.message = job.request.message
        self.index = job.project.index
        self.is_new_project = job.project.mode_for(job.request) == "scaffold"
        model, strategy = calls.model, job.settings.strategy
        is_small = model.prefills and 0 < (model.parameters or 0) < SMALL_MODEL
        self.guided = strategy == "guided" or (strategy == "auto" and is_small)
        original = Snapshot(job.project.workspace)
        largest_file = LARGEST_FILE_WHEN_GUIDED if self.guided else model.window
        self.context = Context(self.index, original, self.message, model.window, largest_file)
        self.draft = Draft(original)

    @classmethod
    async def begin(cls, job: Job, emit: Emit, tally: Tally) -> "Work":
        """Pick the model, while the index catches up with the disk."""

        def on_end(call: ModelCall) -> None:
            tally.calls.append(call)
            job.notes.call_ended(call)

        model, _ = await asyncio.gather(
            job.models.open(job.request.model), asyncio.to_thread(job.project.catch_up)
        )
        job.notes.model_picked(model.name)
        return cls(job, emit, ModelCalls(model, on_end), tally)

    def sampling(self, attempt: int) -> tuple[float, int]:
        """A temperature and a seed. The likeliest reply comes first; once it has failed, others."""
        failures = sum(past.outcome.status == "failed" for past in self.job.history)
        failed_last = any(past.outcome.status == "failed" for past in self.job.history[-1:])
        return (VARIED if failed_last or attempt > 2 else 0), 100 * failures + attempt

    async def load(self, choice: Choice) -> Sequence[str]:
        """Show the model more files, and return those that could be shown."""
        report = await asyncio.to_thread(self.context.load, choice)
        if report:
            self.emit(report)
        shown = tuple(self.context.shown)
        self.tally.record(
            files_requested=shown,
            file_count=len(shown),
            total_bytes=self.context.bytes_of(shown),
            tokens_saved=self.context.tokens_saved(),
        )
        return report.files_requested if report else ()

    async def check(self, *, static_only: bool = False) -> Verdict:
        began = time.monotonic()
        gate, changes = self.job.project.gate, dict(self.draft.changes)
        verdict = await asyncio.to_thread(gate.check, changes, static_only=static_only)
        spent = self.tally.metrics.checking_seconds + time.monotonic() - began
        self.tally.record(checking_seconds=round(spent, 3))
        return verdict
