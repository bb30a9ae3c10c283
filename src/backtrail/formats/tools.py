"""The one vocabulary that turns any agent's tool call into touches."""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from backtrail import paths
from backtrail.formats import diffs, patches
from backtrail.formats.vocabulary import CHANGING_KINDS, SHELLS, plain_name, tool_kind
from backtrail.model import TOOK_EFFECT, Outcome, Tool, Touch

if TYPE_CHECKING:  # hooks use this module, and cannot afford msgspec
    from backtrail.events import Call, Result
    from backtrail.formats.shell.file_effects import Effects

_EDITOR_COMMANDS = {"view": "read", "create": "write", "write": "write", "append": "append", "insert": "append"}

# The keys of arguments, as `plain_name` gives them.
_PATH = (
    "filepath", "path", "targetfile", "absolutepath", "notebookpath", "targetnotebook", "relativeworkspacepath",
    "relativepath", "pathinproject", "filename", "file", "uri",
)  # fmt: skip
_PATH_LISTS = ("paths", "files", "filepaths", "operations")
_OLD = ("oldstring", "oldstr", "oldtext", "targetcontent", "search", "find", "before", "old", "needle")
_NEW = ("newstring", "newstr", "newtext", "replacementcontent", "replace", "after", "new", "newsource", "repl")
_CONTENT = ("content", "contents", "filetext", "text", "codecontent", "filecontent", "inserttext", "body")
_EDIT_LISTS = ("edits", "replacements", "replacementchunks", "patches", "changes", "replace", "files")
_PATCH = ("patch", "patchtext", "input", "diff", "command", "content")
FOLDER_KEYS = ("workdir", "cwd", "workingdirectory", "workingdir", "dirpath", "directory", "projectpath")
_EVERYWHERE = ("replaceall", "allowmultiple", "allowmultipleoccurrences")
_LISTS = frozenset({"commands", "args"})
# What is typed into a page or a terminal, or handed to a vault, can be a password with nothing to mark it as one.
_MAY_TAKE_SECRETS = re.compile(
    r"type|fill|form|input|stdin|write_?bash|key|computer|batch|secret|passw|credential|login|auth|vault|env|variable",
    re.IGNORECASE,
)
_UNFLAGGED_ERRORS = ("Error: ", "Error executing tool", '{"result":"Error', '{"result": "Error')
_CMDLET = r"(?:^|[\n;|(=]) ?[A-Z][a-z]+-(?:Content|Item|File|Location)\b|IO\.File\]::"
_WINDOWS_PATH = r"\s[\w.:-]+\\[\w.]"
_URL = re.compile(r"https?://[^\s<>\"'`]*[^\s<>\"'`.,;:!?)]")

Arguments = dict[str, Any]


def interpret(call: Call, result: Result | None, *, cwd: str, home: str, at: int | None, subagent: bool) -> Tool:
    outcome = result.outcome if result else call.assumed or "unknown"
    output = result.output if result else ""
    arguments = arguments_of(call.arguments)
    kind = tool_kind(call.name)
    if kind in CHANGING_KINDS and outcome == "ok" and output.startswith(_UNFLAGGED_ERRORS):
        outcome = "failed"
    if call.cwd:
        cwd = paths.resolve(call.cwd, cwd, home)
    if folder := first_text(arguments, FOLDER_KEYS):
        cwd = paths.resolve(folder, cwd, home)
    given = result.touches if result and result.touches is not None else call.touches

    touches = [_placed(touch, outcome, cwd, home) for touch in given if touch.path] if given else []
    commands = commands_in(arguments) if kind in ("shell", "powershell") else []
    ours, quiet = kind == "ours", kind not in ("shell", "powershell", "other", "ask", "collect")
    if commands:
        # One failure among several commands does not say which of them failed.
        blurred = outcome == "failed" and len(commands) > 1
        printed = output if result else None
        ran = [_shell()(each, outcome, printed, powershell=is_powershell(call.name, each, cwd)) for each in commands]
        ours, quiet = any(each.runs_backtrail for each in ran), all(each.only_prints for each in ran)
        shown = [_placed(touch, touch.outcome, cwd, home) for each in ran for touch in each.touches]
        if result and result.observed:
            from backtrail.formats.shell.observed_changes import own_changes

            observed = [_placed(touch, "ok", cwd, home) for touch in result.observed]
            touches += own_changes(commands[0], shown, observed, shared=result.shared)
        touches = _merged([] if blurred else shown, touches)
    elif given is None:
        parts = _by_outcome(arguments, outcome, result.failed_parts if result else ())
        touches = [_placed(touch, ending, cwd, home) for ending, part in parts for touch in _touches(kind, part)]
    dropped = bool(output) and (ours or (outcome in TOOK_EFFECT and (quiet or bool(touches and not commands))))
    return Tool(
        call.name,
        outcome,
        tuple(touches),
        command="\n".join(commands),
        output="" if dropped else output,
        objection=result.objection if result else "",
        cwd=cwd if commands else "",
        at=at,
        subagent=subagent,
        arguments=_telling_arguments(call, kind) if kind == "fetch" or not touches else "",
        output_dropped=dropped,
    )


