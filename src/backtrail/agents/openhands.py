"""OpenHands CLI: a folder for each conversation, with a file for each event. See docs/formats/openhands.md."""

import os
import re
from collections.abc import Iterator

from backtrail.agents import Agent, Logs
from backtrail.events import Answer, Call, Event, Facts, Problem, Prompt, Result, Session, Thinking
from backtrail.formats.fields import Data, first_record, string, within
from backtrail.formats.log import Log
from backtrail.readers.model_apis.anthropic import text_of, words
from backtrail.readers.streamed_events import folder_above

CONVERSATIONS = "${OPENHANDS_CONVERSATIONS_DIR:-${OPENHANDS_PERSISTENCE_DIR:-~/.openhands}/conversations}"
EVENT_FILE = re.compile(r"event-(\d+)-.*\.json")
STILL_RUNNING = -1


def read(log: Log) -> Iterator[Event]:
    state = within(log.document())
    parent = folder_above(log, 2) if folder_above(log, 1) == "subagents" else None
    yield Session(folder_above(log, 0), within(state, "workspace").get("working_dir"), parent=parent)
    yield Facts(model=within(state, "agent", "llm").get("model"))
    folder = log.companion("events").path
    found = filter(None, map(EVENT_FILE.fullmatch, os.listdir(folder) if os.path.isdir(folder) else ()))
    names = [f"events/{name[0]}" for name in sorted(found, key=lambda name: int(name[1]))]
    for name in names:
        # Only the newest can still be being written.
        if event := log.sidecar(name) if name == names[-1] else log.unwatched_sidecar(name):
            yield from _events(event, event.get("timestamp"))
        elif name != names[-1]:
            yield Problem("bad-record", "an event file that is not a JSON object")


def _events(event: Data, at: object) -> Iterator[Event]:
    call = string(event.get("tool_call_id"))
    match event.get("kind"), within(event, "llm_message"):
        case "MessageEvent", {"role": "assistant"} as message:
            yield Thinking(text_of(message.get("reasoning_content")), at)
            yield Answer(text_of(message.get("content")), at)
        case "MessageEvent", {"role": "user", "content": content} if event.get("source", "user") == "user":
            if text := words(content):
                yield Prompt(text, at, string(event.get("id")))
        case "ActionEvent", _:
            yield from _action(event, call, at)
        case "ObservationEvent", _:
            seen = within(event, "observation")
            code, output = seen.get("exit_code"), text_of(seen.get("content") or seen.get("output"))
            failed = seen.get("is_error") or seen.get("error") or code
            yield Result(call, "unknown" if code == STILL_RUNNING else "failed" if failed else "ok", output)
        case "AgentErrorEvent", _:
            yield Result(call, "failed", text_of(event.get("error")))
        case "UserRejectObservation", _:
            reason = text_of(event.get("rejection_reason"))
            typed = event.get("rejection_source") != "hook" and not reason.startswith("User rejected the action")
            yield Result(call, "rejected", objection=reason if typed else "")


def _action(event: Data, call: str | None, at: object) -> Iterator[Event]:
    tool, action = text_of(event.get("tool_name")), within(event, "action")
    yield Thinking(text_of(event.get("reasoning_content")), at)
    yield Answer(text_of(event.get("thought")), at)
    if tool == "finish":
        yield Answer(text_of(action.get("message")), at)
    elif tool == "think":
        yield Thinking(text_of(action.get("thought")), at)
    elif not action.get("is_input"):  # keys sent to a running program
        yield Call(call, tool, action, at)


def recognise(head: bytes) -> bool:
    first = first_record(head)
    has_agent = "id" in first and not isinstance(first.get("agent", ""), str)  # an object, which may be cut off
    return has_agent or "working_dir" in within(first, "workspace")


AGENT = Agent(
    "openhands",
    "OpenHands CLI",
    [
        Logs(CONVERSATIONS, "*/base_state.json", read, recognise),
        Logs(CONVERSATIONS, "*/subagents/*/base_state.json", read),
    ],
    resume=("openhands", "--resume", "{id}"),
    keeps_cd="for commands",
    checked="program",
)
