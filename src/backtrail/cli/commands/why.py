"""Show the turns behind a file, lines, a name, a commit or diff."""

from backtrail.cli.app import App
from backtrail.cli.options import FilterArgs, Limit, ReadingArgs, Switch, Text
from backtrail.errors import BacktrailError
from backtrail.query.lines.spans import split_span

GROUP = ("code", 0)
EXAMPLES = [
    "why src/api.py",
    "why src/api.py:42",
    "why src/api.py:40-60",
    "why retry_budget",
    "why net.py:Client.send",
    "why --commit HEAD",
    "why --diff",
    "why api.py --include-read",
    "why --check src/api.py",
    "why arxiv:1706.03762",
]


class Args(FilterArgs, ReadingArgs):
    target = Text(
        "TARGET", "a path or its last parts, PATH:LINE, PATH:A-B, NAME, PATH:NAME, a folder, a URL, or arxiv:ID"
    )
    commit = Text("--commit REV", "the turns behind a commit, or a range such as main..HEAD")
    diff = Switch(
        "--diff", "the history of the lines that the uncommitted change alters or removes, in TARGET if given"
    )
    include_read = Switch("--include-read", "also show turns that only read it")
    all = Switch("--all", "look for a bare name in every project, not only this repository")
    check = Switch("--check", "only say whether it has a history; exit 1 if not")
    fresh = Switch("--fresh", "with --check, bring the index up to date before saying yes")
    limit = Limit()


def run(args: Args, app: App) -> int:
    commit = args.commit is not None
    if commit + args.diff + args.check > 1 or (commit and args.target is not None):
        raise BacktrailError("ask about one thing at a time: a TARGET, --check TARGET, --commit REV or --diff")
    if args.commit is not None:
        _commit(args.commit, args, app)
    elif args.diff:
        _diff(args, app)
    elif args.target is None:
        raise BacktrailError("name a TARGET, or give --commit REV or --diff; see `backtrail why --help`")
    elif args.check:
        return _check(args.target, args, app)
    else:
        _target(args.target, args, app)
    return 0


def _target(typed: str, args: Args, app: App) -> None:
    from backtrail.query.why import why_target
    from backtrail.render.files.why import target_lines

    scope = {"include_read": args.include_read, "everywhere": args.all, "for_text": not app.wants_json}
    filters = app.filters
    found = why_target(app.current(), app.machine, typed, limit=args.limit, filters=filters, **scope)
    app.answer_question(found, target_lines)
    app.note_unfetched(found)


def _commit(revision: str, args: Args, app: App) -> None:
    from backtrail.query.commits.commit_history import why_commit
    from backtrail.render.files.commit_history import commit_lines

    filters = app.filters
    found = why_commit(app.current(), app.machine, revision, limit=args.limit, filters=filters)
    app.answer_question(found, commit_lines)
    app.note_unfetched(found)


def _diff(args: Args, app: App) -> None:
    from backtrail.query.lines.diff_history import why_diff
    from backtrail.render.files.line_history import diff_lines

    if args.target and split_span(app.machine, args.target)[1]:
        raise BacktrailError("--diff takes a file or a folder; for some lines, ask `backtrail why PATH:A-B`")
    filters = app.filters
    app.answer_question(
        why_diff(app.current(), app.machine, args.target, limit=args.limit, filters=filters), diff_lines
    )


def _check(path: str, args: Args, app: App) -> int:
    from backtrail.query.files.check import check
    from backtrail.render.files.check import check_lines
    from backtrail.store.published import see_only

    if args.filtered:
        raise BacktrailError("--check takes no filter; leave it out to see the turns that a filter keeps")
    see_only(app.history.db, app.machine.cwd)
    # History is never lost, so a yes needs no refresh.
    found = None if args.fresh else check(app.history.db, app.machine, path, everywhere=args.all)
    if not (found and found.history):
        found = check(app.current(), app.machine, path, everywhere=args.all)
    app.answer(found, check_lines)
    return 0 if found.history else 1
