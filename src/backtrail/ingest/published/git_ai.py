"""git-ai's notes. Each gives a commit's lines to sessions, and older ones also repeat the conversation."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import msgspec

from backtrail.events import Answer, Call, Event, Thinking
from backtrail.formats.diffs import lines_of
from backtrail.formats.fields import objects as dicts_in
from backtrail.formats.log import Log
from backtrail.formats.times import instant
from backtrail.git.command import Git
from backtrail.git.contents import Contents
from backtrail.git.objects import Objects, refs, sizes
from backtrail.ingest.published.logs import PublishedLog, sessions_in
from backtrail.ingest.published.sources import (
    CommitLink,
    Publication,
    PublishedSession,
    PublishedTurn,
    Ranges,
    agent_id,
    is_session_id,
)
from backtrail.ingest.records import SessionRecord, mark
from backtrail.model import Tool, Touch, Turn
from backtrail.paths import name_of
from backtrail.readers.retold_prompts import prompts_in
from backtrail.text.hunks import UNPLACED

CONTEXT = 2  # lines on each side of a range, by which a short one is found again
UNTITLED = "No prompt was published"


class AgentId(msgspec.Struct):
    tool: str = ""
    id: str = ""
    model: str | None = None


class Record(msgspec.Struct):
    agent_id: AgentId
    human_author: str | None = None
    messages: msgspec.Raw = msgspec.Raw(b"[]")


class Records(msgspec.Struct):
    prompts: dict[str, Record] = {}
    sessions: dict[str, Record] = {}


class Share(NamedTuple):
    """One session's part in one commit."""

    link: CommitLink
    note: str
    agent: AgentId
    author: str
    conversation: int  # its size in bytes


def publications(git: Git) -> Iterator[Publication]:
    objects, shares = Objects(git), defaultdict(list)
    notes = {
        commit: note
        for ref in refs(git, "refs/notes/ai", "refs/notes/ai-remote", "refs/backtrail/remotes/*/notes/ai")
        for path, note in objects.files(ref.commit, depth=2)
        if re.fullmatch("[0-9a-f]{40,64}", commit := path.replace("/", ""))
    }
    # A squash or a rebase leaves notes on commits that the clone lacks.
    held = "".join(f"{commit}\n" for commit in sizes(git, notes))
    log = git.run("log", "--stdin", "--no-walk", "--reverse", "--format=%H %at %aN", stdin=held) if held else ""
    for commit, second, committer in (line.split(" ", 2) for line in log.split("\n") if line):
        for record, files in _note(objects, notes[commit]):
            author = (record.human_author or committer).partition(" <")[0]
            link = CommitLink(commit, instant(int(second)) or 0, files)
            shares[record.agent_id.id].append(Share(link, notes[commit], record.agent_id, author, len(record.messages)))
    for session, own in shares.items():
        version, size = str(mark(*(each.note for each in own))), max(each.conversation for each in own)
        yield Publication(session, version, size, partial(_read, git, own), [each.link for each in own])


def _note(objects: Objects, blob: str) -> Iterator[tuple[Record, dict[str, Ranges]]]:
    """Each session that has lines in the commit, with their ranges in each file."""
    listing, _, rest = (b"\n" + (objects.blob(blob) or b"")).partition(b"\n---\n")
    try:
        records = msgspec.json.decode(rest, type=Records)
    except (ValueError, RecursionError):
        return
    files: dict[str, dict[str, Ranges]] = defaultdict(dict)
    path = ""
    for line in listing.decode(errors="replace").split("\n"):
        if not line.startswith("  "):
            path = line.strip('"')
            continue
        key, _, numbers = line.strip().partition(" ")
        ranges = [(int(first), int(last or first)) for first, last in re.findall(r"(\d{1,9})(?:-(\d{1,9}))?", numbers)]
        files[key.partition("::")[0]].setdefault(path, []).extend(ranges)
    for key, record in (records.prompts | records.sessions).items():
        if key in files and is_session_id(record.agent_id.id):
            yield record, files[key]


def _read(git: Git, shares: list[Share]) -> Iterator[PublishedSession]:
    fullest = max(shares, key=lambda share: share.conversation)
    name, agent = fullest.agent.id, agent_id(fullest.agent.tool) or "git-ai"
    messages = next(record.messages for record, _ in _note(Objects(git), fullest.note) if record.agent_id.id == name)
    told = sessions_in(PublishedLog(f"{name}.json", bytes(messages)), _messages, agent, fullest.author)
    turns, contents = [each.turn for session in told for each in session.turns], Contents(git)
    written = defaultdict[str, set[str]](set)  # the added lines, by the name of their file
    for touch in (touch for turn in turns for touch in turn.changes()):
        written[name_of(touch.path)].update(touch.diff.split("\n"))
    for link in (share.link for share in shares):
        untold = Turn("", [], link.at - 1, model=fullest.agent.model or "")
        for path, ranges in link.files.items():
            if diff := _unlogged(lines_of(contents.text_at(link.name, path)), ranges, written[name_of(path)]):
                edit = Tool("git-ai note", "ok", (Touch("edit", path, diff),), at=link.at - 1)
                (_editor(turns, path, link.at) if told else untold).steps.append(edit)
                written[name_of(path)].update(diff.split("\n"))  # the note on a squash repeats them
        turns += [untold] * bool(untold.steps)
    record = SessionRecord(name, agent, title=None if told else UNTITLED)
    files = {path for share in shares for path in share.link.files}
    yield PublishedSession(record, fullest.author, [PublishedTurn(turn) for turn in turns], files)


def _messages(log: Log) -> Iterator[Event]:
    for message in dicts_in(log.document()):
        at = message.get("timestamp")
        match message:
            case {"type": "user", "text": str(text)}:
                yield from prompts_in(text, at)
            case {"type": "assistant" | "thinking" as kind, "text": str(text)}:
                yield (Answer if kind == "assistant" else Thinking)(text.replace("[REDACTED]", "").strip(), at)
            case {"type": "tool_use", "name": str(name)}:
                yield Call(None, name, message.get("input"), at, assumed="unknown")


def _unlogged(lines: list[str], ranges: Ranges, written: set[str]) -> str:
    """A diff that adds the ranges, but for those that the session's other edits hold."""
    diff, done = list[str](), 0
    for first, last in sorted(ranges):
        start, done = max(first - 1, done), max(last, done)  # ranges that overlap must not multiply the file
        added = [f"+{line}" for line in lines[start:last]]
        if not written.issuperset(added):
            before, after = lines[max(0, start - CONTEXT) : start], lines[last : last + CONTEXT]
            diff += [UNPLACED, *(f" {line}" for line in before), *added, *(f" {line}" for line in after)]
    return "\n".join(diff)


def _editor(turns: list[Turn], path: str, committed: int) -> Turn:
    """The last turn before the commit to change the file; failing that, the last before the commit."""
    before = [turn for turn in turns if (turn.at or 0) <= committed] or turns[:1]
    editors = [turn for turn in before if any(f"/{touch.path}".endswith(f"/{path}") for touch in turn.changes())]
    return (editors or before)[-1]
