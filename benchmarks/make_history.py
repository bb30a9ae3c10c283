"""Write a seeded, synthetic agent history whose every fact is known.

OUT/home holds Claude Code and Codex logs and, under work/, the projects as the agents left them.
OUT/truth.json holds the facts. Words and code are drawn from the running Python's standard library,
so a seed repeats only on the same Python version.
"""

import argparse
import json
from pathlib import Path

from synthetic.world import World


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("--mb", type=float, default=500, help="size of the logs")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--home", default="/home/dev", help="what the logs call OUT/home (default: %(default)s)")
    args = parser.parse_args()
    if (args.out / "home").exists():
        parser.error(f"{args.out / 'home'} exists already")
    world = World(args.out, args.home, args.seed, files_per_project=max(10, int(args.mb**0.6)))
    while world.written < args.mb * 1e6:
        world.session()
    (args.out / "truth.json").write_text(json.dumps(world.finish(), ensure_ascii=False), "utf-8")
    print(f"{world.sessions} sessions, {world.turns} turns, {world.written / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
