"""DeepSeek Harness: a folder for each session, holding a log of events that is usually a run of zstd frames."""

import os
import re
from collections.abc import Iterator

from backtrail.agents import Agent, Logs
from backtrail.events import Answer, Call, Event, Facts, Material, Problem, Prompt, Result, Session
from backtrail.formats import diffs
from backtrail.formats.agent_config import USER_SERVER, Item, Wire, Wiring, skill
from backtrail.formats.fields import Data, first_record, objects, string, within
from backtrail.formats.log import Log
from backtrail.model import Touch
from backtrail.readers.model_apis.anthropic import assistant_events, text_of, words

HOME = "${DSH_HOME:-~/.dsh}"

# A kind is `area/name`. Those that `read` does not name in these areas hold neither speech nor work.
BOOKKEEPING_AREAS = frozenset(
    {"agent", "agent-preset", "approval", "assistant", "command", "compaction", "deliverables", "developer"}
    | {"feedback", "goal", "hook", "image", "job", "llm", "model", "permission", "plan", "reasoning-chunks"}
    | {"request", "sandbox", "schedule", "session", "session-log-deepseek", "step", "subagent", "subagent-name"}
    | {"system", "team", "todo", "tool-call-chunks", "tool-workflow", "turn", "web", "workspace"}
)
SETTING_COMMANDS = ("compact", "export", "feedback", "model", "permission")
CALLS = ("tool/call", "tool/code-dispatch-start", "tool/ptc-dispatch-start")
RESULTS = ("tool/result", "tool/code-dispatch", "tool/ptc-dispatch")

LOG_NAME = re.compile(r"session(?:\.v(\d+))?\.jsonl(?:\.zstd)?")
COMMAND_FAILED = re.compile(
    r"^\[(?:exit code: -?[1-9]|(?:shell )?killed by signal|timed out after).*\]\s*\Z", re.MULTILINE
)
REFUSAL = re.compile(r"(?:Error: )?the user (?:rejected|chose to keep planning(?:; their feedback: )?)", re.IGNORECASE)


def read(log: Log) -> Iterator[Event]:
    if _superseded(log):
        return
    reader = _Reader(log)
    inherited: Data = {}
    for record in log.records():
        if record.get("type") == "session":
            session = _session(record, log)
            reader.is_subagent = bool(session.parent)
            inherited = record if session.parent else {}
            yield session
        elif not (inherited and _is_copied(record, inherited)):
            yield from reader.events(record)
    yield from reader.unfinished_answer()


def recognise(head: bytes) -> bool:
    header = first_record(head)
    return header.get("type") == "session" and {"id", "createdAt"} <= header.keys()


class _Reader:
    def __init__(self, log: Log) -> None:
        self.log = log
        self.is_subagent = bool(log.state)
        self.working = log.state is not None
        self.tool_names: dict[str | None, str] = {}
        self.streamed: list[str] = []

    def events(self, record: Data) -> Iterator[Event]:
        kind = string(record.get("type")) or "untyped"
        at, data = record.get("time"), within(record, "data")
        # Compaction logs shortened copies of earlier events, to stand in for them in the model's context.
        if isinstance(record.get("surfaceOp"), dict):
            return
        match kind, data:
            case "assistant/chunk", {"chunk": {"type": "text-delta", "text": str(text)}}:
                self.streamed.append(text)
            case "text-chunks", {"texts": list(texts)}:
                self.streamed += filter(None, map(string, texts))
            case "assistant/message", _:
                self.streamed.clear()
                yield from _reply(_message(data), at)
            case "llm/retry", _:
                self.streamed.clear()
            case "turn/start" | "step/end" | "turn/end", _:
                self.working = kind != "turn/end"
                yield from self.unfinished_answer()
            case "user/message" | "steering/message", _:
                yield from self.prompt(_message(data), at)
            case "command/run", {"name": str(name)}:
                yield from self.command(name, data, at)
            case _, {"name": str(name)} if kind in CALLS:
                yield self.call(name, data, at)
            case _, _ if kind in RESULTS:
                yield from self.unannounced(data, at)
                yield self.result(data)
            case "session/title", _:
                yield Facts(title=string(data.get("title")))
            case "working-directory/change" | "workspace-root/change", _:
                yield Facts(cwd=string(data.get("cwd")))
            case _ if kind.partition("/")[0] not in BOOKKEEPING_AREAS and not record.get("ignorable"):
                yield Problem("unknown-kind", kind)

    def prompt(self, message: Data, at: object) -> Iterator[Event]:
        match message.get("source"):
            case {"kind": str(kind)} if kind != "user" and not (self.is_subagent and kind == "coordinator"):
                return
        held = (each for block in objects(message.get("content")) for each in objects(block.get("attachment")))
        names = [name for each in held if (name := string(each.get("name")))]
        if text := words(message.get("content")) or ", ".join(names):
            yield from self.unfinished_answer()
            self.working = True
            self.log.checkpoint(self.is_subagent)
            yield Prompt(text, at, string(message.get("id")))
            yield from (Material(path=f"attachment:{name}") for name in names)

    def command(self, name: str, data: Data, at: object) -> Iterator[Prompt]:
        # Work that follows a command given mid-turn still answers the prompt before it.
        if not self.working and name not in SETTING_COMMANDS:
            text = f"/{name} {text_of(data.get('args')).strip()}".strip()
            yield Prompt(text, at, f"{data.get('commandId')}@{at}", tentative=True)

    def unfinished_answer(self) -> Iterator[Answer]:
        """What was streamed in a step that was cut off before its message was logged."""
        if self.streamed:
            yield Answer("".join(self.streamed))
            self.streamed.clear()

    def call(self, name: str, data: Data, at: object) -> Call:
        call = Call(string(data.get("subCallId") or data.get("callId")), name, data.get("arguments"), at)
        self.tool_names[call.id] = name
        return call

    def unannounced(self, end: Data, at: object) -> Iterator[Call]:
        """A script's call whose start was not logged. Its end repeats the arguments."""
        match end:
            case {"name": str(name), "subCallId": str(call)} if call not in self.tool_names:
                yield self.call(name, end, at)

    def result(self, data: Data) -> Result:
        message = _message(data)
        # Up to format 3 the result is a block inside the message; from 4 it is the message.
        body = next((block for block in objects(message.get("content")) if block.get("type") == "tool-result"), message)
        source = (objects(message.get("source")) or [data])[0]
        call_id = string(data.get("subCallId") or body.get("toolCallId") or source.get("callId"))
        result = Result(call_id, output=text_of(body.get("content")))
        tool = self.tool_names.pop(call_id, "")
        code = next((error.get("code") for error in objects(data.get("error"))), None)
        if code == "TOOL_OUTCOME_UNKNOWN":
            result.outcome = "unknown"
        elif body.get("isError") or code:
            refusal = REFUSAL.match(result.output)
            result.outcome = "rejected" if refusal or code == "FS_SANDBOX_DENIED" else "failed"
            if refusal and refusal[0].endswith(": "):
                result.objection = result.output[refusal.end() :]
        elif tool in ("bash", "pwsh", "") and COMMAND_FAILED.search(result.output[-200:]):  # or not yet named
            result.outcome = "failed"
        elif tool == "edit":
            result.touches = _applied(data.get("meta"))
        return result


