"""Decoding one line of JSON, saving as much of a damaged one as can be saved."""

import json
import re
from collections.abc import Iterator
from typing import Any

import msgspec

MOST_WRONG_FIELDS = 20
MOST_JOINTS = 200
_FIRST_KEY, _NEXT_KEY = (re.compile(rf'\s*{sign}\s*"([^"]*)"\s*:\s*') for sign in "{,")


def parse(data: bytes | str) -> Any:
    """Decode JSON, tolerating a BOM, NUL padding, invalid UTF-8 and half a surrogate pair. Raises ValueError."""
    try:
        try:
            return msgspec.json.decode(data)
        except ValueError:
            return json.loads(_as_text(data), strict=False)
    except RecursionError:
        raise ValueError("nested too deeply") from None


def joined_records(line: bytes) -> Iterator[Any]:
    """The whole records in a line that is not one JSON value: two run together, or one after a torn one."""
    text, decoder = _as_text(line).replace("\0", "").replace("\r", ""), json.JSONDecoder(strict=False)
    start = 0
    for _ in range(MOST_JOINTS):
        try:
            record, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            end = start + 1
        else:
            # An object nested in the torn record is followed by a comma or a bracket.
            if text[end : end + 1] in ("", "{") and (start == 0 or end == len(text) or text[start - 1] == "}"):
                yield record
        if (start := text.find('{"', end)) < 0:
            return


def starts_whole(line: bytes) -> bool:
    """Whether a whole value comes first, so that waiting for more of the line would not mend it."""
    try:
        json.JSONDecoder(strict=False).raw_decode(_as_text(line))
    except (ValueError, RecursionError):
        return False
    return True


def opening(head: bytes) -> dict[str, Any]:
    """The fields of the object that `head` starts with, as far as it goes. The one that is cut off is None."""
    text, decoder = _as_text(head), json.JSONDecoder(strict=False)
    fields: dict[str, Any] = {}
    at = 0
    while key := (_NEXT_KEY if at else _FIRST_KEY).match(text, at):
        try:
            fields[key[1]], at = decoder.raw_decode(text, key.end())
        except (ValueError, RecursionError):
            fields[key[1]] = None
            break
    return fields


def conform(record: Any, shape: Any) -> Any:
    """Convert a record to `shape`, leaving out any field of the wrong type. None if nothing fits."""
    for _ in range(MOST_WRONG_FIELDS):
        try:
            return msgspec.convert(record, shape, builtin_types=())
        except msgspec.ValidationError as error:
            if not _remove(record, str(error).rpartition(" - at `$")[2]):
                break
    return None


def _remove(record: Any, location: str) -> bool:
    steps = [int(index) if index else key for key, index in re.findall(r"\.([^.\[`]+)|\[(\d+)\]", location)]
    try:
        for step in steps[:-1]:
            record = record[step]
        del record[steps[-1]]
    except (LookupError, TypeError):
        return False
    return True


def _as_text(data: bytes | str) -> str:
    return (data if isinstance(data, str) else data.decode(errors="replace")).strip("\ufeff\0 \t\r\n")
