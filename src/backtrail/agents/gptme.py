"""gptme: JSONL messages, with calls written into the answer's text and results as system messages."""

import os
import re
from collections.abc import Iterator

from backtrail.agents import Agent, Logs
from backtrail.events import Answer, Call, Event, Facts, Prompt, Session, Thinking
from backtrail.formats import patches
from backtrail.formats.fields import dig, embedded, objects, string
from backtrail.formats.log import Log
from backtrail.formats.log_finder import LogFinder
from backtrail.model import Touch
from backtrail.readers.model_apis.anthropic import text_of, words
from backtrail.readers.outcome_wording import Wording

CONFIRMATIONS = {
    "save": "Saved (?:to|file)",
    "append": "Appended to",
    "patch": "Patch (?:successfully )?applied",
    "patch_many": r"Applied \d+ hunk",
    "shell": "Ran (?:allowlisted )?command",
}
WORDING = Wording(
    refusal=r"Execution declined|Declined by user|\w+ aborted: user ",
    failure=r"Error |Patch failed|Atomic patch (?:aborted|failed)|\w+ aborted: "
    r"|Command (?:timed out|interrupted|denied)|Ran .*^Return code: -?[1-9]",
)
THOUGHT = re.compile(r"\s*<(think(?:ing)?)>(.*?)</\1>", re.DOTALL)
NATIVE_CALL = re.compile(r"@([\w.]+)\(([\w:.-]+)\): *(\{.*)")
FENCE = re.compile(r"(`{3,})(\S*) *(.*)")
NUDGE = re.compile(r"\s*<system>.*</system>\s*", re.DOTALL)
MOVED = re.compile(r"<system_info>Working directory changed to: (.+)</system_info>")


def read(log: Log) -> Iterator[Event]:
    yield Session(os.path.basename(log.folder), _workspace(log))
    waiting: list[Call] = []
    for message in log.records():
        role, at, text = message.get("role"), message.get("timestamp"), text_of(message.get("content"))
        if role == "user" and not message.get("hide") and not NUDGE.fullmatch(text) and (said := words(text)):
            log.checkpoint()
            yield Prompt(said, at, string(at), tentative=bool(re.match(r"/[a-z]+(?: |\Z)", said)))
        elif role == "assistant":
            yield Facts(model=dig(message, "metadata.model"))
            if thought := THOUGHT.match(text):
                yield Thinking(thought[2], at)
                text = text[thought.end() :]
            prose, waiting = _split(text, at)
            yield Answer(prose, at)
            yield from waiting
        elif role == "system" and (moved := MOVED.match(text)):
            yield Facts(cwd=moved[1])  # its file tools follow its shell
        elif role in ("system", "tool") and (call := _answered(waiting, message.get("call_id"), text)):
            waiting.remove(call)
            yield WORDING.result(call.id, text)


def _workspace(log: Log) -> str | None:
    settings, link = log.companion("config.toml"), os.path.join(log.folder, "workspace")
    if os.path.isfile(settings.path) and (named := re.search(r'^workspace *= *(".*")', settings.text(), re.MULTILINE)):
        return string(embedded(named[1]))
    return os.readlink(link) if os.path.islink(link) else None


def _answered(waiting: list[Call], named: object, text: str) -> Call | None:
    """Hints and warnings are system messages too, so a result without an id is known by its wording."""
    if named:
        return next((call for call in waiting if call.id == named), None)
    confirmed = next((call for call in waiting if re.match(CONFIRMATIONS.get(call.name, "(?!)"), text)), None)
    return confirmed or (waiting[0] if waiting and WORDING.result(None, text).outcome != "ok" else None)


def _split(text: str, at: object) -> tuple[str, list[Call]]:
    """The prose, and the calls written among it."""
    prose, calls = [], list[Call]()
    lines = iter(text.split("\n"))
    for line in lines:
        if native := NATIVE_CALL.fullmatch(line):
            calls.append(_call(native[2], native[1], embedded(native[3]), at))
        elif (fence := FENCE.fullmatch(line)) and fence[2] in CONFIRMATIONS:
            body = "".join(_fenced(lines, fence[1]))
            arguments = (
                {"command": body.strip()} if fence[2] == "shell" else {"path": fence[3].strip(), "content": body}
            )
            calls.append(_call(f"{at}/{len(calls)}", fence[2], arguments, at))
        else:
            prose.append(line)
    return "\n".join(prose), calls


def _fenced(lines: Iterator[str], fence: str) -> Iterator[str]:
    """Up to the closing fence. A fence that names a language opens a block inside."""
    depth = 1
    for line in lines:
        if line.startswith(fence):
            depth += 1 if line.strip("` ") else -1
        if not depth:
            return
        yield f"{line}\n"


def _call(name: str, tool: str, arguments: object, at: object) -> Call:
    call = Call(name, tool, arguments, at)
    if tool in ("patch", "patch_many"):
        call.touches = [
            touch
            for path, patch in _patches(arguments, many=tool == "patch_many")
            for touch in patches.touches(_usual_markers(patch), path) or [Touch("edit", path)]
            if path
        ]
    return call


def _patches(arguments: object, *, many: bool) -> list[tuple[str, str]]:
    """Each file with its patch. A block for many files has a heading for each, or names one file for each hunk."""
    if listed := objects(embedded(dig(arguments, "patches"))):
        return [pair for each in listed for pair in _patches(each, many=False)]
    path, text = string(dig(arguments, "path")) or "", text_of(dig(arguments, "patch") or dig(arguments, "content"))
    if not many:
        return [(path, text)]
    if headed := re.split(r"(?m)^=== PATH: (.+) ===$", text)[1:]:
        return list(zip(headed[::2], headed[1::2], strict=True))
    return list(zip(path.split(), re.split(r"(?m)^(?=<<<<<<< ORIGINAL)", text)[1:], strict=False))


def _usual_markers(patch: str) -> str:
    return patch.replace("<<<<<<< ORIGINAL", "<<<<<<< SEARCH").replace(">>>>>>> UPDATED", ">>>>>>> REPLACE")


def log_folders(finder: LogFinder) -> list[str]:
    own = {"darwin": "<app>/gptme/logs", "win32": "${LOCALAPPDATA:-~/AppData/Local}/gptme/gptme/logs"}
    roots = ["${GPTME_LOGS_HOME:-${XDG_DATA_HOME:-~/.local/share}/gptme/logs}", own.get(finder.machine.platform)]
    return finder.expand(*filter(None, roots))


AGENT = Agent(
    "gptme",
    "gptme",
    [Logs(log_folders, "*/conversation.jsonl", read)],
    keeps_cd="for every tool",
    resume=("gptme", "--name", "{id}"),
    checked="program",
)
