"""What to say about a prompt that names a file or an identifier."""

import re

from backtrail.formats.injected import spoken
from backtrail.hooks.prefilter import files_containing, with_history
from backtrail.hooks.session_state import Conversation
from backtrail.query.identity.targets import Target, locate
from backtrail.query.turns import Turns
from backtrail.render.hook_context import Remark
from backtrail.text.definitions import definitions_in, may_define

MOST_NAMES = 3
MOST_FOR_A_NAME = 2
LONGEST_QUESTION = 600  # a longer prompt is a plan or a paste, and names files in passing
OPENING = 200  # characters of its first line, which still say what it is about
MOST_OPENED = 8  # turns or files, for one identifier
LONGEST_DEFINITION = 60  # lines


def on_prompt(prompt: str, conversation: Conversation, paths: list[str], identifiers: list[str]) -> list[Remark]:
    said, turns = spoken(prompt), Turns(conversation.db)
    subjects: list[tuple[Target, str]] = []
    opening = said if len(said) <= LONGEST_QUESTION else said[:OPENING].partition("\n")[0]
    for name in [*(path for path in paths if path in opening), *(name for name in identifiers if name in said)]:
        if len(subjects) == MOST_NAMES:
            break
        conversation.settled.add(f"named {name}")
        if name in paths:
            located = locate(conversation.db, conversation.machine, name, ask_git=False)
            files = [located.name] if located.paths and not conversation.knows(f"read {located.name}") else []
        else:
            files = _defining(name, _edited(conversation, turns, name)) or _defining(
                name, files_containing([name], conversation)[name]
            )
        targets = list(with_history(files, conversation).values())
        subjects += [(target, name) for target in targets if len(targets) == 1]
    if not subjects:
        return []
    from backtrail.hooks.on_read import interleaved, on_lines
    from backtrail.query.lines.named_lines import lines_on_disk

    found = []
    for target, name in subjects:
        lines, identifier = lines_on_disk(target.name), "" if name in paths else name
        asked = _definition(target.name, lines, name) if identifier else _pointed_at(said, name, len(lines))
        remarks = on_lines(conversation, turns, target, lines, asked)[:MOST_FOR_A_NAME] if asked else []
        found.append([each._replace(heading=f"{identifier}: {each.heading}".removeprefix(": ")) for each in remarks])
    return interleaved(found)


def _pointed_at(prompt: str, path: str, length: int) -> range:
    """The lines of `PATH:12` or `PATH:12-20`, or else all."""
    span = re.search(rf"{re.escape(path)}(?::|#L)(\d{{1,9}})(?:-L?(\d{{1,9}}))?", prompt)
    first, last = (int(span[1]), int(span[2] or span[1])) if span else (1, length)
    return range(max(first, 1), min(last, length) + 1)


def _edited(conversation: Conversation, turns: Turns, name: str) -> list[str]:
    """The files in which turns that spoke of an identifier may have defined it."""
    for turn in conversation.view.turns_mentioning(name, MOST_OPENED):
        touches = (touch for tool in turns.load(turn).tools() for touch in tool.touches if name in touch.diff)
        if paths := {each.path for each in touches if any(may_define(line, name) for line in each.diff.split("\n"))}:
            from backtrail.query.identity.project import project_at

            project = project_at(turns.db, conversation.machine, conversation.machine.cwd, ask_git=False)
            return sorted(map(project.local, paths))
    return []


def _defining(name: str, paths: list[str]) -> list[str]:
    from backtrail.query.lines.named_lines import lines_on_disk

    return [path for path in paths[:MOST_OPENED] if _definition(path, lines_on_disk(path), name)]


def _definition(path: str, lines: list[str], name: str) -> range:
    """The first lines of its one definition."""
    found = [each for each in definitions_in(path, lines, name) if not each.declared_only]
    return range(found[0].first, found[0].last + 1)[:LONGEST_DEFINITION] if len(found) == 1 else range(0)
