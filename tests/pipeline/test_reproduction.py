"""A check that the model writes from the request's example."""

import re

import pytest

from tests.support.replies import guided_script, schema_of, text_sent
from tests.support.runs import all_details, codes_of, tree_of
from tests.support.service import details_of, run_of, status_of, text_of

PRICES = """\
from decimal import Decimal


def price_label(price):
    return f"Price: {price}"


def total(price, percent):
    return price + _cut(price, percent)


def _cut(amount, share):
    return amount * share / 100
"""
FENCE = "\n```"
REQUEST = "The price from total(100, 10) should be 90"
CHECK = (" 90\n",)

TESTED = {
    "orchestrator.toml": 'test = "python -m unittest"\n',
    "test_prices.py": "import unittest\nfrom shop.prices import total\n"
    "class Totals(unittest.TestCase):\n    def test_it(self): assert total(100, 0) in (0, 100)\n",
}


def total_with(sign):
    return f"def total(price, percent):\n    return price {sign} _cut(price, percent){FENCE}"


@pytest.fixture(autouse=True)
def root(service, model):
    model.parameters = 3_000_000_000
    return service.project("shop", {"src/shop/prices.py": PRICES, "src/shop/__init__.py": ""})


def actions(frames, name):
    return [each for each in all_details(frames, "action") if each["name"] == name]


def first_steps(model):
    fields = [(schema_of(request) or {}).get("properties", {}) for request in model.requests]
    [offered] = [field["step"]["enum"] for field in fields if "step" in field]
    return [step.split()[1] for step in offered[:3]]


def test_it_chooses_among_tries_and_earns_the_proof(service, model, root):
    pieces = total_with("*"), total_with("-")
    model.responder = guided_script(*pieces, step="edit total", check=CHECK)
    frames = service.run("shop", REQUEST)

    [check] = actions(frames, "reproduce")
    assert check["arguments"]["code"] == (
        "from shop.prices import total\nresult = total(100, 10)\nassert result == 90"
    )
    assert "Today `total(100, 10)` returns 110.0" in text_sent(*model.requests)
    assert [each["ok"] for each in actions(frames, "try")] == [False, True]
    assert "got 110.0" in text_sent(*model.requests)
    assert (status_of(frames), details_of(frames)["proof"]) == ("applied", "shown")
    assert tree_of(root).keys() == {"src/shop/prices.py", "src/shop/__init__.py"}
    assert (root / "src/shop/prices.py").read_text() == PRICES.replace("+ _cut", "- _cut")
    assert first_steps(model) == ["total", "_cut", "price_label"]


def test_it_has_no_say_in_a_rename(service, model, root):
    model.responder = guided_script("", role="rename", name="gross", check=CHECK)
    frames = service.run("shop", "Rename total to gross, as in total(100, 10), for the 90 callers")

    assert [each["ok"] for each in actions(frames, "reproduce")] == [True]
    assert (status_of(frames), codes_of(frames)) == ("applied", [])
    assert (root / "src/shop/prices.py").read_text() == PRICES.replace("total", "gross")


def test_a_try_that_undoes_the_last_does_not_count_as_the_best(service, model):
    model.responder = guided_script(total_with("*"), total_with("+"), step="edit", check=CHECK)
    frames = service.run("shop", REQUEST)

    assert "It passes the checks." not in [each["summary"] for each in actions(frames, "try")]
    assert (status_of(frames), codes_of(frames)) == ("proposed", ["not_shown"])


def test_the_stream_stops_where_the_sentence_before_an_edit_does(service, model):
    model.responder = guided_script(total_with("-"), step="edit total", check=CHECK)
    streamed = text_of(service.run("shop", REQUEST))

    assert re.match(r"To do this, we need to change it\.?\s+```", streamed)


def test_one_that_still_fails_leaves_an_untested_change_to_the_user(service, model, root):
    model.responder = guided_script(total_with("*"), step="edit total", check=CHECK)
    frames = service.run("shop", REQUEST, maxAttempts=1)

    assert (status_of(frames), codes_of(frames)) == ("proposed", ["not_shown"])
    assert "got 1000.0" in details_of(frames)["findings"][0]["message"]
    assert (root / "src/shop/prices.py").read_text() == PRICES
    service.client.post(f"/api/runs/{run_of(frames)}/apply").raise_for_status()
    assert "price * _cut" in (root / "src/shop/prices.py").read_text()


