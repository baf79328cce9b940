"""Dataclasses as stored text. Their field names are part of the database's format.

The JSON is ASCII, so it holds whatever a model writes, NULs and lone surrogates included.
"""

import json
import zlib
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable
from dataclasses import fields
from functools import cache
from typing import Any, TypeVar, get_args

from orchestrator.changes.changeset import ChangeSet, FileChange
from orchestrator.core.events import Event
from orchestrator.core.frames import Frame

T = TypeVar("T")

_EVENTS = {kind.phase: kind for kind in get_args(Event)}


def _plain(value: Any) -> Any:
    if isinstance(value, bytes):
        return b64encode(value).decode()
    return {name: getattr(value, name) for name in _field_names(value.__class__)}


@cache
def _field_names(kind: Any) -> tuple[str, ...]:
    return tuple(field.name for field in fields(kind))


encode = json.JSONEncoder(default=_plain, separators=(",", ":")).encode


@cache
def _builder(kind: Any) -> Callable[[Any], Any]:
    from pydantic import TypeAdapter

    return TypeAdapter(kind).validate_python


def decode(kind: type[T], text: str) -> T:
    value: T = _builder(kind)(json.loads(text))  # type: ignore[arg-type]
    return value


def compress(text: str) -> bytes:
    return zlib.compress(text.encode())


def expand(data: bytes) -> str:
    return zlib.decompress(data).decode()


def encode_frames(frames: Iterable[Frame]) -> str:
    return encode([(f.seq, f.elapsed, f.model, f.event.phase, f.event) for f in frames])


def decode_frames(run: str, text: str) -> list[Frame]:
    return [
        Frame(run, seq, elapsed, model, _builder(_EVENTS[phase])(event))
        for seq, elapsed, model, phase, event in json.loads(text)
    ]


def decode_changes(text: str) -> ChangeSet:
    return {
        path: FileChange(_bytes(change["before"]), _bytes(change["after"]), change["renamed_from"])
        for path, change in json.loads(text).items()
    }


def _bytes(text: str | None) -> bytes | None:
    return None if text is None else b64decode(text)
