"""Tells a chat client's own requests (a title, tags, follow-ups) from a person's.

Neither protocol marks them. What they have in common is that they ask for text about the chat
itself, where a person asks for something in the project, even if that is a chat app.
"""

import re
from collections.abc import Sequence

INSTRUCTION_LENGTH = 400

_ASKS = re.compile(
    r"\b(generate|suggest|summari[sz]\w+|provide|give|write|create|reply|respond|name|propose"
    r"|predict|come up|what)\b"
)
_LABEL = re.compile(
    r"\b(titles?|name|tags?|topic|head(line|ing)|phrase|emoji|summar\w+|keywords|follow[- ]?ups?"
    r"|suggestions?|search quer(y|ies))\b"
)
_CHAT = r"(chat|conversation|dialog(ue)?|discussion|exchange|prompt)( history| transcript)?"
_SAID = r"(user'?s?|following|above) (first )?(message|query|question|text)s?"
# The noun must end its phrase: "this chat." is the chat, and "this chat window" is a feature.
_PHRASE_ENDS = (
    r"(?= *($|[^\w -])| +(in|into|so|that|using|with|as|based|and|above|below|between|from|to"
    r"|an?|is|only)\b)"
)
_THE_CHAT = re.compile(
    rf"\b((this|our|an?|the|following|above|previous|current|given|user'?s?) {_CHAT}|{_SAID})"
    + _PHRASE_ENDS
)
_ONLY_A_CHORE = re.compile(r"\bfollow[- ]?up (questions|prompts)\b|\byou are an? title generator")
_CODE = re.compile(
    r"\b(add|fix|implement|refactor|function|component|button|page|panel|sidebar|field|endpoint"
    r"|script|feature|app|file)s?\b|\w\.(html?|css|[jt]sx?|py)\b"
)
_CLAUSE_END = re.compile(r"[:\n]|\.\s|$")
# Open WebUI's task prompts start with this heading, and quote the chat in these tags.
_TEMPLATE = re.compile(r"\A### task:.*<(chat_history|text)>", re.DOTALL)


def is_chore(messages: Sequence[tuple[str, str]]) -> bool:
    """From each message's role and text."""
    last = messages[-1][1].strip().lower() if messages else ""
    # The instruction comes before or after the chat that it quotes, or as the system message.
    paragraphs = last.split("\n\n")
    system = [text.lower() for role, text in messages[:1] if role in ("system", "developer")]
    candidates = (paragraphs[0], paragraphs[-1], *(text.partition("\n")[0] for text in system))
    return bool(_TEMPLATE.match(last)) or any(
        _is_instruction(text[:INSTRUCTION_LENGTH]) for text in candidates
    )


def _is_instruction(text: str) -> bool:
    subject = _ONLY_A_CHORE.search(text) or _THE_CHAT.search(text)
    if not subject or not (end := _CLAUSE_END.search(text, subject.end())):
        return False
    # What follows is the quoted chat, which may well speak of code.
    if _CODE.search(text, endpos=end.start()):
        return False
    return bool(_ASKS.search(text) and _LABEL.search(text))
