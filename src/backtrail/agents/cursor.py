"""Cursor's transcripts, its CLI's stores and its editor's. See docs/formats/cursor.md."""

import glob
import json
import os
import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from backtrail.agents import Agent, Logs
from backtrail.events import Answer, Call, Event, Facts, Problem, Prompt, Result, Session, Statement
from backtrail.formats.agent_config import HOOKS_VERSION, Item, Wire, Wiring, hook_call, hook_command, server, skill
from backtrail.formats.fields import first_record, object_of
from backtrail.formats.injected import only_elements, spoken
from backtrail.formats.log import Log
from backtrail.formats.sqlite import having
from backtrail.readers.cursor import cli_chats, editor_chats
from backtrail.readers.model_apis import anthropic
from backtrail.readers.prompt_ids import known_by_wording

HOME = "${CURSOR_CONFIG_DIR:-~/.cursor}"
PROJECTS = (f"{HOME}/projects", "~/.cursor/projects")
# The CLI follows XDG_CONFIG_HOME only in the shells that set it, so chats can be in each of these.
CHATS = (f"{HOME}/chats", "${XDG_CONFIG_HOME:-~/.config}/cursor/chats", "~/.cursor/chats")
MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec"
STAMP = re.compile(
    r"<timestamp>\w+, (\w{3})\w* (\d+), (\d{4}), (\d+):(\d\d)\s([AP])M \(UTC(?:([+-])(\d+)(?::(\d\d))?)?\)</timestamp>"
)
SUMMARY = "[Previous conversation summary]"
CONTEXT = ("<user_info>", "<rules>", "<attached_files>", "<git_status>", SUMMARY)
WORKSPACE = re.compile(r"^Workspace Path: (.+)", re.MULTILINE)


def read_transcript(log: Log) -> Iterator[Event]:
    project, _, within = log.path.replace(os.sep, "/").rpartition("/agent-transcripts/")
    parent = within.partition("/")[0] if "/subagents/" in within else None
    stores = glob.glob(f"{glob.escape(project)}/../../chats/*/{glob.escape(log.name)}/store.db")
    store = log.companion(stores[0]) if stores else None
    about = store.sidecar("meta.json") if store else {}
    yield Session(log.name, about.get("cwd"), about.get("title"), about.get("createdAtMs"), parent=parent)
    outcomes = _outcomes(store) if store else {}
    folder = about.get("cwd")
    # A store's results are matched by counting from the top.
    for number, event in enumerate(known_by_wording(log.name, _transcript(log), None if store else log)):
        if type(event) is not Call:
            yield event
            continue
        if not folder and (folder := _folder_named(os.path.basename(project), event)):
            yield Facts(cwd=folder)
        event.id, event.assumed = str(number), "unknown"
        yield event
        if outcomes and (waiting := outcomes.get(_signature(event))):
            result = waiting.popleft()
            yield Result(event.id, result.outcome, result.output)


def read_store(log: Log) -> Iterator[Event]:
    """A chat with no transcript. Where there is one it is the fuller record, since compaction leaves it whole."""
    name = os.path.basename(log.folder)
    transcripts = f"{glob.escape(log.folder)}/../../../projects/*/agent-transcripts"
    if any(glob.glob(f"{transcripts}/{glob.escape(name)}{ending}") for ending in (".jsonl", "/*.jsonl")):
        return
    facts, messages = cli_chats.load(log)
    yield Session(name, log.sidecar("meta.json").get("cwd"), facts.get("name"), facts.get("createdAt"))
    yield from known_by_wording(name, _stored(messages))


def _transcript(log: Log) -> Iterator[Event]:
    for record in log.records():
        if "role" in record:
            yield from _message(record["role"], object_of(record.get("message")).get("content"))
        elif record.get("type") != "turn_ended":
            yield Problem("unknown-kind", str(record.get("type"))[:40])


def _stored(messages: Iterable[dict[str, Any]]) -> Iterator[Event]:
    for message in messages:
        yield from cli_chats.results(message)
        if cli_chats.options(message).get("isSummary"):
            yield _summary(anthropic.text_of(message.get("content")))
        else:
            yield from _message(message.get("role"), message.get("content"))


