"""Guided runs. A scripted reply holds its prefill, and the server sends what follows it."""

import re
from dataclasses import replace

import pytest

from orchestrator.checks.browser import find_browser
from tests.support.replies import run_script, schema_of, text_sent
from tests.support.runs import codes_of, tree_of, weights_in
from tests.support.scripted import Reply
from tests.support.service import details_of, phases, running_service, status_of

SUMS = """\
RATE = 2


def total(items):
    return sum(items)


def taxed(n):
    return n * RATE
"""
BOX = "class Box:\n    def __init__(self):\n        self.items = []\n"
USER = "from sums import total\n\nprint(total([1]))\n"
TAXED_MORE = "def taxed(n):\n    return n + n * RATE"
TOTAL = "To do this, modify the `total` function"


def code(suffix, text):
    return f"```{suffix}\n{text}\n```"


def total(expression):
    return code("py", f"def total(items):\n    return {expression}")


@pytest.fixture(autouse=True)
def small_model(model):
    model.parameters = 3_000_000_000
    model.responder = None


@pytest.fixture
def shop(service):
    return service.project("shop", {"sums.py": SUMS, "box.py": BOX, "user.py": USER})


def test_only_the_chosen_part_changes_whatever_else_the_model_writes(service, model, shop):
    saved = b"\xef\xbb\xbf" + SUMS.replace("\n", "\r\n").encode().rstrip()
    (shop / "sums.py").write_bytes(saved)
    runs_on = (
        "```py\ndef total(items):\n    return sum(items, 1)\n\n\ndef taxed(n):\n    return 0\n"
    )
    model.script(TOTAL, Reply(runs_on, pause_at=len(runs_on) - 1))
    frames = service.run("shop", "Fix the bug in sums.py")

    assert (shop / "sums.py").read_bytes() == saved.replace(b"sum(items)", b"sum(items, 1)")
    assert details_of(frames, "plan")["steps"] == ["Change def total(items) in sums.py"]
    locating, writing = model.requests
    assert writing["messages"][-1]["content"] == "```py\ndef total(items"
    assert text_sent(writing).startswith(text_sent(locating).rpartition("\n")[0])


def test_a_model_that_cannot_be_prefilled_can_still_be_guided(settings, model, shop):
    model.prefills = False
    model.script(
        TOTAL, "Here:\n" + code("python", SUMS.replace("sum(items)", "0").replace("2", "3"))
    )
    with running_service(replace(settings, strategy="guided")) as service:
        service.run("shop", "Fix the bug in sums.py")
    assert (shop / "sums.py").read_text() == SUMS.replace("sum(items)", "0")


def test_a_method_is_added_to_its_class_with_one_call(service, model, shop):
    model.script(code("py", "    def clear(self):\n        self.items = []"))
    frames = service.run("shop", "Add a clear() method to the box")

    assert details_of(frames, "loading_files")["chosenBy"] == "ranking"
    assert (
        shop / "box.py"
    ).read_text() == BOX + "\n    def clear(self):\n        self.items = []\n"
    assert len(model.requests) == 1


def test_a_part_that_the_request_names_needs_no_call_to_find(service, model, shop):
    model.script(code("py", "def taxed(n):\n    return round(n * RATE)"))
    service.run("shop", "Round the taxed amount")
    assert "round(n * RATE)" in (shop / "sums.py").read_text()
    assert len(model.requests) == 1


@pytest.mark.parametrize("owner", ["", "this."])
def test_a_function_that_exists_is_pointed_out_and_imported(service, model, owner):
    root = weights_in(service)
    render = "  render() {\n    this.textContent = formatWeight(lowest(loadEntries()));\n  }"
    model.script(code("js", render.replace("lowest", f"{owner}lowest")))
    service.run("tracker", "Show the lowest weight in the summary")

    assert "Call the existing `lowest(entries)`" in text_sent(model.requests[-1])
    assert "import { average, lowest }" in (root / "src/components/summary-card.js").read_text()


