"""The text of a source file, whether it is on disk or in a commit."""

import os

LARGEST = 16 << 20  # bytes of a file whose lines are read


def text_of(data: bytes) -> str | None:
    """None for a binary file."""
    text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8", errors="replace")
    return None if "\0" in text else text


def text_in_file(path: str) -> str | None:
    """None for a file that is missing, binary or too large."""
    try:
        if not os.path.isfile(path) or os.path.getsize(path) > LARGEST:
            return None
        with open(path, "rb") as file:
            return text_of(file.read())
    except OSError:
        return None
