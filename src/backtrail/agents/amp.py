"""Amp's local threads. See docs/formats/amp.md."""

from collections.abc import Iterator
from typing import Any

from backtrail.agents import Agent, Logs
from backtrail.events import Call, Event, Material, Prompt, Result, Session
from backtrail.formats.agent_config import Wiring, server, skill
from backtrail.formats.fields import dig, first_record, object_of, objects, string
from backtrail.formats.log import Log
from backtrail.readers.model_apis.anthropic import blocks_of, message_events, text_of
from backtrail.readers.outcome_wording import Wording

WORDING = Wording(refusal="This tool call was rejected by the user with feedback: (?P<objection>.*)")


def read(log: Log) -> Iterator[Event]:
    thread = log.document()
    trees = blocks_of(dig(thread, "env.initial.trees"))
    folder = trees[0].get("uri") if trees else None
    name, parent = str(thread.get("id") or log.name), thread.get("mainThreadID")
    yield Session(name, folder, thread.get("title"), thread.get("created"), parent=parent)
    for message in blocks_of(thread["messages"]):
        sent = object_of(message.get("meta")).get("sentAt")
        at = sent or object_of(message.get("usage")).get("timestamp")
        yield from message_events(message.get("role"), message.get("content"), at, sent and str(sent), _result)
        for file in objects(dig(message, "fileMentions.files")):
            yield Material(text_of(file.get("content")), text_of(file.get("uri")))
        for block in objects(message.get("content")) if message.get("role") == "info" else ():
            if (command := string(dig(block, "args.cmd"))) and not block.get("hidden"):
                yield Prompt(f"!{command}")
                yield Call(None, "Bash", block["args"])
                yield _result({"run": block.get("toolRun")})


def _result(block: dict[str, Any]) -> Result:
    call, run = block.get("toolUseID") or block.get("tool_use_id"), object_of(block.get("run"))
    if run.get("status") == "rejected-by-user":
        return Result(call, "rejected")
    result = object_of(run.get("result"))
    output = result.get("output") or object_of(run.get("error")).get("message") or run.get("result")
    failed = run.get("status") != "done" or result.get("exitCode") not in (None, 0, -1) or result.get("stopReason")
    return WORDING.result(call, text_of(output), failed=failed)


def recognise(head: bytes) -> bool:
    first = first_record(head)
    return str(first.get("id")).startswith("T-") and not first.keys().isdisjoint({"v", "created", "messages"})


AGENT = Agent(
    "amp",
    "Amp",
    [
        Logs("${XDG_DATA_HOME:-~/.local/share}/amp/threads", "*.json", read, recognise),
        Logs("<code>/globalStorage/sourcegraph.amp/threads3", "*.json", read),
    ],
    resume=("amp", "threads", "continue", "{id}"),
    checked="source",
    wiring=Wiring(user=[server("${XDG_CONFIG_HOME:-~/.config}/amp/settings.json", "amp.mcpServers"), skill()]),
)
