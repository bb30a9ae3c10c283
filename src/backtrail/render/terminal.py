"""Lines of styled text, and escaping them for a terminal."""

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import filterfalse

BOLD, DIM, RED, GREEN, YELLOW, MAGENTA, CYAN = "1", "2", "31", "32", "33", "35", "36"
DIFF_STYLES = {"+": GREEN, "-": RED, "@": CYAN}
NO_LOGS = (
    "No agent's logs were found; `backtrail sources --all` shows where it looked.",
    "`backtrail --demo` shows what an answer looks like.",
)

Span = str | tuple[str, str]  # text, or a style and text
Line = str | Sequence[Span]
PAGE_BREAK: Line = ("",)  # a blank line, at which an answer for an agent starts a new page

_BIDI = (0x061C, 0x200E, 0x200F, 0x2028, 0x2029, *range(0x202A, 0x202F), *range(0x2066, 0x206A))
_ESCAPES = {code: f"\\x{code:02x}" for code in (*range(0x20), *range(0x7F, 0xA0)) if code != 9} | {
    code: f"\\u{code:04x}" for code in _BIDI
}
# Tag characters draw nothing, and an agent that runs a command would read them as text.
_ESCAPES |= {code: f"\\U{code:08x}" for code in range(0xE0000, 0xE0080)}


class Page:
    """All that a renderer may know of where its lines will be shown."""

    filtered = False  # whether the question was narrowed to some agent, project or time
    program = "backtrail"  # how to ask about the same history again

    def __init__(self, width: int, now: int, cwd: str = "", home: str = "", *, for_agent: bool = False) -> None:
        self.width, self.now, self.cwd, self.home, self.for_agent = width, now, cwd, home, for_agent

    def path(self, path: str) -> str:
        """The shortest way to write a path from here."""
        slashed = path.replace(os.sep, "/")
        for folder, short in ((self.cwd if self.cwd != self.home else "", ""), (self.home, "~/")):
            if folder and slashed.startswith(folder := folder.replace("\\", "/") + "/"):
                return short + slashed.removeprefix(folder)
        return path

    def next_step(self, command: str, tool: str) -> str:
        """How to ask for more: a command for a person, a tool call for an agent."""
        return tool if self.for_agent else f"`{self.program} {command}`"

    def option(self, flag: str) -> str:
        """A flag such as `--include-read` for a person, and the tool's argument for an agent."""
        return flag.removeprefix("--").replace("-", "_") if self.for_agent else flag

    def advice(self, text: str) -> Line:
        """What to try after an empty answer."""
        return [(DIM, "That is with the filters given; try without them." if self.filtered else text)]

    def not_shown(self, what: str) -> str:
        return f"{what} not shown; raise {self.option('--limit')}."


def show(lines: Iterable[Line], *, colour: bool = False) -> Iterator[str]:
    """Each line as it is to be printed. Whatever could steer a terminal is spelled out instead."""
    for line in lines:
        if isinstance(line, str):
            yield harmless(line).rstrip(" ")
            continue
        shown = ""
        for span in line:
            style, text = ("", span) if isinstance(span, str) else span
            shown += f"\x1b[{style}m{harmless(text)}\x1b[0m" if colour and style and text else harmless(text)
        yield shown.rstrip(" ")


def harmless(text: str) -> str:
    if text.isprintable() or text.replace("\t", "").isprintable():
        return text
    return text.translate(_ESCAPES).encode(errors="backslashreplace").decode()


def columns(text: str) -> int:
    if text.isascii():
        return len(text)
    from unicodedata import combining, east_asian_width

    others = filterfalse(str.isascii, text)
    return len(text) + sum(-1 if combining(each) else east_asian_width(each) in "WF" for each in others)


def one_line(text: str) -> str:
    return harmless(" ".join(text.split()))


def clip(text: str, width: int) -> str:
    """Text on one line of at most `width` columns."""
    return cut(one_line(text[: 8 * max(width, 1)]), width)


def cut(text: str, width: int) -> str:
    """A line of at most `width` columns. Unlike `clip`, this keeps its spacing."""
    return text if columns(text) <= width else _head(text, width - 1).rstrip() + "…"


def wrap(text: str, width: int, most: int) -> list[str]:
    """Prose on at most `most` lines."""
    rest = one_line(text[: 4 * width * most])
    lines: list[str] = []
    while len(lines) < most - 1 and columns(rest) > width:
        head = _head(rest, width)
        space = rest.rfind(" ", len(head) // 2, len(head) + 1)
        end = space if space > 0 else len(head)
        lines.append(rest[:end])
        rest = rest[end:].lstrip()
    return [*lines, clip(rest, width)]


def labelled(
    sign: str, text: str | None, page: Page, most: int = 2, style: str = "", indent: int = 2
) -> Iterator[Line]:
    """Prose behind a sign or a word, hanging. Nothing if there is no text."""
    gap = " " * columns(sign)
    for number, line in enumerate(wrap(text, page.width - indent - len(gap) - 1, most) if text else ()):
        yield [" " * indent, (DIM, gap if number else sign), " ", (style, line)]


def asides(page: Page, *notes: str, style: str = DIM) -> Iterator[Line]:
    """Each note that is not empty, wrapped."""
    return ([(style, line)] for note in notes if note for line in wrap(note, page.width, 3))


def left_out_lines(number: int, noun: str, page: Page) -> list[Line]:
    """What ends a list that was cut short; nothing if it is whole."""
    return ["", [(DIM, page.not_shown(count(number, noun)))]] if number else []


def spread(left: list[Span], right: Span, page: Page) -> Line:
    """A line with `right` against the right margin."""
    used = sum(columns(span if isinstance(span, str) else span[1]) for span in (*left, right))
    return [*left, " " * max(2, page.width - used), right]


def when(at: int | None, *, day_only: bool = False) -> str:
    return time.strftime("%Y-%m-%d" if day_only else "%Y-%m-%d %H:%M", time.localtime(at // 1000)) if at else "undated"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def tally(turns: int, sessions: int) -> str:
    return f"{count(turns, 'turn')} in {count(sessions, 'session')}"


def quoted(word: str) -> str:
    """A word as a shell needs it typed."""
    if word and word[0] != "#" and all(each.isalnum() or each in "_@%+=:,./-~#" for each in word):
        return word
    return "'" + word.replace("'", "'\\''") + "'"


def _head(text: str, width: int) -> str:
    head = text[: max(width, 1)]
    while len(head) > 1 and (over := columns(head) - width) > 0:
        head = head[: -((over + 1) // 2)]
    return head
