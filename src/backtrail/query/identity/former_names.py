"""The names that a file or folder has had, and when. The quickest commands import this."""

import os

from backtrail.git.cache import renames_of
from backtrail.machine import HOUR, NEVER
from backtrail.paths import is_temporary, is_under, name_of
from backtrail.query.identity.checkouts import Project

ALWAYS = -1  # earlier than any time
MOST_NAMES = 50


class Move:
    """A rename as it bears on one path: that of a folder is one of each file in it."""

    def __init__(self, source: str, target: str, at: int, turn: int = 0, logged: str = "") -> None:
        self.source, self.target, self.at = source, target, at
        self.turn, self.logged = turn, logged  # its turn and its target there; none if only git saw it
        self.refilled = False  # the same turn put something else at the old name


class Name:
    def __init__(self, path: str, leaving: Move | None = None) -> None:
        self.path, self.leaving = path, leaving
        self.start, self.end = ALWAYS, leaving.at if leaving and leaving.at else NEVER
        self.first_turn = 0  # began before `start`, and went on to use the name

    def sql(self) -> str:
        """A condition on the table `touch`."""
        if (self.start, self.end) == (ALWAYS, NEVER):
            return "1"
        at = "(SELECT coalesce(at, 0) FROM place AS timed WHERE timed.turn = touch.turn)"
        return f"(touch.turn = {self.first_turn} OR {at} BETWEEN {self.start + 1} AND {self.end})"


def names_of(project: Project, path: str) -> list[Name]:
    """The present name first, then those that it was renamed from."""
    names, seen = [Name(path)], set()
    for name in names:
        moves = [move for move in _moves(project, name.path) if move.at <= name.end]
        away = [move for move in moves if move.source == name.path and 0 < move.at < name.end]
        if last := next((move for move in reversed(away) if name.leaving or _stands(project, move)), None):
            name.start, name.first_turn = last.at, last.turn if last.refilled else 0
        if name.leaving and project.relative(name.path) is None and is_temporary(name.path) != is_temporary(path):
            name.start, name.first_turn = max(name.start, name.end - HOUR), name.leaving.turn
        for move in moves:
            key = (move.source, move.at)
            if move.target == name.path and move.at >= name.start and key not in seen and len(names) < MOST_NAMES:
                seen.add(key)
                names.append(Name(move.source, move))
    return names


def present_name(project: Project, path: str, at: int = 0) -> str:
    """Where the file is now that had this name at that time. With no time, one that has the name still is meant."""
    name = path
    for _ in range(MOST_NAMES if at or not os.path.lexists(path) else 0):
        away = (move for move in _moves(project, name) if move.source == name and move.at > at)
        if not (move := next((each for each in away if _stands(project, each)), None)):
            break
        name, at = move.target, move.at
    return name if os.path.lexists(name) else path


def _stands(project: Project, move: Move) -> bool:
    """Whether a rename holds in this checkout. It may have been undone, or made on another branch."""
    if not os.path.lexists(move.source):
        return True
    for _ in range(MOST_NAMES):
        if os.path.lexists(move.target):
            return True
        onward = [each for each in _moves(project, move.target) if each.source == move.target and each.at > move.at]
        if not onward:
            break
        move = onward[0]
    return False


def _moves_naming(project: Project, name: str) -> list[tuple[int, str, str, int, int, bool]]:
    sql = "SELECT rowid, source, target, at, turn, refilled FROM move WHERE source_name = ?1 OR target_name = ?1"
    return project.db.execute(sql, (name,)).fetchall()


def _moves(project: Project, path: str) -> list[Move]:
    """The renames to and from a local path, oldest first."""
    rows = {row for part in path.split("/") for row in project.once(_moves_naming, part)}
    moves = []
    for _, old, logged, at, turn, refilled in sorted(rows):
        source, target = project.local(old), project.local(logged)
        # `mv old new` does not show whether `new` was already a folder.
        inside = f"{target}/{name_of(source)}"
        if is_under(source, target) or os.path.lexists(inside):
            target = inside
        if source != target and (end := next((each for each in (target, source) if is_under(path, each)), None)):
            moves.append(move := Move(source + path[len(end) :], target + path[len(end) :], at, turn, logged))
            move.refilled = refilled
    if relative := project.relative(path):
        renames = renames_of(project.db, project.git, relative)
        renames.update(each for each in project.fresh_renames if relative in each)
        known = {(move.source, move.target) for move in moves}  # a log has the time of the rename, git of the commit
        from_git = (Move(f"{project.root}/{old}", f"{project.root}/{new}", at) for new, old, at in renames)
        moves += [move for move in from_git if (move.source, move.target) not in known]
    return sorted(moves, key=lambda move: (move.at, move.source))
