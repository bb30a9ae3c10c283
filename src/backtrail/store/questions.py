"""A stored turn's question alone, which is several times quicker to read than the turn."""

import json
import sqlite3

import zstandard

_decode = json.JSONDecoder().raw_decode


class Questions:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db, self.decompress = db, zstandard.ZstdDecompressor().decompress

    def load(self, turn: int) -> str:
        try:
            text = self.decompress(self.db.execute("SELECT body FROM turn WHERE id = ?", (turn,)).fetchone()[0])
        except zstandard.ZstdError as error:
            raise sqlite3.DatabaseError("a stored turn is damaged") from error
        # The question is the first field, and the steps follow it.
        try:
            return str(_decode(text[1 : text.find(b'",[') + 1].decode())[0])
        except ValueError:  # the question itself holds those characters
            return str(_decode(text[1:].decode())[0])
