"""Layers 2 and 5: answers from the app's data, never from a model's guess."""

import re
from collections.abc import Sequence
from dataclasses import replace

from orchestrator.chat.things import KIND_WORDS, Matches, find, things
from orchestrator.chat.turn import Turn
from orchestrator.core.events import Answer, Layer, Option, Result

MOST_OPTIONS = 10
MOST_LISTED = 200
PANELS = ("chat", "files", "changes", "search", "log", "preview")

_KIND = f"(?P<kind>{'|'.join(KIND_WORDS)})"
_EXISTS = re.compile(
    rf"(?:(?:do|did) (?:i|we|you) (?:still )?(?:have|see)|is there|are there|have (?:i|we) got)"
    rf" (?:an?|any) {_KIND}(?:e?s)? (?:called|named) (?P<name>.+?)(?: anywhere| here)?",
    re.I,
)
_LIST = re.compile(
    rf"(?:(?:list|show)(?: me)?(?: all)?(?: (?:of )?(?:my|the|our))?|what|which)(?: past| recent)?"
    rf" {_KIND}e?s(?: (?:do (?:i|we) have|are there|exist|(?:are )?in (?:this|the|my) project))?",
    re.I,
)
_WHERE = re.compile(
    r"(?:where(?:'?s| is| are| can i find)|locate) (?P<what>.+?)"
    r"(?P<verb> (?:defined|declared|computed|calculated|implemented|located))?",
    re.I,
)
_OPEN = re.compile(
    r"(?:please |can you )?(?:open(?: up)?|go to|jump to) (?P<what>.+?)(?: please)?", re.I
)
_ELSEWHERE = re.compile(r"(?P<what>.+) in project (?P<project>.+)")
_AT_LINE = re.compile(r"(?P<path>.+):(?P<line>\d{1,7})")


async def look_up_locally(turn: Turn) -> Answer | None:
    """The ways of asking that need no model to be understood."""
    if match := _EXISTS.fullmatch(turn.text):
        return await look_up(turn, match["kind"].lower(), match["name"])
    if match := _LIST.fullmatch(turn.text):
        return await look_up(turn, match["kind"].lower(), "")
    if match := _WHERE.fullmatch(turn.text):
        return await _where(turn, match["what"], is_phrase=bool(match["verb"]))
    if match := _OPEN.fullmatch(turn.text):
        return await _open(turn, match["what"])
    return None


async def look_up(turn: Turn, word: str, name: str) -> Answer:
    """Whether a thing of that kind and name exists. With no name, a list of them all."""
    kind, name = KIND_WORDS[word], name.strip("\"'`\u201c\u201d ")
    among = await things(turn, kind, turn.job.project)
    if not name:
        return _listing(word, [item for item in among if item.kind == word] or among)
    matches = find(name, among)
    if kind == "file" and not (matches.items and matches.how == "exact"):
        for project in (await turn.surroundings.projects()).values():
            if project.name != turn.job.project.name:
                among += await things(turn, kind, project)
        matches = find(name, among)
    if len(matches.items) != 1:
        return _none_or_several(turn, word, name, matches, "lookup")
    item = matches.items[0]
    found = f"a {item.kind} called {item.name}{_whereabouts(item)}"
    if matches.how == "fuzzy":
        text = f"I don't see a {word} called {name}, but you have {found}."
    else:
        text = f"Yes, you have {found}."
    return Answer(text, "lookup", _options(turn, [item]), (item,))


async def _where(turn: Turn, what: str, *, is_phrase: bool) -> Answer | None:
    word, name, matches = await _named(turn, what)
    # "Where is the input checked?" is a question about the code, not a name.
    is_a_name = bool(word) or not (is_phrase or " " in what)
    if not is_a_name and (not matches.items or matches.how == "fuzzy"):
        return None
    if len(matches.items) != 1:
        return _none_or_several(turn, word or "file or symbol", name, matches, "command")
    item = matches.items[0]
    text = f"The {item.kind} {item.name} is at {_place(item)}."
    return Answer(text, "command", _options(turn, [item]), (item,))


