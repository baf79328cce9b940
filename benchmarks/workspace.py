"""Times scanning, committing and parsing: `python -m benchmarks.workspace [PROJECT...]`."""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from orchestrator.changes.changeset import FileChange
from orchestrator.changes.parser import ReplyParser
from orchestrator.workspace.workspace import Workspace

LINE = "export const value = compute(input);\n"


def milliseconds(action, repeats=1):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return f"{statistics.median(times) * 1000:.1f} ms"


def time_scans(name, root):
    workspace = Workspace(root)
    first, later = milliseconds(workspace.scan), milliseconds(workspace.scan, 21)
    print(f"{name}, {len(workspace.paths())} files: first scan {first}, later scans {later}")


def time_commits(root):
    workspace = Workspace(root)

    def commit():
        old = {path: workspace.read(path) for path in (f"{n}/0.js" for n in range(5))}
        workspace.commit({p: FileChange(c, c + b"//\n") for p, c in old.items()}, "Change")

    print(f"five-file commit: first {milliseconds(commit)}, later {milliseconds(commit, 21)}")


def stream(reply):
    parser = ReplyParser()
    for start in range(0, len(reply), 4):
        parser.feed(reply[start : start + 4])
    parser.close()


def main():
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        (root / ".gitignore").write_text("".join(f"*.x{n}\nbuild{n}/\n" for n in range(50)))
        for number in range(5000):
            path = root / str(number // 20) / f"{number % 20}.js"
            path.parent.mkdir(exist_ok=True)
            path.write_text(LINE * 40)
        time.sleep(0.1)  # a folder that has only just changed is always listed afresh
        time_scans("generated", root)
        time_commits(root)
    for project in sys.argv[1:]:
        time_scans(project, Path(project))
    for count in (30, 300):
        reply = f"Next is this.\n\nFile: a.js\n```js\n{LINE * 90}```\n" * count
        took = milliseconds(lambda reply=reply: stream(reply), 3)
        print(f"parse {len(reply) // 1000} kB in 4-character pieces: {took}")


if __name__ == "__main__":
    main()
