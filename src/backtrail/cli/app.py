"""What every command shares: the archive, the terminal and the common options."""

from __future__ import annotations

import os
import sys

from backtrail.cli.options import BaseArgs, ConfirmArgs, FilterArgs, JsonArgs, OwnWorkArgs, ReadingArgs
from backtrail.errors import BacktrailError
from backtrail.lifecycle.history import History
from backtrail.lifecycle.repair import repair_archive
from backtrail.machine import Machine
from backtrail.render.terminal import NO_LOGS, Page, harmless, show

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Callable, Iterable
    from typing import TypeVar

    from backtrail.query.filters import Filters
    from backtrail.render.terminal import Line

    Answer = TypeVar("Answer")

WIDEST = 110


class App:
    def __init__(self, args: BaseArgs, machine: Machine | None = None, *, demo: bool = False) -> None:
        self.args, self.machine, self.demo = args, machine or Machine(), demo
        self._history: History | None = None
        self._refreshed = False

    @property
    def history(self) -> History:
        """The archive as it is."""
        self._history = self._history or History(self.machine, repairs=False)
        return self._history

    def current(self) -> sqlite3.Connection:
        """The archive, brought up to date unless the caller said not to, and held still for one answer."""
        if not (isinstance(self.args, ReadingArgs) and self.args.no_refresh):
            self.refresh()
            self._refreshed = True
        return self.history.snapshot()

    def refresh(self) -> int:
        from backtrail.cli.progress import ProgressBar

        with ProgressBar() as bar:
            return self.history.refresh(progress=bar.update)

    def repair(self, symptom: Exception | None = None) -> str | None:
        """Examine the archive, and if it is damaged, repair it and say so."""
        self.close()
        if notice := repair_archive(self.machine, symptom):
            self.notice(f"backtrail: {notice}")
        return notice

    @property
    def filters(self) -> Filters:
        from backtrail.query.filters import check_agent, parse_filters

        args = self.args if isinstance(self.args, FilterArgs) else FilterArgs()
        if args.agent:
            check_agent(self.history.db, args.agent)
        filters = parse_filters(self.machine, args.agent, args.project, args.since, args.until)
        return filters._replace(published=args.published) if isinstance(args, OwnWorkArgs) else filters

    @property
    def wants_json(self) -> bool:
        return isinstance(self.args, JsonArgs) and self.args.json

    @property
    def page(self) -> Page:
        width = self.machine.environ.get("COLUMNS", "")
        columns = int(width) if width.isdecimal() else os.get_terminal_size().columns if sys.stdout.isatty() else 0
        page = Page(max(40, min(columns or 80, WIDEST)), self.machine.now(), self.machine.cwd, self.machine.home)
        page.filtered = isinstance(self.args, FilterArgs) and self.args.filtered
        if self.demo:
            page.program += " --demo"
        return page

    @property
    def found_no_logs(self) -> bool:
        """Whether logs were looked for, and there is nothing at all to answer from."""
        return self._refreshed and self.history.is_empty()

    def answer(self, found: Answer, lines: Callable[[Answer, Page], Iterable[Line]]) -> None:
        """Print an answer as text, or as JSON if that was asked for."""
        if self.wants_json:
            from backtrail.render.json_output import to_json

            sys.stdout.write(to_json(found, indent=2 if sys.stdout.isatty() else None) + "\n")
        else:
            self.print(lines(found, self.page))

    def answer_question(self, found: Answer, lines: Callable[[Answer, Page], Iterable[Line]]) -> None:
        """An answer from past turns. With no logs at all, advice on other ways to ask would only mislead."""
        if self.found_no_logs and getattr(found, "commits", None):  # git has answered
            self.answer(found, lambda found, page: [*lines(found, page), "", *NO_LOGS])
        elif self.found_no_logs:
            self.answer(found, lambda found, page: [next(iter(lines(found, page))), *NO_LOGS])
        else:
            self.answer(found, lines)

    def note_unfetched(self, found: object) -> None:
        """After an answer about code that the history does not wholly explain."""
        from backtrail.git.repository import repository_at
        from backtrail.query.commits.published_links import is_unfetched, lacks_checkpoints

        repository = repository_at(self.machine.cwd)
        if not (repository and repository.remote_urls()) or repository.is_fetched():
            return  # what is missing cannot be fetched
        commits, hits = getattr(found, "commits", ()), getattr(found, "hits", None) or getattr(found, "ranges", None)
        checkpoints = [] if hits else [name for commit in commits for name in getattr(commit, "checkpoints", ())]
        unfetched = (commits or not hits) and is_unfetched(self.machine)
        if unfetched or lacks_checkpoints(self.history.db, self.machine, checkpoints):
            self.notice("This project publishes agent history that the clone lacks; `backtrail sync fetch` gets it.")

    def print(self, lines: Iterable[Line]) -> None:
        environ = self.machine.environ
        wanted = environ.get("FORCE_COLOR") or (sys.stdout.isatty() and environ.get("TERM") != "dumb")
        colour = bool(wanted and not environ.get("NO_COLOR"))
        sys.stdout.write("".join(line + "\n" for line in show(lines, colour=colour)))

    @staticmethod
    def notice(text: str) -> None:
        sys.stderr.write(f"{harmless(text)}\n")

    def confirm(self, warning: str, done: str = "removed") -> None:
        """Go on only after a yes, typed or given as --yes."""
        if isinstance(self.args, ConfirmArgs) and self.args.yes:
            return
        if not sys.stdin.isatty():
            raise BacktrailError(f"{warning} Nothing was {done}; add --yes to go on")
        sys.stderr.write(f"{harmless(warning)}\nType yes to go on: ")
        sys.stderr.flush()
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise BacktrailError(f"nothing was {done}")

    def write_file(self, path: str, text: str, *, force: bool) -> None:
        try:
            with open(self.machine.path(path), "wb" if force else "xb") as file:
                file.write(text.encode())
        except FileExistsError:
            raise BacktrailError(f"{path} exists; name another file, or add --force to write over it") from None

    def close(self) -> None:
        if self._history:
            self._history.close()
            self._history = None