def _session(header: Data, log: Log) -> Session:
    session = Session(string(header.get("id")) or os.path.basename(log.folder), string(header.get("cwd")))
    session.started = header.get("createdAt")
    if header.get("origin") == "subagent" or header.get("delegationDepth"):
        session.parent = string(header.get("parentSession"))
    else:
        session.forked_from = string(header.get("parentSession"))
    return session


def _is_copied(record: Data, header: Data) -> bool:
    """Whether a sub-agent was handed this event from its parent's history. Copies keep their place and time."""
    match header, record:
        case {"seedLength": int(length)}, {"seq": int(place)} | {"seq0": int(place)}:
            return place < length
        case {"isSeeded": True, "createdAt": int(created)}, {"time": int(at)}:
            return at < created
    return False


def _superseded(log: Log) -> bool:
    """An upgrade copies the whole history into a file of the new format, and leaves the old file."""
    if not (own := LOG_NAME.fullmatch(os.path.basename(log.path))):
        return False
    siblings = filter(None, map(LOG_NAME.fullmatch, os.listdir(log.folder or ".")))
    return any(int(sibling[1] or 0) > int(own[1] or 0) for sibling in siblings)


def _reply(message: Data, at: object) -> Iterator[Event]:
    match message.get("source"):
        case {"model": str(model)}:
            yield Facts(model=model)
    yield from assistant_events(message.get("content"), at)


def _message(data: Data) -> Data:
    """Some kinds of event hold a message, and others are one."""
    return next(iter(objects(data.get("message"))), data)


def _applied(meta: object) -> list[Touch] | None:
    """An edit as it was applied: whole lines with their context, and a hunk for each place that it changed."""
    match meta:
        case {"diffs": [{"path": str(path)}, *_] as places}:
            pairs = ((text_of(place.get("oldText")), text_of(place.get("newText"))) for place in objects(places))
            return [
                Touch(
                    "edit",
                    path,
                    "\n".join(diffs.rewritten(old and f"{old}\n", new and f"{new}\n") for old, new in pairs),
                )
            ]
    return None


CLIENT = {
    "id": "mcp-backtrail",
    "name": "@deepseek-ai/dsh-mcp-client",
    "config": {"serverName": "backtrail", "transport": "stdio", **USER_SERVER},
}

AGENT = Agent(
    "dsh",
    "DeepSeek Harness",
    [Logs(f"{HOME}/sessions", f"**/session*.{ending}", read, recognise) for ending in ("jsonl", "jsonl.zstd")],
    checked="program",
    wiring=Wiring(user=[Wire("mcp", f"{HOME}/cordis.patch.yml", Item((), {"insert": [CLIENT]})), skill()]),
)
