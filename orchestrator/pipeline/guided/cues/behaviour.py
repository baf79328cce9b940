"""What a request says of what the code does."""

import re

from orchestrator.pipeline.guided.cues.page import is_about_wording

_VALUE = re.compile(
    r"\d|[\"`]|\b(?:now|instead|rather than|placeholder|one|two|three|four|five|six|seven|eight"
    r"|nine|ten|twice|double|half)\b",
    re.I,
)
_LOGIC = re.compile(
    r"\b(?:if|when\w*|unless|returns?|throws?|exception|reject\w*|refuse\w*|accepts?|allow\w*"
    r"|crash\w*|\w*error|negative|empty|sort\w*|order|nan|infinity|undefined|null)\b",
    re.I,
)
_TAKEN = "(?:add|enter|save|submit|type|log|record|creat|book|order|stor)"
_STRICTER = re.compile(
    r"\b(?:reject(?:ed)?|refused?|ignored?|prevent|disallow|forbid|block|require|validat\w+|accepts"
    r"|allows|lets (?:me|you|us|users|people)|stop (?:that|this|it|me|users|people)"
    r"|(?:not|\w+n't|never) (?:be )?(?:accept|allow|let|able|possible)\w*"
    rf"|(?:possible to|can(?: still)?(?: be)?|gets?|(?:are|is) (?:still|being)) {_TAKEN}\w*"
    r"|(?:are|is|gets?) (?:accepted|allowed|through))\b",
    re.I,
)
_BAD_INPUT = re.compile(
    r"\b(?:form|input|field|box)\b.*\b(?:takes?|saves?|lets?|permits?|stores?|submits?)\b"
    r".*\b(?:negative|blank|empty|zero|invalid)\b",
    re.I,
)
_EXCEPTION = re.compile(r"(?<!raise )(?<!throw )(?<!raise a )(?<!throw a )\b[A-Z]\w+Error\b", re.I)
_LAXER = re.compile(
    r"\b(?:rejects|refuses|(?:is|are|gets?) (?:rejected|refused)|no longer|instead|only accepts"
    r"|(?:should|must|to|please) (?:be )?(?:accept|allow|able|possible)\w*|does(?: not|n't)"
    r"|(?:so|that) (?:\w+ ){1,3}can|make it possible)\b",
    re.I,
)
_SYMPTOM = re.compile(
    r"(?<!that )(?<!which )(?<!so it )\b(?:(?:say|show|print|display|give|return|read)s"
    r"|\w+s (?:say|show|print|display|read)|comes? out|(?:is|are) (?:shown|printed|displayed))\b",
    re.I,
)
_SIGNATURE = re.compile(
    r"\b(?:param\w*|arg\w*|defaults?|option\w*|signature|takes?|type\w*)\b", re.I
)


def changes_a_value(message: str) -> bool:
    """A number or a wording, and not what the code does."""
    return bool(_VALUE.search(message) or is_about_wording(message)) and not _LOGIC.search(message)


def reports_a_result(message: str) -> bool:
    """It tells what the program puts out now, as "the bill says 1 items" does."""
    return bool(_SYMPTOM.search(message))


def exceptions_seen(message: str) -> list[str]:
    """Not those that are to be raised."""
    return _EXCEPTION.findall(message)


def is_about_a_first_value(message: str) -> bool:
    return bool(re.search(r"\b(?:start|begin|initial|default|at first)", message, re.I))


def wants_another_check(message: str) -> bool:
    """Input is to be refused that is taken now. "It rejects zero" wants the opposite."""
    is_stricter = _STRICTER.search(message) or _BAD_INPUT.search(message)
    return bool(is_stricter) and not _LAXER.search(message)


def refuses_zero_and_below(message: str) -> bool:
    """A small model hears only "negative", and lets zero through."""
    words = set(re.findall(r"\w+", message.lower()))
    is_both = bool(words & {"zero", "0"}) and bool(words & {"negative", "negatives", "minus"})
    return is_both and wants_another_check(message) and not words & {"but", "fine", "ok", "okay"}


def may_change_signature(message: str) -> bool:
    return bool(_SIGNATURE.search(message))


def functions_in_trace(message: str) -> list[str]:
    """Those of a Python or JavaScript stack trace, innermost first."""
    in_python = re.findall(r'^\s*File ".+", line \d+, in (\w+)', message, re.M)
    in_javascript = re.findall(r"^\s*at (?:async |new )?(?:\w+\.)*([\w$]+) \(", message, re.M)
    return [*reversed(in_python), *in_javascript]
