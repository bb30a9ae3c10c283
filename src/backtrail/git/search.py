"""Looking for a word in the working tree and in the history of files."""

import re
from contextlib import suppress
from typing import NamedTuple

from backtrail.git.command import Git, GitError
from backtrail.git.diffs import files_in

MOST_COMMITS = 40
MOST_SEARCHED = 1000  # commits


class Mention(NamedTuple):
    """A commit that changed how often some files hold a word."""

    hash: str
    files: dict[str, list[str]]  # each file's lines in the patch


def files_with_words(git: Git, words: list[str]) -> list[str]:
    """Tracked and new files alike, as git spells them."""
    patterns = (part for word in words for part in ("-e", word))
    try:
        listed = git.run(
            "grep", "-lzwFI", "--no-color", "--untracked", "--no-recurse-submodules", "--all-match", *patterns
        )
    except GitError:  # also when nothing matches
        return []
    return listed.split("\0")[:-1]


def commits_mentioning(git: Git, word: str, paths: list[str]) -> list[Mention]:
    """Oldest first. Without `paths`, only the newest commits are searched, since git must open each."""
    start = "HEAD\n" if paths else git.run("rev-list", f"--max-count={MOST_SEARCHED}", "HEAD", "--")
    bounds = ("--no-merges", f"--max-count={MOST_COMMITS}") if paths else ("--no-merges", "--no-walk=unsorted")
    form = ("-p", "--no-renames", "--format=%x00%H")
    entries = git.run("log", *form, *bounds, f"-S{word}", "--stdin", "--", *paths, stdin=start).split("\0")[1:]
    found = [Mention(name, files_in(patch)) for name, _, patch in (entry.partition("\n") for entry in entries)]
    return [each for each in reversed(found) if not git.lacks_parents(each.hash)]


def commit_that_removed(git: Git, path: str, lines: list[str]) -> str | None:
    """Most of some lines from a file; empty if no commit had them. None if they live on, or went by degrees."""
    with suppress(GitError):  # as when nothing matches
        found = git.run("grep", "-hoFI", "--no-color", *(part for line in lines for part in ("-e", line)))
        if 2 * len(set(found.split("\n")).intersection(lines)) >= len(lines):
            return None
    pattern = "|".join(re.sub(r"[][\\.^$*+?(){}|]", r"\\\g<0>", line) for line in lines)
    options = (f"--max-count={MOST_COMMITS}", "-p", "-U0", "--format=%x00%H", "--pickaxe-regex", f"-S{pattern}")
    balances = {}
    for entry in git.run("log", *options, "--branches", "--remotes", "HEAD", "--", path).split("\0")[1:]:
        name, *patch = entry.split("\n")
        balances[name] = sum((line[:1] == "-") - (line[:1] == "+") for line in patch if line[1:].strip() in lines)
    most = max(balances, key=balances.__getitem__, default="")
    return most if not most or 2 * balances[most] >= len(lines) else None