def is_powershell(tool: str, command: str, cwd: str) -> bool:
    """Most agents give their shell tool one name on every system, so the command's own words must tell."""
    if tool_kind(tool) == "powershell":
        return True
    if tool.lower() == "bash" or "<<" in command:
        return False
    return bool(re.search(_CMDLET, command) or (paths.has_drive(cwd) and re.search(_WINDOWS_PATH, command)))


def _by_outcome(arguments: Arguments, outcome: Outcome, failed: Sequence[int]) -> list[tuple[Outcome, Arguments]]:
    """A call's arguments, with the edits that were applied apart from those that were not."""
    if not failed:
        return [(outcome, arguments)]
    parts: dict[Outcome, list[object]] = {}
    for at, edit in enumerate(first_list(arguments, _EDIT_LISTS)):
        parts.setdefault("failed" if at in failed else outcome, []).append(edit)
    return [(ending, arguments | {"edits": edits}) for ending, edits in parts.items()]


def _telling_arguments(call: Call, kind: str) -> str:
    """What a call was given, where no other field shows it, one `name: "value"` to a line."""
    if kind not in ("quiet", "other", "fetch", "delegate") or _MAY_TAKE_SECRETS.search(call.name):
        return ""
    given = _decoded(call.arguments)
    if kind == "delegate":  # its brief is speech
        named = given.items() if isinstance(given, dict) else ()
        given = {key: value for key, value in named if key in ("description", "subagent_type", "agent_type")}
    return "\n".join(_named_values("input", given))


def _named_values(name: object, value: object) -> Iterator[str]:
    """Not JSON, whose escapes would hide a value's lines from masking."""
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else ((name, each) for each in value):
            yield from _named_values(key, item)
    elif value not in (None, ""):
        yield f'{name}: "{value}"' if isinstance(value, str) else f"{name}: {value}"


@cache
def _shell() -> Callable[..., Effects]:
    """A hook that sees no command need not import the shell's parser."""
    from backtrail.formats.shell.file_effects import effects

    return effects


def _decoded(value: object) -> object:
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        try:
            return json.loads(value, strict=False)
        except (ValueError, RecursionError):
            pass
    return value


def arguments_of(logged: object) -> Arguments:
    value = _decoded(logged)
    if isinstance(value, dict):
        return {plain_name(key): item for key, item in value.items()}
    return {"command": value}


def first_text(arguments: Arguments, keys: tuple[str, ...]) -> str | None:
    for key in keys:
        if isinstance(value := arguments.get(key), str):
            return value
    return None


def first_list(arguments: Arguments, keys: tuple[str, ...]) -> list[Any]:
    for key in keys:
        if key in arguments and isinstance(value := _decoded(arguments[key]), list):
            return value
    return []


