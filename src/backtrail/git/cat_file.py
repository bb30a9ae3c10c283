"""Reading any number of objects through one git process."""

import re
from typing import IO, cast

from backtrail.git.command import Git, GitError

SKIPPED_AT_ONCE = 1 << 20  # bytes


class CatFile:
    """Pass hashes, or names that hold no line break. An object of over `largest` bytes counts as missing."""

    def __init__(self, git: Git, largest: int) -> None:
        process, self.largest = git.start("cat-file", "--batch"), largest
        self._questions, self._answers = cast(IO[bytes], process.stdin), cast(IO[bytes], process.stdout)

    def blobs(self, names: list[str]) -> list[bytes | None]:
        """None for one that is missing. The names must fit in a pipe, as git stops reading while its answers wait."""
        self._ask(names)
        return [self._next_object(b"blob")[1] for _ in names]

    def tree(self, name: str) -> list[tuple[bytes, bytes, bytes]]:
        """The mode, name and binary hash of each entry of a tree or a commit."""
        self._ask([f"{name}^{{tree}}"])
        found, data = self._next_object(b"tree")
        return re.findall(rb"(?s)(\d+) ([^\0]+)\0(.{%d})" % (len(found) // 2), data or b"")

    def _ask(self, names: list[str]) -> None:
        try:
            self._questions.write("".join(f"{name}\n" for name in names).encode())
            self._questions.flush()
        except OSError:
            raise GitError("git cat-file ended early; `git fsck` checks the repository") from None

    def _next_object(self, wanted: bytes) -> tuple[bytes, bytes | None]:
        """Its hash and data, if it is of the wanted type."""
        match self._answers.readline().split():
            case [found, kind, size] if size.isdigit():
                if kind == wanted and int(size) <= self.largest:
                    return found, self._answers.read(int(size) + 1)[:-1]
                for left in range(int(size) + 1, 0, -SKIPPED_AT_ONCE):
                    self._answers.read(min(left, SKIPPED_AT_ONCE))
        return b"", None
