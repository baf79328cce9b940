"""Text as search terms, so that `formatPrices`, `format_price` and "price format" meet."""

import re
import threading
from collections import Counter
from functools import cache, lru_cache
from itertools import pairwise
from sys import intern

from Stemmer import Stemmer

WORD = re.compile(r"[^\W\d]\w+")
_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+")
_PUNCTUATION = re.sub(rb"[^\w\x80-\xff]", b" ", bytes(range(256)))
_LONGEST_WORD = 60
_BRITISH = re.compile(r"our(?<=\w{6})(?=s?$|ed|ing|ite|ful)|is(?<=\w{6})(?=e[dsr]?$|ing$|ation)")
_SAME = {"grey": "gray", "centre": "center", "centred": "center", "dialogue": "dialog"}
_stemming = threading.Lock()

STOP_WORDS = frozenset(
    """a about after all also am an and any are as at be because been before being but by can could
    did do does doesn don for from had has have here how if in instead into is isn it its just like
    may me more much must my no not now of on only or our out please shall should so some such than
    that the their them then there these they this those to too up us very was we were what when
    where which while who why will with would you your""".split()  # noqa: SIM905
)


@cache
def _stemmer() -> Stemmer:
    return Stemmer("english", 0)


def _american(british: re.Match[str]) -> str:
    return "or" if british[0] == "our" else "iz"


@lru_cache(maxsize=2**17)
def stem(word: str) -> str:
    word = word.lower()
    word = _SAME.get(word) or _BRITISH.sub(_american, word)
    with _stemming:
        return intern(_stemmer().stemWord(word))


def whole_term(identifier: str) -> str:
    """The one term that stands for all of an identifier."""
    return stem(identifier.replace("_", "")[:_LONGEST_WORD])


def parts_in(text: str) -> list[str]:
    """Its words, with each identifier taken apart."""
    return _PART.findall(text)


def terms_of(identifier: str) -> tuple[str, ...]:
    """The whole of an identifier, its parts, and each two neighbouring parts."""
    parts = parts_in(identifier) if len(identifier) <= _LONGEST_WORD else []
    if len(parts) == 1 and parts[0] == identifier:
        return (stem(identifier),)
    pieces = [part for part in parts if len(part) > 1] + [a + b for a, b in pairwise(parts)]
    return tuple({whole_term(identifier), *map(stem, pieces)})


@lru_cache(maxsize=2**17)
def _terms_in(piece: bytes) -> tuple[str, ...]:
    return tuple(term for word in WORD.findall(piece.decode()) for term in terms_of(word))


def count_terms(text: str) -> dict[str, int]:
    counts: dict[str, int] = {}
    # Splitting at ASCII punctuation first is several times quicker than a regex over it all.
    for piece, count in Counter(text.encode().translate(_PUNCTUATION).split()).items():
        for term in _terms_in(piece):
            counts[term] = counts.get(term, 0) + count
    return counts
