"""Projects that the user has asked never to have indexed."""

import os
from fnmatch import fnmatchcase

from backtrail.errors import BacktrailError
from backtrail.machine import Machine
from backtrail.model import Turn
from backtrail.paths import is_absolute, resolve

Exclusions = tuple[str, ...]  # patterns for folders


def config_path(machine: Machine) -> str:
    return os.path.join(machine.store, "config.toml")


def read_exclusions(machine: Machine) -> Exclusions:
    """A config that cannot be read stops indexing, since going on would store what it was meant to keep out."""
    if not os.path.lexists(path := config_path(machine)):
        return ()
    import tomllib

    try:
        with open(path, encoding="utf-8-sig") as file:
            config = tomllib.loads(file.read())
    except ValueError as error:
        raise BacktrailError(f"{path} is not valid TOML: {error}") from None
    listed = config.pop("exclude", [])
    if config or not (isinstance(listed, list) and all(isinstance(entry, str) and entry for entry in listed)):
        raise BacktrailError(f'{path} may hold only a list of folders, as in exclude = ["~/work/client", "secret-*"]')
    folders = [machine.path(entry) if entry.startswith("~") else entry for entry in listed]
    rooted = {resolve(each) for folder in folders if is_absolute(folder) for each in (folder, os.path.realpath(folder))}
    return tuple(sorted(rooted | {f"*/{resolve(folder)}" for folder in folders if not is_absolute(folder)}))


def covers(exclusions: Exclusions, path: str | None) -> bool:
    inside = f"{path}/"
    return any(inside.startswith(f"{each}/") or fnmatchcase(inside, f"{each}/*") for each in exclusions)


def touches_any(exclusions: Exclusions, turn: Turn) -> bool:
    """A session that began elsewhere can still work in an excluded project."""
    return any(covers(exclusions, place) for place in places_of(turn))


def places_of(turn: Turn) -> set[str]:
    """The folders that it worked in, and the files that it touched."""
    places = {turn.cwd, *(tool.cwd for tool in turn.tools())}
    places |= {path for tool in turn.tools() for touch in tool.touches for path in (touch.path, touch.source)}
    return set(filter(is_absolute, places))
