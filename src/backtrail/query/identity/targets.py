"""From what a person typed to the file, folder, URL or paper that they mean. The quickest commands import this."""

import os
import sqlite3
from collections.abc import Callable

from backtrail.errors import BacktrailError
from backtrail.git.cache import renamed_into
from backtrail.machine import Machine
from backtrail.paths import folded, is_absolute, is_link, is_under, name_of, parent_of, resolve, upwards
from backtrail.query.identity.checkouts import Project, real_path
from backtrail.query.identity.former_names import ALWAYS, Name, names_of
from backtrail.query.identity.project import project_at
from backtrail.store.sql import IN_FOLDER, bound_list

MOST_CANDIDATES = 20
MOST_SIBLINGS = 300
MOST_BROUGHT = 300


class Target:
    def __init__(self, name: str, project: Project | None = None) -> None:
        self.name = name  # the absolute path or URL; as typed if several match
        self.project = project
        self.paths: dict[str, int] = {}  # each spelling of it in the logs, with its row in `artifact`
        self.is_folder = False
        self.candidates: list[str] = []  # if several match
        self.elsewhere = 0  # matches outside this repository, if there is none within it
        self._artifacts: dict[str, list[int]] = {}  # by the condition under which they are this file
        self._names: dict[str, list[Name]] = {}

    def add(self, paths: dict[str, int], name: Name) -> None:
        self.paths |= paths
        while_named = name.sql()
        for path, artifact in paths.items():
            condition = while_named
            if foreign := self.project and self.project.foreign_sessions_sql(path):
                condition += f" AND touch.turn NOT IN (SELECT turn FROM sighting WHERE session IN ({foreign}))"
            self._artifacts.setdefault(condition, []).append(artifact)
            self._names.setdefault(path, []).append(name)

    def sql(self) -> str:
        """A condition on the table `touch`."""
        every = _among(list(self.paths.values()))
        if list(self._artifacts) in ([], ["1"]):
            return every
        return f"({every} AND ({' OR '.join(f'+{_among(ids)} AND {when}' for when, ids in self._artifacts.items())}))"

    def bound_sql(self) -> tuple[str, list[int]]:
        """The same with parameters, for a statement that is run for each of thousands of files."""
        artifacts, values = bound_list(self.paths.values())
        return (f"touch.artifact IN {artifacts}", values) if list(self._artifacts) == ["1"] else (self.sql(), [])

    def holds(self, logged: str, at: int | None) -> bool:
        """Whether a logged path meant this file at that time, which within one turn `sql` cannot tell."""
        return any(at is None or name.start <= at <= name.end for name in self._names.get(logged, ()))


def locate(
    db: sqlite3.Connection, machine: Machine, typed: str, *, everywhere: bool = False, ask_git: bool = True
) -> Target:
    """Without `ask_git` no program is run, and what git said last time stands."""
    spelled = typed.strip().strip("\"'`").removeprefix("@").strip("\"'`").removesuffix(":")
    if not spelled:
        raise BacktrailError("the path is empty; name a file, a URL or arxiv:ID")
    if is_link(spelled.lower()):
        scheme, _, rest = spelled.partition(":")
        spelled = f"{scheme.lower()}:{rest}"
    path = resolve(machine.path(spelled) if spelled.startswith("~") else spelled, machine.cwd)
    if is_link(path):
        return _link_target(db, path)
    if not os.path.lexists(path) and (paper := _paper(db, spelled)):
        return paper
    # Linux keeps a name's accents as they were typed, while `path` has them composed.
    on_disk = path if path.isascii() or not os.path.lexists(machine.path(spelled)) else machine.path(spelled)
    project = project_at(
        db, machine, os.path.realpath(on_disk) if os.path.exists(on_disk) else on_disk, ask_git=ask_git
    )
    exact = target_in(project, path)
    if not exact.paths and project.machine and os.path.exists(on_disk):
        from backtrail.query.identity.git_scan import note_staged_renames

        exact = target_in(project, path) if note_staged_renames(project, project.machine) else exact
    anchored = is_absolute(spelled) or spelled.startswith(("./", "../", "~", "file:"))
    if anchored or exact.is_folder or (not everywhere and (exact.paths or os.path.lexists(on_disk))):
        return exact
    ending = "/" + resolve(spelled)
    namesakes = db.execute("SELECT path FROM artifact WHERE name = ? ORDER BY path", (name_of(path),))
    logged = [each for (each,) in namesakes if f"/{each.removeprefix('attachment:')}".endswith(ending)]
    files = (project.local(real_path(each)) for each in logged + [path] * bool(exact.paths))
    matches = list({folded(file): file for file in files}.values())
    if not everywhere:
        folder = project.root or real_path(machine.cwd)
        here = [file for file in matches if is_under(file, folder) or not is_absolute(file)]
        exact.elsewhere = len(matches)
        matches = here if here or project.root else matches
    if len(matches) == 1:
        inside = project.relative(matches[0]) is not None
        return target_in(project if inside else project_at(db, machine, matches[0], ask_git=ask_git), matches[0])
    if matches:
        exact = Target(spelled)
        exact.candidates = matches
    return exact


