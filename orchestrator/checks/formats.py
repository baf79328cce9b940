"""Syntax errors in data files, stylesheets and HTML."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from posixpath import splitext

from orchestrator.checks.linters import Problem
from orchestrator.checks.side import Side
from orchestrator.index.imports.jsonc import to_json
from orchestrator.index.imports.markup import TEMPLATE_TAG
from orchestrator.index.imports.references import HTML

_ALLOWS_COMMENTS = re.compile(
    r"\.(jsonc|code-workspace|code-snippets)$|(^|/)\.(vscode|devcontainer|zed)/"
    r"|(^|/)\.?([tj]sconfig|devcontainer|eslintrc|oxlintrc|babelrc|swcrc|jshintrc|mocharc|deno"
    r"|biome|turbo|nx|rush|tslint|typedoc|api-extractor|pyrightconfig|appsettings|launchSettings"
    r"|language-configuration|cspell|markdownlint|renovate|wrangler|angular)([.-][^/]*)?\.json$"
)


def format_problems(side: Side, path: str, *, had_comments: bool = False) -> list[Problem]:
    suffix, text = splitext(path)[1], side.text(path)
    try:
        if suffix in HTML:
            return list(_html(side, path))
        if _ALLOWS_COMMENTS.search(path) or (suffix == ".json" and had_comments):
            return _json(to_json(text)) if to_json(text).strip() else []
        return _READERS[suffix](text) if suffix in _READERS else []
    except RecursionError:
        return [Problem(1, "Brackets are nested too deeply to read")]


def has_json_comments(side: Side, path: str) -> bool:
    """A file that holds comments today is read by something that allows them."""
    if not path.endswith(".json") or path.endswith("package.json"):
        return False
    return any(line.startswith(("//", "/*")) for line in side.lines(path))


def _json(text: str) -> list[Problem]:
    def refuse(constant: str) -> None:
        raise json.JSONDecodeError(f"`{constant}` is not JSON", text, text.find(constant))

    try:
        json.loads(text, parse_constant=refuse, parse_int=str)
    except json.JSONDecodeError as error:
        before = text[: error.pos].rstrip()
        if before.endswith(",") and text[error.pos : error.pos + 1] in ("}", "]"):
            return [Problem(before.count("\n") + 1, "JSON allows no comma after the last item")]
        return [Problem(error.lineno, error.msg)]
    return []


def _json5(text: str) -> list[Problem]:
    import json5

    try:
        json5.loads(text)
    except ValueError as error:
        place = re.match(r"<string>:(\d+) (.*)", str(error))
        return [Problem(int(place[1]), place[2]) if place else Problem(1, str(error))]
    return []


def _toml(text: str) -> list[Problem]:
    import tomllib

    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        message, _, place = str(error).rpartition(" (at ")
        line = re.search(r"\d+", place)
        return [Problem(int(line[0]) if line else text.rstrip().count("\n") + 1, message)]
    return []


def _yaml(text: str) -> list[Problem]:
    """Reads events and builds no values, so any tag is welcome and nothing runs."""
    import yaml

    anchors = set()
    try:
        for event in yaml.parse(text, Loader=yaml.SafeLoader):
            if isinstance(event, yaml.AliasEvent) and event.anchor not in anchors:
                line = event.start_mark.line + 1 if event.start_mark else 1
                return [Problem(line, f"The anchor `{event.anchor}` is not defined")]
            anchors.add(getattr(event, "anchor", None))
    except yaml.MarkedYAMLError as error:
        return [
            Problem(error.problem_mark.line + 1 if error.problem_mark else 1, f"{error.problem}")
        ]
    except yaml.YAMLError as error:
        return [Problem(1, str(error).partition("\n")[0])]
    return []


def _css(text: str) -> list[Problem]:
    from orchestrator.checks.css import css_problems

    return css_problems(text)


def _html(side: Side, path: str) -> Iterator[Problem]:
    markup = side.markup(path)
    if markup.unclosed:
        tag, line = markup.unclosed
        yield Problem(line, f"`{tag}` is never closed")
    readers = {"css": _css, "json": _json, "importmap": _json}
    for inline in markup.inline:
        if inline.language in readers and not TEMPLATE_TAG.search(inline.text):
            for problem in readers[inline.language](inline.text):
                yield replace(problem, line=problem.line + inline.line - 1)


_READERS = {
    ".json": _json,
    ".webmanifest": _json,
    ".json5": _json5,
    ".toml": _toml,
    ".yaml": _yaml,
    ".yml": _yaml,
    ".css": _css,
}
