from datetime import datetime

EARLIEST, LATEST = 100_000_000_000, 10_000_000_000_000  # 1973 and 2286: zero values and sequence numbers lie outside


def instant(spelled: object) -> int | None:
    """Unix milliseconds for a time as a log spells it. Text with no zone is local time."""
    try:
        if isinstance(spelled, str):
            numeric = spelled[4:5] != "-" and spelled.replace(".", "", 1).isdigit()
            spelled = float(spelled) if numeric else datetime.fromisoformat(spelled.strip().upper()).timestamp()
    except (ValueError, OverflowError, OSError):
        return None
    if isinstance(spelled, int | float):
        for scale in (1000, 1, 0.001, 0.000001):
            if EARLIEST <= spelled * scale < LATEST:
                return round(spelled * scale)
    return None
