"""Muse Code. See docs/formats/muse.md."""

from collections.abc import Iterator

from backtrail.agents import Agent, Logs
from backtrail.events import Answer, Call, Event, Facts, Prompt, Result, Session, Thinking
from backtrail.formats.fields import Data, object_of, objects, string, within
from backtrail.formats.log import Log
from backtrail.model import Outcome
from backtrail.readers.model_apis.anthropic import text_of, words
from backtrail.readers.prompt_ids import timed_id
from backtrail.readers.streamed_events import folder_above

SESSIONS = "${XDG_DATA_HOME:-~/.local/share}/muse/sessions"


def read(log: Log) -> Iterator[Event]:
    parent = folder_above(log, 2) if folder_above(log, 1) == "subagent" else None
    yield Session(folder_above(log, 0), parent=parent)
    stream, placed = log.state or (None, False)
    echo = None  # a prompt is logged when it is accepted and again when its run starts; one typed mid-run only once
    for line in log.records():
        for record in _unframed(line):
            own = within(record, "stream")
            stream = stream or (own.get("id") if own.get("kind") == "session" else None)
            if stream and own and own.get("id") != stream:
                continue
            kind, payload, at = record.get("payload_type"), within(record, "payload"), record.get("recorded_at")
            if facts := _facts(kind, within(payload, "record") or payload, placed=placed):
                placed = placed or bool(facts.cwd)
                yield facts
            elif parent and not placed:  # a child with no workspace is internal
                continue
            elif text := _said(kind, payload):
                if echo and echo[0] == text and echo[1] != kind:
                    echo = None
                    continue
                echo = text, kind
                if record is line:
                    log.checkpoint([stream, placed])
                yield Prompt(text, at, timed_id(at, text))
            elif payload.get("kind") == "run":
                yield from _work(within(payload, "event"), at)


def _facts(kind: object, facts: Data, *, placed: bool) -> Facts | None:
    match kind:
        case "runtime.session.metadata":
            return Facts(facts.get("workspace_root"))
        case "runtime.session.route_facts" if not placed:
            return Facts(facts.get("cwd"))
        case "session.name.changed":
            return Facts(title=facts.get("new_name"))
        case "run.model.configured":
            return Facts(model=facts.get("model_id"))
    return None


def _said(kind: object, payload: Data) -> str:
    match payload:
        case {"kind": "run", "event": {"kind": "started", "prompt": prompt}}:
            return words(prompt)
    messages = objects(payload.get("model_messages")) if kind == "runtime.user_intent.accepted" else []
    return "\n".join(words(message.get("content")) for message in messages)


def _unframed(line: Data) -> list[Data]:
    if "retained_frame" not in line:
        return [line]
    children = objects(line.get("children") or within(line, "retained_frame").get("children"))
    return [object_of(child.get("record_json")) for child in children]


def _work(event: Data, at: object) -> Iterator[Event]:
    match event.get("kind"):
        case "assistant_message_committed":
            yield Answer(text_of(event.get("text")), at)
        case "reasoning_summary_committed":
            yield Thinking(text_of(event.get("text")), at)
        case "assistant_tool_calls_committed":
            for call in objects(event.get("tool_calls")):
                yield Call(string(call.get("call_id")), text_of(call.get("name")), call.get("args"), at)
        case "tool_result_batch_committed":
            for result in objects(event.get("results")):
                call_id, text = string(result.get("tool_call_id")), text_of(result.get("text"))
                body = object_of(text)
                failed = text.startswith("tool failed:") or body.get("exit_code")
                outcome: Outcome = "rejected" if text.startswith("tool denied:") else "failed" if failed else "ok"
                yield Result(call_id, outcome, text_of(body.get("output")) or text)


AGENT = Agent(
    "muse",
    "Muse Code",
    [Logs(SESSIONS, "*/*/*/*/session.jsonl", read), Logs(SESSIONS, "*/*/*/*/subagent/*/session.jsonl", read)],
    resume=("muse", "resume", "{id}"),
)
