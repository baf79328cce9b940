"""Downloads, from a hub of our own on loopback."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from orchestrator.core.errors import ModelError
from orchestrator.core.settings import Settings
from orchestrator.models.local.download import choose_gguf
from orchestrator.models.local.library import Library
from orchestrator.models.local.models import FALLBACK, LocalModels


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        _, *parts = self.path.partition("?")[0].removeprefix("/api/models").split("/")
        files = self.server.repositories.get("/".join(parts[:2]))
        if files is None:
            return self.send_error(403)
        listing = [{"type": "file", "path": name, "size": 1, "oid": "0"} for name in files]
        body = json.dumps(listing).encode() if parts[2] == "tree" else files[parts[4]]
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("X-Repo-Commit", "0" * 40)
        self.end_headers()
        return body

    def do_GET(self):
        if body := self.do_HEAD():
            self.wfile.write(body)


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """Its repositories, as {name: {file: content}}. It refuses any other."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.repositories = {}
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server.repositories
        server.shutdown()


@pytest.fixture
def local(tmp_path, notices):
    return LocalModels(tmp_path / "models", Settings(), notices.append)


async def test_a_refused_default_gives_way_to_the_fallback_once(hub, local, notices, tmp_path):
    hub[FALLBACK] = {"m-f16.gguf": b"large", "m-Q4_K_M.gguf": b"small"}
    assert await local.fetch_default() == f"local/{FALLBACK}"
    assert Library(tmp_path / "models").file(FALLBACK).read_bytes() == b"small"
    assert any("refused Qwen/" in notice and FALLBACK in notice for notice in notices)

    hub.clear()
    assert await local.fetch_default() == local.default_name() == f"local/{FALLBACK}"


async def test_another_family_is_refused_before_its_weights_are_fetched(hub, local):
    config = json.dumps({"model_type": "llama", "vocab_size": 128256}).encode()
    hub["Some/Llama"] = {"config.json": config, "model.safetensors": None}
    with pytest.raises(ModelError, match="only SmolLM2 and SmolLM3"):
        await local.fetch("Some/Llama")
    assert await local.list() == []


NAMES = ["mmproj-q4_k_m.gguf", "m-q4_k_m-00001-of-00002.gguf", "m-q4_k_m.gguf", "m-Q8_0.gguf"]


def test_a_whole_file_of_the_wanted_kind_is_chosen():
    assert choose_gguf("A/B", NAMES) == "m-q4_k_m.gguf"
    assert choose_gguf("A/B:q8_0", NAMES) == "m-Q8_0.gguf"
    with pytest.raises(ModelError, match=r"m-Q8_0\.gguf"):
        choose_gguf("A/B:Q2_K", NAMES)
