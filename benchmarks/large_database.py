"""Measures indexing a large opencode database, and refreshing after one small change to it.

python benchmarks/large_database.py FOLDER [--mb 1000]

FOLDER must not exist. It becomes a scratch home, and is left for you to remove.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, NamedTuple

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.home import Home
from support.message_store import PLACE, MessageStore, text, tool

TURNS, STEPS, ROUNDS = 10, 5, 5  # in a session, in a turn, and of each measurement


class Cost(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float


def fill(store: Any, megabytes: int) -> int:
    """Most bytes are the contents of files that were read, as in a real store. Returns the number of sessions."""
    chance = random.Random(1)
    vocabulary = ["".join(chance.choices("etaoinshrdlucm", k=chance.randint(3, 9))) for _ in range(20_000)]
    pool = [" ".join(chance.choices(vocabulary, k=9)) for _ in range(50_000)]

    def lines(count: int) -> str:
        return "\n".join(chance.choices(pool, k=count))

    def work(step: int) -> Any:
        path = f"src/{chance.choice(vocabulary[:500])}.py"
        if step == STEPS - 1:
            return tool("bash", {"command": f"pytest {path}"}, output=lines(30), metadata={"exit": 0})
        if step == STEPS - 2:
            return tool("edit", {"filePath": path, "oldString": lines(4), "newString": lines(8)}, output="Done")
        return tool("read", {"filePath": path}, output=lines(250), metadata={"preview": lines(20)})

    sessions = 0
    while store.path.stat().st_size < megabytes * 1_000_000:
        name, sessions = f"ses_{sessions}", sessions + 1
        store.db.execute("BEGIN")
        store.session(name)
        for _ in range(TURNS):
            store.say(name, "user", text(lines(2)))
            for step in range(STEPS):
                store.say(
                    name, "assistant", {"type": "step-start"}, text(lines(2)), work(step), {"type": "step-finish"}
                )
        store.db.execute("COMMIT")
    return sessions


def run(home: Any, *args: str) -> tuple[Cost, str]:
    started = time.perf_counter()
    environment = home.environment(os.environ["PATH"])
    with subprocess.Popen(["backtrail", *args], env=environment, stdout=subprocess.PIPE, text=True) as child:
        printed = child.stdout.read() if child.stdout else ""
        usage = os.wait4(child.pid, 0)[2]
    unit = 1e6 if sys.platform == "darwin" else 1e3
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / unit), printed


def find(home: Any, phrase: str) -> Cost:
    time.sleep(0.05)  # a file that changed within the last clock tick is always looked at again
    cost, printed = run(home, "find", "--json", phrase)
    if json.loads(printed)["turns"] != 1:
        sys.exit(f"{phrase!r} was not found exactly once")
    return cost


def report(label: str, costs: list[Cost]) -> None:
    seconds, cpu, megabytes = map(statistics.median, zip(*costs, strict=True))
    print(f"{label:<28}{seconds:8.3f} s {cpu:8.3f} s of CPU {megabytes:6.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--mb", type=int, default=1000)
    options = parser.parse_args()
    home = Home(options.folder.resolve())
    store = MessageStore(home.path / PLACE)
    sessions = fill(store, options.mb)
    print(f"{store.path.stat().st_size / 1e6:.0f} MB, {sessions} sessions, {sessions * TURNS} turns")
    report("First index", [run(home, "index")[0]])
    added, changed, unchanged = [], [], []
    for number in range(ROUNDS):
        [part] = store.say(f"ses_{number}", "assistant", text(f"added message {number}"))
        added.append(find(home, f"added message {number}"))
        store.change(part, text(f"changed part {number}"))
        changed.append(find(home, f"changed part {number}"))
        unchanged.append(find(home, f"changed part {number}"))
    report("find, after a new message", added)
    report("find, after a changed part", changed)
    report("find, nothing changed", unchanged)


if __name__ == "__main__":
    main()
