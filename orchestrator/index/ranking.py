"""Ranks files for a request, with no model."""

import heapq
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from orchestrator.index.clues import Clues, read_clues
from orchestrator.index.contents import Contents
from orchestrator.index.indexed_file import IndexedFile
from orchestrator.index.roles import Role, role_of
from orchestrator.index.words import WORD, whole_term

# BM25's two constants, for the words of a file.
SATURATION = 1.2
LENGTH_EFFECT = 0.5
# Other fields, against a word in the text.
SYMBOL_WEIGHT = 0.5
NAME_WEIGHT = 1.0
FOLDER_WEIGHT = 0.5
# Other evidence, against the best text score.
DEFINITION_BONUS = 0.1
MODULE_BONUS = 0.2
FILE_BONUS = 0.5
FRAME_BONUS = 0.3
PHRASE_BONUS = 0.3
NEIGHBOUR_BONUS = 0.1
# A role's prior, and the one when a request asks for that role.
PRIORS = {
    Role.CODE: (1.0, 1.0),
    Role.MARKUP: (0.7, 1.1),
    Role.STYLE: (0.6, 1.1),
    Role.SETTINGS: (0.5, 0.9),
    Role.TEST: (0.4, 0.9),
    Role.DOCUMENT: (0.4, 1.0),
    Role.TRANSLATION: (0.3, 0.8),
    Role.GENERATED: (0.2, 0.2),
}
_LEADERS = 5
_MAX_PHRASES = 8
_PHRASE_CANDIDATES = 10
_TRANSLATION_KEY = re.compile(r"([\w.-]+)[\"']?\s*[:=]\s*[\"']?$")

Evidence = Iterator[tuple[list[str], float, str]]
"""Files, the bonus that they share, and the reason for it."""


@dataclass(frozen=True, slots=True)
class Ranked:
    path: str
    score: float
    """Comparable within one ranking only."""
    reasons: tuple[str, ...]


def rank(contents: Contents, request: str, limit: int) -> list[Ranked]:
    """Best first, without the files that nothing points to."""
    clues = read_clues(request)
    priors = {path: _prior(path, clues) for path in contents.files}
    scores = _text_scores(contents, clues)
    best = max((score * priors[path] for path, score in scores.items()), default=0) or 1
    scores = {path: scores.get(path, 0) * prior / best for path, prior in priors.items()}
    reasons: dict[str, list[str]] = defaultdict(list)

    def credit(evidence: Evidence) -> None:
        for paths, bonus, reason in evidence:
            for path in paths:
                scores[path] += priors[path] * bonus / len(paths)
                reasons[path].append(reason)

    credit(_definitions(contents, clues))
    credit(_locations(contents, clues))
    credit(_frames(contents, clues))
    credit(_phrases(contents, clues, scores))
    credit(_neighbours(contents, dict(scores)))
    top = heapq.nsmallest(limit, scores, key=lambda p: (-scores[p], -priors[p], p.count("/"), p))
    return [
        Ranked(path, round(scores[path], 4), _explain(contents.files[path], clues, reasons[path]))
        for path in top
        if scores[path]
    ]


def _prior(path: str, clues: Clues) -> float:
    role = role_of(path)
    return PRIORS[role][role in clues.roles]


def _text_scores(contents: Contents, clues: Clues) -> dict[str, float]:
    """BM25 in each of four fields, added up."""
    files = contents.files.values()
    mean = contents.mean_length

    def words_damping(file: IndexedFile) -> float:
        return SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * file.length / mean)

    scores: dict[str, float] = defaultdict(float)

    def add(
        weight: float,
        field: Callable[[IndexedFile], Mapping[str, int]],
        damping: Callable[[IndexedFile], float],
    ) -> None:
        postings = defaultdict(list)
        for file in files:
            counts = field(file)
            if found := counts.keys() & clues.terms.keys():
                damp = damping(file)
                for term in found:
                    postings[term].append((file.path, counts[term] / (counts[term] + damp)))
        for term, posting in sorted(postings.items()):
            rarity = math.log(1 + (len(files) - len(posting) + 0.5) / (len(posting) + 0.5))
            worth = weight * clues.terms[term] * rarity
            for path, strength in posting:
                scores[path] += worth * strength

    add(1, lambda file: file.words, words_damping)
    add(SYMBOL_WEIGHT, lambda file: file.names, words_damping)
    add(NAME_WEIGHT, lambda file: file.name_terms, lambda file: len(file.name_terms) ** 0.5 / 2)
    add(FOLDER_WEIGHT, lambda file: file.folder_terms, lambda _: 1)
    return scores


def _definitions(contents: Contents, clues: Clues) -> Evidence:
    definers = defaultdict(list)
    names = set(clues.names)
    for path, file in contents.files.items():
        for name in names & file.defined:
            definers[name].append(path)
    for name, paths in sorted(definers.items()):
        yield paths, DEFINITION_BONUS * clues.names[name], f"defines {name}"


def _locations(contents: Contents, clues: Clues) -> Evidence:
    seen = set()
    for location in clues.locations:
        files = contents.closest_paths(location)
        paths = files or contents.module_paths(location)
        if tuple(paths) not in seen:
            seen.add(tuple(paths))
            yield paths, FILE_BONUS if files else MODULE_BONUS, f"named as {location}"


def _frames(contents: Contents, clues: Clues) -> Evidence:
    in_project = dict.fromkeys(tuple(contents.closest_paths(frame)) for frame in clues.frames)
    for depth, paths in enumerate(filter(None, in_project), 1):
        yield list(paths), FRAME_BONUS / depth, "in the stack trace"


def _phrases(contents: Contents, clues: Clues, scores: Mapping[str, float]) -> Evidence:
    for phrase in clues.phrases[:_MAX_PHRASES]:
        holders = _holders(contents, phrase, scores)
        users = [path for path in holders if role_of(path) is not Role.TRANSLATION]
        yield users, PHRASE_BONUS, f'contains "{phrase}"'
        for path in [path for path in holders if path not in users][:1]:
            yield [path], PHRASE_BONUS, f'contains "{phrase}"'
            # The code that shows a translated text knows it only by its key.
            if key := _TRANSLATION_KEY.search(holders[path]):
                callers = _holders(contents, key[1], scores).keys() - holders.keys()
                yield sorted(callers), PHRASE_BONUS, f'shows "{phrase}"'


def _holders(contents: Contents, phrase: str, scores: Mapping[str, float]) -> dict[str, str]:
    """The likeliest files that contain a phrase, each with the text just before it."""
    terms = set(map(whole_term, WORD.findall(phrase)))
    possible = [path for path, file in contents.files.items() if terms <= file.words.keys()]
    holders = {}
    for path in heapq.nlargest(_PHRASE_CANDIDATES, possible, key=scores.__getitem__):
        text = contents.text(path).lower()
        if (start := text.find(phrase.lower())) >= 0:
            holders[path] = text[max(0, start - 80) : start]
    return holders


def _neighbours(contents: Contents, scores: Mapping[str, float]) -> Evidence:
    for leader in heapq.nlargest(_LEADERS, scores, key=scores.__getitem__):
        for path in contents.imports_of(leader) if scores[leader] else ():
            yield [path], NEIGHBOUR_BONUS * min(scores[leader], scores[path]), f"used by {leader}"


def _explain(file: IndexedFile, clues: Clues, reasons: list[str]) -> tuple[str, ...]:
    fields = {"path": file.name_terms, "symbols": file.names, "words": file.words}
    matched = [name for name, terms in fields.items() if terms.keys() & clues.terms.keys()]
    return (*(f"matching {name}" for name in matched), *reasons)
