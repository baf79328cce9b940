"""Ends the runs that a dead process left open."""

import asyncio
import logging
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


def make_whole(root: Path) -> bool:
    """Finish or take back a commit that was cut short. One broken project stops no other."""
    try:
        Workspace(root).recover()
    except (OrchestratorError, OSError) as error:
        logger.warning("%s could not be recovered: %s", root, error)
        return False
    return True


def committed(root: Path, run: str) -> Complete | None:
    """The outcome of a run that wrote its change, whether or not it lived to say so."""
    if not root.is_dir() or not make_whole(root):
        return None
    version = Workspace(root).version_of_run(run)
    if not version:
        return None
    return Complete("applied", "passed", version.files_written, version.files_deleted, version.id)
