"""Reasonix: Chat Completions messages, as JSONL or, in 1.x, as a log of events in zstd frames."""

import binascii
import os
import re
import struct
from collections.abc import Iterator

from backtrail.agents import Agent, Logs
from backtrail.events import Event, Facts, Prompt, Result, Session
from backtrail.formats import jsonl
from backtrail.formats.fields import Data, dig, embedded, objects, string
from backtrail.formats.log import Log
from backtrail.formats.log_finder import LogFinder
from backtrail.readers.model_apis.anthropic import text_of
from backtrail.readers.model_apis.chat_completions import message_events
from backtrail.readers.outcome_wording import Wording

WORDING = Wording(refusal="blocked: |denied by permission policy|the user declined", failure="error: ")
WORKSPACE = re.compile(r'^Current workspace: (".*")$', re.MULTILINE)
TASK = re.compile(
    r"^## Task\n(.*?)(?=^## (?:Evidence summary|File anchors)|^<completion-contract>|\Z)", re.MULTILINE | re.DOTALL
)
SIDE_FILE = re.compile(r"\.(?:events|wire|guardian|conflicts|adjudication|execution|turns)\.jsonl$")
STATE_SETTING = re.compile(r"""^\[storage\][^\[]*?^state *= *["'](.+?)["']""", re.MULTILINE)
FRAME = struct.Struct(">4sII")
LARGEST_FRAME = 8 << 20


def read_lines(log: Log) -> Iterator[Event]:
    file = os.path.basename(log.path)
    if file.startswith("subagent-") or SIDE_FILE.search(file):
        return
    name = file.removesuffix(".jsonl")
    facts = log.sidecar(f"{file}.meta") or log.sidecar(f"{name}.meta.json")
    title = facts.get("custom_title") or facts.get("topic_title")
    yield Session(name, facts.get("workspace_root") or facts.get("workspace"), title, facts.get("created_at"))
    yield Facts(model=facts.get("model"))
    for message in log.records():
        for event in _message(message):
            if isinstance(event, Prompt):
                log.checkpoint()
            yield event


def read_subagent(log: Log) -> Iterator[Event]:
    facts = log.sidecar(f"{log.name}.meta.json")
    if log.path.endswith(".events.jsonl") or not (parent := string(facts.get("parentSession"))):
        return
    yield Session(log.name, facts.get("workspaceRoot"), started=facts.get("createdAt"), parent=parent)
    for message in log.records():
        if message.get("role") == "user":  # its `raw_content` is the person's prompt to the parent
            task = TASK.search(text := text_of(message.get("content")))
            message["raw_content"] = task[1] if task else text
        yield from _message(message)


def read_frames(log: Log) -> Iterator[Event]:
    facts = log.sidecar("manifest.json")
    name = string(facts.get("sessionId")) or os.path.basename(log.folder)
    yield Session(name, log.sidecar("header.json").get("cwd"), started=facts.get("createdAt"))
    # A message that was retracted or compacted away stays: its edits reached the disk.
    messages: dict[object, Data] = {}
    for kind, payload in _committed(log):
        if kind == "session/title":
            yield Facts(title=dig(payload, "title"))
        elif kind in ("message/complete", "message/upsert"):
            for message in objects(dig(payload, "message")):
                messages[string(message.get("id")) or len(messages)] = message
        elif kind in ("history/replace", "legacy/import"):
            for place, message in enumerate(objects(dig(payload, "messages"))):
                messages.setdefault(string(message.get("id")) or place, message)
    for message in messages.values():
        yield from _message(message)


def _committed(log: Log) -> Iterator[tuple[object, object]]:
    """The kind and payload of each event in a finished batch."""
    import zstandard

    batch: list[tuple[object, object]] = []
    unpacker = zstandard.ZstdDecompressor()
    with log.open() as file:
        while len(head := file.read(FRAME.size)) == FRAME.size:
            magic, packed, size = FRAME.unpack(head)
            if magic != b"RX4F" or max(packed, size) > LARGEST_FRAME:
                log.bad_lines.append((0, "damaged frame"))
                return
            if len(data := file.read(packed)) < packed:
                return
            try:
                record = jsonl.parse(unpacker.stream_reader(data).read(size))
                if event := dig(record, "event"):
                    batch.append((dig(event, "kind"), _payload(event, log)))
            except (ValueError, OSError, zstandard.ZstdError):
                log.bad_lines.append((0, "damaged frame"))
                continue
            if not event:
                yield from batch if dig(record, "recordType") == "batch/end" else ()
                batch = []


def _payload(event: object, log: Log) -> object:
    if re.fullmatch(r"[0-9a-f]{64}", digest := text_of(dig(event, "payloadRef.digest"))):
        holder = log.folder if os.path.isdir(os.path.join(log.folder, ".content-v1")) else os.path.dirname(log.folder)
        return Log(os.path.join(holder, ".content-v1", "objects", digest[:2], digest[2:4], digest)).document()
    return embedded(binascii.a2b_base64(text_of(dig(event, "payload"))))


def _message(message: Data) -> Iterator[Event]:
    if message.get("origin") == "host" or message.get("host_authored") or message.get("local_only"):
        if named := WORKSPACE.search(text_of(message.get("content"))):
            yield Facts(cwd=embedded(named[1]))
        if message.get("role") != "tool":
            return
    if message.get("role") != "assistant":
        message["content"] = message.get("raw_content") or message.get("content")
    # Migrations copy a session under new ids, and keep its times.
    at = message.get("createdAt")
    yield from message_events(message, at, f"@{at}" if at else None, _result)


def _result(message: Data) -> Result:
    failed = dig(message, "tool_execution.exitCode")
    return WORDING.result(message.get("tool_call_id"), text_of(message.get("content")), failed=failed)


def state_folders(finder: LogFinder) -> Iterator[str]:
    default = "<app>/reasonix" if finder.machine.platform == "win32" else "~/.reasonix"
    for home in finder.expand("${REASONIX_STATE_HOME:-${REASONIX_HOME:-" + default + "}}"):
        yield home
        if moved := STATE_SETTING.search(finder.text(os.path.join(home, "config.toml"))):
            yield finder.machine.path(moved[1])
    yield from finder.expand("~/.reasonix" if finder.machine.platform == "win32" else "<app>/reasonix")


AGENT = Agent(
    "reasonix",
    "Reasonix",
    [
        *(Logs(state_folders, f"{folder}/*.jsonl", read_lines) for folder in ("sessions", "projects/*/sessions")),
        *(
            Logs(state_folders, f"{folder}/[!.]*/events.frames", read_frames)
            for folder in ("sessions-v4", "projects/*/sessions-v4", "desktop-sessions-v5/by-id")
        ),
        *(
            Logs(state_folders, f"{folder}/subagents/sa_*.jsonl", read_subagent, gives_turns=False)
            for folder in ("sessions", "projects/*/sessions")
        ),
    ],
    resume=("reasonix", "--resume", "{id}"),
    checked="program",
)
