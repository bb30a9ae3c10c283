"""What a shell command did to files."""

from typing import NamedTuple

from backtrail.model import Outcome, Touch


class Effects(NamedTuple):
    touches: tuple[Touch, ...] = ()
    only_prints: bool = False  # its output is the content of files
    runs_backtrail: bool = False


def effects(command: str, outcome: Outcome, output: str) -> Effects:  # noqa: ARG001
    return Effects(runs_backtrail="backtrail" in command.split())
