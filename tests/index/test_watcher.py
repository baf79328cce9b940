import errno
import shutil

import pytest

from orchestrator.index import indexer, watcher
from orchestrator.workspace.workspace import Workspace
from tests.support.indexed import index_of, write


@pytest.fixture
def root(tmp_path, monkeypatch):
    if watcher.watch(tmp_path) is None:
        pytest.skip("needs inotify and a local file system")
    monkeypatch.setattr(indexer, "WATCH_FROM_FILES", 1)
    (tmp_path / "project/empty/deep").mkdir(parents=True)
    return tmp_path / "project"


def watched(root):
    index = index_of(root, {"src/a.py": "def one(): ..."})
    index.refresh()
    return index


def summaries(index):
    index.refresh()
    return {path: file.summary for path, file in index.files().items()}


def test_an_unchanged_project_is_not_scanned(root, monkeypatch):
    index = watched(root)
    monkeypatch.setattr(Workspace, "scan", lambda *_: pytest.fail("scanned"))
    assert summaries(index) == {"src/a.py": "one"}


def test_every_kind_of_edit_is_seen_at_once(root):
    index = watched(root)
    (root / "src/a.py").write_text("def two(): ...")
    assert summaries(index) == {"src/a.py": "two"}
    write(root, {"empty/deep/b.py": ""})
    assert summaries(index) == {"empty/deep/b.py": "", "src/a.py": "two"}
    (root / "src").rename(root / "lib")
    shutil.rmtree(root / "empty")
    assert summaries(index) == {"lib/a.py": "two"}
    (root / "new").mkdir()
    index.refresh()
    write(root, {"new/c.py": ""})
    assert summaries(index) == {"lib/a.py": "two", "new/c.py": ""}


def test_a_project_that_is_replaced_is_read_afresh(root):
    index = watched(root)
    root.rename(root.with_name("old"))
    write(root, {"b.py": ""})
    assert summaries(index) == {"b.py": ""}
    write(root, {"b.py": "def late(): ..."})
    assert summaries(index) == {"b.py": "late"}


def test_scans_take_over_when_watches_run_out(root, monkeypatch):
    def refuse(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("inotify_simple.INotify.add_watch", refuse)
    index = watched(root)
    write(root, {"src/a.py": "def other(): ..."})
    assert summaries(index) == {"src/a.py": "other"}


def test_a_file_system_that_others_may_write_is_not_watched(root, monkeypatch):
    monkeypatch.setattr(watcher, "_LOCAL_FILE_SYSTEMS", ())
    assert watcher.watch(root) is None
