"""A small invented project with its history, for someone who has no logs yet."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from backtrail.git.command import Git
from backtrail.machine import Machine
from backtrail.programs import find_program

FILES = Path(__file__).parent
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
        for source in FILES.glob("*.jsonl"):
            text = source.read_text("utf-8").replace("{project}", json.dumps(project.as_posix())[1:-1])
            (logs / source.name).write_text(text, "utf-8")
        for source in FILES.glob("*.py.txt"):
            (project / "src" / source.stem).write_bytes(source.read_text("utf-8").encode())
        environ = {name: value for name, value in Machine().environ.items() if name in TERMINAL_VARIABLES}
        environ |= {"HOME": str(home), "USERPROFILE": str(home), "BACKTRAIL_SESSION_ROOTS": str(logs)}
        machine = Machine(environ, str(project))
        (project / ".git").mkdir()  # so that a command that needs git says so if it is missing
        if find_program("git", environ):
            _create_repository(machine)
        yield machine


def _create_repository(machine: Machine) -> None:
    git = Git(machine)
    git.run("init", "--template=")
    git.run("symbolic-ref", "HEAD", "refs/heads/main")
    git.run("fast-import", stdin=(FILES / "commits.txt").read_text("utf-8"))
    git.run("read-tree", "HEAD")
