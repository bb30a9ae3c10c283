"""Files as they were committed. Two git processes answer for any number of files."""

import os
from collections.abc import Iterator
from typing import IO, cast

from backtrail.git.cat_file import CatFile
from backtrail.git.command import Git
from backtrail.git.file_text import LARGEST, text_of
from backtrail.paths import accented

BATCH = 32  # blobs that are asked for at once


class Contents:
    def __init__(self, git: Git) -> None:
        self.git = git
        self._objects = CatFile(git, LARGEST)
        self._trees: dict[str, dict[bytes, bytes]] = {}
        self._walk: IO[bytes] | None = None
        self._walked: list[tuple[int, str]] = []

    def blob(self, name: str) -> str | None:
        """The text with this hash; None if it is missing, binary or too large."""
        return next(self.blobs([name]))

    def blobs(self, names: list[str]) -> Iterator[str | None]:
        for start in range(0, len(names), BATCH):
            for data in self._objects.blobs(names[start : start + BATCH]):
                yield None if data is None else text_of(data)

    def text_at(self, commit: str, path: str) -> str:
        """Empty if the commit has no such text file."""
        return ((blob := self.blob_at(commit, path)) and self.blob(blob)) or ""

    def blob_at(self, commit: str, path: str) -> str | None:
        """The hash of a file in a commit. Asked for `COMMIT:PATH`, git would unpack the folders again each time."""
        found = commit
        for part in path.split("/"):
            if found not in self._trees:
                self._trees[found] = {name: digest for _, name, digest in self._objects.tree(found)}
            entries = self._trees[found]
            if not (entry := next(filter(None, (entries.get(os.fsencode(name)) for name in accented(part))), None)):
                return None
            found = entry.hex()
        return found

    def commit_before(self, at: int) -> str | None:
        """HEAD's latest commit from before that millisecond's second. The history is read only as far as needed."""
        self._walk = self._walk or cast(IO[bytes], self.git.start("rev-list", "--timestamp", "HEAD", "--").stdout)
        if known := next((name for second, name in self._walked if second < at // 1000), None):
            return known
        for line in self._walk:
            stamp, name = line.decode().split()
            self._walked.append((int(stamp), name))
            if int(stamp) < at // 1000:
                return name
        return None
