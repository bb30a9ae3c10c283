"""Which files on disk belong to an indexed project, and so may be shown by a server."""

import os
import sqlite3

from backtrail.git.repository import repository_at
from backtrail.machine import Machine
from backtrail.paths import folded, is_absolute, is_under
from backtrail.query.identity.checkouts import real_path
from backtrail.query.identity.project import ProjectScope
from backtrail.query.identity.targets import Target


def is_viewable(db: sqlite3.Connection, machine: Machine, target: Target) -> bool:
    """A file is judged by where it really is, whatever links lead to it.

    In a repository that has sessions, every file counts. Elsewhere only one that a turn changed does, and only in a
    repository or a session's own folder. The home folder and those above it are never a project.
    """
    if not is_absolute(target.name) or "\0" in target.name:
        return False
    file, home = real_path(target.name), folded(real_path(machine.home))
    if ".git" in file.lower().split("/"):
        return False

    def holds_it(folder: str) -> bool:
        return is_under(file, folder) and not is_under(home, folded(folder)) and os.path.dirname(folder) != folder

    changed = db.execute(f"SELECT 1 FROM touch WHERE changed AND {target.sql()}").fetchone() is not None
    repository = repository_at(file)
    if repository and holds_it(repository.root):
        return (changed and file == target.name) or bool(ProjectScope(db, machine, repository.root).sessions())
    # An imported session names folders of another machine.
    folders = db.execute("SELECT DISTINCT cwd FROM session WHERE cwd != '' AND machine IS NULL")
    return changed and any(holds_it(real_path(folder)) for (folder,) in folders)
