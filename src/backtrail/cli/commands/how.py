"""List the commands that have worked in this project for a task."""

from backtrail.cli.app import App
from backtrail.cli.options import FILTERS, READING, Args, Option, limit

GROUP = ("search", 3)
EXAMPLES = ['how "run the integration tests"', "how docker --all"]
OPTIONS = [
    Option("task", "a tool's name, or the task in plain words", value="TEXT", many=True),
    Option("--all", "look in every project, not only this one"),
    limit(5),
    *FILTERS,
    *READING,
]


def run(args: Args, app: App) -> None:
    from functools import partial

    from backtrail.query.commands.how import how
    from backtrail.render.commands.how import how_lines

    args.project = args.project or (None if args.all else app.machine.project)
    filters = app.filters
    ways = how(app.current(), " ".join(args.task), limit=args.limit, filters=filters)
    app.answer_question(ways, partial(how_lines, everywhere=not args.project))
