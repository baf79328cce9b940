"""Sample projects, and a look at what a run did to them."""

import shutil
from pathlib import Path

WEIGHTS = Path(__file__).parents[1] / "fixtures" / "weights"


def weights_in(service, name="tracker"):
    return Path(shutil.copytree(WEIGHTS, service.projects_dir / name))


def tree_of(root):
    """Every file's bytes, apart from our own state."""
    files = (p for p in root.rglob("*") if p.is_file() and ".orchestrator" not in p.parts)
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in files}


def all_details(frames, phase):
    return [f["orchestration"]["details"] for f in frames if f["orchestration"]["phase"] == phase]


def codes_of(frames):
    return [finding["code"] for finding in frames[-1]["orchestration"]["details"]["findings"]]