def _number(arguments: Arguments, *keys: str) -> int | None:
    for key in keys:
        if key in arguments and re.fullmatch(r"\d{1,9}", digits := str(arguments[key])):
            return int(digits)
    return None


def _placed(touch: Touch, outcome: Outcome, cwd: str, home: str) -> Touch:
    op, path, diff, source, locator, via, _, full_diff = touch
    source = source and paths.resolve(source, cwd, home)
    return Touch(op, paths.resolve(path, cwd, home), diff, source, locator, via, outcome, full_diff)


def commands_in(arguments: Arguments) -> list[str]:
    if isinstance(plain := arguments.get("command") or arguments.get("cmd"), str) and _LISTS.isdisjoint(arguments):
        return [plain] if plain else []
    found = []
    for each in first_list(arguments, ("commands",)) or [arguments]:
        one = each if each is arguments else arguments_of(each)
        command = one.get("command") or one.get("cmd") or one.get("commandline")
        if isinstance(command, list):
            found.append(_from_argv([str(word) for word in command]))
        elif isinstance(command, str):
            found.append(" ".join([command, *(shlex.quote(str(word)) for word in first_list(one, ("args",)))]))
    return [command for command in found if command]


def _from_argv(argv: list[str]) -> str:
    if len(argv) == 3 and paths.name_of(argv[0]) in SHELLS and argv[1] in ("-c", "-lc", "-ic", "-lic"):
        return argv[2]
    if argv[-2:-1] == ["-Command"] and re.search(r"(?i)(?:powershell|pwsh)(?:\.exe)?$", argv[0]):
        return argv[-1]
    return shlex.join(argv)


def _merged(shown: list[Touch], given: list[Touch]) -> list[Touch]:
    """What the command shows and what the log adds. Where both name a file, the log's wins only if it has a diff."""
    exact = {path for touch in given if touch.diff for path in (touch.path, touch.source)}
    kept = [touch for touch in shown if touch.op == "read" or touch.path not in exact]
    known = {(touch.op == "read", touch.path) for touch in kept}
    known.update((False, touch.source) for touch in kept if touch.op == "rename")
    return kept + [touch for touch in given if touch.diff or (touch.op == "read", touch.path) not in known]


def _touches(kind: str, arguments: Arguments) -> list[Touch]:
    if kind in ("editor", "write", "edit") and (command := first_text(arguments, ("command",))) and len(command) < 20:
        kind = _EDITOR_COMMANDS.get(command, "edit")
    read = None if arguments.get("dryrun") is True else _READERS.get(kind)
    return [touch for touch in read(arguments, first_text(arguments, _PATH) or "") if touch.path] if read else []


def _edits(arguments: Arguments, path: str) -> Iterator[Touch]:
    by_path: dict[str, list[Touch]] = {}
    listed = [arguments_of(item) for item in first_list(arguments, _EDIT_LISTS) if isinstance(item, dict)]
    for each in listed if listed and not first_text(arguments, _OLD) else [arguments]:
        for touch in _edit(each, first_text(each, _PATH) or path):
            by_path.setdefault(touch.path, []).append(touch)
    for first, *rest in by_path.values():
        yield first._replace(diff="\n".join(each.diff for each in (first, *rest) if each.diff)) if rest else first


def _edit(arguments: Arguments, path: str) -> list[Touch]:
    old, new = first_text(arguments, _OLD), first_text(arguments, _NEW)
    if "delete" in (arguments.get("editmode"), arguments.get("edittype")):  # of a cell; the new text is ignored
        return [Touch("edit", path)]
    if cell := arguments.get("newcode"):
        new = "\n".join(map(str, cell)) if isinstance(cell, list) else str(cell)
    if new is not None and (arguments.get("mode") == "regex" or isinstance(arguments.get("regex"), str)):
        return [Touch("edit", path, "" if re.search(r"(?:\$!?|\\)\d", new) else diffs.added(new))]
    if new is not None and old is not None:
        if arguments.get("useregex") in (True, "true"):
            return [Touch("edit", path)]
        several = (_number(arguments, "expectedreplacements") or 1) > 1
        everywhere = several or any(arguments.get(key) in (True, "true") for key in _EVERYWHERE)
        return [Touch("edit", path, diffs.replacement(old, new, everywhere))]
    for key in _PATCH:
        if isinstance(text := arguments.get(key), str) and (found := patches.touches(text, path)):
            return found
    if new is not None:
        return [Touch("edit", path, diffs.added(new))]
    content = first_text(arguments, ("content",))
    return [Touch("edit", path) if content is None else Touch("write", path, diffs.whole(content))]


