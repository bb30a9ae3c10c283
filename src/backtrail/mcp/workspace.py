"""Which project a call is about. Editors start a server in the home folder, in `/` or in their own folder."""

import os
import sqlite3

import anyio
from mcp import MCPError, types
from mcp.server.session import ServerSession

from backtrail.debug import debug
from backtrail.errors import BacktrailError
from backtrail.machine import Machine, repository_root
from backtrail.paths import is_absolute, is_link, is_under, resolve
from backtrail.query.identity.checkouts import real_path
from backtrail.query.identity.project import ProjectScope
from backtrail.query.lines.spans import split_span

ROOTS_TIMEOUT = 2.0  # seconds


async def client_roots(session: ServerSession) -> list[str]:
    """The folders that the client has open. They are asked for at each call, since the user may open others."""
    if not (session.client_capabilities and session.client_capabilities.roots and session.can_send_request):
        return []
    try:
        with anyio.fail_after(ROOTS_TIMEOUT):
            listed = await session.send_request(types.ListRootsRequest(), types.ListRootsResult)
    except (MCPError, TimeoutError, ValueError) as error:
        debug("the client gave no roots: %r", error)
        return []
    return [resolve(str(root.uri)) for root in listed.roots]


def is_relative(typed: str) -> bool:
    path = typed.strip(" \"'`@")
    return bool(path) and not (is_absolute(path) or is_link(path.lower()) or path.startswith(("~", "file:")))


def machine_for(db: sqlite3.Connection, machine: Machine, roots: list[str], relative: str) -> Machine:
    """The machine as seen from the folder that a relative path starts in. It raises rather than guess."""
    folders = [root for root in roots if not is_under(real_path(machine.home), real_path(root))]
    # An agent that was started in a subfolder of its root spells paths from there.
    inside = any(is_under(real_path(machine.cwd), real_path(root)) for root in folders)
    folders = [machine.cwd] * inside + folders
    if not folders and _started_in_project(db, machine, relative):
        return machine
    if not folders:
        raise BacktrailError(f"this server was not told which project is open. {_ask_again(relative)}")
    holding = [folder for folder in folders if _holds(machine, folder, relative)] or folders
    if len(holding) > 1 and holding[0] != machine.cwd:
        raise BacktrailError(f"several projects are open ({', '.join(holding)}). {_ask_again(relative)}")
    debug("%r is taken from %s", relative, holding[0])
    return Machine(machine.environ, holding[0])


def clone_meant(machine: Machine, roots: list[str], typed: str) -> str | None:
    """The repository whose published history a call may see: that of the path which it names, else the open one."""
    is_open = not roots or any(is_under(real_path(machine.cwd), real_path(root)) for root in roots)
    folders = [machine.cwd] * is_open + roots
    holding = [os.path.join(folder, typed) for folder in folders if typed and _holds(machine, folder, typed)]
    return next(filter(None, map(repository_root, [*[typed] * os.path.isabs(typed), *holding, *folders])), None)


def _started_in_project(db: sqlite3.Connection, machine: Machine, relative: str) -> bool:
    folder, home = real_path(machine.cwd), real_path(machine.home)
    if folder == home or os.path.dirname(folder) == folder:
        return False
    if "BACKTRAIL_SESSION_ROOTS" in machine.environ:  # as in a container, which has logs and none of their projects
        return True
    return not is_under(home, folder) and bool(
        repository_root(folder)
        or (relative != "." and _holds(machine, folder, relative))
        or ProjectScope(db, machine).sessions()
    )


def _holds(machine: Machine, folder: str, relative: str) -> bool:
    return os.path.lexists(os.path.join(folder, split_span(machine, relative)[0]))


def _ask_again(relative: str) -> str:
    return "Give its full path as `project`" if relative == "." else f"Give the full path of {relative!r:.200}"
