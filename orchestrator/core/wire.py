"""Dataclasses as the camelCase JSON that goes over the wire."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any


@cache
def camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.capitalize() for word in rest)


def to_wire(value: Any) -> Any:
    """Field names change case; a mapping's keys are data, and stay as they are."""
    if is_dataclass(value):
        return {camel_case(f.name): to_wire(getattr(value, f.name)) for f in fields(value)}
    if isinstance(value, Mapping):
        return {key: to_wire(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [to_wire(item) for item in value]
    return value
