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
    checks: int
    """How often the model may write the request's check, until one is sound."""
    mutation_seconds: float
    """How long failing tests may be run on changes of one token."""


def effort_of(job: Job) -> Effort:
    attempts = job.request.max_attempts
    return {
        "quick": Effort(min(attempts, 2), 1, 1, 0, 0),
        "normal": Effort(attempts, 1, 3, 2, 45),
        "thorough": Effort(attempts, 2, 6, 3, 180),
    }[job.request.effort or job.settings.effort]
