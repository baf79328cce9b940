"""What a small model is shown for one step: the part, and the signatures that bear on it."""

import re
from collections.abc import Iterator, Sequence

from orchestrator.core.records import Message
from orchestrator.index.excerpts import relevance
from orchestrator.index.symbols import Symbol
from orchestrator.pipeline import prompts
from orchestrator.pipeline.context import lines_within
from orchestrator.pipeline.guided.evidence import Evidence
from orchestrator.pipeline.guided.parts import Part
from orchestrator.pipeline.guided.slips import added_lines, members_set
from orchestrator.pipeline.history import earlier_exchanges
from orchestrator.pipeline.work import Work

SIGNATURE_TOKENS, DONE_TOKENS, MOST_MEMBERS = 120, 250, 16
_WORD = re.compile(r"[\w$]+")


def view(work: Work, evidence: Evidence, parts: Sequence[Part], task: str) -> list[Message]:
    work.note_shown({part.path: False for part in parts})
    question = prompts.user(
        "step",
        rules=work.context.rules(),
        signatures=[*_signatures(work, evidence, parts), *_state(work, parts)],
        done=_done_so_far(work, parts),
        parts=parts,
        earlier=earlier_exchanges(work),
        request=work.message,
        failure=evidence.failure,
        task=task,
    )
    return [prompts.system("system"), question]


def _signatures(work: Work, evidence: Evidence, parts: Sequence[Part]) -> list[str]:
    """Those that the parts use, and those within their reach that have the request's words."""
    homes = [home for part in parts for home in (part.path, *work.index.imports_of(part.path))]
    reach = [s for home in dict.fromkeys(homes) for s in work.draft.symbols(home)]
    shown = {part.symbol for part in parts}
    used = {word for part in parts for word in _WORD.findall(part.text)}
    # A type that is used leads to the types of its fields.
    fields = (s for s in reach if s.kind == "property" and s.parent in used)
    used |= {word for s in fields for word in _WORD.findall(s.signature) if word[0].isupper()}
    own = {part.path for part in parts}
    reach = [s for s in reach if s.module in own or not _is_private_type(s)]
    owners = {None, *(part.symbol.parent for part in parts if part.symbol)}
    symbols = [s for s in (*evidence.named, *reach) if s not in shown and s.parent in owners]
    symbols = [s for s in dict.fromkeys(symbols) if s.kind not in ("selector", "id", "variable")]
    names = [symbol.name for symbol in symbols]
    scores = relevance(names, names, evidence.query)
    worth = {
        s: 2 * (s in evidence.named) + (s.name in used) + bool(w and not s.is_type)
        for s, w in zip(symbols, scores, strict=True)
    }
    best = sorted((s for s in symbols if worth[s]), key=lambda symbol: -worth[symbol])
    return lines_within((_signature(symbol, reach) for symbol in best), SIGNATURE_TOKENS)


def _is_private_type(symbol: Symbol) -> bool:
    return symbol.kind in ("interface", "type") and symbol.signature.startswith(
        ("interface", "type")
    )


def _state(work: Work, parts: Sequence[Part]) -> Iterator[str]:
    """What a method's object holds, which its constructor and its other methods set."""
    for path, owner in dict.fromkeys((p.path, p.symbol and p.symbol.parent) for p in parts):
        lines = work.draft.lines(path)
        spans = (s for s in work.draft.symbols(path) if owner and owner in (s.full_name, s.parent))
        text = "\n".join(line for s in spans for line in lines[s.line - 1 : s.end_line])
        if members := members_set(text)[:MOST_MEMBERS]:
            yield f"{owner} has: {', '.join(members)}"


def _signature(symbol: Symbol, reach: Sequence[Symbol]) -> str:
    fields = [s.name for s in reach if s.parent == symbol.full_name and s.kind == "property"]
    return symbol.signature + (f" {{ {', '.join(fields)} }}" if fields else "")


def _done_so_far(work: Work, parts: Sequence[Part]) -> list[str]:
    """The lines that earlier steps added, unless they are in view anyway."""
    in_view, lines = {line for part in parts for line in part.lines}, []
    for path in () if work.is_new_project else work.draft.changes:
        added = [line for line in added_lines(work.draft, path) if line not in in_view]
        lines += [f"{path}:", *added] if any(map(str.strip, added)) else []
    return lines_within(lines, DONE_TOKENS)
