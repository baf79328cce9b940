"""What a message's wording alone makes plain, so that no model need be asked."""

import re

_POLITE = (
    r"(?:(?:please|now|also|and|then|next|ok(?:ay)?|just|so|let'?s|(?:can|could|would|will) you"
    r"|i(?: would|'d) like (?:you )?to|i (?:want|need) (?:you )?to|we (?:should|need to))[\s,]+)*"
)
_CHANGE_VERBS = (
    "add|adjust|align|allow|append|build|bump|cent(?:er|re)|change|clean up|convert|correct|create"
    "|decrease|delete|disable|display|drop|edit|enable|ensure|extract|fix|format|generate|handle"
    "|hide|implement|improve|increase|insert|limit|lower|make|modify|move|prevent|put|raise|reduce"
    "|refactor|reject|remove|rename|reorder|replace|restyle|return|reverse|rewrite|round|set"
    "|simplify|sort|split|style|swap|switch|turn|update|use|validate|wrap|write"
    "|block|call it|capitali[sz]e|ignore|include|order|refuse|require|trim|underline"
    r"|highlight|list .*\b(?:from \w+(?: \w+)? to|in \w+ order|first|sorted|alphabetically)"
    r"|give(?! me\b| us\b)|clear (?:it|the)|store|translate|get rid"
    r"|don'?t (?:accept|allow|show|let)"
    r"|show(?! me\b| us\b).*\b(?:in|on|at|as|next to|instead|too|below|above|under|when|with)"
    r"|show (?:the |an? )?(?:text|message|words?|warning|notice)"
)
_WISHES = (
    r"(?:i(?: would|'d) (?:like|prefer)|(?:can|could) we have|(?:i|we) (?:want|need))"
    r" (?!to (?:know|understand|see|learn|ask)|help)"
    r"\w+|i(?:(?: would|'d) also like| also want| also need) "
    r"(?!to (?:know|understand|learn|ask|see (?:wh|how|if|the (?:code|files?)))|help)\w+"
    r"|it(?: would|'d) be (?:nice|good|great|better)|would you mind(?! expl| tell| descr)"
    r"|(?:can|could) (?:the|this|that|it|they) (?:\w+ ){0,3}be (?:a (?:bit|little) )?\w+er"
)
_CONDITION = r"(?:(?:when(?:ever)?|if|after|once) [^,.?]+, )?"
_COMMAND = re.compile(
    rf"(?:^|[.!:;\n]\s*){_CONDITION}{_POLITE}(?:{_CHANGE_VERBS}|{_WISHES})\b", re.I
)
_WISH_OR_FAULT = re.compile(
    r"\b(?:should(?:n'?t)?|must|ought to|needs? to|instead of|nothing happens|crashes|\w+Error"
    r"|(?:is|are|looks?) (?:broken|wrong|too \w+)|(?:does(?:n'?t| not)|won'?t|never) \w+)\b"
    r"|\b(?:(?:is|are) now|now (?:cost|need|take)s?|gone (?:up|down)|changed to)\b.*\d"
    r"|^we(?:'ve| have| now)? (?:use|charge|switched|changed)\b",
    re.I,
)
_ASKING_WORDS = (
    r"what(?! about| if)|wh(?:ere|y|ich|o|ose)|when(?= (?:is|are|was|do|does|did|will|should)\b)"
    "|how(?! about)|is(?! it possible)|are|was|were|do (?:i|we|you|the)|does|did|has"
    "|have (?:i|we|you)|explain|describe|summari[sz]e|tell me|show me|list"
    "|walk me|remind me|i wonder|i don'?t (?:understand|get|see how)"
)
_INFORMATION = re.compile(rf"{_POLITE}(?:{_ASKING_WORDS})\b", re.I)
_QUESTION = re.compile(rf"{_POLITE}(?:{_ASKING_WORDS}|should|can|could|would|will)\b", re.I)
_WANTS_WORDS = re.compile(
    r"\b(?:write|make|generate) (?:me )?an? (?:\w+ )?(?:poem|haiku|joke|story|essay|email|guess)\b"
    r"|\b(?:don'?t|do not|without) (?:chang|edit|touch|modify)\w* (?:anything|any files?)\b",
    re.I,
)
_REFERS_BACK = re.compile(
    r"^(?:now|and|also|no|actually|instead|still|even)\b|^(?:\S+\s+){0,3}(?:it|them|those)\b"
    r"|^(?:\S+\s+){0,2}that\b|\b(?:again|same|you just)\b",
    re.I,
)


def plainly_asks_for_change(message: str) -> bool:
    text = message.strip()
    if _WANTS_WORDS.search(text):
        return False
    if _COMMAND.match(text):
        return True
    return not plainly_asks_a_question(text) and bool(
        _COMMAND.search(text) or _WISH_OR_FAULT.search(text)
    )


def plainly_asks_a_question(message: str) -> bool:
    text = message.strip()
    if _WANTS_WORDS.search(text):
        return True
    return not _COMMAND.match(text) and (text.endswith("?") or bool(_QUESTION.match(text)))


def asks_for_information(message: str) -> bool:
    """Such a message never changes files, whatever a model takes it for."""
    text = message.strip()
    return bool(
        _WANTS_WORDS.search(text) or (_INFORMATION.match(text) and not _COMMAND.match(text))
    )


def refers_back(message: str) -> bool:
    """Whether it leans on the message before, as "now make it bigger" does."""
    return len(message.split()) < 3 or bool(_REFERS_BACK.search(message.strip()))
