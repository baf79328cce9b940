"""Turns a call into a check, by what the model says that it should do.

A small model makes up what a call gives. So it is shown what the call gives now, and what it
expects is kept only if the request bears that out.
"""

import asyncio
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from orchestrator.pipeline import prompts
from orchestrator.pipeline.dialects import CodeDialect
from orchestrator.pipeline.guided.completion import Completion, UnusableError, start_of
from orchestrator.pipeline.guided.options import Option, add_option
from orchestrator.pipeline.history import earlier_exchanges
from orchestrator.pipeline.literals import is_from
from orchestrator.pipeline.reproduction import Reproduction
from orchestrator.pipeline.work import Work
from orchestrator.runtime.examples import Outcome

LONGEST_EXAMPLE, LONGEST_VERB, SHORTEST_TEXT, SHORTEST_COMPLAINT = 140, 8, 3, 12
SHOULD, SHOULD_HOLD = "It should", "Its result, as text, should contain `"
ERROR_NAME = re.compile(r"\b[A-Z]\w*(?:Error|Exception)\b")
_END_OF_WORD = re.compile(r"(?<=\w)\W")


@dataclass
class CheckWriter:
    work: Work
    blank: Reproduction
    dialect: CodeDialect
    new_names: Sequence[str]
    variation: int
    option: Option | None = None
    """The parameter that the call needed, and that the draft now has."""

    async def check(self, example: Sequence[str], others: Sequence[str] = ()) -> Reproduction:
        """`example` ends with a call, and `others` are more calls. Raises UnusableError."""
        *setup, call = example
        made, now = await self._tried(setup, call)
        if now and await self._should_raise(setup, call, now):
            statements = [*setup, *await self._refusal(setup, call)]
            for other in others:
                with suppress(UnusableError):
                    _, gives = await self._tried((), other)
                    is_refused = gives and await self._should_raise((), other, gives)
                    statements += await self._refusal((), other) if is_refused else []
            return replace(self.blank, statements=statements, wants_error=True)
        statements = [*setup, self.dialect.assignment(call)]
        if expectation := await self._expectation(example, made, now):
            statements.append(expectation)
        return replace(self.blank, statements=statements)

    async def _expectation(self, example: Sequence[str], made: Outcome, now: str) -> str:
        """One that is not met now. If it is empty, the call must only run."""
        *setup, call = example
        dialect, value, text = self.dialect, "", ""
        # The model would take today's result for the doing of an option that has no effect yet.
        reply = self._reply("outcome", setup, call, now="" if self.option else now)
        with suppress(UnusableError):
            value = await self._value(replace(reply), now, example)
        if not lacks_name(made, self.new_names):
            with suppress(UnusableError):
                text = await self._text(replace(reply))
        if text and text == now and now[0] in "'\"":  # As the request shows it, in its quotes.
            return dialect.holding(text[1:-1].replace("\\n", "\n"), is_wanted=False)
        # A value without the text is wrong. So may any be, while nothing shows the result's type.
        is_sound = not text or (not made.error and text in value.replace("\\n", "\n"))
        ways = [dialect.expecting(value)] * bool(value and is_sound)
        ways += [dialect.holding(text)] * bool(text)
        # If the model only repeats a result that the request shows, that one is the complaint.
        is_shown = text and len(text) >= len(now.partition("\\n")[0]) - 2 >= SHORTEST_COMPLAINT
        ways += [dialect.holding(text, is_wanted=False)] * bool(is_shown)
        for way in ways:
            statements = [*setup, dialect.assignment(call), way]
            if made.error or (await self._run(statements))[-1].is_mismatch:
                return way
        return ""

    async def _tried(self, setup: Sequence[str], call: str) -> tuple[Outcome, str]:
        """How the call goes now, and what it gives."""
        dialect, draft = self.dialect, self.work.draft
        *prepared, made, seen = await self._run(
            [*setup, dialect.assignment(call), dialect.probing("result")]
        )
        for each in (each for each in (*prepared, made) if each.error):
            is_new = not self.option and lacks_name(each, self.new_names)
            if is_new and (option := add_option(draft, each, self.blank.near, self.work.message)):
                self.option = option
                return await self._tried(setup, call)
            if each.error not in self.work.message and not lacks_name(each, self.new_names):
                raise UnusableError("It fails for a reason that the request does not give.")
        return made, "" if made.error else seen.message.removeprefix("got ")

    async def _should_raise(self, setup: Sequence[str], call: str, now: str) -> bool:
        """Offered the choice in JSON, a small model often picks the error. In words it does not."""
        reply = self._reply("outcome", setup, call, now=now)
        verb = await reply.add(SHOULD, LONGEST_VERB, lambda t: start_of(_END_OF_WORD.search(t)))
        return verb.strip() in ("raise", "throw", "reject", "fail")

    async def _refusal(self, setup: Sequence[str], call: str) -> list[str]:
        """With valid calls, since code that refuses everything would pass without them."""
        error = next(iter(ERROR_NAME.findall(self.work.message)), "")
        statements, callee = [self.dialect.raising(call, error)], call.partition("(")[0]
        for is_alike in (True, False):
            with suppress(UnusableError):
                reply = self._reply("valid_call", setup, call, is_alike=is_alike)
                valid = await self._expression(reply, "result", callee)
                if valid != call and not (await self._run([*setup, valid]))[-1].error:
                    statements.append(valid)
        return list(dict.fromkeys(statements))

    async def _value(self, reply: Completion, now: str, example: Sequence[str]) -> str:
        value = await self._expression(reply, "expected")
        if _are_alike(value, now) and is_from(value, "\n".join([self.work.message, *example, now])):
            return value
        raise UnusableError("The value is made up.")

    async def _text(self, reply: Completion) -> str:
        """Word for word from the request, and no part of its sentences."""
        request = self.work.message

        def end_of(written: str) -> int | None:
            has_strayed = written.removesuffix("\\").replace("\\n", "\n").strip() not in request
            return written.find("`") if "`" in written else 0 if has_strayed else None

        text = (await reply.add(SHOULD_HOLD, LONGEST_EXAMPLE, end_of)).replace("\\n", "\n").strip()
        is_literal = re.search(r"[^A-Za-z ]|  ", text) or re.search(
            rf"[`'\"]{re.escape(text)}", request
        )
        if len(text) >= SHORTEST_TEXT and text in request and is_literal:
            return text
        raise UnusableError("The text is made up.")

    async def _expression(self, reply: Completion, name: str, begun: str = "") -> str:
        """What the model assigns to a name."""
        opening = self.dialect.fence + self.dialect.assignment(begun, name).rstrip(" ")
        if (
            len(
                found := await example_from(
                    reply, self.dialect, opening, self.dialect.assignment(begun)
                )
            )
            != 1
        ):
            raise UnusableError("The reply held no value.")
        return found[0]

    def _reply(
        self, template: str, setup: Sequence[str], call: str, **values: object
    ) -> Completion:
        work = self.work
        question = prompts.user(
            template,
            earlier=earlier_exchanges(work),
            request=work.message,
            path=self.blank.near[0],
            setup=setup,
            call=call,
            **values,
        )
        return Completion(work, [prompts.system("system"), question], 0, self.variation)

    async def _run(self, statements: Sequence[str]) -> Sequence[Outcome]:
        check = replace(self.blank, statements=statements)
        if not (ran := await asyncio.to_thread(check.run)).outcomes:
            raise UnusableError("It did not run to its end.")
        # The name that is still to be added may fail first, and hide one that is made up.
        if not all(lacks_name(each, self.new_names) for each in check.failed_imports()):
            raise UnusableError("It uses a name that nothing defines.")
        return ran.outcomes


async def example_from(
    reply: Completion, dialect: CodeDialect, opening: str, begun: str
) -> list[str]:
    """The statements that set things up, and last the expression that gives the result.

    `begun` is the code that the reply is read as carrying on.
    """

    def end_of(text: str) -> int | None:
        lines = text[: text.rfind("\n") + 1]
        return len(text) if "```" in text or (lines and dialect.example_in(begun + lines)) else None

    written = await reply.add(opening, LONGEST_EXAMPLE, end_of)
    if not (example := dialect.example_in(begun + written.partition("```")[0])):
        raise UnusableError("The reply held no example.")
    return example


def lacks_name(outcome: Outcome, new_names: Sequence[str]) -> bool:
    words = re.split(r"\W", outcome.message)
    return not outcome.is_mismatch and not set(new_names).isdisjoint(words)


def _are_alike(value: str, now: str) -> bool:
    """A text, a list or a mapping seldom becomes one of the others."""
    kinds = {"'": "text", '"': "text", "`": "text", "[": "list", "{": "mapping"}
    return len({kinds.get(value[:1]), kinds.get(now[:1])} - {None}) < 2