@pytest.mark.parametrize(("body", "status"), [("* _cut", "applied"), ("+ 0 + _cut", "proposed")])
def test_with_tests_to_guard_it_a_change_that_has_an_effect_is_written(
    service, model, body, status
):
    service.project("shop", TESTED)
    reply = total_with("*").replace("* _cut", body)
    model.responder = guided_script(reply, step="edit total", check=CHECK)
    frames = service.run("shop", REQUEST, maxAttempts=1)

    assert (status_of(frames), codes_of(frames)) == (status, ["not_shown"])


@pytest.mark.parametrize(
    "check",
    [
        ("(100, 0)\n", " 100\n"),
        ("(100, 10)\n", " 77\n"),
        ("(100)\n",),
        ("(totl, 10)\n",),
        ("(__import__('os')._exit(1))\n",),
    ],
    ids=["passes already", "made-up value", "wrong call", "unknown name", "never ends well"],
)
def test_one_that_shows_nothing_is_dropped(service, model, check):
    model.responder = guided_script(total_with("-"), step="edit total", check=check)
    frames = service.run("shop", "The price from total() for 100 and 10 should be 90")

    assert [each["ok"] for each in actions(frames, "reproduce")] == [False, False]
    assert (status_of(frames), details_of(frames)["proof"]) == ("applied", "unchecked")


@pytest.mark.parametrize(
    ("example", "proof"), [(", so that 3 gives 1.5", "shown"), (" to halve 1.5", "unchecked")]
)
def test_only_the_requests_own_example_earns_the_proof(service, model, example, proof):
    body = "(price):\n    return price / 2" + FENCE
    model.responder = guided_script(body, check=("(Decimal(3))\n", " Decimal('1.5')\n"))
    frames = service.run("shop", f"Add halved(price) to prices.py{example}")

    assert (status_of(frames), details_of(frames)["proof"]) == ("applied", proof)
    assert "from shop.prices import halved" in details_of(frames)["reproduction"]


def test_a_new_function_must_at_least_run(service, model, root):
    pieces = "(price):\n    return price.half", "def halved(price):\n    return price / 2"
    model.responder = guided_script(*(each + FENCE for each in pieces), check=("(3)\n", " 77\n"))
    frames = service.run("shop", "Add halved(price) to prices.py")

    assert [each["ok"] for each in actions(frames, "try")] == [False, True]
    assert "return price / 2" in (root / "src/shop/prices.py").read_text()
    assert details_of(frames)["proof"] == "unchecked"


def test_a_made_up_name_behind_the_new_one_drops_the_check(service, model):
    body = "(price):\n    return price / 2" + FENCE
    model.responder = guided_script(body, check=("(cost)\n",))
    frames = service.run("shop", "Add halved(price) to prices.py")

    assert [each["ok"] for each in actions(frames, "reproduce")] == [False, False]
    assert status_of(frames) == "applied"


def test_a_try_that_refuses_valid_calls_too_is_not_taken(service, model, root):
    def refusing(condition):
        guard = f"    if {condition}:\n        raise ValueError(price)\n    return"
        return total_with("+").replace("    return", guard)

    model.responder = guided_script(
        refusing("price < 1000"),
        "if price < 1000:\n",
        refusing("price < 0").partition("\n")[2].partition("    return")[0] + FENCE,
        step="edit total",
        check=("(5, 10)\n", "(0, 0)\n"),
        should="raise",
    )
    service.project(
        "shop",
        TESTED
        | {
            "test_prices.py": TESTED["test_prices.py"].replace(
                "total(100, 0)", "total(1000, 0) / 10"
            )
        },
    )
    frames = service.run("shop", "total(-5, 10) should raise ValueError")

    assert actions(frames, "reproduce")[0]["arguments"]["code"].endswith(
        "assertRaises(ValueError):\n    total(-5, 10)\ntotal(5, 10)\ntotal(0, 0)"
    )
    assert actions(frames, "try")[0]["ok"] is False
    assert "price < 1000" not in (root / "src/shop/prices.py").read_text()


def test_quick_effort_writes_none(service, model):
    model.responder = guided_script(total_with("-"), step="edit total", check=CHECK)
    frames = service.run("shop", REQUEST, effort="quick")

    assert (status_of(frames), actions(frames, "reproduce")) == ("applied", [])


def test_lines_that_only_failing_tests_run_come_first(service, model):
    capped = "    if share > 50:\n        return 0\n    return amount"
    tests = "import unittest\nfrom shop.prices import total\nclass Totals(unittest.TestCase):\n"
    for percent in (10, 20, 30, 40, 60):
        tests += f"    def test_{percent}(self): assert total(100, {percent}) == 100 + {percent}\n"
    files = {"test_prices.py": tests, "orchestrator.toml": 'test = "python -m unittest"\n'}
    service.project("shop", {"src/shop/prices.py": PRICES.replace("    return amount", capped)})
    service.project("shop", files)
    model.responder = guided_script("nothing like it\n")
    service.run("shop", "A test fails", maxAttempts=1, effort="quick")

    assert first_steps(model)[:2] == ["_cut", "total"]
    assert "test_prices.py: " not in text_sent(*model.requests)


