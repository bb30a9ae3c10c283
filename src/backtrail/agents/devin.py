"""Devin CLI: a SQLite store in which each session is a forest of Chat Completions messages, full of copies."""

from collections.abc import Iterator

from backtrail.agents import Agent, Logs
from backtrail.events import Event, Facts, Result, Session
from backtrail.formats.agent_config import Wiring, server, skill
from backtrail.formats.fields import Data, dig, embedded, string, within
from backtrail.formats.log import Log
from backtrail.formats.log_finder import LogFinder
from backtrail.formats.sqlite import Database, database, having, read_changed
from backtrail.readers.model_apis.anthropic import text_of
from backtrail.readers.model_apis.chat_completions import message_events
from backtrail.readers.outcome_wording import Wording

WORDING = Wording(refusal=r"(?:Tool execution was rejected|(?:The )?[Uu]ser (?:rejected|denied) )")


def read(log: Log) -> Iterator[Event]:
    with database(log) as db:
        sessions = {row["id"]: row for row in db.rows("SELECT * FROM sessions") if not row.get("hidden")}
        latest = db.pairs("SELECT session_id, max(rowid) FROM message_nodes GROUP BY session_id")
        stamps = {
            name: (latest.get(name), row.get("last_activity_at"), row.get("title")) for name, row in sessions.items()
        }
        yield from read_changed(log, stamps, lambda name: _conversation(db, sessions[name]))


def _conversation(db: Database, facts: Data) -> Iterator[Event]:
    name, cwd = facts["id"], facts.get("working_directory")
    threads: dict[str, dict[str, Data]] = {}  # each by its first message
    thread_of: dict[object, str | None] = {}  # by node and by message
    for node in db.rows("SELECT * FROM message_nodes WHERE session_id = ? ORDER BY node_id", name):
        message, about = within(embedded(node["chat_message"])), embedded(node.get("metadata"))
        if dig(about, "is_system_prefix"):
            continue  # shared by threads that are otherwise unrelated
        key = string(message.get("message_id")) or f"{name}/{node['node_id']}"
        links = [key, *(dig(about, "extensions.compact/prior_node_ids") or ()), dig(about, "summarized_from")]
        thread = next(filter(None, map(thread_of.get, [*links, node["parent_node_id"]])), None)
        if message.get("role") not in (None, "system"):
            thread = thread_of[key] = thread or key
            threads.setdefault(thread, {})[key] = message
        thread_of[node["node_id"]] = thread
    main = (next(iter(threads), None), thread_of.get(facts.get("main_chain_id")))
    for first, messages in sorted(threads.items(), key=lambda thread: thread[0] not in main):
        own = Session(name, cwd, facts.get("title"), facts.get("created_at"))
        yield own if first in main else Session(f"{name}/{first}", cwd, parent=name)
        for key, message in messages.items():
            if first not in main or message["role"] != "user" or dig(message, "metadata.is_user_input") is not False:
                yield Facts(model=dig(message, "metadata.generation_model"))
                yield from message_events(message, dig(message, "metadata.created_at"), key, _result)


def _result(message: Data) -> Result:
    notes = dig(message, "metadata.extensions")
    exit_code = dig(notes, "chisel/terminal_output.exit.exit_code")
    failed = exit_code or dig(notes, "chisel/tool_result_meta.success") is False
    return WORDING.result(message.get("tool_call_id"), text_of(message.get("content")), failed=failed)


def store_folders(finder: LogFinder) -> list[str]:
    data = finder.expand("${XDG_DATA_HOME:-~/.local/share}/devin/cli")
    return data + (finder.expand("<app>/devin/cli") if finder.machine.platform in ("darwin", "win32") else [])


AGENT = Agent(
    "devin",
    "Devin CLI",
    [Logs(store_folders, "*sessions.db", read, having("message_nodes.chat_message"))],
    resume=("devin", "--resume", "{id}"),
    wiring=Wiring(user=[server("${XDG_CONFIG_HOME:-~/.config}/devin/mcp_config.json"), skill()]),
)
