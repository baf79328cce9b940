from orchestrator.index.imports.references import references


def read(path, text):
    return [(r.kind, r.specifier, r.line, r.name, r.alias) for r in references(path, text.encode())]


def test_javascript():
    text = """import a, { b as c } from './a.js';
import * as d from "d";
export * from './e';
const { f } = require('./f'), g = await import('./g');
new Worker(new URL('./h.js', import.meta.url));
// import './comment'
const text = "import './string'", other = thing.require('./i'), computed = import(`./${text}`);
"""
    assert read("x.js", text) == [
        ("import", "./a.js", 1, "default", ""),
        ("import", "./a.js", 1, "b", ""),
        ("import", "d", 2, "", "d"),
        ("import", "./e", 3, "*", ""),
        ("require", "./f", 4, "", ""),
        ("require", "./f", 4, "f", ""),
        ("import", "./g", 4, "", "g"),
        ("asset", "./h.js", 5, "", ""),
    ]


def test_python():
    text = "import a.b, c as d\nfrom ..e import (\n  f as g)\nfrom . import *\n'import h'\n"
    assert read("x.py", text) == [
        ("python", "a.b", 1, "", "a.b"),
        ("python", "c", 1, "", "d"),
        ("python", "..e", 3, "f", "g"),
        ("python", ".", 4, "*", ""),
    ]


def test_html_with_its_scripts_and_styles():
    text = """<link rel="stylesheet" href="a.css"><!-- <script src="no.js"></script> -->
<script src="b.js"></script><script type="module">
import "./c.js";</script>
<style>@import url("d.css"); /* url(no.png) */ a { background: url(e.png) }</style>"""
    assert [found[:3] for found in read("x.html", text)] == [
        ("stylesheet", "a.css", 1),
        ("script", "b.js", 2),
        ("import", "./c.js", 3),
        ("stylesheet", "d.css", 4),
        ("asset", "e.png", 4),
    ]


def test_only_a_handler_of_import_errors_makes_an_import_optional():
    text = (
        b"try:\n import a\nexcept ImportError:\n pass\ntry:\n import b\nexcept KeyError:\n pass\n"
    )
    assert [reference.optional for reference in references("x.py", text)] == [True, False]


def test_a_bundles_own_require_is_not_a_reference():
    assert read("x.js", "load({1: [function (require, module) { require('./a'); }]});") == []
