from dataclasses import dataclass, field

import pytest

from orchestrator.pipeline.guided.locating import Locator, places_in
from orchestrator.pipeline.guided.parts import name_of, parts_of

FILES = {
    "ui/menu.js": """\
class Menu {
  render() {
    this.innerHTML = "<button>Open</button>";
  }

  close() {
    this.hidden = true;
  }
}
""",
    "ui/clock.js": """\
import { now } from "./time.js";
const TICK_MS = 1000;
class Clock {
  render() {
    this.textContent = now();
  }
}
""",
}
LINES = {path: text.split("\n") for path, text in FILES.items()}
PLACES = [
    place for path, lines in LINES.items() for place in places_in(path, lines, parts_of(lines))
]


@dataclass
class Answers:
    """Each is given a character at a time, as far as it is wanted."""

    waiting: list
    given: list = field(default_factory=list)

    async def finish(self, template, opening, is_enough, **values):
        text = self.waiting.pop(0)
        starts = (opening + text[:end] for end in range(len(text) + 1))
        self.given.append(next(filter(is_enough, starts), opening + text))
        return self.given[-1]


@pytest.mark.parametrize(
    ("demand", "answers", "expected", "last_words"),
    [
        ("It stays open", ["close` method of the menu"], "ui/menu.js close", "`close`"),
        ("It flickers", ["render` method in `Clock` so"], "ui/clock.js render", "`Clock`"),
        ("It flickers", ["Clock.render()` method"], "ui/clock.js render", "render()`"),
        ("It stays open", ["menu.js` file\n", "close` so"], "ui/menu.js close", "`close`"),
        ("It stays", ["code\n", "  this.hidden = false;"], "ui/menu.js close", "this.hid"),
        (
            "Tick every 500",
            ["import { a } from 'b';\nconst TICK_MS = 5"],
            "ui/clock.js TICK_MS",
            "TI",
        ),
        ("It should say Go", ["<button>Go</button>"], "ui/menu.js render", "<button>"),
        ("Tick every 500", ["let other = 1;\n```", "TICK_MS`"], "ui/clock.js TICK_MS", "MS`"),
    ],
)
async def test_answers_narrow_the_places_and_are_stopped_once_they_have(
    demand, answers, expected, last_words
):
    questions = Answers(list(answers))

    (place,) = await Locator(questions, demand, is_one_of_several=False).parts_among(PLACES)

    assert f"{place.path} {name_of(place.part.label)}" == expected
    assert not questions.waiting
    assert questions.given[-1].endswith(last_words)


async def test_the_answer_that_found_the_file_also_finds_the_part():
    locator = Locator(Answers(["close`"]), "It stays open", is_one_of_several=False)

    path = await locator.file_among(PLACES)
    (place,) = await locator.parts_among([each for each in PLACES if each.path == path])

    assert place.part.label == "close()"


async def test_answers_that_fit_nothing_rule_out_nothing():
    locator = Locator(Answers(["else`\n", "nothing();\n```"]), "Hm", is_one_of_several=False)

    assert await locator.parts_among(PLACES) == PLACES
