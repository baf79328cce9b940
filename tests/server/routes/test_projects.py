import io
import zipfile

import pytest

from tests.support.replies import run_script
from tests.support.service import PAUSES_HALFWAY, refusal

pytestmark = pytest.mark.also_in_a_cluster


def names(service):
    return [project["name"] for project in service.get("/api/projects")["projects"]]


def test_create_rename_and_delete(service):
    service.project("dropped in")
    created = service.client.post("/api/projects", json={"name": "café"})
    assert (created.status_code, names(service)) == (201, ["café", "dropped in"])
    assert created.json()["previewUrl"].startswith("http://127.0.0.1:")

    renamed = service.client.patch("/api/projects/café", json={"name": "bar"})
    assert renamed.json() == created.json() | {"name": "bar"}

    assert service.client.delete("/api/projects/bar").status_code == 204
    assert refusal(service.client.get("/api/projects/bar")) == (404, "project_not_found")


def test_a_name_must_be_valid_and_free(service):
    service.project("a")
    service.project("b")
    for name, refused in [("B", (409, "project_exists")), ("../c", (400, "invalid_name"))]:
        assert refusal(service.client.post("/api/projects", json={"name": name})) == refused
        assert refusal(service.client.patch("/api/projects/a", json={"name": name})) == refused

    assert refusal(service.client.delete("/api/projects/.orchestrator"))[0] == 404
    assert names(service) == ["a", "b"]


def test_a_project_stays_put_during_a_run(service, model):
    model.responder = run_script(PAUSES_HALFWAY)
    with service.stream("demo", "Create some notes") as stream:
        rename = service.client.patch("/api/projects/demo", json={"name": "b"})
        delete = service.client.delete("/api/projects/demo")
        assert refusal(rename) == refusal(delete) == (409, "project_busy")
        assert service.get("/api/projects/demo")["busy"]
        model.release()
        stream.finish()

    assert service.client.delete("/api/projects/demo").status_code == 204


def test_an_export_imports_as_the_same_files(service):
    service.project("démo", {"src/a.js": "a", "b.txt": "b"})
    exported = service.client.get("/api/projects/démo/export")

    imported = service.client.put("/api/projects/copy/import", content=exported.content)

    assert exported.headers["content-disposition"].endswith("d%C3%A9mo.zip")
    assert (imported.status_code, imported.json()["name"]) == (201, "copy")
    assert service.get("/api/projects/copy/files") == service.get("/api/projects/démo/files")
    again = service.client.put("/api/projects/copy/import", content=exported.content)
    assert refusal(again) == (409, "project_exists")


def test_a_bad_zip_leaves_no_project(service):
    escaping = io.BytesIO()
    with zipfile.ZipFile(escaping, "w") as archive:
        archive.writestr("../outside.txt", "x")

    for body in (escaping.getvalue(), b"Not a zip.", b""):
        response = service.client.put("/api/projects/demo/import", content=body)
        assert refusal(response) == (400, "invalid_zip")
    assert names(service) == []
