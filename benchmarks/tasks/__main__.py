"""Run a folder of tasks through each contender, and print the results side by side.

A finished task is not run again for the same machine, model and contender, so an interrupted
pass resumes and aider's rows are reused. --again names the contenders to run afresh; calls that
have not changed are then answered from a cache, unless --no-cache is given.
"""

import argparse
import json
import math
import os
import platform
import shutil
import subprocess
import tempfile
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from benchmarks.tasks import contenders
from benchmarks.tasks.recorder import Call, recording
from benchmarks.tasks.scoring import Task, load_tasks
from benchmarks.tasks.servers import serving
from benchmarks.tasks.stages import STAGES, Sources, stages

CONTENDERS = ("orchestrator", "aider")
SUMMED = ("promptTokens", "cachedTokens", "outputTokens", "readingSeconds", "writingSeconds")

Row = dict[str, Any]


def spared(calls: list[Call]) -> float:
    """The time that the replies from the cache took when they were first made."""
    return sum(call.seconds for call in calls if call.replayed)


def ends_in_time(process: subprocess.Popen, calls: list[Call], seconds: float) -> bool:
    """If not, it is killed."""
    deadline = time.monotonic() + spared(calls) + seconds
    while time.monotonic() + spared(calls) < deadline:
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.1)
            return True
    process.kill()
    return False


def attempt(task: Task, contender: str, options: argparse.Namespace, notes: Path) -> Row:
    """Run one task, keeping the prompts, replies, output and resulting project in `notes`."""
    cache = options.results.resolve() / "replies" if options.cache else None
    if cache:
        cache.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        task.prepare(project := Path(scratch, "project"))
        before = Sources(project, task)
        with (
            recording(options.server, cache, prefills=options.prefill) as (relay, calls),
            (notes / "output.txt").open("wb") as output,
        ):
            own_folders = {"XDG_STATE_HOME": scratch, "XDG_CONFIG_HOME": scratch}
            server, began = replace(options.server, url=relay), time.monotonic()
            is_late = False
            for request in task.requests:
                command = (
                    contenders.aider(options.aider, task, request, server, project, notes)
                    if contender == "aider"
                    else contenders.orchestrator(request, server, options.strategy)
                )
                with subprocess.Popen(
                    command.arguments,
                    cwd=project,
                    env=os.environ | command.environment | own_folders,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                ) as process:
                    is_late |= not ends_in_time(process, calls, options.seconds)
            seconds = time.monotonic() - began
        summaries = [call.summary() for call in calls]
        (notes / "calls.json").write_text(json.dumps(summaries, indent=2), encoding="utf-8")
        left_out = shutil.ignore_patterns(".*", "node_modules")
        shutil.copytree(project, notes / "project", ignore=left_out)
        outcome, fault = task.score(project)
        return {
            "task": task.id,
            "outcome": outcome,
            "fault": fault,
            **stages(before, (notes / "output.txt").read_text(encoding="utf-8")),
            "late": is_late,
            "calls": len(calls),
            "seconds": seconds + spared(calls),
            "modelSeconds": sum(call.seconds for call in calls),
            **{key: sum(summary[key] for summary in summaries) for key in SUMMED},
        }


def row_for(task: Task, contender: str, options: argparse.Namespace) -> Row:
    machine = f"{platform.node()}-{os.cpu_count()}-cores"
    name = options.server.model if options.model.startswith("http://") else options.model
    model = name.replace("/", "_").replace(":", "_")
    variant = options.strategy + "-no-prefill" * (not options.prefill)
    notes = options.results.resolve() / machine / model / contender / variant / task.id
    stored = notes / "row.json"
    if contender in options.again or not stored.exists():
        shutil.rmtree(notes, ignore_errors=True)
        notes.mkdir(parents=True)
        stored.write_text(json.dumps(attempt(task, contender, options, notes)), encoding="utf-8")
    row: Row = json.loads(stored.read_text(encoding="utf-8"))
    missed = ",".join(stage for stage in STAGES if row.get(stage) is False)
    line = f"{task.id:26}{row['outcome']:7}{'shown' * row.get('shown', False):6}"
    print(f"{line}{row['seconds']:5.0f} s  {missed:18}{row['fault'][-90:]}", flush=True)
    return row


def share(hits: list[bool]) -> str:
    return f"{sum(hits)} of {len(hits)}" if hits else ""


def total(contender: str, rows: list[Row]) -> str:
    def summed(key: str) -> float:
        return float(sum(row[key] for row in rows))

    passed = sum(row["outcome"] == "passed" for row in rows)
    cells = (
        contender,
        f"{passed} of {len(rows)}",
        str(sum(row["outcome"] == "broke" for row in rows)),
        str(sum(row.get("late", False) for row in rows)),
        share([row["outcome"] == "passed" for row in rows if row.get("shown")]),
        *(share([row[stage] for row in rows if stage in row]) for stage in STAGES),
        f"{summed('calls'):.0f}",
        f"{summed('promptTokens'):,.0f} / {summed('outputTokens'):,.0f}",
        f"{summed('cachedTokens') / summed('promptTokens'):.0%}" if summed("cachedTokens") else "",
        f"{summed('seconds'):,.0f} s",
        f"{summed('seconds') / passed:,.0f} s" if passed else "",
    )
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.tasks", description=__doc__)
    parser.add_argument("folder", type=Path, help="a set of real tasks, or of toy ones")
    parser.add_argument(
        "--model", required=True, help="a name in Ollama, a GGUF file, or llama.cpp's address"
    )
    parser.add_argument("--seconds", type=float, default=math.inf, help="for each request")
    parser.add_argument("--ollama", default="http://127.0.0.1:11434")
    parser.add_argument("--aider", default="aider", help="the aider program")
    parser.add_argument("--contenders", nargs="+", choices=CONTENDERS, default=CONTENDERS)
    parser.add_argument("--again", nargs="+", choices=CONTENDERS, default=())
    parser.add_argument("--strategy", default="auto")
    parser.add_argument("--cache", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument("--prefill", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument("--only", nargs="+", metavar="TASK")
    parser.add_argument("--results", type=Path, default=Path("benchmarks/results"))
    options = parser.parse_args()

    tasks = load_tasks(options.folder)
    if unknown := set(options.only or ()) - {task.id for task in tasks}:
        parser.error(f"no such task: {', '.join(sorted(unknown))}")
    tasks = [next(t for t in tasks if t.id == name) for name in options.only or ()] or tasks
    with serving(options.model, options.ollama) as options.server:
        results = {
            name: [row_for(task, name, options) for task in tasks] for name in options.contenders
        }
    print(
        "\n| Contender | Passed | Broke | Late | Shown, and right | Route | File | Symbol |",
        end="",
    )
    print(" Calls | Prompt / output tokens | Cached | Time | Time a pass |\n" + "|---" * 13 + "|")
    for name, rows in results.items():
        print(total(name, rows))


if __name__ == "__main__":
    main()
