"""Failing tests choose among small changes."""

from contextlib import closing

import pytest
from dulwich import porcelain

from orchestrator.core.settings import Settings
from orchestrator.pipeline.project import Project
from orchestrator.runtime.suspects import screened
from tests.support.replies import guided_script
from tests.support.runs import all_details
from tests.support.service import details_of, status_of

WHO = b"Test <test@example.com>"
STOCK = """\
def restock(levels, name, wanted):
    missing = wanted - levels["counts"][name]
    if missing <= 0:
        return None
    return order(2 * missing, 2 * wanted, name)


def order(low, high, name):
    return f"{name}: {low} to {high}"


def empty():
    return {"counts": {}}
"""
TESTS = """\
import unittest
from stock import restock

class Restock(unittest.TestCase):
    def test_short(self): assert restock({"counts": {"tea": 4}}, "tea", 7) == "tea: 6 to 14"
    def test_one_short(self): assert restock({"counts": {"tea": 6}}, "tea", 7) == "tea: 2 to 14"
    def test_full(self): assert restock({"counts": {"tea": 7}}, "tea", 7) is None
    def test_over(self): assert restock({"counts": {"tea": 9}}, "tea", 7) is None
"""


def mend(service, model, source, tests=TESTS, **body):
    model.parameters = 3_000_000_000
    model.responder = guided_script("nothing like it\n")
    files = {"test_stock.py": tests, "orchestrator.toml": 'test = "python -m unittest"\n'}
    root = service.project("shop", files | {"stock.py": source})
    frames = service.run("shop", "The tests fail", **body)
    searches = [each for each in all_details(frames, "action") if each["name"] == "mutate"]
    return frames, searches, (root / "stock.py").read_text()


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("missing <= 0", "missing < 0"),
        ('levels["counts"]', 'levels["count"]'),
        ("2 * missing", "2 * wanted"),
        ("2 * missing, 2 * wanted", "2 * wanted, 2 * missing"),
        ("2 * wanted, name", "wanted, name"),
        ("2 * missing", "2 * missing + 1"),
    ],
    ids=["operator", "spelling", "variable", "order", "neighbour", "operand"],
)
def test_a_small_fault_is_mended_where_the_model_fails(service, model, right, wrong):
    frames, [search], source = mend(service, model, STOCK.replace(right, wrong))

    assert (search["ok"], status_of(frames)) == (True, "applied")
    assert details_of(frames)["proof"] == "shown"
    assert source == STOCK


def test_a_larger_fault_leaves_the_project_as_it_was(service, model):
    broken = "def restock(levels, name, wanted):\n    return wanted == 0\n"
    frames, [search], source = mend(service, model, broken)

    assert (search["ok"], status_of(frames), source) == (False, "failed", broken)


def test_quick_effort_tries_none(service, model):
    _, searches, _ = mend(service, model, STOCK.replace("<=", "<"), effort="quick")
    assert searches == []


SHELF = """\
class Shelf:
    def __init__(self):
        self.items, self.log = {}, []

    def put(self, name):
        self.log.append(name)
        self.items[name.lower()] = 1

    def take(self, name):
        self.log.append(name)
        return self.items.pop(name.lower())
"""
SHELF_TEST = """\
import unittest
from stock import Shelf

class Taking(unittest.TestCase):
    def test_it(self):
        shelf = Shelf()
        shelf.put("Tea")
        assert (shelf.take("Tea"), shelf.log) == (1, ["Tea", "Tea"])
"""


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("        self.log.append(name)\n        return", "        return"),
        ("pop(name.lower())", "pop(name)"),
    ],
    ids=["statement", "call"],
)
def test_what_was_left_out_is_borrowed_from_the_file(service, model, right, wrong):
    _, [search], source = mend(service, model, SHELF.replace(right, wrong), SHELF_TEST)

    assert search["ok"]
    assert sorted(source.split("\n")) == sorted(SHELF.split("\n"))


@pytest.mark.parametrize("is_committed", [False, True])
def test_what_git_shows_was_just_edited_is_tried_first(service, model, is_committed):
    def commit(source):
        porcelain.add(root := service.project("shop", {"stock.py": source}), [root / "stock.py"])
        porcelain.commit(root, b"Stock", author=WHO, committer=WHO)

    broken = STOCK.replace("missing = wanted -", "missing = wanted +")
    porcelain.init(service.project("shop")).close()
    for source in (STOCK, broken)[: 1 + is_committed]:
        commit(source)
    _, [search], source = mend(service, model, broken)

    assert source == STOCK
    assert search["arguments"]["tried"] <= 3


@pytest.mark.parametrize("runner", ["unittest", "pytest"])
def test_variants_are_screened_inside_the_runner(tmp_path, monkeypatch, environment, runner):
    monkeypatch.setenv("VIRTUAL_ENV", str(environment))
    files = {
        "stock.py": STOCK.replace("<= 0", "< 0").replace("\n", "\r\n"),
        "test_stock.py": TESTS,
        "orchestrator.toml": f'test = "python -m {runner}"\n',
    }
    for path, text in files.items():
        (tmp_path / path).write_bytes(text.encode())
    lines = {
        "    if missing > 0:": False,
        "    if (:": False,
        "    while True: pass\n    if missing:": False,
        "    if missing <= 0:": True,
    }
    with closing(Project(tmp_path, Settings())) as project:
        variants = [("stock.py", 2, line) for line in lines]
        assert screened(project.runtime.session(), variants, 30) == list(lines.values())