def _link_target(db: sqlite3.Connection, link: str) -> Target:
    """The archive may hold the host in any case."""
    sql = "SELECT path, id FROM artifact WHERE path > ?1 || ':' AND path < ?1 || ';' AND path = ?2 COLLATE NOCASE"
    rows = db.execute(sql, (link.partition(":")[0], link))
    target = Target(link)
    target.add({logged: row for logged, row in rows if resolve(logged) == link}, Name(link))
    return target


def _paper(db: sqlite3.Connection, spelled: str) -> Target | None:
    """The paper with this bare id, such as `1706.03762v5`, if the logs know it."""
    number, _, version = spelled.rpartition("v")
    number = number if version.isdecimal() else spelled
    paper = _link_target(db, f"arxiv:{number}") if number[-4:].isdecimal() else None
    return paper if paper and paper.paths else None


def target_in(project: Project, path: str) -> Target:
    """The file or folder at an absolute path, under all of its names."""
    target, local = Target(path, project), project.local(_real_path(project, path))
    names = names_of(project, local)
    spelled = [_spellings(project, name.path) for name in names]
    links = {path, *project.once(_links_in, parent_of(local)).get(local, ())} - {local}
    spelled[0] |= {logged: row for link in links for logged, row in _spellings(project, link).items()}
    if not os.path.isfile(local) and (under := [_under(project, name.path) for name in names]) and any(under):
        target.is_folder, spelled = True, [own | more for own, more in zip(spelled, under, strict=True)]
    for name, paths in zip(names, spelled, strict=True):
        target.add(paths, name)
        if paths and name.leaving and name.leaving.turn and name.leaving.logged not in target.paths:
            _add_folder_move(project, target, name)
    if target.paths and not (target.is_folder or os.path.lexists(local)):
        _add_folder_removal(project, target, local)
    for name in () if os.path.isfile(local) else _brought_in(project, local):
        if paths := {
            logged: row for logged, row in _spellings(project, name.path).items() if logged not in target.paths
        }:
            target.is_folder = True
            target.add(paths, name)
    # Nothing has taken the name since it was given up, so the file that had it is meant.
    used = f"SELECT 1 FROM touch WHERE {target.sql()}"
    if names[0].start != ALWAYS and not os.path.lexists(local) and not project.db.execute(used).fetchone():
        target.add(spelled[0], Name(local))
    return target


def _real_path(project: Project, path: str) -> str:
    """Links are followed once for a folder, and not for each of its files. Windows also corrects a name's case."""
    if os.name == "nt" or not parent_of(path) or os.path.islink(path):
        return real_path(path)
    return f"{project.once(_real_folder, parent_of(path)).rstrip('/')}/{name_of(path)}"


def _real_folder(_: Project, folder: str) -> str:
    return real_path(folder)


