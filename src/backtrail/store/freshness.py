"""Whether any log has changed, found out without importing a reader."""

import os
import sqlite3

from backtrail.machine import Machine, stamp

SETTINGS = ""  # stands for the agent of a variable that bears on all of them


class Staleness:
    def __init__(self) -> None:
        self.everything = False
        self.agents: set[str] = set()  # whose folders must be listed again
        self.logs: set[int] = set()  # which must be read again

    def __bool__(self) -> bool:
        return self.everything or bool(self.agents or self.logs)


def staleness(db: sqlite3.Connection, machine: Machine) -> Staleness:
    found = Staleness()
    variables = db.execute("SELECT agent, name, value FROM watched_variable").fetchall()
    found.agents = {
        agent
        for agent, name, value in variables
        if machine.environ.get(name) != (None if value is None else os.fsdecode(value))
    }
    for path, known, agent, log in db.execute("SELECT path, stamp, agent, log FROM watched_path").fetchall():
        if stamp(path) != known:
            if log:
                found.logs.add(log)
            else:
                found.agents.add(agent)
    found.everything = not variables or SETTINGS in found.agents
    return found
