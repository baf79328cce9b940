"""Finds the part that a request is about, by narrowing the candidates until one is left.

A small model that must choose from a list tends to take the first entry. It does far better when
it finishes a sentence, or quotes a line. The sentence finds logic, and the line finds values.
"""

import posixpath
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from orchestrator.index.imports.references import HTML
from orchestrator.pipeline import prompts
from orchestrator.pipeline.guided import cues
from orchestrator.pipeline.guided.parts import Part, class_name_of, name_of
from orchestrator.pipeline.guided.questions import Questions

SHORTEST_QUOTE = 8
_NAMED = re.compile(r"`([^`\n]+)`")
# A line that opens a whole file says nothing of where the change is.
_PREAMBLE = re.compile(r"```|import |from |class |#(?: |$)|//|\"\"\"|<!|<html|<head>|<body")

Question = Literal["name", "method", "line"]


@dataclass(frozen=True, slots=True)
class Place:
    path: str
    part: Part
    text: str
    container: str = ""
    """The name of the class that it is in."""


def places_in(path: str, lines: Sequence[str], parts: Sequence[Part]) -> list[Place]:
    classes = [part for part in parts if part.is_container and "class " in part.label]

    def container_of(part: Part) -> str:
        around = [each.label for each in classes if each.start < part.start < each.end]
        return (class_name_of(around[-1]) or "class") if around else ""

    return [
        Place(path, part, "\n".join(lines[part.start : part.end]), container_of(part))
        for part in parts
        if not part.is_container
    ]


class Locator:
    """For one demand. An answer that found the file is used again to find the part."""

    def __init__(self, questions: Questions, demand: str, *, is_one_of_several: bool) -> None:
        self._questions = questions
        self._demand = demand
        self._focus = demand if is_one_of_several else ""
        self._answers: dict[Question, str] = {}

    async def file_among(self, places: Sequence[Place]) -> str:
        """The first that is left, so give the likeliest first."""
        return (await self._narrow(places, lambda place: place.path))[0].path

    async def parts_among(self, places: Sequence[Place]) -> Sequence[Place]:
        return await self._narrow(places, lambda place: place)

    async def _narrow(
        self, places: Sequence[Place], key: Callable[[Place], object]
    ) -> Sequence[Place]:
        def is_settled(left: Sequence[Place]) -> bool:
            return len(set(map(key, left))) <= 1

        traced = cues.functions_in_trace(self._demand)
        failing = ([p for p in places if name_of(p.part.label) == name] for name in traced)
        places = next(filter(None, failing), places)
        for question, answer in self._answers.items():
            places = _sifted(question, answer, places)
        is_value = cues.changes_a_value(self._demand)
        orders: dict[bool, tuple[Question, ...]] = {
            True: ("line", "name", "method"),
            False: ("name", "method", "line"),
        }
        for question in orders[is_value]:
            if not is_settled(places) and question not in self._answers and _fits(question, places):
                places = await self._ask(question, places, is_settled)
        return places

    async def _ask(
        self,
        question: Question,
        places: Sequence[Place],
        is_settled: Callable[[Sequence[Place]], bool],
    ) -> Sequence[Place]:
        def is_enough(so_far: str) -> bool:
            is_over = so_far.count("```") > 1 if question == "line" else "\n" in so_far
            return is_over or is_settled(_sifted(question, so_far, places))

        opening = prompts.render(f"point_at_{question}")
        if question == "line":
            opening += "\n" + prompts.opening(places[0].path)
        answer = await self._questions.finish(
            "point", opening, is_enough, wants_line=question == "line", focus=self._focus
        )
        self._answers[question] = answer
        return _sifted(question, answer, places)


def named_in(sentence: str, places: Sequence[Place]) -> Sequence[Place]:
    """Those that it calls by name, or else quotes, in backticks."""
    if (named := _sifted("name", sentence, places)) is not places:
        return named
    quote = next((q for q in _NAMED.findall(sentence) if len(q) >= SHORTEST_QUOTE), None)
    return [place for place in places if quote and quote in place.text]


def _fits(question: Question, places: Sequence[Place]) -> bool:
    if question == "line":
        return True
    if all(place.path.endswith(HTML) for place in places):
        return False
    is_one_class = len({(p.path, p.container) for p in places}) == 1 and bool(places[0].container)
    return is_one_class == (question == "method")


def _sifted(question: Question, answer: str, places: Sequence[Place]) -> Sequence[Place]:
    """An answer that fits none of them rules out none."""
    if question == "line":
        return _quoted(answer, places) or places
    for name in _NAMED.findall(answer):
        places = _named(name, places) or places
    return places


def _named(name: str, places: Sequence[Place]) -> Sequence[Place]:
    if files := [p for p in places if posixpath.basename(p.path) == posixpath.basename(name)]:
        return files
    words = set(re.findall(r"[\w$-]+", name.partition("(")[0]))
    places = [place for place in places if place.container in words] or places
    return [place for place in places if name_of(place.part.label).lstrip(".#") in words] or places


def _quoted(answer: str, places: Sequence[Place]) -> Sequence[Place]:
    """Those with the longest start of the line, which the model may have changed already."""
    lines = (line.strip() for line in answer.partition("```")[2].split("\n")[1:])
    line = next((line for line in lines if line and not _PREAMBLE.match(line)), "")
    for length in range(len(line), SHORTEST_QUOTE - 1, -1):
        if holders := [place for place in places if line[:length] in place.text]:
            return holders
    return []
