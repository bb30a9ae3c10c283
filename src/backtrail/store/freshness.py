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
    watched = db.execute("SELECT path, stamp, coalesce(nullif(log, 0), agent) FROM watched_path")
    for owner in {owner for path, last, owner in watched if stamp(path) != last}:
        if isinstance(owner, int):
            found.logs.add(owner)
        else:
            found.agents.add(owner)
    known = "SELECT 1 FROM log JOIN watched_path ON watched_path.log = log.id WHERE log.agent = ? AND log.path = ?"
    here = {machine.cwd, machine.project}
    for agent, place in db.execute("SELECT agent, place FROM watched_in_project").fetchall():
        for path in (os.path.join(folder, *place.split("/")) for folder in here):
            if os.path.isfile(path) and not db.execute(known, (agent, os.fsencode(path))).fetchone():
                found.agents.add(agent)
    found.everything = not variables or SETTINGS in found.agents
    return found
