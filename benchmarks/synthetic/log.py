"""What the logs of all agents have in common."""

import json
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from synthetic.words import Words


@dataclass
class Call:
    kind: str  # read, shell, edit or write
    path: str = ""
    command: str = ""
    output: str = ""
    failed: bool = False
    before: list[str] = field(default_factory=list)  # the whole file
    at: int = 0
    lead: list[str] = field(default_factory=list)  # unchanged context above the edit
    old: list[str] = field(default_factory=list)
    new: list[str] = field(default_factory=list)

    def hunk(self) -> list[str]:
        marked = ((" ", self.lead), ("-", self.old), ("+", self.new))
        return [mark + line for mark, lines in marked for line in lines]


class Log:
    def __init__(self, words: Words, cwd: str, now: datetime) -> None:
        self.words, self.cwd, self.now = words, cwd, now
        self.id = words.uuid()
        self.records: list[dict] = []

    def tick(self) -> str:
        self.now += timedelta(milliseconds=self.words.rng.randrange(50, 1500))
        return self.now.isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def text(self) -> str:
        return "".join(json.dumps(r, ensure_ascii=False, separators=(",", ":")) + "\n" for r in self.records)
