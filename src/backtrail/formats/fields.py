"""Reaching into logged JSON, where any field may be missing or of another type."""

import re
from functools import lru_cache
from typing import Any

import msgspec

from backtrail.formats import jsonl

Data = dict[str, Any]
LARGEST_VALUE = 256 << 20
UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def dig(value: object, path: str) -> Any:
    """What lies at a dotted path; None if nothing does."""
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def embedded(value: object) -> Any:
    """The value in a column or field that holds JSON text; None if it holds something else."""
    try:
        return jsonl.parse(value) if isinstance(value, str | bytes) else value
    except ValueError:
        return None


def utc(at: object) -> object:
    """SQLite spells times in UTC without saying so."""
    return f"{at}Z" if re.fullmatch(r"\d{4}-\d\d-\d\d[ T][\d:.]+", str(at)) else at


def within(value: object, *keys: str) -> Data:
    """The object that the keys lead to; empty if there is none."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def string(value: object) -> str | None:
    return value if isinstance(value, str) and value else None


def objects(value: object) -> list[Data]:
    """The objects in a list, or a lone object."""
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)]


def object_of(value: object) -> Data:
    """An object that may have been logged as JSON text; empty if it is anything else."""
    if type(value) is str and value.lstrip().startswith("{"):
        value = embedded(value)
    return value if type(value) is dict else {}


@lru_cache(maxsize=1)  # each agent in turn asks about the same file
def first_record(head: bytes) -> Data:
    """The object that a file starts with, however it is spaced and even if cut off; empty if there is none."""
    return jsonl.opening(head)


def decoded(data: bytes | None, shape: type) -> Any:
    """JSON text as a msgspec Struct, less any fields of the wrong type; None if it is not an object."""
    try:
        return msgspec.json.decode(data or b"", type=shape)
    except (ValueError, RecursionError):
        try:
            return jsonl.conform(jsonl.parse(data or b""), shape)
        except ValueError:
            return None


def unpacked(data: bytes) -> bytes:
    """What a column holds compressed with zstd. Raises ValueError if it is damaged."""
    import zstandard

    try:
        return zstandard.ZstdDecompressor().stream_reader(data).read(LARGEST_VALUE)
    except zstandard.ZstdError as error:
        raise ValueError(error) from None


def string_at(value: Any, *keys: str) -> str | None:
    """The text that the keys lead to, even if it is empty."""
    found = within(value, *keys[:-1]).get(keys[-1]) if keys else value
    return found if isinstance(found, str) else None
