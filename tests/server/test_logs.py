import json
import logging

import pytest

from orchestrator.core.settings import Settings
from orchestrator.server.logs import Formatter


def formatted(settings, message, **fields):
    return Formatter(settings).format(
        logging.makeLogRecord({"msg": message, "levelname": "INFO", "fields": fields})
    )


@pytest.mark.parametrize("form", ["text", "json"])
def test_secrets_are_masked_and_a_value_cannot_forge_a_line(monkeypatch, form):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-the-key")
    settings = Settings(token="the-token", log_format=form)

    line = formatted(settings, "sk-the-key at\nhttp://me:pass@host/v1", project="the-token\nx=1")

    assert not [secret for secret in ("sk-the-key", "the-token", "pass", "\n") if secret in line]
    assert "http://***@host/v1" in line


def test_fields_are_pairs_or_keys():
    fields = {"run": "r1", "files": ["a b.js"], "error": None}

    assert formatted(Settings(), "ended", **fields).endswith(' info ended run=r1 files=["a b.js"]')
    assert json.loads(formatted(Settings(log_format="json"), "ended", **fields))["run"] == "r1"
