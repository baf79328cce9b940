from pathlib import Path

import pytest

from orchestrator.models import tokens
from orchestrator.models.tokens import estimate_tokens


@pytest.mark.parametrize(
    ("text", "at_least"), [("", 0), ("1234567890", 10), ("日本語のテキスト", 16), ("a\n" * 50, 100)]
)
def test_dense_text_is_not_counted_as_prose(text, at_least):
    assert estimate_tokens(text) >= at_least


def test_code_takes_two_to_four_characters_a_token():
    source = Path(tokens.__file__).read_text()
    assert 2 < len(source) / estimate_tokens(source) < 4
