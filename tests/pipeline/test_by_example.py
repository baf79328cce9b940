"""Edits of less than a line, which the request's check makes possible."""

import pytest

from tests.support.replies import guided_script, text_sent
from tests.support.runs import all_details
from tests.support.service import details_of, status_of

CODES = """\
import re


def parse_code(text):
    for pattern in ("[a-z]{2}", "[0-9]{3}"):
        match = re.match(pattern, text)
        if match:
            return match[0]
    raise ValueError(text)
"""
AGES = """\
exports.label = label;

function label(person) {
  if (typeof person.age !== "number") {
    throw new TypeError("age is invalid");
  }
  return `${person.age} years`;
}
"""
REFUSAL = 'parse_code("123junk") should raise ValueError'


@pytest.fixture(autouse=True)
def _small_model(model):
    model.parameters = 3_000_000_000


def tries(frames):
    return [each["summary"] for each in all_details(frames, "action") if each["name"] == "try"]


def refusing(*conditions, valid='("123")\n', step="edit parse_code"):
    return guided_script(*conditions, step=step, should="raise", check=(valid,))


def test_a_condition_is_narrowed_by_the_first_sample_that_tells_the_inputs_apart(service, model):
    root = service.project("codes", {"codes.py": CODES})
    wrong = " not match:\n", " (:\n", ' not text.endswith("junk"):\n'
    model.responder = refusing(*wrong, " match.end() == len(text) or not text:  # Whole\n")
    frames = service.run("codes", REFUSAL)

    assert "1. text is '123junk', match is <re.Match" in text_sent(model.requests[-1])
    assert "2. text is '123'" in text_sent(model.requests[-1])
    narrowed = "if match and (match.end() == len(text) or not text):"
    assert (root / "codes.py").read_text() == CODES.replace("if match:", narrowed)
    assert (len(tries(frames)), details_of(frames)["proof"]) == (1, "shown")
    assert len({request["options"]["seed"] for request in model.requests[-4:]}) == 4


def test_a_test_that_refuses_is_widened(service, model):
    root = service.project("ages", {"ages.js": AGES})
    model.responder = refusing("isNaN(person.age)) {\n", valid="({ age: 3 });\n", step="edit label")
    service.run("ages", "label({ age: NaN }) should throw")

    assert "1. person.age is NaN\n2. person.age is 3" in text_sent(model.requests[-1])
    widened = AGES.replace('"number"', '"number" || isNaN(person.age)')
    assert (root / "ages.js").read_text() == widened


def test_a_condition_that_only_knows_the_example_is_never_written(service, model):
    root = service.project("codes", {"codes.py": CODES})
    model.responder = refusing(' not text.endswith("junk"):\n')
    frames = service.run("codes", REFUSAL, maxAttempts=1)

    assert tries(frames)[0] == "No condition told the input to refuse from a valid one."
    assert (status_of(frames), (root / "codes.py").read_text()) == ("failed", CODES)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("text", "text, is_upper=False"),
        ("text: str", "text: str, is_upper: bool = False"),
        ("\n    text,\n", "\n    text,\n    is_upper=False,\n"),
    ],
    ids=["plain", "typed", "one a line"],
)
def test_a_new_flag_is_off_by_default_and_reworks_the_result(service, model, before, after):
    root = service.project(
        "words", {"words.py": f"def words({before}):\n    return text.split()\n"}
    )
    rework = " [word.upper() for word in result]"
    model.responder = guided_script(" result[::-1]\n", f"{rework}\n", check=(" ['A', 'B']\n",))
    frames = service.run("words", 'words("a b", is_upper=True) should give A and B')

    assert (root / "words.py").read_text() == (
        f"def words({after}):\n    result = text.split()\n"
        f"    if is_upper:\n        result ={rework}\n    return result\n"
    )
    assert details_of(frames)["proof"] == "shown"


def test_a_parameter_alone_is_not_written(service, model):
    source = "def words(text):\n    return text.split()\n"
    root = service.project("words", {"words.py": source})
    model.responder = guided_script("```", check=(" ['a']\n",))
    frames = service.run("words", 'words("a b", most_words=1) gives only a', maxAttempts=1)

    assert "def words(text, most_words=None)" in text_sent(model.requests[-1])
    assert (status_of(frames), (root / "words.py").read_text()) == ("proposed", source)
