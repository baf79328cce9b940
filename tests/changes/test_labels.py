import pytest

from orchestrator.changes.blocks import Delete, Rename
from orchestrator.changes.parser import parse_reply


def paths_in(reply):
    parsed = parse_reply(reply)
    assert parsed.findings == []
    return [block.path for block in parsed.blocks]


@pytest.mark.parametrize(
    "label",
    [
        *["File: PATH", "file:PATH", "Path: PATH", "Filename: `PATH`", "File path: 'PATH'"],
        *["**File:** `PATH`", "**File**: PATH", "*File: PATH*", "`File: PATH`", "[File: PATH]"],
        *["### File 2: PATH", "New file: PATH", "File: PATH (new file)", "File: PATH - the entry"],
        *["File: ./PATH", "File: PATH:", "File: PATH.", "// File: PATH", "<!-- File: PATH -->"],
        *["PATH", "PATH:", "`PATH`:", "**PATH**", "**`PATH`** (updated)", "1. PATH", "- `PATH`"],
        *["#### 2. **PATH**", "--- PATH ---", "📄 PATH", "[PATH](PATH)", '<file path="PATH">'],
        *["Here is the updated `PATH`:", "Create a new file called PATH:", "### Python (`PATH`)"],
        *["### Step 2: Update `PATH`", "File: pkg\\__init__.py", "File: pkg/\\_\\_init\\_\\_.py"],
        *["File: .\\pkg\\__init__.py", "File:\u00a0PATH  ", "File:\nPATH"],
    ],
)
def test_labels_above_a_fence(label):
    reply = f"{label}\n```python\nx\n```".replace("PATH", "pkg/__init__.py")
    assert paths_in(reply) == ["pkg/__init__.py"]


@pytest.mark.parametrize(
    "info",
    ["js:PATH", "js PATH", "PATH", 'js title="PATH"', "js filename=PATH", "{.js file=PATH}"],
)
def test_labels_in_the_info_string(info):
    assert paths_in(f"```{info}\nx\n```".replace("PATH", "src/a.js")) == ["src/a.js"]


@pytest.mark.parametrize(
    "path",
    [
        *["Makefile", "bin/run", ".env.example", "app/(shop)/[...slug]/page.tsx", "__main__.py"],
        *["docs/Plan - draft (2).md", "routes/+page.svelte", "routes/$id.tsx", "@types/a.d.ts"],
        *["[id].js", "../up.py", "/etc/hosts", "C:/a.txt", "~/a.txt", ".git/hooks/pre-commit"],
        *["my notes/todo", "_config.yml", "a,b.txt"],
    ],
)
def test_paths_are_literal(path):
    assert paths_in(f"File: {path}\n```\nx\n```") == [path]


@pytest.mark.parametrize(
    "prose",
    [
        "Add this to `a.js`:",
        "Here is the updated function in `a.js`:",
        "Path: /api/users",
        "## Use",
    ],
)
def test_prose_that_labels_nothing(prose):
    assert paths_in(f"{prose}\n```js\nx\n```") == []


@pytest.mark.parametrize(
    ("line", "blocks"),
    [
        ("**Delete:** `a.js` (unused)", [Delete("a.js")]),
        ("- Delete file: a.js, b/c.js", [Delete("a.js"), Delete("b/c.js")]),
        ("Rename: `a.js` → `b.js`", [Rename("b.js", "a.js")]),
        ("Rename: a.js to lib/", [Rename("lib/a.js", "a.js")]),
        ("Rename: how to.md -> b.md", [Rename("b.md", "how to.md", tentative=True)]),
        ("Move: a.js => b.js", [Rename("b.js", "a.js", tentative=True)]),
        ("You could Delete: a.js", []),
    ],
)
def test_directives(line, blocks):
    assert parse_reply(line).blocks == blocks
