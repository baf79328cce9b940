"""Runs under injected faults and kills: python -m benchmarks.service_faults [RUNS [KILLS]]

Each run rewrites a project's three files with its own number. At every restart and at the end, each
project must hold exactly the files of its last applied run, and each run must have one end.
"""

import asyncio
import json
import random
import re
import sys
import tempfile
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import httpx

from benchmarks.service_speed import model_process
from tests.support.replies import file_block, run_script, text_sent
from tests.support.scripted import Reply
from tests.support.service import phases, run_of, service_process, status_of

PROJECTS = [f"p{number}" for number in range(16)]
FILES = ("a.txt", "deep/b.txt", "deep/er/c.txt")
FAULTS = ("none", "none", "cut", "unended", "garbage", "nonsense", "stall", "disconnect", "cancel")

chance = random.Random(8)


def text_for(number):
    return f"Edition {number} begins.\nEdition {number} ends.\n"


def faulty(request):
    """The model. Half of the calls for a broken stream succeed, as a retry may."""
    number, fault = max(
        re.findall(r"edition (\d{6}) with (\w+)", text_sent(request)), default=(0, "")
    )
    text = "".join(file_block(path, text_for(int(number))) for path in FILES)
    at = chance.randrange(len(text))
    broken = {"cut": {"cut_at": at}, "unended": {"end_at": at}, "garbage": {"garbage_at": at}}
    options = broken.get(fault, {}) if chance.random() < 0.5 else {}
    if fault == "stall":
        options = {"pause_at": at}
    if fault == "nonsense":
        text = chance.randbytes(200).decode("latin-1")
    return run_script(Reply(text, rate=500, **options))(request)


@dataclass
class Trial:
    folder: Path
    begun: int = 0
    seen: dict = field(default_factory=dict)
    """The frames that each run's client got."""
    checked: set = field(default_factory=set)
    statuses: Counter = field(default_factory=Counter)
    problems: list = field(default_factory=list)

    async def one_run(self, client, project):
        self.begun += 1
        fault, frames = chance.choice(FAULTS), []
        body = {
            "message": f"Write edition {self.begun:06} with {fault}",
            "mode": "edit",
            "files": FILES,
        }
        leave_at = chance.randrange(1, 60) if fault in ("disconnect", "cancel") else None
        async with client.stream("POST", f"/api/projects/{project}/runs", json=body) as response:
            response.raise_for_status()
            async for line in response.aiter_lines():
                if phases([frame := json.loads(line)]) != ["heartbeat"]:
                    frames.append(frame)
                self.seen[run_of(frames)] = frames
                stalls = fault == "stall" and phases(frames).count("generate") == 1
                if len(frames) == leave_at and fault == "disconnect":
                    return
                if len(frames) == leave_at or stalls:
                    await asyncio.sleep(0.5 if stalls else 0)
                    await client.post(f"/api/runs/{run_of(frames)}/cancel")

    async def work(self, service, until, *, kill):
        """The kill comes as the last run begins, with the others in full flow."""

        async def keep_busy(project):
            with suppress(*[httpx.TransportError] * kill):
                while len(self.seen) < until:
                    await self.one_run(client, project)
                if kill:
                    service.process.kill()

        async with httpx.AsyncClient(base_url=service.url, timeout=300, trust_env=False) as client:
            await asyncio.gather(*map(keep_busy, PROJECTS))

    def check_project(self, service, project):
        url = f"/api/projects/{project}"
        for message in service.get(f"{url}/messages")["messages"][::2]:
            self.check_run(service, message["run"])
        asked = service.get(f"{url}/messages")["messages"][::2]
        applied = [message for message in asked if message["status"] == "applied"]
        edition = int(applied[-1]["content"].split()[2]) if applied else 0
        root = self.folder / project
        found = (p for p in root.rglob("*") if p.is_file() and ".orchestrator" not in p.parts)
        tree = {path.relative_to(root).as_posix(): path.read_text() for path in found}
        if tree != dict.fromkeys(FILES, text_for(edition)):
            self.problems.append(f"{project} should be edition {edition}, and is {tree}")
        versions = [version["run"] for version in service.get(f"{url}/versions")["versions"]]
        if versions[::-1] != [message["run"] for message in applied]:
            self.problems.append(f"{project}'s versions are not its applied runs")

    def check_run(self, service, run):
        if run in self.checked:
            return
        self.checked.add(run)
        frames, seen = service.replay(run), self.seen.get(run, [])
        numbers = [frame["orchestration"]["seq"] for frame in frames]
        if phases(frames).count("complete") != 1 or not frames[-1]["done"]:
            self.problems.append(f"{run} does not end exactly once")
        elif numbers != list(range(1, len(frames) + 1)) or frames[: len(seen)] != seen:
            self.problems.append(f"{run} lost, repeated or changed a frame")
        else:
            error = frames[-1]["orchestration"]["details"]["error"]
            self.statuses[error["code"] if error else status_of(frames)] += 1


def main(runs=2000, kills=20):
    with tempfile.TemporaryDirectory() as scratch, model_process(f"{__spec__.name}:faulty") as url:
        trial = Trial(Path(scratch) / "projects")
        for life in range(kills + 1):
            with service_process(trial.folder, url) as service:
                for project in PROJECTS:
                    if life == 0:
                        service.project(project, dict.fromkeys(FILES, text_for(0)))
                    trial.check_project(service, project)
                until = runs * (life + 1) // (kills + 1)
                asyncio.run(trial.work(service, until, kill=life < kills))
                for project in PROJECTS if life == kills else ():
                    trial.check_project(service, project)
    trial.problems += [f"{run} is gone" for run in trial.seen.keys() - trial.checked]
    print(f"{len(trial.checked)} runs and {kills} kills: {dict(trial.statuses.most_common())}")
    print("\n".join(trial.problems) or "No broken or mixed tree, and no run without its one end.")
    return bool(trial.problems or trial.statuses["internal_error"])


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
