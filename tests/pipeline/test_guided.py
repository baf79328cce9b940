"""A small model, through the service."""

import pytest

from tests.support.replies import guided_script, schema_of, text_sent
from tests.support.runs import all_details, codes_of, tree_of, weights_in
from tests.support.service import details_of, status_of

PRICES = '''\
def shipping(weight):
    """A long account of the carrier's tariff."""
    return weight * 3


def discounted(price, percent):
    cut = price * percent / 100
    return price + cut
'''
TEST = "from prices import discounted\n\n\ndef test_cut():\n    assert discounted(100, 10) == 90\n"
QUOTED = "    return price + cut\n"
FENCE = "\n```"


@pytest.fixture(autouse=True)
def root(service, model):
    model.parameters = 3_000_000_000
    return service.project("shop", {"prices.py": PRICES, "till.py": "import prices\n"})


@pytest.fixture
def failing_test(service, monkeypatch, environment):
    monkeypatch.setenv("VIRTUAL_ENV", str(environment))
    service.project("shop", {"test_prices.py": TEST})


@pytest.fixture
def no_mutations(monkeypatch):
    monkeypatch.setattr("orchestrator.pipeline.guided.mutations.mutations", lambda *_: [])


def tries(frames):
    return [each["summary"] for each in all_details(frames, "action") if each["name"] == "try"]


@pytest.mark.parametrize("prefills", [True, False])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_one_part_is_shown_and_its_docstring_is_kept(service, model, root, prefills, newline):
    service.project("shop", {"prices.py": PRICES.replace("\n", newline)})
    model.prefills = prefills
    new = "def shipping(weight):\n    return weight * 2"
    model.responder = guided_script(new + FENCE, step="edit shipping", files=["prices.py"])
    frames = service.run("shop", "Shipping is 2 a kilo now")

    expected = PRICES.replace("* 3", "* 2").replace("\n", newline)
    assert (status_of(frames), (root / "prices.py").read_bytes()) == ("applied", expected.encode())
    assert "tariff" not in text_sent(*model.requests)
    assert "percent / 100" not in text_sent(model.requests[-1])


@pytest.mark.parametrize(("billions", "is_guided"), [(8.2, True), (14, False)])
def test_auto_guides_a_model_of_up_to_eight_billion(service, model, billions, is_guided):
    model.parameters = int(billions * 10**9)
    model.responder = guided_script("pass" + FENCE, files=["prices.py"])
    service.run("shop", "Change shipping in prices.py")
    assert ("Possible steps" in text_sent(*model.requests)) == is_guided


def test_a_traceback_puts_its_function_first(service, model):
    model.responder = guided_script("pass" + FENCE, files=["prices.py"])
    service.run("shop", 'shipping fails\n  File "/srv/prices.py", line 7, in f\nTypeError: no')
    assert steps_offered(model)[0] == "edit discounted in prices.py"


def test_a_new_function_is_begun_for_the_model_and_ended_for_it(service, model, root):
    body = "(price):\n    return price * 1.2\n\nprint('more')\n"
    model.responder = guided_script(body, step="")
    service.run("shop", "Add with_tax(price), at 20%")

    added = "\n\ndef with_tax(price):\n    return price * 1.2\n"
    assert (root / "prices.py").read_text() == PRICES + added


def test_a_call_to_a_missing_function_adds_a_step(service, model, root):
    first, second = "def shipping(weight):\n    return rate() * weight" + FENCE, "():\n    return 4"
    model.responder = guided_script(first, second + FENCE, step="edit shipping")
    assert status_of(service.run("shop", "Dearer shipping in prices.py")) == "applied"
    assert (root / "prices.py").read_text().endswith("def rate():\n    return 4\n")


def test_a_rename_needs_no_writing(service, model, root):
    service.project("shop", {"till.py": "import prices\n\nprices.shipping(1)\n"})
    model.responder = guided_script("", role="rename", name="postage", files=["prices.py"])
    frames = service.run("shop", "shipping() should be called postage")

    assert details_of(frames)["filesWritten"] == ["prices.py", "till.py"]
    assert all(map(schema_of, model.requests))
    assert codes_of(frames) == []


