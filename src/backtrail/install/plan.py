"""Turns agents' declared wiring into changes to files. Nothing is written before `Plan.apply`."""

import codecs
import contextlib
import json
import os
from collections.abc import Iterator, Sequence
from importlib import resources
from typing import Literal, NamedTuple

from backtrail.agents import Agent
from backtrail.errors import BacktrailError
from backtrail.formats.agent_config import (
    Action,
    Block,
    Edit,
    Feature,
    Item,
    Key,
    Outcome,
    Shipped,
    State,
    WholeFile,
    Wire,
)
from backtrail.formats.log_finder import LogFinder
from backtrail.install import config_files, launcher
from backtrail.install.config_edits import Config
from backtrail.install.config_files import Change
from backtrail.install.install_record import Entry, File, RecordFile
from backtrail.install.launcher import Launcher
from backtrail.install.paragraphs import MalformedError
from backtrail.machine import Machine

Scope = Literal["project", "user"]


class Target(NamedTuple):
    """A wire, made definite for this machine."""

    agent: Agent
    feature: Feature
    path: str
    edit: Edit
    user: str  # on whose behalf it is written
    in_project: bool
    declared: str = ""  # the wire's file, as the agent spells it
    start: Launcher = Launcher([], {})

    @property
    def name(self) -> str:
        """What its entry is called in the record."""
        edit = self.edit
        place = [*edit.at, edit.name] if isinstance(edit, Item) else edit.at if isinstance(edit, Key) else []
        return f"{type(edit).__name__} {json.dumps(place)}"

    def outcome(
        self, state: State, action: Action = "unchanged", users: Sequence[str] = (), problem: str | None = None
    ) -> Outcome:
        return Outcome(
            self.agent.id,
            self.agent.name,
            feature=self.feature,
            path=self.path,
            state=state,
            action=action,
            used_by=users,
            problem=problem,
        )


def targets(machine: Machine, agents: Sequence[Agent], scope: Scope) -> list[Target]:
    """Every agent's wiring. Pass all agents and filter the result: each adds variables that the server needs."""
    start, project = launcher.find(machine, agents), os.path.realpath(machine.project)
    found = []
    for agent in agents:
        for wire in getattr(agent.wiring, scope):
            edit = _read(wire.edit) if isinstance(wire.edit, Shipped) else wire.edit
            edit = edit._replace(
                value=(start.portable(machine) if wire.portable else start).fill(edit.value, machine.platform)
            )
            user = project if scope == "project" else user_of(agent)
            for path, local in _paths(machine, wire):
                found.append(
                    Target(
                        agent, wire.feature, path, edit, user, in_project=local, declared=str(wire.file), start=start
                    )
                )
    return found


def user_of(agent: Agent) -> str:
    return f"user:{agent.id}"


def _read(shipped: Shipped) -> WholeFile:
    parts = (resources.files("backtrail").joinpath(part).read_text("utf-8") for part in shipped.parts)
    return WholeFile("".join(parts) + shipped.value)


def _paths(machine: Machine, wire: Wire) -> list[tuple[str, bool]]:
    choices = []
    for template in [wire.file] if isinstance(wire.file, str) else wire.file:
        local = not template.startswith(("~", "$", "<", "/"))
        paths = [os.path.join(machine.project, template)] if local else LogFinder(machine).expand(template)
        if len(paths) > 1 or wire.needs == "folder":  # one for each editor, of which few are installed
            paths = [path for path in paths if os.path.isdir(os.path.dirname(path))]
        elif wire.needs == "file":
            paths = list(filter(os.path.exists, paths))
        if paths:
            choices.append([(path, local) for path in paths])
    existing = [choice for choice in choices if any(os.path.exists(path) for path, _ in choice)]
    return next(iter(existing or choices), [])


class Draft(NamedTuple):
    before: bytes | None
    mark: bytes  # the byte order mark, if it had one
    config: Config
    file: File
    private: bool


