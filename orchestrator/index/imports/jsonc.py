"""JSON with comments and trailing commas, as in tsconfig.json."""

import json
import re
from typing import Any

_STRING = r'("(?:[^"\\\n]|\\.)*")'
_COMMENT = re.compile(rf"{_STRING}|//[^\n]*|/\*[\s\S]*?\*/")
_TRAILING_COMMA = re.compile(rf"{_STRING}|,(?=\s*[}}\]])")


def to_json(text: str) -> str:
    """Strict JSON with the same line numbers."""
    for pattern in (_COMMENT, _TRAILING_COMMA):
        text = pattern.sub(lambda match: match[1] or " " + "\n" * match[0].count("\n"), text)
    return text


def read_object(source: bytes | None) -> dict[str, Any]:
    """A configuration file's settings. One that is absent or broken has none."""
    try:
        return as_object(json.loads(to_json((source or b"").decode("utf-8-sig"))))
    except (ValueError, RecursionError):
        return {}


def as_object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_strings(value: object) -> list[str]:
    """The strings in a setting that may be one string, a list or a table of them."""
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return [string for item in items for string in as_strings(item)]
    return [value] if isinstance(value, str) else []
