"""Looking for the logs of agents whose folders or variables have changed, and noting them in the ledger."""

import sqlite3

from backtrail import agents
from backtrail.debug import debug
from backtrail.formats.log_finder import LogFinder
from backtrail.ingest.logs.discovery import MixedFolders, chosen_agents, discover, known_projects
from backtrail.ingest.logs.exclusions import config_path
from backtrail.ingest.logs.ledger import Ledger
from backtrail.ingest.logs.reading import Settings
from backtrail.ingest.records import mark
from backtrail.machine import Machine
from backtrail.masking.rules import RULES_VERSION
from backtrail.store.freshness import SETTINGS

READING_REVISION = 5  # raise it when code that all readers share improves, and every log is read again


def rescan(db: sqlite3.Connection, machine: Machine, settings: Settings, names: set[str] | None) -> None:
    """Survey the agents with these ids, or with None all that are to be read."""
    ledger, projects, mixed = Ledger(db), known_projects(db, machine), MixedFolders()
    if names is None:
        general = LogFinder(machine)
        general.watch(config_path(machine))
        general.env("USERPROFILE" if machine.platform == "win32" else "HOME")
        modules = chosen_agents(general)
        ledger.keep_agents(list(modules))
        ledger.note_survey(SETTINGS, general, {})
    else:
        modules = {name: module for name, module in db.execute("SELECT id, module FROM agent") if name in names}
    for name, module in modules.items():
        finder = LogFinder(machine, projects)
        try:
            agent = agents.load(module)
            found = {} if agent.sealed else discover(agent, finder, mixed)
        except Exception as error:  # noqa: BLE001 - one broken reader must not stop the rest; `doctor` names it
            debug("the logs of %s are skipped, since its reader failed: %r", name, error)
            ledger.note_survey(name, LogFinder(machine), {})
        else:
            revision = f"{READING_REVISION}.{RULES_VERSION} {agent.revision} {mark(*settings.exclusions)}"
            ledger.note_agent(name, module, revision, agent.resume)
            ledger.note_survey(name, finder, found)
