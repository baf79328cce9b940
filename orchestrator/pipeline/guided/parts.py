"""A file as the parts that can be rewritten alone: functions, constants, rules and elements.

Parts are found by indentation, which also works on a reply that is still arriving. A part that
was cut wrongly fails the gate, and the file is then rewritten whole.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

LONGEST_PART = 60
LONGEST_LABEL = 60

_CONTINUATIONS = ("}", ")", "]", "{", "else", "elif", "except", "finally", "catch")
_TAG = re.compile(r"<([A-Za-z][\w-]*)")
_CONTAINER = re.compile(
    r"(?:\w+ )*(?:class|impl|namespace|trait) |@(?:media|supports|layer|container)\b"
    r"|(?:window\.)?customElements\.define\("
    r"|<(?:html|head|body|script|style|main|div|section|header|footer)\b"
)
_NOT_A_PART = re.compile(
    r"""import\b|from \S+ import\b|using \S+;|package |@\w+[\w.]*(?:\(|$)|#(?:[ !\[]|$|include)"""
    r"""|//|/\*|\*(?! ?[{,])|[rb]?["']|<[!/]|<meta\b|<link\b|[})\]{]"""
)
_OPENING = re.compile(r"\s*(?:<[\w-]+|.+?(?=\s*[({=]|:\s|:$)|\S+)")


@dataclass(frozen=True, slots=True)
class Part:
    label: str
    """Its first line, made unique within the file."""
    start: int
    end: int
    """Lines counted from 0, the end excluded."""
    is_container: bool


def indentation(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def opening_of(first_line: str) -> str:
    """Up to the end of its name: enough to hold a model to this part, and all else may change."""
    match = _OPENING.match(first_line)
    return match[0] if match else ""


def name_of(label: str) -> str:
    return re.split(r"[\s<]", opening_of(label).strip())[-1]


def class_name_of(label: str) -> str:
    """Empty if it opens no class, or one without a name."""
    match = re.search(r"\bclass (?!extends\b)([\w$]+)", label)
    return match[1] if match else ""


def selector_of(label: str) -> str:
    return label.partition("{")[0].strip()


def parts_of(lines: Sequence[str]) -> list[Part]:
    parts, seen = [], Counter[str]()
    for start, end, is_container in _spans(lines, 0, len(lines)):
        label = lines[start].strip().rstrip("{:; ")[:LONGEST_LABEL].replace('"', "'")
        seen[label] += 1
        label += f" ({seen[label]})" if seen[label] > 1 else ""
        parts.append(Part(label, start, end, is_container))
    return parts


def end_of_block(lines: Sequence[str], start: int) -> tuple[int, bool]:
    """Where the block that begins at `start` ends, and whether a later line proves it."""
    depth = len(indentation(lines[start]))
    tag = _TAG.match(lines[start].strip())
    continuations = (f"</{tag[1]}", ">", "/>") if tag else _CONTINUATIONS
    end, quotes = start + 1, _quotes_in(lines[start])
    for at in range(start + 1, len(lines)):
        text, own_depth = lines[at].strip(), len(indentation(lines[at]))
        if not text:
            continue
        if quotes % 2 or own_depth > depth or (own_depth == depth and _begins(text, continuations)):
            end, quotes = at + 1, quotes + _quotes_in(text)
            continue
        is_unfinished = at == len(lines) - 1 and own_depth == depth
        return end, not (is_unfinished and any(word.startswith(text) for word in continuations))
    return end, False


def _begins(text: str, words: Sequence[str]) -> bool:
    return any(re.match(re.escape(word) + r"\b" * word[-1].isalpha(), text) for word in words)


def _quotes_in(line: str) -> int:
    """Inside a string of several lines, indentation means nothing."""
    return line.count("`") + line.count('"""')


def _spans(lines: Sequence[str], at: int, stop: int) -> Iterator[tuple[int, int, bool]]:
    while at < stop:
        text = lines[at].strip()
        end = min(end_of_block(lines, at)[0], stop) if text else at + 1
        if text and not _NOT_A_PART.match(text):
            may_hold_parts = _CONTAINER.match(text) or end - at > LONGEST_PART
            body = at + 1 + (end > at + 1 and lines[at + 1].strip() == "{")
            inner = list(_spans(lines, body, end)) if may_hold_parts else []
            yield at, end, bool(inner or may_hold_parts)
            yield from inner
        at = end
