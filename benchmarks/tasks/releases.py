"""A published release as a task's project: downloads it, lays it out and runs checks in it."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

DOWNLOADS = Path(__file__).resolve().parents[1] / "results" / "releases"
LONGEST_CHECK = 120
_INTERPRETERS = {
    "shell": ("sh", "-c"),
    "python": ("python", "-c"),
    "node": ("node", "--input-type=module", "-e"),
}


@dataclass(frozen=True)
class Release:
    name: str
    table: Mapping[str, Any]
    """`pypi` or `npm` names it. `setup` makes its `.venv`, and `tests` lists its tests' paths."""

    def lay_out(self, target: Path) -> None:
        home = self._installed()
        shutil.copytree(home / "source", target)
        if (home / ".venv").exists():
            (target / ".venv").symlink_to(home / ".venv")

    def fault_in(self, result: Path, checks: Mapping[str, Any]) -> str:
        """The end of the first failing check's output. Changes to the tests do not count."""
        with tempfile.TemporaryDirectory() as scratch:
            copy = Path(shutil.copytree(result, Path(scratch, "project"), symlinks=True))
            for name in self.table.get("tests", ()):
                if (released := self._installed() / "source" / name).is_dir():
                    shutil.copytree(released, copy / name, dirs_exist_ok=True)
                else:
                    shutil.copyfile(released, copy / name)
            commands = (
                [*run, checks[kind]] for kind, run in _INTERPRETERS.items() if kind in checks
            )
            return next(filter(None, (_fault_of(command, copy) for command in commands)), "")

    def _installed(self) -> Path:
        """Its source comes last, so that an installation that was cut short is made again."""
        home = DOWNLOADS / self.name
        if not (home / "source").exists():
            shutil.rmtree(home, ignore_errors=True)
            home.mkdir(parents=True)
            subprocess.run(self._download_command(), cwd=home, check=True, stdout=subprocess.PIPE)
            [archive] = home.iterdir()
            shutil.unpack_archive(archive, home / "unpacked", filter="data")
            subprocess.run(["sh", "-c", self.table.get("setup", "")], cwd=home, check=True)
            [top] = (home / "unpacked").iterdir()
            top.rename(home / "source")
        return home

    def _download_command(self) -> list[str]:
        if "npm" in self.table:
            return ["npm", "pack", "--silent", self.table["npm"]]
        pin = self.table["pypi"]
        as_source = f"--no-binary={pin.partition('==')[0]}"
        return [sys.executable, "-m", "pip", "download", "--no-deps", as_source, pin]


def _fault_of(command: list[str], project: Path) -> str:
    environment = os.environ | {
        "PATH": os.pathsep.join([str(project / ".venv/bin"), os.environ["PATH"]]),
        "PYTHONPATH": str(project / "src"),
    }
    try:
        done = subprocess.run(
            command,
            cwd=project,
            env=environment,
            capture_output=True,
            errors="replace",
            timeout=LONGEST_CHECK,
        )
    except subprocess.TimeoutExpired:
        return "timed out"
    output = " ".join(f"{done.stdout} {done.stderr}".split())
    return (output[-200:] or "failed") if done.returncode else ""
