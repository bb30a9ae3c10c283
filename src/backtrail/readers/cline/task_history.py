"""Tasks of the editor extensions that keep `api_conversation_history.json`, and the sessions that succeeded them.

The file is what the model was sent. The person's words are in tags, often within a tool's result, and the agent
speaks to the person through tools.
"""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from backtrail.events import Answer, Call, Event, Facts, Material, Prompt, Result, Session
from backtrail.formats import jsonl
from backtrail.formats.fields import first_record, object_of
from backtrail.formats.injected import spoken
from backtrail.formats.log import Log
from backtrail.formats.log_finder import LogFinder
from backtrail.readers.cline import outcomes, xml_calls
from backtrail.readers.model_apis import anthropic
from backtrail.readers.prompt_ids import known_by_wording

PATTERN = "*/api_conversation_history.json"
SPEAKING = {
    "attempt_completion": "result", "ask_followup_question": "question", "ask_question": "question",
    "plan_mode_respond": "response", "plan_mode_response": "response", "act_mode_respond": "response",
    "submit_and_exit": "summary",
}  # fmt: skip
BATCHES = {"run_commands": "commands", "read_files": "files"}
OPENING = re.compile(rb"\s*\[\s*\{[^<]{0,400}<(?:task|user_message)>")
HEADER = re.compile(r"\[(\w+)(?:\]| .{0,20000}?\]) Result:\s*", re.DOTALL)
SAID = re.compile(r"^<(task|user_message|feedback|answer|user_input)(?: [^<>\n]*)?>", re.MULTILINE)
APPENDED = re.compile(r"\n<(?:file_content|folder_content|url_content|environment_details)[ >]")
MENTIONED = re.compile(r'^<file_content path="([^"\n]+)">', re.MULTILINE)
SEE_BELOW = re.compile(r" \(see below for [\w ]+\)")
NOTICE = re.compile(r"<mode_notice>[^<]*</mode_notice>")
COMMAND = re.compile(r'<user_command slash="([^"]{1,200})">.{0,100000}?</user_command>', re.DOTALL)
INJECTED = re.compile(
    r"\[(?:ERROR|SYSTEM|NOTE|TASK RESUMPTION)\]|<\w+_(?:content|instructions)|#+ (?:task_progress|TODO LIST)"
    r"|Warning: this is a legacy conversation|Tool \[|Skipping tool|This session is being continued"
    r"|Please continue from the following summary|Subtask \S+ completed|The user approved switching to act mode"
)
FOLDER = re.compile(r"^# Current Work(?:ing|space) Directory \((.+)\) Files", re.MULTILINE)
CLOCK = re.compile(r"^Current time in ISO 8601 UTC format: (\S+)", re.MULTILINE)


def folders(finder: LogFinder, extension: str, setting: str = "") -> Iterator[str]:
    """An extension's task folders in each editor, with those that its storage setting names."""
    pattern = rf'(?m)^(?!\s*//).*?"{re.escape(setting)}"\s*:\s*("(?:[^"\\\n]|\\[\\/"])+")'  # the file has comments
    for user in finder.expand("<code>", "~/.vscode-server/data/User"):
        storage = os.path.join(user, "globalStorage", extension)
        yield os.path.join(storage, "tasks")
        if setting and finder.watch(user) and (moved := re.search(pattern, finder.text(f"{user}/settings.json"))):
            yield os.path.join(finder.machine.path(jsonl.parse(moved[1])), "tasks")


def read(log: Log) -> Iterator[Event]:
    item = log.sidecar("history_item.json")
    session = Session(os.path.basename(log.folder), item.get("workspace"), parent=item.get("parentTaskId"))
    return Task(log, session).events(log.document())


def recognise(head: bytes) -> bool:
    return bool(OPENING.match(head)) and first_record(head.lstrip()[1:]).get("role", "user") == "user"


def names_modes(head: bytes) -> bool:
    """Tells the tasks of one line of extensions from the other's, by what they say of their surroundings."""
    return recognise(head) and (b"<slug>" in head or b"# Current Workspace Directory" in head)


