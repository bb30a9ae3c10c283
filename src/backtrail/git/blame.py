"""The commit in which git says that each line began, and what those commits say."""

import os
import re
from typing import NamedTuple

from backtrail.git.command import Git, GitError

IGNORED_REVISIONS = ".git-blame-ignore-revs"  # forges honour this name without being told to
SHORTEST_COPY = 150  # letters and digits from another file; git's own 40 takes a common idiom for a copy

_ENTRY = re.compile(r"(?ms)^([0-9a-f]{40,64}) \d+ (\d+) (\d+)$.*?^filename ([^\n]*)$")


class BlamedRun(NamedTuple):
    first: int
    size: int
    commit: str  # empty for lines that are not committed
    path: str  # the file that they were in then


class LoggedMessage(NamedTuple):
    hash: str
    author: str
    authored: int  # the last millisecond of git's second
    committed: int
    is_first: bool  # it has no parent
    shallow: bool  # a shallow clone ends here, so what it seems to add may be older
    message: str


def blame_runs(
    git: Git, path: str, spans: list[tuple[int, int]], revision: str = "", text: str = ""
) -> list[BlamedRun]:
    """Of a revision's file, a text of it, or the working file; through white space, moves and ignored revisions."""
    options = ("--incremental", "-w", "-M", f"-C{SHORTEST_COPY}", *(f"-L{first},{last}" for first, last in spans))
    file = (*([revision] if revision else ["--contents", "-"] if text else []), "--", path)
    listed = [f"--ignore-revs-file={IGNORED_REVISIONS}"] * os.path.isfile(os.path.join(git.root, IGNORED_REVISIONS))
    try:
        answer = git.run("blame", *options, *listed, *file, stdin=text)
    except GitError as error:
        if "no such path" in str(error) or "no such ref" in str(error):
            return [BlamedRun(first, last - first + 1, "", path) for first, last in spans]
        # A user's own settings often name a list that this repository lacks.
        answer = git.run("blame", *options, "--no-ignore-revs-file", *file, stdin=text)
    return [
        BlamedRun(int(start), int(size), name if name.strip("0") else "", path if then[:1] == '"' else then)
        for name, start, size, then in _ENTRY.findall(answer)
    ]


def text_at(git: Git, revision: str, path: str) -> str:
    return git.run("cat-file", "blob", f"{revision}:{path}")


def latest_commits(git: Git, path: str, most: int) -> list[str]:
    """The newest that changed a file or a folder."""
    follow = [] if os.path.isdir(os.path.join(git.root, path)) else ["--follow"]
    return git.run("log", f"--max-count={most}", "--no-merges", "--format=%H", *follow, "HEAD", "--", path).split()


def messages_of(git: Git, hashes: list[str]) -> list[LoggedMessage]:
    """Those of these commits that the repository has."""
    form = ("-z", "--no-walk", "--ignore-missing", "--format=%H%n%aN%n%at%n%ct%n%P%n%B")
    found = []
    for entry in filter(None, git.run("log", *form, "--stdin", "--", stdin="\n".join(hashes) + "\n").split("\0")):
        name, author, authored, committed, parents, message = entry.split("\n", 5)
        times = (int(seconds or 0) * 1000 + 999 for seconds in (authored, committed))
        found.append(
            LoggedMessage(name, author, next(times), next(times), not parents, git.lacks_parents(name), message)
        )
    return found
