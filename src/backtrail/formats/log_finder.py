"""Looks for logs, and notes all that it consulted so that a query can tell whether to look again."""

import fnmatch
import json
import os
import re
from collections.abc import Callable, Iterator
from typing import Any

from backtrail.machine import Machine, settled_stamp

EDITORS = ("Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf")
INNERMOST_VARIABLE = re.compile(r"\$\{(\w+)(?::-([^${}]*))?\}")
UNSET = "\0"
IN_PROJECTS = "<project>"


class LogFinder:
    def __init__(self, machine: Machine, projects: Callable[[], list[str]] = list) -> None:
        self.machine, self.projects = machine, projects
        self.in_projects: set[str] = set()  # the places within a project that were looked at
        self.unreadable: dict[str, str] = {}
        self.variables: dict[str, str | None] = {}
        self.stamps: dict[str, int] = {}

    def env(self, name: str) -> str | None:
        value = self.variables[name] = self.machine.environ.get(name)
        return value

    def env_paths(self, name: str) -> list[str] | None:
        """The entries of a path list: none if it is empty, None if it is not set."""
        value = self.env(name)
        return None if value is None else [entry for entry in value.split(os.pathsep) if entry]

    def text(self, path: str) -> str:
        """A file that says where logs are; empty if it cannot be read."""
        self.watch(path)
        try:
            with open(path, encoding="utf-8-sig", errors="replace") as file:
                return file.read()
        except OSError:
            return ""

    def json(self, path: str) -> Any:
        try:
            return json.loads(self.text(path))
        except ValueError:
            return None

    def watch(self, path: str) -> bool:
        """Note the path's present state, and say whether it exists."""
        if path not in self.stamps:
            self.stamps[path] = settled_stamp(path)
        return self.stamps[path] != 0

    def expand(self, *templates: str) -> list[str]:
        """The folders that templates name, each once; none for one that needs a variable that is not set.

        A template may hold `~`, `${NAME}`, `${NAME:-default}`, `<app>` (this system's folder for application
        data) and `<code>` (the `User` folder of each editor built on VS Code). `<project>`, alone, is the current
        project and each that other logs name.
        """
        return list(dict.fromkeys(folder for template in templates for folder in self._expand(template)))

    def _expand(self, template: str) -> list[str]:
        if template == IN_PROJECTS:
            return self.projects()
        if "<code>" in template:
            return self.expand(*(template.replace("<code>", f"<app>/{name}/User") for name in EDITORS))
        app = {"darwin": "~/Library/Application Support", "win32": "${APPDATA:-~/AppData/Roaming}"}
        template = template.replace("<app>", app.get(self.machine.platform, "${XDG_CONFIG_HOME:-~/.config}"))
        for _ in range(template.count("${")):
            template = INNERMOST_VARIABLE.sub(lambda found: self.env(found[1]) or found[2] or UNSET, template, count=1)
        return [] if UNSET in template else [self.machine.path(template)]

    def glob(self, root: str, pattern: str) -> Iterator[str]:
        """The regular files under `root` that match. `**` spans folders, and links are followed."""
        return self._descend(root.replace("/", os.sep), pattern.split("/"), set())  # one spelling for each log

    def _descend(self, folder: str, parts: list[str], visited: set[tuple[str, int]]) -> Iterator[str]:
        part, *rest = parts
        if not any(wildcard in part for wildcard in "*?["):
            path = os.path.join(folder, part)
            if rest:
                yield from self._descend(path, rest, visited)
            elif os.path.isfile(path) or (self.watch(path) and os.path.isfile(path)):
                yield path
            return
        for entry in self._entries(folder):
            if entry.is_symlink() and not os.path.exists(entry):
                self.watch(entry.path)  # its target may be on a disk that comes back
            if part == "**":
                if _is_folder(entry) and _first_visit(entry, len(parts), visited):
                    yield from self._descend(entry.path, parts, visited)
            elif fnmatch.fnmatchcase(entry.name, part):
                if rest and _is_folder(entry):
                    yield from self._descend(entry.path, rest, visited)
                elif not rest and os.path.isfile(entry):
                    yield entry.path
        if part == "**":
            yield from self._descend(folder, rest, visited)

    def _entries(self, folder: str) -> list[os.DirEntry[str]]:
        try:
            return sorted(os.scandir(folder), key=lambda entry: entry.name) if self.watch(folder) else []
        except OSError as error:
            if not isinstance(error, NotADirectoryError | FileNotFoundError):
                self.unreadable[folder] = error.strerror or str(error)
            return []


def _is_folder(entry: os.DirEntry[str]) -> bool:
    return os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()


def _first_visit(entry: os.DirEntry[str], depth: int, visited: set[tuple[str, int]]) -> bool:
    """Only a link can lead in a circle."""
    if not entry.is_symlink():
        return True
    target = (os.path.realpath(entry), depth)
    fresh = target not in visited
    visited.add(target)
    return fresh
