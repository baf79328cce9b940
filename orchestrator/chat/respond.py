"""Passes a message through the layers, cheapest first, until one of them replies."""

from collections.abc import AsyncGenerator
from dataclasses import replace

from orchestrator.chat.answers import answer
from orchestrator.chat.commands import request_to_repeat, run_command
from orchestrator.chat.routing import route
from orchestrator.chat.selection import select
from orchestrator.chat.surroundings import Surroundings
from orchestrator.chat.turn import Turn
from orchestrator.core.events import Answer, Complete, Event, Option
from orchestrator.pipeline.change import change
from orchestrator.pipeline.choice import NotAChangeError
from orchestrator.pipeline.events import Emit, events_of
from orchestrator.pipeline.job import Job
from orchestrator.pipeline.wording import (
    asks_for_information,
    plainly_asks_a_question,
    plainly_asks_for_change,
)


def respond(job: Job, surroundings: Surroundings) -> AsyncGenerator[Event, None]:
    """Every event after `Start`, ending in one `Complete`."""

    async def reply(emit: Emit) -> Complete:
        turn = Turn(job, surroundings, emit)
        return turn.tally.added_to(await _reply(turn))

    return events_of(reply)


async def _reply(turn: Turn) -> Complete:
    request = turn.job.request
    if request.mode in ("edit", "scaffold"):
        return await change(await turn.work(), ask_intent=False)
    picked = None if turn.is_selection else select(request.message, turn.memory.options())
    if isinstance(picked, Answer):
        return turn.say(picked)
    if picked:
        mode = "ask" if request.mode == "ask" else picked.mode
        meant = turn.instead(replace(request, message=picked.message, mode=mode))
        return await _reply(replace(meant, is_selection=True))
    if failed := request_to_repeat(turn):
        return await _reply(turn.instead(failed))
    return await run_command(turn) or await _with_model(turn)


async def _with_model(turn: Turn) -> Complete:
    work = await turn.work()
    message, may_change = work.message, turn.job.request.mode == "auto"
    if may_change and not plainly_asks_a_question(message):
        try:
            # The question of intent rides on a call that an edit makes anyway.
            return await change(work, ask_intent=not plainly_asks_for_change(message))
        except NotAChangeError:
            pass
    kind = await route(work, turn.memory.bundle())
    is_question = plainly_asks_a_question(message)
    if kind == "edit" and may_change and is_question and not asks_for_information(message):
        return await change(work, ask_intent=False)
    # A remark about the project may well be a wish to have it changed.
    if not may_change or is_question or kind not in ("edit", "project", None):
        return turn.say(await answer(kind or "project", turn, work))
    options = (Option("Change the code", message, "edit"), Option("Just answer", message, "ask"))
    return turn.say(Answer("Shall I change the code, or just answer?", "context", options))
