"""Refs, trees and blobs as they are stored, in a clone that may lack some of them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from backtrail.git.cat_file import CatFile
from backtrail.git.command import Git, GitError

LARGEST_BLOB = 256 << 20
MOST_ENTRIES = 2_000_000  # a few small trees that repeat each other can hold billions
FOLDER_COST = 5  # in files


class Ref(NamedTuple):
    name: str
    commit: str


class Objects:
    def __init__(self, git: Git) -> None:
        self._objects, self._walked = CatFile(git, LARGEST_BLOB), 0

    def blob(self, name: str) -> bytes | None:
        """None if it is missing or too large."""
        return self._objects.blobs([name])[0]

    def tree(self, name: str) -> dict[str, str]:
        """The hash of each entry of a tree or a commit. A folder's name ends in `/`, and links are left out."""
        return {
            entry.decode(errors="replace") + "/" * (mode == b"40000"): digest.hex()
            for mode, entry, digest in self._objects.tree(name)
            if mode[:2] in (b"40", b"10")
        }

    def files(self, name: str, depth: int) -> Iterator[tuple[str, str]]:
        """The path and hash of each file that lies in at most so many folders."""
        for entry, digest in self.tree(name).items():
            self._walked += 1 if entry[-1] != "/" else FOLDER_COST
            if self._walked > MOST_ENTRIES:
                raise GitError(f"a ref holds over {MOST_ENTRIES:,} files")
            if entry[-1] != "/":
                yield entry, digest
            elif depth:
                yield from ((entry + path, blob) for path, blob in self.files(digest, depth - 1))


def refs(git: Git, *patterns: str) -> list[Ref]:
    """Those that match a glob, or lie under a prefix."""
    listing = git.run("for-each-ref", "--format=%(refname) %(objectname)", *patterns)
    return [Ref(*line.split()) for line in listing.splitlines()]


def sizes(git: Git, names: Iterable[str]) -> dict[str, int]:
    """Of the objects with these hashes that the clone holds."""
    asked = "".join(f"{name}\n" for name in set(names))
    answers = git.run("cat-file", "--batch-check=%(objectname) %(objectsize)", "--buffer", stdin=asked)
    return {name: int(size) for name, size in map(str.split, answers.splitlines()) if size.isdigit()}
