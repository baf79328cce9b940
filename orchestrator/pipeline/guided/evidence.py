"""Where a change belongs, by the request's structure, the failing tests and the ranking."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from itertools import count

from orchestrator.core.findings import Finding
from orchestrator.index.clues import bounded
from orchestrator.index.excerpts import relevance
from orchestrator.index.grammars import suffix_of
from orchestrator.index.imports.references import JAVASCRIPT, PYTHON
from orchestrator.index.roles import Role, role_of
from orchestrator.index.symbols import ROUTINE_KINDS, Symbol
from orchestrator.index.words import count_terms
from orchestrator.pipeline.choice import FILE_LIMIT, SOURCE_ROLES, shortlist
from orchestrator.pipeline.context import Choice
from orchestrator.pipeline.guided.options import Option
from orchestrator.pipeline.guided.parts import Part, parts_of
from orchestrator.pipeline.guided.recent import with_recent_edits
from orchestrator.pipeline.history import carried_over, earlier_exchanges
from orchestrator.pipeline.work import Work
from orchestrator.runtime.suspects import suspect_lines

MOST_PARTS, MOST_OF_A_FILE = 5, 3
LONGEST_FAILURE = 500
# What evidence is worth, against the best match of words.
FRAME, SUSPECT, NAMED, MEMBER, ROUTINE = 1.5, 2.0, 0.7, 0.5, 0.1
CHOSEN, RANKED, LITERAL, SPOKEN_OF = 0.3, 0.4, 1.2, 0.9
ASIDE, NOT_RUN = 0.5, 0.3
CONTENDING = 0.4
"""The share of the best score below which a part is not worth its reading."""

_TRACE_LINE = re.compile(r'^[ \t]*(?:File "|at |Traceback ).*', re.M)
_IDENTIFIER = re.compile(r"(?<![\w$])(?!\d)[\w$]+")
_LITERAL = re.compile(r"""(?<!\w)["']([^"'\n]{3,40})["'](?!\w)|([^\w\s\0-\u22ff])""")
"""A quoted value, or a sign such as an icon or a piece of a frame."""
_CODE_NAME = re.compile(
    r"(?<![\w$])(?:\w+(?=\(|=[^=])|\w*(?:_|[a-z][A-Z])\w*|(?<=`)\w+(?=`))|(?<=\w\.)\w{4,}"
)


@dataclass(frozen=True, slots=True)
class Evidence:
    failures: Sequence[Finding]
    """Tests that fail now, and that the request is about."""
    frames: Sequence[tuple[str, int]]
    named: Sequence[Symbol]
    """The project's definitions that the request names."""
    new_names: Sequence[str]
    """Written as code, and found nowhere in the project."""
    query: str
    failure: str = ""
    """Of the first of `failures`, or of the request's example, if that runs and goes wrong."""
    suspects: Mapping[tuple[str, int], float] = field(default_factory=dict)
    """The lines that run when it fails, each with a suspicion of up to 1."""
    option: Option | None = None


def gather(work: Work, failures: Sequence[Finding]) -> Evidence:
    request = bounded(f"{carried_over(work)}\n{work.message}")
    prose, failure = _TRACE_LINE.sub("", request), "\n".join(f.message for f in failures[:3])
    as_code = list(dict.fromkeys(_CODE_NAME.findall(prose)))
    # A plain word may be a function's name by chance, but hardly a class's, with its capital.
    names = {*as_code, *(word for word in _IDENTIFIER.findall(prose) if not word.islower())}
    files = (work.index.files()[path] for path in work.paths() if role_of(path) is not Role.TEST)
    named = [s for file in files if names & file.defined for s in file.symbols if s.name in names]
    # One with a capital is more often the language's own, as KeyError and NaN are.
    small = [name for name in as_code if name.lstrip("_")[:1].islower()][:20]
    unknown = [name for name in small if not work.index.files_with_word(name)]
    frames = [*work.index.frames(request), *work.index.frames(failure)]
    earlier = earlier_exchanges(work)[-1:]
    return Evidence(
        failures,
        [(path, line) for path, line in frames if role_of(path) is not Role.TEST],
        [symbol for symbol in named if symbol.kind not in ("field", "id", "selector", "variable")],
        unknown,
        "\n".join([prose.strip(), failure, *earlier]).lstrip(),
        failures[0].message[:LONGEST_FAILURE] if failures else "",
        with_recent_edits(work, suspect_lines(work.session)) if failures else {},
    )


