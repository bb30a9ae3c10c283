"""Logs made of a `session` header and entries, whose messages have the roles user, assistant and toolResult."""

import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from backtrail import paths
from backtrail.events import Answer, Aside, Call, Event, Facts, Material, Problem, Prompt, Result, Session, Thinking
from backtrail.formats import diffs, jsonl
from backtrail.formats.blocks import text_of
from backtrail.formats.injected import spoken
from backtrail.formats.log import Log
from backtrail.model import Touch

Entry = dict[str, Any]

BOOKKEEPING = frozenset(
    {"branch_summary", "compaction", "context_edit", "custom", "custom_message", "label", "usage"}
    | {"active_tools_change", "leaf", "service_tier_change", "thinking_level_change"}
)
INJECTED_ROLES = frozenset({"branchSummary", "compactionSummary", "custom", "developer", "hookMessage", "system"})
# Early versions reported a failure in words alone.
EARLY_FAILURES = {"bash": "Command failed\n\n", "edit": "Error: ", "write": "Error: "}

FILE_NAME = re.compile(r"(?:\d{4}-\d\d-\d\dT[\d-]+Z_)?(.*?)(?:\.jsonl)?", re.DOTALL)
ATTACHED_FILE = re.compile(r'<file name="([^"\n]+)">(?:([^\n<]*)|\n(.*?)\n)</file>\n?', re.DOTALL)
EXPANDED_SKILL = re.compile(r'<skill name="([^"\n]+)" location="[^"\n]+">\n.*?\n</skill>(?:\n\n|\Z)', re.DOTALL)
BARE_COMMAND = re.compile(r"/[\w:-]+")  # a mistyped one is sent to the model like any other text
NUMBERED_LINE = re.compile(r"([ +-]) *(\d{1,9})(?:[ |](.*))?")


def read(log: Log) -> Iterator[Event]:
    return read_entries(log.records(), log.checkpoint)


def recognise(head: bytes) -> bool:
    header = first_record(head)
    return header.get("type") == "session" and {"id", "timestamp"} <= header.keys() and "createdAt" not in header


def read_entries(entries: Iterable[Entry], checkpoint: Callable[[], None] = lambda: None) -> Iterator[Event]:
    """Every entry in the order written. They form a tree, but edits on an abandoned branch stay on disk."""
    calls: dict[str | None, Call] = {}
    for entry in entries:
        at = entry.get("timestamp")
        match entry:
            case {"type": "message", "message": {"role": "user"} as message}:
                text, attached = _typed(text_of(message.get("content")))
                if text:
                    checkpoint()
                    typed_at = message.get("timestamp") or at
                    yield Prompt(text, typed_at, _turn_id(entry, text), tentative=bool(BARE_COMMAND.fullmatch(text)))
                    yield from attached
            case {"type": "message", "message": {"role": "bashExecution", "command": str(command)} as message}:
                # `!!command` is the person's way to keep it from every model.
                if not message.get("excludeFromContext"):
                    yield Prompt(f"!{command}", at, _turn_id(entry, command))
                    yield Call(None, "bash", {"command": command}, at)
                    failed = message.get("exitCode") or message.get("cancelled")
                    yield Result(None, "failed" if failed else "ok", text_of(message.get("output")))
            case {"type": "message", "message": {"role": "assistant" | "toolResult"} as message}:
                if model := string(message.get("model")):
                    yield Facts(model=model)
                yield from _work(message, at, calls)
            case {"type": "message", "message": {"role": str(role)}}:
                if role not in INJECTED_ROLES:
                    yield Problem("unknown-kind", f"message/{role}")
            case {"type": "session", "id": str(name)}:
                source = string(entry.get("parentSession") or entry.get("branchedFrom"))
                yield Session(name, string(entry.get("cwd")), string(entry.get("title")), at, _session_in(source))
            case {"type": "session_info" | "title" | "title_change"}:
                yield Facts(title=string(entry.get("name") or entry.get("title")))
            case {"type": "model_change"}:
                yield Facts(model=string(entry.get("modelId")))
            case _ if (kind := string(entry.get("type")) or "untyped") not in BOOKKEEPING:
                yield Problem("unknown-kind", kind)


def first_record(head: bytes) -> Entry:
    try:
        return next(iter(objects(jsonl.parse(head.lstrip().partition(b"\n")[0]))), {})
    except ValueError:
        return {}


def string(value: object) -> str | None:
    return value if isinstance(value, str) and value else None


