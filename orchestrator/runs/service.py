"""The runs of some projects. The server, the `run` command and the Python API all use this."""

import asyncio
import logging
import time
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, aclosing, asynccontextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Self
from uuid import uuid4

from orchestrator.core.errors import BusyError, ConflictError, InvalidError, StorageError
from orchestrator.core.events import Heartbeat, Start
from orchestrator.core.frames import Frame
from orchestrator.core.records import ModelCall
from orchestrator.core.requests import RunRequest
from orchestrator.core.settings import Settings
from orchestrator.models.catalog import Catalog
from orchestrator.runs.errors import StoppingError
from orchestrator.runs.folders import database_file
from orchestrator.runs.lanes import Lane
from orchestrator.runs.log import BATCH, HEARTBEAT_SECONDS, FrameLog
from orchestrator.runs.open_run import OpenRun
from orchestrator.runs.projects import Projects
from orchestrator.runs.proposals import Proposals
from orchestrator.runs.recovery import make_whole, recover_runs
from orchestrator.runs.runner import Runner
from orchestrator.store import conversations, runs, transcripts
from orchestrator.store.database import Database
from orchestrator.store.owners import Owners

logger = logging.getLogger(__name__)

MAX_OPEN_RUNS = 1000
POLL_SECONDS = 0.2


