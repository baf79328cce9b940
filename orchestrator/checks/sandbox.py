"""Runs a command under bubblewrap: no network, no secrets, and only a copy to write to."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/opt", "/nix/store")
_SYSTEM_SETTINGS = (
    "alternatives ld.so.* passwd group hosts nsswitch.conf localtime mime.types os-release"
    " ssl/certs ssl/openssl.cnf fonts java* python* php"
)
_BESIDE_PROGRAMS = ("lib", "lib64", "libexec", "pyvenv.cfg", "versions")
_PASSED_ON = ("LANG", "LC_ALL", "TZ")
_ISOLATION = (
    "--unshare-all --die-with-parent --new-session --cap-drop ALL"
    " --proc /proc --dev /dev --tmpfs /tmp"
)
_TAIL_BYTES = 4000
_PROBE_SECONDS = 20


@dataclass(frozen=True, slots=True)
class Run:
    status: int | None
    """None if the time ran out."""
    output: str
    """The end of what it printed."""


def sandbox_problem() -> str | None:
    """Why commands cannot be run here. An installed bubblewrap may still be forbidden to work."""
    if shutil.which("bwrap") is None:
        return "bubblewrap (bwrap) is not installed"
    probe = run_sandboxed("true", [], _PROBE_SECONDS)
    return None if probe.status == 0 else f"bubblewrap cannot run here ({probe.output.strip()})"


def run_sandboxed(
    command: str, mounts: Sequence[str], seconds: float, programs: Sequence[Path] = ()
) -> Run:
    """`mounts` are bubblewrap's own options; `programs` are folders to put first on PATH."""
    environment = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
    search_path = os.pathsep.join([*map(str, programs), *os.get_exec_path()])
    environment |= {"PATH": search_path, "HOME": "/tmp", "CI": "1", "NO_COLOR": "1"}
    tools = [part for path in _tools(programs) for part in ("--ro-bind-try", path, path)]
    bwrap = shutil.which("bwrap") or "bwrap"
    with TemporaryFile() as output:
        try:
            status: int | None = subprocess.run(
                [bwrap, *_ISOLATION.split(), *tools, *mounts, "/bin/sh", "-c", command],
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                timeout=seconds,
            ).returncode
        except subprocess.TimeoutExpired:
            status = None
        output.seek(max(0, output.seek(0, os.SEEK_END) - _TAIL_BYTES))
        return Run(status, output.read().decode(errors="replace"))


def _tools(programs: Sequence[Path]) -> Iterator[str]:
    """The system and what is on PATH. Home folders and sockets are not among them."""
    yield from _SYSTEM
    for pattern in _SYSTEM_SETTINGS.split():
        yield from map(str, Path("/etc").glob(pattern))
    folders = [*programs, *map(Path, os.get_exec_path()), Path(sys.executable).parent]
    # A virtual environment's interpreter is a link to one that is installed elsewhere.
    folders += [(folder / "python").resolve().parent for folder in folders]
    for folder in dict.fromkeys(folders):
        is_system = any(folder.is_relative_to(system) for system in _SYSTEM)
        if folder.is_absolute() and not is_system and not Path.home().is_relative_to(folder):
            yield str(folder)
            yield from (str(folder.parent / name) for name in _BESIDE_PROGRAMS)
