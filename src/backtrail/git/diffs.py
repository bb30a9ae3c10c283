"""What a commit or the working tree changes, line by line."""

import codecs
import os
from collections.abc import Callable
from typing import NamedTuple

from backtrail.git.command import Git
from backtrail.git.contents import Contents
from backtrail.git.file_text import text_in_file
from backtrail.paths import resolve
from backtrail.text.hunks import Head, parse_head

OPTIONS = ("--raw", "--no-abbrev", "-z", "-p", "-U0", "-M")
NO_BLOB = "0" * 40


class FileDiff(NamedTuple):
    old_path: str  # as git spells it
    new_path: str
    old_blob: str  # all zeros if there was no such file
    new_blob: str  # likewise, or if it is only in the working tree
    lines: list[str]  # of the patch, without context
    status: str  # git's letter

    def removed(self) -> list[int]:
        """Line numbers in the old file."""
        return [number for head in map(parse_head, self.lines) if head for number in head.old_lines]

    def added(self) -> list[int]:
        """Line numbers in the new file."""
        return [number for head in map(parse_head, self.lines) if head for number in head.new_lines]


def uncommitted_diff(contents: Contents, commit: str, under: str | None = None) -> list[FileDiff]:
    """Staged and unstaged changes alike."""
    return file_diffs(contents, contents.git.run("diff", *OPTIONS, commit, "--", *filter(None, [under])), on_disk=True)


def untracked_diff(git: Git, under: str | None, wanted: Callable[[str], bool]) -> list[FileDiff]:
    """Files that git neither tracks nor ignores, as if they had been added."""
    listed = git.run("ls-files", "--others", "--exclude-standard", "-z", "--", *filter(None, [under]))
    paths = filter(wanted, filter(None, listed.split("\0")))
    texts = {path: (text_on_disk(git, path) or "").split("\n") for path in paths}
    return [
        FileDiff(path, path, NO_BLOB, NO_BLOB, [str(Head(0, 0, 1, len(lines))), *(f"+{line}" for line in lines)], "A")
        for path, lines in texts.items()
    ]


def staged_renames(git: Git) -> list[tuple[str, str]]:
    """Each old path with its new one."""
    listed = git.run("diff-index", "--cached", "-M", "-z", "--name-status", "--diff-filter=R", "HEAD", "--")
    fields = listed.split("\0")
    return [(resolve(old), resolve(new)) for old, new in zip(fields[1::3], fields[2::3], strict=True)]


def is_committed(git: Git, path: str) -> bool:
    """Whether the file is as HEAD has it."""
    return not git.run("status", "--porcelain", "--ignored", "-uall", "--", path)


def files_in(patch: str) -> dict[str, list[str]]:
    """Each file's lines in a patch that git printed."""
    files: dict[str, list[str]] = {}
    for section in f"\n{patch}".split("\ndiff --git ")[1:]:
        head, _, body = section.partition("\n@@")
        names = [line[4:] for line in head.split("\n") if line[:4] in ("--- ", "+++ ") and line[4:] != "/dev/null"]
        names = names or [f"b/{line[10:]}" for line in head.split("\n") if line.startswith("rename to ")]
        if names:  # a file that became a link is listed twice
            files.setdefault(_unquoted(names[-1]), []).extend(f"@@{body}".split("\n") if body else [])
    return files


def file_diffs(contents: Contents, printed: str, *, on_disk: bool) -> list[FileDiff]:
    listing, _, patch = printed.partition("\0\0")
    files, fields, diffs = files_in(patch), iter(listing.split("\0")), []
    for entry in filter(None, fields):
        _, _, old_blob, new_blob, status = entry.split(" ")
        old_path = next(fields)
        new_path = next(fields) if status[0] in "RC" else old_path
        diffs.append(FileDiff(old_path, new_path, old_blob, new_blob, files.get(resolve(new_path), []), status[0]))
    if "\nBinary files " in patch:
        _compare_as_text(contents, [diff for diff in diffs if not diff.lines], on_disk=on_disk)
    return diffs


def _compare_as_text(contents: Contents, diffs: list[FileDiff], *, on_disk: bool) -> None:
    """Fill in the lines of text files that git takes for binary: those in UTF-16, and those marked `-diff`."""
    from tempfile import TemporaryDirectory

    with TemporaryDirectory() as folder:
        sides = [os.path.join(folder, side) for side in ("old", "new")]
        for side in sides:
            os.mkdir(side)
        for number, diff in enumerate(diffs):
            new = text_on_disk(contents.git, diff.new_path) if on_disk else contents.blob(diff.new_blob)
            for side, text in zip(sides, (contents.blob(diff.old_blob), new), strict=True):
                with open(os.path.join(side, str(number)), "wb") as file:
                    file.write((text or "").removeprefix("\ufeff").replace("\r\n", "\n").encode())
        for path, lines in files_in(contents.git.run("diff", "--no-index", "--text", "-U0", "--", *sides)).items():
            diffs[int(path.rpartition("/")[2])].lines.extend(lines)


def text_on_disk(git: Git, path: str) -> str | None:
    return text_in_file(os.path.join(git.root, path))


def _unquoted(name: str) -> str:
    name = name.removesuffix("\t")
    if name.startswith('"'):
        name = os.fsdecode(codecs.decode(name[1:-1].encode(), "unicode_escape").encode("latin-1"))
    return resolve(name[2:])
