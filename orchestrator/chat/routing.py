"""Layer 3: what a message that no local layer understood is about.

A small model sorts poorly, and slowly, so it is asked only when the wording and the index leave
that open.
"""

import asyncio
import re
from typing import Literal, get_args

from orchestrator.chat.memory import Note
from orchestrator.index.project_index import ProjectIndex
from orchestrator.index.words import STOP_WORDS, WORD, stem
from orchestrator.pipeline import prompts
from orchestrator.pipeline.calls import one_of, record_of
from orchestrator.pipeline.work import Work

Route = Literal["edit", "project", "exists", "last", "earlier", "general", "live"]
ROUTES: tuple[Route, ...] = get_args(Route)

_THING = r"(?:(?:file|project|function|method|class|version|run)s?|[\w-]+\.[a-z]{1,4})\b"
_CUES: dict[Route, str] = {
    "earlier": (
        r"\b(?:you|i|we)\b.*\b(?:before that|earlier|previously|at the (?:start|beginning)|ago)\b"
        r"|\b(?:my|your|our) (?:very )?first (?:request|message|question|answer|reply)"
    ),
    "last": (
        r"\b(?:did|have) (?:you|i) (?:just )?(?:say|said|ask|open|show|list|mean)\w*"
        r"|\byou (?:just )?(?:said|showed|opened|listed|mentioned)|\brepeat (?:that|it|yourself)"
        r"|\b(?:my|your|the) last (?:message|answer|reply|error)|\bis (?:currently )?open\b"
        r"|\bthat list\b|\bof (?:those|them)\b|\bwas there an error|\bwhat went wrong"
        r"|\b(?:it|that) fail\b"
    ),
    "exists": (
        rf"{_THING}.*\bexists?\b|{_THING} (?:called|named)\b|\bone of my {_THING}"
        r"|\b(?:is there|have (?:we|i) got|do (?:i|we) (?:still )?have)"
        rf" (?:an?|any|the) (?:\w+ )?{_THING}|\b(?:what|which) (?:projects|versions|runs)\b"
    ),
    "project": r"\b(?:this|the|my|our) (?:app|project|code\w*|page|site)\b|\bhere\W*$",
}
_IN_THE_LIST = re.compile(r"\b(?:in|on) the list\W*$", re.I)
_OF_THINGS_IN_GENERAL = re.compile(r"\bwhat(?:'s| is| are) an? |\bdifference between\b", re.I)
_CODE_NAME = re.compile(r"[a-z][A-Z]|_")


async def route(work: Work, bundle: list[Note]) -> Route | None:
    """None if the model's answer is unusable."""
    message = work.message
    if _IN_THE_LIST.search(message) and any(label.startswith("Last list") for label, _ in bundle):
        return "last"
    for kind, cue in _CUES.items():
        if re.search(cue, message, re.I):
            return kind
    if await asyncio.to_thread(_speaks_of_the_project, work.index, message):
        return "project"
    messages = [prompts.system("route"), prompts.user("message", bundle=bundle, message=message)]
    answer = await work.calls.choose("route", messages, record_of(kind=one_of(ROUTES)), 32)
    return next((kind for kind in ROUTES if kind == answer.get("kind")), None)


def _speaks_of_the_project(index: ProjectIndex, message: str) -> bool:
    """It names a file or a symbol, or half its words are in the files that fit it best."""
    files = [index.files()[ranked.path] for ranked in index.rank(message, 3)]
    words = [word for word in WORD.findall(message) if word.lower() not in STOP_WORDS]
    names = {word for word in words if _CODE_NAME.search(word)}
    mentions = index.mentioned(message)
    if mentions.found or any(names & file.defined for file in files):
        return True
    if mentions.missing:
        return False
    known = sum(any(stem(word) in file.words for file in files) for word in words)
    return 0 < len(words) <= 2 * known and not _OF_THINGS_IN_GENERAL.search(message)
