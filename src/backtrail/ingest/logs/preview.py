"""Reading one log without storing anything."""

import os
from collections.abc import Iterator

from backtrail import agents
from backtrail.errors import BacktrailError, NotFoundError
from backtrail.ingest.logs.batches import read_to_the_end
from backtrail.ingest.logs.discovery import chosen_agents, identify
from backtrail.ingest.logs.reading import Job, Settings
from backtrail.machine import Machine
from backtrail.model import Turn
from backtrail.scout import Scout
from backtrail.store import bodies


def preview(path: str, machine: Machine) -> Iterator[tuple[str, str, Turn]]:
    """The agent, session and masked turn of each turn in the file."""
    if not os.path.isfile(path):
        raise BacktrailError(f"{path} is not a file; give the path of an agent's log")
    modules = chosen_agents(Scout(machine))
    found = identify(path, map(agents.load, modules.values()), Scout(machine))
    if not found:
        raise NotFoundError(f"{path} is not a session of any known agent")
    agent, kind = found
    job = Job(0, agent.id, modules[agent.id], kind, path, os.path.getsize(path), Settings.of(machine), {}, None, None)
    held: list[tuple[list[int], tuple[str, str, Turn]]] = []
    for [reading] in read_to_the_end([job]):
        turns = [
            (each.sighting.marks, (agent.id, each.sighting.session, bodies.unpack(each.body))) for each in reading.turns
        ]
        if not (turns or held or reading.more) and reading.problems:
            line, _, detail, _ = reading.problems[0]
            raise BacktrailError(f"{path}:{line or 1}: {detail}; no turn could be read")
        # A long log is read in shares, and each starts with the unfinished turns of the one before.
        again = {marks[0] for marks, _ in turns}
        yield from (turn for marks, turn in held if marks[0] not in again)
        held = turns
    yield from (turn for _, turn in held)
