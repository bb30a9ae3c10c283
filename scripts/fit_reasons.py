"""Fit the weights by which reasons and requests are ranked. It needs numpy and scipy.

    fit_reasons.py collect LABELS EXAMPLES    in the labelled project's checkout, with its logs in the home folder
    fit_reasons.py fit EXAMPLES... [--write]

docs/reasons.md describes the labels and the method. An EXAMPLES file quotes the logs, so keep it out of the repository.
"""

import argparse
import json
import pickle
import sys
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from backtrail.api import History, named_lines
from backtrail.query.commits.commit_of_edit import message_of
from backtrail.query.filters import EVERYTHING
from backtrail.query.lines.authors import trace_lines
from backtrail.query.lines.line_changes import changes_of, main_parts, parts_of, subject_for
from backtrail.query.reasons import weights as table
from backtrail.query.reasons.candidates import Candidates, Features, candidates
from backtrail.query.reasons.chooser import best_passages, score
from backtrail.query.reasons.exchanges import Exchange, exchanges_of
from backtrail.query.reasons.explain import THOROUGH, request_text
from backtrail.query.reasons.request_parts import best_requests, quoted_parts
from backtrail.query.reasons.request_ranking import Request, requests
from backtrail.query.reasons.sources import Source, Subject, sources_of
from backtrail.query.turns import Turns

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "benchmarks"))
from reasons import holds, scored_labels

FOLDS = 10
PENALTY = 1.0  # on the squares of the weights
# Labels also accept a passage that only says what was done. A reader wants one that gives a cause and stands alone.
BOOSTS = {"cause": 0.5, "purpose": 0.3, "thin": -0.7, "refers back": -0.5}

Weights = dict[str, float]


class Example(NamedTuple):
    labels: str  # the name of their file
    project: str
    label: dict[str, Any]
    subject: Subject
    sources: list[Source]
    talk: list[Exchange]


class Choice(NamedTuple):
    """What there was to choose from for one line."""

    features: list[Features]
    right: list[bool]


def collect(labels: Path, examples: Path) -> None:
    found = []
    with History() as history:
        history.refresh()
        turns = Turns(history.db)
        for label in scored_labels(labels):
            named = named_lines(history.db, history.machine, label["file"], (label["line"], label["line"]))
            trace = trace_lines(turns, history.machine, named.target, named.lines, [label["line"]], follow=True)
            for part in main_parts([(trace, part) for part in parts_of(turns, trace, EVERYTHING)[0]])[:1]:
                [change] = changes_of(turns, named.target.project, [(trace, part)], named.target.name)
                subject = subject_for(turns, part, message_of(named.target.project, change.hit.commit))
                sources = sources_of(turns, subject, THOROUGH.turns_back)
                talk = exchanges_of(turns, subject, sources)
                found.append((labels.stem, Path.cwd().name, label, subject, sources, talk))
    examples.write_bytes(pickle.dumps(found))
    print(f"{len(found)} of {len(scored_labels(labels))} lines have a recorded author")


def fitted(choices: Sequence[Choice]) -> Weights:
    """A softmax over each line's candidates. Half the loss wants a right one first, and half wants them all high."""
    import numpy as np
    from scipy.optimize import minimize

    choices = [each for each in choices if any(each.right)]
    names = sorted({name for each in choices for features in each.features for name in features})
    rows = np.array(
        [[features.get(name, 0) for name in names] for each in choices for features in each.features], float
    )
    right = np.concatenate([each.right for each in choices])
    sizes = [len(each.right) for each in choices]
    starts, line = np.cumsum([0, *sizes[:-1]]), np.repeat(range(len(sizes)), sizes)
    scale = np.where(np.isin(rows, (0, 1)).all(0), 1, np.clip(2.5 * rows.std(0), 1e-3, 1))
    rows, even = rows / scale, right / np.add.reduceat(right * 1.0, starts)[line]

    def loss(weights: Any) -> tuple[float, Any]:
        scores = rows @ weights
        odds = np.exp(scores - np.maximum.reduceat(scores, starts)[line])
        chance = odds / np.add.reduceat(odds, starts)[line]
        any_right = np.add.reduceat(chance * right, starts)
        value = -(np.log(any_right).sum() + even @ np.log(chance + 1e-300)) / 2 + PENALTY * weights @ weights
        return value, rows.T @ (chance - (chance * right / any_right[line] + even) / 2) + 2 * PENALTY * weights

    best = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x / scale
    return {name: round(float(weight) + BOOSTS.get(name, 0), 2) for name, weight in zip(names, best, strict=True)}


