"""The comments that an edit wrote, and the messages that a command gave to a commit or a pull request."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from backtrail.text.git_commands import find_commit

PROSE_FILES = (".md", ".mdx", ".txt", ".rst", ".adoc")
HEADING = 2  # lines that may come before a file's opening comment

_COMMENT = r"\s*(?://[/!]?|#+(?= |$)|/\*+|\*+/|\*(?= |$)|--(?= )|<!--|;;+|\{/\*)(.*?)(?:\*/\}?|-->)?\s*$"
_TAG = r"\s*[@:](?:param|returns?|throws|raises|type|arg)\b"
_TRAILING = r"\s(?://|#|--) (\w.*)"
_HEREDOC = r"(?s)<<-? ?['\"]?(\w+)['\"]?[^\n]*\n(.*?)\n\s*\1\b"
_MESSAGE = r"""\s(?:-[a-z]{0,3}m|--message|--body|--title|-b|-t)[ =]\$?(?:"((?:[^"\\]|\\.)*)"|'([^']*)')"""
_PULL_REQUEST = r"\b(?:gh pr|glab mr) (?:create|edit)\b"


class Comment(NamedTuple):
    text: str
    first: int  # places among the diff's lines
    last: int


def comments_in(diff: list[str], path: str) -> Iterator[Comment]:
    """Those on added lines that the edit did not merely repeat."""
    if path.endswith(PROSE_FILES):
        return
    removed = {line[1:].strip() for line in diff if line[:1] == "-"}
    run: list[str] = []
    in_docstring = False
    for place, line in enumerate([*diff, " "]):
        if line[:1] == "-":
            continue
        code = line[1:].strip()
        quotes = code.count('"""') if in_docstring or code.startswith('"""') else 0
        marked = re.match(_COMMENT, code)
        text = code.replace('"""', "") if in_docstring or quotes else marked[1] if marked else None
        in_docstring ^= quotes == 1
        is_new = line[:1] == "+" and code not in removed
        if text is not None and is_new:
            run.append("" if re.match(_TAG, text) else text.strip())
            continue
        if any(run):
            yield Comment("\n".join(run), place - len(run), place - 1)
        run = []
        if is_new and (trailing := re.search(_TRAILING, code)):
            yield Comment(trailing[1], place, place)


def is_about_another_definition(comment: Comment, diff: list[str], places: Sequence[int]) -> bool:
    """Whether a definition starts between a comment and some lines. A file's opening comment is about all of it."""
    first, last = sorted((comment.last, min(places, key=lambda place: abs(place - comment.last))))
    lines = (line[1:] for line in diff[first : last + 1] if line[:1] != "-")
    return comment.first > HEADING and any(line[:1].strip() and not above.strip() for above, line in pairwise(lines))


def message_in(command: str) -> tuple[str, str] | None:
    """The kind, "commit" or "pr", and the text."""
    commit = find_commit(command)
    calls = filter(None, [commit, re.search(_PULL_REQUEST, command)])
    if not (writing := min(calls, key=re.Match.start, default=None)):
        return None
    rest = command[writing.end() :]
    quoted = [
        (double or single).replace("\\n", "\n").replace("\\", "") for double, single in re.findall(_MESSAGE, rest)
    ]
    parts = [part for part in quoted if "<<" not in part] + [text for _, text in re.findall(_HEREDOC, rest)[:1]]
    return ("commit" if writing is commit else "pr", "\n\n".join(parts)) if parts else None
