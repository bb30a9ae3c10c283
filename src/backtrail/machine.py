"""The only reader of the home folder's name, the environment and the clock."""

import os
import sys
import time

HOUR = 3_600_000  # times are in milliseconds
DAY = 24 * HOUR
NEVER = 1 << 62  # later than any time


class Machine:
    def __init__(self, environ: dict[str, str] | None = None, cwd: str | None = None) -> None:
        self.environ = dict(os.environ) if environ is None else environ
        self.cwd = cwd or os.getcwd()
        self.platform = sys.platform
        self.home = self.environ.get("USERPROFILE" if os.name == "nt" else "HOME") or os.path.expanduser("~")

    @property
    def store(self) -> str:
        """The folder that holds all that backtrail keeps."""
        return self.path(self.environ.get("BACKTRAIL_HOME") or "~/.backtrail")

    @property
    def project(self) -> str:
        """The root of the repository that the working folder is in, else that folder."""
        return repository_root(self.cwd) or self.cwd

    def path(self, spelled: str) -> str:
        """The absolute form of a path that a person typed."""
        if spelled == "~" or spelled.startswith(("~/", "~" + os.sep)):
            spelled = self.home + spelled[1:]
        return os.path.normpath(os.path.join(self.cwd, spelled))

    def now(self) -> int:
        return time.time_ns() // 1_000_000


def repository_root(folder: str) -> str | None:
    while not os.path.exists(os.path.join(folder, ".git")):
        if folder == (parent := os.path.dirname(folder)):
            return None
        folder = parent
    return folder


def as_on_disk(path: str) -> str:
    """A typed path in the letter case that its folders have, where the disk takes any, as on macOS."""
    folder, name = os.path.split(path)
    if not (folder and name):
        return path
    folder = as_on_disk(folder)
    try:
        names = os.listdir(folder) if os.path.lexists(path) and os.path.lexists(f"{folder}/{name.swapcase()}") else []
    except OSError:
        names = []
    same = name if name in names else next((each for each in names if each.lower() == name.lower()), name)
    return f"{folder.rstrip('/' + os.sep)}/{same}"


def _change_time(path: str | bytes, status: os.stat_result) -> int:
    if sys.platform == "win32":
        from backtrail.windows import change_time

        return change_time(path) or status.st_mtime_ns
    return status.st_ctime_ns


def stamp(path: str | bytes) -> int:
    """A number that changes whenever the file or folder does; 0 while it is missing."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return 0
    # A rewrite can keep the size and restore the modification time, but not the change time.
    return hash((status.st_ino, status.st_size, status.st_mtime_ns, _change_time(path, status))) or 1


def settled_stamp(path: str) -> int:
    """The stamp to remember: -1, which matches nothing, while another change could fall in the same clock tick."""
    current = stamp(path)
    try:
        changed = _change_time(path, os.stat(path))
    except (OSError, ValueError):
        return current
    tick = 20_000_000 if changed % 1_000_000_000 else 2_000_000_000
    return -1 if abs(time.time_ns() - changed) < tick else current
