import itertools

import pytest

from tests.support.replies import file_block, hunk_block, run_script, schema_of, text_sent
from tests.support.runs import WEIGHTS, all_details, tree_of, weights_in
from tests.support.service import details_of, phases, status_of

FORM = "src/components/weight-form.js"
BLUE = hunk_block("styles.css", "  background-color: green;", "  background-color: blue;")
NOTE = file_block("notes.txt", "A note")
CALCULATOR = 'customElements.define("simple-calculator", class extends HTMLElement {});'


@pytest.fixture(autouse=True)
def root(service):
    return weights_in(service)


@pytest.mark.parametrize(
    ("message", "chosen", "reply", "path", "text"),
    [
        ("Change button color to blue", ["styles.css"], BLUE, "styles.css", "color: blue"),
        (
            "The weight entry form validation is broken",
            [FORM, "src/store.js", "index.html"],
            hunk_block(FORM, "    if (Number.isNaN(kg)) {", "    if (!(kg > 0)) {"),
            FORM,
            "!(kg > 0)",
        ),
        (
            "Add a history page",
            ["index.html"],
            file_block("history.html", "<h1>History</h1>"),
            "history.html",
            "History",
        ),
        (
            "Create a new calculator component",
            [],
            file_block("src/components/calculator.js", CALCULATOR),
            "src/components/calculator.js",
            "simple-calculator",
        ),
    ],
)
def test_an_edit_loads_what_was_chosen(service, model, root, message, chosen, reply, path, text):
    model.responder = run_script(reply, files=chosen)
    frames = service.run("tracker", message)

    order = [phase for phase, _ in itertools.groupby(phases(frames))]
    loading = ["loading_files"] if chosen else []
    assert order[: 4 + len(loading)] == ["start", "analyzing", *loading, "plan", "generate"]
    assert order[-2:] == ["validate", "complete"]
    assert details_of(frames, "file") == {"path": path}
    assert text in (root / path).read_text()
    metrics = details_of(frames)["metrics"]
    assert metrics["filesRequested"] == chosen
    assert metrics["fileCount"] == len(chosen)
    assert metrics["totalBytes"] == sum((WEIGHTS / name).stat().st_size for name in chosen)
    assert metrics["tokensSaved"] > 0
    assert metrics["modelCalls"] == len(model.requests) == 4


def test_the_body_of_a_file_that_was_not_loaded_never_reaches_the_model(service, model, root):
    for name in ("src/store.js", "src/app.js", "src/stats.js"):
        with (root / name).open("a") as file:
            file.write(
                'export const PIN = "hidden-value";\nfunction f() { return "hidden-body"; }\n'
            )
    model.responder = run_script(NOTE, files=[FORM])
    service.run("tracker", "Fix the form")

    sent = text_sent(*model.requests)
    assert (root / FORM).read_text().strip() in sent
    assert "export function addEntry(kg)" in sent
    for body in ("hidden-value", "hidden-body", "localStorage", "<h1>", "crimson", "2.20462"):
        assert body not in sent


def test_only_real_paths_are_offered_and_five_are_loaded(service, model):
    every = sorted(tree_of(WEIGHTS))
    model.responder = run_script(NOTE, files=["ghost.js", *every])
    loading = details_of(service.run("tracker", "Fix everything"), "loading_files")

    assert sorted(schema_of(model.requests[1])["properties"]["files"]["items"]["enum"]) == every
    assert loading["filesRequested"] == every[:5]
    assert loading["leftOut"] == every[5:]
    assert loading["missing"] == ["ghost.js"]


@pytest.mark.parametrize(
    "answer", ["", "No idea.", "{", '{"files": 3}', '{"files": [1]}', "[" * 5000]
)
def test_after_an_unusable_answer_the_ranking_decides(service, model, answer):
    model.script(answer, answer, BLUE)
    frames = service.run("tracker", "Change button color to blue", mode="edit")

    assert status_of(frames) == "applied"
    assert details_of(frames, "loading_files")["filesRequested"][0] == "styles.css"
    assert details_of(frames, "loading_files")["chosenBy"] == "ranking"


def test_json_is_found_in_prose(service, model):
    model.script('Sure {really}:\n```json\n{"files": ["./src/units.js"]}\n```', "{}", NOTE)
    frames = service.run("tracker", "Change button color to blue", mode="edit")
    assert details_of(frames, "loading_files")["filesRequested"] == ["src/units.js"]


def test_files_that_the_user_names_need_no_call(service, model):
    model.responder = run_script(NOTE)
    message = "Fix @src/units.js (see: form.js, validation.js)"
    loading = details_of(service.run("tracker", message, files=["styles.css"]), "loading_files")

    assert loading["filesRequested"] == ["styles.css", "src/units.js", FORM]
    assert (loading["missing"], loading["chosenBy"]) == (["validation.js"], "user")
    assert len(model.requests) == 3


def test_secrets_and_outside_files_are_never_sent(service, model, root):
    (root / ".env").write_text("KEY=hunter2\n")
    (root.parent / "outside.txt").write_text("hunter2\n")
    model.responder = run_script(NOTE, moreFiles=[".env"])
    frames = service.run("tracker", "Fix @.env", files=[".env", "../outside.txt"])

    assert "hunter2" not in text_sent(*model.requests)
    assert all_details(frames, "loading_files")[0]["leftOut"] == [".env"]


def test_the_model_may_ask_once_for_more_files(service, model):
    model.responder = run_script(BLUE, files=["index.html"], moreFiles=["styles.css"])
    frames = service.run("tracker", "Change button color to blue")

    loads = [each["filesRequested"] for each in all_details(frames, "loading_files")]
    assert loads == [["index.html"], ["styles.css"]]
    assert status_of(frames) == "applied"
    assert len(model.requests) == 4


def test_a_follow_up_knows_what_came_before(service, model):
    model.responder = run_script(BLUE, NOTE, files=["styles.css"])
    service.run("tracker", "Change button color to blue")
    model.requests.clear()
    service.run("tracker", "now make it bigger")

    for request in model.requests[1:]:
        assert "Change button color to blue -> Changed styles.css." in text_sent(request)
    assert schema_of(model.requests[1])["properties"]["files"]["items"]["enum"][0] == "styles.css"


def test_a_request_in_another_language_is_routed_and_searched_for_in_english(service, model):
    model.responder = run_script(NOTE, english="Convert kilograms to pounds in units")
    service.run("tracker", "Änderung: Pfund umrechnen")

    translation, intent, choice = model.requests[:3]
    assert "Translate" in text_sent(translation)
    assert "kilograms" in text_sent(intent)
    assert schema_of(choice)["properties"]["files"]["items"]["enum"][0] == "src/units.js"