def objects(value: object) -> list[Entry]:
    """The objects in a list, or a lone object."""
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)]


def hunks(numbered: str) -> str:
    """A diff from lines such as `-11 old` and `+11 new`. Context carries its number in the old file."""
    groups: list[tuple[int, int, list[str]]] = []
    following = growth = 0  # the old file's next line, and how many lines the new file has gained so far
    for found in filter(None, map(NUMBERED_LINE.fullmatch, diffs.lines_of(numbered))):
        mark = found[1]
        old = int(found[2]) - growth if mark == "+" else int(found[2])
        if not groups or old > following:
            groups.append((old, old + growth, []))
            following = old
        groups[-1][2].append(mark + (found[3] or ""))
        following += mark != "+"
        growth += (mark == "+") - (mark == "-")
    lines = []
    for old, new, body in groups:
        before, after = (sum(line[0] != other for line in body) for other in "+-")
        lines += [f"@@ -{old - (not before)},{before} +{new - (not after)},{after} @@", *body]
    return "\n".join(lines)


def _typed(text: str) -> tuple[str, list[Material]]:
    """What the person typed, and the files named with `@` whose contents were put in front of it."""
    attached, start = [], 0
    while found := ATTACHED_FILE.match(text, start):
        attached.append(Material(found[3] or "", found[1]))
        start = found.end()
    if skill := EXPANDED_SKILL.match(text, start):
        return f"/skill:{skill[1]} {text[skill.end() :]}".strip(), attached
    return spoken(text[start:]) or " ".join(f"@{each.path}" for each in attached), attached


def _turn_id(entry: Entry, text: str) -> str | None:
    at = entry["message"].get("timestamp") or entry.get("timestamp")
    # Opening a first-generation log rewrites it with random ids after each entry's other keys.
    # Those are passed over, so that a turn is the same before and after.
    if entry.get("id") and next(reversed(entry)) != "parentId":
        return f"{entry['id']}@{at}" if at else None
    return f"{zlib.crc32(text.encode(errors='replace')):x}@{at}" if at else None


def _session_in(path: str | None) -> str | None:
    found = FILE_NAME.fullmatch(paths.name_of(paths.resolve(path))) if path else None
    return found[1] if found else None


def _work(message: Entry, at: object, calls: dict[str | None, Call], cwd: str | None = None) -> Iterator[Event]:
    at = at or message.get("timestamp")
    if message["role"] == "toolResult":
        yield from _result(message, calls.pop(string(message.get("toolCallId")), None))
        return
    if isinstance(content := message.get("content"), str):
        yield Answer(content, at)
    for block in objects(content):
        match block:
            case {"type": "text", "text": str(text)}:
                yield Answer(text, at)
            case {"type": "thinking", "thinking": str(text)} if not block.get("redacted"):
                yield Thinking(text, at)
            case {"type": "toolCall", "name": str(name)}:
                call = Call(string(block.get("id")), name, block.get("arguments"), at, cwd)
                calls[call.id] = call
                yield call


def _result(message: Entry, call: Call | None) -> Iterator[Event]:
    result = Result(string(message.get("toolCallId")), output=text_of(message.get("content")))
    if message.get("isError") or (
        call and call.name in EARLY_FAILURES and result.output.startswith(EARLY_FAILURES[call.name])
    ):
        result.outcome = "failed"
    match message.get("details"), call:
        case {"diff": str(numbered)}, Call(name="edit", arguments={"path": str(path)}) if result.outcome == "ok":
            if diff := hunks(numbered):
                result.touches = [Touch("edit", path.removeprefix("@"), diff)]
        case {"results": list(children)}, Call(arguments=dict(given)):
            tasks = objects(given.get("tasks") or given.get("chain") or given)
            for place, child in enumerate(objects(children)):
                yield from _subagent(child, string(tasks[place].get("cwd")) if place < len(tasks) else None)
    yield result


def _subagent(child: Entry, cwd: str | None) -> Iterator[Event]:
    """A child that kept no log of its own: its messages are in the result of the call that ran it."""
    calls: dict[str | None, Call] = {}
    for message in objects(child.get("messages")):
        if message.get("role") == "user":
            yield Aside(Prompt(text_of(message.get("content")), message.get("timestamp")))
        elif message.get("role") in ("assistant", "toolResult"):
            for event in _work(message, None, calls, cwd):
                yield Aside(event) if isinstance(event, Answer | Thinking | Call | Result) else event
