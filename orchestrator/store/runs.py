"""Runs, from their first frame to their settlement."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, Row, delete, insert, select, update

from orchestrator.changes.changeset import ChangeSet
from orchestrator.core.errors import NotFoundError
from orchestrator.core.events import Answer, Complete, Status
from orchestrator.core.frames import Frame
from orchestrator.core.records import Exchange, ModelCall
from orchestrator.core.requests import RunRequest
from orchestrator.store import conversations, transcripts
from orchestrator.store.codec import compress, decode, decode_changes, encode, expand
from orchestrator.store.schema import projects, proposals, runs

RunStatus = Literal["queued", "running", Status, "discarded"]


@dataclass(frozen=True, slots=True)
class RunRecord:
    id: str
    project: str
    location: str
    request: RunRequest
    """Once stored, it names its conversation."""
    model: str
    created_at: float
    owner: str | None
    status: RunStatus = "running"
    ended_at: float | None = None
    answer: Answer | None = None
    outcome: Complete | None = None

    @property
    def exchange(self) -> Exchange | None:
        if self.outcome is None or self.ended_at is None:
            return None
        return Exchange(self.id, self.ended_at, self.request, self.answer, self.outcome)

    def ended(self, frames: Sequence[Frame], outcome: Complete, now: float) -> "RunRecord":
        answers = [frame.event for frame in frames if isinstance(frame.event, Answer)]
        return replace(
            self,
            model=frames[-1].model,
            owner=None,
            status=outcome.status,
            ended_at=now,
            answer=answers[-1] if answers else None,
            outcome=outcome,
        )


def begin(connection: Connection, run: RunRecord, start: Frame) -> RunRecord:
    conversation = (
        conversations.resolve(connection, run.project, run.request.conversation)
        or conversations.add(connection, run.project, run.created_at).id
    )
    run = replace(run, request=replace(run.request, conversation=conversation))
    row = {
        "id": run.id,
        "project": run.project,
        "conversation": conversation,
        "created_at": run.created_at,
        "request": encode(run.request),
    }
    connection.execute(insert(runs), row | _state(run))
    transcripts.append(connection, [[start]])
    return run


def finish(
    connection: Connection,
    run: RunRecord,
    frames: Sequence[Frame],
    calls: Sequence[ModelCall] = (),
    proposal: ChangeSet | None = None,
) -> None:
    """Does nothing to a run that has ended, so two processes may race to recover one."""
    still_open = update(runs).where(runs.c.id == run.id, runs.c.status == "running")
    if not connection.execute(still_open, _state(run)).rowcount:
        return
    transcripts.compact(connection, run.id, frames, calls)
    if proposal:
        changes = compress(encode(dict(proposal)))
        connection.execute(insert(proposals), {"run": run.id, "changes": changes})


def settle(connection: Connection, run: RunRecord) -> None:
    connection.execute(update(runs).where(runs.c.id == run.id), _state(run))
    connection.execute(delete(proposals).where(proposals.c.run == run.id))


def proposal_of(connection: Connection, run: str) -> ChangeSet:
    """Empty if there is none."""
    data = connection.scalar(select(proposals.c.changes).where(proposals.c.run == run))
    return decode_changes(expand(data)) if data else {}


def find(connection: Connection, run: str) -> RunRecord:
    if found := _latest(connection, runs.c.id == run):
        return found[0]
    raise NotFoundError(
        "run_not_found", f"There is no run {run!r}. Each frame has its id in orchestration.run."
    )


def unfinished(connection: Connection) -> list[RunRecord]:
    return _latest(connection, runs.c.status == "running")


def of_conversation(
    connection: Connection, conversation: str | None, limit: int | None = None
) -> list[RunRecord]:
    return _latest(connection, runs.c.conversation == conversation, limit=limit)


def exchanges(
    connection: Connection, project: str, conversation: str | None, limit: int
) -> list[Exchange]:
    """The latest finished runs of one conversation, or with None of the whole project."""
    scope = runs.c.conversation == conversation if conversation else runs.c.project == project
    found = _latest(connection, scope, runs.c.outcome.is_not(None), limit=limit)
    return [exchange for run in found if (exchange := run.exchange)]


def _latest(
    connection: Connection, *conditions: ColumnElement[bool], limit: int | None = None
) -> list[RunRecord]:
    """Oldest first."""
    query = select(runs, projects.c.location).join(projects).where(*conditions)
    rows = connection.execute(query.order_by(runs.c.number.desc()).limit(limit)).all()
    return [_record(row) for row in reversed(rows)]


def _state(run: RunRecord) -> dict[str, object]:
    return {
        "owner": run.owner,
        "status": run.status,
        "model": run.model,
        "ended_at": run.ended_at,
        "answer": run.answer and encode(run.answer),
        "outcome": run.outcome and encode(run.outcome),
    }


def _record(row: Row[*tuple[Any, ...]]) -> RunRecord:
    return RunRecord(
        id=row.id,
        project=row.project,
        location=row.location,
        request=decode(RunRequest, row.request),
        model=row.model,
        created_at=row.created_at,
        owner=row.owner,
        status=row.status,
        ended_at=row.ended_at,
        answer=row.answer and decode(Answer, row.answer),
        outcome=row.outcome and decode(Complete, row.outcome),
    )
