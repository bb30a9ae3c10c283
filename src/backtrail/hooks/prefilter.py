"""Quick tests of whether there may be anything to say. They err towards yes, and import as little as they can."""

from __future__ import annotations

import os

from backtrail.formats.vocabulary import CHANGING_KINDS, PRINTERS, VIEWERS, WRITERS, tool_kind
from backtrail.hooks.payload import Payload
from backtrail.hooks.session_state import Conversation
from backtrail.paths import name_of, resolve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from backtrail.query.identity.targets import Target

MOST_WORDS = 900
MOST_FOLDERS = 4
MOST_FILES = 12
MOST_IDENTIFIERS = 8
MOST_SESSIONS = 5
MOST_SEARCHED = 40  # files
LONGEST_SEARCHED = 200_000
LONGEST_PATH = 1024
LONGEST_PROMPT = 20_000

CMDLET_NOUNS = ("-Content", "-Item", "Out-File")  # on Windows, a tool of any name may run PowerShell
SEPARATORS = str.maketrans(dict.fromkeys(";&|<>()\"'`=:,", " "))


def work_to_summarise(payload: Payload, conversation: Conversation) -> dict[int, int]:
    """The project's recent sessions, each with its last turn, unless this one goes on from an earlier context."""
    if payload.source in ("resume", "fork", "compact") or conversation.knows("start"):
        return {}
    return conversation.view.recent_sessions(MOST_SESSIONS)


def known_error(payload: Payload, conversation: Conversation) -> str:
    """The prompt or the command's output, if it holds an error that has been met before."""
    from backtrail.text.error_lines import may_tell_of_error

    command = command_of(payload)
    if payload.event == "prompt":
        text = payload.prompt[:LONGEST_PROMPT]
        # An error that is pasted into a sentence is tried from each word on that could start it.
        for line in (line for line in text.split("\n")[:20] if may_tell_of_error(line)):
            words = line.split()
            later = range(1, min(len(words), 60))
            starts = [at for at in later if may_tell_of_error(f"{words[at]} ") or words[at - 1].endswith(":")]
            text += "".join(f"\n{' '.join(words[at:])}" for at in starts) + "".join(f"\n{q}" for q in _quoted(line))
    elif command and (payload.failed or not _is_read_only(command)):
        text = payload.output
    else:
        return ""
    if not (payload.failed or may_tell_of_error(text)):
        return ""
    from backtrail.text.error_signatures import is_known

    return text if is_known(conversation.db, text) else ""


def names_in_prompt(prompt: str, conversation: Conversation) -> tuple[list[str], list[str]]:
    """The words that end in the name of some recorded file, and those that are spelled as only code is."""
    prompt = prompt[:LONGEST_PROMPT]
    spaced = "".join(each if each.isalnum() or each in "_./\\-~@" else " " for each in prompt)
    words = list(dict.fromkeys(word.rstrip(".").removeprefix("@") for word in spaced.split()))[:MOST_WORDS]
    paths = _recorded([word for word in words if "." in word or "/" in word or word.endswith("file")], conversation)
    parts = (part for word in words if "/" not in word and word not in paths for part in word.split("."))
    names = [part for part in parts if len(part) > 5 and part.isascii() and part.isidentifier()]
    names = [name for name in dict.fromkeys(names) if _is_code(name, prompt)]
    names = [name for name in names if not conversation.knows(f"named {name}")][:MOST_IDENTIFIERS]
    unspoken = [name for name in names if _is_all_capitals(name) or not conversation.view.is_mentioned(name)]
    written = files_containing(unspoken, conversation) if unspoken else {}
    return (
        [path for path in paths if not conversation.knows(f"named {path}")][:MOST_FILES],
        [name for name in names if name not in unspoken or written[name]],
    )


def files_containing(names: list[str], conversation: Conversation) -> dict[str, list[str]]:
    """For each name, those of the project's lately changed files that hold it now. No index has the words of edits."""
    found: dict[str, list[str]] = {name: [] for name in names}
    for path in conversation.view.lately_changed_files(MOST_SEARCHED):
        if os.path.isfile(path) and os.access(path, os.R_OK):
            with open(path, "rb") as file:
                data = file.read(LONGEST_SEARCHED)
            for name in names:
                found[name] += [path] * ((name + " =" * _is_all_capitals(name)).encode() in data)
    return found


