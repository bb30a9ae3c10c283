"""One request, as a page sees it."""

import sqlite3
from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from backtrail.errors import BacktrailError
from backtrail.machine import Machine
from backtrail.query.archive.overview import project_folder
from backtrail.query.filters import Filters, parse_filters
from backtrail.query.identity.checkouts import Project
from backtrail.query.identity.project import project_at

Values = dict[str, object]
GROWTH = 3  # of a list, each time that more is asked for


class RefusedError(BacktrailError):
    """The viewer does not show this."""


class ChangedError(BacktrailError):
    """The page that asks no longer shows what is there."""


class PageRequest(NamedTuple):
    db: sqlite3.Connection
    machine: Machine
    query: Mapping[str, str]

    def text(self, name: str) -> str:
        if "\0" in (typed := self.query.get(name, "")):
            raise BacktrailError(f"the {name} in this address holds a NUL character")
        return typed

    def number(self, name: str, default: int = 0) -> int:
        typed = self.text(name) or str(default)
        if not typed.isdecimal() or len(typed) > 15:
            raise BacktrailError(f"the {name} in this address is not a whole number")
        return int(typed)

    def here(self) -> Project:
        """The project that the viewer was started in."""
        return project_at(self.db, self.machine, self.machine.project)

    def project_of(self) -> Callable[[str], str]:
        """From a session's working folder to its project's."""
        return partial(project_folder, self.here())

    def filters(self) -> Filters:
        return parse_filters(
            self.machine, *(self.text(name).strip() for name in ("agent", "project", "since", "until"))
        )
