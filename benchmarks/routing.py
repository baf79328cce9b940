"""How often a real model sends a message to the right layer.

Each message goes through the product's own layers. Only the calls that decide the route reach the
model; those that would write code or an answer return nothing, to keep a pass short.
"""

import argparse
import asyncio
import shutil
import tempfile
import tomllib
from contextlib import aclosing, closing
from dataclasses import dataclass, replace
from pathlib import Path

from orchestrator.chat.respond import respond
from orchestrator.core.events import Answer, Complete, Plan
from orchestrator.core.records import Exchange
from orchestrator.core.requests import RunRequest
from orchestrator.core.settings import Settings
from orchestrator.models.catalog import Catalog
from orchestrator.models.protocol import Finished
from orchestrator.pipeline.job import Job
from orchestrator.pipeline.project import Project
from tests.support.runs import WEIGHTS

MESSAGES = Path(__file__).with_suffix(".toml")
BUTTON_EDIT = Exchange(
    "",
    0,
    RunRequest("Make the button green"),
    None,
    Complete("applied", files_written=("styles.css",)),
)


@dataclass
class RoutesOnly:
    """Stands in for both the catalog and its model."""

    model: object
    asked: int = 0

    def __getattr__(self, name):
        return getattr(self.model, name)

    async def open(self, name):
        return self

    async def stream(self, prompt):
        if not {"change", "kind"} & set((prompt.schema or {}).get("properties", ())):
            yield Finished("stop")
            return
        self.asked += 1
        async with aclosing(self.model.stream(prompt)) as chunks:
            async for chunk in chunks:
                yield chunk


@dataclass
class Conversation:
    """Stands in for a run's notes and surroundings."""

    project: Project
    models: RoutesOnly
    history: list[Exchange]

    def now(self):
        return 5.0

    async def projects(self):
        return {self.project.name: self.project}

    async def past_runs(self):
        return self.history

    def model_picked(self, name): ...
    def call_ended(self, call): ...
    def proposed(self, changes): ...

    async def send(self, message):
        """The answer, or None if a change was planned."""
        request = RunRequest(message, review=True)
        job = Job("", request, self.project, self.history, Settings(), self.models, self)
        async with aclosing(respond(job, self)) as events:
            async for event in events:
                if isinstance(event, Answer | Plan):
                    return event if isinstance(event, Answer) else None
        raise AssertionError(f"Neither an answer nor a plan for {message!r}")


async def measure(model_name: str, root: Path, labelled: dict[str, list[str]]) -> None:
    settings = Settings(model=model_name, page_check=False)
    rows = []
    async with aclosing(Catalog(settings)) as catalog:
        with closing(Project(root, settings)) as project:
            talk = Conversation(project, RoutesOnly(await catalog.open(None)), [BUTTON_EDIT])
            for message in ("list my files", "open stats.js"):
                said = replace(
                    BUTTON_EDIT, request=RunRequest(message), outcome=Complete("answered")
                )
                talk.history.append(replace(said, answer=await talk.send(message)))
            for label in labelled:
                for message in labelled[label]:
                    asked = talk.models.asked
                    answer = await talk.send(message)
                    took = answer.layer if answer else "edit"
                    if answer and any(option.mode == "edit" for option in answer.options):
                        took = "asked"
                    rows.append((label, took, talk.models.asked > asked))
                    if took != label:
                        print(f"{label} -> {took}: {message}", flush=True)
    right = sum(label == took for label, took, _ in rows)
    print(f"Routed rightly: {right} of {len(rows)} ({right / len(rows):.1%})")
    others = [took for label, took, _ in rows if label != "edit"]
    print(f"Taken for edits: {others.count('edit')} of {len(others)} messages that were none")
    print(f"Messages that needed the model: {sum(row[2] for row in rows)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", required=True, help="such as ollama/NAME")
    parser.add_argument("--messages", type=Path, default=MESSAGES)
    options = parser.parse_args()
    labelled = tomllib.loads(options.messages.read_text(encoding="utf-8"))
    with tempfile.TemporaryDirectory() as scratch:
        root = shutil.copytree(WEIGHTS, Path(scratch, "tracker"))
        asyncio.run(measure(options.model, root, labelled))


if __name__ == "__main__":
    main()
