"""Whether a remark, which neither orders nor asks, is meant to change the project.

A small model says no to most reports of a fault. So it is asked only about a remark that has
nothing to do with the code.
"""

import asyncio
import re

from orchestrator.index.roles import Role, role_of
from orchestrator.pipeline import prompts
from orchestrator.pipeline.calls import record_of
from orchestrator.pipeline.choice import INTENT, earlier_exchanges, ranked_files, stop_at_question
from orchestrator.pipeline.guided import cues
from orchestrator.pipeline.guided.relevance import terms_in
from orchestrator.pipeline.work import Work

FILES_LOOKED_IN = 3
_CHAT = re.compile(
    r"\b(?:thank\w*|cheers|nice|great|good|perfect|lov\w+|cool|awesome|better|works|working|you)\b"
    r"|\b(?:is|are|looks?|seems?) (?:fine|ok\w*|right|correct)\b|\b(?:explain|curious|wonder)"
    r"|^(?:my\b|i\b(?! (?:get|see|can|keep|end up)))",
    re.I,
)


async def require_change(work: Work) -> None:
    """Raises NotAChangeError if none is wanted."""
    if await asyncio.to_thread(_is_about_the_code, work):
        return
    question = prompts.user("intent_alone", earlier=earlier_exchanges(work), request=work.message)
    answer = await work.calls.choose(
        "intent",
        [prompts.system("system"), question],
        record_of(**INTENT),
        is_enough=lambda so_far: so_far.get("change") in ("yes", "no"),
    )
    stop_at_question(answer)


def _is_about_the_code(work: Work) -> bool:
    """It shares a name with the code, or half its words, or one word and a new value."""
    message = work.message.strip()
    if _CHAT.search(message) or len(message.split()) < 3:
        return False
    paths = [file.path for file in ranked_files(work) if role_of(file.path) is not Role.DOCUMENT]
    files = [work.index.files()[path] for path in paths[:FILES_LOOKED_IN]]
    terms = terms_in(message)
    known = {term for term in terms if any(term in file.words for file in files)}
    return bool(known) and (
        any(known & file.names.keys() for file in files)
        or 2 * len(known) >= len(terms)
        or cues.changes_a_value(message)
    )
