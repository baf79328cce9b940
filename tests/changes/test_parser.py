import json
import random
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orchestrator.changes.blocks import WholeFile
from orchestrator.changes.parser import ReplyParser, parse_reply
from tests.support.trees import MemoryTree, applied, apply_in_memory, refusals

FIXTURE = Path(__file__).parents[1] / "fixtures" / "replies.jsonl"
CASES = [json.loads(line) for line in FIXTURE.read_text("utf-8").splitlines()]
REFUSED_HERE = {"hunk-markers", "hunk-matching", "unified-diff", "truncation"}
DECIDED = [c for c in CASES if c["expect"] == "applied" or c["kind"] in REFUSED_HERE]
FILE = "File: a.py\n```python\nx = 2\n```\n"
HUNK = "<<<<<<< SEARCH\nx = 1\n=======\nx = 2\n>>>>>>> REPLACE\n"
OLD, NEW = {"a.py": "x = 1\n"}, {"a.py": "x = 2\n"}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("case", DECIDED, ids=lambda case: case["id"])
def test_recorded_case(case, newline):
    after, findings = apply_in_memory(case["reply"].replace("\n", newline), case["files"])
    assert bool(findings) == (case["expect"] == "refused")
    assert findings or after == MemoryTree(case["after"]).files


@pytest.mark.parametrize(
    "reply",
    [
        "\ufeff" + FILE,
        FILE.rstrip(),
        FILE.replace("```", "~~~"),
        FILE.replace("x = 2\n", "x = 2\n\n\n"),
        "File: a.py ```python\nx = 2\n```",
        "1. File: a.py\n   ```python\n   x = 2\n   ```\n2. Done.",
        "File: a.py\nThis sets the value.\n```python\nx = 2\n```",
        "### a.py\n\nHere it is:\n\n```python\nx = 2\n```",
        "File: a.py\n```python\na.py\nx = 2\n```",
        "```python\n# a.py\nx = 2\n```",
        "```python\na.py\nx = 2\n```",
        "```\nFile: a.py\n\nx = 2\n```",
        f"````markdown\n{FILE}````",
        f"```\n{FILE}```",
        f"{FILE}```\n",
        f"{FILE}\nFile: b.py (unchanged)\n",
        f"{FILE}\nFile: a.py\n- now holds two.\n",
        f"{FILE}Hope this helps",
        f"{FILE}Run `a.py`:\n```bash\npython a.py\n```",
        f"{FILE}You can use it from `b.py` like this:\n```python\nimport a\n```",
        f"{FILE}For example:\n```python\n# demo.py\nimport a\n```",
        f"{FILE}### `os.path`\n```python\nimport os\n```",
        f"{FILE}**Node.js**\n```js\nrun()\n```",
        f"{FILE}The layout:\n```\na.py\nb.py\n```",
        f"{FILE}To start:\n```bash\n./run.sh\n```",
        f"{FILE}What changed:\n```diff\n-x = 1\n+x = 2\n```",
        f"{FILE}```diff\n--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-x = 1\n+x = 2\n```",
        f"{FILE}You might write:\n```\nDelete: a.py\n```",
        f"{FILE}Rename: `x` -> `y`\nRemove: `console.log`\nDelete: nothing else is needed.",
        f"{FILE}It strips `</think>` and `<think>` tags.",
        f"Now `a.py` reads:\n```python\nx = 1\n```\n{FILE}",
        f"{FILE.replace('2', '3')}Sorry, I meant:\n{FILE}",
        f"File: b.py\n```python\ndraft\n```\nNo.\n</think>\n{FILE}",
        f"Delete: a.py\nNo, keep it.</think>{FILE}",
        f"<thinking>File: b.py\n```python\n</thinking>\n{FILE}",
        f"<think></think>{FILE}<think>\nDelete: a.py\n</think>",
        f"Files:\n- a.py\n- b.py\n\n```\nthe tree\n```\n{FILE}",
        f"{FILE}Before:\n```python\n# a.py\nx = 1\n```",
        "File: a.py\nThe name is unchanged.\n```python\nx = 2\n```",
        "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-x = 1\n+x = 2\n\n- x is now two\n",
        "File: a.py\n```\n<<<<<<< SEARCH a.py\nx = 1\n=======\nx = 2\n>>>>>>> REPLACE```",
        f"File: a.py\n{HUNK}",
        f"a.py\n```\n{HUNK}```",
        f"```python\na.py\n{HUNK}```",
        f"In `a.py`, change the value:\n```python\n{HUNK}```",
        f"File: a.py\n```diff\n{HUNK}```",
        f"File: a.py\n```python\n{HUNK}",
        "File: a.py\n```\n------- SEARCH\nx = 1\n=======\nx = 2\n+++++++ REPLACE\n```",
        "File: a.py\n```\n<<<<<<<< search \nx = 1\n======== \nx = 2\n>>>>>>>>replace\n```",
        "File: a.py\n```\n<<<<<<< ORIGINAL\nx = 1\n=======\nx = 2\n=======\n>>>>>>> UPDATED\n```",
        "File: a.py\n```\n  <<<<<<< SEARCH\n  x = 1\n  =======\n  x = 2\n  >>>>>>>\n```",
    ],
)
def test_ways_to_say_the_same(reply):
    assert applied(reply, OLD) == NEW


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        ("File: a.py\n```python\nx = 2\n", "cut_off"),
        (f"File: b.py\n```python\ny = 2\n\n{FILE}", "cut_off"),
        ("File: README.md\n```markdown\nRun:\n```\nmake", "cut_off"),
        ("File: README.md\n```markdown\nRun\n```bash\nmake\n```\n", "cut_off"),
        (f"{FILE}And the second file:\n", "cut_off"),
        (f"{FILE}Now for the", "cut_off"),
        (f"<think>\n{FILE}", "cut_off"),
        ("File: a.py\n```\n<<<<<<< SEARCH\nx = 1\n=======\nx =", "cut_off"),
        (f"{FILE}\nFile: b.py\n", "block_missing"),
        (f"File: b.py\ny = 2\n\n{FILE}", "block_missing"),
        (f"{FILE}```python\ny = 3\n```", "label_ambiguous"),
        ("File: a.py\n```python:b.py\nx = 2\n```", "label_ambiguous"),
        ("Update `a.py`:\n```python\nprint(y)\n```", "label_ambiguous"),
        (f"```\n{HUNK}```", "label_missing"),
        (f"File: a.py\n```\nimport os\n{HUNK}```", "hunk_malformed"),
        ("File: a.py\n```\nx = 1\n=======\nx = 2\n>>>>>>> REPLACE\n```", "hunk_malformed"),
        ("File: a.py\n```\n<<<<<<< SEARCH\nx = 1\n=======\nx = 2\n```\n", "hunk_malformed"),
        (f"File: a.py\n```\n<<<<<<< SEARCH\nx\n=======\ny\n{HUNK}```", "hunk_malformed"),
    ],
)
def test_refusals(reply, code):
    assert refusals(reply, OLD) == [code]


