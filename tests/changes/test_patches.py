import pytest

from tests.support.trees import applied, refusals

HEAD = "--- a/f.txt\n+++ b/f.txt\n"
OLD = {"f.txt": "a\nb\na\n"}


@pytest.mark.parametrize(
    ("diff", "after"),
    [
        (f"{HEAD}@@ ... @@\n-b\n+c\n", {"f.txt": "a\nc\na\n"}),
        (f"{HEAD} a\n-b\n+c\n", {"f.txt": "a\nc\na\n"}),
        (f"{HEAD}@@ -3 +3 @@\n-a\n+c\n", {"f.txt": "a\nb\nc\n"}),
        (f"{HEAD}@@ -0,0 +1 @@\n+y\n@@ -2,0 +4 @@\n+z\n", {"f.txt": "y\na\nb\nz\na\n"}),
        (f"{HEAD}@@\n b\n-a\n+c\n\\ No newline at end of file\n", {"f.txt": "a\nb\nc"}),
        (f"{HEAD}@@\n-b\n+++ c\n+-- d\n", {"f.txt": "a\n++ c\n-- d\na\n"}),
        ("--- f.txt.orig\t2024-01-01\n+++ f.txt\t2024-01-02\n@@\n-b\n", {"f.txt": "a\na\n"}),
        ("--- a/f.txt\n+++ /dev/null\n@@ -1,3 +0,0 @@\n-a\n-b\n-a\n", {}),
        ("diff --git a/f.txt b/f.txt\ndeleted file mode 100644\nindex 1a..00\n", {}),
        ("diff --git a/f.txt b/g\nrename from f.txt\nrename to g\n", {"g": "a\nb\na\n"}),
        ("diff --git a/e b/e\nnew file mode 100644\n", OLD | {"e": ""}),
        ('--- /dev/null\n+++ "b/caf\\303\\251"\n@@\n+x\n', OLD | {"café": "x\n"}),
        (
            "*** Begin Patch\n*** Update File: f.txt\n*** Move to: g\n@@\n-b\n+c\n"
            "*** Add File: h\n+x\n*** End Patch\n",
            {"g": "a\nc\na\n", "h": "x\n"},
        ),
    ],
)
@pytest.mark.parametrize(
    "form", ["```diff\n{}```\n", "```\n{}```\n", "Here:\n\n{}\nThat is all.\n"]
)
def test_a_diff_lands(diff, after, form):
    assert applied(form.format(diff), OLD) == after


def test_a_label_stands_in_for_the_header():
    assert applied("File: f.txt\n```diff\na\n-b\n+c\n```", OLD) == {"f.txt": "a\nc\na\n"}


def test_a_fence_in_the_context_does_not_end_the_diff():
    reply = "```diff\n--- a/r.md\n+++ b/r.md\n@@\n ```\n-a\n+b\n ```\n```\n"
    assert applied(reply, {"r.md": "```\na\n```\n"}) == {"r.md": "```\nb\n```\n"}


@pytest.mark.parametrize(
    ("diff", "code"),
    [
        (f"{HEAD}@@ -2 +2 @@\n-a\n+c\n", "search_ambiguous"),
        ("--- /dev/null\n+++ b/f.txt\n@@ -0,0 +1 @@\n+x\n", "search_empty"),
        ("--- a/g\n+++ b/g\n@@\n-a\n+b\n", "file_missing"),
        ("@@ -1 +1 @@\n-a\n+b\n", "label_missing"),
    ],
)
def test_a_diff_is_refused(diff, code):
    assert refusals(f"```diff\n{diff}```", OLD) == [code]