def files_in_call(payload: Payload, conversation: Conversation) -> dict[str, Target]:
    """The files with a history that a call may read or change, by their absolute paths."""
    kind, command = tool_kind(payload.tool), command_of(payload)
    if conversation.knows(call_topic(payload)):
        return {}
    texts = list(_strings(payload.arguments))
    adding = False
    whole = [text for text in texts if "\n" not in text and text != command]
    if kind in CHANGING_KINDS:
        patches = [text for text in texts if text.lstrip().startswith(("*** ", "--- ", "diff "))]
        adding = all(map(_only_adds, patches)) if patches else _keeps_old_text(payload.arguments)
        changes, words = True, whole + [word for patch in patches for word in _patched(patch)]
    elif kind == "powershell" or any(noun in command for noun in CMDLET_NOUNS):
        changes, words = True, _words(command.replace("\\", "/"))
    elif command:
        stages = {stage: _words(stage) for stage in command.replace("&&", " | ").split(" | ")}
        writing = [stage for stage, words in stages.items() if _may_write(stage, words)]
        reading = [stage for stage, words in stages.items() if not PRINTERS.isdisjoint(map(name_of, words))]
        moving = [stage for stage, words in stages.items() if "cd" in words or "pushd" in words]
        changes, words = bool(writing), [word for stage in writing + reading + moving for word in stages[stage]]
        words = [*whole, *_patched(command), *words] if writing or reading else []
    else:
        changes, words = False, whole if kind == "read" else []
    paths = _files(words, conversation, missing_too=changes)
    found = with_history([path for path in paths if changes or not conversation.knows(f"read {path}")], conversation)
    # An addition removes nothing, so it matters only if it may have been refused or taken out before.
    return {
        path: target
        for path, target in found.items()
        if not adding or _may_repeat(texts, conversation, target) or _may_return(payload, conversation, target)
    }


def call_topic(payload: Payload) -> str:
    """The same before and after a call."""
    return "\0".join(["call", payload.tool, payload.cwd, *_strings(payload.arguments)])


def with_history(paths: Iterable[str], conversation: Conversation) -> dict[str, Target]:
    """Those of this project's files to which something was done that the listener does not remember."""
    db, machine, found = conversation.db, conversation.machine, {}
    scope: ProjectScope | None = None
    for path in paths:
        from backtrail.query.identity.checkouts import real_path
        from backtrail.query.identity.project import ProjectScope, project_at
        from backtrail.query.identity.targets import target_in

        project = project_at(db, machine, real := real_path(path), ask_git=False)
        scope = scope or ProjectScope(db, machine, conversation.view.project(), ask_git=False)
        # A worktree that no log has named yet is known only by its repository.
        if not (scope.contains(real) or (project.git and project.git == scope.project.git)):
            continue
        target = target_in(project, path)
        if target.paths and not target.is_folder and conversation.view.has_news_of(target):
            found[path] = target
    return found


def command_of(payload: Payload) -> str:
    given = payload.arguments if isinstance(payload.arguments, dict) else {"command": payload.arguments}
    return " ".join(_strings([given.get(name) for name in ("command", "cmd", "commands")]))


def _may_repeat(texts: list[str], conversation: Conversation, target: Target) -> bool:
    """Whether a call holds a line that was once refused for the file."""
    from backtrail.text.line_keys import squeezed

    worded = [line[:1000] for line in conversation.view.refused_lines(target) if any(map(str.isalnum, line))]
    given, *refused = squeezed("\n".join(["".join(texts).replace("\n", ""), *worded]).encode(errors="replace"))
    return any(line in given for line in refused)


