"""Cline. See docs/formats/cline.md."""

import os
from collections.abc import Iterator

from backtrail.agents import Agent, Logs
from backtrail.events import Event, Facts, Session
from backtrail.formats import tasks
from backtrail.formats.blocks import object_of
from backtrail.formats.log import Log
from backtrail.scout import Scout

DATA = "${CLINE_DATA_DIR:-${CLINE_DIR:-~/.cline}/data}"


def read_session(log: Log) -> Iterator[Event]:
    document, name = log.document(), os.path.basename(log.folder)
    manifest = log.sidecar(f"{name}.json")
    about = object_of(manifest.get("metadata"))
    session = Session(str(document.get("sessionId") or log.name), manifest.get("cwd"))
    if document.get("agent", "lead") == "lead":
        session.title, session.started = about.get("title"), manifest.get("started_at")
        session.forked_from = object_of(about.get("fork")).get("forkedFromSessionId")
    else:
        session.parent = object_of(document.get("origin")).get("parentThreadId") or name
    yield session
    yield Facts(branch=object_of(about.get("git")).get("branch"))
    yield from tasks.Task(log, session).events(document["messages"])


def read_task(log: Log) -> Iterator[Event]:
    name = os.path.basename(log.folder)  # the time at which it began
    return tasks.Task(log, Session(name, _listed_folder(log, name), started=name)).events(log.document())


def _listed_folder(log: Log, name: str) -> str | None:
    """The list is no companion of the task's, since it changes with every other task."""
    path = os.path.join(log.folder, "..", "..", "state", "taskHistory.json")
    try:
        return next(str(item["cwdOnTaskInitialization"]) for item in Log(path).document() if item["id"] == name)
    except (OSError, ValueError, LookupError, TypeError, StopIteration):
        return None


def task_folders(scout: Scout) -> list[str]:
    return [*tasks.folders(scout, "saoudrizwan.claude-dev"), *scout.expand(f"{DATA}/tasks")]


def recognise(head: bytes) -> bool:
    return all(key in head[:400] for key in (b'"updated_at"', b'"agent"', b'"sessionId"'))


AGENT = Agent(
    "cline",
    "Cline",
    [
        Logs(f"${{CLINE_SESSION_DATA_DIR:-{DATA}/sessions}}", "*/*.messages.json", read_session, recognise),
        Logs(task_folders, tasks.PATTERN, read_task),
    ],
    resume=("cline", "--id", "{id}"),
    checked="program",
)
