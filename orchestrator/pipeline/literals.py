"""The texts and numbers that a request gives, and whether code keeps to them."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate

from orchestrator.index.clues import bounded

MOST_QUOTES, LONGEST_CALL = 8, 400
# A string in brackets is an argument or an item, so the first branches pass over those.
_QUOTE = re.compile(r'\w\([^()\n]*\)|\[[^\n\[\]]*\]|["“]([^"“”\n]{1,60})["”]')
_LITERAL = re.compile(r"""(["'`])(.*?)\1|\b(\d+)""", re.S)
_CALL = re.compile(r"(?<![\w.])((?:\w+\.){0,5}(\w+))\(")
_VARIABLE = re.compile(
    r"(?<![\w.])(?!(?:None|True|False|null|true|false|undefined|new|NaN)\b)[^\W\d]\w*\b(?!\s*[(=:.])"
)
_PROMPTED = re.compile(r"^[ \t]*>>> (?!import |from )(.*\S)", re.M)
_KEYWORD = re.compile(r"""\b(\w+)=(True|False|None|\d+(?:\.\d+)?|"[^"\n]*"|'[^'\n]*')""")
_WORD = re.compile(r"[^\W_]+")


def quotes_in(request: str) -> list[str]:
    found = (quote for quote in _QUOTE.findall(bounded(request)) if quote.strip())
    return list(dict.fromkeys(found))[:MOST_QUOTES]


def texts_in(code: str) -> list[str]:
    return [match[2] for match in _LITERAL.finditer(code) if match[2]]


def within_brackets(text: str) -> str:
    """Up to the bracket that closes one which was open before it."""
    plain = _LITERAL.sub(lambda match: " " * len(match[0]), text)
    depths = accumulate((each == "(") - (each == ")") for each in plain)
    return text[: next((at for at, depth in enumerate(depths) if depth < 0), len(text))]


def calls_in(request: str, names: Collection[str] | None = None) -> Iterator[tuple[str, str]]:
    """The callee and the arguments of each call that needs no variable: of those names, or any."""
    request = bounded(request)
    for call in (call for call in _CALL.finditer(request) if names is None or call[2] in names):
        given = within_brackets(request[call.end() : call.end() + LONGEST_CALL])
        if given.strip() and not _VARIABLE.search(_LITERAL.sub("", given)):
            yield call[1], given


def prompted_in(request: str) -> list[str]:
    """What is typed at Python's prompt, if that is one expression with a value to look at."""
    typed = _PROMPTED.findall(bounded(request))
    return typed if len(typed) == 1 and not typed[0].startswith("print(") else []


def with_keywords(call: str, request: str, names: Collection[str]) -> str:
    """With each of those that the request gives a value, as `name=value`, and the call lacks."""
    for name, value in dict(_KEYWORD.findall(bounded(request))).items():
        if name in names and name not in call and call.endswith(")"):
            call = f"{call[:-1]}{'' if call.endswith('()') else ', '}{name}={value})"
    return call


def is_from(code: str, text: str) -> bool:
    """Whether the words and numbers in the code's literals are all in the text."""
    literals = " ".join(f"{match[2] or ''} {match[3] or ''}" for match in _LITERAL.finditer(code))
    return _words(literals) <= _words(text)


def asserts_from(statements: Sequence[str], text: str) -> bool:
    """Whether a check's example is all from the text. Valid calls after it may be made up."""
    first = next((at for at, each in enumerate(statements) if "assert" in each), len(statements))
    claims = (each for each in statements[first:] if "assert" in each)
    return is_from("\n".join([*statements[:first], *claims]), text)


def _words(text: str) -> set[str]:
    return set(_WORD.findall(re.sub(r"\\[nrt]", " ", text).lower()))
