"""Commands' output, read from the turns themselves: an index of it would be larger than that of all the speech."""

import sqlite3
from collections.abc import Collection, Iterable, Iterator

import zstandard

from backtrail.query.filters import Filters
from backtrail.query.word_index import WordIndex
from backtrail.store import bodies
from backtrail.store.folding import fold, texts_in
from backtrail.store.words import vocabulary

MOST_TURNS = 2000


def outputs(db: sqlite3.Connection, filters: Filters, clues: Collection[str] = ()) -> Iterator[tuple[int, list[str]]]:
    """Each turn's output, newest first, passing over turns that cannot hold every clue."""
    condition, values = filters.sql()
    plain = [clue.encode() for clue in clues if clue.isascii()]
    for (turn,) in db.execute(f"SELECT turn FROM place WHERE {condition} ORDER BY at DESC", values).fetchall():
        [body] = db.execute("SELECT body FROM turn WHERE id = ?", (turn,)).fetchone()
        if _may_hold(body, plain) and (texts := texts_in(bodies.unpack(body), "o")):
            yield turn, texts


def _may_hold(body: bytes, clues: list[bytes]) -> bool:
    try:
        return not clues or all(map(zstandard.decompress(body).lower().__contains__, clues))
    except zstandard.ZstdError:
        return True  # unpacking it reports the damage


class OutputIndex(WordIndex):
    """The newest output that holds every clue, indexed for one query."""

    def __init__(self, db: sqlite3.Connection, filters: Filters, clues: Collection[str]) -> None:
        super().__init__(db)
        self.folded: dict[int, str] = {}
        self.words: dict[str, set[int]] = {}
        for turn, texts in outputs(db, filters, clues):
            text = "\n".join(map(fold, texts))
            if all(clue in text for clue in clues if clue.isascii()):
                self.folded[turn] = text
                for word in vocabulary("\n".join(texts))[1]:
                    self.words.setdefault(word, set()).add(turn)
            if len(self.folded) == MOST_TURNS:
                break

    def holding(self, words: Collection[str], places: str, *, prefix: bool = False) -> set[int]:  # noqa: ARG002
        return set[int]().union(*(self.words.get(word, ()) for word in words))

    def starting(self, prefix: str, longest: int) -> set[str]:
        return {word for word in self.words if word.startswith(prefix) and len(word) <= longest}

    def in_use(self, words: list[str]) -> set[str]:
        return self.words.keys() & words

    def texts(self, turns: Iterable[int], place: str) -> Iterable[tuple[int, str]]:  # noqa: ARG002
        return [(turn, self.folded[turn]) for turn in turns if turn in self.folded]
