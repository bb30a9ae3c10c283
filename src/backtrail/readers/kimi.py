"""`wire.jsonl`: one agent's messages and loop events, or, in the first generation, the messages sent to its screen."""

import hashlib
import os
from collections.abc import Iterator

from backtrail import paths
from backtrail.events import Alias, Answer, Aside, Call, Event, Facts, Prompt, Result, Session, Thinking
from backtrail.formats import jsonl
from backtrail.formats.fields import Data, first_record, objects, string, within
from backtrail.formats.log import Log
from backtrail.readers.branches import Branches
from backtrail.readers.model_apis.anthropic import blocks_of, text_of, words
from backtrail.readers.outcome_wording import Wording
from backtrail.readers.prompt_ids import PromptNames, timed_id
from backtrail.readers.streamed_events import folder_above, joined, session_name

WORDING = Wording(
    refusal=r'(?:Tool "[^"]*" was not run because|The tool call is rejected by the user)'
    r"(?:[^\n]*? (?:Reason|feedback): (?P<objection>.*?)(?: Try a different approach|\Z))?"
)
Work = Answer | Thinking | Call | Result


def read(log: Log) -> Iterator[Event]:
    nested = folder_above(log, 1) == "agents"
    name, agent = (folder_above(log, 2), folder_above(log, 0)) if nested else (session_name(log, "wire"), "main")
    state = log.sidecar("../../state.json" if nested else "state.json")
    cwd = state.get("workDir") or state.get("cwd") or _hashed_folder(log)
    if agent == "main":
        title = state.get("title") or state.get("custom_title")
        yield Session(name, cwd, title, state.get("createdAt"), state.get("forkedFrom"))
    else:
        yield Session(f"{name}/{agent}", cwd, parent=name)
    records = log.records()
    # A migration leaves the old log, which has the times, and copies its messages without them.
    if (old := string(within(state, "custom").get("kimi_cli_source_path"))) and os.path.isfile(f"{old}/wire.jsonl"):
        records = (record for record in records if "time" in record)
    original = paths.name_of(paths.resolve(old)) if old else name
    yield from joined(_events(log, records, original, delegated=agent != "main"))


def recognise(head: bytes) -> bool:
    first = first_record(head)
    return first.get("type") == "metadata" and "protocol_version" in first


def _hashed_folder(log: Log) -> str | None:
    """The first generation names a project's folder for the MD5 of its path."""
    known = (
        text_of(each.get("path")) for each in objects(log.unwatched_sidecar("../../../kimi.json").get("work_dirs"))
    )
    digests = {hashlib.md5(path.encode(), usedforsecurity=False).hexdigest(): path for path in known}
    return digests.get(folder_above(log, 1))


def _events(log: Log, records: Iterator[Data], original: str, *, delegated: bool) -> Iterator[Event | None]:
    streaming: dict[object, Call] = {}
    named, standing = log.state or (None, None)
    names, branches = PromptNames(named), Branches(standing)
    for record in records:
        kind, message, at = record.get("type"), within(record, "message"), record.get("time") or record.get("timestamp")
        if text := _said(message, delegated=delegated):
            log.checkpoint([names.state(), branches.state])
            branches.add(log.line)
            yield Prompt(text, at, timed_id(at, text))
            if "time" not in record:  # of the first generation, or a copy of one that may have been indexed
                yield Alias(f"{original}/{names.of(text)}")
        elif kind == "context.append_loop_event":
            yield _loop_event(within(record, "event"), at)
        elif kind == "context.append_message":
            yield from _message(message, at)
        elif kind == "context.undo":
            yield from branches.back(record.get("count"))
        elif kind == "config.update":
            yield Facts(record.get("cwd"), model=record.get("modelAlias"))
        elif message.get("type") == "SubagentEvent":
            payload = within(message, "payload")
            child = str(payload.get("parent_tool_call_id") or payload.get("task_tool_call_id"))
            if work := _shown(within(payload, "event"), at, streaming, child):
                yield Aside(work)
        elif message:
            yield _shown(message, at, streaming)


def _said(message: Data, *, delegated: bool) -> str:
    if message.get("type") in ("TurnBegin", "SteerInput"):
        return words(within(message, "payload").get("user_input"))
    if message.get("role") != "user":
        return ""
    origin = within(message, "origin")
    if origin.get("trigger") == "user-slash":
        name = origin.get("skillName") or origin.get("commandName")
        return f"/{name} {text_of(origin.get('skillArgs') or origin.get('commandArgs'))}".strip()
    kind = origin.get("kind", "user")
    return words(message.get("content")) if kind == "user" or (delegated and kind == "system_trigger") else ""


def _part(part: Data, at: object) -> Work:
    if part.get("type") == "think":
        return Thinking(text_of(part.get("think") or part.get("text")), at)
    return Answer(text_of(part.get("text")), at)


def _call(logged: Data, at: object) -> Call:
    function = within(logged, "function") or logged
    return Call(string(logged.get("id")), text_of(function.get("name")), function.get("arguments") or "", at)


def _result(call: object, body: Data) -> Result:
    output = text_of(body.get("output") or body.get("content"))
    if body.get("isError") or body.get("is_error"):
        return WORDING.result(call, f"{output}\n{text_of(body.get('message'))}".strip(), failed=True)
    return Result(string(call), "ok", output)


def _loop_event(event: Data, at: object) -> Work | None:
    match event.get("type"):
        case "content.part":
            return _part(within(event, "part"), at)
        case "tool.call":
            return Call(string(event.get("toolCallId")), text_of(event.get("name")), event.get("args"), at)
        case "tool.result":
            return _result(event.get("toolCallId"), within(event, "result"))
    return None


def _message(message: Data, at: object) -> Iterator[Work]:
    """Imported history is logged as whole messages."""
    if message.get("role") == "assistant":
        yield from (_part(part, at) for part in blocks_of(message.get("content")))
        yield from (_call(call, at) for call in objects(message.get("toolCalls")))
    elif message.get("role") == "tool":
        yield _result(message.get("toolCallId"), message)


def _shown(message: Data, at: object, streaming: dict[object, Call], agent: str = "") -> Work | None:
    payload = within(message, "payload")
    match message.get("type"):
        case "ContentPart":
            return _part(payload, at)
        case "ToolCall":
            call = streaming[agent] = _call(payload, at)
        case "ToolCallPart" if agent in streaming:
            call = streaming[agent]
            call.arguments += text_of(payload.get("arguments_part"))
        case "ToolResult":
            return _result(payload.get("tool_call_id"), within(payload, "return_value"))
        case _:
            return None
    return _as_edits(call) if call.name == "StrReplaceFile" else call


def _as_edits(call: Call) -> Call:
    """`edit` holds one replacement or several. The call is yielded again as each piece of its arguments arrives."""
    try:
        arguments = within(jsonl.parse(call.arguments))
    except ValueError:
        return call
    return Call(call.id, call.name, {"path": arguments.get("path"), "edits": objects(arguments.get("edit"))}, call.at)
