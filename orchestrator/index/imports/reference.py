"""One file's mention of another, and where it leads."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["import", "require", "python", "script", "module", "stylesheet", "asset"]


@dataclass(frozen=True, slots=True)
class Reference:
    """A statement that imports three names is three references."""

    kind: Kind
    specifier: str
    line: int
    name: str = ""
    """The export that is taken: empty for the module itself, `*` for all of them."""
    alias: str = ""
    """The local name, where it may stand for a module."""
    optional: bool = False
    """The code is ready for this to fail, or may never reach it."""


@dataclass(frozen=True, slots=True)
class Resolution:
    """With neither path, the reference leads outside the project."""

    found: str | None = None
    wanted: str | None = None
    """The file that would have to be created."""
    certain: bool = True
    """False where a server, a build step or an installed package may decide otherwise."""


OUTSIDE = Resolution()
