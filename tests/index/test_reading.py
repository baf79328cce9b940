import sys

import pytest

from orchestrator.index import reading
from tests.support.indexed import write

FILES = {f"m{n}.py": f"import os\ndef f{n}(): ..." for n in range(6)} | {"data": b"\0"}
PATHS = [*FILES, "gone.py"]


@pytest.fixture
def expected(tmp_path, monkeypatch):
    write(tmp_path, FILES)
    alone = reading.read_files(tmp_path, PATHS)
    assert alone.keys() == FILES.keys()
    monkeypatch.setattr(reading, "FILES_PER_PROCESS", 1)
    monkeypatch.setattr(reading, "_cores", lambda: 2)
    return alone


def test_a_helper_reads_its_share_alike(tmp_path, expected, monkeypatch):
    here, index_file = [], reading.index_file
    monkeypatch.setattr(
        reading, "index_file", lambda p, data: here.append(p) or index_file(p, data)
    )
    write(tmp_path, {"json.py": "raise SystemExit('the project must not be imported')"})
    monkeypatch.chdir(tmp_path)
    assert reading.read_files(tmp_path, PATHS) == expected
    assert here == PATHS[::2]


def test_a_helper_that_cannot_start_costs_only_time(tmp_path, expected, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "no-python"))
    assert reading.read_files(tmp_path, PATHS) == expected


def test_a_helper_that_fails_costs_only_time(tmp_path, expected, monkeypatch):
    monkeypatch.setenv("PYTHONHOME", str(tmp_path))
    assert reading.read_files(tmp_path, PATHS) == expected
