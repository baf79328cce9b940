"""Two web servers and two workers as real processes, each worker with a model of its own."""

import signal
from contextlib import ExitStack, suppress
from dataclasses import dataclass

import httpx
import psycopg
import pytest

from orchestrator.changes.changeset import FileChange
from orchestrator.workspace.state import StateFolder
from orchestrator.workspace.workspace import Workspace
from tests.support.cluster import worker_process
from tests.support.replies import file_block, run_script
from tests.support.scripted import Reply, ScriptedServer
from tests.support.service import (
    NOTES,
    PATIENCE,
    PAUSES_HALFWAY,
    WRITES_NOTES,
    details_of,
    phases,
    refusal,
    service_process,
    status_of,
    text_of,
    wait_until,
)

TIMEOUT = 4
LONG_NOTES = "".join(f"line {number}\n" for number in range(120))


@dataclass
class Cluster:
    url: str
    servers: list
    workers: list
    models: list

    def script(self, reply):
        for model in self.models:
            model.responder = run_script(reply)

    def release(self):
        for model in self.models:
            model.release()

    def worker_of(self, run):
        return next(worker for worker in self.workers if worker.said(f"run taken run={run}"))

    def workspace(self, name="demo"):
        return Workspace(self.servers[0].projects_dir / name)

    def writers(self, name="demo"):
        """The run of each of the project's versions, newest first."""
        return [version.run for version in self.workspace(name).versions()]

    def count(self, rows):
        with psycopg.connect(self.url) as connection:
            return connection.execute(f"SELECT count(*) FROM {rows}").fetchone()[0]


@pytest.fixture
def cluster(tmp_path, postgres_url, closed_port):
    folder = tmp_path / "projects"
    options = ("--database-url", postgres_url, "--worker-timeout", str(TIMEOUT))
    with ExitStack() as stack:
        start = stack.enter_context
        models = [start(ScriptedServer()) for _ in range(2)]
        servers = [start(service_process(folder, closed_port, *options)) for _ in range(2)]
        workers = [start(worker_process(folder, model.url, *options)) for model in models]
        cluster = Cluster(postgres_url, servers, workers, models)
        cluster.script(PAUSES_HALFWAY)
        yield cluster
    assert not [each.log for each in (*servers, *workers) if "Traceback" in each.log.read_text()]


def assert_whole(frames, *servers):
    """No frame is lost or repeated, and every server replays the same."""
    seqs = [frame["orchestration"]["seq"] for frame in frames]
    assert seqs == list(range(1, len(frames) + 1))
    assert phases(frames).index("complete") == len(frames) - 1
    for server in servers:
        assert server.replay(frames[0]["orchestration"]["run"]) == frames


def test_a_killed_workers_run_is_ended_and_the_next_in_its_project_goes_to_another(cluster):
    first, second = cluster.servers
    with first.stream("demo", "Create some notes") as doomed:
        doomed.until_text("first line")
        with second.stream("demo", "Create the notes") as waiting:
            assert second.get(f"/api/runs/{waiting.run}")["status"] == "queued"
            cluster.script(WRITES_NOTES)

            cluster.worker_of(doomed.run).process.kill()

            assert details_of(doomed.finish())["error"]["code"] == "interrupted"
            assert status_of(waiting.finish()) == "applied"

    assert_whole(doomed.frames, first, second)
    assert_whole(waiting.frames, first, second)
    assert cluster.writers() == [waiting.run]
    wait_until(lambda: not cluster.count("procrastinate_jobs"), "the queue to empty")


def test_a_worker_that_falls_silent_in_its_commit_is_waited_for(cluster):
    first, second = cluster.servers
    with first.stream("demo", "Create some notes") as stream:
        stream.until_text("first line")

        def die_with_the_lock():
            cluster.worker_of(stream.run).process.kill()
            wait_until(lambda: "still writing" in second.log.read_text(), "a try to end the run")
            assert second.get(f"/api/runs/{stream.run}")["status"] == "running"

        # This stands in for the worker, past its check of the claim.
        changes = {"notes.txt": FileChange(None, b"notes")}
        workspace = cluster.workspace()
        version = workspace.commit(changes, "Notes", run=stream.run, guard=die_with_the_lock)
        frames = stream.finish()

    assert (status_of(frames), details_of(frames)["version"]) == ("applied", version.id)
    assert_whole(frames, first, second)
    assert cluster.writers() == [stream.run]


