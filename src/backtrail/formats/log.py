"""One file of an agent's, as its reader sees it."""

import io
import os
import stat
from collections import deque
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, BinaryIO, NamedTuple, TypeVar, overload

import msgspec

from backtrail.formats import jsonl
from backtrail.formats.long_text import PIECE, TooIntricateError, shortened_json
from backtrail.machine import settled_stamp

Record = TypeVar("Record")

MEGABYTE = 1 << 20
LONGEST_LINE = 256 * MEGABYTE
LARGEST_DOCUMENT = 1024 * MEGABYTE
GREATEST_EXPANSION = 500  # real logs compress about ten times
TOO_EXPANSIVE = f"expands more than {GREATEST_EXPANSION} times"
LEAST_LINE_COST = 256  # even an empty line takes as long to read as this many bytes
MOST_SYNTAX = 8_000_000  # quotes and bytes outside strings, in one line
MOST_BAD_LINES = 100_000
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


class RefusedError(Exception):
    """The file is past a stated limit."""


class Checkpoint(NamedTuple):
    """A record at which reading can start again, with what the reader knew on reaching it."""

    offset: int = 0
    line: int = 0
    state: Any = None


class Log:
    def __init__(self, path: str, start: Checkpoint | None = None, *, memo: Any = None, seconds: float = 600) -> None:
        self.path = path
        self.memo = memo  # JSON values that the reader leaves for its next reading of this file
        self.seconds = seconds  # how long the reading may take
        self.more = False  # set by a reader that stops early, to be called again at once
        self.retry = False  # set when the file should be read again even if it does not change
        self.start = start or Checkpoint()
        self.state: Any = self.start.state  # what the reader gave `checkpoint`; None at the top of the file
        self.offset = self.end = self.start.offset  # where the current record starts and ends
        self.line = self.start.line
        self.latest: Checkpoint | None = None
        self.bad_lines: list[tuple[int, str]] = []
        self.refusals: list[str] = []  # why the rest of the file, or of a companion, was not read
        self.left_out: set[str] = set()  # sessions that are a program's own run, or a copy of another agent's
        self.companions: dict[str, int] = {}
        self._seekable = False
        self._lines: Iterator[bytes] | None = None
        self._skipping = False

    @property
    def name(self) -> str:
        """The file's name up to its first dot."""
        return os.path.basename(self.path).lstrip(".").partition(".")[0]

    @property
    def folder(self) -> str:
        return os.path.dirname(self.path)

    def checkpoint(self, state: Any = None) -> None:
        """Say that reading could start again at the current record, given `state` (JSON values, not changed later).

        Call it at or just before each prompt. The session and its facts are restored without the reader's help.
        A reader that never calls it reads the whole file each time it changes.
        """
        if self._seekable:
            self.latest = Checkpoint(self.offset, self.line - 1, state)

    @overload
    def records(self) -> Iterator[dict[str, Any]]: ...
    @overload
    def records(self, shape: type[Record]) -> Iterator[Record]: ...
    def records(self, shape: Any = dict) -> Iterator[Any]:
        """Each line's JSON object. A msgspec Struct as `shape` skips unwanted fields at little cost."""
        decode = _decoder(shape).decode
        for line in self.lines():
            try:
                record = decode(line)
            except (ValueError, RecursionError):
                yield from self._salvage(line, shape)
            else:
                yield record

    def lines(self) -> Iterator[bytes]:
        """Each line from where the last reading left off, through zstd if the file is compressed."""
        if not (self._skipping and self._lines):
            self._lines = self._read_lines()
        self._skipping = False
        return self._lines

    def skip_record(self) -> bool:
        """Have a restarted reader go on after the current record. False if there is nothing to go on with."""
        self.state = self.latest.state if self.latest else self.state
        self._skipping = getattr(self._lines, "gi_frame", None) is not None
        return self._skipping

    def _read_lines(self) -> Iterator[bytes]:
        self.end, self.line = self.start.offset, self.start.line
        with self.open() as file:
            most = self._greatest_size()
            if self._seekable:
                file.seek(self.start.offset)
            while line := file.readline(PIECE):
                self.offset, self.line = self.end, self.line + 1
                self.end += len(line)
                if len(line) == PIECE:
                    line = self._long_line(line, file, most)
                yield line
                if self._seekable and line[-1:] == b"\n" and not self.bad_lines:
                    continue
                # Noted and not raised, so that a reader that holds records back still gives them.
                if not self._seekable and self.end + self.line * LEAST_LINE_COST > most:
                    self.refusals.append(TOO_EXPANSIVE)
                    return
                if len(self.bad_lines) > MOST_BAD_LINES:
                    self.refusals.append(f"more than {MOST_BAD_LINES:,} of its lines cannot be read")
                    return
                # The agent may have finished this line meanwhile, and its rest would be taken for another.
                if not line.endswith(b"\n"):
                    return

    def _long_line(self, first: bytes, file: BinaryIO, most: int) -> bytes:
        """The line with its strings shortened; a blank one if it is past a limit."""
        pieces = self._rest_of_line(first, file, most)
        try:
            line = _joined(shortened_json(pieces, MOST_SYNTAX))
            fault = "longer than 256 MB" if self.end - self.offset > LONGEST_LINE else ""
        except TooIntricateError:
            line, fault = b"".join(deque(pieces, maxlen=1)) or b"\n", "holds too many values"
        if fault:
            self.bad_lines.append((self.line, fault))
        return b"\n" * line.endswith(b"\n") if fault else line

    def _rest_of_line(self, piece: bytes, file: BinaryIO, most: int) -> Iterator[bytes]:
        yield piece
        while not piece.endswith(b"\n") and self.end <= most and (piece := file.readline(PIECE)):
            self.end += len(piece)
            if self.end - self.offset <= LONGEST_LINE or piece.endswith(b"\n"):
                yield piece

    def _greatest_size(self) -> int:
        return max(LONGEST_LINE + PIECE, GREATEST_EXPANSION * os.path.getsize(self.path))

    def open(self) -> BinaryIO:
        if not stat.S_ISREG(os.stat(self.path).st_mode):  # opening a pipe would wait for ever
            raise FileNotFoundError("not a regular file")
        file = open(self.path, "rb", buffering=MEGABYTE // 4)  # noqa: SIM115 - the caller closes it
        self._seekable = file.peek(4)[:4] != ZSTD_MAGIC  # type: ignore[attr-defined, unused-ignore]
        if self._seekable:
            return file
        from backtrail.formats.zstd_frames import Frames

        return io.BufferedReader(Frames(file, lambda: self.bad_lines.append((self.line + 1, "damaged zstd frame"))))

    def content(self) -> bytes:
        return _joined(self._pieces())

    def _pieces(self) -> Iterator[bytes]:
        size, most = 0, self._greatest_size()
        known = os.path.getsize(self.path)
        with self.open() as file:
            while piece := file.read(PIECE):
                size += len(piece)
                if max(size, known) > LARGEST_DOCUMENT:
                    raise RefusedError("larger than 1 GB")
                if size > most:
                    raise RefusedError(TOO_EXPANSIVE)
                yield piece

    def text(self) -> str:
        return self.content().decode("utf-8-sig", errors="replace").replace("\r\n", "\n")

    def document(self) -> Any:
        """The whole file as one JSON value."""
        return jsonl.parse(_joined(shortened_json(self._pieces())))

    def companion(self, path: str) -> "Log":
        """A file that belongs with this one, relative to its folder. When it changes, this log is read again."""
        path = os.path.normpath(os.path.join(self.folder, path))
        self.companions.setdefault(path, settled_stamp(path))
        other = Log(path, seconds=self.seconds)
        other.companions, other.refusals = self.companions, self.refusals
        return other

    def sidecar(self, path: str) -> dict[str, Any]:
        """The JSON object in a companion file; empty if it is missing or unreadable."""
        other = self.companion(path)
        try:
            found = other.document() if os.path.isfile(other.path) else None
        except (OSError, ValueError):
            return {}
        return found if isinstance(found, dict) else {}

    def unwatched_sidecar(self, path: str) -> dict[str, Any]:
        """The same for a file whose changes are no reason to read this log again, such as a list of all sessions."""
        return Log(self.path).sidecar(path)

    def _salvage(self, line: bytes, shape: Any) -> Iterator[Any]:
        if not line.strip(b"\xef\xbb\xbf\0 \t\r\n"):
            return
        try:
            found, whole = [jsonl.parse(line)], True
        except ValueError:
            # With no newline yet, the agent may be halfway through writing it.
            if not line.endswith(b"\n") and not jsonl.starts_whole(line):
                return
            found, whole = list(jsonl.joined_records(line)), False
        records = [record for each in found if (record := jsonl.conform(each, shape)) is not None]
        if not (whole and records):
            self.bad_lines.append((self.line, "not a JSON object"))
        yield from records


def _joined(pieces: Iterable[bytes]) -> bytes:
    """Half the memory of `b"".join`, which holds every piece beside the whole."""
    whole = io.BytesIO()
    whole.writelines(pieces)
    return whole.getvalue()


@cache
def _decoder(shape: Any) -> "msgspec.json.Decoder[Any]":
    return msgspec.json.Decoder(shape)
