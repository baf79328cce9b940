from concurrent.futures import ThreadPoolExecutor

import pytest

from orchestrator.changes.changeset import FileChange
from orchestrator.workspace.workspace import Workspace
from tests.support.replies import file_block, run_script
from tests.support.service import (
    NOTES,
    refusal,
    run_of,
    running_service,
    status_of,
)

pytestmark = pytest.mark.also_in_a_cluster


@pytest.fixture
def proposed(service):
    frames = service.run("demo", "Create some notes", review=True)
    assert status_of(frames) == "proposed"
    return frames


def settle(service, frames, action, **body):
    return service.client.post(f"/api/runs/{run_of(frames)}/{action}", json=body)


def test_a_proposal_is_applied_once_and_adds_no_frame(service, proposed):
    notes = service.projects_dir / "demo" / "notes.txt"
    proposal = service.get(f"/api/runs/{run_of(proposed)}")["proposal"]
    assert proposal["files"] == ["notes.txt"]
    assert "+first line" in proposal["diff"]
    assert not notes.exists()

    with ThreadPoolExecutor() as threads:
        answers = list(threads.map(lambda _: settle(service, proposed, "apply"), range(3)))

    applied, *refused = sorted(answers, key=lambda answer: answer.status_code)
    run = applied.json()
    assert (run["status"], run["proposal"]) == ("applied", None)
    assert run["result"]["filesWritten"] == ["notes.txt"]
    assert run["result"]["outputTokens"] == proposed[-1]["eval_count"] > 0
    assert {refusal(answer) for answer in refused} == {(409, "no_proposal")}
    assert notes.read_text() == NOTES
    assert service.replay(run["id"]) == proposed
    assert service.get("/api/projects/demo/messages")["messages"][-1]["status"] == "applied"


def test_a_discarded_proposal_cannot_be_applied(service, proposed):
    assert settle(service, proposed, "discard").json()["status"] == "discarded"
    assert refusal(settle(service, proposed, "apply")) == (409, "no_proposal")
    assert service.get("/api/projects/demo/files") == {"files": []}


def test_a_proposal_never_overwrites_a_later_edit(service, proposed):
    root = service.project("demo", {"notes.txt": "mine"})

    assert settle(service, proposed, "apply", force=True).status_code == 409
    assert (root / "notes.txt").read_text() == "mine"
    assert service.get(f"/api/runs/{run_of(proposed)}")["status"] == "proposed"


def test_a_proposal_never_lands_in_another_folder_of_the_same_name(service, proposed):
    (service.projects_dir / "demo").rename(service.projects_dir / "moved")
    service.project("demo")

    assert refusal(settle(service, proposed, "apply")) == (409, "other_project")


def test_a_failed_runs_change_is_applied_only_by_force(service, model):
    model.responder = run_script(file_block("data.json", "{broken"))
    frames = service.run("demo", "Create the data", maxAttempts=1)

    assert refusal(settle(service, frames, "apply")) == (422, "validation_failed")
    assert settle(service, frames, "apply", force=True).json()["status"] == "applied"
    assert (service.projects_dir / "demo" / "data.json").read_text() == "{broken\n"


def test_a_proposal_survives_a_restart_and_a_crash_after_its_commit(settings):
    with running_service(settings) as service:
        frames = service.run("demo", "Create some notes", review=True)
    workspace = Workspace(settings.projects_dir / "demo")
    changes = {"notes.txt": FileChange(None, NOTES.encode())}
    version = workspace.commit(changes, "Notes", run=run_of(frames))

    with running_service(settings) as service:
        assert settle(service, frames, "apply").json()["result"]["version"] == version.id
    assert workspace.versions() == [version]
