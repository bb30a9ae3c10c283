"""CodeBuddy Code, WorkBuddy and CodeBuddy IDE. See docs/formats/codebuddy.md."""

import os
import re
from collections.abc import Iterator
from typing import Any

from backtrail.agents import Agent, Logs
from backtrail.events import Alias, Answer, Call, Event, Facts, Problem, Prompt, Result, Session, Thinking
from backtrail.formats.agent_config import Wiring, server, skill
from backtrail.formats.fields import first_record, object_of, string_at
from backtrail.formats.injected import inside
from backtrail.formats.log import Log
from backtrail.formats.log_finder import LogFinder
from backtrail.readers.model_apis import anthropic
from backtrail.readers.model_apis.anthropic import blocks_of, text_of

HOMES = ("${CODEBUDDY_CONFIG_DIR:-~/.codebuddy}", "${WORKBUDDY_CONFIG_DIR:-~/.workbuddy}", "~/.workbuddy-ai")
PROJECTS = tuple(f"{home}/projects" for home in HOMES)
EDITOR_DATA = {"darwin": "~/Library/Application Support", "win32": "${LOCALAPPDATA:-~/AppData/Local}"}
TITLES = {"topic": "topic", "ai-title": "aiTitle", "custom-title": "customTitle"}  # a later kind outranks an earlier
BOOKKEEPING = ("file-history-snapshot", "summary", "turn-metrics", "session-meta", "goal-progress", "goal-result")
NOT_SPEECH = ("skipRun", "isMeta", "isCompactInternal", "isCompacted", "isSummary", "compactType", "teammateMessage")
# A remark in brackets says that the code is no error, as for a search that found nothing.
EXIT_CODE = re.compile(r"^Exit Code: (-?\d+)(?!\d| \()", re.MULTILINE)
REFUSAL = re.compile(r"(?:The u|U)ser (?:declined|rejected|denied)|Not executed: an earlier tool call")
WORKSPACE = re.compile(r"^Workspace Folder: (.+)", re.MULTILINE)


def editor_folders(finder: LogFinder) -> list[str]:
    return finder.expand(EDITOR_DATA.get(finder.machine.platform, "~/.local/share") + "/CodeBuddyExtension/Data")


def read_items(log: Log) -> Iterator[Event]:
    above, folder = os.path.split(log.folder)
    parent = os.path.basename(above) if folder == "subagents" else None
    yield Session(f"{log.name}-{parent}" if parent else log.name, parent=parent)
    rank, asked = log.state or (0, 0)
    for item in log.records():
        kind, at, notes = str(item.get("type")), item.get("timestamp"), object_of(item.get("providerData"))
        yield Facts(cwd=item.get("cwd"), model=notes.get("model"))
        if kind in TITLES:
            if list(TITLES).index(kind) >= rank:
                rank = list(TITLES).index(kind)
                yield Facts(title=item.get(TITLES[kind]))
        elif notes.get("agent") == "compact" or (kind != "function_call_result" and any(map(notes.get, NOT_SPEECH))):
            continue
        elif kind == "message" and item.get("role") == "user":
            if text := _typed(item.get("content")):
                log.checkpoint([rank, asked])
                asked += 1
                yield Prompt(text, at, item.get("id"), tentative=text.startswith("/") and " " not in text)
                yield Alias(f"{log.name}/{asked}")  # all that a converted turn is sure to share with its original
        elif kind not in BOOKKEEPING:
            yield _work(kind, item, at)


