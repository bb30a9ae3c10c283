"""Finds the lines of a private key, whatever stands between them: line numbers, diff markers, quotes or escapes."""

import re
from collections.abc import Iterator
from typing import Any

# How the body of a PKCS#1, PKCS#8, SEC1 or OpenSSH key starts, for a key that has lost its armour.
_BODY_START = (
    r"MII[A-Za-z0-9+/]{3}IBA(?:AJ|AK|DAN)|MHcCAQEE|MHQCAQEE|MIGkAgEBB|MIGHAgEAMB|MC4CAQAwBQYDK2V|b3BlbnNzaC1rZXktdjE"
)
KEY_HINT = rf"PRIVATE KEY(?: BLOCK)? ?--|Private-Lines: |{_BODY_START}"
# An escape is matched only so that its letter does not join the run after it.
LANDMARK = r"\\[nrt]|(?:BEGIN|END) [A-Z0-9 ]{3,40}--|Private-(?:Lines|MAC):|(?:[A-Za-z0-9+/]|\\/|\\u002[bB]){32,}=*"
_RUN = rb"\\[nrt]|((?:[A-Za-z0-9+/]++|\\/|\\u002[bB])++=*)"
_FILLER = rb'(?:[^A-Za-z(){}=.\\]|\\+[nrt"])*+'
_BEFORE_ARMOUR = _FILLER + rb"(?:[\w./-]+[-:]\d+[-:]" + _FILLER + rb")?"  # with the name and number that grep adds
_REACH = 200  # the most bytes between two lines of one key: a file name and a line number, or the cipher's headers
_LINE = 80

Span = tuple[int, int]


def key_lines(text: bytes, landmarks: Iterator[Any]) -> Iterator[Span]:
    """Each run of base64 in a chain that follows a key's first line or leads to its last."""
    start = end = -_REACH - 1  # of the chain so far
    is_key = False
    for found in landmarks:
        word = found[0]
        is_armour = word.endswith((b"-", b":"))
        if not is_armour and (len(word) == 2 or not _is_noise(word)):
            continue
        is_near = found.start() - end <= _REACH
        is_private = is_armour and b"PRIVATE" in word.upper()
        closes = is_private and word.startswith((b"END", b"Private-MAC"))
        if is_armour or not is_near:
            if closes and is_near:
                yield from _runs(text, start, found.start(), closed=True)
            elif is_key:
                yield from _runs(text, start, min(end + _LINE, found.start()), closed=False)
            start, is_key = found.end() if is_armour else max(found.start() - _LINE, 0), False
        end = found.end()
        is_key = is_key or (is_private and not closes) or bool(re.search(_BODY_START.encode(), word[:24]))
    if is_key:
        yield from _runs(text, start, end + _LINE, closed=False)


def _runs(text: bytes, start: int, end: int, *, closed: bool) -> Iterator[Span]:
    """The base64 in a key's stretch of text. The last line may be too short to tell by its look."""
    for found in re.compile(_RUN).finditer(text, start, end):
        run = found[1] or b""
        may_be_last = closed and end - found.end() < _LINE and len(run.removeprefix(b"+")) >= 3 and not run.isdigit()
        if (len(run) >= 8 and _is_noise(run)) or (
            may_be_last and re.fullmatch(_BEFORE_ARMOUR, text[found.end() : end])
        ):
            yield found.span()


def _is_noise(run: bytes) -> bool:
    """Base64 is about two fifths capitals; names, paths and hexadecimal digests have far fewer."""
    capitals = len(run) - len(run.translate(None, bytes(range(ord("A"), ord("Z") + 1))))
    return capitals * 8 > len(run) and (len(run) >= 32 or not run.isupper())
