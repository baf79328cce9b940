import pytest

from tests.support.service import refusal

FILES = "/api/projects/demo/files"


@pytest.fixture
def root(service):
    return service.project("demo", {"index.html": "<script></script>", "node_modules/x.js": ""})


def test_bytes_go_in_and_come_out_untouched(service, root):
    data = b"\xef\xbb\xbf\xff\0\r\n"

    saved = service.client.put(f"{FILES}/a b/é%23.bin", content=data)
    read = service.client.get(f"{FILES}/a b/é%23.bin")

    assert (saved.status_code, read.content) == (201, data)
    assert read.headers["etag"] == saved.headers["etag"]
    assert service.get(FILES)["files"] == [
        {"path": "a b/é#.bin", "size": 7},
        {"path": "index.html", "size": 17},
    ]
    assert (
        service.get("/api/projects/demo/versions")["versions"][0]["id"] == saved.json()["version"]
    )
    assert service.client.put(f"{FILES}/a b/é%23.bin", content=data).json()["version"] is None


def test_a_file_never_renders_as_a_page(service, root):
    headers = service.client.get(f"{FILES}/index.html").headers

    assert headers["content-type"] == "application/octet-stream"
    assert headers["x-content-type-options"] == "nosniff"
    assert headers["cross-origin-resource-policy"] == "same-origin"
    assert "sandbox" in headers["content-security-policy"]


def test_a_stale_tag_overwrites_and_deletes_nothing(service, root):
    url = f"{FILES}/index.html"
    stale = service.client.get(url).headers["etag"]
    assert service.client.get(url, headers={"If-None-Match": stale}).status_code == 304
    (root / "index.html").write_text("By hand")

    for response in (
        service.client.put(url, content="New", headers={"If-Match": stale}),
        service.client.put(url, content="New", headers={"If-None-Match": "*"}),
        service.client.put(f"{FILES}/gone.txt", content="New", headers={"If-Match": "*"}),
        service.client.delete(url, headers={"If-Match": stale}),
    ):
        assert refusal(response) == (412, "file_changed")

    fresh = service.client.get(url)
    assert fresh.text == "By hand"
    assert (
        service.client.delete(url, headers={"If-Match": fresh.headers["etag"]}).status_code == 204
    )
    assert refusal(service.client.get(url)) == (404, "file_not_found")


def test_no_path_leaves_the_project_or_enters_its_state(service, root, tmp_path):
    outside = tmp_path / "outside.txt"
    outside.write_text("Not the project's.")
    (root / "link").symlink_to(tmp_path)
    service.project("demo", {".git/config": "", "folder/a.txt": ""})
    paths = ["%2e%2e/%2e%2e/outside.txt", str(outside), "link/outside.txt", ".git/config", "folder"]

    for path in (*paths, ".orchestrator/x", "index.html/x", "index.html%0A", "a" * 300, ""):
        for method in ("GET", "PUT", "DELETE"):
            response = service.client.request(method, f"{FILES}/{path}", content="x")
            assert refusal(response)[0] in (400, 404), (method, path)
    assert outside.read_text() == "Not the project's."


def test_a_file_over_the_limit_is_refused(service, root, monkeypatch):
    monkeypatch.setattr("orchestrator.server.routes.files.MAX_FILE_BYTES", 10)

    assert refusal(service.client.get(f"{FILES}/index.html")) == (413, "file_too_large")
    assert refusal(service.client.put(f"{FILES}/a.txt", content=bytes(11))) == (
        413,
        "body_too_large",
    )
