"""How well each file's words fit a request: BM25 in four fields, then the best passage."""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Mapping

from orchestrator.index.contents import Contents
from orchestrator.index.indexed_file import IndexedFile

# BM25's k1 and b.
SATURATION = 1.5
LENGTH_EFFECT = 0.5
# Against a word in the text.
SYMBOL_WEIGHT = 0.4
NAME_WEIGHT = 1.0
FOLDER_WEIGHT = 0.5
PASSAGE_WEIGHT = 0.5

PASSAGE_CHARS = 1500
_PASSAGE_FILES = 20
_TEXT_TERMS = 50


def text_scores(
    contents: Contents, terms: Mapping[str, float], priors: Mapping[str, float]
) -> dict[str, float]:
    """A score for every file, with its prior applied. The best is 1."""
    scores = dict.fromkeys(contents.files, 0.0)
    known = {
        term: weight * _rarity(contents.holders[term], len(scores))
        for term, weight in terms.items()
        if term in contents.holders
    }
    # A long report is slow to match in full, and its weakest words add only noise.
    worths = {term: known[term] for term in heapq.nlargest(_TEXT_TERMS, known, known.__getitem__)}

    def by_length(file: IndexedFile) -> float:
        return SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * file.length / contents.mean_length)

    def add_field(
        weight: float,
        wanted: Mapping[str, float],
        field: Callable[[IndexedFile], Mapping[str, int]],
        damping: Callable[[IndexedFile], float],
    ) -> None:
        postings = defaultdict(list)
        for path, file in contents.files.items():
            counts = field(file)
            if counts and (found := counts.keys() & wanted.keys()):
                damp = damping(file)
                for term in found:
                    postings[term].append((path, counts[term] / (counts[term] + damp)))
        for term, posting in sorted(postings.items()):
            worth = weight * terms[term] * _rarity(len(posting), len(scores))
            for path, strength in posting:
                scores[path] += worth * strength

    add_field(1, worths, lambda file: file.words, by_length)
    add_field(SYMBOL_WEIGHT, worths, lambda file: file.names, by_length)
    add_field(NAME_WEIGHT, terms, lambda f: f.name_terms, lambda f: len(f.name_terms) ** 0.5 / 2)
    add_field(FOLDER_WEIGHT, terms, lambda file: file.folder_terms, lambda _: 1)
    for path in heapq.nlargest(_PASSAGE_FILES, scores, key=lambda p: scores[p] * priors[p]):
        scores[path] += PASSAGE_WEIGHT * _best_passage(contents, path, worths)
    best = max((score * priors[path] for path, score in scores.items()), default=0) or 1
    return {path: score * priors[path] / best for path, score in scores.items()}


def _rarity(holders: int, files: int) -> float:
    return math.log(1 + (files - holders + 0.5) / (holders + 0.5))


def _best_passage(contents: Contents, path: str, worths: Mapping[str, float]) -> float:
    """A change is made in one place, so terms that stand together count for more."""
    present = sorted(worths.keys() & contents.files[path].words.keys())
    # Finding a stem as a substring is far quicker than stemming. "queri" stands for "query".
    stems = [(term.removesuffix("i") if len(term) > 3 else term, worths[term]) for term in present]
    text = contents.text(path).lower().replace("_", "") if stems else ""
    passages = (text[start : start + PASSAGE_CHARS] for start in range(0, len(text), PASSAGE_CHARS))
    totals = (sum([worth for stem, worth in stems if stem in passage]) for passage in passages)
    return max(totals, default=0)
