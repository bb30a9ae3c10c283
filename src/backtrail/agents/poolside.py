"""Poolside: a trajectory of typed events, each with its payload under the name of its type."""

from collections.abc import Iterator
from typing import Any

from backtrail.agents import Agent, Logs
from backtrail.events import Answer, Call, Event, Facts, Prompt, Result, Session, Thinking
from backtrail.formats.log import Log
from backtrail.model import Outcome

FOLDERS = ("${XDG_STATE_HOME:-~/.local/state}", "<app>")


def read(log: Log) -> Iterator[Event]:
    yield Session(log.name.partition("_")[2] or log.name)
    for record in log.records():
        kind, at = str(record.get("type")), record.get("timestamp")
        match kind, record.get(kind.replace(".", "_")):
            case "session.start", {"working_directories": [str(folder), *_]} | {"workspace": str(folder)}:
                yield Facts(cwd=folder)
            case "session.input", {"prompt": str(text)}:
                log.checkpoint()
                yield Prompt(text, at)
            case "assistant_message.end", {"assistant_message": str(text)}:
                yield Answer(text, at)
            case "thought.end", {"thought": str(text)}:
                yield Thinking(text, at)
            case "tool_call.parsed", {"id": str(call), "name": str(name), **rest}:
                yield Call(call, name, rest.get("args"), at)
            case "tool_call.result", dict(result):
                yield Result(result.get("id"), _outcome(result), str(result.get("observation") or ""))


def _outcome(result: dict[str, Any]) -> Outcome:
    error = result.get("execution_error_kind")
    return "rejected" if error == "approval_denied" else "failed" if error or result.get("is_error") else "ok"


AGENT = Agent(
    "poolside", "Poolside", [Logs(f"{folder}/poolside/trajectories", "trajectory-*.ndjson", read) for folder in FOLDERS]
)