@pytest.mark.parametrize(
    ("others", "path", "opening"),
    [
        (
            {},
            "test_total.py",
            "class TotalTest(unittest.TestCase):\n    def test_total(self):\n    ",
        ),
        (
            {"tests/test_total.py": "def test_it():\n    pass\n"},
            "tests/test_total_2.py",
            "def test_total():\n",
        ),
    ],
    ids=["unittest", "pytest"],
)
def test_it_outlasts_a_review_and_is_kept_when_asked(
    service, model, root, monkeypatch, environment, others, path, opening
):
    monkeypatch.setenv("VIRTUAL_ENV", str(environment))
    service.project("shop", others)
    model.responder = guided_script(total_with("-"), step="edit total", check=CHECK)
    run = run_of(service.run("shop", REQUEST, review=True))
    service.client.post(f"/api/runs/{run}/apply").raise_for_status()
    assert service.get(f"/api/runs/{run}")["result"]["proof"] == "shown"

    kept = details_of(service.run("shop", "Keep the check"))
    assert (kept["filesWritten"], "including 1 new" in kept["evidence"]) == ([path], True)
    assert f"{opening}    result = total(100, 10)\n" in (root / path).read_text()
    assert status_of(service.run("shop", "keep the check")) == "answered"


def test_a_try_that_gets_further_is_built_on(service, model, root):
    raising = PRICES.replace("price + _cut", "price.net + _cut")
    service.project("shop", {"src/shop/prices.py": raising})
    first = "def total(price, percent):\n    return price * 0" + FENCE
    model.responder = guided_script(first, total_with("-"), step="edit total", check=CHECK)
    frames = service.run("shop", f"{REQUEST}, but raises AttributeError")

    assert [each["ok"] for each in actions(frames, "try")] == [False, True]
    last = model.requests[-1]["messages"][1]["content"]
    assert ("return price * 0" in last, "got 0" in last) == (True, True)
    assert details_of(frames)["proof"] == "shown"


@pytest.mark.parametrize(
    ("message", "value", "holds", "expectation"),
    [
        ("price_label(5) should show 5.00", " 'Cost 5'", "5.00", "assert '5.00' in str(result)"),
        (
            "price_label(5) should show 5.00",
            " 'Price: 5.00'",
            "5.00",
            "assert result == 'Price: 5.00'",
        ),
        (
            "price_label(1234.5) gives the ugly Price: 1234.5",
            " 'Price: 1234.5'",
            "Price: 1234.5",
            "assert 'Price: 1234.5' not in str(result)",
        ),
        ("price_label(5) should be rounded", " 'Cost 5'", "rounded", "result = price_label(5)"),
    ],
    ids=["a text", "a value with the text", "the complaint", "a word of a sentence"],
)
def test_the_request_bears_out_what_is_expected(service, model, message, value, holds, expectation):
    model.responder = guided_script("nothing" + FENCE, check=(f"{value}\n",), holds=holds)
    frames = service.run("shop", message, maxAttempts=1)

    assert actions(frames, "reproduce")[0]["arguments"]["code"].split("\n")[-1] == expectation


def test_a_text_in_the_result_is_no_proof(service, model):
    new = 'def price_label(price):\n    return f"Price: {price:.2f}"' + FENCE
    model.responder = guided_script(new, step="edit price_label", holds="5.00")
    frames = service.run("shop", "price_label(5) should show 5.00")

    assert (status_of(frames), details_of(frames)["proof"]) == ("applied", "unchecked")


def half_with(operation, head="function"):
    return f"{head} half(n) {{\n  return n {operation};\n}}"


@pytest.mark.parametrize("review", [False, True])
def test_a_node_module_is_checked_in_javascript(service, model, root, review):
    service.project("shop", {"half.js": f"exports.half = half;\n\n{half_with('* 2')}\n"})
    check = ("(\n  8); // Even\nmore(", " 4;\n")
    pieces = half_with("- 2") + FENCE, half_with("/ 2") + FENCE
    model.responder = guided_script(*pieces, step="edit half", check=check, files=["half.js"])
    frames = service.run("shop", "half() of 8 should be 4", review=review)
    if review:
        service.client.post(f"/api/runs/{run_of(frames)}/apply").raise_for_status()

    assert [each["ok"] for each in actions(frames, "try")] == [False, True]
    assert "got 6" in text_sent(model.requests[-1])
    result = service.get(f"/api/runs/{run_of(frames)}")["result"]
    assert (result["proof"], "keep" in result["evidence"]) == ("shown", False)
    assert status_of(service.run("shop", "keep the check")) == "answered"