def _brought_in(project: Project, folder: str) -> list[Name]:
    """The earlier names of files that git saw come into a folder. It records no renames of folders."""
    if not (relative := project.relative(folder)):
        return []
    files = renamed_into(project.db, project.git, relative)
    files.update(file for file, _, _ in project.fresh_renames if is_under(file, relative))
    return [name for file in sorted(files)[:MOST_BROUGHT] for name in names_of(project, f"{project.root}/{file}")[1:]]


def _add_folder_move(project: Project, target: Target, name: Name) -> None:
    """The turn that renamed a folder is in the history of each file that the logs show was in it."""
    if move := name.leaving:
        during = Name(move.target, move)
        during.start, during.first_turn = move.at, move.turn
        target.add(dict(project.db.execute("SELECT path, id FROM artifact WHERE path = ?", (move.logged,))), during)


def _add_folder_removal(project: Project, target: Target, local: str) -> None:
    """A file that is gone went with the first removal of a folder above it since it was last there."""
    folders = {path: row for each in upwards(parent_of(local)) for path, row in _spellings(project, each).items()}
    sql = "SELECT turn, at FROM touch JOIN place USING (turn) WHERE at AND {} ORDER BY at"
    seen = project.db.execute(sql.format(f"(changed OR read) AND {target.sql()}")).fetchall() if folders else []
    if not seen:
        return
    from backtrail.store import bodies

    turn, last = seen[-1]
    own = [touch for touch in bodies.load(project.db, turn).changes() if {touch.path, touch.source} & {*target.paths}]
    if own and (own[-1].op == "delete" or (own[-1].op == "rename" and own[-1].path not in target.paths)):
        return
    removing = f"changed AND at >= {last} AND {_among(list(folders.values()))} AND turn NOT IN (SELECT turn FROM move)"
    if times := [at for _, at in project.db.execute(sql.format(removing))]:
        during = Name(local)
        during.start, during.end = times[0] - 1, next((at - 1 for at in times if at > times[0]), during.end)
        target.add(folders, during)


def _spellings(project: Project, local: str) -> dict[str, int]:
    # A file that is gone is known by its folder.
    anchor = str if os.path.exists(local) else parent_of
    namesakes = project.once(_namesakes, name_of(local.removeprefix("attachment:")), anchor)
    found = namesakes.get(folded(local), {})
    # Following links is slow, and most namesakes are plainly other files.
    maybe = namesakes.get(_inode(anchor(local)), {})
    linked = {path: row for path, row in maybe.items() if path in found or project.local(real_path(path)) == local}
    return dict(sorted((found | linked).items()))


def _namesakes(project: Project, name: str, anchor: Callable[[str], str]) -> dict[object, dict[str, int]]:
    """The logged paths with this name, under their local spelling and under their anchor's inode."""
    found: dict[object, dict[str, int]] = {}
    for logged, row in project.db.execute("SELECT path, id FROM artifact WHERE name = ?", (name,)):
        for key in filter(None, (folded(project.local(logged)), _inode(anchor(logged)))):
            found.setdefault(key, {})[logged] = row
    return found


def _inode(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino


def _links_in(_: Project, folder: str) -> dict[str, list[str]]:
    """Links by the file that they are other names for, as one agent's instructions often are for another's."""
    try:
        with os.scandir(folder) as entries:
            links = [entry.path for entry, _ in zip(entries, range(MOST_SIBLINGS), strict=False) if entry.is_symlink()]
    except (OSError, ValueError):
        return {}
    found: dict[str, list[str]] = {}
    for link in links:
        found.setdefault(real_path(link), []).append(resolve(link))
    return found


def _under(project: Project, folder: str) -> dict[str, int]:
    sql = f"SELECT path, id FROM artifact WHERE {IN_FOLDER}"
    found = (row for place in project.everywhere(folder) for row in project.db.execute(sql, (place.rstrip("/"),)))
    return {path: row for path, row in found if is_under(folded(project.local(path)), folded(folder))}


def _among(artifacts: list[int]) -> str:
    return f"touch.artifact IN ({','.join(map(str, artifacts))})"
