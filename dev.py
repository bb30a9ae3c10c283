#!/usr/bin/env python3
"""Run backtrail, its tests or its checks from a clone. Needs only Python: it sets up `.venv` when it has to.

python3 dev.py test [PYTEST ARGUMENTS]
python3 dev.py lint
python3 dev.py BACKTRAIL ARGUMENTS
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PROGRAMS = ROOT / ".venv" / ("Scripts" if os.name == "nt" else "bin")
LINTERS = [["ruff", "check", "."], ["ruff", "format", "--check", "."], ["mypy", "--strict", "src"], ["lint-imports"]]


def install(extra: str) -> None:
    receipt = ROOT / ".venv" / f"installed-{extra}"
    wanted = (ROOT / "pyproject.toml").read_bytes() + (ROOT / "constraints.txt").read_bytes()
    if receipt.exists() and receipt.read_bytes() == wanted:
        return
    print("Setting up .venv ...", file=sys.stderr)
    if not any(PROGRAMS.glob("pip*")):
        venv.create(ROOT / ".venv", with_pip=True)
    pip = [PROGRAMS / "python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "-c", "constraints.txt", "-e", f".[{extra}]" if extra else "."], cwd=ROOT, check=True)
    receipt.write_bytes(wanted)


def main(arguments: list[str]) -> int:
    task = arguments[0] if arguments[:1] in (["test"], ["lint"]) else ""
    install(task)
    if task == "test":
        return subprocess.call([PROGRAMS / "pytest", "-q", "-n", "auto", *arguments[1:]], cwd=ROOT)
    if task == "lint":
        return max(subprocess.call([PROGRAMS / linter, *rest], cwd=ROOT) for linter, *rest in LINTERS)
    return subprocess.call([PROGRAMS / "backtrail", *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