async def _open(turn: Turn, what: str) -> Answer | None:
    panel = re.sub(r"^(?:the|my) | (?:panel|tab|pane|view)$", "", what.lower())
    if panel in PANELS:
        return _opened(Result("panel", panel))
    projects = await turn.surroundings.projects()
    if (match := _ELSEWHERE.fullmatch(what)) and match["project"] in projects:
        what = match["what"]
        turn = replace(turn, job=replace(turn.job, project=projects[match["project"]]))
    at_line = _AT_LINE.fullmatch(what)
    word, name, matches = await _named(turn, at_line["path"] if at_line else what)
    if not word and not (matches.items and matches.how == "exact"):
        as_project = find(name, await things(turn, "project", turn.job.project))
        matches = as_project if as_project.items and as_project.how == "exact" else matches
    if " " in name and not word and (not matches.items or matches.how == "fuzzy"):
        return None  # "Open links in a new tab" asks for a change.
    if len(matches.items) != 1:
        return _none_or_several(turn, word or "file or symbol", name, matches, "command")
    item = matches.items[0]
    return _opened(replace(item, line=int(at_line["line"])) if at_line else item)


async def _named(turn: Turn, what: str) -> tuple[str, str, Matches]:
    """The kind of thing meant (if one is said), its name, and what fits."""
    words = re.sub(r"^(?:the|my|our) ", "", what, flags=re.I).split(" ")
    word = ""
    if len(words) > 1 and words[0].lower() in KIND_WORDS:
        word = words.pop(0).lower()
    elif 1 < len(words) < 5 and words[-1].lower() in KIND_WORDS:
        word = words.pop().lower()
    name = " ".join(words).strip("\"'`").removeprefix("@").removesuffix("()")
    among = await things(turn, KIND_WORDS.get(word, ""), turn.job.project)
    owner, _, member = name.rpartition(".")
    matches = find(name, among)
    if owner and not (matches.items and matches.how == "exact"):
        homes = {item.path for item in among if item.name == owner}
        members = [item for item in among if item.name == member and item.path in homes]
        matches = Matches(members, "exact") if members else matches
    return word, name, matches


def _opened(item: Result) -> Answer:
    what = _place(item) if item.path else f"the {item.kind} {item.name}"
    return Answer(f"Opened {what}.", "command", opened=item)


def _place(item: Result) -> str:
    return f"{item.path}:{item.line}" if item.line else item.path or item.name


def _whereabouts(item: Result) -> str:
    if item.kind == "project":
        return ""
    return f" at {_place(item)} (in {item.project})" if item.line else f" (in {item.project})"


def _none_or_several(turn: Turn, word: str, name: str, matches: Matches, layer: Layer) -> Answer:
    none = f"I don't see a {word} called {name}."
    if not matches.items:
        return Answer(none, layer)
    items = tuple(matches.items[:MOST_LISTED])
    lead = (
        f"{none} These are close:"
        if matches.how == "fuzzy"
        else f"{len(matches.items)} match {name}:"
    )
    labels = ", ".join(_label(turn, item) for item in items[:MOST_OPTIONS])
    more = ", and more" if len(items) > MOST_OPTIONS else ""
    title = f"Matches for {name}"
    return Answer(f"{lead} {labels}{more}.", layer, _options(turn, items), items, title)


def _listing(word: str, items: Sequence[Result]) -> Answer:
    plural = f"{word}es" if word.endswith("s") else f"{word}s"
    if not items:
        return Answer(f"There are no {plural} yet.", "lookup")
    names = [item.path if item.kind == "file" and item.path else item.name for item in items]
    more = ", and more" if len(names) > 2 * MOST_OPTIONS else ""
    count = f"{len(items)} {plural if len(items) > 1 else word}"
    text = f"You have {count}: {', '.join(names[: 2 * MOST_OPTIONS])}{more}."
    return Answer(text, "lookup", (), tuple(items[:MOST_LISTED]), plural.capitalize())


def _label(turn: Turn, item: Result) -> str:
    label = f"{item.name} ({_place(item)})" if item.line else _place(item)
    is_elsewhere = item.path and item.project != turn.job.project.name
    return f"{label} (in {item.project})" if is_elsewhere else label


def _options(turn: Turn, items: Sequence[Result]) -> tuple[Option, ...]:
    return tuple(Option(_label(turn, item), _opening(turn, item)) for item in items[:MOST_OPTIONS])


def _opening(turn: Turn, item: Result) -> str:
    """The message that opens it."""
    if not item.path:
        return f"open {item.kind} {item.name}"
    elsewhere = f" in project {item.project}" if item.project != turn.job.project.name else ""
    return f"open file {_place(item)}{elsewhere}"
