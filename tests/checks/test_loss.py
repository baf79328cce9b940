import pytest

JS = "export function a() {\n  return 1;\n}\n"
MORE_JS = "export function b() {\n  const c = 2;\n  return c;\n}\n"
PY = "def a():\n    return 1\n"
MORE_PY = "class B:\n    def c(self):\n        return 2\n\n    def d(self):\n        return 3\n"


def placeholders(verdict):
    return [(f.line, f.severity) for f in verdict.findings if f.code == "placeholder"]


@pytest.mark.parametrize(
    "remark",
    [
        "// ...",
        "// … other functions …",
        "/* rest of the file unchanged */",
        "// (remaining helpers stay as they were)",
        "// Keep the existing b() function here",
        "// b remains the same",
        "// [previous code omitted for brevity]",
        "/**\n * ... existing code ...\n */",
    ],
)
def test_a_remark_in_place_of_code_is_refused(judge, remark):
    verdict = judge({"a.js": JS + MORE_JS}, {"a.js": JS + remark + "\n"})
    assert [severity for _, severity in placeholders(verdict)] == ["error"]


@pytest.mark.parametrize(
    ("path", "kept", "dropped", "remark"),
    [
        ("a.py", PY, MORE_PY, "# Rest of the class is unchanged"),
        ("a.py", "def a():\n", "    b = 1\n    return b\n", "    ..."),
        ("a.py", "def a():\n", "    b = 1\n    return b\n", "    pass  # same as before"),
        ("a.css", "a { top: 0 }\n", "b { top: 0 }\n", "/* other styles */"),
        ("a.html", "<h1>A</h1>\n", "<p>b</p>\n", "<!-- existing content -->"),
        ("a.jsx", "export default <p>\n", "<b>b</b>\n", "{/* ...existing items... */}"),
        ("a.yaml", "a: 1\n", "b: 2\n", "# ... other services unchanged"),
        ("a.toml", "a = 1\n", "b = 2\n", "# (other sections unchanged)"),
        ("a.sql", "select 1;\n", "select 2;\n", "-- rest of the schema"),
        ("a.go", "package a\n", "func B() {}\n", "// ... existing code ..."),
        ("a.py", "x = 1\n", "def a():\n    return x\n", "def a(): ..."),
        ("a.md", "# A\n", "Some words.\n", "[Rest of the document unchanged]"),
        ("a.md", "# A\n", "Some words.\n", "... (other sections)"),
    ],
)
def test_every_comment_style_is_read(judge, path, kept, dropped, remark):
    end = "</p>;\n" if path == "a.jsx" else ""
    verdict = judge({path: kept + dropped + end}, {path: f"{kept}{remark}\n{end}"})
    assert placeholders(verdict) == [(kept.count("\n") + 1, "error")]


def test_a_new_file_cannot_refer_to_existing_code(judge):
    assert placeholders(judge({}, {"a.js": "// ... existing code ...\n" + JS})) == [(1, "error")]


@pytest.mark.parametrize(
    "addition",
    [
        "// Only the first is flagged; the rest remain unchanged.\n",
        "// Other methods\n" + MORE_JS,
        "// Other fields stay the same.\n",
        "// ...and the rest of the items go last\n",
        "// Wait for the rest...\n",
        "// TODO: implement paging\n",
        'export const s = "// ... existing code ...";\n',
        "export const s = `\n// ... existing code ...\n`;\n",
        "export const l = [\n  ...[1],\n];\n",
    ],
)
def test_honest_remarks_pass(faults, addition):
    assert faults({"a.js": JS}, {"a.js": JS + addition}) == []
    assert faults({}, {"a.js": JS + addition}) == []


def test_an_honest_remark_on_shorter_code_is_not_refused(judge):
    before = "def f(a):\n    b = {}\n    for k in a:\n        b[k] = a[k]\n    return b\n"
    after = "def f(a):\n    # The original is left unchanged.\n    return dict(a)\n"
    assert judge({"a.py": before}, {"a.py": after}).passed


def test_lost_definitions_are_named(judge):
    verdict = judge({"a.py": PY + MORE_PY}, {"a.py": MORE_PY.partition("\n\n")[0]})
    assert verdict.passed
    assert [(f.code, f.message.split()[0]) for f in verdict.findings] == [
        ("lost_definition", "`a`"),
        ("lost_definition", "`d`"),
    ]


def test_a_definition_that_moved_is_not_lost(faults):
    assert faults({"a.py": PY + MORE_PY}, {"a.py": PY, "b.py": MORE_PY}) == []


@pytest.mark.parametrize("remark", ["// ... as before ...", "/* ... */", "// b() stays as it is"])
def test_new_code_beside_a_remark_does_not_hide_the_loss(judge, remark):
    grown = f"{remark}\nexport const x = 1;\nexport const y = 2;\nexport const z = 3;\n"
    assert placeholders(judge({"a.js": MORE_JS}, {"a.js": grown})) == [(1, "error")]
