"""`wiring.json`: who uses each entry that backtrail wrote, and what it takes to undo it."""

import json
import os

import msgspec

from backtrail.errors import BacktrailError
from backtrail.formats.agent_config import Feature
from backtrail.install import config_files
from backtrail.install.config_edits import Memory
from backtrail.install.config_files import Change
from backtrail.install.paragraphs import Notes
from backtrail.machine import Machine

VERSION = 1


class Entry(msgspec.Struct):
    users: list[str] = []  # the folders of projects, and `user:AGENT` for a user-wide install
    memory: Memory = {}
    feature: Feature = "mcp"
    declared: str = ""  # the wire's file, as its agent spells it
    command: list[str] = []  # what the entry starts, and with which variables
    environment: dict[str, str] = {}


class File(msgspec.Struct):
    existed: bool
    notes: Notes = {}
    entries: dict[str, Entry] = {}


class Record(msgspec.Struct):
    version: int = VERSION
    files: dict[str, File] = {}
    folders: list[str] = []  # those made for a file of ours


class RecordFile:
    def __init__(self, machine: Machine) -> None:
        self.path = os.path.realpath(os.path.join(machine.store, "wiring.json"))
        self.before = config_files.read(self.path)
        try:
            self.record = msgspec.convert(json.loads(self.before or b"{}"), Record)
        except (ValueError, msgspec.ValidationError) as error:
            raise BacktrailError(f"{self.path} is damaged ({error}); delete it and try again") from error
        if self.record.version > VERSION:
            raise BacktrailError(f"{self.path} was written by a newer backtrail; upgrade, and try again")

    def change(self) -> Change:
        after = json.dumps(msgspec.to_builtins(self.record), indent=1).encode() if self.record.files else None
        return Change(self.path, self.before, after, private=True)


def hooked_agents(machine: Machine) -> set[str]:
    """The ids of the agents whose hooks `install` has written. A damaged record is for `doctor` to report."""
    try:
        files = RecordFile(machine).record.files.values()
    except BacktrailError:
        return set()
    users = (user for file in files for each in file.entries.values() if each.feature == "hooks" for user in each.users)
    return {user.removeprefix("user:") for user in users if user.startswith("user:")}
