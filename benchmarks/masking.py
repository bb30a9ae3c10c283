"""Measures masking: recall on the rules' samples, then speed and masks on the files of each folder given.

python benchmarks/masking.py [--show] FOLDER...

JSON and JSONL files count as their decoded strings, and Python files as their source. `--show` prints each masked line
as it was, so that you can judge it: mind that real secrets are printed too.
"""

import argparse
import contextlib
import json
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from backtrail.masking.kinds import kinds_in
from backtrail.masking.mask import mask, mask_all
from support.secrets import samples, traces

TURN = 100  # strings a call


def strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, (list, dict)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


def texts_in(folder: Path) -> Iterator[str]:
    for path in sorted(folder.rglob("*")):
        if path.suffix not in (".py", ".json", ".jsonl") or "site-packages" in path.relative_to(folder).parts:
            continue
        text = path.read_text(errors="replace")
        if path.suffix == ".py":
            yield text
            continue
        for record in text.split("\n") if path.suffix == ".jsonl" else [text]:
            with contextlib.suppress(ValueError):
                yield from strings(json.loads(record))


def recall() -> None:
    drawn = [sample for seed in range(200) for sample in samples(seed)]
    missed = Counter(sample.kind for sample in drawn if traces(sample, mask(sample.text)))
    kinds = len({sample.kind for sample in drawn})
    print(f"{kinds} kinds, {len(drawn) - missed.total()} of {len(drawn)} samples masked; missed: {dict(missed)}")


def measure(folder: Path, *, show: bool) -> None:
    texts = list(texts_in(folder))
    seconds = []
    for _ in range(2):  # RE2 builds its automata as it first reads
        start = time.process_time()
        masked = [text for at in range(0, len(texts), TURN) for text in mask_all(texts[at : at + TURN])]
        seconds.append(time.process_time() - start)
    changed = {
        old: new
        for before, after in zip(texts, masked, strict=True)
        for old, new in zip(before.split("\n"), after.split("\n"), strict=True)
        if kinds_in(new) != kinds_in(old)
    }
    megabytes = sum(len(text.encode(errors="replace")) for text in texts) / 1e6
    lines = sum(text.count("\n") + 1 for text in texts)
    print(f"{folder}: {megabytes:.1f} MB, {lines} lines, {seconds[0]:.3f} s of CPU, then {seconds[1]:.3f} s")
    print(f"  {len(changed)} distinct lines masked: {dict(Counter(k for n in changed.values() for k in kinds_in(n)))}")
    for old, new in changed.items() if show else ():
        at = next(at for at, pair in enumerate(zip(old + "\n", new, strict=False)) if pair[0] != pair[1])
        print(f"  {kinds_in(new)[0]:18} {old[max(0, at - 50) : at].lstrip()}▸{old[at : at + 50]}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--show", action="store_true")
    arguments = parser.parse_args()
    recall()
    for given in arguments.folders:
        measure(given, show=arguments.show)
