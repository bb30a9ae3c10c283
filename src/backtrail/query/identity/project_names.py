"""The project under which a session is listed."""

import os
from collections import Counter
from collections.abc import Sequence
from functools import cache

from backtrail.git.repository import main_checkout
from backtrail.paths import folded, is_under, spellings, upwards
from backtrail.query.identity.checkouts import Project


class ProjectNames:
    """Gives one folder for all of a project's worktrees, subfolders and spellings."""

    def __init__(self, here: Project) -> None:
        """Only for `here`, the current project, is it known which vanished folders were its checkouts."""
        self.here = here
        self._repository = cache(self._find_repository)
        self._foreign = cache(here.foreign_sessions)
        self._is_repository = cache(lambda folder: os.path.exists(f"{folder}/.git"))
        self._folder = cache(self._find_folder)
        self._first_spelling: dict[str, str] = {}

    def of_session(self, session: int, cwd: str, changed: Sequence[str] = ()) -> str:
        """One that began outside any repository goes under the one below it where it changed most."""
        repository = self.here.repository
        if repository and self.here.relative(self.here.local(cwd)) is not None and session not in self._foreign(cwd):
            return self._folder(repository.main)
        if self._repository(cwd):
            return self._folder(cwd)
        below = Counter(root for path in changed if is_under(path, cwd) and (root := self._repository(path)))
        return self._folder(max(below, key=below.__getitem__, default=cwd))

    def _find_folder(self, cwd: str) -> str:
        folder = main_checkout(next((each for each in spellings(cwd) if os.path.isdir(each)), cwd))
        return self._first_spelling.setdefault(folded(folder), folder)

    def _find_repository(self, path: str) -> str | None:
        return next((folder for folder in upwards(path) if self._is_repository(folder)), None)
