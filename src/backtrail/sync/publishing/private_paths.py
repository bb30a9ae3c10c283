"""Paths as they may leave this machine: relative to the repository, or not at all."""

import re

from backtrail.paths import resolve, spellings
from backtrail.query.identity.checkouts import Project

HIDDEN = "[path]"
_REST = r"[^\s\"'`<>()\[\],;|]*"
# Anyone's home, also as agents spell it with dashes in the names of their own folders. `~/.config` tells nothing.
_HOMES = r"(?<![\w.])(?:/mnt/\w|\w:)?[/\\]+(?:home|Users|root)[/\\]|(?<!\w)(?:\w-)?-(?:home|Users|root)-|~[/\\](?!\.)"


class PrivatePaths:
    def __init__(self, project: Project, home: str) -> None:
        self.project, home = project, resolve(home)
        folders = {spelling for folder in project.ours.values() for spelling in spellings(folder)}
        folders |= {f"~{folder[len(home) :]}" for folder in folders if folder.startswith(f"{home}/")}
        checkouts = "|".join(map(_pattern, sorted(folders, key=len, reverse=True)))
        self._inside = re.compile(rf"(?i)(?:file://)?(?<![\w.])(?:{checkouts})(?:([/\\]+)|(?![\w-]|\.\w))")
        own = rf"|(?:{_pattern(home)}|{re.sub(r'[^A-Za-z0-9]', '-', home)})(?!\w)" if home.strip("/") else ""
        self._outside = re.compile(rf"(?:{_HOMES}{own}){_REST}")

    def relative(self, logged: str) -> str:
        """Empty for a file outside the repository."""
        return self.project.relative(self.project.local(logged)) or ""

    def removed_from(self, text: str) -> str:
        return self._outside.sub(HIDDEN, self._inside.sub(lambda found: "" if found[1] else ".", text))


def _pattern(folder: str) -> str:
    return r"[/\\]+".join(map(re.escape, folder.split("/")))
