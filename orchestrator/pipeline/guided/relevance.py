"""What the words of a request point at, in the files that were loaded."""

import re
from collections import Counter
from collections.abc import Sequence

from orchestrator.index.symbols import Symbol
from orchestrator.index.words import STOP_WORDS, stem
from orchestrator.pipeline.guided import cues
from orchestrator.pipeline.guided.parts import Part, name_of
from orchestrator.pipeline.work import Work

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+(?:\.\d+)?")
# Words of the asking itself, which point at nothing in the code.
_ASKING = frozenset(map(stem, "add change fix make new return set get show update use".split()))  # noqa: SIM905
_EVERYDAY_NAMES = {
    **dict.fromkeys(("h1", "h2", "h3"), "heading headline title"),
    "title": "title tab",
    "a": "link",
    "img": "image picture logo",
    "p": "paragraph",
    "input": "input field box placeholder",
    "button": "button",
}
MOST_HINTS = 3
FILES_LOOKED_IN = 5


def terms_in(text: str) -> set[str]:
    words = (word.lower() for word in _WORD.findall(text))
    return {stem(word) for word in words if len(word) > 1 and word not in STOP_WORDS} - _ASKING


def is_named_in(message: str, name: str) -> bool:
    """Whether every word of the name is there, as those of `toPounds` are in "show pounds"."""
    terms = terms_in(name)
    return bool(terms) and terms <= terms_in(message)


def evident_part(
    message: str, path: str, lines: Sequence[str], parts: Sequence[Part]
) -> Part | None:
    """The only part with words of the request that no other has: one in its name, or several."""
    if cues.has_several_demands(message):
        return None
    wanted = terms_in(message) - terms_in(path)
    hits = {part: wanted & terms_in("\n".join(lines[part.start : part.end])) for part in parts}
    spread = Counter(term for terms in hits.values() for term in terms)
    own = {part: {term for term in terms if spread[term] == 1} for part, terms in hits.items()}
    match [part for part in parts if own[part]]:
        case [part] if len(own[part]) > 1 or own[part] & terms_in(name_of(part.label)):
            return part
    return None


def elements_meant(message: str, parts: Sequence[Part]) -> list[Part]:
    """Those that the request calls by their everyday name, class or id."""

    def names(part: Part) -> str:
        given = re.findall(r"\b(?:id|class)='([^']*)", part.label)
        return " ".join([_EVERYDAY_NAMES.get(name_of(part.label), ""), *given])

    return [part for part in parts if terms_in(names(part)) & terms_in(message)]


def ready_made(work: Work, path: str) -> list[str]:
    """How to call the functions that the request names, and that the file does not use yet."""
    files, text = work.index.files(), "\n".join(work.draft.lines(path))
    return [
        symbol.signature[symbol.signature.find(symbol.name) :]
        for other in work.index.imports_of(path)
        for symbol in (files[other].symbols if other in files else ())
        if symbol.kind == "function" and symbol.parent is None
        if is_named_in(work.message, symbol.name) and terms_in(symbol.name) - terms_in(text)
    ][:MOST_HINTS]


def related_functions(work: Work) -> list[Symbol]:
    """Top-level functions of the best-ranked files that share a word with the request."""
    files, wanted = work.index.files(), terms_in(work.message)
    return [
        symbol
        for ranked in work.index.rank(work.message, FILES_LOOKED_IN)
        for symbol in files[ranked.path].symbols
        if symbol.kind == "function" and symbol.parent is None and terms_in(symbol.name) & wanted
    ]
