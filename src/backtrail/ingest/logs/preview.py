"""Reading one log without storing anything."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from backtrail import agents
from backtrail.errors import BacktrailError, NotFoundError
from backtrail.formats.log_finder import LogFinder
from backtrail.ingest.logs.batches import read_to_the_end
from backtrail.ingest.logs.discovery import chosen_agents, identify
from backtrail.ingest.logs.reading import Job, Reading, Settings
from backtrail.ingest.records import SessionRecord, Sighting, TurnRecord
from backtrail.machine import Machine
from backtrail.model import Turn
from backtrail.store import bodies


class PreviewedTurn(NamedTuple):
    session: SessionRecord
    sighting: Sighting
    turn: Turn


def preview(path: str, machine: Machine) -> Iterator[PreviewedTurn]:
    """Each turn in the file, masked."""
    if not os.path.isfile(path):
        raise BacktrailError(f"{path} is not a file; give the path of an agent's log")
    modules = chosen_agents(LogFinder(machine))
    found = identify(path, map(agents.load, modules.values()), LogFinder(machine))
    if not found:
        raise NotFoundError(f"{path} is not a session of any known agent")
    agent, kind = found
    job = Job(0, agent.id, modules[agent.id], kind, path, os.path.getsize(path), Settings.of(machine))
    held: list[PreviewedTurn] = []
    sessions: dict[str, SessionRecord] = {}
    for [reading] in read_to_the_end([job]):
        named = {each.sighting.session for each in reading.turns} - sessions.keys()
        sessions |= {name: SessionRecord(name, agent.id) for name in named}
        sessions |= {session.name: session for session in reading.sessions}
        turns = [
            PreviewedTurn(sessions[each.sighting.session], each.sighting, _turn(each, reading))
            for each in reading.turns
        ]
        if not (turns or held or reading.more) and reading.problems:
            line, _, detail, _ = reading.problems[0]
            raise BacktrailError(f"{path}:{line or 1}: {detail}; no turn could be read")
        # A long log is read in shares, and each starts with the unfinished turns of the one before.
        again = {each.sighting.marks[0] for each in turns}
        yield from (each for each in held if each.sighting.marks[0] not in again)
        held = turns
    yield from held


def _turn(record: TurnRecord, reading: Reading) -> Turn:
    turn, seen = bodies.unpack(record.body), record.sighting
    withdrawn = any(each.covers(seen.session, seen.line) for each in reading.withdrawals)
    return turn._replace(withdrawn=True) if withdrawn else turn