class RunService:
    """Serves the projects folder, or with `directory` that one folder. Use it inside `opened`."""

    def __init__(
        self,
        settings: Settings,
        directory: Path | None = None,
        *,
        clock: Callable[[], float] = time.time,
        on_notice: Callable[[str], None] | None = None,
    ) -> None:
        self.settings = settings
        self.clock = clock
        self.database = Database(database_file(settings, directory))
        self.projects = Projects(settings, directory, self.database)
        self.proposals = Proposals(self.database, self.projects)
        self.models = Catalog(settings, on_notice)
        self.runner = Runner(settings, self.database, self.projects, self.models, clock)
        self._stopping = False
        self._owners = Owners(self.database.file)

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[Self]:
        async with AsyncExitStack() as stack:
            stack.push_async_callback(self.database.close)
            stack.push_async_callback(self.projects.aclose)
            stack.push_async_callback(self.models.aclose)
            await self.database.open()
            await asyncio.to_thread(self._owners.join)
            stack.callback(self._owners.leave)
            await asyncio.to_thread(self._make_projects_whole)
            await self._recover()
            stack.push_async_callback(self.runner.aclose)
            stack.push_async_callback(self.drain, 0)
            yield self

    async def submit(self, name: str, request: RunRequest) -> OpenRun:
        """Store a run with its `start` frame, and set it going. It needs no one to follow it."""
        if not request.message.strip():
            raise InvalidError("invalid_request", "The message is empty. Say what you want.")
        # Shielded, or a caller's cancel could leave a run stored that nobody runs.
        return await asyncio.shield(self._admit(name, request))

    async def follow(self, run_id: str, after: int = 0) -> AsyncGenerator[Sequence[Frame], None]:
        """The frames after a `seq`, a few at a time, until the run's last."""
        run = self.runner.open.get(run_id)
        source = run.log.follow(after) if run else self._follow_stored(run_id, after)
        async with aclosing(source) as batches:
            async for batch in batches:
                yield batch

    async def find(self, run_id: str) -> runs.RunRecord:
        return self.current(await self.database.read(runs.find, run_id))

    def current(self, stored: runs.RunRecord) -> runs.RunRecord:
        """A stored run, with what only this process knows of it."""
        run = self.runner.open.get(stored.id)
        if not run:
            return stored
        if run.ended.is_set():
            return run.record
        return replace(
            stored, model=run.log.model, status="queued" if run.queued else stored.status
        )

    async def calls(self, run_id: str) -> Sequence[ModelCall]:
        if run := self.runner.open.get(run_id):
            return tuple(run.calls)
        await self.find(run_id)
        return await self.database.read(transcripts.calls_of, run_id)

    async def cancel(self, run_id: str) -> None:
        """Returns once the run has ended. A run that is already writing ends `applied`."""
        if run := self.runner.open.get(run_id):
            run.stop()
            await run.ended.wait()
        elif not (await self._find_recovered(run_id)).outcome:
            raise ConflictError(
                "run_elsewhere", "Another process has this run open. Stop it from there."
            )

    async def new_conversation(self, name: str) -> conversations.Conversation:
        identity = await self.projects.id_of(name)
        return await self.database.write(conversations.add, identity, self.clock())

    async def drain(self, seconds: float) -> None:
        """Take no more runs, give the open ones some time, and stop those that remain."""
        self._stopping = True
        remaining = list(self.runner.open.values())
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                for run in remaining:
                    await run.ended.wait()
        self.stop_all()
        for run in remaining:
            await run.ended.wait()

    def require_running(self) -> None:
        if self._stopping:
            raise StoppingError("stopping", "The service is stopping. Try again once it is back.")

    def stop_all(self) -> None:
        for run in self.runner.open.values():
            run.stop(_cut_short())

    async def _admit(self, name: str, request: RunRequest) -> OpenRun:
        lane = self.projects.lanes[name]
        async with lane.door:
            self._require_room(lane)
            may_create = request.mode != "edit" and not request.conversation
            project = await self.projects.get(name, create=may_create)
            identity = await self.projects.identify(project)
            mode = await self.projects.quickly(project.mode_for, request)
            model = request.model or self.models.default_name or self.settings.model or "auto"
            log = FrameLog(uuid4().hex, model)
            queued = bool(lane.runs)
            start = log.append(Start(mode, queued))
            location = self.projects.location_of(name)
            record = runs.RunRecord(
                log.run, identity, location, request, model, self.clock(), self._owners.me
            )
            run = OpenRun(
                await self.database.write(runs.begin, record, start), project, log, queued
            )
            log.release(start.seq)
            self.runner.start(run, lane)
        logger.info(
            "run started", extra={"fields": {"run": log.run, "project": name, "mode": mode}}
        )
        if self._stopping:
            run.stop(_cut_short())
        return run

    def _require_room(self, lane: Lane) -> None:
        self.require_running()
        if len(lane.runs) > self.settings.max_queued_runs:
            raise BusyError(
                "queue_full",
                f"{self.settings.max_queued_runs} runs already wait for this project, which is the "
                "limit (--max-queued-runs). Wait for one to end, or cancel one.",
            )
        if len(self.runner.open) >= MAX_OPEN_RUNS:
            raise BusyError(
                "queue_full",
                f"The service is at its limit of {MAX_OPEN_RUNS} runs. Try again soon.",
            )

    async def _follow_stored(
        self, run_id: str, after: int
    ) -> AsyncGenerator[Sequence[Frame], None]:
        """A finished run, or one that another process has open."""
        heard = time.monotonic()
        while True:
            run = await self._find_recovered(run_id)
            frames = await self.database.read(transcripts.frames_after, run_id, after)
            for index in range(0, len(frames), BATCH):
                yield frames[index : index + BATCH]
            if run.outcome:
                return
            if frames:
                after, heard = frames[-1].seq, time.monotonic()
            elif time.monotonic() - heard >= HEARTBEAT_SECONDS:
                heard = time.monotonic()
                yield [Frame(run_id, after, self.clock() - run.created_at, run.model, Heartbeat())]
            await asyncio.sleep(POLL_SECONDS)

    async def _find_recovered(self, run_id: str) -> runs.RunRecord:
        run = await self.find(run_id)
        if run.outcome:
            return run
        await self._recover()
        return await self.find(run_id)

    async def _recover(self) -> None:
        try:
            await recover_runs(self.database, self._owners, self.projects, self.clock())
        except StorageError as error:
            # A full disk must not keep the service down: deleting a project is how to free it.
            logger.warning("open runs could not be recovered: %s", error)

    def _make_projects_whole(self) -> None:
        for name in self.projects.folders.names():
            make_whole(self.projects.root_of(name))


def _cut_short() -> StoppingError:
    return StoppingError(
        "shutdown", "The service stopped before this run wrote anything. Send it again."
    )