@pytest.mark.parametrize("rate", ["3", "4"])
def test_an_edit_that_renames_takes_the_callers_along(service, model, root, rate):
    service.project("shop", {"till.py": "import prices\n\nprices.shipping(1)\n"})
    new = f"def postage(weight):\n    return weight * {rate}"
    model.responder = guided_script(
        new + FENCE, step="edit shipping", role="rename", files=["prices.py"]
    )
    service.run("shop", "shipping should be called postage")

    expected = PRICES.replace("shipping", "postage").replace("* 3", f"* {rate}")
    assert (root / "prices.py").read_text() == expected
    assert (root / "till.py").read_text() == "import prices\n\nprices.postage(1)\n"


def test_what_the_request_does_not_speak_of_is_never_renamed(service, model, root):
    new = "def postage(weight):\n    return weight * 4"
    model.responder = guided_script(new + FENCE, step="edit shipping", role="rename")
    service.run("shop", "We need postage by weight")

    source = (root / "prices.py").read_text()
    assert ("def shipping(" in source, new in source) == (True, True)


def test_a_failing_test_judges_the_tries(service, model, root, failing_test):
    wrong, right = "    return price * cut" + FENCE, "    return price - cut" + FENCE
    model.responder = guided_script(QUOTED, *[wrong] * 3, QUOTED, right, step="edit discounted")
    frames = service.run("shop", "The tests fail")

    assert ["not fixed" in said for said in tries(frames)] == [True, False]
    assert "110" in text_sent(model.requests[-1])
    assert (status_of(frames), details_of(frames)["proof"]) == ("applied", "shown")
    assert (root / "prices.py").read_text() == PRICES.replace("+ cut", "- cut")


@pytest.mark.parametrize(("effort", "count"), [("quick", 2), ("normal", 9), ("thorough", 18)])
def test_effort_limits_the_tries(service, model, failing_test, effort, count):
    service.project("shop", {"test_prices.py": TEST.replace("== 90", "== 33")})
    model.responder = guided_script("nothing like it\n", step="edit discounted")
    assert len(tries(service.run("shop", "The tests fail", effort=effort))) == count


def test_failing_tests_choose_among_the_samples_of_a_try(service, model, root, failing_test):
    samples = (f"    return price {sign} cut{FENCE}" for sign in "*-")
    model.responder = guided_script(QUOTED, *samples, step="edit discounted")

    assert tries(service.run("shop", "The tests fail")) == ["It passes the checks."]
    assert (root / "prices.py").read_text() == PRICES.replace("+ cut", "- cut")


def test_a_broken_try_is_told_to_the_next_and_never_written(service, model, root):
    before = tree_of(root)
    broken = "def shipping(weight):\n    return wieght" + FENCE
    model.responder = guided_script(broken, step="edit shipping", files=["prices.py"])
    frames = service.run("shop", "Shipping is 1 a kilo now")

    assert "wieght" in model.requests[-1]["messages"][1]["content"]
    assert (status_of(frames), codes_of(frames)) == ("failed", ["undefined_name"])
    assert tree_of(root) == before


def test_a_new_file_is_modelled_on_a_sibling_and_only_its_step_is_tried_again(service, model):
    sibling = "export function red() {\n  return 1;\n}\n"
    root = service.project("site", {"app.js": 'import "./ui/red.js";\n', "ui/red.js": sibling})
    imports = 'import "./ui/red.js";\nimport "./ui/blue.js";'
    pieces = (imports + FENCE, "export function (" + FENCE, "export const blue = 2;" + FENCE)
    model.responder = guided_script(*pieces, step="edit app.js")
    frames = service.run("site", "Load one for blue in app.js")

    assert sibling in text_sent(model.requests[-1])
    assert (status_of(frames), len(tries(frames))) == ("applied", 2)
    assert (root / "app.js").read_text() == f"{imports}\n"
    assert (root / "ui/blue.js").read_text() == "export const blue = 2;\n"


def test_an_element_that_is_placed_is_then_defined_and_loaded(service, model):
    root = weights_in(service)
    line = "    <weight-list></weight-list>"
    defined = 'customElements.define("a-note", class extends HTMLElement {});'
    pieces = (f"{line}\n", f"{line}\n    <a-note></a-note>{FENCE}", defined + FENCE)
    model.responder = guided_script(*pieces, step="edit index.html")

    assert status_of(service.run("tracker", "Show a note in index.html")) == "applied"
    assert (root / "src/components/a-note.js").read_text() == f"{defined}\n"
    assert 'import "./components/a-note.js";' in (root / "src/app.js").read_text()


