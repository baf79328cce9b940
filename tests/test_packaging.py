import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_wheel_holds_the_page_and_every_data_file(tmp_path):
    command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(command, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        shipped = set(wheel.namelist())

    def files_in(folder):
        paths = (path for path in (ROOT / folder).rglob("*") if "__pycache__" not in path.parts)
        return {path.relative_to(ROOT).as_posix() for path in paths if path.is_file()}

    assert files_in("orchestrator") <= shipped
    assert {f"orchestrator/{path}" for path in files_in("frontend")} <= shipped
