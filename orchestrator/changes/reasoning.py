"""The tags around a model's reasoning. In a file, or quoted in a sentence, they are only text."""

import re

_NAME = r"(?:think|thinking|thought|reasoning|reflection|seed:think)"
_OPENING = re.compile(rf"\s*+(?:<{_NAME}>|\[THINK\]|◁think▷)", re.IGNORECASE)
_CLOSING = re.compile(
    rf"(?<![`'\"])(?:</{_NAME}>|\[/THINK\]|◁/think▷)(?![`'\"][^`])", re.IGNORECASE
)


def after_opening(line: str) -> str | None:
    """The rest of the line, if it starts the reasoning."""
    found = _OPENING.match(line)
    return line[found.end() :] if found else None


def after_closing(line: str) -> str | None:
    found = _CLOSING.search(line)
    return line[found.end() :] if found else None


def after_lone_closing(line: str) -> str | None:
    """Some chat templates put the opening tag in the prompt, so only the closing one arrives."""
    found = _CLOSING.search(line)
    if found is None or _OPENING.search(line[: found.start()]):
        return None
    before, after = line[: found.start()], line[found.end() :]
    is_in_sentence = before.strip() and after.strip() and not re.match(r"[A-Z`*#]", after)
    return None if is_in_sentence else after
