"""CodeWhale, once DeepSeek TUI. See docs/formats/codewhale.md."""

import re
from collections.abc import Iterator

from backtrail.agents import Agent, Logs
from backtrail.events import Event, Facts, Session
from backtrail.formats.agent_config import Wiring, server, skill
from backtrail.formats.fields import first_record, object_of, within
from backtrail.formats.log import Log
from backtrail.formats.log_finder import LogFinder
from backtrail.readers.model_apis import anthropic
from backtrail.readers.prompt_ids import known_by_wording

INJECTED = re.compile(r"\s*(?:<turn_meta>.*?</turn_meta>|<(?:codewhale|deepseek):.*)", re.DOTALL)
JUDGE = anthropic.judged_by(
    failure=r"Command failed|Error: ", refusal=r"(?:Error: )?.{0,80}Tool '[^']*' denied by user"
)


def read(log: Log) -> Iterator[Event]:
    document = object_of(log.document())
    if about := object_of(document.get("metadata")):  # the folder holds other state too
        name, source = str(about.get("id") or log.name), about.get("parent_session_id")
        yield Session(name, about.get("workspace"), about.get("title"), about.get("created_at"), source)
        yield Facts(model=about.get("model"))
        yield from known_by_wording(name, _messages(document.get("messages")))


def _messages(messages: object) -> Iterator[Event]:
    for message in anthropic.blocks_of(messages):
        content = anthropic.blocks_of(message.get("content"))
        for block in content:
            if injected := INJECTED.match(anthropic.text_of(block)):
                block["text"] = block["text"][injected.end() :]
        yield from anthropic.message_events(message.get("role"), content, judge=JUDGE)


def sessions(finder: LogFinder) -> list[str]:
    return finder.expand("${CODEWHALE_HOME}/sessions") or finder.expand("~/.codewhale/sessions", "~/.deepseek/sessions")


def recognise(head: bytes) -> bool:
    first = first_record(head)
    return "schema_version" in first and "message_count" in within(first, "metadata")


AGENT = Agent(
    "codewhale",
    "CodeWhale",
    [Logs(sessions, "*.json", read, recognise)],
    resume=("codewhale", "--resume", "{id}"),
    checked="source",
    wiring=Wiring(user=[server("${CODEWHALE_HOME:-~/.codewhale}/mcp.json", "servers"), skill()]),
)
