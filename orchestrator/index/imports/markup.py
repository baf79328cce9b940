"""The parts of an HTML file that load or hold code."""

import re
from dataclasses import dataclass, field
from html.parser import HTMLParser
from typing import Literal

from orchestrator.index.imports.reference import Kind, Reference

Language = Literal["script", "module", "typescript", "handler", "json", "importmap", "css"]

TEMPLATE_TAG = re.compile(r"\{\{|\{%|<%|<\?(?:php|=)")
_SCRIPT_TYPES: dict[str, Language] = {
    "": "script",
    "text/javascript": "script",
    "application/javascript": "script",
    "module": "module",
    "importmap": "importmap",
    "application/json": "json",
    "application/ld+json": "json",
    "speculationrules": "json",
}
_LINK_KINDS: dict[str, Kind] = {"stylesheet": "stylesheet", "modulepreload": "module"}
_SOURCE_TAGS = {"img", "iframe", "source", "audio", "video", "track", "embed"}


@dataclass(frozen=True, slots=True)
class Inline:
    language: Language
    text: str
    line: int


@dataclass(slots=True)
class Markup:
    references: list[Reference] = field(default_factory=list)
    inline: list[Inline] = field(default_factory=list)
    ids: set[str] = field(default_factory=set)
    is_document: bool = False
    """A whole page, as opposed to a fragment."""
    has_base: bool = False
    unclosed: tuple[str, int] | None = None
    """The opening tag that swallows the rest of the file, and its line."""


def read_markup(source: bytes) -> Markup:
    reader = _Reader()
    # Some versions of the parser raise on a marked section, which browsers read as a comment.
    reader.feed(source.decode("utf-8-sig", errors="replace").replace("<![", "<!_"))
    if reader.rawdata.startswith("<!--") and not reader.markup.unclosed:
        reader.markup.unclosed = ("<!--", reader.getpos()[0])
    return reader.markup


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.markup = Markup()
        self._language: Language | None = None

    def handle_decl(self, decl: str) -> None:
        self.markup.is_document = True

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: (value or "").strip() for name, value in attrs}
        line = self.getpos()[0]
        self.markup.is_document |= tag in ("html", "head", "body")
        self.markup.has_base |= tag == "base" and "href" in values
        self.markup.ids.update(values[name] for name in ("id", "name") if name in values)
        self.markup.inline += [
            Inline("handler", code, line) for name, code in values.items() if name.startswith("on")
        ]
        if tag in ("script", "style"):
            self.markup.unclosed = (f"<{tag}>", line)
            self._language = None if "src" in values else _language(tag, values)
        kind, url = _loaded(tag, values)
        if url:
            self.markup.references.append(Reference(kind, url, line))

    def handle_endtag(self, tag: str) -> None:
        if tag in ("script", "style"):
            self.markup.unclosed = self._language = None

    def handle_data(self, data: str) -> None:
        if self._language and data.strip():
            self.markup.inline.append(Inline(self._language, data, self.getpos()[0]))


def _language(tag: str, values: dict[str, str]) -> Language | None:
    declared = values.get("type", "").lower()
    if tag == "style":
        return "css" if declared in ("", "text/css") and "lang" not in values else None
    return "typescript" if values.get("lang") == "ts" else _SCRIPT_TYPES.get(declared)


def _loaded(tag: str, values: dict[str, str]) -> tuple[Kind, str | None]:
    if tag == "script":
        return "module" if _language(tag, values) == "module" else "script", values.get("src")
    if tag in ("link", "a"):
        relations = values.get("rel", "").lower().split()
        kinds = [_LINK_KINDS[word] for word in relations if word in _LINK_KINDS]
        return kinds[0] if kinds else "asset", values.get("href")
    return "asset", values.get("src") if tag in _SOURCE_TAGS else None