def _message(role: object, content: object) -> Iterator[Event]:
    if role == "assistant":
        for event in anthropic.assistant_events(content):
            if type(event) is Answer:  # the mark stands for thinking that was withheld
                event.text = event.text.rstrip().removesuffix("[REDACTED]")
            yield event
    elif role == "user":
        text = anthropic.text_of(content).strip()
        context, tagged, query = text.partition("<user_query>")
        if context.startswith(SUMMARY):
            yield _summary(context)
        if context.startswith("<user_info>") and (workspace := WORKSPACE.search(context)):
            yield Facts(cwd=workspace[1].strip())
        if tagged and context[-1:] in ("", "\n", ">"):
            words = spoken(query.rpartition("</user_query>")[0] or query)
        else:
            words = "" if text.startswith(CONTEXT) or only_elements(text) else spoken(STAMP.sub("", text))
        if words:
            yield Prompt(words, _time(context))


def _summary(text: str) -> Statement:
    return Statement("summary", text.removeprefix(SUMMARY).lstrip(":"))


def _time(text: str) -> str | None:
    if not (stamp := STAMP.search(text)) or stamp[1] not in MONTHS:
        return None
    month, day, year, hour, minute, half, sign, hours, minutes = stamp.groups("")
    clock = f"{int(hour) % 12 + 12 * (half == 'P'):02}:{minute}{sign or '+'}{hours:0>2}:{minutes:0>2}"
    return f"{year}-{MONTHS.index(month) // 3 + 1:02}-{day:0>2}T{clock}"


def _outcomes(store: Log) -> dict[str, deque[Result]]:
    """The store's results by what was called, since a transcript has no ids."""
    found: dict[str, deque[Result]] = defaultdict(deque)
    calls: dict[str | None, str] = {}
    with suppress(PermissionError, ValueError):  # a damaged store costs only the outcomes
        for event in _stored(cli_chats.load(store)[1]):
            if type(event) is Call:
                calls[event.id] = _signature(event)
            elif type(event) is Result and event.id in calls:
                found[calls[event.id]].append(event)
    return found


def _signature(call: Call) -> str:
    return json.dumps([call.name, call.arguments], sort_keys=True)


def _folder_named(slug: str, call: Call) -> str | None:
    """A slug cannot be turned back into a folder, but a path in a call can be seen to lie in it."""
    arguments = object_of(call.arguments)
    path = str(arguments.get("path") or arguments.get("working_directory") or "")[:1000].replace("\\", "/")
    folders = (path[: end.start()] for end in re.finditer("/|$", path))
    return next((each for each in folders if slug and _letters(each) == _letters(slug)), None)


def _letters(name: str) -> list[str]:
    return re.findall("[a-z0-9]+", name.lower())


def recognise(head: bytes) -> bool:
    first = first_record(head)
    return first.get("role") in ("user", "assistant") and first.keys() == {"role", "message"}


# Only these first three can add context.
EVENTS = {
    "sessionStart": "session-start",
    "postToolUse:Read|Shell|Write|Delete": "post-tool",
    "postToolUseFailure:Shell": "post-tool",
    "preCompact": "pre-compact",
    "stop": "stop",
}


def hook_wires(file: str) -> Iterator[Wire]:
    yield Wire("hooks", file, HOOKS_VERSION)
    for trigger, event in EVENTS.items():
        name, _, matcher = trigger.partition(":")
        handler = {"command": hook_command("cursor", event), "timeout": 10} | ({"matcher": matcher} if matcher else {})
        yield Wire("hooks", file, Item(("hooks", name), handler, hook_call("cursor", event)))


AGENT = Agent(
    "cursor",
    "Cursor",
    [
        Logs(PROJECTS, "*/agent-transcripts/**/*.jsonl", read_transcript, recognise),
        Logs(CHATS, "*/*/store.db", read_store, having("blobs.data")),
        Logs("<app>/Cursor/User/globalStorage", "state.vscdb", editor_chats.read, having("cursorDiskKV.key")),
    ],
    resume=("cursor-agent", "--resume", "{id}"),
    checked="program",
    keeps_cd="for commands",
    wiring=Wiring(user=[server(f"{HOME}/mcp.json"), skill(), *hook_wires("~/.cursor/hooks.json")]),
)