def likeliest_parts(work: Work, evidence: Evidence, choice: Choice) -> list[Part]:
    """Best first. Each file that was chosen has one, if it can be shown at all."""
    ranked = [path for path in shortlist(work, evidence.failure) if _is_source(path)]
    suspects = sorted(evidence.suspects, key=lambda line: -evidence.suspects[line])
    have_run = dict.fromkeys(path for path, _ in suspects if _is_source(path))
    ranked = list(dict.fromkeys([*(p for p in ranked if p in have_run), *have_run, *ranked]))
    pointed = [*(path for path, _ in evidence.frames[:2]), *(s.module for s in evidence.named[:3])]
    more = () if choice.chosen_by == "user" else (*pointed, *ranked)
    paths = [*choice.files, *more]
    readable = [path for path in dict.fromkeys(paths) if work.context.can_show(path)]
    parts = [
        part
        for path in readable[: max(FILE_LIMIT, len(choice.files))]
        for part in parts_of(work.draft, path)
        if len(part.text) < work.context.largest_observation * 4
        if not (evidence.failures and role_of(path) is Role.TEST)
    ]
    names = [part.symbol.full_name if part.symbol else "" for part in parts]
    words = relevance([f"{part.remarks}\n{part.text}" for part in parts], names, evidence.query)
    best, scores = max(words, default=0) or 1, {}
    literals, asked = _literal_shares(parts, work.message), count_terms(evidence.query).keys()
    for part, match, share in zip(parts, words, literals, strict=True):
        place = ranked.index(part.path) + 1 if part.path in ranked else len(ranked) + 1
        score = _score(part, match / best, evidence, asked) + RANKED / place
        score += CHOSEN * (part.path in choice.files) + LITERAL * share
        scores[part] = score * _weight(part, evidence, choice)
    parts.sort(key=lambda part: -scores[part])
    firsts = [next((p for p in parts if p.path == path), None) for path in choice.files]
    # A failing test judges each try, so that weaker guesses cost little.
    least = 0 if evidence.failure else CONTENDING * max(scores.values(), default=0)
    contenders = _spread([part for part in parts if scores[part] >= least])
    kept = dict.fromkeys([*filter(None, firsts), *contenders])
    return sorted(list(kept)[: max(MOST_PARTS, len(firsts))], key=lambda part: -scores[part])


def _literal_shares(parts: Sequence[Part], request: str) -> list[float]:
    """Each part's share of the request's literals, against the best. Rare ones count more."""
    found = _LITERAL.findall(bounded(request))
    forms = {(f'"{text}"', f"'{text}'") if text else (sign,) for text, sign in found}
    texts, shares = [part.text for part in parts], [0.0] * len(parts)
    for each in sorted(forms):
        holders = [at for at, text in enumerate(texts) if any(form in text for form in each)]
        for at in holders:
            shares[at] += 1 / len(holders) ** 0.5
    most = max([1.0, *shares])
    return [share / most for share in shares]


def _spread(parts: Sequence[Part]) -> list[Part]:
    """A file that only shares the request's words must leave room for the others."""
    counts: defaultdict[str, Iterator[int]] = defaultdict(count)
    ahead = {part: next(counts[part.path]) for part in parts}
    return sorted(parts, key=lambda part: ahead[part] >= MOST_OF_A_FILE)


def _score(part: Part, words: float, evidence: Evidence, asked: Set[str]) -> float:
    symbol, score = part.symbol, words + SUSPECT * suspicion_of(part, evidence) ** 2
    for depth, (path, line) in enumerate(dict.fromkeys(evidence.frames), 1):
        score += FRAME / depth**2 * (path == part.path and part.holds(line))
    if symbol:
        score += NAMED * (symbol in evidence.named) * (1 if part.is_whole else words / 2)
        score += MEMBER * any(symbol.parent == s.full_name and s.is_type for s in evidence.named)
        score += ROUTINE * (symbol.kind in ROUTINE_KINDS)
        is_pointed_at = evidence.named or evidence.failures or evidence.frames
        if symbol.kind in ROUTINE_KINDS and not is_pointed_at:
            # A name that is a plain word is not written as code, but may still be meant.
            own = count_terms(symbol.name).keys()
            score += SPOKEN_OF * (bool(own) and own <= asked)
    return score


def suspicion_of(part: Part, evidence: Evidence) -> float:
    return max(evidence.suspects.get((part.path, row + 1), 0) for row in part.rows)


def _is_source(path: str) -> bool:
    return role_of(path) in SOURCE_ROLES and bool(suffix_of(path))


def _weight(part: Part, evidence: Evidence, choice: Choice) -> float:
    """Documents, tests, styles, types and imports have a request's words, but are seldom meant."""
    if evidence.suspects and not suspicion_of(part, evidence):
        return NOT_RUN if part.symbol and part.symbol.kind in ROUTINE_KINDS else ASIDE
    if role_of(part.path) is Role.STYLE and Role.STYLE not in map(role_of, choice.files):
        return ASIDE
    if part.symbol and part.symbol.kind == "interface" and part.symbol not in evidence.named:
        return ASIDE
    is_loose = part.symbol is None and part.path.endswith(PYTHON + JAVASCRIPT)
    return 1 if _is_source(part.path) and not is_loose else ASIDE
