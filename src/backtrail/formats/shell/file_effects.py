"""What a shell command did to files. docs/shell.md says what is claimed and what is not."""

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from backtrail.formats.shell.error_messages import ErrorMessages
from backtrail.formats.shell.syntax import UNKNOWN, Command, Script, UnreadableError, is_literal, parse
from backtrail.model import Outcome, Touch
from backtrail.paths import name_of

# Queries import this package for its parser alone, so the rest is imported and compiled on use.
_TO_A_FILE = r">(?!&\d| ?/dev/null)|<"
_OUR_NAME = r"(?:^|[\s;&|(/])backtrail(?:\s|$)"
LONGEST_REMEMBERED = 300  # agents run the same short commands again and again


class Effects(NamedTuple):
    touches: tuple[Touch, ...] = ()  # paths are relative to where the command started
    only_prints: bool = False  # its output is the content of files
    runs_backtrail: bool = False
    folder: str = ""  # where it left the shell, relative to where it started; UNKNOWN if that cannot be told


def effects(command: str, outcome: Outcome, output: str | None, *, powershell: bool = False) -> Effects:
    """`output` is None where it is not known that the command was started."""
    errors = ErrorMessages(output or "")
    if powershell:
        return follow(command, outcome, errors, started=output is not None, powershell=True)
    output_tells = errors.still_running() or "rm '" in errors.output
    if outcome == "ok" and len(command) < LONGEST_REMEMBERED and not output_tells:
        usual, programs = _when_all_is_well(command)
        if not any(map(errors.lines, programs)):
            return usual
    return _effects(command, outcome, errors, started=output is not None)


@lru_cache(maxsize=2048)
def _when_all_is_well(command: str) -> tuple[Effects, list[str]]:
    """What a command does if it reports no error, and the programs whose errors would make a difference."""
    silence = ErrorMessages("")
    return _effects(command, "ok", silence, started=True), list(silence.found)


def _effects(command: str, outcome: Outcome, errors: ErrorMessages, *, started: bool) -> Effects:
    if (
        len(command) < 1000
        and _names().isdisjoint(re.findall(r"[a-z_]+", command))
        and not re.search(_TO_A_FILE, command)
    ):
        return Effects()
    return follow(command, outcome, errors, started=started, powershell=False)


def follow(command: str, outcome: Outcome, errors: ErrorMessages, *, started: bool, powershell: bool) -> Effects:
    """Without the shortcuts of `effects`, which passes over a command that only changes folder."""
    from backtrail.formats.shell.execution import Interpreter, Status

    read = _parser(powershell=powershell)
    status: Status = "ok"
    if outcome == "ok":
        status = "ran" if errors.still_running() else "ok"
    elif outcome == "failed" and started and not errors.never_started():
        status = "unseen" if errors.in_doubt() else "failed"
    walk = Interpreter(errors, status)
    try:
        walk.script(read(command), status)
    except (UnreadableError, RecursionError):
        return Effects(runs_backtrail=bool(re.search(_OUR_NAME, command)))
    touches = walk.touches
    # PowerShell goes on after an error, whatever its exit status. One that names no file could be about any.
    if doubted := powershell and errors.from_powershell():
        named = {touch for touch in touches if name_of(touch.source or touch.path) in errors.output}
        touches = [touch._replace(outcome="failed") if touch in named else touch for touch in touches] if named else []
    if status == "ok" != outcome:  # all that it would have done shares the call's fate
        touches = [touch._replace(outcome=outcome) if touch.outcome == "ok" else touch for touch in touches]
    folder = UNKNOWN if doubted else walk.place.folder
    return Effects(tuple(touches), walk.views and not walk.works, walk.runs_backtrail, folder)


@cache
def _names() -> set[str]:
    from backtrail.formats.shell.programs import PROGRAMS

    return {name.split()[-1] for name in PROGRAMS} | {
        "diff",
        "blame",
        "backtrail",
        "python",
        "node",
        "powershell",
        "pwsh",
    }


def _parser(*, powershell: bool) -> Callable[[str], Script]:
    if not powershell:
        return parse
    from backtrail.formats.shell.powershell import parse as parse_powershell

    return parse_powershell


def split_commands(command: str, *, powershell: bool = False) -> list[list[str]]:
    """The argv of each simple command, in order. A word that the shell would expand stays as it was typed."""
    try:
        return list(_simple_commands(_parser(powershell=powershell)(command)))
    except UnreadableError:
        return []


def _simple_commands(script: Script) -> Iterator[list[str]]:
    from backtrail.formats.shell import words

    for stage in (stage for chain in script for pipeline in chain for stage in pipeline.stages):
        if not isinstance(stage, Command):
            yield from _simple_commands(stage.script)
            continue
        for inner in stage.substitutions:
            yield from _simple_commands(inner)
        argv = [word if is_literal(word) else typed for word, typed in zip(stage.words, stage.written, strict=True)]
        first = next((at for at, word in enumerate(argv) if not words.ASSIGNMENT.match(word)), len(argv))
        if argv[first:]:
            yield argv[first:]
