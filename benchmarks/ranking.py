"""How often ranking puts the files of a change first, with no model.

    python -m benchmarks.ranking --trees DIR [SET.jsonl ...]

A row of a set has `package`, `version`, `request`, `gold` (the files to change) and, unless the
package is on PyPI, `"registry": "npm"`. Packages are downloaded and unpacked, never run.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections import defaultdict
from pathlib import Path

from orchestrator.index.project_index import ProjectIndex
from orchestrator.workspace.workspace import Workspace

WEB_SET = Path(__file__).parent / "ranking_sets" / "web.jsonl"
DEPTHS = (1, 5, 20)


def fetch(trees, package, version, registry="pypi"):
    """The folder that holds a release."""
    tree = trees / f"{package.lstrip('@').replace('/', '-')}-{version}"
    if tree.exists():
        return tree
    with tempfile.TemporaryDirectory() as scratch:
        unpacked = Path(scratch, "package")
        if registry == "npm":
            subprocess.run(["npm", "pack", "-s", f"{package}@{version}"], cwd=scratch, check=True)
            with tarfile.open(next(Path(scratch).glob("*.tgz"))) as archive:
                archive.extractall(scratch, filter="data")
        else:
            pip = [
                sys.executable,
                "-m",
                "pip",
                "download",
                "-q",
                "--no-deps",
                "--only-binary=:all:",
            ]
            subprocess.run([*pip, f"{package}=={version}"], cwd=scratch, check=True)
            with zipfile.ZipFile(next(Path(scratch).glob("*.whl"))) as archive:
                archive.extractall(unpacked)
        trees.mkdir(parents=True, exist_ok=True)
        shutil.move(unpacked, tree)
    return tree


def rank_in_process(tree, requests):
    index = ProjectIndex(Workspace(tree))
    return [[file.path for file in index.rank(request, max(DEPTHS))] for request in requests]


def rank_by_command(tree, requests):
    program = Path(sys.executable).with_name("orchestrator")
    command = [program, "context", "--json", "--dir", tree, "--limit", str(max(DEPTHS)), "--"]
    outputs = (subprocess.check_output([*command, request]) for request in requests)
    return [[file["path"] for file in json.loads(output)["files"]] for output in outputs]


def measure(file, trees, rank):
    """For the set, and for each package in it: whether each request was met at each depth."""
    releases, hits = defaultdict(list), defaultdict(list)
    for line in file.read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        releases[row["package"], row["version"], row.get("registry", "pypi")].append(row)
    for release, rows in releases.items():
        rankings = rank(fetch(trees, *release), [row["request"] for row in rows])
        for row, ranking in zip(rows, rankings, strict=True):
            met = [set(row["gold"]) <= set(ranking[:depth]) for depth in DEPTHS]
            hits[file.stem].append(met)
            hits[f"{file.stem}: {row['package']}"].append(met)
    return hits


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sets", nargs="*", type=Path, default=[WEB_SET])
    parser.add_argument("--trees", type=Path, required=True, help="where packages are unpacked")
    parser.add_argument("--command", action="store_true", help="run `orchestrator context`")
    arguments = parser.parse_args()
    rank = rank_by_command if arguments.command else rank_in_process
    print("| Set | Requests | Acc@1 | Acc@5 | Acc@20 |\n|---|---|---|---|---|")
    for file in arguments.sets:
        for label, rows in measure(file, arguments.trees, rank).items():
            shares = (f"{100 * sum(met) / len(rows):.1f}" for met in zip(*rows, strict=True))
            print(f"| {label} | {len(rows)} | {' | '.join(shares)} |", flush=True)


if __name__ == "__main__":
    main()
