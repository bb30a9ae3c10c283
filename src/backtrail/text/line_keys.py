"""Lines as four-byte keys, so that a file's whole history can be compared without opening its turns."""

import zlib
from array import array
from collections.abc import Iterable, Sequence
from itertools import repeat

WIDTH = 4
FRAGMENT, EVERYWHERE, WHOLE, REFUSED, MASKED = 1, 2, 4, 8, 16

_QUOTES = bytes.maketrans(b"'", b'"')
_SEED = 0x9E3779B9  # or an empty line's key would be four zeros, which also match between keys


def squeezed(text: bytes) -> list[bytes]:
    """Each line without what formatters change: white space, commas, semicolons and the kind of quote."""
    return text.translate(_QUOTES, b" \t\r\f\v,;").split(b"\n")


def keys_of(squeezed_lines: Iterable[bytes]) -> bytes:
    return array("I", map(zlib.crc32, squeezed_lines, repeat(_SEED))).tobytes()


def line_keys(lines: Sequence[str]) -> list[int]:
    return list(numbers(keys_of(squeezed("\n".join(lines).encode(errors="replace"))))) if lines else []


def spellings_of(added_lines: Iterable[bytes]) -> bytes:
    """Two bytes for each line, which is given with a plus sign in front, as in a diff."""
    return array("I", map(zlib.crc32, added_lines)).tobytes()[::2]


def numbers(keys: bytes | bytearray) -> "array[int]":
    return array("I", keys)


def file_key(path: str) -> int:
    data = path.encode(errors="replace")
    return zlib.crc32(data) << 31 ^ zlib.crc32(data[::-1])


BRACKETS = frozenset(numbers(keys_of([b"", b"{", b"}", b")", b"]", b"})", b'"""'])))  # lines that are anywhere