def held_out(choices: list[Choice], folds: Sequence[object]) -> list[Weights]:
    """For each line, the weights that were fitted without its fold."""
    pairs = list(zip(choices, folds, strict=True))
    without = {fold: fitted([each for each, own in pairs if own != fold]) for fold in set(folds)}
    return [without[fold] for fold in folds]


def fit(examples: list[Example], fold_of: Callable[[Example], object]) -> tuple[Weights, Weights]:
    """Print the held-out figures, and return the weights that fit all the examples."""
    folds = list(map(fold_of, examples))
    found = [candidates(each.subject, each.sources, THOROUGH.characters) for each in examples]
    snippets = [[reason["snippet"] for reason in each.label.get("reasons", [])] for each in examples]
    reasons = [
        Choice([each.features for each in own.passages], [holds(each.text, wanted) for each in own.passages])
        for own, wanted in zip(found, snippets, strict=True)
    ]
    prompts, asked, results = [], [], []
    for example, own, wanted, weights in zip(examples, found, snippets, held_out(reasons, folds), strict=True):
        scores = [score(each.features, weights) for each in own.passages]
        best = [holds(each.text, wanted) for each in best_passages(list(zip(scores, own.passages, strict=True)))]
        results.append({"first": any(best[:1]), "top three": any(best)} if wanted else {})
        prompts.append(requests(example.talk, own, scores, example.subject.path))
        right = [is_right([each], own, example) for each in prompts[-1]]
        asked.append(Choice([each.features for each in prompts[-1]], right))
    for example, own, result, each, weights in zip(
        examples, found, results, prompts, held_out(asked, folds), strict=True
    ):
        chosen = best_requests([(score(prompt.features, weights), prompt) for prompt in each], THOROUGH.prompts)
        result |= {"request": is_right(chosen, own, example), "with one prompt": is_right(chosen[:1], own, example)}
    for name in dict.fromkeys(each.labels for each in examples):
        rows = [result for each, result in zip(examples, results, strict=True) if each.labels == name]
        print(f"  {name}, {len(rows)} lines:", ", ".join(f"{key} {sum(row[key] for row in rows)}" for key in rows[0]))
    return fitted(reasons), fitted(asked)


def is_right(chosen: list[Request], found: Candidates, example: Example) -> bool:
    text = request_text((role, source.text) for role, source in quoted_parts(chosen, found))
    return holds(text, example.label["request"])


def write(reasons: Weights, asked: Weights) -> None:
    text = '"""What each feature adds to a score. scripts/fit_reasons.py writes this file."""\n'
    for name, weights in (("REASON_WEIGHTS", reasons), ("REQUEST_WEIGHTS", asked)):
        text += f"\n{name} = {json.dumps(weights, indent=4)[:-2]},\n}}\n"
    Path(table.__file__).write_text(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("task", choices=["collect", "fit"])
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the weights in the source")
    args = parser.parse_args()
    if args.task == "collect":
        collect(*args.files)
        return
    examples = [Example(*row) for file in args.files for row in pickle.loads(file.read_bytes())]  # noqa: S301
    if len(args.files) > 1:
        print("Lines right, with each project left out of the fit:")
        fit(examples, lambda each: each.project)
    print("Lines right, with each session left out of the fit:")
    weights = fit(examples, lambda each: zlib.crc32(each.label["session"].encode()) % FOLDS)
    if args.write:
        write(*weights)


if __name__ == "__main__":
    main()
