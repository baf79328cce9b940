import pytest

from orchestrator.pipeline.guided import wiring


def spliced(make, path, text, *arguments):
    lines = text.split("\n")
    step = make(path, lines, *arguments)
    return step and "\n".join([*lines[: step.start], step.line, *lines[step.end :]])


@pytest.mark.parametrize(
    ("path", "text", "source", "expected"),
    [
        ("a.py", '"""Doc."""\n\nx = 1', "src/p/b.py", '"""Doc."""\nfrom p.b import n\n\nx = 1'),
        ("p/a.py", "from .b import m\n", "p/b.py", "from .b import m, n\n"),
        (
            "a.py",
            "from c import (\n    m,\n)\n",
            "b.py",
            "from c import (\n    m,\n)\nfrom b import n\n",
        ),
        ("ui/a.js", "import { m } from '../b.js';", "b.js", "import { m, n } from '../b.js';"),
        ("a.ts", "export {};", "lib/b.ts", 'import { n } from "./lib/b";\nexport {};'),
        ("classic.js", "n();", "b.js", None),
        ("a.py", "n()", "b.js", None),
    ],
)
def test_importing(path, text, source, expected):
    assert spliced(wiring.importing, path, text, "n", source) == expected


def test_a_page_loads_a_stylesheet_in_its_head():
    page = "<head>\n  <title>A</title>\n</head>"
    link = '  <link rel="stylesheet" href="css/a.css">\n</head>'
    assert spliced(wiring.loading, "index.html", page, "css/a.css").endswith(link)
