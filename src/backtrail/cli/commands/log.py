"""Show what hooks have added to agents' contexts, newest first."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from backtrail.cli.app import App
from backtrail.cli.options import FilterArgs, JsonArgs, Limit, Text
from backtrail.render.agent_frame import NOTICE
from backtrail.render.terminal import BOLD, CYAN, DIM, MAGENTA, YELLOW, Line, Page, count, spread, when, wrap

if TYPE_CHECKING:
    from backtrail.hooks.journal import Injections

GROUP = ("agents", 7)
EXAMPLES = ["log", "log --session 3f2a9c1e --json"]


class Args(FilterArgs, JsonArgs):
    session = Text("--session ID", "only what this session was told")
    limit = Limit()


def run(args: Args, app: App) -> None:
    from backtrail.hooks.journal import injections
    from backtrail.install.install_record import hooked_agents

    found = injections(app.history.db, app.machine.store, app.filters, session=args.session or "", limit=args.limit)
    hooked = set() if found.total else hooked_agents(app.machine)
    app.answer(found, lambda found, page: _lines(found, page) if found.total else _nothing(hooked, app.filters.agent))


def _nothing(hooked: set[str], agent: str | None) -> Iterator[Line]:
    yield "No hook has said anything that matches."
    if agent in hooked or (hooked and not agent):
        yield "Hooks speak only when the history bears on the work. `backtrail doctor` checks that they run."
    else:
        yield "`backtrail install --auto` adds them, and `backtrail doctor` checks them."


def _lines(found: "Injections", page: Page) -> Iterator[Line]:
    yield [(DIM, f"Hooks spoke {count(found.total, 'time')}.")]
    for each in found.hits:
        listener = each.runner + " sub-agent" * each.subagent
        yield ""
        left = [(YELLOW, when(each.at)), (MAGENTA, f"  {listener}"), (BOLD, f"  {each.event}")]
        yield spread([*left, (DIM, f"  {page.path(each.cwd)}")], (CYAN, each.session[:13]), page)
        for line in each.text.split("\n")[1:-2]:
            indent = "    " if line.startswith(" ") else "  "
            parts = wrap(line, page.width - len(indent) - 2, len(line)) if line != NOTICE else []
            yield from (indent + "  " * bool(number) + part for number, part in enumerate(parts))