def test_a_new_check_is_written_after_those_that_are_there(service, model):
    root = weights_in(service)
    model.script(" (kg > 500) return;\n    addEntry(kg);\n  }\n```")
    service.run("tracker", "On submit, the form accepts any weight. Refuse those over 500")

    written = (root / "src/components/weight-form.js").read_text()
    assert "Number.isNaN(kg)" in written
    assert "      return;\n    }\n    if (kg > 500) return;\n    addEntry(kg);" in written


@pytest.mark.parametrize(("field", "calls"), [("timestamp", 2), ("date", 1)])
def test_a_made_up_field_is_answered_with_the_real_ones(service, model, field, calls):
    def render(name):
        rows = f"loadEntries().sort((a, b) => b.{name}.localeCompare(a.{name})).map(formatWeight)"
        return code("js", f"  render() {{\n    this.textContent = {rows};\n  }}")

    weights_in(service)
    model.script(render(field), render("date"))
    frames = service.run("tracker", "Show the list newest first")

    assert (status_of(frames), codes_of(frames), len(model.requests)) == ("applied", [], calls)
    assert ("`timestamp`, only: kg, date." in text_sent(model.requests[-1])) == (calls == 2)


def test_a_plain_rename_needs_no_model(service, model, shop):
    frames = service.run("shop", "Rename total to added everywhere")

    assert (shop / "sums.py").read_text() == SUMS.replace("total", "added")
    assert (shop / "user.py").read_text() == USER.replace("total", "added")
    assert "loading_files" not in phases(frames)
    assert model.requests == []


@pytest.mark.parametrize("doubt", ["x.total", "'total'", "dict(total=1)", "added"])
def test_a_doubtful_rename_goes_to_the_model(service, model, shop, doubt):
    (shop / "user.py").write_text(
        f"{USER}x = added = 1\n" if doubt == "added" else f"{USER}x = 1\n{doubt}\n"
    )
    model.responder = run_script("")
    service.run("shop", "Rename total to added", maxAttempts=1)
    assert model.requests


def test_missing_names_are_imported_or_written(service, model, shop):
    helper = code("py", "def tidy(items):\n    return items")
    model.script(TOTAL, total("math.fsum(tidy(Box().items))"), helper)
    frames = service.run("shop", "Fix the bug in sums.py")

    written = (shop / "sums.py").read_text()
    for line in ("import math\n", "from box import Box\n", "\n\n\ndef tidy(items):\n"):
        assert line in written
    assert details_of(frames)["metrics"]["attempts"] == 1


NOTE = """class SiteNote extends HTMLElement {
  connectedCallback() {}
}
export { SiteNote as site-note };"""


@pytest.mark.parametrize(
    ("place", "next_line"),
    [("at the top", "<h1>"), ("", "<script"), ("below the form", "<weight-list>")],
)
def test_a_new_component_is_loaded_and_placed(service, model, place, next_line):
    root = weights_in(service)
    page = (root / "index.html").read_text()
    expected = page.replace(next_line, f"<site-note></site-note>\n    {next_line}")
    body = expected[expected.index("  <body>") : expected.index("\n</html>")]
    model.script(code("js", NOTE), code("html", body))
    frames = service.run("tracker", f"Create a new SiteNote component, {place}")

    assert (root / "src/app.js").read_text().endswith('import "./components/site-note.js";\n')
    assert (root / "index.html").read_text() == expected
    written = (root / "src/components/site-note.js").read_text()
    assert written.endswith('}\n\ncustomElements.define("site-note", SiteNote);\n')
    assert len(model.requests) == (2 if "form" in place else 1)
    assert codes_of(frames) == []


def test_an_element_is_found_by_its_everyday_name(service, model):
    root = weights_in(service)
    model.script(code("html", "    <h1>Hello</h1>"))
    service.run("tracker", "The heading should say Hello")
    assert "<h1>Hello</h1>" in (root / "index.html").read_text()


