"""Share history with colleagues, or with your other machines.

`publish [RANGE]` shows the requests, reasons and hunks behind your commits, and after a yes pushes them to a ref of
your own. `fetch` brings what colleagues published, also with Entire or git-ai. `withdraw SESSION` takes one back.

`export DIR` adds to a folder what it lacks, masked, as files that never change, so any number of machines can share
it. `import DIR` imports what is new there. `ssh HOST` does both with the backtrail on HOST, where it runs `serve`.
BACKTRAIL_MACHINE names this machine; by default its host name does.
"""

import sys

from backtrail.cli.app import App
from backtrail.cli.options import ConfirmArgs, JsonArgs, RequiredText, Switch, Text
from backtrail.cli.progress import ProgressBar
from backtrail.errors import BacktrailError

GROUP = ("archive", 3)
EXAMPLES = ["sync publish", "sync fetch", "sync ssh devbox", "sync export ~/Sync/history --project ."]
FLAGS = {
    "publish": {"remote", "dry_run", "yes", "full"},
    "fetch": {"remote"},
    "withdraw": {"remote", "dry_run", "yes"},
    "export": {"project"},
    "import": {"full"},
    "ssh": {"project", "full", "push", "pull", "remote_command", "ssh"},
    "serve": set(),
}
NEEDED = {"withdraw": "session", "export": "folder", "import": "folder", "ssh": "host"}


class Args(JsonArgs, ConfirmArgs):
    action = RequiredText("ACTION", "what to do", choices=tuple(FLAGS))
    place = Text("WHAT", "the range of commits, the session, the folder or the host")
    remote = Text("--remote NAME", "publish, fetch, withdraw: the git remote; by default the branch's, or origin")
    dry_run = Switch("--dry-run", "publish, withdraw: only show what would be done")
    project = Text("--project DIR", "export, ssh: send only this project's turns")
    full = Switch("--full", "import, ssh: import everything again; publish: also what was withdrawn")
    push = Switch("--push", "ssh: only send")
    pull = Switch("--pull", "ssh: only receive")
    remote_command = Text("--remote-command COMMAND", "ssh: how to run backtrail on the host, if it is not on the PATH")
    ssh = Text("--ssh COMMAND", "ssh: the client and its options, as in 'ssh -p 2222'")


def run(args: Args, app: App) -> None:
    _check(args)
    {"publish": _publish, "fetch": _fetch, "withdraw": _withdraw}.get(args.action, _exchange)(args, app)


def _publish(args: Args, app: App) -> None:
    from backtrail.render.archive.publishing import preview_lines, published_lines, publishing_warning
    from backtrail.sync.publishing.refs import OwnRef

    own = OwnRef(app.machine, args.remote)
    found = own.prepare_publishing(app.current(), args.place, again=args.full)
    app.close()  # the person may read for long
    if not args.json:
        app.print(preview_lines(found, app.page))
    elif not (args.yes or args.dry_run):
        raise BacktrailError("with --json, add --dry-run to see what would leave, or --yes to publish it")
    if found.stories and not args.dry_run:
        sys.stdout.flush()
        app.confirm(publishing_warning(found), "published")
        own.push()
        found = found._replace(pushed=True)
    app.answer(found, published_lines)


def _withdraw(args: Args, app: App) -> None:
    from backtrail.query.turns import split_reference
    from backtrail.render.archive.publishing import withdrawal_warning, withdrawn_lines
    from backtrail.sync.publishing.refs import OwnRef

    session, turn = split_reference(args.place or "")
    if turn is not None:
        raise BacktrailError(f"only a whole session can be withdrawn; name it as {session}")
    own = OwnRef(app.machine, args.remote)
    found = own.prepare_withdrawal(session)
    if not args.dry_run:
        app.confirm(withdrawal_warning(found), "withdrawn")
        own.push()
    app.answer(found._replace(pushed=not args.dry_run), withdrawn_lines)


def _fetch(args: Args, app: App) -> None:
    from backtrail.render.archive.publishing import fetched_lines
    from backtrail.sync.publishing.fetching import fetch

    found = fetch(app.machine, args.remote)
    app.refresh()  # what was withdrawn goes now, also for hooks, which do not refresh
    app.answer(found, fetched_lines)


def _exchange(args: Args, app: App) -> None:
    from backtrail.programs import split_command
    from backtrail.render.archive.sync import exchanged_lines, exported_lines, imported_lines
    from backtrail.sync import folder, ssh

    app.refresh()  # also before an import, which must know what was recorded here
    db, machine, place = app.history.db, app.machine, args.place or ""
    if args.action == "export":
        app.answer(folder.export_to(db, machine, machine.path(place), project=args.project), exported_lines)
    elif args.action == "import":
        with ProgressBar() as bar:
            imported = folder.import_from(db, machine, machine.path(place), full=args.full, progress=bar.update)
        app.answer(imported, imported_lines)
        if not folder.exports_in(machine.path(place)):
            app.notice(f"backtrail: {args.place} holds no export; `backtrail sync export` writes one")
    elif args.action == "ssh":
        remote = ssh.Remote(
            place, args.remote_command or "backtrail", split_command(args.ssh or "", "--ssh") or ["ssh"]
        )
        request = ssh.Request(args.push or not args.pull, args.pull or not args.push, args.full)
        app.answer(ssh.exchange(db, machine, remote, request, project=args.project), exchanged_lines)
    else:
        ssh.serve(db, machine, sys.stdin.buffer, sys.stdout.buffer)


def _check(args: Args) -> None:
    for flag in sorted(set[str]().union(*FLAGS.values()) - FLAGS[args.action]):
        if getattr(args, flag) not in (None, False):
            raise BacktrailError(
                f"`sync {args.action}` takes no --{flag.replace('_', '-')}; see `backtrail sync --help`"
            )
    if args.action == "serve":
        if args.place or sys.stdin.isatty():
            raise BacktrailError("`sync serve` is the far end of `sync ssh`; run `backtrail sync ssh HOST`")
    elif args.action == "fetch" and args.place:
        raise BacktrailError(f"`sync fetch` takes no argument; to name a remote, write --remote {args.place}")
    elif args.action in NEEDED and not args.place:
        raise BacktrailError(f"`sync {args.action}` needs a {NEEDED[args.action]}")
