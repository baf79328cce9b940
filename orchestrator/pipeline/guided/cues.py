"""What kind of edit a request's wording asks for. A cue that is absent leaves it to the model."""

import re
from typing import Literal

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
_LOOKS = re.compile(
    r"\b(?:colou?r\w*|background|font\w*|bold\w*|italics?|underlined?|margins?|padding|spacing"
    r"|borders?|round(?:ed)? corners|corners|shadow|width|height|wider|narrower|taller|bigger"
    r"|larger|smaller|size|cent(?:er|re)\w*|align\w*|upper ?case|capitals|bullets?|hover|theme"
    r"|styl\w+|css|dark\w*|light\w*|red|orange|yellow|green|blue|purple|pink|black|white|gr[ae]y"
    r"|teal|navy|brown|gold|silver|cyan|magenta|violet|beige|maroon|indigo|crimson|turquoise"
    r"|as (?:big|large|wide|tall)|tiny|huge|cramped|gap|space (?:above|below|around|between)"
    r"|\d+ ?(?:px|pixels|r?em))\b|#[0-9a-f]{3,6}\b",
    re.I,
)
_WORDS = re.compile(r"\b(?:says?|reads?|wording|typo|spell\w*|labell?ed)\b", re.I)
_MARKUP = re.compile(r"\b(?:head(?:ing|line|er)|title|tagline|footer|paragraph|html)\b", re.I)
_QUALIFIED = re.compile(
    r"\b(?:hover\w*|focus\w*|active|disabled|first|second|last|when|if|inside|in the|like|same"
    r"|than|below|above|under|mobile|screens?|print\w*|mode|theme)\b",
    re.I,
)
_BESIDE = re.compile(
    r"\b(?:above|below|under\w*|before|after|beside|next to|between|inside|instead)\b", re.I
)
_SHOWS = re.compile(r"\b(?:show|display)\b|^list\b", re.I)
_NEXT_DEMAND = re.compile(
    r"(?:,? and|,? then|;|\n\s*[-*\d.]+)\s+(?=(?:also )?(?:add|make|change|show|use|call|update"
    r"|remove|set|put|display|give|let|have|fix)\b)|\. also\b,?\s*",
    re.I,
)
_SECOND_CLAUSE = re.compile(r"([^,]*), and (?!(?:it|that|the|so)\b)(.+)", re.I | re.S)
_EACH = re.compile(r"\b(?:both|each of|all of)\b", re.I)
_VALUE = re.compile(
    r"\d|[\"`]|\b(?:now|instead|rather than|placeholder|one|two|three|four|five|six|seven|eight"
    r"|nine|ten|twice|double|half)\b",
    re.I,
)
_LOGIC = re.compile(
    r"\b(?:if|when\w*|unless|returns?|throws?|exception|reject\w*|refuse\w*|accepts?|allow\w*"
    r"|crash\w*|\w*error|negative|empty|sort\w*|order)\b",
    re.I,
)
_CALLED = re.compile(rf"(?<![\w$.])({_NAME})\([\w, ]*\)")
_ADDS = re.compile(r"\b(?:add|insert|append|put|create|include)\b", re.I)
_TO_GO = re.compile(
    r"\b(?:remove|delete|drop|get rid of|replace|rename|move|inline|merge|split|extract|rewrite)"
    r" (.+?)(?=$|[.,;]\s|\s(?:from|in|into|to|with|when|if|that|of|so)\b)",
    re.I | re.M,
)
_SIGNATURE = re.compile(
    r"\b(?:param\w*|arg\w*|defaults?|option\w*|signature|takes?|type\w*)\b", re.I
)
_MOVES_FILES = re.compile(
    r"^(?:\w+ )?(?:delete|remove|rename|move)\s+(?:the\s+)?"
    rf"(?:@?\S+\.\w{{1,4}}\b|{_MODIFIERS}(?:file|folder|module|component|page)s?{_ENDS_PHRASE})",
    re.I,
)
_WEB = re.compile(
    r"\b(?:web\w*|page|site|html|browser|buttons?|form|text ?(?:box|area|field)|click\w*)\b", re.I
)
_NOT_PLAIN_WEB = re.compile(
    r"\b(?:python|flask|django|fastapi|tkinter|qt|node|express|react|vue|svelte|angular|php|ruby"
    r"|java|rust|golang|swift|kotlin|bash|shell|script|cli|terminal|command|api|server|scraper?)\b"
    r"|\bc[#+]",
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


def end_of_page_meant(message: str) -> Literal["top", "bottom"] | None:
    """None if a place is given by way of something else on the page."""
    if _BESIDE.search(message):
        return None
    return "top" if re.search(r"\b(?:top|start|header|banner)\b", message, re.I) else "bottom"


def kind_of_new_routine(message: str) -> str | None:
    match = _NEW_ROUTINE.search(message)
    return match[1].lower() if match else None


def name_of_new_routine(message: str) -> str | None:
    match = _GIVEN_NAME.search(message)
    return match[match.lastindex or 0] if match else None


def renaming(message: str) -> tuple[str, str] | None:
    """The old and the new name, if the message asks for that and nothing more."""
    text = " ".join(message.split())
    match = _RENAME.fullmatch(text) or _SHOULD_BE_CALLED.fullmatch(text)
    return (match[1], match[2]) if match else None


def is_about_looks(message: str) -> bool:
    return bool(_LOOKS.search(message)) and not _WORDS.search(message)


def is_about_markup(message: str) -> bool:
    return bool(_WORDS.search(message) or _MARKUP.search(message)) or adds(message)


def is_about_a_first_value(message: str) -> bool:
    return bool(re.search(r"\b(?:start|begin|initial|default|at first)", message, re.I))


def is_about_one_kind_of_element(message: str) -> bool:
    """With no word of its state, its place, or another that it is to be like."""
    return not _QUALIFIED.search(message)


def is_about_validation(message: str) -> bool:
    return bool(re.search(r"\b(?:validat|reject|refus|accept|lets?\b|ignor)", message, re.I))


def functions_in_trace(message: str) -> list[str]:
    """Those of a Python or JavaScript stack trace, innermost first."""
    in_python = re.findall(r'^\s*File ".+", line \d+, in (\w+)', message, re.M)
    in_javascript = re.findall(rf"^\s*at (?:async |new )?(?:\w+\.)*({_NAME}) \(", message, re.M)
    return [*reversed(in_python), *in_javascript]


def shows_something(message: str) -> bool:
    return bool(_SHOWS.search(message)) and not is_about_number_format(message)


def is_about_number_format(message: str) -> bool:
    return bool(re.search(r"\b(?:decimals?|digits?|thousands|currency)\b", message, re.I))


def has_several_demands(message: str) -> bool:
    return len(demands_in(message)) > 1


def demands_in(message: str) -> list[str]:
    demands = [demand for demand in _NEXT_DEMAND.split(message) if demand.strip()]
    clauses = _SECOND_CLAUSE.fullmatch(message)
    return list(clauses.groups()) if clauses and len(demands) == 1 else demands


def applies_to_each(message: str) -> bool:
    return bool(_EACH.search(message))


def changes_a_value(message: str) -> bool:
    """A number or a wording, and not what the code does."""
    return bool(_VALUE.search(message) or _WORDS.search(message)) and not _LOGIC.search(message)


def routine_wished_for(message: str) -> str | None:
    """The name in "I need a way to count them: size()". It may be one that exists."""
    is_wish = adds(message) or re.search(r"\b(?:need|want|like|give|implement)", message, re.I)
    calls = _CALLED.findall(message)
    is_to_be_used = re.search(r"\b(?:us(?:e|ing)|call\w*|with|to) `?[\w$]+\(", message, re.I)
    return calls[0] if is_wish and len(calls) == 1 and not is_to_be_used else None


def wants_a_working_button(message: str) -> bool:
    return bool(re.search(r"\bbuttons?\b[^.]*\b(?:that|which|to|for|when)\b", message, re.I))


def title_meant(message: str) -> Literal["tab", "heading"] | None:
    if re.search(r"\b(?:tab|browser|window|document)\b|<title", message, re.I):
        return "tab"
    return "heading" if re.search(r"\b(?:top|main|big|head(?:ing|line))\b", message, re.I) else None


def adds(message: str) -> bool:
    return bool(_ADDS.search(message))


def what_is_to_go(message: str) -> str:
    """The words for whatever is to be removed, replaced or moved."""
    old_name = (renaming(message) or ("", ""))[0]
    return " ".join([old_name, *_TO_GO.findall(message)]).strip()


def may_change_signature(message: str) -> bool:
    return bool(_SIGNATURE.search(message))


def moves_files(message: str) -> bool:
    return bool(_MOVES_FILES.search(message.strip()))


def plainly_a_web_page(message: str) -> bool:
    return bool(_WEB.search(message)) and not _NOT_PLAIN_WEB.search(message)
