"""How often a run tries."""

from dataclasses import dataclass

from orchestrator.pipeline.job import Job


@dataclass(frozen=True, slots=True)
class Effort:
    attempts: int
    tries: int
    """In each attempt of the guided driver."""
    judged_tries: int
    """The same, where a failing check tells a right try from a harmless one."""
    samples: int
    """Of one piece of a try."""
    line_samples: int
    """The same, of a piece that is less than a line."""
    checks: int
    """How often the model may write the request's check, until one is sound."""
    mutation_seconds: float
    """How long failing tests may be run on small changes."""


def effort_of(job: Job) -> Effort:
    attempts = job.request.max_attempts
    return {
        "quick": Effort(min(attempts, 2), 1, 1, 1, 1, 0, 0),
        "normal": Effort(attempts, 1, 3, 3, 9, 2, 45),
        "thorough": Effort(attempts, 2, 6, 5, 17, 3, 180),
    }[job.request.effort or job.settings.effort]
