"""Asks the model which parts of the files that it was shown must change."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from orchestrator.index.grammars import language_of
from orchestrator.pipeline import prompts
from orchestrator.pipeline.calls import Schema, list_of, one_of, record_of, strings_in
from orchestrator.pipeline.choice import INTENT, stop_at_question
from orchestrator.pipeline.guided import cues
from orchestrator.pipeline.guided.parts import Part, name_of, parts_of
from orchestrator.pipeline.guided.talk import Talk
from orchestrator.pipeline.work import Work

MOST_PLACES = 3
MOST_CHOICES = 250


@dataclass(frozen=True, slots=True)
class Place:
    path: str
    label: str | None = None
    """None is the file as a whole."""


def parts_in_view(work: Work, path: str) -> list[Part]:
    """Only a part that the model was shown in full may be rewritten."""
    shown, lines = work.context.shown.get(path), work.draft.lines(path)
    if shown is None or not language_of(path):
        return []
    return [
        part
        for part in parts_of(lines)
        if shown.whole or part.is_container or "\n".join(lines[part.start : part.end]) in shown.text
    ]


async def locate(work: Work, talk: Talk, paths: Sequence[str], *, ask_intent: bool) -> list[Place]:
    """After an unusable answer, the first file as a whole."""
    places = _places_by_answer(work, paths)
    if len(set(places.values())) == 1 and not ask_intent:
        return list(places.values())[:1]

    def meant(answer: object) -> set[Place]:
        if not answer or not isinstance(answer, str):
            return set()
        return {place for text, place in places.items() if text.startswith(answer)}

    several = cues.has_several_demands(work.message)
    choice = one_of(list(places))
    fields: dict[str, Schema] = {"intent": INTENT} if ask_intent else {}
    fields["change"] = list_of(choice, MOST_PLACES) if several else choice
    task = prompts.render("locate", paths=paths, several=several, ask_intent=ask_intent)

    def is_enough(answer: Mapping[str, object]) -> bool:
        is_question = ask_intent and answer.get("intent") == "question"
        return is_question or (not several and len(meant(answer.get("change"))) == 1)

    messages = talk.asking(task, paths[0])
    answer = await work.calls.choose("plan", messages, record_of(**fields), 128, is_enough)
    if ask_intent:
        stop_at_question(answer)
    texts = strings_in(answer.get("change")) or [str(answer.get("change"))]
    found = [{places[text]} if text in places else meant(text) for text in texts]
    return list(dict.fromkeys(one.pop() for one in found if len(one) == 1)) or [Place(paths[0])]


def _places_by_answer(work: Work, paths: Sequence[str]) -> dict[str, Place]:
    """A part may be given by its first line or by its name, whichever the model reaches for."""
    places: dict[str, Place] = {}
    for path in paths:
        labels = [part.label for part in parts_in_view(work, path) if not part.is_container]
        names = Counter(map(name_of, labels))
        prefix = f"{path}: " if len(paths) > 1 else ""
        own = {label: label for label in labels}
        own |= {name_of(label): label for label in labels if names[name_of(label)] == 1}
        answers = [(prefix + text, Place(path, label)) for text, label in own.items() if text]
        places |= dict(answers[: MOST_CHOICES // len(paths)]) or {path: Place(path)}
    return places
