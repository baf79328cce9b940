"""Ends the runs that a dead process left open."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from orchestrator.core.errors import OrchestratorError
from orchestrator.core.events import Complete, Failure
from orchestrator.core.frames import Frame
from orchestrator.runs.projects import Projects
from orchestrator.store import runs, transcripts
from orchestrator.store.database import Database
from orchestrator.store.owners import Owners
from orchestrator.workspace.workspace import Workspace

logger = logging.getLogger(__name__)

INTERRUPTED = Failure(
    "interrupted", "The process that had this run stopped before it wrote anything. Send it again."
)


async def recover_runs(database: Database, owners: Owners, projects: Projects, now: float) -> None:
    # In this order: an owner joins before it opens a run, so a newcomer is never taken for dead.
    unfinished = await database.read(runs.unfinished)
    alive = await asyncio.to_thread(owners.alive)
    for run in unfinished:
        if run.owner in alive:
            continue
        outcome = await asyncio.to_thread(committed, projects.root_at(run.location), run.id)
        outcome = outcome or Complete("failed", error=INTERRUPTED)
        frames = await database.read(transcripts.frames_after, run.id, 0)
        last = frames[-1]
        frames.append(Frame(run.id, last.seq + 1, last.elapsed, last.model, outcome))
        await database.write(runs.finish, run.ended(frames, outcome, now), frames)
        logger.info("run recovered", extra={"fields": {"run": run.id, "status": outcome.status}})


def make_whole(root: Path) -> None:
    """Finish or take back a commit that was cut short."""
    with _tolerating_damage(root):
        Workspace(root).recover()


def committed(root: Path, run: str) -> Complete | None:
    """The outcome of a run that wrote its change, whether or not it lived to say so."""
    with _tolerating_damage(root):
        workspace = Workspace(root)
        workspace.recover()
        if found := workspace.version_of_run(run):
            return Complete("applied", "passed", found.files_written, found.files_deleted, found.id)
    return None


@contextmanager
def _tolerating_damage(root: Path) -> Iterator[None]:
    """One broken project stops no other."""
    try:
        yield
    except (OrchestratorError, OSError) as error:
        logger.warning("%s could not be recovered: %s", root, error)
