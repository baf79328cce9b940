"""The lines that name a file: labels above or inside a fence, `Delete:` and `Rename:`."""

import re
from dataclasses import dataclass
from enum import IntEnum

from orchestrator.changes.blocks import Delete, Rename
from orchestrator.changes.names import clean_path, looks_like_path

MAX_LABEL_LENGTH = 400
"""A longer line names no file. The bound also keeps the time for each line constant."""


class Strength(IntEnum):
    MENTION = 1
    """A sentence speaks of the file. Enough for hunks, which must match it anyway."""
    NAME = 2
    """The path stands alone, or a sentence presents the whole file."""
    KEYWORD = 3
    """`File: path`, or the like."""


@dataclass(frozen=True, slots=True)
class Label:
    path: str
    strength: Strength
    tentative: bool = False
    """The words leave open whether the whole file follows, or only a part."""


_ORNAMENT = re.compile(r"^(?:(?:#+|[-*+>•]|\d+[.)]|Step \d+[:.]|[-=]{2,}|[^\w\x00-\x7f“]+)\s+)+")
_COMMENT = re.compile(r"(?://+|#+|--|;+|/\*+|<!--|\{/\*)\s*(.+?)\s*(?:\*+/\}?|-->)?")
_TAG = re.compile(r"""<file\s+(?:path|name)=["'](.+?)["'].*>|<(?:file_?)?path>(.+)</\w+>""")
_FILE = re.compile(
    r"(?:(?:new|updated?|modif(?:y|ied)|edit(?:ed)?|created?|changed?|add(?:ed)?|full|target) )?"
    r"(?:file[ _]?(?:name|path)?|(path))(?: ?#?\d+| to \w+)? ?[:\uff1a]\s*(.+)",
    re.IGNORECASE,
)
_VERB = re.compile(
    r"(?:(?:new|updated|modified|created?|rewrite):|file|updated|modified) (.+)",
    re.IGNORECASE,
)
_DELETE = re.compile(r"(delete|deleted|remove)(?: files?)? ?:\s*(.+)", re.IGNORECASE)
_RENAME = re.compile(
    r"(rename|renamed|move)(?: file)? ?:\s*(?:from )?(.+?)(?:\s*(?:-+>|=>|→)\s*| to )(.+)",
    re.IGNORECASE,
)
_DASHED_REMARK = re.compile(r"(.*?(?:\.\w+|`))\s+(?:[-\u2013—#]|--|//)\s(?!.*\.\w+$).*")
_IN_SENTENCE = re.compile(r"`([^`]+)`|([\w./\\@\[\]-]+)")
_PRESENTS = re.compile(
    r"(?:(?:updated|new|full|complete|revised|final|corrected|fixed|modified|rewritten)"
    r"(?: (?:version|contents?|code) (?:of|for))?|create(?: a)?(?: new)?|save (?:this|it) as"
    r"|replace the (?:\w+ )?contents? of)(?: the| your)?(?: file)?(?: called| named)? "
    r"PATH(?: file)?(?: with [\w ]+)?[:.]?$",
    re.IGNORECASE,
)
_HEADS = re.compile(
    r"(?:\w+ ){1,3}\(PATH\):?|\w+(?::| -) PATH:?"
    r"|(?:.*[ ,])?(?:update|modify|edit|change|rewrite|replace)(?: the| your)? PATH(?: file)?"
    r"(?::?| (?:to|with|as|like) .*:)",
    re.IGNORECASE,
)
_ASIDE = re.compile(
    r"\b(examples?|e\.g|usage|instance|use it|call it|could|optional(ly)?|snippet|excerpt|run"
    r"|output|prints?|add|append|insert|current(ly)?|original|reference|expected"
    r"|sample|before|old code|previous(ly)?)\b",
    re.IGNORECASE,
)
_INFO_ATTRIBUTE = re.compile(
    r"""\b(?:title|file|filename|filepath|path|name)\s*[=:]\s*("[^"]+"|'[^']+'|[^\s}]+)"""
)


def _bare(line: str) -> str:
    """The line without Markdown's headings, bullets, rules and emphasis."""
    text = _ORNAMENT.sub("", line.strip().replace("\xa0", " ").replace("**", ""))
    text = re.sub(r"\s+[-=#]{2,}$", "", text)
    wrapped = re.fullmatch(r"([`*])([^`*]+:[^`*]+)\1|\[(\w+:.+)\]", text)
    return (wrapped[2] or wrapped[3]) if wrapped else text


