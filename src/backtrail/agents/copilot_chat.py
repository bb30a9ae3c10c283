"""VS Code Copilot Chat. See docs/formats/copilot-chat.md."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain

from backtrail.agents import Agent, Logs
from backtrail.agents.copilot import hook_wires
from backtrail.events import Event, Session
from backtrail.formats.agent_config import Wiring, server, skill
from backtrail.formats.log import Log
from backtrail.formats.log_finder import LogFinder
from backtrail.readers import vscode_chat
from backtrail.readers.copilot_cli import header, read_events
from backtrail.readers.prompt_ids import aliased_by_count

TRANSCRIPTS = "GitHub.copilot-chat/transcripts"
USER_FOLDERS = (
    "<app>/Code/User",
    "<app>/Code - Insiders/User",
    "<app>/VSCodium/User",
    "~/.vscode-server/data/User",
    "~/.vscode-server-insiders/data/User",
)


def user_folders(finder: LogFinder) -> list[str]:
    usual, *others = finder.expand(*USER_FOLDERS)
    return [usual, *filter(finder.watch, others)]  # one path to watch for an editor that is absent, not three


def read_chat(log: Log) -> Iterable[Event]:
    if log.path.endswith(".json") and os.path.isfile(log.path + "l"):
        return ()
    has_transcript = os.path.isfile(f"{log.folder}/../{TRANSCRIPTS}/{log.name}.jsonl")
    return aliased_by_count(vscode_chat.read(log), lambda _: log.name) if has_transcript else vscode_chat.read(log)


def read_transcript(log: Log) -> Iterator[Event]:
    """A transcript can be indexed before the chat is saved."""
    if not any(os.path.isfile(f"{log.folder}/../../chatSessions/{log.name}.{end}") for end in ("jsonl", "json")):
        session = Session(log.name, vscode_chat.workspace_folder(log, "../.."))
        # History that is replayed into a transcript has requests and no results.
        events = read_events(log.records(), requested="unknown")
        yield from aliased_by_count(chain([session], events), lambda _: log.name)


AGENT = Agent(
    "copilot-chat",
    "VS Code Copilot Chat",
    [
        *(Logs(user_folders, pattern, read_chat, vscode_chat.recognise) for pattern in vscode_chat.PATTERNS),
        Logs(user_folders, "profiles/*/globalStorage/emptyWindowChatSessions/*.json*", read_chat),
        Logs(
            user_folders,
            f"workspaceStorage/*/{TRANSCRIPTS}/*.jsonl",
            read_transcript,
            lambda head: "vscodeVersion" in header(head),
            gives_turns=False,
        ),
    ],
    checked="source",
    keeps_cd="for commands",
    wiring=Wiring(
        user=[
            *(
                server(f"{folder}/mcp.json", "servers", type="stdio")._replace(needs="folder")
                for folder in USER_FOLDERS[:3]
            ),
            skill(),
            # It runs Copilot CLI's hooks, and the CLI would run any others in that folder, so the two share one file.
            *hook_wires("~/.copilot/hooks/backtrail.json"),
        ],
        signs=[f"{folder}/globalStorage/github.copilot-chat" for folder in USER_FOLDERS],
    ),
)
