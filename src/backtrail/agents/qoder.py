"""Qoder CLI. See docs/formats/qoder.md."""

from collections.abc import Iterator

from backtrail.agents import Agent, Logs
from backtrail.events import Event, Facts, Session
from backtrail.formats.log import Log
from backtrail.readers.claude_code import transcript

ROOTS = (
    "${QODER_CONFIG_DIR:-~/.qoder}/projects",
    "~/.qoderwork/projects",
    "<app>/Qoder/SharedClientCache/cli/projects",
)


def read(log: Log) -> Iterator[Event]:
    about = log.sidecar(f"{log.name}-session.json")
    for event in transcript.read(log):
        if type(event) is Session:
            event.cwd, event.forked_from = event.cwd or about.get("working_dir"), about.get("fork_from")
        yield event
    yield Facts(title=about.get("title"))


AGENT = Agent(
    "qoder",
    "Qoder CLI",
    [Logs(ROOTS, "*/*.jsonl", read), Logs(ROOTS, "*/*/subagents/agent-*.jsonl", transcript.read)],
    resume=("qodercli", "--resume", "{id}"),
    checked="source",
)