def test_looks_are_changed_in_a_pages_own_styles(service, model):
    page = "<style>\n  .go {\n    color: red;\n  }\n</style>\n<button class=go>Go</button>\n"
    root = service.project("page", {"index.html": page})
    model.script('{"selector": ".go"}', code("html", "  .go {\n    color: teal;  // new\n  }"))
    service.run("page", "Make the button teal")
    assert (root / "index.html").read_text() == page.replace("red", "teal")


def test_another_page_is_an_html_file_named_after_it(service, model):
    weights_in(service)
    model.script(code("html", "<h1>About us</h1>"))
    frames = service.run("tracker", "Add an About Us page")
    assert details_of(frames)["filesWritten"] == ["about-us.html"]


@pytest.mark.parametrize(("what", "calls"), [("button", 1), ("button on hover", 2)])
def test_a_rule_that_the_request_names_needs_no_call_to_find(service, model, what, calls):
    root = service.project("page", {"site.css": "p { margin: 0; }\nbutton { color: red; }\n"})
    model.responder = run_script(code("css", "button { color: teal; }"), selector="button")
    service.run("page", f"Make the {what} teal")
    assert (root / "site.css").read_text() == "p { margin: 0; }\nbutton { color: teal; }\n"
    assert len(model.requests) == calls


def test_a_rule_that_does_not_exist_is_added(service, model):
    root = weights_in(service)
    model.script('{"selector": "h1"}', code("css", "h1 {\n  color: red;\n}"))
    service.run("tracker", "Make the title red")
    assert (root / "styles.css").read_text().endswith("crimson;\n}\n\nh1 {\n  color: red;\n}\n")


def test_a_new_page_gets_the_script_that_it_names(service, model):
    rest = '>Hi</title>\n</head>\n<body>\n  <script src="app.js"></script>\n</body>\n</html>\n```'
    model.script(rest, code("js", "console.log(1);"))
    frames = service.run("new", "Build a greeting page")
    assert details_of(frames)["filesWritten"] == ["index.html", "app.js"]
    assert (service.projects_dir / "new/index.html").read_text().startswith("<!DOCTYPE html>")


def test_a_new_project_of_another_kind(service, model):
    model.script('{"path": "count.py"}', code("py", "print(1)"))
    assert details_of(service.run("new", "Write a Python counter"))["filesWritten"] == ["count.py"]


def test_a_repair_comes_first_and_then_a_fresh_sample(service, model, shop):
    whole = code("py", SUMS.replace("sum(items)", "0").rstrip())
    model.script(TOTAL, total("OOPS"), total("OOPS"), whole)
    frames = service.run("shop", "Fix the bug in sums.py")

    *_, repair, fresh = model.requests
    assert "`OOPS`" in repair["messages"][-2]["content"]
    assert "OOPS" not in text_sent(fresh)
    assert fresh["options"]["temperature"] > repair["options"]["temperature"]
    assert status_of(frames) == "applied"


def test_an_unchanged_part_is_asked_for_differently_and_nothing_may_be_lost(service, model, shop):
    before = tree_of(shop)
    lossy = code("py", "def total(items):\n    return 0")
    model.script(TOTAL, total("sum(items)"), "Nothing.", total("sum(items)"), lossy, lossy)
    frames = service.run("shop", "Fix the bug in sums.py")

    assert model.requests[4]["messages"][-1]["content"] == "```py\n"
    assert codes_of(frames).count("lost_definition") == 1
    assert tree_of(shop) == before


def test_a_part_that_comes_back_unchanged_is_first_talked_through(service, model, shop):
    model.script(TOTAL, total("sum(items)"), "It must start at 1.\nSo", total("sum(items, 1)"))
    frames = service.run("shop", "Fix the bug in sums.py")

    assert "It must start at 1. Rewrite" in text_sent(model.requests[-1])
    assert (status_of(frames), details_of(frames)["metrics"]["attempts"]) == ("applied", 1)


def test_a_stack_trace_points_at_its_innermost_function(service, model, shop):
    frames = [("user.py", "<module>"), ("sums.py", "taxed"), ("sums.py", "total")]
    trace = "".join(f'  File "/app/{path}", line 3, in {name}\n' for path, name in frames)
    model.script(total("sum(items or [])"))
    service.run("shop", f"Traceback (most recent call last):\n{trace}TypeError: not iterable")

    assert "items or []" in (shop / "sums.py").read_text()
    assert len(model.requests) == 1


