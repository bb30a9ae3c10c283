"""From what a person typed to the file, URL or paper that they mean."""

import os
import sqlite3

from backtrail.errors import BacktrailError
from backtrail.machine import Machine, repository_root
from backtrail.paths import is_absolute, is_link, is_under, name_of, resolve

MOST_CANDIDATES = 20


class Target:
    def __init__(self, name: str, paths: dict[str, int] | None = None) -> None:
        self.name = name  # the absolute path or URL; as typed if several match
        self.paths = paths or {}  # each spelling of it in the logs, with its row in `artifact`
        self.candidates: list[str] = []  # if several match
        self.elsewhere = 0  # matches outside this repository, if there is none within it

    def sql(self) -> str:
        """A condition on the table `touch`."""
        return f"touch.artifact IN ({','.join(map(str, self.paths.values()))})"


def locate(db: sqlite3.Connection, machine: Machine, typed: str, *, everywhere: bool = False) -> Target:
    spelled = typed.strip().strip("\"'`").removeprefix("@").strip("\"'`").removesuffix(":")
    if not spelled:
        raise BacktrailError("the path is empty; name a file, a URL or arxiv:ID")
    if spelled.lower().startswith("arxiv:"):
        spelled = f"arxiv:{spelled[6:]}"
    path = resolve(machine.path(spelled) if spelled.startswith("~") else spelled, machine.cwd)
    if is_link(path):
        return Target(path, dict(db.execute("SELECT path, id FROM artifact WHERE path = ?", (path,))))
    real = _real(path)
    names = "SELECT path, id FROM artifact WHERE name IN (?, ?) ORDER BY path"
    namesakes: dict[str, int] = dict(db.execute(names, (name_of(path), name_of(real))))
    files: dict[str, dict[str, int]] = {}
    for logged, artifact in namesakes.items():
        files.setdefault(_real(logged), {})[logged] = artifact
    exact = Target(path, files.get(real))
    anchored = is_absolute(spelled) or spelled.startswith(("./", "../", "~", "file:"))
    if anchored or (not everywhere and (exact.paths or os.path.lexists(path))):
        return exact
    ending = "/" + resolve(spelled)
    matches = {
        file: paths
        for file, paths in files.items()
        if file == real or any(f"/{each.removeprefix('attachment:')}".endswith(ending) for each in paths)
    }
    if not everywhere:
        root = repository_root(machine.cwd)
        folder = _real(resolve(root or machine.cwd))
        here = {file: paths for file, paths in matches.items() if is_under(file, folder) or not is_absolute(file)}
        exact.elsewhere = len(matches)
        matches = here if here or root else matches
    if len(matches) == 1:
        return Target(*matches.popitem())
    if matches:
        exact = Target(spelled)
        exact.candidates = list(matches)
    return exact


def _real(path: str) -> str:
    return resolve(os.path.realpath(path)) if os.path.isabs(path) and "\0" not in path else path
