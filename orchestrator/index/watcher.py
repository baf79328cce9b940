"""Tells, without a scan, that nothing in a project has changed. Linux only.

The kernel queues an inotify event before the write that causes it returns. So an empty queue
proves that no earlier edit was missed: there is no thread here, and no lag.
"""

import sys
import weakref
from pathlib import Path

# Elsewhere, as on NFS or a virtual machine's shared folder, another kernel may do the writing.
_LOCAL_FILE_SYSTEMS = ("btrfs", "ext2", "ext3", "ext4", "f2fs", "overlay", "tmpfs", "xfs", "zfs")


class Watcher:
    """Stands guard from one scan to the next. Pass `enter` to the scan."""

    def __init__(self, root: Path) -> None:
        from inotify_simple import INotify, flags

        self._root = root
        self._inode = root.stat().st_ino
        self._events = INotify(nonblocking=True)
        weakref.finalize(self, self._events.close)
        self._mask = (
            flags.MODIFY | flags.ATTRIB | flags.CLOSE_WRITE | flags.CREATE | flags.DELETE
        ) | (flags.MOVED_FROM | flags.MOVED_TO | flags.MOVE_SELF | flags.DELETE_SELF)

    def enter(self, folder: str) -> None:
        if self._events.closed:
            return
        try:
            self._events.add_watch(folder, self._mask)
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            pass  # The scan cannot list it either, and its parent reports when that changes.
        except OSError:
            self._events.close()  # The user's watches have run out: leave them to other programs.

    def saw_change(self) -> bool:
        """Since the last call. True as well when it cannot be sure."""
        if self._events.closed or self._events.read(timeout=0):
            return True
        return not self._root.is_dir() or self._root.stat().st_ino != self._inode


def watch(root: Path) -> Watcher | None:
    """None where a watcher could not be trusted, or cannot be had."""
    if sys.platform != "linux":
        return None
    try:
        return Watcher(root) if _is_local(root.resolve()) else None
    except OSError:
        return None


def _is_local(root: Path) -> bool:
    import psutil

    mounts = {Path(mount.mountpoint): mount.fstype for mount in psutil.disk_partitions(all=True)}
    around = [mounts[folder] for folder in (root, *root.parents) if folder in mounts][:1]
    inside = [kind for folder, kind in mounts.items() if root in folder.parents]
    return bool(around) and all(kind in _LOCAL_FILE_SYSTEMS for kind in around + inside)
