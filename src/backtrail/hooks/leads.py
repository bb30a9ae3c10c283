"""Quick tests of whether there may be anything to say. They err towards yes, and import as little as they can."""

from __future__ import annotations

import os

from backtrail.paths import is_under, resolve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from backtrail.hooks.conversation import Conversation
    from backtrail.hooks.payload import Payload
    from backtrail.query.targets import Target

MOST_WORDS = 2000
MOST_FOLDERS = 4
MOST_FILES = 12
LONGEST_PATH = 1024
SEPARATORS = str.maketrans(dict.fromkeys(";&|<>()\"'`=:,", " "))


def files_in_call(payload: Payload, conversation: Conversation) -> dict[str, Target]:
    """The files with a history that a call names, by their paths as it spells them."""
    texts = list(_strings(payload.arguments))
    if conversation.knows("call", payload.tool, *texts):
        return {}
    cwd = resolve(conversation.machine.cwd)
    paths = _existing([text for text in texts if "\n" not in text], cwd)
    files = with_history(paths or _existing([word for text in texts for word in _words(text)], cwd), conversation)
    if files:
        conversation.settle("call", payload.tool, *texts)
    return files


def with_history(paths: Iterable[str], conversation: Conversation) -> dict[str, Target]:
    """Those of this project's files to which something was done that the listener does not remember."""
    found = {}
    for path in paths:
        from backtrail.query.project import project_at, real_path
        from backtrail.query.targets import target_in

        db, machine = conversation.db, conversation.machine
        project = project_at(db, machine, real := real_path(path), ask_git=False)
        if not is_under(real, real_path(machine.project)) and not (
            project.git and project.git == project_at(db, machine, machine.cwd, ask_git=False).git
        ):
            continue
        target = target_in(project, path)
        noted = "(SELECT kind FROM session WHERE id = place.session) = 'note'"
        sql = f"""SELECT 1 FROM touch CROSS JOIN place USING (turn)
                  WHERE {target.sql()} AND (changed OR attempted OR {noted}) AND {conversation.news()}"""
        if target.paths and db.execute(sql).fetchone():
            found[path] = target
    return found


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)
    elif value is not None:
        yield str(value)


def _words(text: str) -> list[str]:
    """Every part of a command or a patch that could be a path."""
    headed = [line.partition(": ")[2].strip() for line in text.split("\n") if line.startswith("*** ")]
    quoted = [*text.split('"')[1::2], *text.split("'")[1::2]]
    escaped = [word.replace("\0", " ") for word in text.replace("\\ ", "\0").translate(SEPARATORS).split()]
    return [*headed, *escaped, *text.split(), *quoted]


def _existing(words: list[str], cwd: str) -> list[str]:
    """The files that these words name, from the working folder or from any folder that one of them names."""
    words = [word for word in dict.fromkeys(words) if 0 < len(word) < LONGEST_PATH][:MOST_WORDS]
    folders, files = [cwd], list[str]()
    for folder in folders:
        for word in words:
            if os.path.exists(path := os.path.join(folder, os.path.expanduser(word) if word[:2] == "~/" else word)):
                known = folders if os.path.isdir(path) else files
                if (path := resolve(path)) not in known and (known is files or len(folders) < MOST_FOLDERS):
                    known.append(path)
    return files[:MOST_FILES]
