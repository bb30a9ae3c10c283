"""Commits as entries of a history, for lines and files that no log accounts for."""

from collections.abc import Iterable
from typing import NamedTuple

from backtrail.git.trailers import checkpoints_in
from backtrail.query.commits.git_answers import Blamed, Message, latest_of, messages
from backtrail.query.filters import Filters
from backtrail.query.identity.targets import Target
from backtrail.query.lines.spans import spans_of
from backtrail.query.reasons.explain import Quotation, explain_commit
from backtrail.query.reasons.sentences import excerpt
from backtrail.query.reasons.sources import CommitMessage

CONTEXT = 12  # lines on each side
MOST_LINES = 400


class GitEntry(NamedTuple):
    commit: str
    author: str
    at: int
    subject: str
    shallow: bool  # the clone's history ends here, so the lines may be older
    lines: list[tuple[int, int]]  # the runs that began in it; none when a file was asked about
    moved_from: str | None  # the file that they were in then
    reasons: list[Quotation]
    checkpoints: tuple[str, ...] = ()  # that its trailers name


def entries_for_lines(target: Target, blamed: dict[int, Blamed], numbers: Iterable[int]) -> list[GitEntry]:
    """One for each commit in which some of these lines began, oldest first, as yet without reasons."""
    began: dict[str, list[int]] = {}
    for number in numbers:
        if number in blamed:
            began.setdefault(blamed[number].commit, []).append(number)
    root, entries = target.project.root if target.project else "", []
    for name, message in messages(target.project, began).items():
        sources = {f"{root}/{blamed[number].path}" for number in began[name]}
        moved_from = None if target.name in sources else min(sources)
        entries.append(entry_of(message)._replace(lines=spans_of(began[name]), moved_from=moved_from))
    return sorted(entries, key=lambda entry: entry.at)


def with_reasons(target: Target, lines: list[str], blamed: dict[int, Blamed], entry: GitEntry) -> GitEntry:
    """What is left of the commit's hunk tells which part of its message is about these lines."""
    own = [number for first, last in entry.lines for number in range(first, last + 1)][:MOST_LINES]
    near = sorted({number + step for number in own for step in range(-CONTEXT, CONTEXT + 1)} & blamed.keys())
    diff = [f"{'+' if blamed[number].commit == entry.commit else ' '}{lines[number - 1]}" for number in near]
    message = messages(target.project, [entry.commit])[entry.commit]
    return entry._replace(reasons=_reasons(target, message, diff, list(map(near.index, own))))


def entries_for_file(target: Target, limit: int, filters: Filters) -> list[GitEntry]:
    """Its latest commits, oldest first."""
    found = reversed(messages(target.project, latest_of(target, limit)).values())
    entries = (entry_of(message)._replace(reasons=_reasons(target, message, [], [])) for message in found)
    return [entry for entry in entries if passes(entry, filters)]


def passes(entry: GitEntry, filters: Filters) -> bool:
    """A commit has no agent, and no working folder."""
    in_time = (filters.since or entry.at) <= entry.at < (filters.until or entry.at + 1)
    return in_time and not (filters.agent or filters.project)


def entry_of(message: Message) -> GitEntry:
    subject = excerpt(message.text.partition("\n")[0])
    return GitEntry(
        message.hash,
        message.author,
        message.authored,
        subject,
        message.shallow,
        [],
        None,
        [],
        checkpoints_in(message.text),
    )


def _reasons(target: Target, message: Message, diff: list[str], focus: list[int]) -> list[Quotation]:
    """A first commit's subject is seldom about any one line, and a shallow clone's last may not have touched it."""
    text = "" if message.shallow else message.text.partition("\n")[2] if message.is_first else message.text
    return explain_commit(CommitMessage(message.hash, text), target.name, diff, focus)
