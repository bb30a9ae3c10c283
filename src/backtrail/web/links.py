"""Addresses of pages. All are relative, so each stays under the folder that is this run's key."""

from urllib.parse import urlencode


def link(page: str, **values: object) -> str:
    query = urlencode({name: value for name, value in values.items() if value}, safe="/", errors="replace")
    return f"{page}?{query}" if query else page


def turn_link(session: str, number: int | None = None) -> str:
    return link("session", id=session, turn=number) + ("" if number is None else f"#turn-{number}")


def file_link(path: str, first: int = 0, last: int = 0) -> str:
    lines = f"#L{first}" + f"-{last}" * (last > first) if first else ""
    return link("file", path=path, line=first) + lines
