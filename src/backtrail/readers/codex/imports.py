"""Threads that begin with a copy of another agent's session."""

import os

from backtrail.formats.fields import objects, string
from backtrail.formats.log import Log

TURN_PREFIX = "external-import-turn-"
END_MARK = "<EXTERNAL SESSION IMPORTED>"


def has_original(log: Log, thread: str) -> bool:
    """Whether the session is read from its own log, which has the tool calls. Once it has been, the memo says so."""
    home = os.path.dirname(log.folder) if log.folder.endswith("archived_sessions") else f"{log.folder}/../../../.."
    ledger = log.unwatched_sidecar(f"{home}/external_agent_session_imports.json")
    sources = [
        each.get("source_path") for each in objects(ledger.get("records")) if each.get("imported_thread_id") == thread
    ]
    if not sources or any(os.path.exists(string(source) or "") for source in sources):
        log.memo = True
    return bool(log.memo)