class Task:
    """Reads one conversation."""

    def __init__(self, log: Log, session: Session) -> None:
        self.log, self.session = log, session
        self.asked = False
        self.calls: dict[str, tuple[str, int]] = {}  # by id: the name, and how many calls it was split into
        self.waiting: list[tuple[str, str]] = []  # the name and id of the last message's calls, until answered

    def events(self, messages: object) -> Iterator[Event]:
        yield self.session
        yield from known_by_wording(self.session.id, self._messages(messages))

    def _messages(self, messages: object) -> Iterator[Event]:
        for message in anthropic.blocks_of(messages):
            if message.get("isSummary") or message.get("isTruncationMarker"):
                continue
            if message.get("role") == "assistant":
                yield Facts(model=object_of(message.get("modelInfo")).get("id"))
                yield from self._assistant(message)
            elif message.get("role") == "user":
                yield from self._user(message)

    def _assistant(self, message: dict[str, Any]) -> Iterator[Event]:
        self.waiting = []
        for event in anthropic.assistant_events(message.get("content"), message.get("ts")):
            for part in xml_calls.split(event.text, event.at) if type(event) is Answer else [event]:
                yield from self._call(part) if type(part) is Call else [part]

    def _call(self, call: Call) -> Iterator[Event]:
        call.id = call.id or f"tagged-{len(self.calls)}"
        self.waiting.append((call.name, call.id))
        arguments, key = object_of(call.arguments), BATCHES.get(call.name, "")
        batch = arguments[key] if type(arguments.get(key)) is list else []
        self.calls[call.id] = call.name, len(batch)
        if call.name in SPEAKING:
            yield Answer(anthropic.text_of(arguments.get(SPEAKING[call.name])), call.at)
        elif batch:  # each ends in its own way
            yield from (Call(f"{call.id}/{n}", call.name, {key: [one]}, call.at) for n, one in enumerate(batch))
        else:
            yield call

    def _user(self, message: dict[str, Any]) -> Iterator[Event]:
        answers, loose = self._sorted(message.get("content"))
        said: list[str] = []
        for call, pieces in answers.items():
            name = self.calls.get(call, ("", 0))[0]
            if name in SPEAKING:
                said += map(tagged_words, pieces)
            elif pieces:
                yield (result := outcomes.judge(call, name, pieces))
                said.append("" if result.outcome == "rejected" else outcomes.remark(pieces))
        for block in anthropic.blocks_of(message.get("content")):
            if block.get("type") == "tool_result":
                yield from self._reports(block)
        context = "\n".join(loose)
        if not self.session.cwd and (folder := FOLDER.search(context)):
            yield Facts(cwd=folder[1])
        said += map(tagged_words, loose)
        if not any(said) and loose and not answers and object_of(message.get("metadata")).get("userRunSpan") != 0:
            said = [_typed(loose[0])]
        if text := "\n".join(each for each in said if each and not INJECTED.match(each)):
            at = message.get("ts")
            # A task with a numeric id may also be in the newer store, under other ids and times.
            own_id = None if self.session.id.isdigit() else message.get("id") or at
            yield Prompt(text, at or self._time_of(text, context), own_id and str(own_id))
            self.asked = True
            yield from (Material(path=path) for path in MENTIONED.findall(context))

    def _sorted(self, content: object) -> tuple[dict[str, list[str]], list[str]]:
        """The text that answers each call, and the rest."""
        answers: dict[str, list[str]] = {}
        loose: list[str] = []
        following = loose  # a header claims the blocks after it
        by_id = {block.get("tool_use_id") for block in anthropic.blocks_of(content)}
        self.waiting = [(name, call) for name, call in self.waiting if call not in by_id]
        for block in anthropic.blocks_of(content):
            if block.get("type") == "tool_result":
                texts = anthropic.texts(block.get("content"))
                answers.setdefault(str(block.get("tool_use_id")), []).extend(map(_without_header, texts))
                continue
            text = anthropic.text_of(block).strip()
            if header := HEADER.match(text):
                if call := next((call for name, call in self.waiting if name == header[1]), None):
                    self.waiting.remove((header[1], call))
                    following = answers[call] = []
                elif following is loose:
                    following = answers[""] = []
            elif text.startswith(("<environment_details>", "<user_message>")) or INJECTED.match(text):
                following = loose
            following.append(_without_header(text))
        return answers, loose

    def _reports(self, block: dict[str, Any]) -> Iterator[Result]:
        """Results that are flagged or are objects, which say more than the wording."""
        call, content = str(block.get("tool_use_id")), block.get("content")
        name, count = self.calls.get(call, ("", 0))
        reports = anthropic.blocks_of(object_of(content) or content)
        for n in range(count or 1):
            report = reports[n if len(reports) == count else 0] if reports else {}
            failed = block.get("is_error") or report.get("success") is False
            if failed or count or "success" in report or not anthropic.texts(content):
                pieces = [anthropic.text_of(report.get(key)) for key in ("result", "error", "text")]
                result = outcomes.judge(f"{call}/{n}" if count else call, name, [p for p in pieces if p])
                if result.outcome != "rejected":
                    result.outcome = "failed" if failed else "ok"
                yield result

    def _time_of(self, text: str, context: str) -> object:
        if clock := CLOCK.search(context):
            return clock[1]
        if times := self._shown.get(text):
            return times.pop(0)
        return None if self.asked else self.session.started

    @cached_property
    def _shown(self) -> dict[str, list[object]]:
        """When each of the person's messages came on screen."""
        times: dict[str, list[object]] = {}
        try:
            shown = anthropic.blocks_of(self.log.companion("ui_messages.json").document())
        except (OSError, ValueError):
            return times
        for each in shown[:1] + [each for each in shown[1:] if each.get("say") == "user_feedback"]:
            times.setdefault(str(each.get("text")).strip(), []).append(each.get("ts"))
        return times


def _without_header(text: str) -> str:
    header = HEADER.match(text)
    return text[header.end() if header else 0 :].strip()


def tagged_words(text: str) -> str:
    """Attached files follow the words, and may hold the same tags."""
    if not (opening := SAID.search(text)) or APPENDED.search(f"\n{text[: opening.start()]}"):
        return ""
    rest, closing = text[opening.end() :], f"</{opening[1]}>"
    first = max(rest.find(closing), 0)
    appended = APPENDED.search(rest, first)
    words = rest[: appended.start() if appended else None].rpartition(closing)[0]
    return _typed(words)


def _typed(words: str) -> str:
    return spoken(COMMAND.sub(r"/\1", NOTICE.sub("", SEE_BELOW.sub("", words)), count=10))
