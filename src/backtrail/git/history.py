"""Commits as git lists them. Times are in milliseconds."""

from collections.abc import Iterator
from typing import NamedTuple

from backtrail.git.command import Git
from backtrail.git.contents import Contents
from backtrail.git.diffs import OPTIONS, FileDiff, file_diffs, files_in
from backtrail.git.trailers import checkpoints_in
from backtrail.paths import resolve

MOST_COMMITS = 20_000  # that `commits_since` lists


class ChangedFile(NamedTuple):
    status: str  # git's letter
    path: str
    source: str = ""  # its name before


class Commit(NamedTuple):
    hash: str
    authored: int  # the last millisecond of git's second
    committed: int
    subject: str
    files: list[ChangedFile]  # none for a merge, or where a shallow clone ends
    checkpoints: tuple[str, ...] = ()  # see `checkpoints_in`; only `commits_with_diffs` reads them


class Patch(NamedTuple):
    hash: str
    authored: int
    committed: int
    files: dict[str, list[str]]  # each file's lines in the patch


def commits_with_diffs(contents: Contents, hashes: list[str]) -> list[tuple[Commit, list[FileDiff]]]:
    """From one process. A merge has no diff, nor has the commit at which a shallow clone ends."""
    form = (*OPTIONS, "--no-walk=unsorted", "--format=%x01%H %at %ct %s%n%b", "--stdin", "--")
    printed = contents.git.run("log", *form, stdin="\n".join(hashes) + "\n") if hashes else ""
    starts = [0]
    for name in hashes[1:]:
        starts.append(printed.index(f"\1{name} ", starts[-1]))
    found = []
    for name, start, end in zip(hashes, starts, [*starts[1:], len(printed)], strict=False):
        head, _, body = printed[start:end].partition("\0")
        _, authored, committed, subject = head.partition("\n")[0].split(" ", 3)
        diffs = [] if contents.git.lacks_parents(name) else file_diffs(contents, body.lstrip("\n"), on_disk=False)
        files = list(map(changed_file, diffs))
        found.append(
            (Commit(name, _instant(authored), _instant(committed), subject, files, checkpoints_in(head)), diffs)
        )
    return found


def changed_file(diff: FileDiff) -> ChangedFile:
    return ChangedFile(diff.status, resolve(diff.new_path), resolve(diff.old_path) if diff.status == "R" else "")


def existing_commits(git: Git, hashes: list[str]) -> list[Commit]:
    """Those of these commits that the repository has."""
    return _read_log(git, hashes, "--no-walk", "--ignore-missing", "--no-renames")


def commits_since(git: Git, since: int, tip: str, *, excluding: list[str]) -> list[Commit]:
    """The history of `tip` without merges, newest first, less that of the excluded commits."""
    bounds = (f"--max-count={MOST_COMMITS}", f"--max-age={since // 1000}", "--no-merges", "--ignore-missing")
    return _read_log(git, [tip, *(f"^{name}" for name in excluding)], *bounds)


def unreachable_commits(git: Git, tips: list[str]) -> list[str]:
    """The commits behind these tips that no branch has any more."""
    return git.run("rev-list", "--ignore-missing", *tips, "--not", "--all", "--").split() if tips else []


def commit_time(git: Git, commit: str) -> int:
    return _instant(git.run("log", "-1", "--format=%ct", commit, "--").strip())


def blob_times(git: Git, tip: str, paths: list[str], since: int) -> dict[str, int]:
    """When each version of these files that is newer than `since` was first committed."""
    form = ("--raw", "--no-abbrev", "--no-renames", f"--max-age={max(since, 0) // 1000}", "--format=%at", "--stdin")
    listed = "\n".join([tip, "--", *(path for path in paths if path.isprintable()), ""])
    times, at = {}, 0
    for line in git.run("log", *form, stdin=listed).split("\n") if paths else ():
        if line.isdecimal():
            at = int(line) * 1000
        elif line and (blob := line.split(" ")[3]).strip("0"):
            times[blob] = at
    return times


def patches_of(git: Git, paths: set[str], since: int) -> Iterator[Patch]:
    """What HEAD's commits since then did to these files, oldest first. Git works only as far as they are read."""
    options = ("-p", "-U0", "-M", "--no-merges", "--reverse", f"--max-age={since // 1000}", "--format=%x00%H %at %ct")
    for entry in git.entries("log", *options, "HEAD", "--", *sorted(paths)):
        head, _, patch = entry.partition("\n")
        name, authored, committed = head.split(" ")
        if not git.lacks_parents(name):
            yield Patch(name, _instant(authored), _instant(committed), files_in(patch))


def _read_log(git: Git, revisions: list[str], *options: str) -> list[Commit]:
    form = ("-z", "--name-status", "-M", "--format=%x01%H %at %ct %s")
    fields = iter(git.run("log", *form, *options, "--stdin", "--", stdin="\n".join(revisions) + "\n").split("\0"))
    commits: list[Commit] = []
    for field in (each.lstrip("\n") for each in fields):
        if field.startswith("\1"):
            name, authored, committed, subject = field[1:].split(" ", 3)
            commits.append(Commit(name, _instant(authored), _instant(committed), subject, []))
        elif field:
            source = resolve(next(fields)) if field[0] == "R" else ""
            commits[-1].files.append(ChangedFile(field[0], resolve(next(fields)), source))
    return [commit._replace(files=[]) if git.lacks_parents(commit.hash) else commit for commit in commits]


def _instant(seconds: str) -> int:
    return int(seconds or 0) * 1000 + 999
