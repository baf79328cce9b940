import subprocess
import sys

from orchestrator.store.owners import Owners

JOIN = """
import pathlib, sys
from orchestrator.store.owners import Owners
owners = Owners(pathlib.Path(sys.argv[1]))
owners.join()
print(owners.me, flush=True)
sys.stdin.read()
"""


def test_an_owner_is_alive_until_it_leaves_or_is_killed(tmp_path):
    file = tmp_path / "state.db"
    watcher, sibling = Owners(file), Owners(file)
    watcher.join()
    sibling.join()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", JOIN, file], **pipes) as process:
        other = process.stdout.readline().strip()
        assert watcher.alive() == {watcher.me, sibling.me, other}
        process.kill()
    sibling.leave()

    assert watcher.alive() == {watcher.me}
    watcher.leave()
    assert not any((tmp_path / "state.db.owners").iterdir())
