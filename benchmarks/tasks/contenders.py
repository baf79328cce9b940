"""The command lines that put one request to each contender."""

import json
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path

from benchmarks.tasks.scoring import Task
from benchmarks.tasks.servers import WINDOW, Server

AIDER_REPLY_TOKENS = 3000
LARGEST_REWRITE = 4000
"""In bytes. A small model is better at whole files than at hunks, but has no time for long ones."""
PROJECT_ENVIRONMENT = "export PATH=.venv/bin:node_modules/.bin:$PATH PYTHONPATH=src:."


@dataclass(frozen=True)
class Command:
    arguments: list[str]
    environment: dict[str, str]


def orchestrator(request: str, server: Server, strategy: str) -> Command:
    """It gets the request alone."""
    model = f"{'openai' if server.key else 'ollama'}/{server.model}"
    arguments = [sys.executable, "-m", "orchestrator", "run", "--json", "--strategy", strategy]
    arguments += ["--model", model, "--context-window", str(WINDOW), "--", request]
    address = {"OPENAI_BASE_URL": f"{server.url}/v1"} if server.key else {"OLLAMA_HOST": server.url}
    return Command(arguments, address)


def aider(
    program: str, task: Task, request: str, server: Server, project: Path, notes: Path
) -> Command:
    """It is told the files and the tests, and spared reasoning, commits and network look-ups."""
    files = [project / path for path in task.files]
    size = sum(file.stat().st_size for file in files if file.exists())
    # With no git, it runs commands in the folder that its files share.
    test = f"cd {shlex.quote(str(project))}; {PROJECT_ENVIRONMENT}; {task.test_command}"
    tests = ("--auto-test", "--test-cmd", test)
    provider, options = "ollama_chat", {"num_ctx": WINDOW, "think": False}
    environment = {"OLLAMA_API_BASE": server.url}
    if server.key:
        provider = "openai"
        options = {"extra_body": {"chat_template_kwargs": {"enable_thinking": False}}}
        environment = {"OPENAI_API_BASE": f"{server.url}/v1", "OPENAI_API_KEY": "none"}
    name, options = f"{provider}/{server.model}", options | {"max_tokens": AIDER_REPLY_TOKENS}
    settings = notes / "aider-settings.yml"
    settings.write_text(json.dumps([{"name": name, "extra_params": options}]), encoding="utf-8")
    metadata = notes / "aider-metadata.json"
    limits = {"max_input_tokens": WINDOW, "litellm_provider": provider, "mode": "chat"}
    metadata.write_text(json.dumps({name: limits}), encoding="utf-8")
    arguments = [
        *(program, "--model", name, "--message", request),
        *("--model-settings-file", str(settings), "--model-metadata-file", str(metadata)),
        *("--chat-history-file", str(notes / "aider-chat.md"), "--restore-chat-history"),
        *("--max-chat-history-tokens", str(WINDOW)),  # Else it spends its time on summaries.
        *("--input-history-file", str(notes / "aider-input.txt")),
        *("--yes-always", "--no-git", "--no-pretty", "--no-suggest-shell-commands"),
        *("--no-check-update", "--no-show-release-notes", "--no-analytics", "--no-detect-urls"),
        *(
            "--no-show-model-warnings",
            "--edit-format",
            "diff" if size > LARGEST_REWRITE else "whole",
        ),
        *(tests if task.test_command else ()),
        *task.files,
    ]
    return Command(arguments, environment | {"LITELLM_LOCAL_MODEL_COST_MAP": "True"})
