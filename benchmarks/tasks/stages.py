"""Scores the stages of a run one by one, from its frames: the route, the file and the symbol."""

import json
import re
from pathlib import Path

from benchmarks.tasks.scoring import Task
from orchestrator.index.indexed_file import index_file

STAGES = ("route", "file", "symbol")


class Sources:
    """What the reference changes in a project that is still untouched."""

    def __init__(self, project: Path, task: Task) -> None:
        self.files = set(task.files)
        self.symbols: set[str] = set()
        for path, hunks in re.findall(r"^--- a/(\S+)\n((?:(?!--- ).*\n)+)", task.reference, re.M):
            file, line = index_file(path, (project / path).read_bytes()), 0
            for row in hunks.splitlines()[1:]:
                if start := re.match(r"@@ -(\d+)", row):
                    line = int(start[1]) - 1
                    continue
                line += row[:1] != "+"
                if row[:1] in "+-" and file:
                    self.symbols |= {s.name for s in file.symbols if s.line <= line <= s.end_line}


def stages(sources: Sources, output: str) -> dict[str, bool]:
    """The symbol counts if the plan names a definition in which the reference changes a line."""
    frames = [json.loads(line) for line in output.splitlines() if line.startswith('{"model"')]
    events = [frame["orchestration"] for frame in frames]
    if not events:
        return {}
    loaded = {
        f for e in events if e["phase"] == "loading_files" for f in e["details"]["filesRequested"]
    }
    planned = " ".join(
        step for e in events if e["phase"] == "plan" for step in e["details"]["steps"]
    )
    scores = {"route": not any(event["phase"] == "answer" for event in events)}
    proofs = [event["details"].get("proof") for event in events if event["phase"] == "complete"]
    scores["shown"] = proofs[-1:] == ["shown"]
    if sources.files:
        scores["file"] = bool(loaded & sources.files)
    if sources.symbols:
        scores["symbol"] = bool(sources.symbols & set(re.findall(r"[\w$]+", planned)))
    return scores