def _editor(arguments: Arguments, path: str) -> Iterator[Touch]:
    """One tool that creates, inserts and replaces, told apart by the arguments that are present."""
    if first_text(arguments, _OLD):
        return _edits(arguments, path)
    return _append(arguments, path) if _number(arguments, "insertline") is not None else _write(arguments, path)


def _write(arguments: Arguments, path: str) -> Iterator[Touch]:
    content = first_text(arguments, _CONTENT + _NEW)
    if arguments.get("append") is True or arguments.get("mode") == "append":
        yield from _append(arguments, path)
    else:
        yield Touch("write", path, "" if content is None else diffs.whole(content))


def _append(arguments: Arguments, path: str) -> Iterator[Touch]:
    yield Touch("edit", path, diffs.added(first_text(arguments, _CONTENT + _NEW) or ""))


def _listed(arguments: Arguments, path: str) -> Iterator[tuple[str, Arguments]]:
    """Each file of a tool that takes one or several, with the arguments that go with it."""
    yield path, arguments
    for item in first_list(arguments, _PATH_LISTS):
        each = {"path": item} if isinstance(item, str) else arguments_of(item)
        if "*" not in (name := first_text(each, _PATH) or "") and each.get("mode") != "Directory":
            yield name, each


def _reads(arguments: Arguments, path: str) -> Iterator[Touch]:
    for name, each in _listed(arguments, path):
        yield Touch("fetch" if paths.is_link(name) else "read", name, locator=_locator(each))


def _locator(arguments: Arguments) -> str:
    if isinstance(pages := arguments.get("pages"), str | int) and pages:
        return f"pages {pages}"
    first = _number(arguments, "offset", "startline", "startlineoneindexed", "lineoffset")
    last = _number(arguments, "endline", "endlineoneindexedinclusive")
    match first_list(arguments, ("viewrange", "readrange")):
        case [int(first), int(end)]:
            last = end if end > 0 else None
    if count := _number(arguments, "limit", "nlines"):
        last = (first or 1) + count - 1
    if last:
        return f"lines {first or 1}-{last}"
    return f"lines {first}-" if first and first > 1 else ""


def _deletes(arguments: Arguments, path: str) -> Iterator[Touch]:
    return (Touch("delete", name) for name, _ in _listed(arguments, path))


def _renames(arguments: Arguments, path: str) -> Iterator[Touch]:
    source = first_text(arguments, ("sourcepath", "source", "oldpath", "from", "src")) or path
    target = first_text(arguments, ("destinationpath", "destination", "newpath", "to", "dst"))
    if source and target:
        yield Touch("rename", target, source=source)


def _fetches(arguments: Arguments, _: str) -> Iterator[Touch]:
    urls = [first_text(arguments, ("url", "uri")), *first_list(arguments, ("urls",))]
    urls += [first_text(arguments_of(request), ("url",)) for request in first_list(arguments, ("requests",))]
    for url in urls if any(urls) else _URL.findall(first_text(arguments, ("prompt", "command")) or ""):
        if isinstance(url, str) and paths.is_link(url):
            yield Touch("fetch", url)


_READERS: dict[str, Callable[[Arguments, str], Iterator[Touch]]] = {
    "edit": _edits,
    "editor": _editor,
    "write": _write,
    "append": _append,
    "read": _reads,
    "delete": _deletes,
    "rename": _renames,
    "fetch": _fetches,
}
