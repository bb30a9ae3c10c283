"""Score the installed command on stores that others wrote, where those are at hand beside the clone."""

import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"


# Labels that their own log contradicts.
DISPUTED = (
    # Two edits follow "could we have a linting rule?", which was typed mid-turn; the labels name the prompt before it.
    "'asked': 'Does CLAUDE.md contains fitting instructions to prevent this', 'subagent': False}",
    # The log holds what the person typed, `/init`; the label has the text that it was expanded to.
    "'asked': 'You are an AI agent that brings the power of Gemini directly', 'subagent': False}",
)


def main() -> int:
    checker = SHARED / "tools" / "check_truth.py"
    if not checker.exists() or subprocess.call(["unshare", "--mount", "--net", "true"]):
        print("Skipped the outside samples: they are not at hand, or cannot be sandboxed here.")
        return 0
    samples = sorted(home.parent for home in SHARED.glob("samples/**/home"))
    call = [sys.executable, checker, "--verbose", "--command", ROOT / ".venv/bin/backtrail"]
    with tempfile.TemporaryDirectory() as generated:
        subprocess.run([sys.executable, ROOT / "benchmarks/make_history.py", generated, "--mb", "30"], check=True)
        report = subprocess.run([*call, *samples, generated], stdout=subprocess.PIPE, text=True, check=False).stdout
    print(report)
    wrong = [line for line in report.splitlines() if line.startswith(" ") and not line.endswith(DISPUTED)]
    return int(bool(wrong) or not report.endswith("facts right\n"))


if __name__ == "__main__":
    sys.exit(main())