def test_what_the_request_names_may_go(service, model, shop):
    model.script(code("py", SUMS.partition("\n\n\ndef taxed")[0]))
    service.run("shop", "Remove the taxed function from sums.py")
    assert "taxed" not in (shop / "sums.py").read_text()


def test_members_that_were_invented_are_then_made(service, model, shop):
    model.script(
        code("py", "    def put(self, item):\n        self.log.append(self.tidy(item))"),
        code("py", "    def __init__(self):\n        self.items, self.log = [], []"),
        code("py", "    def tidy(self, item):\n        return item"),
    )
    frames = service.run("shop", "Add a put() method to box.py")

    assert (status_of(frames), len(model.requests)) == ("applied", 3)
    made = {}
    exec((shop / "box.py").read_text(), made)
    box = made["Box"]()
    box.put(1)
    assert box.log == [1]


def test_a_page_may_not_lose_its_elements(service, model):
    root = weights_in(service)
    model.responder = run_script(code("html", "  <body>\n    <p>Hello</p>\n  </body>"))
    frames = service.run("tracker", "Add a greeting to index.html", maxAttempts=1)
    assert set(codes_of(frames)) == {"lost_element"}
    assert "<weight-form>" in (root / "index.html").read_text()


def test_an_echo_of_the_prompt_is_stopped(service, model, shop):
    def echo(request):
        text = "):\n    # " + request["messages"][-2]["content"][-80:].replace("\n", "\n    # ")
        is_locating = TOTAL.startswith(request["messages"][-1]["content"])
        return TOTAL if is_locating else Reply(text + "\n    more", pause_at=len(text) + 2)

    model.responder = echo
    assert codes_of(service.run("shop", "Fix the bug in sums.py", maxAttempts=1)) == ["cut_off"]


@pytest.mark.parametrize("remark", ["a nice rate", "my total is up", "off to lunch now"])
def test_the_model_is_asked_about_a_remark_that_is_only_chat(service, model, shop, remark):
    model.responder = run_script("Thanks.", change="no", kind="general")
    frames = service.run("shop", remark)
    assert status_of(frames) == "answered"
    assert "loading_files" not in phases(frames)
    assert "change" in schema_of(model.requests[0])["properties"]


def test_a_remark_on_the_code_is_a_report_of_a_fault(service, model, shop):
    model.script(code("py", "def taxed(n):\n    return abs(n * RATE)"))
    assert status_of(service.run("shop", "The taxed amount can be negative")) == "applied"
    assert len(model.requests) == 1


def test_a_value_is_found_by_its_line_and_a_readme_is_not_taken_for_code(service, model, shop):
    (shop / "README.md").write_text("The levy doubles a price.\n")
    model.script(
        "To do this, modify the `RATE` constant",
        "This line must change:\n```py\nRATE = 2\n```",
        code("py", "RATE = 3"),
    )
    frames = service.run("shop", "Raise the levy to 3")

    assert "README" not in text_sent(*model.requests)
    assert details_of(frames, "loading_files")["chosenBy"] == "model"
    assert (shop / "sums.py").read_text() == SUMS.replace("2", "3")


def test_a_name_with_brackets_that_is_nowhere_yet_is_a_new_method(service, model, shop):
    model.script(code("py", "    def size(self):\n        return len(self.items)"))
    frames = service.run("shop", "I need to know how full the box is: size()")
    assert details_of(frames, "plan")["steps"] == ["Add size to box.py"]


@pytest.mark.parametrize("call", ["best(items)", "items.best(items)"])
def test_each_demand_has_its_own_step_and_can_use_what_the_last_added(service, model, shop, call):
    model.script(code("py", "def best(marks):\n    return max(marks)"), total(call))
    service.run("shop", "Add a best(marks) function to box.py, and use it for the total in sums.py")

    assert "Call the existing `best(marks)`" in text_sent(model.requests[-1])
    expected = "from box import best\n" + SUMS.replace("sum(items)", "best(items)")
    assert (shop / "sums.py").read_text() == expected


