import shutil

import pytest

from orchestrator.index import cache, reading
from tests.support.indexed import index_of, write

FILES = {"a.py": "import b\ndef first(): ...", "b.py": "class Second: ...", "c.dat": b"\0"}
LOG = f".orchestrator/{cache.FILE_NAME}"


@pytest.fixture
def reads(monkeypatch):
    """The paths that have been parsed."""
    paths, index_file = [], reading.index_file
    monkeypatch.setattr(
        reading, "index_file", lambda p, data: paths.append(p) or index_file(p, data)
    )
    return paths


def test_a_second_start_reads_only_what_changed(tmp_path, reads):
    first = index_of(tmp_path, FILES).files()
    reads.clear()
    assert index_of(tmp_path).files() == first
    assert reads == []
    assert index_of(tmp_path, {"b.py": "class Changed: ..."}).files()["b.py"].summary == "Changed"
    index_of(tmp_path)
    assert reads == ["b.py"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:-20],
        lambda data: data.replace(b"first", b"wrong"),
        lambda data: b"\xff\0[" * 1000,
        lambda data: b"",
    ],
)
def test_a_damaged_cache_changes_no_answer_and_heals(tmp_path, reads, damage):
    expected = index_of(tmp_path, FILES).files()
    (tmp_path / LOG).write_bytes(damage((tmp_path / LOG).read_bytes()))
    assert index_of(tmp_path).files() == expected
    reads.clear()
    assert index_of(tmp_path).files() == expected
    assert reads == []


def test_a_cache_from_another_folder_or_release_is_not_used(tmp_path, reads, monkeypatch):
    index_of(tmp_path / "one", FILES)
    shutil.copytree(tmp_path / "one", tmp_path / "two")
    index_of(tmp_path / "two")
    monkeypatch.setattr(cache, "program_stamp", lambda: "next release")
    index_of(tmp_path / "one")
    assert reads == [*FILES] * 3


def test_a_cached_file_that_is_now_ignored_or_gone_is_not_listed(tmp_path):
    index_of(tmp_path, FILES)
    (tmp_path / "a.py").unlink()
    assert list(index_of(tmp_path, {".gitignore": "b.py"}).files()) == [".gitignore"]


def test_a_link_in_the_caches_place_is_not_written_through(tmp_path):
    write(tmp_path, {"precious.txt": "mine", "project/.orchestrator/.gitignore": "*"})
    (tmp_path / "project" / LOG).symlink_to(tmp_path / "precious.txt")
    assert list(index_of(tmp_path / "project", FILES).files()) == ["a.py", "b.py"]
    assert (tmp_path / "precious.txt").read_text() == "mine"


@pytest.mark.parametrize("obstacle", [".orchestrator", f"{LOG}/inside"])
def test_the_index_works_where_no_cache_can_be_written(tmp_path, obstacle):
    assert "a.py" in index_of(tmp_path, FILES | {obstacle: ""}).files()


def test_the_log_does_not_grow_for_ever(tmp_path):
    index = index_of(tmp_path, FILES)
    for number in range(150):
        write(tmp_path, {"a.py": "#" * number})
        index.refresh()
    assert len((tmp_path / LOG).read_bytes().splitlines()) < 110
