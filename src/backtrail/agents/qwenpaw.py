"""QwenPaw, once CoPaw. See docs/formats/qwenpaw.md."""

import os
import re
from collections.abc import Iterator

from backtrail.agents import Agent, Logs
from backtrail.events import Call, Event, Prompt, Result, Session, Statement
from backtrail.formats.fields import Data, dig, embedded, object_of, objects, string, within
from backtrail.formats.log import Log
from backtrail.formats.sqlite import database
from backtrail.readers.model_apis import anthropic
from backtrail.readers.outcome_wording import Wording

WORKSPACES = ("${QWENPAW_WORKING_DIR:-~/.qwenpaw}/workspaces", "${COPAW_WORKING_DIR:-~/.copaw}/workspaces")
WORDING = Wording(failure=r"Error: |Command failed with exit code")
FIRST_RUN_GUIDE = re.compile(r"\A# [^\n]*\n\n[^\n]*`BOOTSTRAP\.md`.*?\n---\n", re.DOTALL)


def read(log: Log) -> Iterator[Event]:
    workspace, _, file = log.path.rpartition(f"{os.sep}sessions{os.sep}")
    agent = within(log.document(), "agent")
    chats = objects(log.sidecar(f"{workspace}/chats.json").get("chats"))
    chat = next((each for each in chats if os.path.basename(file) in _file_names(each)), {})
    folder = _project(within(chat, "meta", "runtime_context")) or _project(log.sidecar(f"{workspace}/agent.json"))
    # Each workspace names its sessions for itself.
    name = f"{os.path.basename(workspace)}:{file.removesuffix('.json').replace(os.sep, ':')}"
    yield Session(name, folder or workspace, chat.get("name"), chat.get("created_at"))
    # In the first releases each message is followed by its marks.
    marked = (message for entry in dig(agent, "memory.content") or () for message in objects(entry)[:1])
    for message in (*marked, *_evicted(log, workspace, agent), *objects(dig(agent, "state.context"))):
        yield from _events(message)
    if summary := string(dig(agent, "state.summary")):
        yield Statement("summary", summary)


def _file_names(chat: Data) -> list[str]:
    session, user = (re.sub(r'[\\/:*?"<>|]', "--", str(chat.get(key))) for key in ("session_id", "user_id"))
    return [f"{user}_{session}.json", f"{session}.json"]


def _project(settings: Data) -> str | None:
    first = next(iter(settings.get("project_dirs") or ()), None)
    return string(dig(first, "path")) or string(first) or string(settings.get("project_dir"))


def _evicted(log: Log, workspace: str, agent: Data) -> Iterator[Data]:
    """The messages that compaction took out of the session's file. The workspace's database keeps them for a time."""
    places, context = within(agent, "scroll", "seq_by_id"), objects(dig(agent, "state.context"))
    first = min((places[each["id"]][0] for each in context if each.get("id") in places), default=0)
    compacted = any(dig(each, "metadata.qwenpaw_tag") == "scroll_memory" for each in context)
    if compacted and os.path.isfile(f"{workspace}/history.db"):
        sql = "SELECT * FROM conversation_history WHERE session_id = ? AND seq < ? ORDER BY seq"
        with database(log.companion(f"{workspace}/history.db")) as db:
            for row in db.rows(sql, dig(agent, "scroll.index.session_id"), first):
                content, metadata = embedded(row["blocks"]), object_of(row["metadata"])
                yield row | {"id": row["dedup_key"], "content": content, "metadata": metadata}


def _events(message: Data) -> Iterator[Event]:
    role, at = message.get("role"), message.get("created_at") or message.get("timestamp")
    for block in anthropic.blocks_of(message.get("content")):
        if block.get("type") == "tool_call":
            yield Call(string(block.get("id")), str(block.get("name")), block.get("input"), at)
        elif block.get("type") == "tool_result":
            yield _result(block)
        elif role == "assistant":
            yield from anthropic.assistant_events(block, at)
    typed = role == "user" and dig(message, "metadata.qwenpaw_tag") in (None, "external_user_query")
    if typed and (said := FIRST_RUN_GUIDE.sub("", anthropic.words(message.get("content"))).strip()):
        yield Prompt(said, at, string(message.get("id")))


def _result(block: Data) -> Result:
    call, state = string(block.get("id")), block.get("state")
    if state in ("denied", "running"):
        return Result(call, "rejected" if state == "denied" else "unknown")
    return WORDING.result(call, anthropic.text_of(block.get("output")), failed=state in ("error", "interrupted"))


AGENT = Agent("qwenpaw", "QwenPaw", [Logs(WORKSPACES, "*/sessions/**/*.json", read)], checked="program")
