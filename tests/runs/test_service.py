from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from tests.support.replies import file_block, run_script, text_sent
from tests.support.scripted import Reply
from tests.support.service import (
    NOTES,
    PAUSES_HALFWAY,
    WRITES_NOTES,
    Stream,
    details_of,
    phases,
    refusal,
    run_of,
    running_service,
    status_of,
    text_of,
)


def test_a_run_streams_numbered_frames_and_one_complete(service):
    frames = service.run("demo", "Create some notes")

    assert phases(frames)[0] == "start"
    assert details_of(frames, "start") == {"mode": "scaffold", "queued": False}
    assert [f["orchestration"]["seq"] for f in frames] == list(range(1, len(frames) + 1))
    assert [f["done"] for f in frames] == [False] * (len(frames) - 1) + [True]
    assert (status_of(frames), text_of(frames)) == ("applied", WRITES_NOTES)
    assert (service.projects_dir / "demo" / "notes.txt").read_text() == NOTES


def test_a_replay_after_any_seq_is_the_rest_of_the_live_stream(service):
    frames = service.run("demo", "Create some notes")

    for after in range(len(frames) + 2):
        assert service.replay(run_of(frames), after) == frames[after:]


def test_a_run_outlives_its_client_and_is_picked_up_with_nothing_lost(service, model):
    model.responder = run_script(PAUSES_HALFWAY)
    with service.stream("demo", "Create some notes") as first:
        seen = first.until_text("first line")

    url = f"/api/runs/{first.run}/events?after={len(seen)}"
    with service.client.stream("GET", url) as response:
        assert service.get(f"/api/runs/{first.run}")["status"] == "running"
        model.release()
        rest = Stream(response).finish()

    assert seen + rest == service.replay(first.run)
    assert (status_of(rest), model.hangups) == ("applied", 0)


def test_runs_of_one_project_take_turns_while_other_projects_go_on(service, model):
    model.responder = run_script(PAUSES_HALFWAY, file_block("b.txt", "b"), file_block("c.txt", "c"))
    with service.stream("demo", "Create some notes") as first:
        first.until_text("first line")
        with service.stream("demo", "Add a file for c") as second:
            assert service.get(f"/api/runs/{second.run}")["status"] == "queued"
            assert details_of(second.frames, "start")["queued"]
            assert details_of(service.run("other", "Create b"))["filesWritten"] == ["b.txt"]
            model.release()
            assert details_of(second.finish())["filesWritten"] == ["c.txt"]
        assert status_of(first.finish()) == "applied"

    assert "Create some notes" in text_sent(model.requests[-1])


def test_a_cancel_stops_the_model_and_writes_nothing(service, model):
    model.responder = run_script(PAUSES_HALFWAY)
    with service.stream("demo", "Create some notes") as stream:
        stream.until_text("first line")
        with ThreadPoolExecutor() as threads:
            answers = list(threads.map(service.client.post, [f"/api/runs/{stream.run}/cancel"] * 3))
        frames = stream.finish()

    model.wait_for_hangup()
    assert {answer.json()["status"] for answer in answers} == {"cancelled"}
    assert (phases(frames).count("complete"), status_of(frames)) == (1, "cancelled")
    assert service.get("/api/projects/demo/files") == {"files": []}
    assert "first line" in service.get(f"/api/runs/{stream.run}/calls")["calls"][-1]["reply"]


def test_a_cancelled_queued_run_lets_no_later_one_overtake(service, model):
    model.responder = run_script(PAUSES_HALFWAY, file_block("c.txt", "c"))
    with service.stream("demo", "Create some notes") as first:
        first.until_text("first line")
        with service.stream("demo", "Add b") as second, service.stream("demo", "Add c") as third:
            service.client.post(f"/api/runs/{second.run}/cancel")

            assert phases(second.finish()) == ["start", "complete"]
            assert service.get(f"/api/runs/{third.run}")["status"] == "queued"
            model.release()
            assert status_of(third.finish()) == "applied"


def test_cancelling_a_finished_run_changes_nothing(service):
    run = run_of(service.run("demo", "Create some notes"))

    assert service.client.post(f"/api/runs/{run}/cancel").json()["status"] == "applied"


def test_a_full_queue_refuses_at_once(settings, model):
    model.responder = run_script(PAUSES_HALFWAY)
    with (
        running_service(replace(settings, max_queued_runs=1)) as service,
        service.stream("demo", "Create a"),
        service.stream("demo", "Create b"),
    ):
        response = service.client.post("/api/projects/demo/runs", json={"message": "Create c"})

    assert refusal(response) == (429, "queue_full")


@pytest.mark.parametrize("name", ["ollama/unlisted", "local//etc/hostname", "local/a/b", "gpt-9"])
def test_a_model_that_is_not_listed_is_refused_by_name(service, model, name):
    body = {"message": "Create some notes", "model": name, "stream": False}

    response = service.client.post("/api/projects/demo/runs", json=body)

    assert refusal(response) == (400, "unknown_model")
    assert name in details_of([response.json()])["error"]["message"]
    assert not model.requests


def test_a_model_that_fails_ends_the_run_and_frees_the_project(service, model):
    model.responder = run_script(Reply("Bad key", status=401), WRITES_NOTES)

    assert status_of(service.run("demo", "Create some notes")) == "failed"
    assert status_of(service.run("demo", "Create some notes")) == "applied"


def test_a_bug_still_ends_in_a_complete_frame(service, monkeypatch, caplog):
    monkeypatch.setattr("orchestrator.runs.runner.respond", lambda *_: 1 / 0)

    frames = service.run("demo", "Create some notes")

    assert details_of(frames)["error"]["code"] == "internal_error"
    assert "ZeroDivisionError" in caplog.text


def test_a_second_service_follows_but_cannot_cancel_the_first_ones_run(service, settings, model):
    model.responder = run_script(PAUSES_HALFWAY)
    with service.stream("demo", "Create some notes") as stream:
        stream.until_text("first line")
        with running_service(settings) as second:
            cancel = second.client.post(f"/api/runs/{stream.run}/cancel")
            with second.client.stream("GET", f"/api/runs/{stream.run}/events") as response:
                followed = Stream(response)
                followed.until_text("first line")
                model.release()

                assert followed.finish() == stream.finish()
    assert refusal(cancel) == (409, "run_elsewhere")
    assert status_of(stream.frames) == "applied"
