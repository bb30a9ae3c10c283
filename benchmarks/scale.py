"""Shows how time and memory grow with histories of awkward shapes, each at two sizes ten times apart.

python benchmarks/scale.py FOLDER [SHAPE ...] [--small]

FOLDER must not exist. Each history is made in it, measured and removed.
"""

import argparse
import itertools
import json
import random
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from large_database import Cost, find, run

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.home import Home

START = 1_772_000_000


class Writer:
    """Claude Code logs, a line at a time, so that this process stays small: its peak would count as its children's."""

    def __init__(self, home: Any) -> None:
        self.home, self.chance, self.serial = home, random.Random(1), itertools.count()
        self.words = ["".join(self.chance.choices("etaoinshrdlucm", k=self.chance.randint(3, 9))) for _ in range(5000)]
        self.pool = [" ".join(self.chance.choices(self.words, k=9)) for _ in range(10_000)]

    def prose(self, lines: int) -> str:
        return "\n".join(self.chance.choices(self.pool, k=lines))

    def record(self, kind: str, content: object) -> str:
        serial = next(self.serial)
        at = datetime.fromtimestamp(START + serial, UTC).isoformat()
        message = {"role": kind, "content": content, "id": f"msg_{serial}"}
        fields = {"type": kind, "uuid": f"u{serial}", "timestamp": at, "cwd": str(self.home.project)}
        return json.dumps(fields | {"message": message}) + "\n"

    def ask(self, text: str = "") -> str:
        return self.record("user", text or self.prose(2))

    def say(self, text: str = "") -> str:
        return self.record("assistant", [{"type": "text", "text": text or self.prose(4)}])

    def tool(self, name: str, arguments: object, output: str) -> str:
        call = f"toolu_{next(self.serial)}"
        used = self.record("assistant", [{"type": "tool_use", "id": call, "name": name, "input": arguments}])
        return used + self.record("user", [{"type": "tool_result", "tool_use_id": call, "content": output}])

    def edit(self) -> str:
        path = f"src/{self.chance.choice(self.words[:500])}.py"
        return self.tool("Edit", {"file_path": path, "old_string": self.prose(4), "new_string": self.prose(8)}, "Done")

    def work(self) -> str:
        """About 60 KB, most of it files that were read."""
        reads = [self.tool("Read", {"file_path": f"src/{word}.py"}, self.prose(280)) for word in self.words[:3]]
        return "".join([*reads, self.edit(), self.tool("Bash", {"command": "pytest -q"}, self.prose(30)), self.say()])

    def log(self, number: int, pieces: Iterator[str] | list[str]) -> Path:
        path: Path = self.home.write(f".claude/projects/p{number % 100}/s{number}.jsonl", "")
        with path.open("a") as file:
            file.writelines(pieces)
        return path


def small_logs(writer: Writer, count: int) -> Path:
    for number in range(count):
        path = writer.log(number, [writer.ask(), writer.edit(), writer.say()])
    return path


def _work(writer: Writer, megabytes: int, *, prompts: bool) -> Iterator[str]:
    written = 0
    while written < megabytes * 1_000_000:
        piece = (writer.ask() if prompts or not written else "") + writer.work()
        written += len(piece)
        yield piece


def one_session(writer: Writer, megabytes: int) -> Path:
    return writer.log(0, _work(writer, megabytes, prompts=True))


def one_turn(writer: Writer, megabytes: int) -> Path:
    return writer.log(0, _work(writer, megabytes, prompts=False))


def fork_chain(writer: Writer, megabytes: int) -> Path:
    """Each log copies the one before it and adds a turn."""
    turns: list[str] = []
    written = 0
    while written < megabytes * 1_000_000:
        turns.append(writer.ask() + writer.edit() + writer.say())
        path = writer.log(len(turns), turns)
        written += path.stat().st_size
    return path


SHAPES: dict[str, tuple[Callable[[Writer, int], Path], int]] = {
    "small-logs": (small_logs, 5000),
    "one-session": (one_session, 100),
    "one-turn": (one_turn, 100),
    "fork-chain": (fork_chain, 30),
}


def measure(home: Any, make: Callable[[Writer, int], Path], size: int) -> tuple[str, list[Cost]]:
    writer = Writer(home)
    live = make(writer, size)
    sizes = [path.stat().st_size for path in home.path.glob(".claude/projects/*/*")]
    with live.open("a") as file:
        file.write(writer.say("the first marker"))
    time.sleep(0.05)
    costs = [run(home, "index")[0], find(home, "the first marker")]
    with live.open("a") as file:
        file.write(writer.say("the appended marker"))
    costs.append(find(home, "the appended marker"))
    writer.log(10**6, [writer.ask("the new marker"), writer.say()])
    costs.append(find(home, "the new marker"))
    return f"{len(sizes):,} logs, {sum(sizes) / 1e6:,.0f} MB", costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join(SHAPES))
    parser.add_argument("--small", action="store_true", help="only the smaller size")
    options = parser.parse_args()
    options.folder.mkdir()
    print("| Shape | Size | First index | Nothing changed | After an append | After a new log | Peak memory |")
    print("|---" * 7 + "|")
    for shape in options.shapes or SHAPES:
        make, size = SHAPES[shape]
        for factor in (1,) if options.small else (1, 10):
            home = Home(options.folder.resolve() / shape)
            label, costs = measure(home, make, size * factor)
            cells = [*(f"{cost.cpu:.2f} s" for cost in costs), f"{max(cost.megabytes for cost in costs):.0f} MB"]
            print(f"| {shape} | {label} | {' | '.join(cells)} |", flush=True)
            shutil.rmtree(home.path)


if __name__ == "__main__":
    main()
