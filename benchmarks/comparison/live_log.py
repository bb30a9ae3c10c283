"""A log that grows by a turn at a time, as it does while an agent works."""

import json
import os
import random
from datetime import datetime, timedelta
from typing import Self

from synthetic.claude import ClaudeLog
from synthetic.log import Call
from synthetic.words import Words

from comparison.facts import Facts


class LiveLog:
    """Leaving the `with` block gives the log its old bytes and time again."""

    def __init__(self, facts: Facts) -> None:
        self.path, self.edited, self.before = facts.session_log, facts.hot, facts.session_log.stat()
        self.last = json.loads(self.path.read_bytes().splitlines()[-1])
        self.words = Words(random.Random(0))
        self.now = datetime.fromisoformat(f"{facts.last_week}T00:00Z") + timedelta(days=14)
        self.turns = facts.truth["turns"]
        self.request = self.phrase = self.after_phrase = ""

    def grow(self) -> None:
        words = self.words
        self.turns += 1
        self.request = f"REQ-{self.turns:06}"
        self.phrase, self.after_phrase = f"on {words.name()} number", f"number {self.turns:06}"
        log = ClaudeLog(words, self.last["cwd"], self.now)
        log.id, log.records = self.last["sessionId"], [self.last]
        log.ask(f"{self.request} {words.prose(80)}")
        lines = self.edited.read_text().splitlines()
        log.call(Call("read", str(self.edited), before=lines))
        log.call(Call("edit", str(self.edited), before=lines, old=lines[:2], new=words.code(5)))
        log.call(Call("shell", command="pytest -q", output=words.output(400)))
        log.say(f"{words.prose(800)}\n\nSettled {self.phrase} {self.turns:06}.")
        del log.records[0]
        self.last, self.now = log.records[-1], log.now
        with self.path.open("ab") as file:
            file.write(log.text().encode())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        os.truncate(self.path, self.before.st_size)
        os.utime(self.path, ns=(self.before.st_atime_ns, self.before.st_mtime_ns))
