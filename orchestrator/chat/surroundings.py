"""What a conversation can look up beyond its own project."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from orchestrator.core.records import Exchange
from orchestrator.pipeline.project import Project


class Surroundings(Protocol):
    def now(self) -> float:
        """Seconds since the epoch."""

    async def projects(self) -> Mapping[str, Project]:
        """Every project that exists now, by name."""

    async def past_runs(self) -> Sequence[Exchange]:
        """This project's latest finished runs, from all its conversations, oldest first."""
