"""What the words of a request point at, in the files that were loaded."""

import re
from collections import Counter
from collections.abc import Sequence

from orchestrator.index.definitions.languages import symbols_in
from orchestrator.index.grammars import language_of, parse
from orchestrator.index.imports.references import JAVASCRIPT, PYTHON
from orchestrator.index.symbols import Symbol
from orchestrator.index.words import STOP_WORDS, parts_in, stem
from orchestrator.pipeline.guided import cues
from orchestrator.pipeline.guided.parts import Part, name_of, selector_of
from orchestrator.pipeline.work import Work

_DRAWS = re.compile(r"innerHTML|innerText|textContent|createElement|</\w|/>")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_ARITHMETIC = re.compile(
    r"^(?:[^?]*\? )?(?:Math\.\w+|len|sum|round)\("
    r"|^[^\"'`{]* [-*/] [^\"'`{]*$|(?:\.length|, 0\)|^\d+);?$"
)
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
_MARKUP = {"list": "li", "table": "tr", "form": "form", "button": "button", "link": "a"}
_ROWS = dict.fromkeys(("sort", "order", "reverse"), "(?:li|tr)")
MOST_HINTS = 3
FILES_LOOKED_IN = 5


def terms_in(text: str) -> set[str]:
    words = (word.lower() for word in (*parts_in(text), *_NUMBER.findall(text)))
    return {stem(word) for word in words if len(word) > 1 and word not in STOP_WORDS} - _ASKING


def draws(code: str) -> bool:
    return bool(_DRAWS.search(code))


def has_markup_meant(message: str, code: str) -> bool:
    """Whether it writes a tag that the request calls by its everyday name."""
    tags = (tag for word, tag in (_MARKUP | _ROWS).items() if stem(word) in terms_in(message))
    return any(re.search(rf"""(?:<|createElement\(["']){tag}\b""", code) for tag in tags)


def is_named_in(message: str, name: str) -> bool:
    """Whether every word of the name is there, as those of `toPounds` are in "show pounds"."""
    terms = terms_in(name)
    return bool(terms) and terms <= terms_in(message)


def evident_part(
    message: str, path: str, lines: Sequence[str], parts: Sequence[Part]
) -> Part | None:
    """The only part with words of the request that no other has: one in its name, or several."""
    texts = {part: "\n".join(lines[part.start : part.end]) for part in parts}
    drawing = [part for part in parts if draws(texts[part])]
    if len(drawing) == 1 and cues.shows_something(message):
        return drawing[0]
    wanted = terms_in(message) - terms_in(path)
    hits = {part: wanted & terms_in(texts[part]) for part in parts}
    spread = Counter(term for terms in hits.values() for term in terms)
    own = {part: {term for term in terms if spread[term] == 1} for part, terms in hits.items()}
    match [part for part in parts if own[part]]:
        case [part] if len(own[part]) > 1 or own[part] & terms_in(name_of(part.label)):
            return part
    return None


def evident_rule(message: str, rules: Sequence[Part]) -> Part | None:
    """The only rule whose selector the request has, unless it speaks of another element too."""
    named = [
        rule
        for rule in rules
        if is_named_in(message, selector_of(rule.label)) and not rule.is_container
    ]
    if len(named) != 1 or not cues.is_about_one_kind_of_element(message):
        return None
    elements = terms_in(" ".join([*_EVERYDAY_NAMES.values(), *_MARKUP, "item label"]))
    return (
        None if elements & terms_in(message) - terms_in(selector_of(named[0].label)) else named[0]
    )


def elements_meant(message: str, parts: Sequence[Part]) -> list[Part]:
    """Those that the request calls by their everyday name, class or id."""

    def names(part: Part) -> str:
        given = re.findall(r"\b(?:id|class)='([^']*)", part.label)
        return " ".join([_EVERYDAY_NAMES.get(name_of(part.label), ""), *given])

    meant = [part for part in parts if terms_in(names(part)) & terms_in(message)]
    if kind := cues.title_meant(message):
        return [p for p in meant if (name_of(p.label) == "title") == (kind == "tab")] or meant
    return meant


def ready_made(work: Work, path: str) -> list[str]:
    """How to call the functions that the request names, and that the file does not use yet."""
    files, text = work.index.files(), "\n".join(work.draft.lines(path))
    imported = (
        s for other in work.index.imports_of(path) if other in files for s in files[other].symbols
    )
    return [
        f"`{symbol.signature[symbol.signature.find(symbol.name) :]}`"
        + (", which returns a number" if _returns_a_number(work, symbol) else "")
        for symbol in (*added_functions(work), *imported)
        if symbol.kind == "function" and symbol.parent is None
        if is_named_in(work.message, symbol.name)
        if terms_in(symbol.name) - terms_in(text) or symbol.module in work.draft.changes
    ][:MOST_HINTS]


def _returns_a_number(work: Work, function: Symbol) -> bool:
    """A model takes `oldest(people)` for a person, and asks the result for its age."""
    body = work.draft.lines(function.module)[function.line - 1 : function.end_line]
    results = [line.partition("return ")[2] for line in body if "return " in line]
    return bool(results) and all(_ARITHMETIC.search(result) for result in results)


def added_functions(work: Work) -> list[Symbol]:
    """The top-level functions that the draft has, and the index does not know yet."""
    added = []
    for path, change in work.draft.changes.items():
        source, language = change.after or b"", language_of(path)
        if language and path.endswith(PYTHON + JAVASCRIPT) and (syntax := parse(path, source)):
            known = work.index.files().get(path)
            symbols = symbols_in(path, language, source, syntax)
            added += [s for s in symbols if not known or s.name not in known.defined]
    return [symbol for symbol in added if symbol.kind == "function" and symbol.parent is None]


def related_functions(work: Work) -> list[Symbol]:
    """Top-level functions of the best-ranked files that share a word with the request."""
    files, wanted = work.index.files(), terms_in(work.message)
    return [
        symbol
        for ranked in work.index.rank(work.message, FILES_LOOKED_IN)
        for symbol in files[ranked.path].symbols
        if symbol.kind == "function" and symbol.parent is None and terms_in(symbol.name) & wanted
    ]
