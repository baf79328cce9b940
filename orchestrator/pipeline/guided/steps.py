"""The pieces of work that a guided run is made of."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class WriteFile:
    path: str
    note: str = ""
    opening: str = ""
    closing: str = ""
    """If given, the model writes only the block that `opening` begins, and this follows it."""

    def __str__(self) -> str:
        return f"Write {self.path}"


@dataclass(frozen=True, slots=True)
class RewritePart:
    path: str
    label: str
    note: str = ""

    def __str__(self) -> str:
        return f"Change {self.label} in {self.path}"


@dataclass(frozen=True, slots=True)
class AddPart:
    path: str
    name: str
    container: str | None = None
    """The label of the class that gets it as a method."""
    note: str = ""

    def __str__(self) -> str:
        return f"Add {self.name} to {self.path}"


@dataclass(frozen=True, slots=True)
class RenameSymbol:
    """Needs no model."""

    path: str
    old: str
    new: str

    def __str__(self) -> str:
        return f"Rename {self.old} to {self.new} in {self.path}"


@dataclass(frozen=True, slots=True)
class MoveFile:
    """Needs no model. With nowhere to go, the file is deleted."""

    path: str
    to: str | None

    def __str__(self) -> str:
        return f"Move {self.path} to {self.to}" if self.to else f"Delete {self.path}"


@dataclass(frozen=True, slots=True)
class Splice:
    """Needs no model: puts one line in place of those from start up to end, counted from 0."""

    path: str
    start: int
    end: int
    line: str


WritingStep = WriteFile | RewritePart | AddPart
Step = WritingStep | RenameSymbol | MoveFile | Splice