def test_a_new_button_gets_its_listener(service, model):
    page = '<body>\n  <p id="n">3</p>\n  <script src="app.js"></script>\n</body>'
    root = service.project("page", {"index.html": page, "app.js": "let n = 3;\n"})
    listener = 'document.getElementById("zero").addEventListener("click", () => {\n  n = 0;\n});'
    button = '<button id="zero">Zero</button>\n  <script'
    model.script(code("html", page.replace("<script", button)), code("js", listener))
    frames = service.run("page", "Add a button that sets n to zero", files=["index.html"])

    assert (root / "app.js").read_text() == f"let n = 3;\n\n{listener}\n"
    assert codes_of(frames) == []


@pytest.mark.parametrize(
    ("title", "tags"),
    [("title at the top", ["h1"]), ("tab's title", ["title"]), ("title", ["title", "h1"])],
)
def test_a_title_is_the_tabs_or_the_heading_or_both(service, model, title, tags):
    page = "<head>\n  <title>Old</title>\n</head>\n<body>\n  <h1>Old</h1>\n</body>\n"
    root = service.project("page", {"index.html": page})
    model.script(*(code("html", f"  <{tag}>New</{tag}>") for tag in tags))
    service.run("page", f"The {title} should say New")
    assert re.findall(r"<(\w+)>New", (root / "index.html").read_text()) == tags


def test_deleting_several_files_takes_the_single_pass(service, model, shop):
    model.responder = run_script("Delete: box.py\nDelete: user.py")
    deleted = details_of(service.run("shop", "Delete box.py and user.py"))["filesDeleted"]
    assert sorted(deleted) == ["box.py", "user.py"]


def test_a_new_method_goes_to_the_class_that_is_named(service, model):
    root = service.project("shop", {"box.py": BOX + "\n\n" + BOX.replace("Box", "Crate")})
    model.script(code("py", "    def size(self):\n        return len(self.items)"))
    service.run("shop", "Add a size() method to the crate")
    assert (root / "box.py").read_text().partition("class Crate")[2].count("def size") == 1


def test_an_unchanged_part_gives_way_to_the_one_that_the_model_blames(service, model, shop):
    model.script(TOTAL, total("sum(items)"), "`taxed` must add.\n", code("py", TAXED_MORE))
    service.run("shop", "Fix the bug in sums.py")
    assert (shop / "sums.py").read_text() == SUMS.replace("n * RATE", "n + n * RATE")


def test_a_method_is_rewritten_without_its_namesake_in_view(service, model):
    root = service.project("shop", {"box.py": BOX, "bag.py": BOX.replace("Box", "Bag")})
    emptied = "    def __init__(self):\n        self.items = set()"
    model.script("To do this, modify the `bag.py` file", code("py", emptied))
    service.run("shop", "Change the items to a set")

    assert "set()" in (root / "bag.py").read_text()
    assert ["class Box" in text_sent(request) for request in model.requests] == [True, False]


@pytest.mark.skipif(find_browser(None) is None, reason="needs Chromium")
def test_an_error_in_a_file_that_worked_is_mended_in_its_caller(settings, model):
    def show(value):
        return f"function show() {{\n  document.title = fixed({value});\n}}"

    site = {
        "index.html": '<!doctype html><script type="module" src="app.js"></script>',
        "app.js": f'import {{ fixed }} from "./text.js";\n\n{show(1)}\n\nshow();\n',
        "text.js": "export function fixed(n) {\n  return n.toFixed(1);\n}\n",
    }
    model.script(code("js", show('"2"')), code("js", show(2)))
    with running_service(replace(settings, page_check=True)) as service:
        root = service.project("site", site)
        frames = service.run("site", "Make show in app.js display 2")

    assert details_of(frames)["filesWritten"] == ["app.js"]
    assert show(2) in (root / "app.js").read_text()
    assert "is not a function" in text_sent(model.requests[-1])
