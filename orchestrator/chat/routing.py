"""Layer 3: the model sorts a message that no local layer understood."""

from typing import Literal, get_args

from orchestrator.chat.memory import Note
from orchestrator.pipeline import prompts
from orchestrator.pipeline.calls import ModelCalls, one_of, record_of

Route = Literal["edit", "code", "exists", "chat", "earlier", "general", "live"]
ROUTES: tuple[Route, ...] = get_args(Route)


async def route(calls: ModelCalls, message: str, bundle: list[Note]) -> Route | None:
    """None if the answer is unusable."""
    messages = [prompts.system("route"), prompts.user("message", bundle=bundle, message=message)]
    answer = await calls.choose("route", messages, record_of(kind=one_of(ROUTES)), 32)
    return next((route for route in ROUTES if route == answer.get("kind")), None)
