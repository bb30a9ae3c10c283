"""A turn as one stored value: a JSON array of its fields, in a zstd frame."""

import json
import sqlite3

import zstandard

from backtrail.model import Speech, Step, Tool, Touch, Turn

SPEECH, TOOL = 0, 1


def pack(turn: Turn) -> bytes:
    import msgspec

    steps = [(TOOL if isinstance(step, Tool) else SPEECH, *step) for step in turn.steps]
    text = msgspec.json.encode((turn.question, steps, *turn[2:]))
    return zstandard.ZstdCompressor(level=3, write_checksum=True).compress(text)


def unpack(body: bytes) -> Turn:
    try:
        question, rows, *rest = json.loads(zstandard.decompress(body))
    except (zstandard.ZstdError, MemoryError, TypeError, ValueError) as error:  # a damaged frame can claim any size
        raise sqlite3.DatabaseError("a stored turn is damaged") from error
    steps: list[Step] = [
        Tool(row[1], row[2], tuple(Touch(*touch) for touch in row[3]), *row[4:]) if row[0] == TOOL else Speech(*row[1:])
        for row in rows
    ]
    return Turn(question, steps, *rest)


def load(db: sqlite3.Connection, turn: int) -> Turn:
    if not (row := db.execute("SELECT body FROM turn WHERE id = ?", (turn,)).fetchone()):
        raise sqlite3.DatabaseError("a stored turn is missing")
    return unpack(row[0])
