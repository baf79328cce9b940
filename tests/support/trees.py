"""Projects for tests, in memory and on disk."""

from orchestrator.changes.build import build_changes
from orchestrator.changes.changeset import FileChange
from orchestrator.changes.parser import parse_reply


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


class MemoryTree:
    def __init__(self, files):
        self.files = {path: as_bytes(content) for path, content in files.items()}

    def read(self, path):
        return self.files.get(path)

    def is_file(self, path):
        return path in self.files

    def is_dir(self, path):
        return any(other.startswith(f"{path}/") for other in self.files)

    def paths(self):
        return self.files.keys()


def apply_in_memory(reply, files, cut_off=None):
    """The files after the reply, and the findings of the parser and the builder."""
    tree = MemoryTree(files)
    parsed = parse_reply(reply, cut_off=cut_off)
    changes, findings = build_changes(parsed.blocks, tree)
    after = tree.files | {path: change.after for path, change in changes.items()}
    return {p: c for p, c in after.items() if c is not None}, parsed.findings + findings


def applied(reply, files):
    after, findings = apply_in_memory(reply, files)
    assert findings == []
    return {path: content.decode(errors="surrogateescape") for path, content in after.items()}


def refusals(reply, files):
    return [finding.code for finding in apply_in_memory(reply, files)[1]]


def write_files(root, files):
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(as_bytes(content))


def read_files(root):
    """Every file but the state folder's, as text."""
    return {
        path.relative_to(root).as_posix(): path.read_bytes().decode()
        for path in root.rglob("*")
        if path.is_file() and ".orchestrator" not in path.relative_to(root).parts
    }


def changes_to(tree, files):
    return {path: FileChange(tree.read(path), as_bytes(content)) for path, content in files.items()}