def test_a_try_that_mends_only_some_tests_does_not_end_the_search(
    service, model, root, failing_test, no_mutations
):
    service.project("shop", {"test_more.py": TEST.replace("10) == 90", "20) == 80")})
    right = PRICES[PRICES.index("def discounted") :].replace("+ cut", "- cut") + "```"
    partial = ["    return 90" + FENCE] * 3
    model.responder = guided_script(QUOTED, *partial, right, step="edit discounted")

    assert "only in part" in tries(service.run("shop", "The tests fail"))[0]
    assert "assert 90 == 80" in text_sent(model.requests[-1])
    assert "price - cut" in (root / "prices.py").read_text()


def test_mending_only_some_tests_is_no_proof(service, model, failing_test):
    service.project("shop", {"test_more.py": TEST.replace("10) == 90", "20) == 80")})
    model.responder = guided_script(QUOTED, "    return 90" + FENCE, step="edit discounted")
    frames = service.run("shop", "The tests fail", effort="quick", maxAttempts=1)

    assert (details_of(frames)["proof"], codes_of(frames)) == ("unbroken", ["not_shown"])


def test_a_line_that_was_tried_twice_gives_way_to_the_others(
    service, model, root, failing_test, no_mutations
):
    wrong = [p for sign in "*/" for p in (QUOTED, *[f"    return price {sign} cut{FENCE}"] * 3)]
    pieces = *wrong, QUOTED, "    cut = -cut" + FENCE
    line = "cut = price * percent / 100"
    model.responder = guided_script(*pieces, step="edit discounted", line=line)
    frames = service.run("shop", "The tests fail")

    offered = schema_of(model.requests[-2])["properties"]["line"]["enum"]
    assert offered == ["def discounted(price, percent):", line]
    assert details_of(frames)["proof"] == "shown"


def test_tries_end_when_they_only_repeat(service, model):
    body = "(price):\n    return price" + FENCE
    model.responder = guided_script(body, check=("(4)\n", " 2\n"))
    frames = service.run("shop", "Add halved(price), so that 4 gives 2", maxAttempts=5)

    assert tries(frames)[-3:] == ["It repeats an earlier try."] * 3
    assert (len(tries(frames)) < 15, codes_of(frames)) == (True, ["not_shown"])


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (["<h1>Shop</h1>", "<footer>Bye</footer>", '<script src="a.js"></script>'], "price-list"),
        (["<h1>Shop</h1>", "<price-list></price-list>", "<footer>Bye</footer>"], "a.js"),
        (["<footer>Bye</footer>"], "left out lines"),
    ],
)
def test_a_page_that_comes_back_whole_may_not_lose_what_it_had(service, model, body, reason):
    def page(lines):
        return "<html>\n<body>\n" + "".join(f"  {line}\n" for line in lines) + "</body>\n</html>"

    before = page(["<h1>Shop</h1>", "<price-list></price-list>", '<script src="a.js"></script>'])
    root = service.project("site", {"index.html": before, "a.js": "console.log(1);\n"})
    model.responder = guided_script("<html>\n", page(body) + FENCE, step="edit index.html")
    frames = service.run("site", "Put Bye at the end of index.html", maxAttempts=1)

    assert reason in tries(frames)[0]
    assert (root / "index.html").read_text() == before


def test_a_rewrite_under_a_new_name_that_is_no_rename_is_added(service, model, root):
    new = "def postage(weight):\n    return weight * 4"
    model.responder = guided_script(new + FENCE, step="edit shipping", files=["prices.py"])
    service.run("shop", "I need postage too, like shipping() but at 4")

    assert (root / "prices.py").read_text() == PRICES.replace("* 3\n", f"* 3\n\n\n{new}\n")


