import shutil
from dataclasses import replace

import pytest

from tests.support.service import refusal, run_of, running_service

pytestmark = pytest.mark.also_in_a_cluster


def said(service, project):
    messages = service.get(f"/api/projects/{project}/messages")["messages"]
    return [message["content"] for message in messages if message["role"] == "user"]


@pytest.fixture
def run(service):
    return run_of(service.run("demo", "What is 1 + 1?"))


def test_history_follows_a_rename_through_the_api(service, run):
    service.client.patch("/api/projects/demo", json={"name": "renamed"})
    service.client.post("/api/projects", json={"name": "demo"})

    assert service.get(f"/api/runs/{run}")["project"] == "renamed"
    assert (said(service, "renamed"), said(service, "demo")) == (["What is 1 + 1?"], [])


def test_history_follows_a_folder_renamed_by_hand_there_and_back(service, run):
    for old, new in (("demo", "moved"), ("moved", "demo")):
        (service.projects_dir / old).rename(service.projects_dir / new)

        assert said(service, new) == ["What is 1 + 1?"]
        assert service.get(f"/api/runs/{run}")["project"] == new


def test_a_copy_starts_afresh_and_its_deletion_spares_the_original(service, run):
    for name in ("copy", "unopened"):
        shutil.copytree(service.projects_dir / "demo", service.projects_dir / name)

    assert said(service, "copy") == []
    assert service.client.delete("/api/projects/unopened").status_code == 204
    assert said(service, "demo") == ["What is 1 + 1?"]


def test_a_restored_projects_folder_keeps_every_history(settings, tmp_path):
    with running_service(settings) as service:
        service.run("demo", "What is 1 + 1?")
    backup = shutil.copytree(settings.projects_dir, tmp_path / "backup")

    with running_service(replace(settings, projects_dir=backup)) as restored:
        assert said(restored, "demo") == ["What is 1 + 1?"]


def test_a_deleted_projects_runs_go_with_it(service, run):
    service.client.delete("/api/projects/demo")
    service.client.post("/api/projects", json={"name": "demo"})

    assert refusal(service.client.get(f"/api/runs/{run}")) == (404, "run_not_found")
    assert said(service, "demo") == []


def test_a_project_with_a_broken_state_folder_can_be_deleted(service):
    root = service.project("demo", {".orchestrator": "a file"})

    assert service.client.delete("/api/projects/demo").status_code == 204
    assert not root.exists()


def test_a_project_that_was_dropped_from_memory_loses_nothing(service, run, monkeypatch):
    monkeypatch.setattr("orchestrator.runs.projects.KEPT_WARM", 1)
    for name in "abc":
        service.run(name, "What is 2 + 2?")

    assert said(service, "demo") == ["What is 1 + 1?"]


def test_one_folder_is_served_in_place_and_never_moved(settings, tmp_path):
    folder = tmp_path / ".my work"
    folder.mkdir()
    with running_service(settings, directory=folder) as service:
        service.run(".my work", "Create some notes")
        listing = service.get("/api/projects")
        refusals = {
            refusal(service.client.delete("/api/projects/.my work")),
            refusal(service.client.patch("/api/projects/.my work", json={"name": "b"})),
            refusal(service.client.post("/api/projects", json={"name": "b"})),
            refusal(service.client.put("/api/projects/b/import", content=b"")),
        }
        other = service.client.post("/api/projects/b/runs", json={"message": "Create notes"})

    assert ([p["name"] for p in listing["projects"]], listing["fixed"]) == ([".my work"], True)
    assert refusals == {(409, "single_project")}
    assert refusal(other) == (404, "project_not_found")
    assert (folder / "notes.txt").exists()
    assert list(tmp_path.iterdir()) == [folder]
