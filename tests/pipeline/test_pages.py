"""A small model's work on a page, tried in the browser."""

from dataclasses import replace

import pytest

from tests.support.replies import guided_script, text_sent
from tests.support.runs import all_details, codes_of
from tests.support.service import details_of, run_of, status_of

pytestmark = pytest.mark.browser
FENCE = "\n```"
PAGE = """\
<!DOCTYPE html>
<html>
<body>
  <p id="note"></p>
  <button id="save">Save</button>
  <script src="app.js"></script>
</body>
</html>
"""
SAVE = "function save() {{\n  document.getElementById({}).textContent = {};\n}}".format
LISTENER = '\n\ndocument.getElementById("save").onclick = save;\n'


@pytest.fixture
def settings(settings, model):
    model.parameters = 3_000_000_000
    return replace(settings, page_check=True)


@pytest.fixture
def site(service):
    return service.project("site", {"index.html": PAGE, "app.js": SAVE('"note"', '""') + LISTENER})


def actions(frames, name):
    return [each for each in all_details(frames, "action") if each["name"] == name]


def test_an_app_is_built_a_piece_at_a_time_and_only_a_wrong_piece_is_written_again(service, model):
    root = service.project("new")
    model.responder = guided_script(
        '  <p id="count">Count: 0</p>\n  <button onclick="up()">Add one</button>\n'
        '  <button id="reset">Reset</button>\n<script>',
        "let count;\nrender();\n",
        "  countEl.textContent = `Count: ${count}`;\n}\n",
        "let count = 0;\n\n// Listeners\n",
        "  countEl.textContent = `Count: ${count}`;\n}\n",
        "  count += 1;\n});\n",
        "  count.clear();\n});\n",
        "  count = 0;\n  render();\n});\n",
        kind="page",
        when="as soon as it opens",
    )
    frames = service.run("new", 'Build a counter that shows "Count: 0"')

    assert (status_of(frames), len(actions(frames, "try"))) == ("applied", 1)
    assert '<button id="add-one">Add one</button>' in (root / "index.html").read_text()
    script = (root / "app.js").read_text()
    assert "let count = 0;\n" in script
    assert script.endswith(
        'addOneEl.addEventListener("click", () => {\n  count += 1;\n  render();\n});\n\n'
        'resetEl.addEventListener("click", () => {\n  count = 0;\n  render();\n});\n'
    )
    walks = actions(frames, "browse")
    assert [each["ok"] for each in walks] == [True] * 3
    assert {'press "#add-one"', 'press "#reset"'} <= {*walks[-1]["arguments"]["steps"]}


@pytest.mark.parametrize(("mended", "codes"), [("0", []), ("2", ["not_shown"])])
def test_a_piece_that_no_sample_gets_right_is_mended_or_warned_of(service, model, mended, codes):
    root = service.project("new")
    body = 'countEl.textContent = "Count: " + {};\n}}\n'.format
    model.responder = guided_script(
        '  <p id="count">Count: 0</p>\n  <input id="text">\n<script>',
        *["// Listeners\n", f"  {body(1)}"] * 3,
        f"function render() {{\n  {body(mended)}```",
        kind="page",
        when="as soon as it opens",
    )
    frames = service.run("new", 'Build a counter that shows "Count: 0"')

    assert (status_of(frames), codes_of(frames)) == ("applied", codes)
    assert details_of(frames)["proof"] == "unbroken"
    assert not actions(frames, "try")[0]["ok"]
    assert (body(0) in (root / "app.js").read_text()) == (not codes)


def test_a_page_with_nothing_to_do_gets_no_script(service, model):
    root = service.project("new")
    model.responder = guided_script("  <h1>Hi</h1>\n<style> and more", kind="page")

    assert status_of(service.run("new", "Build a greeting")) == "applied"
    assert (root / "index.html").read_text().endswith("<body>\n  <h1>Hi</h1>\n</body>\n</html>\n")
    assert sorted(path.name for path in root.glob("[!.]*")) == ["index.html", "style.css"]


def test_a_button_that_is_added_later_gets_its_handler(service, model, site):
    line = '  <button id="save">Save</button>'
    pieces = f"{line}\n", f'{line}\n  <button id="wipe">Wipe</button>{FENCE}', "  save();\n});"
    model.responder = guided_script(*pieces, step="edit index.html")

    assert status_of(service.run("site", "Add a button to wipe, in index.html")) == "applied"
    handler = 'document.getElementById("wipe").addEventListener("click", () => {\n  save();\n});\n'
    assert (site / "app.js").read_text().endswith(handler)


@pytest.mark.parametrize("review", [False, True])
def test_steps_in_the_browser_choose_among_tries_and_earn_the_proof(service, model, site, review):
    wrong = SAVE('"note"', '""').replace("{\n", '{\n  console.log("All saved");\n')
    right = SAVE('"note"', '"All saved"')
    model.responder = guided_script(
        wrong + FENCE,
        right + FENCE,
        step="edit save",
        steps=["press Save", "expect All saved", "press All saved", "reload"],
    )
    frames = service.run("site", 'Say "All saved" on a save, in app.js', review=review)
    if review:
        service.client.post(f"/api/runs/{run_of(frames)}/apply").raise_for_status()

    [check] = actions(frames, "reproduce")
    assert check["arguments"]["code"] == 'open "index.html"\npress "Save"\nexpect "All saved"'
    assert "not on the page" in text_sent(model.requests[-1])
    assert (site / "app.js").read_text() == right + LISTENER
    assert service.get(f"/api/runs/{run_of(frames)}")["result"]["proof"] == "shown"


def test_wrong_steps_do_not_keep_a_change_from_being_written(service, model, site):
    right = SAVE('"note"', '"All saved"')
    model.responder = guided_script(right + FENCE, step="edit save", steps=["expect All saved"])
    frames = service.run("site", 'Say "All saved" on a save, in app.js')

    assert (status_of(frames), codes_of(frames)) == ("applied", ["not_shown"])
    assert (len(actions(frames, "try")), details_of(frames)["proof"]) == (3, "unbroken")
