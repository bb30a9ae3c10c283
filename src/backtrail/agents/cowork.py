"""Claude Cowork. See docs/formats/cowork.md."""

import os
import re
from collections.abc import Iterator

from backtrail.agents import Agent, Logs
from backtrail.events import Call, Event, Facts, Result, Session
from backtrail.formats.log import Log
from backtrail.paths import name_of, resolve
from backtrail.readers.claude_code import transcript
from backtrail.readers.model_apis import anthropic

ROOTS = ("<app>/Claude", "${LOCALAPPDATA}/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude")
ACCOUNTS = tuple(f"{root}/local-agent-mode-sessions" for root in ROOTS)
MOUNT = r"/sessions/[\w-]+/mnt/"
PROJECTS = "local_*/.claude/projects"


def read(log: Log) -> Iterator[Event]:
    """The agent works in a virtual machine. Paths in the folders that it mounts are given as on the host."""
    about = log.sidecar(log.path.rpartition(f"{os.sep}.claude{os.sep}")[0] + ".json")
    folders = [resolve(folder) for folder in anthropic.texts(about.get("userSelectedFolders"))]

    def on_host(text: str) -> str:
        for folder in folders:
            text = re.sub(rf"{MOUNT}{re.escape(name_of(folder))}(?![\w.-])", folder, text)
        return text

    for event in transcript.read(log):
        if type(event) is Session:
            event.cwd, event.title = folders[0] if folders else event.cwd, about.get("title")
        elif type(event) is Facts and event.cwd:
            event.cwd = on_host(event.cwd)
        elif type(event) is Call and type(arguments := event.arguments) is dict:
            arguments |= {key: on_host(str(arguments[key])) for key in ("file_path", "command") if key in arguments}
        elif type(event) is Result and event.touches:
            event.touches = [touch._replace(path=on_host(touch.path)) for touch in event.touches]
        yield event


AGENT = Agent(
    "cowork",
    "Claude Cowork",
    [
        Logs(ACCOUNTS, f"*/*/{PROJECTS}/*/*.jsonl", read),
        Logs(ACCOUNTS, f"*/*/agent/{PROJECTS}/*/*.jsonl", read),
        Logs(ACCOUNTS, f"*/*/{PROJECTS}/*/*/subagents/agent-*.jsonl", read),
    ],
)
