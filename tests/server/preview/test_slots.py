from pathlib import Path

import pytest

from orchestrator.core.errors import StorageError
from orchestrator.server.preview import slots
from orchestrator.server.preview.slots import Slots


def test_a_retired_number_is_never_given_again(tmp_path, monkeypatch):
    monkeypatch.setattr(slots, "NUMBERS", range(20_000, 20_002))
    file = tmp_path / "slots"
    first = Slots(file).claim(Path("/a"))
    Slots(file).assign(first, None)

    assert {first, Slots(file).claim(Path("/a"))} == {20_000, 20_001}
    with pytest.raises(StorageError, match="Delete"):
        Slots(file).claim(Path("/b"))


def test_a_line_cut_short_loses_no_other(tmp_path):
    file = tmp_path / "slots"
    before = Slots(file).claim(Path("/a"))
    file.write_text(file.read_text() + '\n[2000, "/cu')
    after = Slots(file).claim(Path("/b"))

    assert (Slots(file).of(Path("/a")), Slots(file).of(Path("/b"))) == ([before], [after])
