"""Refreshing the index in a process that nobody waits for."""

import os
import sys

from backtrail.machine import Machine

LOCK = "refresh.lock"


def refresh_later(machine: Machine) -> None:
    # With -P, a folder named like one of our imports in the agent's project is not imported.
    command = [sys.executable, "-P", "-m", __name__, machine.cwd]
    if hasattr(os, "posix_spawn"):  # a tenth of the cost of importing subprocess
        # An agent waits for a hook's pipes to close, and may end its process group.
        quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_RDWR, 0) for stream in range(3)]
        os.posix_spawn(sys.executable, command, machine.environ, file_actions=quiet, setsid=True)
    else:
        from subprocess import DEVNULL, Popen

        detached = 0x08000000 | 0x200  # no window, and a process group of its own
        Popen(command, env=machine.environ, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL, creationflags=detached)


def refresh(machine: Machine) -> None:
    from backtrail.history import History

    with History(machine) as history:
        history.refresh(wait=False)


if __name__ == "__main__":
    refresh(Machine(cwd=sys.argv[1]))