def test_the_server_knows_better_than_the_text():
    assert parse_reply(f"{FILE}It is now two", cut_off=False).findings == []
    assert [f.code for f in parse_reply(FILE, cut_off=True).findings] == ["cut_off"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("README.md", "Run:\n\n```\nmake\n```\n\nThen\n```\nmake test\n```\n"),
        ("README.md", "1. Build\n   ```sh\n   make\n   ```\n2. Go\n"),
        ("README.md", "~~~\nmake\n~~~\n\nSigned:\n"),
        ("README.md", "Notes\n\nFile: x.py\n```python\nx\n```\n\nDelete: a.py\n"),
        ("README.md", f"# Hunks\n\n{HUNK}"),
        ("README.md", "# T\n\n```\n\nx\n```\n\nend\n"),
        ("notes.txt", "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n"),
        ("h.py", 'HELP = """\nLike so\n```\nx\n```\n"""\n'),
        ("h.py", f'# h.py\nSAMPLE = """\n{HUNK}"""\n'),
        ("h.py", 'QUOTES = \'"""\'\n'),
        ("h.js", "/*\n```\nuse()\n```\n*/\nconst a = `\n\\`\\`\\`\n`;\n"),
        ("h.sh", "cat <<EOF\n```\nx\n```\nEOF\n"),
        ("fix.patch", "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-x = 1\n+x = 2\n"),
        ("c.yml", "---\ntext: |\n  ```\nvolumes:\n  data:\n"),
        ("u.js", "const s = 'a\u2028b\x0cc';  \n"),
    ],
)
@pytest.mark.parametrize(
    "after", ["", "Done.\n", "\nRun:\n```\nmake\n```\n", "Output:\n```\n1\n```\n"]
)
def test_content_that_looks_like_markup(path, text, after):
    if after and text.endswith("Signed:\n"):
        after = "\nDone.\n"  # a fence after a colon, with more to follow, reads as an inner one
    reply = f"File: {path}\n```\n{text}```\n{after}\n{FILE}"
    assert applied(reply, OLD) == NEW | {path: text}


