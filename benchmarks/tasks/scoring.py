"""Reads a folder of tasks, and runs a task's behavioural check on a result."""

import functools
import re
import shutil
import subprocess
import sys
import threading
import tomllib
from dataclasses import dataclass
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import sync_playwright


@dataclass(frozen=True)
class Task:
    id: str
    requests: list[str]
    """More than one when the task has follow-ups, which are sent in the same conversation."""
    project: Path | None
    files: list[str]
    in_browser: bool
    standing_check: str
    own_check: str

    def fault(self, folder: Path) -> str | None:
        """Say why the folder fails the task, or None when it passes."""
        return self._run(self.standing_check + self.own_check, folder)

    def breakage(self, folder: Path) -> str | None:
        """Say what no longer works that did before the task."""
        return self._run(self.standing_check, folder) if self.project else None

    def _run(self, code: str, folder: Path) -> str | None:
        return (_check_in_browser if self.in_browser else _check_in_python)(code, folder)


def load_tasks(folder: Path) -> list[Task]:
    data = tomllib.loads((folder / "tasks.toml").read_text(encoding="utf-8"))
    return [
        Task(
            id=task["id"],
            requests=[task["request"], *task.get("then", [])],
            project=folder / "projects" / task["project"] if "project" in task else None,
            files=task.get("files", []),
            in_browser="browser" in task,
            standing_check=data["always"].get(task.get("project"), ""),
            own_check=task.get("browser") or task["python"],
        )
        for task in data["task"]
    ]


def _check_in_python(code: str, folder: Path) -> str | None:
    command = [sys.executable, "-B", "-c", code]
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=20)
    except subprocess.TimeoutExpired:
        return "timed out"
    return (done.stderr.strip() or "failed").splitlines()[-1] if done.returncode else None


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


def _check_in_browser(code: str, folder: Path) -> str | None:
    handler = functools.partial(_QuietHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, sync_playwright() as playwright:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        origin = f"http://127.0.0.1:{server.server_port}/"
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.route(lambda url: not url.startswith(origin), lambda route: route.abort())
        page.set_default_timeout(5000)
        errors: list[str] = []
        page.on("pageerror", lambda error: errors.append(error.message))
        try:
            page.goto(origin + "index.html", timeout=30000)
            exec(code, {"page": page, "re": re})
        except Exception as error:
            errors.append(f"{type(error).__name__}: {error}".splitlines()[0])
        server.shutdown()
        return errors[0] if errors else None