def _may_return(payload: Payload, conversation: Conversation, target: Target) -> bool:
    """Whether a call adds lines that were taken out of the file, and that it does not have elsewhere."""
    from backtrail.query.lines.removals import SHORTEST_RETURN, removals_of
    from backtrail.text.line_keys import line_keys

    given = [line.removeprefix("+") for text in _strings(payload.arguments) for line in text.split("\n")]
    keys = line_keys(given)
    sizes = {key: size for key, line in zip(keys, given, strict=True) if (size := len(line.strip())) > 3}
    if not (removals := removals_of(conversation.db, target, set(sizes))):
        return False
    if os.path.isfile(target.name) and os.access(target.name, os.R_OK):
        with open(target.name, encoding="utf-8", errors="replace") as file:
            present = line_keys(file.read(LONGEST_SEARCHED).split("\n"))
        written = keys if payload.event == "post-tool" else []
        for key in set[int]().union(*(each.lost & sizes.keys() for each in removals)):
            sizes[key] *= present.count(key) <= written.count(key)
    return any(sum(sizes[key] for key in each.lost & sizes.keys()) >= SHORTEST_RETURN for each in removals)


def _only_adds(patch: str) -> bool:
    taking = ("-", "*** Delete", "*** Add", "*** Move", "+++ /dev/null")  # a file that is added may replace one
    return not any(line.startswith(taking) and not line.startswith("--- a/") for line in patch.split("\n"))


def _keeps_old_text(arguments: object) -> bool:
    """Whether a call replaces a text with one that has all of its lines."""
    given = arguments if isinstance(arguments, dict) else {}
    old, new = ([text for name, text in given.items() if name.startswith(side)] for side in ("old", "new"))
    match old, new:
        case [str(before)], [str(after)] if before:
            return set(before.splitlines()) <= set(after.splitlines())
    return False


def _may_write(stage: str, words: list[str]) -> bool:
    in_place = "sed" in stage and any(word.startswith(("-i", "--in-place", "-Ei", "-ri")) for word in words)
    redirects = ">" in stage.replace(">&", "").replace(">/dev/", "").replace("> /dev/", "")
    return in_place or redirects or "inplace" in words or not WRITERS.isdisjoint(map(name_of, words))


def _is_read_only(command: str) -> bool:
    first = {part.strip().partition(" ")[0] for part in command.replace("&&", ";").replace("\n", ";").split(";")}
    return first <= VIEWERS | {"cd", "ls", "echo", "find", ""} or command.startswith(
        ("git diff", "git show", "git log")
    )


def _is_all_capitals(word: str) -> bool:
    """As in IMPORTANT, which is a constant only if some file assigns to it."""
    return word.isupper() and "_" not in word


def _is_code(word: str, prompt: str) -> bool:
    if "_" in word.strip("_") or word.isupper() or f"`{word}`" in prompt or f"{word}()" in prompt:
        return True
    return any(a.islower() and b.isupper() for a, b in zip(word, word[1:], strict=False))  # noqa: RUF007


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)
    elif value is not None:
        yield str(value)


def _quoted(text: str) -> list[str]:
    return [part for mark in "\"'`" for part in text.split(mark)[1::2]]


def _patched(patch: str) -> list[str]:
    heads = (line for line in patch.split("\n") if line.startswith(("*** ", "--- ", "+++ ")))
    return [line[4:].rpartition(": ")[2].strip().removeprefix("a/").removeprefix("b/") for line in heads]


def _words(command: str) -> list[str]:
    """Every part of a command that could be a program or a path."""
    escaped = [word.replace("\0", " ") for word in command.replace("\\ ", "\0").translate(SEPARATORS).split()]
    return [*escaped, *command.split(), *_quoted(command)]


def _files(words: list[str], conversation: Conversation, *, missing_too: bool) -> list[str]:
    """The files that these words name, from the working folder or from any folder that one of them names."""
    words = [conversation.machine.path(word) if word[:2] == "~/" else word for word in dict.fromkeys(words)]
    words = [word for word in words if 0 < len(word) < LONGEST_PATH and word.isprintable()][:MOST_WORDS]
    folders, files, missing = [resolve(conversation.machine.cwd)], list[str](), list[str]()
    recorded = _recorded(words, conversation) if missing_too else []
    for folder in folders:
        for word in words:
            if os.path.isfile(path := os.path.join(folder, word)):
                files.append(resolve(path))
            elif os.path.isdir(path):
                folders += [resolve(path)] * (len(folders) < MOST_FOLDERS and resolve(path) not in folders)
            elif word in recorded:
                missing.append(resolve(path))
    return list(dict.fromkeys(files + missing))[:MOST_FILES]


def _recorded(words: list[str], conversation: Conversation) -> list[str]:
    return [word for word in words if conversation.view.has_file_named(name_of(resolve(word)))]
