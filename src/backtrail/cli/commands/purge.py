"""Delete the archive, or only what can be rebuilt from it."""

from backtrail.cli.app import App
from backtrail.cli.options import YES, Args, Option
from backtrail.render.text import count

GROUP = ("archive", 7)
EXAMPLES = ["purge --cache", "purge --yes"]
OPTIONS = [Option("--cache", "keep every turn, and drop only the tables derived from them"), YES]


def run(args: Args, app: App) -> None:
    from backtrail.ingest.purging import drop_derived, purge
    from backtrail.query.status import note_count, only_here

    if args.cache:
        drop_derived(app.history.db, app.machine.store)
        app.print(["Dropped the derived tables. Every turn is kept, and the next query rebuilds them."])
        return
    kept = {"session": len(only_here(app.history.db)), "note": note_count(app.history.db)}
    if losses := [count(number, noun) for noun, number in kept.items() if number]:
        app.confirm(f"The archive holds the only copy of {' and '.join(losses)}.")
    purge(app.history.db, app.machine.store)
    app.print(["Emptied the archive. The agents' own logs are untouched, and the next query reads them again."])
