"""What two servers must agree on. The route tests also run against one server and a worker."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from orchestrator import Orchestrator
from tests.support.cluster import running_worker
from tests.support.replies import run_script
from tests.support.service import (
    PAUSES_HALFWAY,
    details_of,
    phases,
    refusal,
    run_of,
    running_service,
    status_of,
    wait_until,
)


@pytest.fixture
def shared(settings, postgres_url):
    return replace(
        settings,
        database_url=postgres_url,
        max_queued_runs=2,
        worker_timeout=5,
        preview_url="http://*.preview.localhost",
    )


@pytest.fixture
def servers(shared):
    with running_service(shared) as first, running_service(shared) as second:
        yield first, second


def test_runs_wait_for_a_worker_in_order_and_one_that_is_cancelled_is_skipped(
    servers, shared, caplog
):
    first, second = servers
    with (
        first.stream("demo", "Create some notes") as creating,
        second.stream("demo", "Delete the notes") as unwanted,
        first.stream("demo", "undo the earlier change") as undoing,
    ):
        too_many = second.client.post("/api/projects/demo/runs", json={"message": "Add more"})
        assert first.client.post(f"/api/runs/{unwanted.run}/cancel").json()["status"] == "cancelled"
        wait_until(lambda: "runs_queued 2.0" in second.client.get("/metrics").text)
        with running_worker(replace(shared, concurrency=3)):
            assert status_of(creating.finish()) == "applied"
            assert details_of(undoing.finish())["filesDeleted"] == ["notes.txt"]

        assert phases(unwanted.finish()) == ["start", "complete"]
    assert refusal(too_many) == (429, "queue_full")
    assert details_of(creating.frames, "start")["queued"]
    assert "no worker is running" in caplog.text
    versions = first.get("/api/projects/demo/versions")["versions"]
    assert [version["run"] for version in versions] == [undoing.run, creating.run]


def test_a_project_is_busy_on_every_server(servers, shared, model):
    first, second = servers
    model.responder = run_script(PAUSES_HALFWAY)
    with running_worker(shared), first.stream("demo", "Create some notes") as stream:
        stream.until_text("first line")

        assert not details_of(stream.frames, "start")["queued"]
        assert second.get("/api/projects/demo")["busy"]
        assert refusal(second.client.delete("/api/projects/demo")) == (409, "project_busy")
        model.release()
        stream.finish()
    assert second.client.delete("/api/projects/demo").status_code == 204


def test_servers_that_are_asked_at_once_make_one_project_and_one_conversation(servers):
    def start(server, name):
        with server.stream(name, "Create some notes") as stream:
            return server.get(f"/api/runs/{stream.run}")["conversation"]

    with ThreadPoolExecutor() as threads:
        for name in "abcde":
            assert len(set(threads.map(start, servers, name * 2))) == 1


def test_a_proposal_is_settled_once_when_two_servers_are_asked_at_once(servers, shared):
    with running_worker(shared):
        run = run_of(servers[0].run("demo", "Create some notes", review=True))

    with ThreadPoolExecutor() as threads:
        answers = list(threads.map(lambda s: s.client.post(f"/api/runs/{run}/apply"), servers))

    assert sorted(answer.status_code for answer in answers) == [200, 409]
    assert len(servers[1].get("/api/projects/demo/versions")["versions"]) == 1


def test_a_preview_that_one_server_named_is_served_by_the_other(servers):
    first, second = servers
    second.project("earlier")
    second.get("/api/projects/earlier")
    first.project("demo", {"a.txt": "Hello"})
    address = first.get("/api/projects/demo")["previewUrl"]

    assert second.client.get("/a.txt", headers={"Host": address.split("/")[2]}).text == "Hello"
    assert second.get("/api/projects/demo")["previewUrl"] == address


@pytest.mark.parametrize("has_namesake", [False, True])
def test_a_worker_on_another_folder_says_so_and_writes_nothing(
    servers, shared, tmp_path, has_namesake
):
    elsewhere = tmp_path / "elsewhere"
    (elsewhere / "demo" if has_namesake else elsewhere).mkdir(parents=True)
    with running_worker(replace(shared, projects_dir=elsewhere)):
        body = {"message": "Create some notes", "stream": False}
        answer = servers[0].client.post("/api/projects/demo/runs", json=body)

    assert refusal(answer) == (404, "project_not_found")
    assert "--projects-dir" in answer.text
    assert not list(tmp_path.rglob("notes.txt"))


async def test_a_folder_in_place_needs_no_worker_and_leaves_the_queue_alone(
    servers, shared, tmp_path
):
    (folder := tmp_path / "demo").mkdir()
    with servers[0].stream("demo", "Create some notes") as waiting:
        async with Orchestrator(folder, shared) as orchestrator:
            frames = [frame async for frame in orchestrator.run("Create some notes")]

        assert servers[1].get(f"/api/runs/{frames[0].run}")["status"] == "applied"
        assert servers[1].get(f"/api/runs/{waiting.run}")["status"] == "queued"


def test_a_server_cannot_cancel_a_run_that_is_done_in_place(servers, shared, model, tmp_path):
    model.responder = run_script(PAUSES_HALFWAY)
    (folder := tmp_path / "own").mkdir()
    with (
        running_service(shared, directory=folder) as in_place,
        in_place.stream("own", "Create some notes") as stream,
    ):
        answer = servers[0].client.post(f"/api/runs/{stream.run}/cancel")

    assert refusal(answer) == (409, "run_elsewhere")
