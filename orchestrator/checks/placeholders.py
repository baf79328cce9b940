"""Comments that stand in for code which the model left out.

Wording alone cannot tell `// the rest stay unchanged` from an honest remark, so it is weighed
with what the change removed at the same place.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

from orchestrator.checks.comparison import Comparison
from orchestrator.checks.outcome import Severity
from orchestrator.checks.syntax import PROSE
from orchestrator.core.findings import Finding

_OPENER = r"\{?/\*+|//+|<!--|\{#|<%#|#+|--\s|;+\s|%+\s|REM\s|\(\*|\"{3}|'{3}"
_COMMENT = re.compile(rf"(?:^\*\s|(?:^|(?<=[\s{{>;,]))(?:{_OPENER}))\s*(.*)")
_CLOSER = re.compile(r"\s*(\*+/|-->|#\}|%>|\*\)|\"{3}|'{3}).*")
_BARE = re.compile(r"[\[(<]?(\.{3}|…).*|[\[(].*[\])]")
_DOTS = re.compile(r"^[\[(<\s]*(\.{3}|…)|(\.{3}|…)[\])>\s]*$")
_LONGEST = 16

_CODE = (
    r"(code|file|implementations?|logic|functions?|methods?|class(es)?|components?|imports?|exports?"
    r"|styles?|stylesheet|css|html|markup|rules?|routes?|handlers?|tests?|contents?|body|script"
    r"|module|definitions?|config(uration)?|settings|properties|fields|lines|sections?|checks"
    r"|cases|helpers|endpoints|page|document|template|dependencies)"
)
_EARLIER = r"(existing|previous|original|remaining|other|unchanged|same|old|prior)"
_KEPT = (
    r"(unchanged|unmodified|untouched|omitted|elided|truncated|the same|as before|as is|as above"
    r"|as it was|as they were|for brevity|not shown|no changes?)"
)
_PHRASE = rf"(rest|remainder) of( \S+){{0,4}}|{_EARLIER}( \S+){{0,3}} {_CODE}"
_LEAD = r"((keep|insert|add|all|the|your|and) )*"
_FILLER = r"( (is|are|remains?|stays?|goes|go|kept|left|exactly|continues?|above|below))*"
_PLAIN = re.compile(
    rf"{_LEAD}({_PHRASE}|{_CODE}|rest|everything else){_FILLER}( {_KEPT})+( here)?"
    rf"|{_LEAD}((rest|remainder) of (the |your )?({_EARLIER} )?|(existing|previous|original) )"
    rf"(code|file|implementation){_FILLER}( here)?"
    rf"|{_LEAD}({_PHRASE}){_FILLER} here"
)
_DOTTED = re.compile(rf"{_LEAD}({_PHRASE}|{_KEPT})\b")
_HINT = re.compile(
    rf"\b({_KEPT}|rest|remainder|{_EARLIER}( \S+){{0,3}} {_CODE}|(goes?|{_CODE}) here|same as"
    r"|and so on|etc|snip|keep (the )?existing|todo implement)\b"
)
_DECLARES_STUBS = re.compile(r"Protocol|abstractmethod|overload")


@dataclass(frozen=True, slots=True)
class _Remark:
    text: str
    plain: bool
    """The words can hardly mean anything but that code was left out."""
    dotted: bool


def check_placeholders(change: Comparison, path: str, lost_definitions: bool) -> Iterator[Finding]:
    origin = change.origin(path)
    before, after = change.old.lines(origin) if origin else [], change.new.lines(path)
    added = Counter(after) - Counter(before)
    remarks = {line: remark for line in added if (remark := _remark(path, line))}
    if "..." in remarks and _allows_bare_dots(path, change.new.text(path)):
        del remarks["..."]
    opcodes = SequenceMatcher(None, before, after).get_opcodes() if remarks else []
    shrank = bool(remarks) and _count_code(after) < _count_code(before)
    for operation, old_start, old_end, start, end in opcodes:
        dropped = _count_code(before[old_start:old_end])
        put = _count_code([line for line in after[start:end] if line not in remarks])
        for number in range(start + 1, end + 1) if operation != "equal" else ():
            remark = remarks.get(after[number - 1])
            if remark is None or (change.new.is_quoted(path, number) and dropped <= put):
                continue  # In a string it is only text, unless it pushed other text out.
            severity = _weigh(remark, dropped, put, lost=lost_definitions and shrank)
            if remark.plain and not severity and not path.endswith(PROSE):
                severity = "error" if origin is None or shrank or lost_definitions else "warning"
            if severity:
                message = f"`{remark.text}` stands for omitted code; write that code out in full."
                yield Finding(path, number, "placeholder", message, severity)


def _weigh(remark: _Remark, dropped: int, put: int, *, lost: bool) -> Severity | None:
    """`dropped` and `put` count the lines of code that left and arrived where the remark is."""
    if dropped <= put:
        return "error" if lost and remark.dotted else None
    return "error" if remark.plain or remark.dotted or lost or not put else "warning"


def _remark(path: str, line: str) -> _Remark | None:
    comment = _COMMENT.search(line)
    is_heading = path.endswith(PROSE) and line.startswith(("#", "*"))
    if comment and not is_heading and not _is_in_quotes(line[: comment.start()]):
        text = _CLOSER.sub("", comment[1])
    elif _BARE.fullmatch(line) and not re.search(r"\.{3}[\w$\[({]|[,=;'\"]", line.strip(",")):
        text = line
    else:
        return None
    words = " ".join(re.findall(r"\w+", text.lower()))
    dotted = bool(_DOTS.search(text))
    if words.count(" ") >= _LONGEST:
        return None
    plain = bool(_PLAIN.fullmatch(words) or (dotted and _DOTTED.match(words)))
    leads_with_dots = dotted and not text[0].isalnum()
    return _Remark(text, plain, dotted) if plain or leads_with_dots or _HINT.search(words) else None


def _is_in_quotes(start_of_line: str) -> bool:
    return any(start_of_line.count(quote) % 2 for quote in "\"'`")


def _allows_bare_dots(path: str, text: str) -> bool:
    stubs = path.endswith(".py") and _DECLARES_STUBS.search(text)
    return bool(stubs) or path.endswith((".pyi", ".yaml", ".yml"))


def _count_code(lines: list[str]) -> int:
    return sum(1 for line in lines if re.search(r"\w", line) and not _is_comment(line))


def _is_comment(line: str) -> bool:
    return line.startswith(("//", "/*", "* ", "# ", "<!--", "-- "))
