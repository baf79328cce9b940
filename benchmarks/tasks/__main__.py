"""Run a folder of tasks through each contender, and print the results side by side.

A finished task is not run again for the same machine, model and contender, so an interrupted
pass resumes and aider's rows are reused. --again names the contenders to run afresh.
"""

import argparse
import json
import os
import platform
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import httpx

from benchmarks.tasks import contenders
from benchmarks.tasks.recorder import recording
from benchmarks.tasks.scoring import Task, load_tasks

CONTENDERS = ("orchestrator", "aider")
SUMMED = ("promptTokens", "outputTokens", "readingSeconds", "writingSeconds")

Row = dict[str, Any]


def attempt(task: Task, contender: str, options: argparse.Namespace, notes: Path) -> Row:
    """Run one task, keeping the prompts, replies, output and resulting project in `notes`."""
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch, "project")
        project.mkdir()
        if task.project:
            shutil.copytree(
                task.project, project, copy_function=shutil.copyfile, dirs_exist_ok=True
            )
        with (
            recording(options.ollama) as (relay, calls),
            (notes / "output.txt").open("wb") as output,
        ):
            began = time.monotonic()
            for request in task.requests:
                command = (
                    contenders.aider(options.aider, task, request, options.model, relay, notes)
                    if contender == "aider"
                    else contenders.orchestrator(request, options.model, relay)
                )
                subprocess.run(
                    command.arguments,
                    cwd=project,
                    env=os.environ | command.environment,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                )
            seconds = time.monotonic() - began
        summaries = [call.summary() for call in calls]
        (notes / "calls.json").write_text(json.dumps(summaries, indent=2), encoding="utf-8")
        shutil.copytree(project, notes / "project", ignore=shutil.ignore_patterns(".*"))
        fault = task.fault(project)
        return {
            "task": task.id,
            "fault": fault,
            "breakage": fault and task.breakage(project),
            "calls": len(calls),
            "seconds": seconds,
            "modelSeconds": sum(call.seconds for call in calls),
            **{key: sum(summary[key] for summary in summaries) for key in SUMMED},
        }


def row_for(task: Task, contender: str, options: argparse.Namespace) -> Row:
    machine = f"{platform.node()}-{os.cpu_count()}-cores"
    model = options.model.replace("/", "_").replace(":", "_")
    notes = options.results.resolve() / machine / model / contender / task.id
    stored = notes / "row.json"
    if contender in options.again or not stored.exists():
        shutil.rmtree(notes, ignore_errors=True)
        notes.mkdir(parents=True)
        load_model(options)
        stored.write_text(json.dumps(attempt(task, contender, options, notes)), encoding="utf-8")
    row: Row = json.loads(stored.read_text(encoding="utf-8"))
    outcome = "BROKE" if row["breakage"] else "failed" if row["fault"] else "passed"
    line = f"{contender:13}{task.id:24}{outcome:7}{row['seconds']:5.0f} s  {row['fault'] or ''}"
    print(line, flush=True)
    return row


def load_model(options: argparse.Namespace) -> None:
    """Neither contender pays for loading the model."""
    body = {"model": options.model, "options": {"num_ctx": contenders.WINDOW}}
    httpx.post(f"{options.ollama}/api/generate", json=body, timeout=None).raise_for_status()


def total(contender: str, rows: list[Row]) -> str:
    def summed(key: str) -> float:
        return float(sum(row[key] for row in rows))

    cells = (
        contender,
        f"{sum(not row['fault'] for row in rows)} of {len(rows)}",
        str(sum(bool(row["breakage"]) for row in rows)),
        f"{summed('calls'):.0f}",
        f"{summed('promptTokens'):,.0f} / {summed('outputTokens'):,.0f}",
        f"{summed('seconds'):,.0f} s",
        f"{summed('readingSeconds'):,.0f} s",
        f"{summed('writingSeconds'):,.0f} s",
        f"{summed('seconds') - summed('modelSeconds'):,.0f} s",
    )
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.tasks", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds tasks.toml and projects/")
    parser.add_argument("--model", required=True, help="a model's name in Ollama")
    parser.add_argument("--ollama", default="http://127.0.0.1:11434")
    parser.add_argument("--aider", default="aider", help="the aider program")
    parser.add_argument("--contenders", nargs="+", choices=CONTENDERS, default=CONTENDERS)
    parser.add_argument("--again", nargs="+", choices=CONTENDERS, default=())
    parser.add_argument("--only", nargs="+", metavar="TASK")
    parser.add_argument("--results", type=Path, default=Path("benchmarks/results"))
    options = parser.parse_args()

    tasks = load_tasks(options.folder)
    if unknown := set(options.only or ()) - {task.id for task in tasks}:
        parser.error(f"no such task: {', '.join(sorted(unknown))}")
    tasks = [task for task in tasks if not options.only or task.id in options.only]
    results = {
        name: [row_for(task, name, options) for task in tasks] for name in options.contenders
    }
    print("\n| Contender | Passed | Broke | Calls | Prompt / output tokens | Time |", end="")
    print(" Reading | Writing | Outside the model |\n" + "|---" * 9 + "|")
    for name, rows in results.items():
        print(total(name, rows))


if __name__ == "__main__":
    main()
