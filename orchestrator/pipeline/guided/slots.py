"""Where in a file a step's code goes, and how that code begins."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from orchestrator.index.imports.references import JAVASCRIPT, PYTHON
from orchestrator.pipeline.guided.parts import Part, end_of_block, indentation, opening_of, parts_of
from orchestrator.pipeline.guided.steps import AddPart, RewritePart

_HEADER = re.compile(r"(?!if|for|while|switch|with|class|@)[\w ]+\([^=]*\w\)[^=()]*[:{]")
_EXIT = re.compile(r"\b(?:return;?$|raise\b|throw\b)", re.M)
_FENCE_LINE = re.compile(r"^```.*$", re.M)


@dataclass(frozen=True, slots=True)
class Slot:
    start: int
    end: int
    opening: str
    gap: int = 0
    """Blank lines that part a new definition from the one before it."""
    header: str = ""
    """A function's name and parameters. Given as the opening, they keep the callers working."""

    def code_in(self, reply: str) -> tuple[list[str], bool]:
        """The part's lines in a reply so far, and whether the reply has gone past them.

        The part is looked for by its opening, since a model that ignores a prefill may put
        words, or the rest of the file, around it.
        """
        wanted = re.search(rf"^[ \t]*{re.escape(self.opening.strip())}", reply, re.M)
        if not wanted:
            return [], False
        code, *after_fence = _FENCE_LINE.split(reply[wanted.start() :], maxsplit=1)
        lines = code.split("\n")
        end, is_proven = end_of_block(lines, 0)
        given, needed = indentation(lines[0]), indentation(self.opening)
        moved = [needed + line[len(given) :] if line.startswith(given) else line for line in lines]
        return [line if line.strip() else "" for line in moved[:end]], is_proven or bool(
            after_fence
        )


def up_to_next_check(function: Sequence[str]) -> str:
    """Its lines through the early exits that it has, and the start of one more. Empty if none.

    Asked for another check, a small model tends to write it over the one that is there.
    """
    indent = indentation(next((line for line in function[1:] if line.strip()), ""))
    for start in reversed(range(1, len(function))):
        end = end_of_block(function, start)[0]
        if function[start].startswith(f"{indent}if") and _EXIT.search(
            "\n".join(function[start:end])
        ):
            is_before_the_work = any(line.strip(" \t});") for line in function[end:])
            return "\n".join([*function[:end], f"{indent}if"]) if is_before_the_work else ""
    return ""


def _slot_of(part: Part, first_line: str) -> Slot:
    # Tokenizers join a closing bracket to what follows, so a prefill must stop short of it.
    header = first_line.rpartition(")")[0] if _HEADER.fullmatch(first_line.strip()) else ""
    return Slot(part.start, part.end, opening_of(first_line), header=header)


def slot_for(step: RewritePart | AddPart, lines: Sequence[str]) -> Slot | None:
    """None if an earlier step has taken the part away."""
    parts = parts_of(lines)
    label = step.label if isinstance(step, RewritePart) else step.container
    part = next((part for part in parts if part.label == label), None)
    if isinstance(step, RewritePart):
        return _slot_of(part, lines[part.start]) if part else None
    is_python = step.path.endswith(PYTHON)
    if part:
        members = [line for line in lines[part.start + 1 : part.end] if line.strip(" \t{}")]
        indent = indentation(members[0]) if members else indentation(lines[part.start]) + "  "
        place = part.end if is_python else part.end - 1
        return Slot(place, place, f"{indent}{'def ' * is_python}{step.name}", 1)
    outermost = [part for part in parts if not indentation(lines[part.start])]
    if is_python:
        # After the definitions, and so before any statements that call them.
        outermost = [
            p for p in outermost if re.match("(?:async )?def |class ", p.label)
        ] or outermost
    place = outermost[-1].end if outermost else max(len(lines) - 1, 0)
    keyword = "def " * is_python
    if step.path.endswith(JAVASCRIPT) and step.name.isidentifier():
        keyword = "export " * any(line.startswith("export ") for line in lines) + "function "
    return Slot(place, place, keyword + step.name, 2 if is_python else 1)
