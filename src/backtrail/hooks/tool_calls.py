"""What a tool call reads and changes, among files that have a history."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import TYPE_CHECKING, cast

from backtrail.formats.tools import interpret, is_powershell
from backtrail.formats.vocabulary import PRINTERS, SHELLS
from backtrail.hooks.payload import Payload
from backtrail.hooks.prefilter import call_topic
from backtrail.hooks.session_state import Conversation
from backtrail.model import Touch
from backtrail.paths import name_of, resolve

if TYPE_CHECKING:
    from backtrail.events import Call
    from backtrail.query.identity.targets import Target
    from backtrail.render.hook_context import Remark

MOST_FILES = 4


def on_call(payload: Payload, conversation: Conversation, files: "dict[str, Target]") -> "list[Remark]":
    # A real Call would import msgspec.
    call = SimpleNamespace(name=payload.tool, arguments=payload.arguments, cwd=None, touches=None, assumed="ok")
    cwd, home = resolve(conversation.machine.cwd), resolve(conversation.machine.home)
    tool = interpret(cast("Call", call), None, cwd=cwd, home=home, at=None, subagent=False)
    touches = [touch for touch in tool.touches if touch.path in files and (touch.op == "read" or not payload.failed)]
    changes = [touch for touch in touches if touch.op in ("edit", "write", "delete")][:MOST_FILES]
    reads = [touch for touch in touches if touch.op == "read" and not conversation.knows(f"read {touch.path}")]
    shown = (
        _shown(tool.command, powershell=is_powershell(tool.name, tool.command, cwd)) if reads and tool.command else {}
    )
    if tool.command:
        reads = [touch for touch in reads if touch.locator or name_of(touch.path) in shown]
    conversation.settled.add(call_topic(payload))
    if not (changes or reads):
        return []
    from backtrail.hooks.on_read import interleaved, on_lines
    from backtrail.query.lines.named_lines import lines_on_disk
    from backtrail.query.turns import Turns

    turns, found = Turns(conversation.db), []
    if changes:
        from backtrail.hooks.on_edit import lacks_diff, on_change
        from backtrail.text.hunks import hunks
        from backtrail.text.line_keys import line_keys

        moved = set(line_keys([line for touch in tool.touches for hunk in hunks(touch.diff) for line in hunk.added]))
        found += [on_change(conversation, turns, files[touch.path], touch, moved) for touch in changes]
        if any(map(lacks_diff, changes)):  # it must be looked at again when it has run
            conversation.settled.discard(call_topic(payload))
    for path in list(dict.fromkeys(touch.path for touch in reads))[:MOST_FILES]:
        lines = lines_on_disk(path)
        spans = (_asked(touch, len(lines), shown.get(name_of(path), 0)) for touch in reads if touch.path == path)
        asked = sorted(set[int]().union(*spans))
        topic = f"read {path}" if len(asked) == len(lines) else ""
        found.append(on_lines(conversation, turns, files[path], lines, asked, topic) if asked else [])
        conversation.settled.update([topic] * (not found[-1]))
    return interleaved(found)


def _shown(command: str, *, powershell: bool = False) -> dict[str, int]:
    """The names of the files that a command prints, each with the number of its last lines if only those are."""
    from backtrail.formats.shell.file_effects import split_commands

    shown: dict[str, int] = {}
    for argv in split_commands(command, powershell=powershell):
        if name_of(argv[0]) in SHELLS and len(argv) > 2:
            shown |= _shown(argv[-1])
        elif not PRINTERS.isdisjoint(names := [name_of(word) for word in argv]):
            counts = (int(digits) for word in argv if (digits := word.lstrip("-nlies=")).isdecimal())
            shown |= dict.fromkeys(names, next(counts, 10) if "tail" in names else 0)
    return shown


def _asked(touch: Touch, length: int, ending: int) -> Sequence[int]:
    first, _, last = touch.locator.removeprefix("lines ").partition("-")
    if not first.isdecimal():
        return range(max(length - (ending or length), 0) + 1, length + 1)
    return range(max(int(first), 1), min(int(last) if last.isdecimal() else length, length) + 1)
