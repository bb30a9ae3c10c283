"""Antigravity, the IDE and `agy`. See docs/formats/antigravity.md."""

import os
import re
from collections.abc import Iterator

from backtrail import paths
from backtrail.agents import Agent, Logs
from backtrail.events import Answer, Call, Event, Facts, Prompt, Result, Session, Thinking
from backtrail.formats import diffs, jsonl
from backtrail.formats.agent_config import Wiring, server, skill
from backtrail.formats.fields import Data, first_record, objects, string, within
from backtrail.formats.injected import spoken
from backtrail.formats.log import Log
from backtrail.model import Touch
from backtrail.readers.model_apis.anthropic import text_of
from backtrail.readers.outcome_wording import Wording
from backtrail.readers.streamed_events import folder_above

HOMES = ("~/.gemini/antigravity", "~/.gemini/antigravity-cli", "~/.gemini/antigravity-ide")
EDITS = ("replace_file_content", "multi_replace_file_content", "write_to_file")
TOOLS_ANSWERED_BY = {"CODE_ACTION": EDITS, "RUN_COMMAND": ("run_command",), "VIEW_FILE": ("view_file",)}
ANSWERS_ANY_TOOL = ("GENERIC", "ERROR_MESSAGE")

METADATA = re.compile(
    r"<(ADDITIONAL_METADATA|USER_SETTINGS_CHANGE)>.*?(?:</\1>|\Z)|</?USER_REQUEST>|^Comments on artifact URI:[^\n]*",
    re.DOTALL | re.MULTILINE,
)
TIMES = re.compile(r"\A(?:(?:Created|Completed) At: .*\n)*\s*")
CHANGED = re.compile(r"The following changes were made by the \w+ tool to: (.+?)(?:\. If relevant|\.?$)", re.MULTILINE)
CREATED = re.compile(r"Created file (file://.+?)(?: with requested content|\.?$)", re.MULTILINE)
FAILED = re.compile(r"Encountered error in|The command (?:exited with code|failed with exit code:?) -?[1-9]")
WORDING = Wording(refusal=r"[^\n]{0,200}?[Uu]ser (?:denied|rejected)(?:[^\n]{0,500}? with message: (?P<objection>.*))?")


def read(log: Log) -> Iterator[Event]:
    if log.name == "transcript" and os.path.isfile(f"{log.folder}/transcript_full.jsonl"):
        return
    name = folder_above(log, 2) if folder_above(log, 1) == ".system_generated" else log.path
    cwd = log.state or _workspace(log, name)
    yield Session(name, cwd)
    waiting: list[Call] = []
    for step in log.records():
        source, kind, at = step.get("source"), text_of(step.get("type")), step.get("created_at")
        content = text_of(step.get("content"))
        if source == "USER_EXPLICIT":  # also the person's own edits and views, under the types of tool results
            if kind in ("", "USER_INPUT") and (text := spoken(METADATA.sub("", content))):
                log.checkpoint(cwd)
                yield Prompt(text, at, f"{name}:{step['step_index']}:{at}" if "step_index" in step else None)
        elif source == "MODEL" and kind in ("", "PLANNER_RESPONSE"):
            yield Thinking(text_of(step.get("thinking")), at)
            yield Answer(content, at)
            waiting = [_call(f"{log.line}.{n}", each, at) for n, each in enumerate(objects(step.get("tool_calls")))]
            for call in waiting:
                if not cwd and (cwd := string(call.arguments.get("Cwd"))):
                    yield Facts(cwd)
                yield call
        elif source == "MODEL" or kind == "ERROR_MESSAGE":
            yield from _result(step, TIMES.sub("", content), waiting, str(log.line))


def recognise(head: bytes) -> bool:
    return first_record(head).get("source") == "USER_EXPLICIT"


def _workspace(log: Log, name: str) -> str | None:
    known = log.unwatched_sidecar("../../../../cache/conversation_metadata.json")
    entry = within(known, "conversations", name) or within(known, name)
    match within(entry, "summary") or entry:
        case {"WorkspaceURIs": [str(uri), *_]}:
            return uri
    latest = log.unwatched_sidecar("../../../../cache/last_conversations.json")
    return next((folder for folder, conversation in latest.items() if conversation == name), None)


def _call(name: str, logged: Data, at: object) -> Call:
    tool = text_of(logged.get("name"))
    arguments = {key: _unquoted(value) for key, value in within(logged, "args").items()}
    return Call(name, tool, arguments, at, assumed=None if tool in EDITS else "unknown")


def _unquoted(value: object) -> object:
    try:
        return jsonl.parse(value) if isinstance(value, str) and value.startswith('"') else value
    except ValueError:
        return value


def _result(step: Data, output: str, waiting: list[Call], name: str) -> Iterator[Event]:
    """Calls have no ids: a change goes with the call that names its file, and the rest by type and order."""
    kind = text_of(step.get("type"))
    changed = CHANGED.match(output) or CREATED.match(output)
    path = paths.resolve(changed[1]) if changed else ""
    if path:
        fitting = [call for call in waiting if paths.resolve(text_of(call.arguments.get("TargetFile"))) == path]
    else:
        tools = TOOLS_ANSWERED_BY.get(kind, (kind.lower(),))
        fitting = [call for call in waiting if call.name in tools or kind in ANSWERS_ANY_TOOL]
    if fitting:
        waiting.remove(fitting[0])
        name = fitting[0].id or name
    elif path:
        yield Call(name, "edit", at=step.get("created_at"), touches=[Touch("edit", path)])
    else:
        return
    if kind == "ERROR_MESSAGE" or step.get("status") in ("ERROR", "CANCELED") or FAILED.match(output):
        yield WORDING.result(name, text_of(step.get("error")) or output, failed=True)
    elif path and "[diff_block_end]" in output:
        diff = output.partition("[diff_block_start]\n")[2].rpartition("\n[diff_block_end]")[0]
        yield Result(name, touches=[Touch("edit", path, diffs.from_unified(diff))])
    else:
        yield Result(name, "ok" if step.get("status", "DONE") == "DONE" else "unknown", output)


AGENT = Agent(
    "antigravity",
    "Antigravity",
    [
        Logs(HOMES, "brain/*/.system_generated/logs/transcript_full.jsonl", read, recognise),
        Logs(HOMES, "brain/*/.system_generated/logs/transcript.jsonl", read, gives_turns=False),
    ],
    resume=("agy", "--conversation", "{id}"),
    wiring=Wiring(user=[server("~/.gemini/config/mcp_config.json"), skill("~/.gemini/config/skills")]),
)
