"""The index's speed and memory on Django 4.2. Each part prints its own figures. Linux only.

python -m benchmarks.index_speed --trees DIR cold [--aider PROGRAM]
python -m benchmarks.index_speed --trees DIR server
python -m benchmarks.index_speed --trees DIR scale
"""

import argparse
import os
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx

from benchmarks.ranking import fetch

PROGRAM = Path(sys.executable).with_name("orchestrator")
REQUESTS = (
    "Filtering on an annotated subquery raises a FieldError",
    "Admin changelist search should keep the active filters",
    "makemigrations crashes when a ForeignKey is renamed\n"
    "After renaming a field with a db_column, the autodetector emits RemoveField and AddField "
    "in place of RenameField. Running migrate then drops the column on SQLite and PostgreSQL.\n"
    'File "/srv/lib/django/db/migrations/autodetector.py", line 180, in _detect_changes\n'
    "ValueError: Related model 'shop.Order' cannot be resolved",
)
SEARCHES = ("QuerySet filter", "model", "admin form save", "get")


def run(command, **options):
    """Seconds, and the peak memory in MB of the largest process."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, **options)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"{command[0]} failed with status {process.returncode}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def copy(tree, target):
    return shutil.copytree(tree, target, ignore=shutil.ignore_patterns(".orchestrator"))


def index(folder, *, cold=True):
    if cold:
        shutil.rmtree(folder / ".orchestrator", ignore_errors=True)
    return run([PROGRAM, "context", REQUESTS[0], "--dir", folder])


def cold_index(folder):
    return sorted(index(folder) for _ in range(3))[1]


def cold(django, scratch, arguments):
    folder = copy(django, scratch / "django")
    seconds, memory = cold_index(folder)
    print(f"cold: {seconds:.2f} s, {memory:.0f} MB; cached: {index(folder, cold=False)[0]:.2f} s")
    if arguments.aider:
        git = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.com"]
        for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "Django"]):
            subprocess.run([*git, *step], cwd=folder, check=True)
        options = "--no-check-update --no-analytics --no-gitignore --no-show-model-warnings"
        environment = os.environ | {
            "HOME": str(scratch),
            "LITELLM_LOCAL_MODEL_COST_MAP": "True",
            "OPENAI_API_KEY": "unused",
        }
        command = [arguments.aider, "--show-repo-map", "--model", "gpt-4o", *options.split()]
        theirs, _ = run(
            command,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        print(f"aider: {theirs:.2f} s, {theirs / seconds:.1f} times as long")


def scale(django, scratch, _arguments):
    for number in range(10):
        copy(django, scratch / f"copy{number}")
    one, _ = cold_index(scratch / "copy0")
    ten, memory = index(scratch)
    print(f"one: {one:.2f} s; ten: {ten:.2f} s, {ten / one:.1f} times as long, {memory:.0f} MB")


def server(django, scratch, _arguments):
    folder = copy(django, scratch / "django")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [PROGRAM, "serve", "--port", str(port), "--projects-dir", scratch]
    transport = httpx.HTTPTransport(retries=6)
    with (
        subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process,
        httpx.Client(
            base_url=f"http://127.0.0.1:{port}", transport=transport, timeout=60
        ) as client,
    ):
        try:
            time_routes(client, folder)
        finally:
            process.terminate()


def time_routes(client, folder):
    def get(route, query):
        start = time.perf_counter()
        response = client.get(f"/api/projects/django/{route}", params={"q": query})
        return 1000 * (time.perf_counter() - start), response.raise_for_status().text

    for route, queries in (("context", REQUESTS), ("search", SEARCHES)):
        for query in queries:
            times = [get(route, query)[0] for _ in range(22)][2:]
            label = f"{route} {query[:30]!r}"
            print(f"{label}: median {statistics.median(times):.1f} ms, worst {max(times):.1f} ms")
    times = []
    for number in range(10):
        (folder / "edited.py").write_text(f"def outside_edit_{number}(): ...\n")
        milliseconds, answer = get("search", "outside_edit")
        if f"outside_edit_{number}" not in answer:
            raise SystemExit("The search missed an edit that was made just before it.")
        times.append(milliseconds)
    print(f"search just after an outside edit: median {statistics.median(times):.1f} ms")


def main():
    parts = {"cold": cold, "server": server, "scale": scale}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=parts)
    parser.add_argument("--trees", type=Path, required=True, help="where Django is unpacked")
    parser.add_argument("--aider", type=Path, help="aider's program, to time beside ours")
    arguments = parser.parse_args()
    django = fetch(arguments.trees, "django", "4.2")
    with tempfile.TemporaryDirectory() as scratch:
        parts[arguments.part](django, Path(scratch), arguments)


if __name__ == "__main__":
    main()
