"""Score what `why PATH:LINE` quotes, against lines whose reasons and requests are labelled.

    reasons.py LABELS [--in CHECKOUT] [--command backtrail] [--misses]

Run it in a home folder that holds the project's logs. docs/reasons.md describes the labels.
"""

import argparse
import json
import subprocess
from pathlib import Path
from typing import Any

LONGEST_QUOTE = 300
SCREEN = 24  # lines


def scored_labels(path: Path) -> list[dict[str, Any]]:
    """Lines with no reason on record, and lines that their turn only moved, are not scored."""
    labels = json.loads(path.read_bytes())
    return [label for label in labels if label.get("reasons") != [] and not label["carried_over"]]


def holds(text: str, snippets: list[str]) -> bool:
    return any(_compared(snippet) in _compared(text) for snippet in snippets)


def _compared(text: str) -> str:
    return " ".join(text.lower().translate({ord("*"): None, ord("`"): None, ord("’"): "'"}).split())


def judge(label: dict[str, Any], command: str, checkout: Path) -> dict[str, bool]:
    call = [command, "why", f"{label['file']}:{label['line']}"]
    screen = subprocess.check_output(call, cwd=checkout, text=True).splitlines()[:SCREEN]
    answer = json.loads(subprocess.check_output([*call, "--json"], cwd=checkout))
    asked = {"request": bool(answer["request"]) and holds(answer["request"]["text"], label["request"])}
    if not (snippets := [reason["snippet"] for reason in label.get("reasons", [])]):
        return asked
    right = [len(each["text"]) <= LONGEST_QUOTE and holds(each["text"], snippets) for each in answer["reasons"]]
    return {
        "first": any(right[:1]),
        "top three": any(right[:3]),
        "first screen": holds(" ".join(screen), snippets),
    } | asked


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("labels", type=Path)
    parser.add_argument("--in", dest="checkout", type=Path, default=Path())
    parser.add_argument("--command", default="backtrail")
    parser.add_argument("--misses", action="store_true", help="name each line whose first quote is wrong")
    args = parser.parse_args()
    labels = scored_labels(args.labels)
    results = [judge(label, args.command, args.checkout) for label in labels]
    for label, result in zip(labels, results, strict=True):
        if args.misses and not next(iter(result.values())):
            print(f"{label['file']}:{label['line']}")
    shares = (f"{key} {sum(each[key] for each in results) / len(results):.0%}" for key in results[0])
    print(f"{len(results)} lines: {', '.join(shares)}")


if __name__ == "__main__":
    main()
