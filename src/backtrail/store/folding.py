"""The form in which text is kept for substring search, and the rows that hold it."""

PLACES = {"q": "question", "a": "answer", "m": "material", "t": "thinking", "c": "command"}
ROWS_PER_PLACE = 1 << 40


def first_row(place: str) -> int:
    """Each place has its own range of row ids, so that a search scans only what it was asked to."""
    return list(PLACES).index(place) * ROWS_PER_PLACE


def squeeze(text: str) -> str:
    if not text.isascii():
        import unicodedata

        text = unicodedata.normalize("NFC", text)
    return " ".join(text.split())


def fold(text: str) -> str:
    return squeeze(text).casefold()