def test_a_heading_after_a_document_labels_the_next_file():
    reply = "File: r.md\n```\n# T\n```\nThat is one.\n\n### b.py\n```\ny\n```\n"
    assert applied(reply, {}) == {"r.md": "# T\n", "b.py": "y\n"}


def test_several_fences_of_hunks_under_one_label():
    second = HUNK.replace("x", "y")
    reply = f"File: a.py\n```\n{HUNK}```\nAnd then:\n```\n{second}```\n"
    assert applied(reply, {"a.py": "x = 1\ny = 1\n"}) == {"a.py": "x = 2\ny = 2\n"}


def test_a_path_comment_stays_in_a_file_that_has_it():
    assert applied("```py\n# a.py\nx = 2\n```", {"a.py": "# a.py\nx = 1\n"}) == {
        "a.py": "# a.py\nx = 2\n"
    }


def test_a_block_is_handed_over_as_it_closes():
    parser = ReplyParser()
    assert parser.feed(FILE[:-2]) == []
    assert parser.feed(FILE[-2:]) == [WholeFile("a.py", "x = 2\n")]
    assert parser.close() == []


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.sampled_from(CASES), st.lists(st.integers(0, 600)), st.sampled_from(["\n", "\r\n"]))
def test_any_split_gives_the_same_result(case, cuts, newline):
    reply, parser = case["reply"].replace("\n", newline), ReplyParser()
    edges = [0, *sorted(cuts), None]
    blocks = [b for n in range(len(cuts) + 1) for b in parser.feed(reply[edges[n] : edges[n + 1]])]
    whole = parse_reply(reply)
    assert blocks + parser.close() == whole.blocks
    assert parser.findings == whole.findings


ODD_LINES = ["```", "```js", "~~~", "File: b.py", "Delete: a.py", "</think>", "=======", '"""', ""]
LINES = st.lists(st.sampled_from(ODD_LINES) | st.text(st.characters(exclude_categories=["C"])))


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(LINES, st.sampled_from(["n.md", "n.py", "n"]))
def test_a_file_in_a_longer_fence_comes_back_whole(lines, path):
    text = "".join(f"{line}\n" for line in ["first", *lines, "last"])
    assert applied(f"File: {path}\n``````\n{text}``````\n", {}) == {path: text}


def test_fuzzed_replies_never_crash():
    chance = random.Random(1)
    pool = [line for case in CASES for line in case["reply"].split("\n")]
    pool += [*ODD_LINES, "\0", "\ud800", "@@", "--- ", "+++ ", "File:", "\\ No newline", " ", "\r"]
    outcomes = set()
    for _ in range(2000):
        case = chance.choice(CASES)
        lines = case["reply"].split("\n")
        for _ in range(chance.randint(1, 4)):
            at, other = chance.randrange(len(lines)), chance.choice(pool)
            line = lines[at]
            cut = line[: chance.randint(0, len(line))]
            lines[at : at + 1] = chance.choice([[other], [other, line], [cut], [cut + other], [""]])
        _, findings = apply_in_memory("\n".join(lines), case["files"])
        assert all(finding.message for finding in findings)
        outcomes.add(bool(findings))
    assert outcomes == {True, False}