def test_a_worker_that_is_paused_before_its_commit_writes_nothing_and_works_again(cluster):
    first, second = cluster.servers
    with first.stream("demo", "Create some notes") as stream:
        stream.until_text("first line")
        paused = cluster.worker_of(stream.run)
        # With the lock held here, the worker gets as far as waiting for it.
        with StateFolder(cluster.workspace().root).locked():
            cluster.release()
            next(frame for frame in stream if phases([frame]) == ["validate"])
            paused.process.send_signal(signal.SIGSTOP)
        frames = stream.finish()
    assert details_of(frames)["error"]["code"] == "interrupted"

    paused.process.send_signal(signal.SIGCONT)
    wait_until(lambda: paused.said("run ended"), "the worker to give the run up")

    assert cluster.writers() == []
    assert not cluster.workspace().is_file("notes.txt")
    assert_whole(frames, first, second)
    next(worker for worker in cluster.workers if worker is not paused).process.kill()
    assert status_of(second.run("demo", "Create some notes")) == "applied"


def test_a_worker_that_is_paused_in_mid_reply_adds_no_frame_afterwards(cluster):
    first, second = cluster.servers
    cluster.script(Reply(file_block("notes.txt", LONG_NOTES), rate=50, pause_at=900))
    with first.stream("demo", "Create some notes") as stream:
        stream.until_text("line 3")
        paused = cluster.worker_of(stream.run)
        paused.process.send_signal(signal.SIGSTOP)
        frames = stream.finish()

    paused.process.send_signal(signal.SIGCONT)
    wait_until(lambda: paused.said("error=interrupted"), "the worker to give the run up")

    assert_whole(frames, first, second)
    assert (cluster.count("frames"), cluster.writers()) == (0, [])


def test_a_killed_web_servers_streams_are_resumed_and_cancelled_on_the_other(cluster):
    first, second = cluster.servers
    with (
        first.stream("demo", "Create some notes") as kept,
        first.stream("other", "Create some notes") as unwanted,
    ):
        kept.until_text("first line")
        unwanted.until_text("first line")
        first.process.kill()
        with suppress(httpx.TransportError):
            kept.finish()

    assert second.client.post(f"/api/runs/{unwanted.run}/cancel").json()["status"] == "cancelled"
    wait_until(lambda: sum(model.hangups for model in cluster.models), "the model to be stopped")
    cluster.release()
    frames = kept.frames + second.replay(kept.run, after=len(kept.frames))

    assert (status_of(frames), text_of(frames)) == ("applied", WRITES_NOTES)
    assert_whole(frames, second)
    assert (cluster.writers(), cluster.writers("other")) == ([kept.run], [])
    assert cluster.workspace().read("notes.txt") == NOTES.encode()


@pytest.mark.parametrize("mode", ["immediate", "fast"])
def test_runs_outlive_a_restart_of_the_database_that_is_longer_than_the_timeout(
    cluster, postgres, mode
):
    first, second = cluster.servers
    reply = file_block("notes.txt", LONG_NOTES)
    cluster.models[0].responder = run_script(Reply(reply, rate=100))
    cluster.models[1].responder = run_script(Reply(reply, rate=100, pause_at=200))
    with ExitStack() as stack:
        names = ("demo", "other", "third")
        streams = [stack.enter_context(first.stream(name, "Create some notes")) for name in names]
        for stream in streams[:2]:
            stream.until_text("line 3")

        postgres.stop(mode)
        try:
            refused = second.client.post("/api/projects/late/runs", json={"message": "Create it"})
        finally:
            postgres.start()
        cluster.release()

        assert refusal(refused) == (503, "database_unreachable")
        for name, stream in zip(names, streams, strict=True):
            frames = stream.finish()
            assert (status_of(frames), text_of(frames)) == ("applied", reply)
            assert_whole(frames, first, second)
            assert cluster.writers(name) == [stream.run]
    assert status_of(second.run("late", "Create some notes")) == "applied"


def test_a_worker_that_drains_keeps_its_run_past_the_timeout_and_takes_no_other(cluster):
    first, second = cluster.servers
    with first.stream("demo", "Create some notes") as stream:
        stream.until_text("first line")
        leaving = cluster.worker_of(stream.run)
        leaving.process.terminate()
        with second.stream("other", "Create some notes") as canary:
            canary.until_text("first line")
            # Once this one is found dead, the draining worker has had the time to seem so too.
            cluster.worker_of(canary.run).process.kill()
            assert status_of(canary.finish()) == "failed"
        with second.stream("demo", "Add more notes") as later:
            cluster.release()

            assert status_of(stream.finish()) == "applied"
            assert leaving.process.wait(PATIENCE) == 0
            assert first.get(f"/api/runs/{later.run}")["status"] == "queued"
