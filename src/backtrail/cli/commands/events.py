"""Print one log as backtrail reads it, a JSON object a line."""

import sys

from backtrail.cli.app import App
from backtrail.cli.options import JSON, Args, Option

GROUP = ("archive", 8)
EXAMPLES = ["events rollout.jsonl --touches"]
OPTIONS = [
    Option("file", "a log of any known agent", value="FILE"),
    Option("--touches", "print only the files, URLs and papers that were touched"),
    JSON,
]


def run(args: Args, app: App) -> None:
    import json

    from backtrail.ingest.logs.preview import preview
    from backtrail.render.data import plain, to_json
    from backtrail.render.sessions.events import event_records

    events = event_records(preview(app.machine.path(args.file), app.machine))
    wanted = (event for event in events if not args.touches or event["kind"] == "touch")
    if args.json:
        sys.stdout.write(to_json({"events": list(wanted)}) + "\n")
    else:
        sys.stdout.writelines(json.dumps(plain(event)) + "\n" for event in wanted)