class Plan:
    def __init__(self, machine: Machine) -> None:
        self._record_file = RecordFile(machine)
        self._record = self._record_file.record
        self._drafts: dict[str, Draft] = {}
        self._emptied: set[str] = set()
        self._done: dict[tuple[str, str], Action] = {}

    def recorded(self, agent: Agent) -> list[Target]:
        """What `install` wrote for an agent, in any version and under any variables, as it was written."""
        user = user_of(agent)
        return [
            Target(
                agent,
                entry.feature,
                path,
                edit=_edit(name, entry),
                user=user,
                in_project=False,
                declared=entry.declared,
                start=_start(entry),
            )
            for path, file in self._record.files.items()
            for name, entry in file.entries.items()
            if user in entry.users
        ]

    def as_written(self, target: Target) -> Target | None:
        """The target with the value and command that were recorded for it, if any were."""
        file = self._record.files.get(os.path.realpath(target.path))
        if not (file and (entry := file.entries.get(target.name)) and target.user in entry.users):
            return None
        return target._replace(edit=target.edit._replace(value=entry.memory["written"]), start=_start(entry))

    def inspect(self, target: Target) -> Outcome:
        try:
            with self._editing(target) as (draft, entry):
                return target.outcome(draft.config.state(target.edit, entry.memory), users=_others(entry, target))
        except BacktrailError as error:
            return target.outcome("invalid", problem=str(error))

    def add(self, target: Target) -> Outcome:
        with self._editing(target) as (draft, entry):
            state = draft.config.state(target.edit, entry.memory)
            draft.config.notes.pop("unrecorded", None)
            # A skill is prose that people tune, and their version serves as well as ours.
            written = entry.memory.get("written")
            if not (tuned := target.feature == "skill" and written and draft.config.text not in ("", written)):
                draft.config.add(target.edit, entry.memory)
            entry.users = sorted({*entry.users, target.user})
            entry.feature, entry.declared = target.feature, target.declared
            entry.command, entry.environment = target.start
            draft.file.entries[target.name] = entry
            self._record.files[os.path.realpath(target.path)] = draft.file
            if tuned:
                return target.outcome(state, "kept")
            action: Action = "added" if state == "absent" else "updated" if state == "outdated" else "unchanged"
            return target.outcome("present", self._shared(target, action), _others(entry, target))

    def remove(self, target: Target) -> Outcome:
        with self._editing(target) as (draft, entry):
            config, path = draft.config, os.path.realpath(target.path)
            state, text = config.state(target.edit, entry.memory), config.text
            entry.users = _others(entry, target)
            # An entry outside the project that we neither recorded nor would write is the user's own.
            foreign = not (entry.memory or target.in_project or state == "present" or isinstance(target.edit, Item))
            if state != "absent" and (entry.users or foreign):
                return target.outcome(state, "kept", entry.users)
            if path not in self._record.files:
                config.notes["unrecorded"] = True
            config.remove(target.edit, entry.memory)
            if not entry.users:
                draft.file.entries.pop(target.name, None)
            if config.text == text:
                return target.outcome(state, self._shared(target, "unchanged" if state == "absent" else "kept"))
            if not draft.file.existed or (config.notes.get("unrecorded") and not os.path.islink(target.path)):
                self._emptied.add(path)
            if entry.memory.get("replaced"):
                return target.outcome("outdated", "restored")
            return target.outcome("absent", self._shared(target, "removed"))

    def diff(self) -> list[str]:
        return [line for change in self.changes() for line in change.diff()]

    def changes(self) -> list[Change]:
        """What applying would do to agents' files."""
        planned = []
        for path, draft in self._drafts.items():
            after = draft.mark + draft.config.text.encode(errors="surrogateescape")
            gone = not after and (draft.before is None or path in self._emptied)
            planned.append(Change(path, draft.before, None if gone else after, draft.private))
        return [change for change in planned if change.after != change.before]

    def apply(self) -> None:
        planned, record = self.changes(), self._record
        filled = {change.path for change in planned}
        record.files = {
            path: file
            for path, file in record.files.items()
            if file.entries and (path in filled or os.path.exists(path))
        }
        paths = [self._record_file.path, *(change.path for change in planned)]
        made = sorted({*record.folders, *(folder for path in paths for folder in config_files.missing_folders(path))})
        in_use = (self._record_file.path, *record.files) if record.files else ()
        record.folders = [folder for folder in made if any(path.startswith(folder + os.sep) for path in in_use)]
        noted = self._record_file.change()
        if noted.after != noted.before:
            # Should the run be cut short, every entry that is in a file is also in the record.
            planned.insert(0 if len(noted.after or b"") >= len(noted.before or b"") else len(planned), noted)
        config_files.apply(planned)
        for folder in reversed(made):
            if folder not in record.folders:
                config_files.remove_if_empty(folder)

    def _shared(self, target: Target, action: Action) -> Action:
        """Two agents' files may be one file, and what was done for the first was done for both."""
        return self._done.setdefault((os.path.realpath(target.path), target.name), action)

    @contextlib.contextmanager
    def _editing(self, target: Target) -> Iterator[tuple[Draft, Entry]]:
        path = os.path.realpath(target.path)
        try:
            if path not in self._drafts:
                self._drafts[path] = self._draft(path, target)
            draft = self._drafts[path]
            yield draft, draft.file.entries.get(target.name) or Entry()
        except (MalformedError, RecursionError) as error:
            problem = error if isinstance(error, MalformedError) else "it is nested too deeply"
            raise BacktrailError(f"{target.path}: {problem}; fix that and try again") from error

    def _draft(self, path: str, target: Target) -> Draft:
        before = config_files.read(path)
        data = before or b""
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise MalformedError("it is saved as UTF-16, and agents read UTF-8")
        mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
        file = self._record.files.get(path) or File(existed=before is not None)
        if before is None:  # deleted since, so only who uses its entries still holds
            file = File(existed=False, entries=file.entries)
        config = Config(target.path, data.removeprefix(mark).decode(errors="surrogateescape"), file.notes)
        return Draft(before, mark, config, file, private=not target.in_project)


def _edit(name: str, entry: Entry) -> Edit:
    kind, _, spelled = name.partition(" ")
    place, value = json.loads(spelled), entry.memory["written"]
    if kind == "Item":
        return Item(tuple(place[:-1]), value, place[-1])
    return Key(tuple(place), value) if kind == "Key" else Block(value) if kind == "Block" else WholeFile(value)


def _start(entry: Entry) -> Launcher:
    return Launcher(entry.command, entry.environment)


def _others(entry: Entry, target: Target) -> list[str]:
    """A project whose folder is gone uses nothing."""
    return [user for user in entry.users if user != target.user and (user.startswith("user:") or os.path.isdir(user))]
