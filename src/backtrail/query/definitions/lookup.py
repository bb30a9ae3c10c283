"""From `retry_budget` or `net.py:Client.send` to the places that define it now."""

import os
import re
import sqlite3
from contextlib import suppress
from typing import NamedTuple

from backtrail.errors import BacktrailError
from backtrail.formats.diffs import lines_of
from backtrail.git.file_text import text_in_file
from backtrail.machine import Machine
from backtrail.paths import is_link, is_under
from backtrail.query.identity.checkouts import Project, real_path
from backtrail.query.identity.project import project_at
from backtrail.query.identity.targets import MOST_CANDIDATES, Target, locate
from backtrail.query.reasons.explain import Quotation
from backtrail.text.definitions import Definition, definitions_in, language_of

_TYPED = r"(?:(.*\.\w+(?=::)|.*[^:](?=:[^:]))::?)?((?:(?!\d)[\w$]+(?:\.|::|#))*(?!\d)[\w$]+)(?:\([^()]*\))?"
_OTHER_FILES = r"(?i).*\.(?:md|txt|rst|jsonl?|ya?ml|toml|ini|cfg|lock|xml|html|s?css|sql|csv|png|svg|pdf|ipynb)"


class NameQuery(NamedTuple):
    typed: str
    name: str  # its parts joined by dots
    files: list[str]  # those that were named with it, whether or not they still exist
    project: Project
    folder: str  # in which to look; empty for all projects

    @property
    def word(self) -> str:
        return self.name.rpartition(".")[2]


class Site(NamedTuple):
    path: str
    definition: Definition


def name_query(db: sqlite3.Connection, machine: Machine, typed: str, *, everywhere: bool = False) -> NameQuery | None:
    """None unless it reads as a name, and no file is called that."""
    spelled = typed.strip().strip("\"'`")
    if is_link(spelled.lower()) or not (parts := re.fullmatch(_TYPED, spelled)):
        return None
    path, name = parts[1], re.sub("::|#", ".", parts[2])
    if not path and "." in spelled and (language_of(spelled) or re.fullmatch(_OTHER_FILES, spelled)):
        return None
    if _is_known(locate(db, machine, typed, everywhere=everywhere, ask_git=False)):
        return None
    folder, files = real_path(machine.project), []
    if path:
        target = locate(db, machine, path, everywhere=everywhere)
        is_folder = target.is_folder or os.path.isdir(target.name)
        if not (is_folder or language_of(path)):
            return None
        files = [] if is_folder else target.candidates or [target.name]
        if target.project and not target.candidates:
            folder = real_path(target.name) if is_folder else target.project.root or folder
    return NameQuery(typed, name, files, project_at(db, machine, folder), "" if everywhere and not path else folder)


def sites_of(machine: Machine, query: NameQuery) -> list[Site]:
    """In the files that were named, or else in the whole project."""
    sites: list[Site] = []
    for path in _named_or_likely_files(machine, query):
        found = definitions_in(path, source_lines(path), query.name)
        exact = [each for each in found if query.files and each.name == query.name]
        sites += [Site(path, each) for each in exact or found]
        if sum(not each.definition.declared_only for each in sites) > MOST_CANDIDATES:
            break
    return [each for each in sites if not each.definition.declared_only] or sites


def spellings(sites: list[Site]) -> list[str]:
    """What to type to ask about each. Namesakes in one file are told apart by their lines."""
    names = [f"{each.path}:{each.definition.name}" for each in sites]
    return [
        name if names.count(name) == 1 else f"{each.path}:{each.definition.first}-{each.definition.last}"
        for name, each in zip(names, sites, strict=True)
    ]


def naming_first(reasons: list[Quotation], query: NameQuery) -> list[Quotation]:
    """Of the reasons for an edit, one that names the definition is surely about that part of it."""
    return sorted(reasons, key=lambda each: not re.search(rf"\b{re.escape(query.word)}\b", each.text))


def changed_sources(query: NameQuery) -> dict[int, str]:
    """The source files that turns changed: by their rows in `artifact`, where each is in this checkout."""
    sql = "SELECT id, path FROM artifact WHERE EXISTS (SELECT 1 FROM touch WHERE artifact = id AND changed)"
    files = {row: query.project.local(path) for row, path in query.project.db.execute(sql) if language_of(path)}
    return {row: path for row, path in files.items() if not query.folder or is_under(path, query.folder)}


def source_lines(path: str) -> list[str]:
    """No lines for what cannot be read as text."""
    return lines_of((text_in_file(path) or "").removeprefix("\ufeff"))


def _named_or_likely_files(machine: Machine, query: NameQuery) -> list[str]:
    """Without git, or with `--all`, only the files that turns changed are known."""
    from backtrail.git.command import Git
    from backtrail.git.search import files_with_words

    if query.files:
        return query.files
    root, found = query.project.root, set()
    with suppress(BacktrailError):
        listed = files_with_words(Git(machine, root), query.name.split(".")) if root else []
        found = {
            path for each in listed if is_under(path := f"{root}/{each}", query.folder or root) and language_of(path)
        }
    return sorted(found if found and query.folder else found.union(changed_sources(query).values()))


def _is_known(target: Target) -> bool:
    return bool(target.paths or target.candidates) or os.path.lexists(target.name)
