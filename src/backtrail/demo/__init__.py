"""A small invented project with its history, for someone who has no logs yet."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from backtrail.machine import Machine

FIRST_QUESTION = ["why", "src/retry.py"]
TERMINAL_VARIABLES = ("PATH", "PAGER", "LANG", "TERM", "COLUMNS", "NO_COLOR", "FORCE_COLOR", "DISPLAY", "SYSTEMROOT")


@contextmanager
def demo_machine() -> Iterator[Machine]:
    """A machine whose home is a temporary folder that holds the demo, and nothing of the user's."""
    with tempfile.TemporaryDirectory(prefix="backtrail-demo-") as folder:
        home = Path(os.path.realpath(folder))
        project, logs = home / "courier", home / "logs"
        (project / "src").mkdir(parents=True)
        logs.mkdir()
        for source in Path(__file__).parent.glob("*.jsonl"):
            text = source.read_text("utf-8").replace("{project}", json.dumps(project.as_posix())[1:-1])
            (logs / source.name).write_text(text, "utf-8")
        (project / "src" / "retry.py").write_bytes(Path(__file__).with_name("retry.py.txt").read_bytes())
        environ = {name: value for name, value in Machine().environ.items() if name in TERMINAL_VARIABLES}
        environ |= {"HOME": str(home), "USERPROFILE": str(home), "BACKTRAIL_SESSION_ROOTS": str(logs)}
        yield Machine(environ, str(project))
