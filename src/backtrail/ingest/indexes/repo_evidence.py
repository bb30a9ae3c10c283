"""What turns show of the folders that they worked in: commits, remotes and worktrees."""

import re
import sqlite3
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from backtrail.git.repository import remote_name
from backtrail.ingest.indexes import Index
from backtrail.model import TOOK_EFFECT, Tool, Turn
from backtrail.paths import is_absolute, is_under, parent_of, resolve
from backtrail.text.git_commands import GIT, WORD, find_commit

# A query repeats `kind != 'worked'`, without which SQLite would not use the partial index.
SCHEMA = """
CREATE TABLE clue (
    turn INTEGER NOT NULL,
    kind TEXT NOT NULL,
    folder TEXT NOT NULL,
    value TEXT NOT NULL,
    subject TEXT NOT NULL,
    at INTEGER NOT NULL,
    PRIMARY KEY (turn, kind, folder, value, subject)
) WITHOUT ROWID;
CREATE INDEX clue_kind ON clue (kind, folder) WHERE kind != 'worked';
CREATE INDEX clue_made ON clue (at) WHERE kind = 'made'
"""
MOVES = rf"(?:(?:^|[;&(\n])[ \t]{{0,20}}(?:cd|pushd)|\bgit -C) ({WORD})"
MADE = r"(?m)^\[[^\]\n]{1,200} ([0-9a-f]{7,64})\] (.*)"
MESSAGE = r"""\s(?:-[a-z]{0,4}m|--message)[ =]?["'](?:\$\(cat <<.*\n)?([^"\n]+?)(?:["\n]|'(?:\s|$))"""
LISTED = r"(?m)^(?:\* )?([0-9a-f]{7,64}) (?:\([^)\n]{1,300}\) )?(.+)"
REMOTE = r"(?m)^(?:To (\S+)$|origin\t(\S+) \()"


class Evidence(NamedTuple):
    kind: str  # worked; made or saw a commit; has a remote; is a worktree
    folder: str  # empty if a command does not show where it ran
    value: str = ""  # a commit's hash, a remote's name, or the folder that a worktree was added from
    subject: str = ""
    at: int = 0


def derive(turn: Turn) -> list[Evidence]:
    cwds, changed, clues = {turn.cwd}, set[str](), list[Evidence]()
    for tool in turn.tools():
        cwds.add(tool.cwd)
        changed.update(touch.path for touch in tool.touches if touch.changed)
        if "git " in tool.command and tool.outcome != "rejected":
            clues += _from_git(tool, tool.cwd or turn.cwd, tool.at or turn.at or 0)
    cwds.discard("")
    folders = {
        parent_of(path) for path in changed if "worktrees/" in path or not any(is_under(path, cwd) for cwd in cwds)
    }
    folders |= cwds | {clue.folder for clue in clues}
    return clues + [Evidence("worked", folder) for folder in sorted(folders) if is_absolute(folder)]


def _from_git(tool: Tool, cwd: str, at: int) -> Iterator[Evidence]:
    verbs = {found[1]: found for found in re.finditer(rf"{GIT}(worktree add|[a-z-]+)", tool.command)}
    if not verbs.keys() & {"commit", "cherry-pick", "revert", "log", "push", "remote", "worktree add"}:
        return
    places = {_path(word, cwd) for word in re.findall(MOVES, tool.command)} or {cwd}
    folder = places.pop() if len(places) == 1 else ""
    if verbs.keys() & {"commit", "cherry-pick", "revert"}:
        made = re.findall(MADE, tool.output)
        if not made and tool.outcome in TOOK_EFFECT and (commit := find_commit(tool.command)):
            made = [("", subject) for subject in re.findall(MESSAGE, tool.command[commit.end() :])[:1]]
        yield from (Evidence("made", folder, name, subject.strip(), at) for name, subject in made)
    if folder and "log" in verbs:
        yield from (
            Evidence("saw", folder, found[1], found[2].strip()) for found in islice(re.finditer(LISTED, tool.output), 2)
        )
    if folder and verbs.keys() & {"push", "remote"}:
        names = (remote_name(pushed or listed) for pushed, listed in re.findall(REMOTE, tool.output))
        yield from (Evidence("remote", folder, name) for name in names if name)
    if (adding := verbs.get("worktree add")) and (tool.outcome in TOOK_EFFECT or "HEAD is now at" in tool.output):
        yield from _worktree(tool.command, adding.end(), cwd)


def _worktree(command: str, start: int, cwd: str) -> Iterator[Evidence]:
    for word in re.findall(MOVES, command[:start]):
        cwd = cwd and _path(word, cwd)
    options = rf"(?: +(?:-[bB] +{WORD}|--reason +{WORD}|-[\w-]+)){{0,8}} +(?!-)({WORD})"
    if cwd and (found := re.match(options, command[start:])) and (folder := _path(found[1], cwd)):
        yield Evidence("worktree", folder, cwd)


def _path(word: str, cwd: str) -> str:
    return "" if "$" in word or "`" in word or word == "-" else resolve(word.strip("\"'"), cwd)


def insert(db: sqlite3.Connection, turn: int, clues: list[Evidence]) -> None:
    db.executemany("INSERT OR IGNORE INTO clue VALUES (?, ?, ?, ?, ?, ?)", [(turn, *clue) for clue in clues])


def delete(db: sqlite3.Connection, turn: int, _: list[Evidence]) -> None:
    db.execute("DELETE FROM clue WHERE turn = ?", (turn,))


INDEX = Index(SCHEMA, derive, insert, delete, revision=2)
