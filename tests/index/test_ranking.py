import pytest

from orchestrator.index.words import count_terms
from tests.support.indexed import index_of

APP = {
    "index.html": "<h1>Notes</h1><note-editor></note-editor><script src='src/main.js'></script>",
    "site.css": "button { color: teal; padding: 1px }",
    "README.md": "Notes, with export and tags. Export your notes as a PDF.",
    "package-lock.json": '{"export": "pdf", "tags": "button"}',
    "locales/en.json": '{"actions": {"wipeAll": "Empty the bin"}}',
    "src/main.js": "import './editor.js';",
    "src/editor.js": "function draw() { return '<button>Save draft</button>' }",
    "src/drafts.js": "function save(draft) { store(draft) } function saveLater(draft) {}",
    "src/toolbar.js": "const label = t('actions.wipeAll');",
    "src/exportPdf.js": "export function render(notes) {}",
    "src/exportPdf.test.js": "import { render } from './exportPdf.js'; test('export pdf', render)",
    "api/store/tags.py": "def normalize(tag): ...",
    "api/store/users.py": "class Account:\n    def lock_out(self): ...",
    "api/views.py": "account.lock_out(); account.lock_out()",
}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    return index_of(tmp_path_factory.mktemp("notes"), APP)


@pytest.mark.parametrize(
    ("text", "best"),
    [
        ("Make the buttons a darker colour", "site.css"),
        ("The heading should read Memos", "index.html"),
        ("Exporting to PDF drops the last page", "src/exportPdf.js"),
        ("Add tests for the PDF export", "src/exportPdf.test.js"),
        ("Explain PDF export in the readme", "README.md"),
        ("Normalising a tag loses its accents", "api/store/tags.py"),
        ("lock_out() never expires", "api/store/users.py"),
        ("Something is off in api.store.users", "api/store/users.py"),
        (
            'Crash\nFile "/s/api/views.py", line 1\nFile "C:\\api\\store\\tags.py", line 1',
            "api/store/tags.py",
        ),
        (
            "Crash\n at a (http://localhost:3000/src/toolbar.js?t=1:3:9)\n at src/main.js:1:1",
            "src/toolbar.js",
        ),
    ],
)
def test_the_best_file(index, text, best):
    assert index.rank(text, 3)[0].path == best


@pytest.mark.parametrize(
    ("text", "path", "reason"),
    [
        ('Disable "Save draft" when offline', "src/editor.js", 'contains "Save draft"'),
        ('Confirm before "Empty the bin"', "src/toolbar.js", 'shows "Empty the bin"'),
    ],
)
def test_quoted_text_leads_to_the_code_that_shows_it(index, text, path, reason):
    assert reason in {file.path: file.reasons for file in index.rank(text, 2)}[path]


def test_words_that_stand_together_beat_the_same_words_apart(tmp_path):
    filler = "other();\n" * 400
    files = {"a.js": f"refund();\n{filler}coupon();", "b.js": f"{filler}refund();\ncoupon();"}
    assert index_of(tmp_path, files).rank("refund a coupon", 1)[0].path == "b.js"


def test_reasons_and_limit(index):
    (first,) = index.rank("lock_out() never expires", 1)
    assert "defines lock_out" in first.reasons
    assert "matching symbols" in first.reasons


@pytest.mark.parametrize("text", ["", "the of and", "zzzz", "\0\ud800 (", "a/" * 20_000])
def test_a_request_that_points_nowhere_ranks_nothing(index, text):
    assert index.rank(text, 5) == []


def test_an_empty_project_ranks_nothing(tmp_path):
    assert index_of(tmp_path).rank("anything", 5) == []


def test_spellings_of_one_name_share_their_terms():
    assert count_terms("formatPrices") == count_terms("FORMAT_PRICE")
    assert count_terms("greyColours").keys() >= count_terms("gray color").keys()
    assert count_terms("größe") == {"größe": 1}
