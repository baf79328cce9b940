"""What a request wants made, renamed or removed."""

import re

_NAME = r"[A-Za-z_$][\w$]*"
_MODIFIERS = r"(?:(?!(?:to|in|on|of|for|at|the|from|into|with|that|under)\b)[\w`(),-]+\s+){0,3}?"
_ENDS_PHRASE = (
    r"(?=\s*(?:$|[.,:;(`]|\w+[_(]"
    r"|(?:that|which|with|called|named|for|to|in|on|and|where|\w+ing)\b))"
)
_ADD = r"\b(?:add|create|make|build|write|implement)\s+(?:me\s+)?(?:an?|another|new)\s+"
_NEW_FILE = re.compile(
    rf"{_ADD}({_MODIFIERS})(component|page|module|file|script|stylesheet){_ENDS_PHRASE}", re.I
)
_NEW_ROUTINE = re.compile(
    rf"(?:{_ADD}|\b(?:give (?:\S+ ){{1,3}}|needs? |have |want )an? ){_MODIFIERS}"
    rf"(function|method|helper){_ENDS_PHRASE}",
    re.I,
)
_GIVEN_NAME = re.compile(
    rf"\b(?:called|named)\s+`?({_NAME})|({_NAME})(?:\([^)]*\)`?|`)\s+(?:function|method|helper)"
    rf"|(?:function|method|helper)\s+(?:`({_NAME})|({_NAME})\()"
    r"|\b([a-z]+(?:_\w+|[A-Z]\w*))\s+(?:function|method|helper)"
)
_KIND = "(?:function|method|class|constant|variable|helper|type)"
_OLD_NAME = (
    rf"(?:the )?(?:{_KIND} )?`?(?:\w+\.)?({_NAME})(?:\(\))?`?(?: {_KIND})?(?: (?:of|in) \S+)?"
)
_RENAME = re.compile(
    rf"(?:please )?rename {_OLD_NAME} (?:to|as) "
    rf"`?({_NAME})(?:\(\))?`?,?"
    r"(?: everywhere| (?:across|throughout|in) (?:the |all )(?:whole )?\w+"
    r"| and update (?:its|all|every|the) (?:\w+ )?(?:callers?|uses?|usages?|references?))*[.!]?",
    re.I,
)
_SHOULD_BE_CALLED = re.compile(
    rf"{_OLD_NAME} should be (?:called|named|renamed to) `?({_NAME})(?:\(\))?`?[.!]?",
    re.I,
)
_CALLED = re.compile(rf"(?<![\w$.])({_NAME})\([\w, ]*\)")
_ADDS = re.compile(r"\b(?:add|insert|append|put|create|include)\b", re.I)
_TO_GO = re.compile(
    r"\b(?:remove|delete|drop|get rid of|replace|rename|move|inline|merge|split|extract|rewrite)"
    r" (.+?)(?=$|[.,;]\s|\s(?:from|in|into|to|with|when|if|that|of|so)\b)",
    re.I | re.M,
)
_MOVES_FILES = re.compile(
    r"^(?:\w+ )?(?:delete|remove|rename|move)\s+(?:the\s+)?"
    rf"(?:@?\S+\.\w{{1,4}}\b|{_MODIFIERS}(?:file|folder|module|component|page)s?{_ENDS_PHRASE})",
    re.I,
)


def kind_of_new_file(message: str) -> str | None:
    match = _NEW_FILE.search(message)
    return match[2].lower() if match else None


def name_of_new(kind: str, message: str) -> str:
    match = _NEW_FILE.search(message)
    if not match or match[2].lower() != kind:
        return ""
    given = re.match(r"\s*(?:called|named)\s+\W?([\w-]+)", message[match.end() :])
    return given[1] if given else re.sub(r"\b(?:new|simple|small|web|custom) ", "", match[1])


def kind_of_new_routine(message: str) -> str | None:
    match = _NEW_ROUTINE.search(message)
    return match[1].lower() if match else None


def name_of_new_routine(message: str) -> str | None:
    match = _GIVEN_NAME.search(message)
    return match[match.lastindex or 0] if match else None


def routine_wished_for(message: str) -> str | None:
    """The name in "I need a way to count them: size()". It may be one that exists."""
    is_wish = adds(message) or re.search(r"\b(?:need|want|like|give|implement)", message, re.I)
    calls = _CALLED.findall(message)
    is_to_be_used = re.search(r"\b(?:us(?:e|ing)|call\w*|with|to) `?[\w$]+\(", message, re.I)
    return calls[0] if is_wish and len(calls) == 1 and not is_to_be_used else None


def adds(message: str) -> bool:
    return bool(_ADDS.search(message))


def renaming(message: str) -> tuple[str, str] | None:
    """The old and the new name, if the message asks for that and nothing more."""
    text = " ".join(message.split())
    match = _RENAME.fullmatch(text) or _SHOULD_BE_CALLED.fullmatch(text)
    return (match[1], match[2]) if match else None


def what_is_to_go(message: str) -> str:
    """The words for whatever is to be removed, replaced or moved."""
    old_name = (renaming(message) or ("", ""))[0]
    return " ".join([old_name, *_TO_GO.findall(message)]).strip()


def moves_files(message: str) -> bool:
    return bool(_MOVES_FILES.search(message.strip()))