def read_conversation(log: Log) -> Iterator[Event]:
    """The editor's version 4: an index, and a file for each message."""
    name = os.path.basename(log.folder)
    listed = blocks_of(log.unwatched_sidecar("../index.json").get("conversations"))
    facts = next((each for each in listed if each.get("id") == name), {})
    yield Session(name, title=facts.get("name"), started=facts.get("createdAt"))
    log.companion("messages")
    asked = 0
    for entry in blocks_of(log.document().get("messages")):
        stored = log.unwatched_sidecar(f"messages/{os.path.basename(str(entry.get('id')))}.json")
        content, at = object_of(stored.get("message")).get("content"), stored.get("createdAt")
        if stored.get("role") != "user":
            yield from _editor_work(content, at)
        elif not object_of(stored.get("extra")).get("isHelperMessage") and (text := _typed(content)):
            if folder := WORKSPACE.search(inside("user_info", text_of(content))):
                yield Facts(cwd=folder[1].strip())
            asked += 1
            yield Prompt(text, at, f"{name}/{stored.get('id')}")
            yield Alias(f"{name}/{asked}")


def _typed(content: object) -> str:
    text = text_of(content)
    if command := inside("command-name", text) if text.startswith("<command-") else "":
        return f"{command} {inside('command-args', text)}".strip()
    return inside("user_query", text) or anthropic.words(content)


def _work(kind: str, item: dict[str, Any], at: object) -> Event:
    match kind:
        case "message":
            return Answer(text_of(item.get("content")) if item.get("role") == "assistant" else "", at)
        case "reasoning":
            return Thinking(text_of(item.get("rawContent") or item.get("content")), at)
        case "function_call":
            return Call(item.get("callId"), str(item.get("name")), item.get("arguments"), at)
        case "function_call_result":
            output = text_of(item.get("output"))
            if item.get("status") == "incomplete" and REFUSAL.match(output):
                return Result(item.get("callId"), "rejected")
            codes = EXIT_CODE.findall(output) if item.get("name") in (None, "Bash", "PowerShell") else []
            failed = item.get("status") not in (None, "completed") or codes[-1:] not in ([], ["0"])
            failed = failed or bool(not codes and (output.startswith("Error") or anthropic.REFUSAL.match(output)))
            return anthropic.result_of({"tool_use_id": item.get("callId"), "content": output, "is_error": failed})
    return Problem("unknown-kind", kind)


def _editor_work(content: object, at: object) -> Iterator[Event]:
    for part in blocks_of(content):
        if part.get("type") == "tool-call":
            yield Call(part.get("toolCallId"), str(part.get("toolName")), part.get("args"), at)
        elif part.get("type") == "tool-result":
            ending = object_of(part.get("result"))
            printed = (string_at(ending, "result", "stdout"), string_at(ending, "result", "stderr"))
            output = "\n".join(filter(None, printed)) or string_at(ending, "errorMessage") or ""
            failed = part.get("isError") or ending.get("success") is False
            refused = ending.get("status") in ("cancelled", "skipped")
            yield Result(part.get("toolCallId"), "rejected" if refused else "failed" if failed else "ok", output)
        else:
            yield (Thinking if part.get("type") == "reasoning" else Answer)(text_of(part), at)


def recognise(head: bytes) -> bool:
    first = first_record(head)
    if first.get("type") in ("session-meta", "file-history-snapshot"):
        return first["type"] == "session-meta" or type(first.get("timestamp")) is int
    return first.get("type") == "message" and {"id", "role", "content", "cwd"} <= first.keys()


AGENT = Agent(
    "codebuddy",
    "CodeBuddy",
    [
        Logs(PROJECTS, "*/*.jsonl", read_items, recognise),
        Logs(PROJECTS, "*/*/subagents/*.jsonl", read_items),
        Logs(editor_folders, "*/*/*/history/*/*/index.json", read_conversation),
        Logs(editor_folders, "*/*/history/*/*/index.json", read_conversation),
    ],
    resume=("codebuddy", "-r", "{id}"),
    checked="program",
    wiring=Wiring(
        user=[
            server((f"{HOMES[0]}/.mcp.json", f"{HOMES[0]}/mcp.json", "~/.codebuddy.json")),
            skill(f"{HOMES[0]}/skills"),
        ]
    ),
)
