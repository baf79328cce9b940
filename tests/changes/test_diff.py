from hypothesis import given, settings
from hypothesis import strategies as st

from orchestrator.changes.changeset import FileChange
from orchestrator.changes.diff import unified_diff
from tests.support.trees import applied

LINES = st.lists(st.sampled_from(["a", "b", " a", "", "```", "-- x", "+", "@@", "File: x", "é"]))
TEXTS = st.builds(
    lambda lines, end: "\n".join(["top", *lines, "end"]) + end, LINES, st.sampled_from(["", "\n"])
)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.none() | TEXTS, st.none() | TEXTS)
def test_a_diff_read_back_makes_the_same_change(before, after):
    if before != after:
        change = FileChange(before and before.encode(), after and after.encode())
        reply = f"```diff\n{unified_diff({'d/f g.txt': change})}```\n"
        files = {"d/f g.txt": before} if before else {}
        assert applied(reply, files) == ({"d/f g.txt": after} if after else {})


def test_a_rename_is_one_entry():
    changes = {"a": FileChange(b"x\n", None), "b": FileChange(None, b"y\n", "a")}
    diff = unified_diff(changes)
    assert diff.startswith("diff --git a/a b/b\nrename from a\nrename to b\n--- a/a\n+++ b/b\n")
    assert applied(diff, {"a": "x\n"}) == {"b": "y\n"}


def test_a_binary_file_is_only_named():
    assert unified_diff({"p": FileChange(b"\0a", b"\0b")}).endswith("a/p and b/p differ\n")