@pytest.mark.parametrize(
    ("message", "shown", "expected"),
    [
        (
            'Label it like "3 kilos"',
            "yes",
            ['The change lacks "3 kilos".', "It passes the checks."],
        ),
        ('The label says "undefined"', "no", ["It passes the checks."]),
        ('Make label("heavy") longer, and ["light"] too', "yes", ["It passes the checks."]),
    ],
    ids=["wanted", "unwanted", "arguments"],
)
def test_a_try_should_have_the_texts_that_the_request_quotes(
    service, model, message, shown, expected
):
    label = "export function label(n) {{\n  return `${{n}}{}`;\n}}".format
    service.project("shop", {"label.js": label("") + "\n"})
    pieces = label(" kg") + FENCE, "return `${n}`;\n", "return `${n} kilos`;" + FENCE
    model.responder = guided_script(*pieces, step="edit label", files=["label.js"], shown=shown)
    assert tries(service.run("shop", message)) == expected


def test_a_function_that_is_defined_again_fails_the_try(service, model):
    on, off = (
        f"Lamp.prototype.{name} = function () {{\n  this.is = 1;\n}};" for name in ("on", "off")
    )
    service.project("shop", {"lamp.js": f"function Lamp() {{}}\n\n{on}\n\n{off}\n"})
    model.responder = guided_script(f"{on}\n\n{off.replace('1', '0')}{FENCE}", step="edit Lamp.on")
    frames = service.run("shop", "The lamp in lamp.js stays on", maxAttempts=1)

    assert (status_of(frames), tries(frames)) == ("failed", ["`Lamp.off` is now defined twice."])


def test_a_new_function_is_shown_the_one_with_the_most_similar_name(service, model):
    service.project("shop", {"prices.py": f"{PRICES}\n\ndef netweight(box):\n    return box - 1\n"})
    model.responder = guided_script("(box):\n    return box" + FENCE, files=["prices.py"])
    service.run("shop", "Add newweight(parcel), for a price that is discounted by a percent")

    assert "return box - 1" in text_sent(model.requests[-1])


def steps_offered(model):
    schemas = ((schema_of(request) or {}).get("properties", {}) for request in model.requests)
    return next(schema["step"]["enum"] for schema in schemas if "step" in schema)


@pytest.mark.parametrize(
    ("message", "is_translated"),
    [("Der Rabatt wird draufgeschlagen", True), ("The discounted price is too high", False)],
)
def test_a_request_whose_words_find_nothing_is_searched_for_in_english(
    service, model, message, is_translated
):
    model.responder = guided_script(
        "pass" + FENCE, files=["prices.py"], english="The discount is added"
    )
    service.run("shop", message)

    assert steps_offered(model)[0] == "edit discounted in prices.py"
    assert ("Translate" in text_sent(*model.requests)) == is_translated
    assert "The discount is added" not in text_sent(*model.requests)


def test_one_file_does_not_fill_the_offer(service, model):
    labels = "".join(f"def shipping_label_{n}(weight):\n    return weight\n\n\n" for n in "abcdef")
    service.project("shop", {"labels.py": labels})
    model.responder = guided_script("pass" + FENCE, files=["labels.py"])
    service.run("shop", "The shipping is wrong for this weight")

    assert "edit shipping in prices.py" in steps_offered(model)


def test_a_line_that_raises_in_a_test_is_repaired_in_place(service, model, root, failing_test):
    service.project(
        "shop", {"test_prices.py": "import prices\ndef test_it(): prices.shipping(1)\n"}
    )
    first = "def shipping(weight):\n    rate = weight.rate\n    return weight * rate" + FENCE
    model.responder = guided_script(first, "    rate = 2" + FENCE, step="edit shipping")
    frames = service.run("shop", "Shipping is cheaper now")

    assert (len(tries(frames)), status_of(frames)) == (2, "applied")
    assert "    rate = 2\n    return weight * rate" in (root / "prices.py").read_text()


@pytest.mark.parametrize(("answer", "status"), [("yes", "applied"), ("no", "proposed")])
def test_a_comment_alone_is_written_only_if_that_was_asked_for(service, model, answer, status):
    remarked = "def shipping(weight):\n    # Cheaper.\n    return weight*3" + FENCE
    model.responder = guided_script(remarked, step="edit shipping", comments=answer)
    assert status_of(service.run("shop", "Shipping is cheaper now", maxAttempts=1)) == status