def _path_in(text: str) -> str:
    """The path at the start of a label's text, without a remark such as "(new file)"."""
    if dashed := _DASHED_REMARK.fullmatch(text):
        text = dashed[1]
    text = re.sub(r"\s+(?:\([^()]*\)|\[[^\[\]]*\]):?$", "", text.strip())
    return clean_path(re.sub(r"(?<=[\w`])[.,;]$", "", text))


def read_label(line: str) -> Label | None:
    if len(line) > MAX_LABEL_LENGTH:
        return None
    text = _bare(line)
    if tag := _TAG.fullmatch(text):
        return Label(clean_path(tag[1] or tag[2]), Strength.KEYWORD)
    if keyword := _FILE.fullmatch(uncommented(text) or text):
        path = _path_in(keyword[2])
        if looks_like_path(path, spaces=True) or (
            not keyword[1] and ("/" in path or " " not in path)
        ):
            return Label(path, Strength.KEYWORD)
        return Label(path, Strength.NAME) if re.fullmatch(r"[\w-]+(/[\w-]+)*", path) else None
    verb = _VERB.fullmatch(text)
    named = verb[1] if verb else uncommented(text) or text
    path = _path_in(named)
    if looks_like_path(path, spaces=named.startswith(f"`{path}`")):
        return Label(path, Strength.NAME)
    return _read_sentence(text)


def _read_sentence(text: str) -> Label | None:
    words = {clean_path(m[1] or m[2].rstrip(".")): m[0] for m in _IN_SENTENCE.finditer(text)}
    paths = [word for word in words if looks_like_path(word)]
    if len(paths) != 1:
        return None
    shape = text.replace(words[paths[0]], "PATH")
    presents = bool(_PRESENTS.search(shape))
    if is_aside(shape) or not (presents or _HEADS.fullmatch(shape)):
        return Label(paths[0], Strength.MENTION)
    return Label(paths[0], Strength.NAME, tentative=not presents)


def uncommented(line: str) -> str | None:
    comment = _COMMENT.fullmatch(line.strip()) if len(line) <= MAX_LABEL_LENGTH else None
    return comment[1] if comment else None


def read_inner_label(line: str) -> Label | None:
    """A fence's first line, if it does nothing but name a file."""
    label = read_label(line)
    if label is None or label.strength is Strength.KEYWORD:
        return label
    is_alone = _path_in(uncommented(line) or line) == label.path
    return label if is_alone and label.strength is Strength.NAME else None


def read_info(info: str) -> tuple[str, str | None]:
    """The language and the path in what follows a fence's opening backticks."""
    info = info.strip()[:MAX_LABEL_LENGTH]
    language, rest = re.split(r"[:\s{]|$", info, maxsplit=1)
    if attribute := _INFO_ATTRIBUTE.search(info):
        path = clean_path(attribute[1])
        is_path = looks_like_path(path, spaces=True) or not attribute[0].startswith(("t", "n"))
        return language.lower(), path if is_path else None
    if looks_like_path(clean_path(language)) and ("." in language or "/" in language):
        return "", clean_path(language)
    path = clean_path(re.sub(r"^\s*[(\[](.+)[)\]]$", r"\1", uncommented(rest) or rest))
    is_path = looks_like_path(path, spaces=info[len(language) :].startswith(":"))
    return language.lower(), path if is_path else None


def read_directives(line: str) -> list[Delete | Rename]:
    if len(line) > MAX_LABEL_LENGTH:
        return []
    text = _bare(line)
    if found := _RENAME.fullmatch(text):
        source, target = _path_in(found[2]), _path_in(found[3])
        if target.endswith("/"):
            target += source.rpartition("/")[2]
        return [Rename(target, source, _is_tentative(found[1], source))]
    if found := _DELETE.fullmatch(text):
        paths = [_path_in(part) for part in re.split(r",\s*(?:and )?| and ", found[2])]
        if not all(map(looks_like_path, paths)):
            paths = [_path_in(found[2])]
        return [Delete(path, _is_tentative(found[1], path)) for path in paths]
    return []


def _is_tentative(verb: str, path: str) -> bool:
    is_path = looks_like_path(path) or ("/" in path and " " not in path)
    return verb.lower() not in ("delete", "rename") or not is_path


def is_aside(prose: str) -> bool:
    """Whether a sentence introduces an example or a fragment, rather than a file."""
    return bool(_ASIDE.search(prose))
