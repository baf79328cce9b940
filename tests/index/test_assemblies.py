from importlib.metadata import distribution

import pytest

from orchestrator.core.requests import Filters
from orchestrator.index import indexer
from orchestrator.index.signatures import SignatureReader
from tests.support.indexed import index_of

ASSEMBLY = distribution("pythonnet").locate_file("pythonnet/runtime/Python.Runtime.dll")


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    return index_of(tmp_path_factory.mktemp("game"), {"bin/Runtime.dll": ASSEMBLY.read_bytes()})


@pytest.mark.parametrize(
    ("path", "kind", "signature"),
    [
        ("PyObject InvokeMethod", "method", "PyObject InvokeMethod(string name, PyObject[] args)"),
        ("PyObject As", "method", "T As<T>()"),
        ("PyModule TryGet", "method", "bool TryGet(string name, out PyObject value)"),
        ("PyBuffer Shape", "property", "long[] Shape"),
        ("Finalizer ErrorHandler", "event", "event EventHandler<ErrorArgs> ErrorHandler"),
        ("Exceptions KeyError", "field", "static PyObject KeyError"),
        ("Py.GILState", "class", "class GILState"),
    ],
)
def test_search_finds_members_with_readable_signatures(index, path, kind, signature):
    best = index.search([path], Filters())[0]
    assert (best.kind, best.signature, best.module) == (kind, signature, "bin/Runtime.dll")
    assert best.full_name.startswith("Python.Runtime.")


def test_an_assembly_is_no_file_for_a_model(index):
    assert index.files() == {}
    assert index.suggest_modules("runtime") == ["bin/Runtime.dll"]


def test_accessors_and_the_compilers_names_are_left_out(index):
    assert index.search(["<>", "k__BackingField", "PyBuffer get_Shape"], Filters()) == []


def test_damaged_and_native_libraries_are_passed_over(tmp_path):
    files = {"cut.dll": ASSEMBLY.read_bytes()[:3000], "no.exe": b"MZ\0", "a.py": "def run(): ..."}
    assert [s.module for s in index_of(tmp_path, files).search(["run"], Filters())] == ["a.py"]


def test_without_the_extra_the_log_says_what_to_install(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(indexer, "find_spec", lambda name: None)
    assert index_of(tmp_path, {"a.dll": ASSEMBLY.read_bytes()}).search(["a"], Filters()) == []
    assert "[dotnet]" in caplog.text


@pytest.mark.parametrize(
    ("blob", "expected"),
    [
        ("06 14 08 02 00 02 00 00", "int[,]"),
        ("06 1f 05 0f 05", "byte*"),
        ("06 12 ae 57", "T11863"),
        ("06 15 12 c0 00 40 00 02 0e 1c", "T16384<string, object>"),
    ],
)
def test_rarer_signatures(blob, expected):
    assert SignatureReader(bytes.fromhex(blob), "T{}".format).field() == expected
