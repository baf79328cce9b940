import pytest

from orchestrator.chat.arithmetic import calculate


@pytest.mark.parametrize(
    ("message", "ending"),
    [
        ("0.1 + 0.2", "= 0.3"),
        ("what's 2^10", "= 1024"),
        ("calculate 15% of 80", "= 12"),
        ("1,000 divided by 8 =", "= 125"),
        ("7 x -6", "= -42"),
        ("-7 % 3", "= 2"),
        ("1/3", "= 0.333333333333"),
        ("1/0", "no value."),
        ("9**9**9**9", "work out."),
    ],
)
def test_sums(message, ending):
    assert calculate(message).endswith(ending)


@pytest.mark.parametrize(
    "message", ["42", "-1", "__import__('os')", "1 +", "(1)(2)", "make it 2 + 2", "...", "(" * 199]
)
def test_anything_else_is_no_sum(message):
    assert calculate(message) is None
