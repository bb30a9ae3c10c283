"""Zed's agent panel: a SQLite store with one rewritten row for each thread, usually compressed."""

from collections.abc import Iterator
from functools import partial

from backtrail import paths
from backtrail.agents import Agent, Logs
from backtrail.events import Call, Event, Facts, Material, Prompt, Result, Session
from backtrail.formats import diffs, jsonl
from backtrail.formats.agent_config import Wiring, server, skill
from backtrail.formats.fields import Data, dig, objects, string, unpacked
from backtrail.formats.log import Log
from backtrail.formats.log_finder import LogFinder
from backtrail.formats.sqlite import Database, database, having, read_changed
from backtrail.model import Touch
from backtrail.readers.model_apis.anthropic import text_of, words
from backtrail.readers.model_apis.typed_parts import Parts
from backtrail.readers.outcome_wording import Wording
from backtrail.readers.prompt_ids import known_by_wording

PARTS = Parts(("ToolUse", "id", "name", "input"), tag=None)
WORDING = Wording(
    refusal="Permission to run tool denied by user|Blocked by |Command blocked by security rule",
    failure=r'Command (?:".*?" )?(?:failed with exit code|timed out|failed or was interrupted)',
)
PATH_KEYS = ("path", "source_path", "destination_path", "cd")


def read(log: Log) -> Iterator[Event]:
    with database(log) as db:
        yield from read_changed(log, db.pairs("SELECT id, updated_at FROM threads"), partial(_thread, db))


def _thread(db: Database, name: str) -> Iterator[Event]:
    row = next(db.rows("SELECT * FROM threads WHERE id = ?", name))
    thread = jsonl.parse(unpacked(row["data"]) if row["data_type"] == "zstd" else row["data"])
    trees = objects(dig(thread, "initial_project_snapshot.worktree_snapshots"))
    roots = text_of(row.get("folder_paths")).splitlines() or [text_of(tree.get("worktree_path")) for tree in trees]
    roots = [paths.resolve(root) for root in roots]
    started = row.get("created_at") or dig(thread, "initial_project_snapshot.timestamp")
    parent = row.get("parent_id") or dig(thread, "subagent_context.parent_thread_id")
    yield Session(name, next(iter(roots), None), row.get("summary"), started, parent=parent)
    yield Facts(branch=dig(next(iter(trees), None), "git_state.current_branch"), model=dig(thread, "model.model"))
    # Zed gives prompts new ids when it upgrades an old thread.
    yield from known_by_wording(name, _messages(objects(thread.get("messages")), roots))


def _messages(messages: list[Data], roots: list[str]) -> Iterator[Event]:
    for message in map(_upgraded, messages):
        if asked := dig(message, "User.content"):
            yield from _prompt(asked)
        calls = {}
        for event in PARTS.events("assistant", dig(message, "Agent.content")):
            if isinstance(event, Call):
                calls[event.id] = _rooted(event, roots)
            yield event
        for result in (dig(message, "Agent.tool_results") or {}).values():
            yield _result(result, calls.get(result.get("tool_use_id")))


def _upgraded(message: Data) -> Data:
    """A message from before format 0.3, in that format's shape."""
    if "role" not in message or message.get("is_hidden"):
        return message
    content: list[Data] = [{text_of(each.get("type")): each} for each in objects(message.get("segments"))]
    content += [{"Text": message.get("text")}, *({"ToolUse": use} for use in objects(message.get("tool_uses")))]
    results = dict(enumerate(objects(message.get("tool_results"))))
    speaker = {"user": "User", "assistant": "Agent"}.get(message["role"].lower(), "")
    return {speaker: {"content": content, "tool_results": results}}


def _prompt(content: object) -> Iterator[Event]:
    said, attached = [], []
    for kind, part in PARTS.split(content):
        if kind == "Mention":
            path = text_of(dig(part, "uri.File.abs_path") or dig(part, "uri.Selection.abs_path") or part.get("uri"))
            attached.append(Material(text_of(part.get("content")), path))
            said.append(path and f"@{paths.name_of(path)}")
        elif kind in ("Text", "text"):
            said.append(text_of(part))
    if text := words("".join(said)):
        yield Prompt(text)
        yield from attached


def _rooted(call: Call, roots: list[str]) -> Call:
    """A tool's path starts with the name of one of the project's root folders."""
    match call.arguments:
        case {"type": "json", "value": value}:
            call.arguments = value
    for key in PATH_KEYS:
        if path := string(dig(call.arguments, key)):
            first, _, rest = path.replace("\\", "/").partition("/")
            call.arguments[key] = next((f"{root}/{rest}" for root in roots if paths.name_of(root) == first), path)
    call.cwd = string(dig(call.arguments, "cd"))
    return call


def _result(logged: Data, call: Call | None) -> Result:
    output = "\n".join(text_of(part) for _, part in PARTS.split(logged.get("content")))
    result = WORDING.result(logged.get("tool_use_id"), output, failed=logged.get("is_error"))
    match call, logged.get("output"):
        case Call(arguments={"path": str(path)}), {"old_text": str(old), "new_text": str(new)} if not old:
            result.touches = [Touch("write", path, diffs.whole(new))]
        case Call(arguments={"path": str(path)}), {"diff": str(diff)}:
            result.touches = [Touch("edit", path, diffs.from_unified(diff))] if diff else []
    return result


def thread_folders(finder: LogFinder) -> list[str]:
    own = {"darwin": ["<app>/Zed"], "win32": ["${LOCALAPPDATA:-~/AppData/Local}/Zed"]}
    linux = ["${XDG_DATA_HOME:-~/.local/share}/zed", "${FLATPAK_XDG_DATA_HOME:-~/.var/app/dev.zed.Zed/data}/zed"]
    return finder.expand(*(f"{root}/threads" for root in own.get(finder.machine.platform, linux)))


SETTINGS = ("${APPDATA}/Zed/settings.json", "${XDG_CONFIG_HOME:-~/.config}/zed/settings.json")

AGENT = Agent(
    "zed",
    "Zed",
    [Logs(thread_folders, "threads.db", read, having("threads.data_type"))],
    checked="source",
    wiring=Wiring(user=[server(SETTINGS, "context_servers"), skill()]),
)
