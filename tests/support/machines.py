"""Several homes in one test, each used as if it were on a machine of its own."""

import contextlib
import hashlib
import json
import os
from unittest import mock

import zstandard

from support.home import Home

AT = 1_772_355_600_000


class Elsewhere(Home):
    def __init__(self, folder, name):
        super().__init__(folder / name)
        self.name = name

    def environment(self, path):
        return super().environment(path) | {"BACKTRAIL_MACHINE": self.name}

    def run(self, *args, stdin=""):
        with mock.patch.dict(os.environ, self.environment(os.environ["PATH"])), contextlib.chdir(self.project):
            return super().run(*args, stdin=stdin)


def lines_of(path):
    return [json.loads(line) for line in zstandard.decompress(path.read_bytes()).splitlines()]


def text_of(folder):
    return json.dumps([lines_of(path) for path in folder.iterdir()])


def write_export(folder, lines, *, machine="stranger", written=1_800_000_000_000):
    """A file made by following docs/sync.md."""
    header = {"machine": machine, "written": written, "digests": list(range(len(lines)))}
    return write_sealed(
        folder, zstandard.compress("".join(json.dumps(each) + "\n" for each in [header, *lines]).encode())
    )


def write_sealed(folder, data, version=1):
    folder.mkdir(exist_ok=True)
    path = folder / f"1800000000000-stranger-{hashlib.sha256(data).hexdigest()[:32]}.v{version}.jsonl.zst"
    path.write_bytes(data)
    return path


def carry(source, folder, target, *options):
    source.ask("sync", "export", folder, *options)
    return target.ask("sync", "import", folder)


def found(home, phrase):
    return sorted((hit["session"], hit["turn"], hit["machine"]) for hit in home.ask("find", phrase)["hits"])


def recalled(home, session, number):
    turn = home.ask("recall", session, number)
    return {key: turn[key] for key in ("session", "turn", "title", "at", "question", "answer", "tools")}


def session_line(name="theirs", **fields):
    blank = dict.fromkeys(["title", "cwd", "started", "forked_from", "parent"])
    return {"type": "session", "name": name, "agent": "claude", "kind": "chat", "visits": [], **blank, **fields}


def turn_line(question, number=0, steps=(), at=AT, **fields):
    body = [question, steps, at, "", "", "", None]
    line = {"type": "turn", "number": number, "marks": [number + 1], "at": at, "clock": at or 0, "weight": 1}
    return line | {"body": body} | fields
