import signal
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import httpx
import pytest
import yaml
from click.testing import CliRunner

from orchestrator.cli import options
from orchestrator.cli.main import main
from tests.support.cluster import running_worker, worker_process
from tests.support.postgres import PASSWORD
from tests.support.replies import run_script
from tests.support.service import (
    PATIENCE,
    PAUSES_HALFWAY,
    details_of,
    run_of,
    running_service,
    service_process,
    status_of,
)

ROOT = Path(__file__).parents[2]


def command(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def copy_store(settings, url, *file):
    return command(
        "copy-store", *file, "--projects-dir", settings.projects_dir, "--database-url", url
    )


def test_a_copied_store_has_everything_and_goes_on_from_there(settings, postgres_url, model):
    with service_process(settings.projects_dir, model.url) as before:
        applied = before.run("demo", "Create some notes")
        proposed = run_of(before.run("other", "Create some notes", review=True))
        calls = before.get(f"/api/runs/{proposed}/calls")
        messages = before.get("/api/projects/demo/messages")
        model.responder = run_script(PAUSES_HALFWAY)
        with before.stream("crashed", "Create some notes") as crashed:
            crashed.until_text("first line")

    copied = copy_store(settings, postgres_url)
    again = copy_store(settings, postgres_url)

    assert copied.output == "Copied projects: 3, conversations: 3, runs: 3.\n"
    assert (again.exit_code, "already holds projects" in again.output) == (1, True)
    moved = replace(settings, database_url=postgres_url)
    with running_service(moved) as after, running_worker(moved):
        assert after.replay(run_of(applied)) == applied
        assert after.get(f"/api/runs/{proposed}/calls") == calls
        assert after.get("/api/projects/demo/messages") == messages
        assert details_of(after.replay(crashed.run))["error"]["code"] == "interrupted"
        assert after.client.post(f"/api/runs/{proposed}/apply").json()["status"] == "applied"
        assert after.client.post("/api/projects/demo/conversations").status_code == 201
        assert status_of(after.run("demo", "2 + 2")) == "answered"


def test_a_store_of_an_older_format_is_copied_from_any_file(settings, postgres_url, tmp_path):
    file = tmp_path / "old 100%?.db"
    with closing(sqlite3.connect(file)) as connection:
        connection.executescript((ROOT / "tests/store/formats/1.sql").read_text())

    assert "runs: 2" in copy_store(settings, postgres_url, file).output


def test_a_store_that_is_missing_or_in_use_is_not_copied(settings, postgres_url):
    assert "There is no store at" in copy_store(settings, postgres_url).output
    with running_service(settings):
        assert "Stop it" in copy_store(settings, postgres_url).output


@pytest.mark.parametrize("name", ["worker", "copy-store"])
@pytest.mark.parametrize("given", [(), ("--database-url", "sqlite:///a.db")])
def test_these_commands_need_postgresql(name, given):
    result = command(name, *given)

    assert (result.exit_code, "postgresql://" in result.output) == (2, True)


@pytest.mark.parametrize("name", [("worker",), ("serve", "--port", "0")])
def test_a_wrong_password_is_named_and_not_shown(postgres_url, tmp_path, name):
    url = postgres_url.replace(PASSWORD, "mistaken")
    arguments = [sys.executable, "-m", "orchestrator", *name, "--database-url", url]

    result = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True)

    assert result.returncode == 1
    assert "password authentication failed" in result.stderr
    assert "mistaken" not in result.stderr
    assert "Traceback" not in result.stderr


def test_doctor_counts_the_workers(settings, postgres_url):
    def said(url):
        return command("doctor", "--model", settings.model, "--database-url", url).output

    assert "fix  PostgreSQL: reachable; workers: 0" in said(postgres_url)
    assert "does not exist" in said(postgres_url + "x")
    with running_worker(replace(settings, database_url=postgres_url)):
        assert "ok   PostgreSQL: reachable; workers: 1" in said(postgres_url)


def test_a_worker_has_metrics_and_ends_its_runs_on_ctrl_c(settings, postgres_url, model):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    flags = ("--database-url", postgres_url, "--metrics-port", str(port))
    with (
        running_service(replace(settings, database_url=postgres_url)) as service,
        worker_process(settings.projects_dir, model.url, *flags) as worker,
    ):
        service.run("demo", "Create some notes")
        model.responder = run_script(PAUSES_HALFWAY)
        with service.stream("other", "Create some notes") as stream:
            stream.until_text("first line")
            metrics = httpx.get(f"http://127.0.0.1:{port}/metrics", trust_env=False).text
            worker.process.send_signal(signal.SIGINT)

            assert details_of(stream.finish())["error"]["code"] == "shutdown"
        assert worker.process.wait(PATIENCE) == 0
    assert 'orchestrator_runs_total{status="applied"} 1.0' in metrics


@pytest.mark.parametrize(("name", "known"), [("web", options.SERVER), ("worker", options.WORKER)])
def test_the_compose_file_sets_only_what_its_commands_read(name, known):
    service = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"][name]
    ours = {key for key in service["environment"] if key.startswith("ORCHESTRATOR_")}

    assert service["command"][0] in main.commands
    assert "ORCHESTRATOR_DATABASE_URL" in ours
    assert ours <= {f"ORCHESTRATOR_{setting.upper()}" for setting in known}