@pytest.mark.parametrize("callee", ["half", "cutInTwo"])
def test_a_module_that_is_a_function_is_called_by_any_of_its_names(service, model, callee):
    module = f"module.exports = half;\n\n{half_with('* 2')}\n"
    service.project("lib", {"index.js": module, "package.json": '{"name": "@a/cut-in-two"}'})
    model.responder = guided_script(half_with("/ 2") + FENCE, step="edit half", check=(" 4;\n",))
    frames = service.run("lib", f"{callee}(8) should be 4")

    assert "const result = lib(8)" in actions(frames, "reproduce")[0]["arguments"]["code"]
    assert details_of(frames)["proof"] == "shown"


@pytest.mark.parametrize(
    ("new", "status"), [("* 2 + (n === 8 ? -12 : 0)", "applied"), ("/ 2", "proposed")]
)
def test_with_no_tests_the_readmes_calls_must_give_what_they_gave(service, model, new, status):
    module = f"exports.half = half;\n\n{half_with('* 2')}\n"
    service.project("lib", {"half.js": module, "README.md": "half(3)\nhalf(8)\nhalf(n)\n"})
    model.responder = guided_script(half_with(new) + FENCE, step="edit half", check=(" 4;\n",))
    frames = service.run("lib", "half(8) should be 4")

    doubt = "The README's call lib.half(3) gave 6, and now gives 1.5."
    assert status_of(frames) == status
    assert (actions(frames, "try")[0]["summary"] == doubt) == (status == "proposed")


def test_a_readme_call_that_never_gives_the_same_is_passed_over(service, model):
    dice = "import random\n\n\ndef roll(sides):\n    return random.random() * sides\n"
    service.project("dice", {"dice.py": dice, "README.md": ">>> roll(6)\n"})
    new = "def roll(sides):\n    return random.uniform(0, sides)"
    model.responder = guided_script(new + FENCE, step="edit roll")

    assert status_of(service.run("dice", "Use uniform in dice.py")) == "applied"


def test_todays_result_in_its_quotes_is_what_must_go(service, model):
    new = 'def price_label(price):\n    return f"Cost: {price}"' + FENCE
    model.responder = guided_script(new, step="edit price_label", holds="'Price: 5'")
    frames = service.run("shop", ">>> price_label(5)\n'Price: 5'\n\nCall it a cost")

    code = actions(frames, "reproduce")[0]["arguments"]["code"]
    assert code.endswith("assert 'Price: 5' not in str(result)")
    assert status_of(frames) == "applied"


def test_what_was_typed_at_the_prompt_is_taken_whole(service, model):
    model.responder = guided_script(total_with("-"), step="edit total", check=CHECK)
    frames = service.run("shop", ">>> round(total(100, 10))\n110\n\nIt should be 90")

    assert "result = round(total(100, 10))" in actions(frames, "reproduce")[0]["arguments"]["code"]


def test_the_models_call_gets_the_option_that_the_request_brings(service, model):
    model.responder = guided_script(" result.upper()\n", check=("(5)\n", " 'PRICE: 5'\n"))
    frames = service.run("shop", 'Give price_label loud=True, so that 5 reads "PRICE: 5"')

    assert "price_label(5, loud=True)" in actions(frames, "reproduce")[0]["arguments"]["code"]


def test_tests_that_do_not_load_are_not_taken_for_the_requests_own_call(
    service, model, monkeypatch, environment
):
    monkeypatch.setenv("VIRTUAL_ENV", str(environment))
    service.project("shop", {"test_old.py": "import gone\n\n\ndef test_it(): ...\n"})
    model.responder = guided_script(total_with("-"), step="edit total", check=CHECK, related="yes")
    frames = service.run("shop", REQUEST)

    assert "These tests fail now" not in text_sent(*model.requests)
    assert [each["ok"] for each in actions(frames, "reproduce")] == [True]


@pytest.mark.parametrize("rest", ["", "exports.half = half;\ndocument.title = half(2);\n"])
def test_a_script_that_only_a_page_can_use_gets_none(service, model, rest):
    service.project("shop", {"half.js": f"{half_with('* 2')}\n{rest}"})
    model.responder = guided_script(half_with("/ 2") + FENCE, step="edit half", files=["half.js"])
    frames = service.run("shop", "half(8) should be 4")

    assert (status_of(frames), "require(" in text_sent(*model.requests)) == ("applied", False)
