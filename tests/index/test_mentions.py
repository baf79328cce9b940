import pytest

from tests.support.indexed import index_of

PATHS = """src/weight-form.js src/platform.js src/validation.js src/UserCard.tsx src/tree-node.js
a/index.js b/index.js c/index.js a/util.py b/util.py app/(shop)/[id]/page.tsx Makefile .env
logo.png vendor/lib.js src/old-list.js src/new-list.js"""


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    paths = [*PATHS.split(), "my notes.md"]
    return index_of(tmp_path_factory.mktemp("app"), dict.fromkeys(paths, "x\n"))


@pytest.mark.parametrize(
    ("text", "found", "missing"),
    [
        ("Fix it (see: form.js, validation.js)", "src/weight-form.js|src/validation.js", ""),
        ("Look at @src/platform.js.", "src/platform.js", ""),
        ("`./src/platform.js`, and src\\validation.js:12", "src/platform.js|src/validation.js", ""),
        ("usercard.tsx or card.tsx?", "src/UserCard.tsx", ""),
        ("Change app/(shop)/[id]/page.tsx", "app/(shop)/[id]/page.tsx", ""),
        ("Add a target to the Makefile", "Makefile", ""),
        ('Sum up "my notes.md"', "my notes.md", ""),
        ("Patch vendor/lib.js", "vendor/lib.js", ""),
        ("Merge util.py", "a/util.py|b/util.py", ""),
        ("Tidy index.js", "", ""),
        ("Tidy b/index.js", "b/index.js", ""),
        ("Create src/form.js and list.js", "", "src/form.js|list.js"),
        ("Port it to Node.js and Chart.js, e.g. v1.2, with console.log and @property", "", ""),
        ("Mail a@validation.js or see https://example.com/src/validation.js", "", ""),
        ('File "a/util.py", line 3\n    at run (src/platform.js:4:2)', "", ""),
        ("Read @.env and @logo.png", "", ""),
        ("Read @../outside.py", "", "../outside.py"),
    ],
)
def test_mentions(index, text, found, missing):
    mentions = index.mentioned(text)
    assert ("|".join(mentions.found), "|".join(mentions.missing)) == (found, missing)
