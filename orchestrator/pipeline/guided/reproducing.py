"""Has the model turn the request's example into a check, and keeps it if it fails as reported.

A small model makes up what a call gives. So it writes the call alone, is shown what that gives
now, and only then says what it should give.
"""

import asyncio
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from orchestrator.core.records import Message
from orchestrator.index.clues import bounded
from orchestrator.index.excerpts import relevance
from orchestrator.index.symbols import Symbol
from orchestrator.pipeline import prompts
from orchestrator.pipeline.actions.observation import Observation
from orchestrator.pipeline.actions.table import report
from orchestrator.pipeline.choice import shortlist
from orchestrator.pipeline.context import lines_within
from orchestrator.pipeline.dialects import Dialect, dialect_for
from orchestrator.pipeline.effort import effort_of
from orchestrator.pipeline.guided.completion import Completion, UnusableError
from orchestrator.pipeline.guided.evidence import Evidence
from orchestrator.pipeline.guided.parts import Part
from orchestrator.pipeline.history import earlier_exchanges
from orchestrator.pipeline.reproduction import Reproduction, account_of, is_from
from orchestrator.pipeline.work import Work
from orchestrator.runtime.examples import Outcome

LONGEST_EXAMPLE, SIGNATURE_TOKENS = 140, 70
SHOWS_NOTHING = "The check that the model wrote shows nothing, and is dropped."
RETURNS, RAISES = "return a value", "throw an error"
_HAS_EXAMPLE = re.compile(r"""\w\([^)]|\d|"|(?<!\w)'\w""")
"""A call with arguments, a number or a quoted value."""
_ERROR_NAME = re.compile(r"\b[A-Z]\w*(?:Error|Exception)\b")


async def reproduce(
    work: Work, evidence: Evidence, parts: Sequence[Part]
) -> tuple[Reproduction, Evidence] | None:
    """The check, and the evidence with what running it showed."""
    dialect = next(filter(None, (dialect_for(part.path) for part in parts[:2])), None)
    tries = effort_of(work.job).checks
    if evidence.failures or not (dialect and tries and _HAS_EXAMPLE.search(bounded(work.message))):
        return None
    near = [*(part.path for part in parts), *await asyncio.to_thread(shortlist, work)]
    near = list(filter(dialect.covers, dict.fromkeys(near)))
    blank = Reproduction(work.session, work.index, work.draft, dialect, (), near, work.message)
    if not await asyncio.to_thread(blank.can_run):
        return None
    entries = _entry_points(work, evidence, parts, blank)
    question = prompts.user(
        "reproduce",
        earlier=earlier_exchanges(work),
        request=work.message,
        failure="",
        signatures=lines_within((_as_called(work, each) for each in entries), SIGNATURE_TOKENS),
    )
    for variation in range(tries):
        # The call's opening keeps the model from mocking it, but leaves little room to prepare.
        begun = "" if variation % 2 else _first_call(work, evidence, entries, dialect)
        writer = _Writer(work, evidence, blank, [prompts.system("system"), question], variation)
        check = blank
        with suppress(UnusableError):
            check = replace(blank, statements=await writer.statements(begun))
        ran = await asyncio.to_thread(check.run) if check.statements else None
        first = next((each for each in ran.outcomes if each.error), None) if ran else None
        said = f"The request's example fails now.\n{account_of(first)}" if first else SHOWS_NOTHING
        report(work, "reproduce", {"code": check.source()}, Observation(said, bool(first)))
        if ran and first and _lacks_name(first, evidence.new_names):
            return check, evidence  # What is still to be written has no place to point at.
        if ran and first:
            frames = [f for f in work.index.frames(first.trace) if dialect.covers(f[0])]
            return check, replace(
                evidence,
                frames=[*frames, *evidence.frames],
                failure=check.failure(),
                suspects=dict.fromkeys(sorted(ran.lines), 1.0),
            )
    return None


