"""Show the turns that changed a file, and what was said about it."""

from backtrail.cli.app import App
from backtrail.cli.options import FILTERS, READING, Args, Option, limit

GROUP = ("code", 0)
EXAMPLES = ["why src/api.py", "why api.py --include-read", "why --check src/api.py", "why arxiv:1706.03762"]
OPTIONS = [
    Option("target", "a path or its trailing part, a URL, or arxiv:ID", value="TARGET"),
    Option("--include-read", "also show turns that only read it"),
    Option("--all", "look for a bare name in every project, not only this repository"),
    Option("--check", "only say whether it has a history; exit 1 if not"),
    Option("--fresh", "with --check, bring the index up to date before saying yes"),
    limit(),
    *FILTERS,
    *READING,
]


def run(args: Args, app: App) -> int:
    if args.check:
        return _check(args, app)
    from backtrail.query.why import why
    from backtrail.render.why import why_lines

    scope = {"include_read": args.include_read, "everywhere": args.all}
    filters = app.filters
    app.answer(why(app.current(), app.machine, args.target, limit=args.limit, filters=filters, **scope), why_lines)
    return 0


def _check(args: Args, app: App) -> int:
    from backtrail.query.check import check
    from backtrail.render.check import check_lines

    # History is never lost, so a yes needs no refresh.
    found = None if args.fresh else check(app.history.db, app.machine, args.target, everywhere=args.all)
    if not (found and found.history):
        found = check(app.current(), app.machine, args.target, everywhere=args.all)
    app.answer(found, check_lines)
    return 0 if found.history else 1