def test_a_new_module_goes_beside_the_others_and_its_package_passes_it_on(service, model):
    files = {"till/__init__.py": "from .prices import shipping\n", "till/prices.py": PRICES}
    root = service.project("pack", files)
    body = "(weight):\n    return 2 * shipping(weight)\n\ndef shipping(weight): ..."
    model.responder = guided_script(body, step="create", path="lib/fast/express.py")
    frames = service.run("pack", "Add till.express_shipping(weight) in its own module")

    assert status_of(frames) == "applied"
    assert (root / "till/express.py").read_text().count("def ") == 1
    assert "express import express_shipping" in (root / "till/__init__.py").read_text()


def test_a_new_file_never_takes_the_place_of_an_old_one(service, model, root):
    model.responder = guided_script("():\n    return 9" + FENCE, step="create", path="prices.py")
    service.run("shop", "Add flat_rate() in its own module")

    assert "prices.py exists already" in text_sent(*model.requests)
    assert (root / "prices.py").read_text() == f"{PRICES}\n\ndef flat_rate():\n    return 9\n"


def test_a_control_is_found_by_its_text(service, model):
    page = '<button id="wipe">Start over</button>\n<script src="app.js"></script>\n'
    script = "function startClock() {\n  return 1;\n}\n\nfunction wipe() {\n  return 2;\n}\n"
    service.project("site", {"index.html": page, "app.js": script})
    model.responder = guided_script("nothing" + FENCE, files=["app.js"])
    service.run("site", "Start over should ask first", effort="quick")

    assert steps_offered(model)[0] == "edit wipe in app.js"


def test_a_quoted_value_points_at_the_code_that_holds_it(service, model):
    service.project(
        "shop", {"prices.py": PRICES + '\n\ndef zone(to):\n    return to == "eu-west"\n'}
    )
    model.responder = guided_script("nothing" + FENCE, files=["prices.py"])
    service.run("shop", 'The price is wrong for "eu-west"', effort="quick")

    assert steps_offered(model)[0] == "edit zone in prices.py"


def test_a_reply_that_runs_on_into_the_next_lines_is_refused(service, model):
    steps = [f"  total += add({n});" for n in range(16)]
    source = "\n".join(["function tally() {", *steps, "}", "function add(n) {}", "let total;", ""])
    root = service.project("site", {"tally.js": source})
    twice = "\n".join(["  if (total) {", *steps[:5], "  }"])
    model.responder = guided_script(f"{steps[0]}\n", twice + FENCE, step="edit tally")
    frames = service.run("site", "The tally in tally.js is off", maxAttempts=1)

    assert "would run twice" in tries(frames)[0]
    assert (root / "tally.js").read_text() == source


def test_a_member_of_another_class_leads_the_next_try_there(service, model):
    def kind(name, member):
        return f"class {name}:\n    def __init__(self):\n        self.{member} = 0\n\n"

    reset = "    def reset(self):\n        {}\n".format
    files = {
        "keys.py": kind("Keys", "held") + reset("self.held = 0"),
        "game.py": kind("Game", "score") + reset("self.score = 0"),
    }
    root = service.project("game", files)
    piece = reset("print(self.score)")
    model.responder = guided_script(piece + "```", step="edit Keys.reset", files=["keys.py"])
    frames = service.run("game", "A reset should tell the result")

    assert tries(frames) == ["Nothing sets `self.score` there.", "It passes the checks."]
    assert "Game has: score" in text_sent(model.requests[-1])
    assert tree_of(root)["keys.py"] == files["keys.py"].encode()
    assert (root / "game.py").read_text().endswith(piece)


@pytest.mark.parametrize(("answer", "codes"), [("yes", ["not_shown"]), ("no", [])])
def test_a_number_that_is_pasted_in_is_doubted_but_written(service, model, answer, codes):
    new = 'def shipping(weight):\n    return "3 kilos"' + FENCE
    model.responder = guided_script(new, step="edit shipping", example=answer)
    frames = service.run("shop", 'Have shipping say "3 kilos"', maxAttempts=1)

    assert (status_of(frames), codes_of(frames)) == ("applied", codes)


def test_a_name_is_imported_from_the_library_that_other_files_take_it_from(service, model, root):
    service.project("shop", {"till.py": "from decimal import Decimal\n\nZERO = Decimal(0)\n"})
    new = "def shipping(weight):\n    return Decimal(weight)" + FENCE
    model.responder = guided_script(new, step="edit shipping", files=["prices.py"])
    service.run("shop", "Shipping should be exact")

    assert (root / "prices.py").read_text().startswith("from decimal import Decimal\n")