@dataclass
class _Writer:
    work: Work
    evidence: Evidence
    blank: Reproduction
    talk: list[Message]
    variation: int

    async def statements(self, begun: str) -> list[str]:
        """Raises UnusableError."""
        dialect, request = self.blank.dialect, self.work.message
        *setup, call = await self._example(begun)
        example = [*setup, dialect.assignment(call)]
        *prepared, made, seen = await self._outcomes([*example, dialect.probe])
        for each in (*prepared, made):
            is_reported = each.error in request or _lacks_name(each, self.evidence.new_names)
            if each.error and not is_reported:
                raise UnusableError("It fails for a reason that the request does not give.")
        now = "" if made.error else seen.message.removeprefix("got ")
        self.talk.append(prompts.user("outcome", call=call, now=now, options=[RETURNS, RAISES]))
        if (
            now
            and await self.work.calls.pick("outcome", self.talk, "should", [RETURNS, RAISES])
            == RAISES
        ):
            error = next(iter(_ERROR_NAME.findall(request)), "")
            return [*setup, dialect.raising(call, error), *await self._valid_calls(call, setup)]
        self.talk[-1] = prompts.user("expected", call=call, now=now)
        with suppress(UnusableError):
            value = await self._expression(dialect.fence + dialect.assignment("", "expected"))
            if _are_alike(value, now) and is_from(value, "\n".join([request, *example, now])):
                expectation = dialect.expecting(value)
                outcome = (await self._outcomes([*example, expectation]))[-1]
                example += [expectation] * bool(made.error or outcome.is_mismatch)
        return example

    async def _example(self, begun: str) -> list[str]:
        """The statements that set things up, and last the expression that gives the result."""
        dialect, opening = self.blank.dialect, self.blank.dialect.opening(self.blank.near[0])

        def end_of(text: str) -> int | None:
            lines = begun + text[: text.rfind("\n") + 1]
            return len(text) if dialect.example_in(lines) or "```" in text else None

        reply = Completion(self.work, self.talk, attempt=0, variation=self.variation)
        body = begun + await reply.add(opening + begun, LONGEST_EXAMPLE, end_of)
        if not (example := dialect.example_in(body := body.partition("```")[0])):
            raise UnusableError("The reply held no example.")
        self.talk.append(Message("assistant", f"{opening}{body.rstrip()}\n```"))
        return example

    async def _expression(self, opening: str, begun: str = "") -> str:
        """What the model assigns. `opening` ends with the start of the assignment."""
        dialect = self.blank.dialect

        def read(text: str) -> list[str]:
            return dialect.example_in(dialect.assignment(begun) + text)

        def end_of(text: str) -> int | None:
            return len(text) if read(text[: text.rfind("\n") + 1]) or "```" in text else None

        reply = Completion(self.work, self.talk, attempt=0, variation=self.variation)
        written = await reply.add((opening + begun).rstrip(" "), LONGEST_EXAMPLE, end_of)
        if len(found := read(written.partition("```")[0])) != 1:
            raise UnusableError("The reply held no value.")
        return found[0]

    async def _valid_calls(self, call: str, setup: Sequence[str]) -> list[str]:
        """Code that refuses everything would pass a check that only asks for an error."""
        dialect, calls = self.blank.dialect, []
        opening, callee = dialect.fence + dialect.assignment(""), call.partition("(")[0]
        for is_alike in (True, False):
            self.talk[-1] = prompts.user("valid_call", is_alike=is_alike)
            with suppress(UnusableError):
                valid = await self._expression(opening, f"{callee}(")
                if valid != call and not (await self._outcomes([*setup, valid]))[-1].error:
                    calls.append(valid)
        return list(dict.fromkeys(calls))

    async def _outcomes(self, statements: Sequence[str]) -> Sequence[Outcome]:
        ran = await asyncio.to_thread(replace(self.blank, statements=statements).run)
        if not ran.outcomes:
            raise UnusableError("It did not run to its end.")
        return ran.outcomes


def _are_alike(value: str, now: str) -> bool:
    """A text, a list or a mapping seldom becomes one of the others."""
    kinds = {"'": "text", '"': "text", "`": "text", "[": "list", "{": "mapping"}
    return len({kinds.get(value[:1]), kinds.get(now[:1])} - {None}) < 2


def _first_call(work: Work, evidence: Evidence, entries: Sequence[Symbol], dialect: Dialect) -> str:
    """Up to its bracket: of the class that is made, or the function as the request writes it."""
    classes = (s for s in entries if s.is_type and not _ERROR_NAME.fullmatch(s.name))
    if made := next((each for each in classes if each in evidence.named), None):
        return dialect.assignment(dialect.call_of(made.name, is_class=True), "subject")
    request, plain = bounded(work.message), [s.name for s in entries[:1] if s.kind == "function"]
    names = map(re.escape, [*evidence.new_names, *(each.name for each in entries)])
    written = (re.search(rf"\b(\w+\.)+{name}\b|\b{name}(?=\()", request) for name in names)
    callee = next(iter([*(match[0] for match in written if match), *plain]), "")
    return callee and dialect.assignment(dialect.call_of(callee))


def _entry_points(
    work: Work, evidence: Evidence, parts: Sequence[Part], blank: Reproduction
) -> list[Symbol]:
    """What the request names. Else the likeliest part if it is public, or those with its words."""
    if named := [s for s in evidence.named if blank.dialect.covers(s.module)]:
        return sorted(named, key=lambda symbol: work.message.find(symbol.name))
    symbols = [s for path in blank.near for s in work.draft.symbols(path) if not s.parent]
    symbols = [s for s in symbols if s.kind in ("function", "class") and s.name[0] != "_"]
    likeliest = next(part.symbol for part in parts if blank.dialect.covers(part.path))
    symbols = [s for s in symbols if s == likeliest] or symbols
    scores = relevance([s.signature for s in symbols], [s.name for s in symbols], evidence.query)
    return [s for _, s in sorted(zip(scores, symbols, strict=True), key=lambda p: -p[0])]


def _as_called(work: Work, symbol: Symbol) -> str:
    """A class's own line does not say how to make one."""
    members = (s for s in work.draft.symbols(symbol.module) if s.parent == symbol.full_name)
    maker = next((s.signature for s in members if s.name == "__init__"), "")
    return f"{symbol.signature}: {maker}" if maker else symbol.signature


def _lacks_name(outcome: Outcome, new_names: Sequence[str]) -> bool:
    return not outcome.is_mismatch and not set(new_names).isdisjoint(
        re.split(r"\W", outcome.message)
    )
