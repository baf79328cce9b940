"""How much of a window a text takes, without the model's tokenizer."""

import math
import re
from collections.abc import Iterable

from orchestrator.core.records import Message

# Byte-pair tokenizers part text at about these places. Some give each digit a token, and a
# character outside ASCII may take one for each of its bytes.
_PIECE = re.compile(rb" ?[A-Z]?[a-z]{1,6}| ?[A-Z]{1,2}| ?[!-/:-@\[-`{-~]{1,2}|\n? {1,12}|[\s\S]")
_MARGIN = 1.08
_TURN_MARKERS = 8
_TEMPLATE_PREAMBLE = 64


def estimate_tokens(text: str) -> int:
    """Errs high, so that a prompt which fits by this count fits the model."""
    return math.ceil(_MARGIN * _PIECE.subn(b"", text.encode(errors="replace"))[1])


def estimate_prompt(messages: Iterable[Message]) -> int:
    """With what a chat template adds."""
    return _TEMPLATE_PREAMBLE + sum(_TURN_MARKERS + estimate_tokens(m.content) for m in messages)
