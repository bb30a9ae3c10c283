"""One module for each agent, named for its id and holding `AGENT`. Modules are imported only when needed."""

import importlib
import os
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple

from backtrail.events import Event, KeepsCd
from backtrail.formats.agent_config import Wiring
from backtrail.formats.log import Log
from backtrail.formats.log_finder import LogFinder

Reader = Callable[[Log], Iterable[Event]]


class Logs(NamedTuple):
    """One kind of file that an agent leaves."""

    # One or more templates for `LogFinder.expand`, or a function that finds folders.
    root: str | tuple[str, ...] | Callable[[LogFinder], Iterable[str]]
    pattern: str
    read: Reader
    # Tells this format by a file's first bytes (64 KB, decompressed), for folders that hold logs of any agent.
    # For a SQLite store, see `formats.sqlite.having`.
    recognise: Callable[[bytes], bool] | None = None
    # Memories and canvases have variables of their own, so those that relocate sessions leave them be.
    holds_sessions: bool = True
    # False where a file may rightly hold no turn, as one of titles does; `doctor` then suspects no change of format.
    gives_turns: bool = True

    def folders(self, finder: LogFinder) -> list[str]:
        if callable(self.root):
            return list(self.root(finder))
        return finder.expand(self.root) if isinstance(self.root, str) else finder.expand(*self.root)


class Agent(NamedTuple):
    id: str
    name: str
    logs: Sequence[Logs]
    resume: Sequence[str] = ()  # the command that reopens a session, with `{id}` for its id
    gives: Literal["speech", "edits", "outcomes"] = "outcomes"  # the most that is read; each includes those before it
    # The reader was checked against logs that the real program wrote, against its source, or only against a fixture.
    checked: Literal["program", "source", "fixture"] = "fixture"
    sealed: str = ""  # why its store cannot be read, if so; it is then only reported as found
    revision: int = 1  # raise it when the reader improves, and logs that still exist are read again
    wiring: Wiring = Wiring()
    # Whether `cd` lasts from one command to the next, in an agent that does not log each call's folder.
    keeps_cd: KeepsCd = "no"


def built_in() -> dict[str, str]:
    """The module of each agent that ships with backtrail, by id."""
    names = sorted(name[:-3] for name in os.listdir(__path__[0]) if name.endswith(".py") and name[0] != "_")
    return {name.removesuffix("_").replace("_", "-"): f"{__name__}.{name}" for name in names}


def registry() -> dict[str, str]:
    """The module of every agent, with those that other packages add. Slow: queries never call it."""
    from importlib.metadata import entry_points

    return built_in() | {point.name: point.module for point in entry_points(group="backtrail.agents")}


def load(module: str) -> Agent:
    agent: Agent = importlib.import_module(module).AGENT
    return agent
