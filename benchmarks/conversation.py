"""The time of messages that need no model, and the tokens that an edit sends, over HTTP."""

import argparse
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from orchestrator.cli.indexing import fresh_index
from orchestrator.models.tokens import estimate_tokens
from tests.support.replies import file_block, run_script, schema_of, text_sent
from tests.support.runs import weights_in
from tests.support.scripted import ScriptedServer
from tests.support.service import service_process, status_of

ROUNDS = 30
LOCAL = (
    "open file weight",
    "the second one",
    "where is average?",
    "what time is it",
    "17 * 23",
    "undo",
    "redo",
)


def local_layers(service, model) -> None:
    weights_in(service)
    service.run("tracker", "Add notes")
    model.requests.clear()
    times = {message: [] for message in LOCAL}
    for _ in range(ROUNDS):
        for message in LOCAL:
            began = time.perf_counter()
            assert status_of(service.run("tracker", message)) == "answered"
            times[message].append((time.perf_counter() - began) * 1000)
    for message, each in times.items():
        print(f"{message:20} median {statistics.median(each):5.1f} ms, most {max(each):5.1f} ms")
    print(f"Model calls: {len(model.requests)}")


def tokens_sent(service, model, folder: Path, request: str) -> None:
    """The model takes the first five files on offer: the most that it may."""
    root = shutil.copytree(folder, service.projects_dir / "large")
    script = model.responder

    def greedy(asked):
        files = (schema_of(asked) or {}).get("properties", {}).get("files")
        return run_script(files=files["items"]["enum"][:5])(asked) if files else script(asked)

    model.responder = greedy
    model.requests.clear()
    assert status_of(service.run("large", request)) == "applied"
    paths = fresh_index(root).files()
    everything = sum(estimate_tokens((root / path).read_text("utf-8", "replace")) for path in paths)
    sent = estimate_tokens(text_sent(*model.requests))
    print(
        f"{len(paths)} files hold {everything:,} tokens. All {len(model.requests)} calls", end=" "
    )
    print(f"sent {sent:,}, repeats counted: {1 - sent / everything:.1%} fewer.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--project", type=Path, help="count the tokens of an edit to a copy of this"
    )
    parser.add_argument("--request", default="Fix the handling of errors")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, ScriptedServer() as model:
        model.responder = run_script(file_block("notes.txt", "A note"))
        with service_process(Path(scratch, "projects"), model.url) as service:
            if options.project:
                tokens_sent(service, model, options.project, options.request)
            else:
                local_layers(service, model)


if __name__ == "__main__":
    main()
