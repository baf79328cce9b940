import time
from email.utils import formatdate

import pytest

from orchestrator.models.failures import CallError


def retry_after(value):
    return CallError("Busy", 429, {"retry-after": value}).retry_after


@pytest.mark.parametrize(("value", "seconds"), [("7", 7), ("0.5", 0.5), ("soon", 0), ("nan", 0)])
def test_retry_after_in_seconds(value, seconds):
    assert retry_after(value) == seconds


def test_retry_after_as_a_date():
    assert retry_after(formatdate(time.time() + 1000, usegmt=True)) == pytest.approx(1000, abs=60)
