from contextlib import closing

import pytest

from orchestrator.checks.gate import Gate
from orchestrator.checks.page_steps import PageStep
from orchestrator.core.settings import Settings
from orchestrator.index.project_index import ProjectIndex
from orchestrator.workspace.workspace import Workspace
from tests.support.apps import APP

pytestmark = pytest.mark.browser
PAGE = """\
<!DOCTYPE html>
<label>Name <input id="name"></label><input placeholder="Stuck" oninput="this.value = ''">
<button onclick="localStorage.said = `Hi (${field.value}) ${say()}`">Greet</button>
<button onclick="missing()">Fail</button>
<p hidden>Secret</p><p>Finance: <b>12</b> €</p><p id="said"></p>
<script>
const field = document.getElementById("name"), say = () => '"x"';
said.textContent = localStorage.said ?? "";
</script>
"""


def walked(root, files, lines):
    for path, text in files.items():
        (root / path).write_text(text, encoding="utf-8")
    workspace = Workspace(root)
    with closing(Gate(workspace, ProjectIndex(workspace), Settings())) as gate:
        steps = [PageStep("open", gate.page_for(list(files))), *map(PageStep.read, lines)]
        return gate.walk(steps, {}, gate.runtime.session())


def test_each_step_tells_how_it_went(tmp_path):
    expected = {
        'fill "Name" with "Zoë"': "",
        'fill "Stuck" with "a"': "AssertionError",
        'fill "Age" with "3"': "NotFound",
        'press "Greet"': "",
        'expect "hi (Zoë)"': "AssertionError",
        "reload": "",
        'expect "Hi (Zoë) \\"x\\""': "",
        'expect "Secret"': "AssertionError",
        'expect "Finance: 1"': "AssertionError",
        'expect like "Finance: 7 €"': "",
        'expect no "NaN"': "",
        'expect no "Finance"': "AssertionError",
        'press "Fail"': "PageError",
        'press "#gone"': "NotFound",
    }
    walk = walked(tmp_path, {"index.html": PAGE}, expected)

    assert {each.statement: each.error for each in walk.outcomes[1:]} == expected
    assert {'fill "Name"', 'press "Greet"'} <= set(map(str, walk.controls))


def test_a_page_that_fails_to_load_fails_every_step(tmp_path):
    walk = walked(tmp_path, {"index.html": "<!DOCTYPE html><script>gone()</script>"}, ["reload"])
    assert [each.message for each in walk.outcomes] == ["ReferenceError: gone is not defined"] * 2


def test_an_app_is_walked_through_its_dev_server(tmp_path):
    files = APP | {"main.js": "document.body.append('Served');\n"}
    walk = walked(tmp_path, files, ['expect "Served"'])
    assert [(each.statement, each.error) for each in walk.outcomes] == [
        ('open "/"', ""),
        ('expect "Served"', ""),
    ]
