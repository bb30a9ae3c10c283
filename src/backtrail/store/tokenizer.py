"""Cutting text into words, the same way for the index and for a query."""

import re
from functools import cache

from backtrail.store.case_folding import composed

_ASCII_WORDS = bytes(code if code > 127 or chr(code).isalnum() else 32 for code in range(256)).lower()
_ONLY_ASCII_WORDS = _ASCII_WORDS[:128].ljust(256)
_CASES = (b" " * 48 + b"0" * 10 + b" " * 7 + b"A" * 26 + b" " * 6 + b"a" * 26).ljust(256)
_UNSPACED = (
    (0x0E00, 0x0EFF),  # Thai and Lao
    (0x3005, 0x30FF),  # kana
    (0x3400, 0x9FFF),  # Han
    (0xAC00, 0xD7AF),  # Hangul, whose particles join their words
    (0xF900, 0xFAFF),
    (0xFF66, 0xFF9F),
    (0x20000, 0x3FFFF),
)


def words_of(folded: str) -> list[str]:
    """The words of folded text, without accents. Scripts that have no spaces give overlapping pairs of characters."""
    if not folded.isascii():
        folded = re.sub(r"[^\0-\x7f]+", lambda run: "".join(_spaced(run[0])), folded)
    return _cut(folded)


def ascii_words_of(folded: str) -> list[str]:
    """Several times quicker on text with dashes and arrows, but it breaks a word at an accent."""
    return ascii_words_in_place(folded).split()


def ascii_words_in_place(folded: str) -> str:
    """The text with spaces for all that lies between those words."""
    return folded.encode(errors="replace").translate(_ONLY_ASCII_WORDS).decode()


def vocabulary(text: str) -> tuple[int, set[str]]:
    """About how many words a text has, and all that it can be found by: its words, and their parts."""
    words = _cut(composed(text))
    distinct = set(words)
    length = len(words)
    # Few words of a text are not ASCII, and only those need to be gone through letter by letter.
    if not text.isascii() and (foreign := [word for word in distinct if not word.isascii()]):
        plain = words_of(" ".join(foreign).casefold())
        length += len(plain) - len(foreign)
        distinct.difference_update(foreign)
        distinct.update(plain, *[word for word in plain if is_unspaced(word[0])])
    if identifiers := camel_case_words(text):
        parts = split_camel_case(" ".join(identifiers)).lower().split()
        distinct.update(parts, [part.rstrip("0123456789") or part for part in parts])
    return max(length, 0), distinct


def camel_case_words(text: str) -> set[str]:
    """The words that change case within, such as `parseURL` and `HTTPServer`."""
    data = text.encode(errors="replace")
    cases = data.translate(_CASES)
    # A pattern that starts with the capital lets `re` leap to it. It goes on to the end of the word.
    changes = re.finditer(rb"A(?:(?<=aA)|(?<=[A0]A)aa)[^ ]*", cases)
    return {data[cases.rfind(b" ", 0, each.start()) + 1 : each.end()].decode() for each in changes}


def split_camel_case(text: str) -> str:
    return re.sub(r"(?=[A-Z])(?:(?<=[a-z])|(?<=[A-Z0-9])(?=.[a-z]{2}))", " ", text)


@cache
def is_unspaced(character: str) -> bool:
    return any(first <= ord(character) <= last for first, last in _UNSPACED) and _letter(character) != " "


def _cut(text: str) -> list[str]:
    return text.encode(errors="replace").translate(_ASCII_WORDS).decode().split()


def _spaced(run: str) -> list[str]:
    if max(run) > "\uff00":  # Japanese also has wide Latin letters and narrow kana
        import unicodedata

        run = re.sub(r"[\uff01-\uff9f]+", lambda forms: unicodedata.normalize("NFKC", forms[0]), run)
    pieces, before = [], False
    for character, following in zip(run, run[1:] + " ", strict=True):
        if not (unspaced := is_unspaced(character)):
            pieces.append(_letter(character))
        elif is_unspaced(following):
            pieces.append(f" {character}{following} ")
        elif not before:
            pieces.append(f" {character} ")
        before = unspaced
    return pieces


@cache
def _letter(character: str) -> str:
    import unicodedata

    if unicodedata.category(character)[0] not in "LMN" or "\ufe00" <= character <= "\ufe0f":
        return " "
    plain = unicodedata.normalize("NFD", character)[0]
    return plain if plain.isascii() or character == "ё" else character
