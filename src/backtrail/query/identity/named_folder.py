"""The one folder that `--project` means to a command that deletes or sends. Those never act on a guess."""

import os
import sqlite3

from backtrail.errors import BacktrailError
from backtrail.git.repository import main_checkout
from backtrail.machine import Machine, as_on_disk
from backtrail.paths import has_drive, name_of, resolve
from backtrail.query.identity.checkouts import real_path


def named_folder(db: sqlite3.Connection, machine: Machine, typed: str) -> str:
    """A path; or a name that, in this letter case, only one project or folder here has."""
    if not typed:
        raise BacktrailError("--project is empty; give a project's folder")
    path = as_on_disk(resolve(typed if has_drive(typed) else machine.path(typed)))
    if "/" in typed or os.sep in typed or typed[0] in "~.":
        return path
    recorded = db.execute("SELECT cwd FROM session WHERE cwd != '' UNION SELECT folder FROM checkout")
    found = {folder for (folder,) in recorded if name_of(folder) == typed} | ({path} if os.path.isdir(path) else set())
    named = sorted(set(map(_project_folder, found)))
    if len(named) > 1:
        raise BacktrailError(f"several folders are called {typed} ({', '.join(named[:5])}); give --project a path")
    return named[0] if named else path


def _project_folder(folder: str) -> str:
    """A worktree often has its project's name."""
    return real_path(main_checkout(folder) if os.path.isfile(f"{folder}/.git") else folder)
