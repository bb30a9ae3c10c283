"""Which agents to read, and which files are each one's."""

import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache

from backtrail import agents
from backtrail.agents import Agent, Logs
from backtrail.errors import BacktrailError
from backtrail.formats import sqlite
from backtrail.formats.log import Log
from backtrail.machine import Machine, repository_root, stamp
from backtrail.scout import IN_PROJECTS, Scout

HEAD = 64 * 1024


def chosen_agents(scout: Scout) -> dict[str, str]:
    """The module of each agent that is to be read."""
    known = agents.registry()
    wanted = [name.strip() for name in (scout.env("BACKTRAIL_STORES") or "").split(",") if name.strip()]
    if unknown := [name for name in wanted if name not in known]:
        raise BacktrailError(
            f"BACKTRAIL_STORES names an unknown agent, {unknown[0]}; `backtrail sources` lists the ids"
        )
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


def discover(agent: Agent, scout: Scout) -> dict[str, int]:
    """Each of the agent's files, with its position among the agent's kinds of log."""
    found: dict[str, int] = {}
    for kind, logs in enumerate(agent.logs):
        for path in _files(agent, logs, scout):
            found.setdefault(path, kind)
    return found


def roots_of(agent: Agent, logs: Logs, scout: Scout) -> list[str]:
    if logs.holds_sessions:
        for variable in ("BACKTRAIL_SESSION_ROOTS", root_variable(agent)):
            if (moved := scout.env_paths(variable)) is not None and (moved or variable.endswith("ROOTS")):
                return [scout.machine.path(root) for root in moved]
    return scout.expand(logs.root) if isinstance(logs.root, str) else list(logs.root(scout))


def root_variable(agent: Agent) -> str:
    return f"BACKTRAIL_{agent.id.upper().replace('-', '_')}_ROOT"


def identify(path: str, candidates: Iterable[Agent], scout: Scout) -> tuple[Agent, int] | None:
    """Whose log a file is, and of which kind: told from where it lies, or else from its content."""
    known = list(candidates)
    lying = ((agent, kind) for agent in known if (kind := discover(agent, scout).get(path)) is not None)
    looking = ((agent, kind) for agent in known for kind, logs in enumerate(agent.logs) if _recognised(path, logs))
    return next(lying, None) or next(looking, None)


def _files(agent: Agent, logs: Logs, scout: Scout) -> Iterator[str]:
    if (mixed := scout.env_paths("BACKTRAIL_SESSION_ROOTS")) is not None:
        for root in mixed if logs.recognise else ():
            for path in scout.glob(scout.machine.path(root), "**/*"):
                if _recognised(path, logs):
                    yield path
                elif _unsettled(path, stamp(path)):
                    scout.watch(path)  # it may only just have been started
        if logs.holds_sessions:
            return
    # The variable may name the folder that holds the logs, or one above it.
    moved = logs.holds_sessions and scout.env(root_variable(agent))
    if logs.root == IN_PROJECTS and not moved:
        scout.in_projects.add(logs.pattern)
    for root in roots_of(agent, logs, scout):
        if os.path.isfile(root):
            yield root
        yield from scout.glob(root, f"**/{logs.pattern.removeprefix('**/')}" if moved else logs.pattern)


def _recognised(path: str, logs: Logs) -> bool:
    if logs.recognise in _own_recognisers():
        return logs.recognise in _claims(path, stamp(path))
    return bool(logs.recognise and (head := _head(path, stamp(path))) and logs.recognise(head))


@cache
def _own_recognisers() -> frozenset[Callable[[bytes], bool]]:
    every = (logs for module in agents.built_in().values() for logs in agents.load(module).logs)
    return frozenset(logs.recognise for logs in every if logs.recognise)


@lru_cache(maxsize=1 << 18)
def _claims(path: str, state: int) -> frozenset[Callable[[bytes], bool]]:
    """All are asked at once, so that a file is opened once and not once for each agent."""
    head = _head(path, state)
    return frozenset(recognise for recognise in _own_recognisers() if head and recognise(head))


@lru_cache(maxsize=1 << 18)
def _unsettled(path: str, state: int) -> bool:
    return b"\n" not in _head(path, state).rstrip()


@lru_cache(maxsize=64)
def _head(path: str, _stamp: int) -> bytes:
    import zstandard

    try:
        with Log(path).open() as file:
            head = file.read(HEAD).removeprefix(b"\xef\xbb\xbf")
        return sqlite.outline(Log(path)) if head.startswith(sqlite.MAGIC) else head
    except (OSError, zstandard.ZstdError):
        return b""
