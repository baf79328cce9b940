"""Turns the request into a check, and keeps it if it fails as reported."""

import asyncio
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from orchestrator.index.clues import bounded
from orchestrator.index.excerpts import relevance
from orchestrator.index.symbols import Symbol
from orchestrator.pipeline import prompts
from orchestrator.pipeline.actions.observation import Observation
from orchestrator.pipeline.actions.table import report
from orchestrator.pipeline.choice import shortlist
from orchestrator.pipeline.context import lines_within
from orchestrator.pipeline.dialects import PYTHON, CodeDialect, dialect_for
from orchestrator.pipeline.effort import effort_of
from orchestrator.pipeline.guided.completion import Completion, UnusableError
from orchestrator.pipeline.guided.evidence import Evidence
from orchestrator.pipeline.guided.expectations import (
    ERROR_NAME,
    CheckWriter,
    example_from,
    lacks_name,
)
from orchestrator.pipeline.guided.parts import Part
from orchestrator.pipeline.guided.walking import walk_for
from orchestrator.pipeline.history import earlier_exchanges
from orchestrator.pipeline.literals import calls_in, prompted_in, with_keywords
from orchestrator.pipeline.reproduction import Reproduction, account_of
from orchestrator.pipeline.work import Work
from orchestrator.runtime.examples import Outcome

SIGNATURE_TOKENS, MOST_CALLS = 70, 3
SHOWS_NOTHING = "The check that the model wrote shows nothing, and is dropped."
_HAS_EXAMPLE = re.compile(r"""\w\([^)]|\d|"|(?<!\w)'\w""")
"""A call with arguments, a number or a quoted value."""


async def reproduce(
    work: Work, evidence: Evidence, parts: Sequence[Part]
) -> tuple[Reproduction, Evidence] | None:
    """The check, and the evidence with what running it showed."""
    has_example = _HAS_EXAMPLE.search(bounded(work.message))
    if evidence.failures or not (has_example and effort_of(work.job).checks):
        return None
    if dialect := next(filter(None, (dialect_for(part.path) for part in parts[:2])), None):
        near = [*(part.path for part in parts), *await asyncio.to_thread(shortlist, work)]
        blank = work.new_check(dialect, list(filter(dialect.covers, dict.fromkeys(near))))
        if await asyncio.to_thread(blank.can_run):
            return await _in_code(work, evidence, parts, blank, dialect)
    check = await walk_for(work, parts)
    return (check, evidence) if check and await _first_failure(work, check) else None


async def _in_code(
    work: Work, evidence: Evidence, parts: Sequence[Part], blank: Reproduction, dialect: CodeDialect
) -> tuple[Reproduction, Evidence] | None:
    """A call that the request gives is taken as it is. Else the model writes one."""
    entries = _entry_points(work, evidence, parts, blank.near, dialect)
    names = {*evidence.new_names, *(each.name for each in entries if not each.is_type)}
    aliases = dialect.aliases(blank.near[0], work.draft, bounded(work.message))
    evidence = replace(evidence, new_names=[n for n in evidence.new_names if n not in aliases])
    given = prompted_in(work.message) if dialect is PYTHON else []
    given += (
        f"{aliases.get(callee) or dialect.call_of(callee)}({rest})"
        for callee, rest in calls_in(work.message, {*names, *aliases})
    )
    calls = [each for call in given for each in dialect.example_in(dialect.assignment(call))]
    calls = list(dict.fromkeys(calls))[:MOST_CALLS]
    question = prompts.user(
        "reproduce",
        earlier=earlier_exchanges(work),
        request=work.message,
        failure="",
        signatures=lines_within((_as_called(work, each) for each in entries), SIGNATURE_TOKENS),
    )
    for variation in range(effort_of(work.job).checks):
        writer, check = CheckWriter(work, blank, dialect, evidence.new_names, variation), blank
        with suppress(UnusableError):
            if calls and not variation:
                check = await writer.check(calls[:1], calls[1:])
            else:
                # The call's opening keeps the model from mocking it, but leaves no room to prepare.
                first_call = _first_call(work, evidence, entries, blank.near[0], dialect)
                begun = "" if variation % 2 else first_call
                reply = Completion(work, [prompts.system("system"), question], 0, variation)
                opening = dialect.opening(blank.near[0]) + begun
                *setup, call = await example_from(reply, dialect, opening, begun)
                if dialect is PYTHON:  # Without a new option, the call must stay as it is.
                    call = with_keywords(call, work.message, evidence.new_names)
                check = await writer.check([*setup, call])
        if not (first := await _first_failure(work, check)):
            work.draft.changes = {}
        elif lacks_name(first, evidence.new_names):
            return check, evidence  # What is still to be written has no place to point at.
        else:
            frames = [f for f in work.index.frames(first.trace) if dialect.covers(f[0])]
            return check, replace(
                evidence,
                frames=[*frames, *evidence.frames],
                failure=check.failure(),
                suspects=dict.fromkeys(sorted(check.run().lines), 1.0),
                option=writer.option,
            )
    return None


async def _first_failure(work: Work, check: Reproduction) -> Outcome | None:
    outcomes = (await asyncio.to_thread(check.run)).outcomes if check.statements else ()
    first = next((each for each in outcomes if each.error), None)
    said = f"The request's example fails now.\n{account_of(first)}" if first else SHOWS_NOTHING
    report(work, "reproduce", {"code": check.source()}, Observation(said, bool(first)))
    return first


def _first_call(
    work: Work, evidence: Evidence, entries: Sequence[Symbol], path: str, dialect: CodeDialect
) -> str:
    """Up to its bracket: of the class that is made, or the function as the request writes it."""
    classes = (s for s in entries if s.is_type and not ERROR_NAME.fullmatch(s.name))
    if made := next((each for each in classes if each in evidence.named), None):
        return dialect.assignment(dialect.call_of(made.name, is_class=True), "subject")
    request, plain = bounded(work.message), [s.name for s in entries[:1] if s.kind == "function"]
    names = map(re.escape, [*evidence.new_names, *(each.name for each in entries)])
    written = (re.search(rf"\b(\w+\.)+{name}\b|\b{name}(?=\()", request) for name in names)
    callee = next(iter([*(match[0] for match in written if match), *plain]), "")
    aliases = dialect.aliases(path, work.draft, callee)
    return callee and dialect.assignment(aliases.get(callee) or dialect.call_of(callee))


def _entry_points(
    work: Work, evidence: Evidence, parts: Sequence[Part], near: Sequence[str], dialect: CodeDialect
) -> list[Symbol]:
    """What the request names. Else the likeliest part if it is public, or those with its words."""
    if named := [s for s in evidence.named if dialect.covers(s.module)]:
        return sorted(named, key=lambda symbol: work.message.find(symbol.name))
    symbols = [s for path in near for s in work.draft.symbols(path) if not s.parent]
    symbols = [s for s in symbols if s.kind in ("function", "class") and s.name[0] != "_"]
    likeliest = next(part.symbol for part in parts if dialect.covers(part.path))
    symbols = [s for s in symbols if s == likeliest] or symbols
    scores = relevance([s.signature for s in symbols], [s.name for s in symbols], evidence.query)
    return [s for _, s in sorted(zip(scores, symbols, strict=True), key=lambda p: -p[0])]


def _as_called(work: Work, symbol: Symbol) -> str:
    """A class's own line does not say how to make one."""
    members = (s for s in work.draft.symbols(symbol.module) if s.parent == symbol.full_name)
    maker = next((s.signature for s in members if s.name == "__init__"), "")
    return f"{symbol.signature}: {maker}" if maker else symbol.signature
