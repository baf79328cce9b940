"""What a request wants made, renamed or removed."""

import re

_NAME = r"[A-Za-z_$][\w$]*"
_MODIFIERS = r"(?:(?!(?:to|in|on|of|for|at|the|from|into|with|that|under)\b)[\w`(),<>-]+\s+){0,3}?"
_LINKS = "that|which|with|called|named|for|to|in|into|on|at|from|and|where|under|below|above"
_ENDS_PHRASE = rf"(?=\s*(?:$|[.,:;(`<]|\w+[_(-]|(?:{_LINKS}|(?!heading|padding)\w+ing)\b))"
_ADD = r"\b(?:add|create|make|build|write|implement)\s+(?:me\s+)?(?:an?|another|new)\s+"
_WISH = r"\b(?:needs?|wants?|like|have|put|place|insert|include)\s+(?:an?|another)\s+"
_KINDS_OF_FILE = r"component|page|module|file|script|stylesheet"
_NEW_FILE = re.compile(
    rf"(?:{_ADD}|{_WISH}(?={_MODIFIERS}component))({_MODIFIERS})({_KINDS_OF_FILE}){_ENDS_PHRASE}"
    rf"|(?:{_ADD}|{_WISH})(?:new )?[`<]*([a-z]+(?:-[a-z]+)+)[`>]* (?:custom )?(element|widget)\b",
    re.I,
)
_NAME_AFTER = re.compile(
    r"[\s,:(]*(?:(?:called|named)\s+\W?|[`<]*(?=[a-z]+-|[A-Z][a-z]+[A-Z]))([\w-]+)"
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
_NEW_NAME = rf"`?({_NAME})(?:\(\))?`?"
# All that may follow, if nothing but the renaming is asked for.
_THROUGHOUT = (
    r"(?:[\s,.!;]+(?:and|also|then|too|please|instead|in|across|throughout|everywhere|wherever"
    r"|where|including|the|a|all|every|any|its|it|it's|is|of|to|that|this|whole|entire|project|code"
    r"|codebase|app|repo\w*|files?|modules?|places?|update|fix|change|adjust|them|call\w*|sites?"
    r"|uses?|used|usages?|references?|imports?|occurrences?|appears|accordingly|as|well)\b)*[.!]?"
)
_RENAME = re.compile(
    rf"(?:(?:please|can you|could you|let's) )*(?:rename|change the name of) {_OLD_NAME} "
    rf"(?:to|as|into) {_NEW_NAME}{_THROUGHOUT}\??",
    re.I,
)
_SHOULD_BE_CALLED = re.compile(
    rf"{_OLD_NAME} (?:should|must|ought to) be (?:called|named|renamed(?: to)?) "
    rf"{_NEW_NAME}{_THROUGHOUT}",
    re.I,
)
_CALL_IT = re.compile(
    rf"(?:the name )?{_OLD_NAME} is [\w ]+[.,;:]? (?:so |please )?(?:call|name|rename) it (?:to )?"
    rf"{_NEW_NAME}{_THROUGHOUT}",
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
_PATH = r"[`@]?([\w./-]*[\w/])`?"
_A_FILE = rf"(?:the )?(?:(?:unused|old) )?(?:(?:file|module) )?{_PATH}(?: file| module)?"
_MOVE = re.compile(
    rf"(?:please )?(?:rename|move) {_A_FILE} (?:to|into|as) (?:the |an? )?(?:new )?{_PATH}"
    rf"( folder| directory)?{_THROUGHOUT}",
    re.I,
)
_DELETE = re.compile(
    rf"(?:please )?(?:delete|remove|get rid of) (?:{_A_FILE}|the ([\w -]+) component)[.!]?", re.I
)


def kind_of_new_file(message: str) -> str | None:
    match = _NEW_FILE.search(message)
    return (match[2] or "component").lower() if match else None


def name_of_new(kind: str, message: str) -> str:
    match = _NEW_FILE.search(message)
    if not match or kind_of_new_file(message) != kind:
        return ""
    if match[3]:
        return match[3]
    given = _NAME_AFTER.match(message, match.end())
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
    match = _RENAME.fullmatch(text) or _SHOULD_BE_CALLED.fullmatch(text) or _CALL_IT.fullmatch(text)
    return (match[1], match[2]) if match else None


def what_is_to_go(message: str) -> str:
    """The words for whatever is to be removed, replaced or moved."""
    old_name = (renaming(message) or ("", ""))[0]
    return " ".join([old_name, *_TO_GO.findall(message)]).strip()


def removes_or_moves(message: str) -> bool:
    return bool(re.search(r"\b(?:remove|delete|drop|get rid of|move|swap)\b", message, re.I))


def moving(message: str) -> tuple[str, str] | None:
    """A name and where it is to go, if that is all. A folder ends in a slash."""
    match = _MOVE.fullmatch(" ".join(message.split()))
    return (match[1], match[2] + "/" * bool(match[3])) if match else None


def deleting(message: str) -> str | None:
    """The name of a file or a component, if deleting it is all that is asked."""
    match = _DELETE.fullmatch(" ".join(message.split()))
    return match[1] or match[2] if match else None


def moves_files(message: str) -> bool:
    return bool(_MOVES_FILES.search(message.strip()))
