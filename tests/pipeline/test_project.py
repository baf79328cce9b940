import json
from contextlib import closing
from pathlib import Path

import pytest

from orchestrator.core.settings import Settings
from orchestrator.pipeline.project import Project
from tests.support.replies import file_block, hunk_block
from tests.support.runs import tree_of

LINES = (Path(__file__).parents[1] / "fixtures/replies.jsonl").read_text("utf-8").splitlines()
CASES = [json.loads(line) for line in LINES]


@pytest.fixture
def project(tmp_path):
    (tmp_path / "project").mkdir()
    with closing(Project(tmp_path / "project", Settings(page_check=False))) as opened:
        yield opened


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_a_reply_gives_its_exact_tree(project, tmp_path, case):
    root = project.workspace.root
    for path, text in case["files"].items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(text.encode())
    outcome, _ = project.apply_reply(case["reply"])

    assert outcome.status == {"applied": "applied", "refused": "failed"}[case["expect"]]
    assert tree_of(tmp_path) == {f"project/{p}": text.encode() for p, text in case["after"].items()}


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        (file_block("a.py", "def ("), "applied"),
        (file_block("../a.py", "x = 1"), "failed"),
        (file_block(".git/config", "x"), "failed"),
        (file_block("a.py", "x = 1") + hunk_block("absent.py", "old", "new"), "failed"),
    ],
)
def test_force_overrides_content_checks_only(project, tmp_path, reply, status):
    outcome, _ = project.apply_reply(reply, force=True)
    assert (outcome.status, outcome.validation) == (status, "failed")
    assert bool(tree_of(tmp_path)) == (status == "applied")
