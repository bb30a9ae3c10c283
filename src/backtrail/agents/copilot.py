"""GitHub Copilot CLI. See docs/formats/copilot.md."""

from collections.abc import Iterator

from backtrail.agents import Agent, Logs
from backtrail.events import Event, Session
from backtrail.formats.log import Log
from backtrail.formats.session_events import header, read_events
from backtrail.formats.streams import session_name

STATE = "${COPILOT_HOME:-~/.copilot}/session-state"


def read(log: Log) -> Iterator[Event]:
    if not log.line:
        yield Session(session_name(log, "events"))
    yield from read_events(log.records(), log.checkpoint)


def recognise(head: bytes) -> bool:
    start = header(head)
    return "sessionId" in start and "vscodeVersion" not in start


AGENT = Agent(
    "copilot",
    "GitHub Copilot CLI",
    [Logs(STATE, "*/events.jsonl", read, recognise), Logs(STATE, "*.jsonl", read)],
    resume=("copilot", "--resume={id}"),
    checked="program",
)
