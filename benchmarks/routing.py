"""How often a real model tells a wanted change from a question.

Each message goes through the product's own layers, and its run is stopped once the route is known.
A row of the set has `message`, and `wants`: `change` or `answer`. Offering both counts as wrong.
"""

import argparse
import asyncio
import json
import shutil
import tempfile
from pathlib import Path

from orchestrator import Orchestrator, Settings
from orchestrator.chat.routing import INTENTS
from orchestrator.pipeline.calls import json_in
from tests.support.runs import WEIGHTS


async def route_of(orchestrator: Orchestrator, message: str) -> str:
    """With two calls to spend, of which one may translate, a run ends once it is routed."""
    await orchestrator.new_conversation()
    [*_, last] = [frame async for frame in orchestrator.run(message)]
    calls = [c for c in await orchestrator._service.calls(last.run) if c.purpose == "intent"]
    return INTENTS.get(json_in(calls[0].reply).get("task"), "unsure") if calls else "answer"


async def measure(model: str, root: Path, rows: list[dict[str, str]]) -> None:
    settings = Settings(model=model, max_steps=2, database_url=f"sqlite:///{root.parent}/runs.db")
    right = 0
    async with Orchestrator(root, settings) as orchestrator:
        for row in rows:
            took = await route_of(orchestrator, row["message"])
            right += took == row["wants"]
            if took != row["wants"]:
                print(f"{row['wants']} -> {took}: {row['message']}", flush=True)
    print(f"Routed rightly: {right} of {len(rows)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("messages", type=Path, help="a file of JSON lines")
    parser.add_argument("--model", required=True, help="such as ollama/NAME")
    options = parser.parse_args()
    rows = [json.loads(line) for line in options.messages.read_text(encoding="utf-8").splitlines()]
    with tempfile.TemporaryDirectory() as scratch:
        root = shutil.copytree(WEIGHTS, Path(scratch, "tracker"))
        asyncio.run(measure(options.model, root, rows))


if __name__ == "__main__":
    main()
