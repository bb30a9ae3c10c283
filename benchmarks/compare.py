"""Time backtrail, and deja-vu beside it, on generated histories. Needs Linux or macOS, and git.

Run it with the Python that backtrail is installed in. Each tool gets a scratch home and a cleared environment.
Markdown goes to stdout and to WORK/results.md, JSON to WORK/results.json.
Exits 1 if backtrail fails a case.
"""

import argparse
import json
import os
import platform
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from comparison.facts import Facts, HistoryError
from comparison.report import markdown, summarise
from comparison.run import Run
from comparison.tool import OURS, PEER


def generate(folder: Path, mb: float, seed: int) -> Path:
    """A history whose logs name the place where it really is, with each project committed to git."""
    history = folder / "history"
    if not (folder / "generated").exists():
        shutil.rmtree(history, ignore_errors=True)
        options = ["--mb", str(mb), "--seed", str(seed), "--home", history / "home"]
        generator = Path(__file__).with_name("make_history.py")
        subprocess.run([sys.executable, generator, history, *options], check=True, stdout=sys.stderr)
        environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
        git = ["git", "-c", "user.name=dev", "-c", "user.email=dev@example.com"]
        for project in (history / "home/work").iterdir():
            for step in (["init", "-q", "-b", "main"], ["add", "."], ["commit", "-qm", "Add the project"]):
                subprocess.run([*git, *step], cwd=project, env=environment, check=True)
        (folder / "generated").touch()
    return history


def generated(work: Path, mb: float, seed: int, spare_seeds: int = 3) -> tuple[Path, Facts]:
    """A small history can be a few long sessions that lack some case, and then the next seed is taken."""
    folder = work / f"{mb:g}mb-seed{seed}"
    try:
        return folder, Facts(generate(folder, mb, seed))
    except HistoryError:
        if not spare_seeds:
            raise
    print(f"Seed {seed} lacks a case at {mb:g} MB; taking seed {seed + 1}.", file=sys.stderr)
    return generated(work, mb, seed + 1, spare_seeds - 1)


def program(path: str) -> str:
    if not (found := shutil.which(path)):
        raise argparse.ArgumentTypeError(f"{path} is not a program")
    return os.path.abspath(found)


def arguments() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    option = parser.add_argument
    option("--work", type=Path, required=True, help="where histories, indexes and results are kept")
    option("--deja", type=program, help="a deja-vu binary; without one, backtrail is timed alone")
    option("--backtrail", type=program, default=str(Path(sys.executable).with_name("backtrail")))
    option("--mb", type=float, nargs="+", default=[10, 500], help="sizes of history (default: 10 500)")
    option("--seed", type=int, default=1)
    option("--history", type=Path, help="use this output of make_history.py; one log is grown, then put back")
    option("--only", default="", metavar="PATTERN", help="a regular expression for the names of the cases to time")
    option("--repeats", type=int, default=11, help="runs of a case, fewer if it is slow (default: %(default)s)")
    option("--reuse-peer-index", action="store_true", help="skip deja-vu's first index if an earlier run saved it")
    return parser


def main() -> int:
    parser = arguments()
    args = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a grown log is still put back
    work = args.work.resolve()
    programs = {OURS: args.backtrail} | ({PEER: args.deja} if args.deja else {})
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}"
    report = {"machine": machine, "seed": None if args.history else args.seed, "histories": []}
    for mb in [None] if args.history else args.mb:
        try:
            given = args.history and (work / f"given-{args.history.resolve().name}", Facts(args.history.resolve()))
            folder, facts = given or generated(work, mb, args.seed)
        except (HistoryError, FileNotFoundError) as error:
            parser.error(str(error))
        run = Run(facts, programs, folder, args.only, args.repeats)
        run.everything(reuse_peer_index=args.reuse_peer_index)
        report["histories"].append(summarise(run))
        (work / "results.json").write_text(json.dumps(report, indent=1))
        (work / "results.md").write_text("\n".join(markdown(report)) + "\n", "utf-8")
    print(*markdown(report), sep="\n")
    rows = [row for history in report["histories"] for row in history["cases"].values()]
    return int(any(row.get(OURS, {}).get("error") for row in rows))


if __name__ == "__main__":
    sys.exit(main())
