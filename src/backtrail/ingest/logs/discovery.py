"""Which agents to read, and which files are each one's."""

import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from backtrail import agents
from backtrail.agents import Agent, Logs
from backtrail.debug import debug
from backtrail.errors import BacktrailError
from backtrail.formats import sqlite
from backtrail.formats.log import Log
from backtrail.formats.log_finder import IN_PROJECTS, LogFinder
from backtrail.machine import Machine, repository_root, settled_stamp

HEAD = 64 * 1024

Recogniser = Callable[[bytes], bool]


def chosen_agents(finder: LogFinder) -> dict[str, str]:
    """The module of each agent that is to be read."""
    known = agents.registry()
    wanted = [name.strip() for name in (finder.env("BACKTRAIL_STORES") or "").split(",") if name.strip()]
    if unknown := [name for name in wanted if name not in known]:
        raise BacktrailError(
            f"BACKTRAIL_STORES names an unknown agent, {unknown[0]}; `backtrail sources` lists the ids"
        )
    if wanted:
        debug("BACKTRAIL_STORES skips the logs of every agent but %s", ", ".join(wanted))
    return {name: module for name, module in known.items() if not wanted or name in wanted}


def known_projects(db: sqlite3.Connection, machine: Machine) -> Callable[[], list[str]]:
    """Finds, when first called, the current project and those that sessions were held in. The disk is not crawled."""

    @cache
    def projects() -> list[str]:
        named = db.execute("SELECT DISTINCT cwd FROM session WHERE cwd IS NOT NULL AND machine IS NULL")
        folders = {
            machine.cwd,
            *(os.path.normpath(cwd) for (cwd,) in named if os.path.isabs(cwd) and os.path.isdir(cwd)),
        }
        return sorted(folders | {root for folder in folders if (root := repository_root(folder))})

    return projects


class MixedFolders(dict[tuple[str, ...], "_RecognisedFiles"]):
    """Folders that hold any agent's logs. Share one among agents, so that each file there is opened once."""


def discover(agent: Agent, finder: LogFinder, mixed: MixedFolders | None = None) -> dict[str, int]:
    """Each of the agent's files, with its position among the agent's kinds of log."""
    found: dict[str, int] = {}
    mixed = MixedFolders() if mixed is None else mixed
    for kind, logs in enumerate(agent.logs):
        for path in _files(agent, logs, finder, mixed):
            found.setdefault(path, kind)
    return found


def roots_of(agent: Agent, logs: Logs, finder: LogFinder) -> list[str]:
    if logs.holds_sessions:
        for variable in ("BACKTRAIL_SESSION_ROOTS", root_variable(agent)):
            if (moved := finder.env_paths(variable)) is not None and (moved or variable.endswith("ROOTS")):
                return [finder.machine.path(root) for root in moved]
    return logs.folders(finder)


def root_variable(agent: Agent) -> str:
    return f"BACKTRAIL_{agent.id.upper().replace('-', '_')}_ROOT"


def identify(path: str, candidates: Iterable[Agent], finder: LogFinder) -> tuple[Agent, int] | None:
    """Whose log a file is, and of which kind: told from where it lies, or else from its content."""
    known, mixed = list(candidates), MixedFolders()
    lying = ((agent, kind) for agent in known if (kind := discover(agent, finder, mixed).get(path)) is not None)
    head = _head(path)
    looking = (
        (agent, kind) for agent in known for kind, logs in enumerate(agent.logs) if _passes(logs.recognise, head)
    )
    return next(lying, None) or next(looking, None)


def _files(agent: Agent, logs: Logs, finder: LogFinder, mixed: MixedFolders) -> Iterator[str]:
    if (roots := finder.env_paths("BACKTRAIL_SESSION_ROOTS")) is not None:
        if logs.recognise:
            if (key := tuple(map(finder.machine.path, roots))) not in mixed:
                mixed[key] = _RecognisedFiles(key, finder.machine)
            sorting = mixed[key]
            finder.stamps |= sorting.finder.stamps
            finder.unreadable |= sorting.finder.unreadable
            yield from sorting.claimed(logs.recognise)
        if logs.holds_sessions:
            return
    # The variable may name the folder that holds the logs, or one above it.
    moved = logs.holds_sessions and finder.env(root_variable(agent))
    if logs.root == IN_PROJECTS and not moved:
        finder.in_projects.add(logs.pattern)
    for root in roots_of(agent, logs, finder):
        if os.path.isfile(root):
            yield root
        yield from finder.glob(root, f"**/{logs.pattern.removeprefix('**/')}" if moved else logs.pattern)


class _RecognisedFiles:
    """Folders that hold logs of any agent, with each file read once and shown to every agent."""

    def __init__(self, roots: tuple[str, ...], machine: Machine) -> None:
        self.finder = LogFinder(machine)
        self.paths = [path for root in roots for path in self.finder.glob(root, "**/*")]
        self.claims: dict[Recogniser, list[str]] = {}
        kinds = (logs for module in agents.built_in().values() for logs in agents.load(module).logs)
        self._show_to({logs.recognise for logs in kinds if logs.recognise})

    def claimed(self, recognise: Recogniser) -> list[str]:
        if recognise not in self.claims:
            self._show_to({recognise})
        return self.claims[recognise]

    def _show_to(self, recognisers: set[Recogniser]) -> None:
        self.claims |= {each: [] for each in recognisers}
        for path in self.paths:
            before, head = settled_stamp(path), _head(path)
            claimants = [each for each in recognisers if _passes(each, head)]
            for each in claimants:
                self.claims[each].append(path)
            if not claimants:
                debug("%s: skipped, no reader recognises its content", path)
            unsettled = b"\n" not in head.rstrip() or (len(head) < HEAD and head.startswith(b"{"))
            if unsettled and not claimants:
                self.finder.stamps[path] = before  # it may only just have been started


def _passes(recognise: Recogniser | None, head: bytes) -> bool:
    try:
        return bool(recognise and head and recognise(head))
    except (TypeError, ValueError):  # a field of another type than in this format
        return False


def _head(path: str) -> bytes:
    import zstandard

    try:
        with Log(path).open() as file:
            head = file.read(HEAD).removeprefix(b"\xef\xbb\xbf")
        return sqlite.outline(Log(path)) if head.startswith(sqlite.MAGIC) else head
    except (OSError, zstandard.ZstdError):
        return b""
