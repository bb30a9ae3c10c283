"""A program under test, in a scratch home of its own."""

import json
import os
import shutil
import uuid
from pathlib import Path
from typing import NamedTuple

from comparison.process import Process
from comparison.timing import Sample, check

OURS, PEER = "backtrail", "deja-vu"
LOG_FOLDERS = [".claude", ".codex"]
# Without these, deja-vu may look for an embedding server or for a newer release.
OFFLINE = {"DEJA_EMBED": "off", "DEJA_OFFLINE": "1"}


class Ask(NamedTuple):
    args: list[str]
    expected: str  # a pattern that stdout must hold; never just words of the query, which an empty answer may echo
    payload: dict | None = None  # for a hook
    cwd: Path | None = None


class Tool:
    def __init__(self, program: str, home: Path, cwd: Path, logs: Path | None = None) -> None:
        self.program, self.home, self.cwd, self.logs = program, home, cwd, logs
        self.environment = {"HOME": str(home), "PATH": os.environ["PATH"], "LANG": "C.UTF-8", "TZ": "UTC", **OFFLINE}
        self.reset()

    def reset(self) -> None:
        """Leave nothing in the home but links to the logs."""
        shutil.rmtree(self.home, ignore_errors=True)
        self.home.mkdir(parents=True)
        for name in LOG_FOLDERS if self.logs else []:
            (self.home / name).symlink_to(self.logs / name)

    def stored_mb(self) -> float:
        sizes = (Path(folder, name).lstat().st_size for folder, _, names in os.walk(self.home) for name in names)
        return sum(sizes) / 1e6

    def start(self, *args: str, cwd: Path | None = None) -> Process:
        return Process([self.program, *args], self.environment, cwd or self.cwd)

    def run(self, ask: Ask) -> Sample:
        cwd, stdin = ask.cwd or self.cwd, ""
        if ask.payload:
            session = str(uuid.uuid4())  # a hook never repeats itself in one conversation
            log = self.home / f"{session}.jsonl"
            stdin = json.dumps({"session_id": session, "transcript_path": str(log), "cwd": str(cwd), **ask.payload})
        with self.start(*ask.args, cwd=cwd) as process:
            answer, _ = process.child.communicate(stdin)
        check(answer, ask.expected)
        return Sample(process.ended - process.started, process.peak_bytes)
