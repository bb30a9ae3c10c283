"""Which turns hold each word, and in which place.

Words are kept as written, without counts or positions: that is small and quick to build, lets `find` narrow its scan,
and `search` reads the best candidates anyway.

FTS5 writes a segment whenever another statement opens a savepoint, which storing any turn does. So turns wait in
`fresh_words`, where queries read them too, and enter the full-text table in batches.
"""

import sqlite3
from typing import NamedTuple

from backtrail.ingest.indexes import Index
from backtrail.store.case_folding import PLACES, texts_by_place
from backtrail.store.tokenizer import vocabulary

COLUMNS = ", ".join(PLACES)
VALUES = ", ".join("?" * len(PLACES))
SCHEMA = f"""
CREATE VIRTUAL TABLE words USING fts5({COLUMNS}, content='', detail=column, columnsize=0, tokenize=ascii);
INSERT INTO words (words, rank) VALUES ('automerge', 16);
INSERT INTO words (words, rank) VALUES ('crisismerge', 32);
INSERT INTO words (words, rank) VALUES ('hashsize', 8000000);
CREATE VIRTUAL TABLE words_vocabulary USING fts5vocab(words, row);
CREATE TABLE fresh_words (turn INTEGER PRIMARY KEY, {COLUMNS});
CREATE TABLE wordiness (turn INTEGER PRIMARY KEY, words INTEGER NOT NULL)
"""
BATCH = 128


class Words(NamedTuple):
    length: int
    places: list[str]  # the distinct words of each, with a space on both sides


def derive(places: list[list[str]]) -> Words:
    found = [vocabulary("\n".join(texts)) if texts else (0, set()) for texts in places]
    return Words(sum(length for length, _ in found), [f" {' '.join(words)} " if words else "" for _, words in found])


def insert(db: sqlite3.Connection, turn: int, words: Words) -> None:
    # Emptied first, so that a turn still under way is rewritten here and not in the full-text table.
    if db.execute("SELECT count(*) FROM fresh_words").fetchone()[0] >= BATCH:
        flush(db)
    db.execute(f"INSERT INTO fresh_words VALUES (?, {VALUES})", (turn, *words.places))
    db.execute("INSERT INTO wordiness VALUES (?, ?)", (turn, words.length))


def flush(db: sqlite3.Connection) -> None:
    db.execute(f"INSERT INTO words (rowid, {COLUMNS}) SELECT * FROM fresh_words ORDER BY turn")
    db.execute("DELETE FROM fresh_words")


def delete(db: sqlite3.Connection, turn: int, words: Words) -> None:
    db.execute("DELETE FROM wordiness WHERE turn = ?", (turn,))
    if not db.execute("DELETE FROM fresh_words WHERE turn = ?", (turn,)).rowcount:
        db.execute(f"INSERT INTO words (words, rowid, {COLUMNS}) VALUES ('delete', ?, {VALUES})", (turn, *words.places))


INDEX = Index(SCHEMA, derive, insert, delete, source=texts_by_place, revision=4)
