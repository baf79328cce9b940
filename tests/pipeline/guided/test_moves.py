"""Files that a guided run moves or deletes. The model has no script, so a call to it fails."""

import pytest

from tests.support.runs import codes_of, tree_of
from tests.support.service import details_of, status_of

PAGE = """\
<!doctype html>
<link rel="stylesheet" href="look.css">
<body>
  <a-card></a-card>
  <script type="module" src="src/app.js"></script>
</body>
"""
CARD = """\
import { sum } from "../sums.js";

customElements.define("a-card", class extends HTMLElement { total = sum([]); });
"""
SITE = {
    "index.html": PAGE,
    "look.css": "body { color: red; }\n",
    "src/app.js": 'import "./parts/a-card.js";\nconsole.log("parts/a-card");\n',
    "src/parts/a-card.js": CARD,
    "src/sums.js": "export const sum = (all) => all.length;\n",
    "src/typed.ts": 'import { sum } from "./sums";\nsum([]);\n',
    "tool/text.py": "def shout(words):\n    return words.upper()\n",
    "tool/main.py": "from tool.text import shout\n\nprint(shout('tool.text'))\n",
}


@pytest.fixture(autouse=True)
def small_model(model):
    model.parameters = 3_000_000_000
    model.responder = None


@pytest.mark.parametrize(
    ("message", "moved", "edits"),
    [
        (
            "Rename sums.js to maths.js and update the imports",
            ("src/sums.js", "src/maths.js"),
            {"src/parts/a-card.js": ("sums.js", "maths.js"), "src/typed.ts": ("sums", "maths")},
        ),
        (
            "Move a-card.js into the src folder",
            ("src/parts/a-card.js", "src/a-card.js"),
            {"src/a-card.js": ("../sums", "./sums"), "src/app.js": ("./parts/", "./")},
        ),
        (
            "move look.css to css/site.css",
            ("look.css", "css/site.css"),
            {"index.html": ("look.css", "css/site.css")},
        ),
        (
            "Rename text.py to words",
            ("tool/text.py", "tool/words.py"),
            {"tool/main.py": ("from tool.text", "from tool.words")},
        ),
        (
            "Remove the a-card component",
            ("src/parts/a-card.js", None),
            {
                "index.html": ("  <a-card></a-card>\n", ""),
                "src/app.js": ('import "./parts/a-card.js";\n', ""),
            },
        ),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_references_follow_the_file(service, model, message, moved, edits, newline):
    expected = dict(SITE)
    text = expected.pop(moved[0])
    expected |= {moved[1]: text} if moved[1] else {}
    expected |= {path: expected[path].replace(*edit) for path, edit in edits.items()}
    root = service.project("site", SITE)
    for path, text in SITE.items():
        (root / path).write_text(text, newline=newline)

    assert status_of(service.run("site", message)) == "applied"
    assert tree_of(root) == {p: t.replace("\n", newline).encode() for p, t in expected.items()}
    assert not model.requests


def test_a_file_that_is_still_needed_is_kept_and_its_users_are_named(service, model):
    root = service.project("site", SITE)
    before = tree_of(root)
    frames = service.run("site", "Delete sums.js")

    assert (status_of(frames), set(codes_of(frames))) == ("failed", {"stale_reference"})
    named = {finding["path"] for finding in details_of(frames)["findings"]}
    assert named == {"src/parts/a-card.js", "src/typed.ts"}
    assert (tree_of(root), model.requests) == (before, [])
