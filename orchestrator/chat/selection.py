"""Layer 1: a message that is nothing but the choice of an option."""

import re
from collections.abc import Sequence

from orchestrator.core.events import Answer, Option

_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()  # noqa: SIM905
_NUMBERS = "one two three four five six seven eight nine ten".split()  # noqa: SIM905
_PLACES = {
    word: at for words in (_ORDINALS, _NUMBERS, "abcdefghij") for at, word in enumerate(words)
}
_SELECTION = re.compile(
    r"(?:(?:ok|okay|yes|please) )*(?:(?:i ?(?:ll|d)? |lets )?(?:pick|choose|select|take|use|open"
    r"|want|like|meant?|go with) )?(?:the )?(?:(?:option|number|no|choice|item) ?)?"
    rf"(?:(\d{{1,2}})(?:st|nd|rd|th)?|({'|'.join(_PLACES)}|last))"
    r"(?: (?:one|option|choice|item))?(?: (?:please|thanks))?"
)
_SUM = re.compile(r"[-+*/^%]\s*\d|\d\.\d")


def _plain(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


def select(message: str, options: Sequence[Option]) -> Option | Answer | None:
    """The option picked, an answer if there is none such, or None if this is no selection."""
    text = _plain(message)
    squeezed = text.replace(" ", "")
    labelled = [option for option in options if _plain(option.label).replace(" ", "") == squeezed]
    if len(labelled) == 1 and text:
        return labelled[0]
    match = _SELECTION.fullmatch(text.replace("let s", "lets"))
    if not match or _SUM.search(message):
        return None
    if not options:
        return Answer("There are no recent options to pick from. What would you like?", "selection")
    digits, word = match.groups()
    place = int(digits) - 1 if digits else _PLACES.get(word, len(options) - 1)
    if 0 <= place < len(options):
        return options[place]
    return Answer(
        f"The options go from 1 to {len(options)}. Which one?", "selection", tuple(options)
    )
