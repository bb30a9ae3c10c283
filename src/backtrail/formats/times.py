import re
from datetime import datetime

EARLIEST, LATEST = 100_000_000_000, 10_000_000_000_000  # 1973 and 2286: zero values and sequence numbers lie outside
USUAL = "2026-03-01T09:00:00.000Z"  # nearly every record has one of these
_NAMED_ZONE = re.compile(r"(\S+[ T][\d:.]+) (?:([+-][\d:]+)(?: .*)?|UTC|GMT)")  # as Go and SQL print times


def instant(spelled: object) -> int | None:
    """Unix milliseconds for a time as a log spells it. Text with no zone is local time."""
    try:
        if isinstance(spelled, str) and len(spelled) == len(USUAL) and spelled[-1] == "Z" and spelled[:2] == "20":
            return round(datetime.fromisoformat(spelled).timestamp() * 1000)
        if isinstance(spelled, str):
            numeric = spelled[4:5] != "-" and spelled.replace(".", "", 1).isdigit()
            spelled = float(spelled) if numeric else _parsed(spelled.strip().upper()).timestamp()
    except (ValueError, OverflowError, OSError):
        return None
    if isinstance(spelled, int | float):
        for scale in (1000, 1, 0.001, 0.000001):
            if EARLIEST <= spelled * scale < LATEST:
                return round(spelled * scale)
    return None


def _parsed(text: str) -> datetime:
    if text[3:4] == ",":
        from email.utils import parsedate_to_datetime

        return parsedate_to_datetime(text)
    if text[-1:] != "Z" and (named := _NAMED_ZONE.fullmatch(text)):
        text = named[1] + (named[2] or "Z")
    return datetime.fromisoformat(text)
