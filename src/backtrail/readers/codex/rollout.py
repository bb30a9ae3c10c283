"""Rollouts: JSON lines of `{timestamp, type, payload}` that hold Responses items, and events that repeat them."""

import html
import re
import zlib
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import msgspec

from backtrail.events import (
    Alias,
    Answer,
    Event,
    Facts,
    Material,
    Problem,
    Prompt,
    Session,
    Statement,
    Thinking,
)
from backtrail.formats import jsonl, reviews
from backtrail.formats.fields import UUID, embedded, first_record, object_of, objects, string_at
from backtrail.formats.injected import inside, spoken
from backtrail.formats.log import Log
from backtrail.readers.branches import Branches
from backtrail.readers.codex import imports
from backtrail.readers.codex.calls import Calls
from backtrail.readers.codex.records import Line, Payload
from backtrail.readers.codex.user_text import request, typed
from backtrail.readers.model_apis import openai_responses
from backtrail.readers.model_apis.openai_responses import Block, text_of, texts

REPORTS = frozenset(
    ["CommandExecution", "FileChange", "McpToolCall", "exec_command_end", "patch_apply_end", "mcp_tool_call_end"]
)
# Kinds that say nothing of the work, or nothing that another record does not.
BOOKKEEPING = frozenset(
    """
    token_count token_usage_record world_state inter_agent_communication_metadata thread_settings_applied
    context_compacted undo_completed error warning
    guardian_assessment injected_message item_started session_configured turn_diff plan_update stream_error
    web_search_end image_generation_end view_image_tool_call dynamic_tool_call_request dynamic_tool_call_response
    sub_agent_activity collab_agent_spawn_end collab_agent_interaction_end collab_waiting_end collab_close_end
    collab_resume_end exec_command_begin patch_apply_begin mcp_tool_call_begin agent_reasoning_section_break
    additional_tools ghost_snapshot compaction compaction_summary compaction_trigger context_compaction
    security_risk_score realtime_item tool_search_call tool_search_output image_generation_call
    HookPrompt DynamicToolCall CollabAgentToolCall SubAgentActivity WebSearch ImageView Extension ImageGeneration
    ContextCompaction Sleep
    """.split()  # noqa: SIM905 - a literal would take a line for each
)
# Threads in which the program asks a model for its own ends, such as whether to approve a command.
INTERNAL_THREADS = frozenset(["guardian", "guardian_review", "compact", "memory_consolidation"])

STATED_FOLDER = re.compile(r"<environment_context>\s*(?:<cwd>|Current working directory: )([^<\n]+)")
REPLY_TAG = "send_user_message_question_reply"
SUMMARY_PREFACE = "Another language model started to solve this problem"
GOAL_CONTEXT = re.compile(r'<goal_context>|<codex_internal_context source="goal">')
CITATION = "<oai-mem-citation>"
PLAN = re.compile(r"^<proposed_plan>$(.*?)(?:^</proposed_plan>$|\Z)", re.MULTILINE | re.DOTALL)


class Place(msgspec.Struct, array_like=True, gc=False):
    """What a reading must know to start at a prompt."""

    session: str = ""
    origin: str = ""  # the first of a line of forks
    subagent: bool = False
    commands_reported: bool = False
    turn: str | None = None
    asked: int = 0  # prompts within that turn
    running: bool = False
    prompts: int = 0
    standing: list[Any] = []  # the state of Branches
    goal: int = 0  # a checksum of the latest objective


class Said(NamedTuple):
    text: str
    at: object
    plan: bool = False

    def event(self) -> Event:
        if self.plan:
            return Statement("plan", self.text, self.at, "unknown")
        return Answer(reviews.readable(self.text), self.at)


def recognise(head: bytes) -> bool:
    first = first_record(head)
    enveloped = first.get("type") == "session_meta" and "payload" in first
    return enveloped or {"id", "timestamp", "instructions"} <= first.keys()


def read(log: Log) -> Iterator[Event]:
    return _Rollout(log).events(log.records(Line))


def read_document(log: Log) -> Iterator[Event]:
    """The form that came before JSON lines: one object of `session` and `items`."""
    document = object_of(log.document())
    items = document.get("items")
    records = [document.get("session"), *items] if isinstance(items, list) else []
    return _Rollout(log).events(filter(None, (jsonl.conform(record, Line) for record in records)))


class _Rollout:
    def __init__(self, log: Log) -> None:
        self.log = log
        self.place = msgspec.convert(log.state or [], Place)
        self.out: list[Event] = []
        self.calls = Calls(self.out)
        self.calls.commands_reported = self.place.commands_reported
        self.internal = False
        self.first_ordinal = 0  # a sub-agent's file opens with a copy of its parent's history
        self.copying = False
        self.importing = False
        self.branches = Branches(self.place.standing)
        # An event usually follows a user message to confirm it, and a compaction may follow an answer to disown it.
        self.unconfirmed: list[Said] = []
        self.undecided: list[Said] = []
        self.heard: dict[tuple[type, str], set[str]] = {}  # the kinds of record that gave each text of this turn
        self.unaliased = False
        self.last_answer = ""

    def events(self, lines: Iterable[Line]) -> Iterator[Event]:
        out = self.out
        for line in lines:
            payload = line.payload or _unenveloped(line)
            kind = line.type if line.type in BOOKKEEPING else payload.type or line.type
            if kind in BOOKKEEPING or (line.ordinal is not None and line.ordinal < self.first_ordinal):
                continue
            if kind in ("task_started", "turn_started"):
                imported = (payload.turn_id or "").startswith(imports.TURN_PREFIX)
                self.importing = imported and (self.importing or imports.has_original(self.log, self.place.session))
            if self.importing and kind not in ("thread_name_updated", "thread_goal_updated"):
                self.log.left_out.add(self.place.session)
                continue
            if self.copying and self._is_copy(payload):
                continue
            if not self.place.session and kind != "session_meta":
                self._header(Payload())
            self._record(kind, payload, line)
            if self.internal:
                self.log.left_out.add(self.place.session)
                return
            if out:
                yield from out
                out.clear()
        # Within a numbered turn, the event that confirms a message is still to be written.
        if self.place.running:
            self.unconfirmed.clear()
        self._catch_up()
        self.calls.close_scripts()
        self._alias_by_answer()
        yield from out

    def _record(self, kind: str | None, payload: Payload, line: Line) -> None:
        at = line.timestamp
        if kind in openai_responses.CALLS:
            self._catch_up()
            if self.unaliased and payload.call_id:
                self.out.append(Alias(payload.call_id))
                self.unaliased = False
            self.calls.begin(payload, at)
        elif kind in openai_responses.OUTPUTS:
            self.calls.end(payload)
        elif kind in REPORTS:
            self._catch_up()
            turn = self.place.turn
            self.calls.report(payload, at, late=turn is not None and payload.turn_id not in (None, turn))
        elif kind == "item_completed" and (item := payload.item):
            if item.type not in BOOKKEEPING:
                item.turn_id = payload.turn_id
                self._record(item.type, item, line)
        elif kind == "history_mutation":
            for item in payload.items or () if payload.operation == "append" else ():
                if item.type not in BOOKKEEPING:
                    self._record(item.type, item, Line(kind, timestamp=at))
        elif not (self._speech(kind, payload, line) or self._setting(kind, payload, at)) and kind:
            self.out.append(Problem("unknown-kind", kind))

    def _speech(self, kind: str | None, payload: Payload, line: Line) -> bool:
        at, source = line.timestamp, f"{line.type}/{kind}"
        match kind:
            case _ if payload.role == "user":
                self._user_message(payload, at, source)
            case _ if payload.role == "assistant":
                if not (line.metadata and line.metadata.compaction_output):
                    self._assistant_message(payload, at, source)
            case "reasoning" | "Reasoning" | "agent_reasoning" | "agent_reasoning_raw_content":
                for content in (payload.summary, payload.content, payload.summary_text, payload.raw_content):
                    for text in texts(content) if content else ():
                        self._say(Thinking, text, at, source)
                self._say(Thinking, text_of(payload.text), at, source)
            case "agent_message" | "inter_agent_communication" if line.type != "event_msg":
                self._task(payload, at)
            case "agent_message" | "AgentMessage" | "Plan":
                for text in texts(payload.message or payload.content or payload.text):
                    self._say(Answer, text.partition(CITATION)[0], at, source, plan=kind == "Plan")
            case "user_message" | "UserMessage":
                self._user_event(payload, at, source)
            case "thread_goal_updated":
                # The model can set a goal too, by a call within a turn.
                by_model = self.place.running and payload.goal_turn is not None
                self._goal(string_at(payload.goal, "objective") or "", at, source, by_model=by_model)
            case "entered_review_mode" | "EnteredReviewMode":
                self._catch_up()
                self._prompt(f"/review {payload.user_facing_hint or ''}", at, tentative=True)
            case "exited_review_mode" | "ExitedReviewMode":
                self._catch_up()
                self.out.append(Statement("review", reviews.verdict_text(payload.review_output), at))
            case _:
                return payload.role is not None
        return True

    def _setting(self, kind: str | None, payload: Payload, at: object) -> bool:
        place = self.place
        match kind:
            case "session_meta":
                payload.timestamp = payload.timestamp or at
                self._header(payload)
            case "turn_context":
                self.out.append(Facts(cwd=payload.cwd, model=payload.model))
            case "task_started" | "turn_started":
                place.turn, place.asked, place.running = payload.turn_id, 0, payload.turn_id is not None
            case "task_complete" | "turn_complete" | "turn_aborted":
                self._catch_up()
                place.running = False
            case "compacted":
                summary = text_of(payload.message)
                self.undecided = [said for said in self.undecided if said.text not in summary]
                self._catch_up()
                own = summary.partition("\n")[2] if summary.startswith(SUMMARY_PREFACE) else summary
                self.out.append(Statement("summary", own, at))
            case "thread_rolled_back":
                self._catch_up()
                self.out += self.branches.back(payload.num_turns)
            case "thread_name_updated":
                self.out.append(Facts(title=payload.thread_name))
            case _:
                return False
        return True

    def _header(self, meta: Payload) -> None:
        place = self.place
        named = UUID.search(self.log.name)
        own = meta.id or string_at(meta.session_id) or (named[0] if named else self.log.name)
        branch = string_at(meta.git, "branch")
        if own == place.session:
            self.out.append(Facts(branch=branch))
        elif place.session:
            # A fork copies its parent's header along with the rest.
            if place.origin == place.session and not place.subagent:
                self.out.append(Facts(forked_from=own))
            place.origin = own
        else:
            source = meta.source
            parent = meta.parent_thread_id or string_at(source, "subagent", "thread_spawn", "parent_thread_id")
            roles = (meta.thread_source, *(string_at(source, *keys) for keys in (["subagent"], ["subagent", "other"])))
            self.internal = string_at(source, "internal") is not None or not INTERNAL_THREADS.isdisjoint(
                map(str, roles)
            )
            place.session = place.origin = own
            place.subagent = parent is not None
            place.commands_reported = self.calls.commands_reported = meta.history_mode == "paginated"
            self.first_ordinal = meta.subagent_history_start_ordinal or 0
            self.copying = bool(parent and meta.forked_from_id and not self.first_ordinal and _birth(own))
            forked_from = None if parent else meta.forked_from_id
            remote, commit = (string_at(meta.git, key) for key in ("repository_url", "commit_hash"))
            session = Session(own, meta.cwd, None, meta.timestamp, forked_from, parent, "chat", remote, commit)
            self.out += (session, Facts(branch=branch))

    def _is_copy(self, payload: Payload) -> bool:
        """Where no ordinal marks its end, the copy lasts until a turn that is younger than the thread."""
        if payload.type in ("task_started", "turn_started"):
            self.copying = "" < _birth(payload.turn_id or "") < _birth(self.place.session)
        return self.copying

    def _user_message(self, message: Payload, at: object, source: str) -> None:
        if at is None and (folder := STATED_FOLDER.match(text_of(message.content))):
            self.out.append(Facts(cwd=folder[1].strip()))
        if notice := inside("subagent_notification", text_of(message.content)):
            self._catch_up()
            self.out.append(Statement("report", string_at(object_of(notice), "status", "completed") or "", at))
        if not self.place.prompts and GOAL_CONTEXT.match(context := text_of(message.content)):
            self._goal(html.unescape(inside("objective", context)), at, source, by_model=False)
        # Releases that number their turns log an event for all that a person types during one.
        if self.place.running and self.place.asked:
            return
        text = spoken(typed(message))
        if text and not self._is_repeat(Prompt, text, source):
            if not self.unconfirmed:
                self._leave_turn(text)
            self.unconfirmed.append(Said(text, at))

    def _user_event(self, event: Payload, at: object, source: str) -> None:
        if event.kind in ("environment_context", "user_instructions"):
            return
        blocks = [each for each in event.content if isinstance(each, Block)] if isinstance(event.content, list) else []
        paths = texts(event.local_images) + [each.path for each in blocks if each.type == "local_image" and each.path]
        pictured = paths or event.images or any(block.type == "image" for block in blocks)
        text = spoken(text_of(event.message or event.content)) or ("[image]" if pictured else "")
        if not text or (not self.unconfirmed and self._is_repeat(Prompt, text, source)):
            return
        if text.startswith(f"<{REPLY_TAG}>") and (rows := objects(embedded(inside(REPLY_TAG, text)))):
            self._catch_up()
            self.out += (
                Statement("reply", row.get("answer", ""), at, question=row.get("question", "")) for row in rows
            )
            return
        if self.unconfirmed:
            at = self.unconfirmed[-1].at
            self.unconfirmed.clear()
        else:
            self._leave_turn(text)
        self.heard.setdefault((Prompt, _squeezed(text)), set()).add(source)
        self._prompt(text, at)
        self.out += (Material(path=path) for path in paths)

    def _goal(self, objective: str, at: object, source: str, *, by_model: bool) -> None:
        """`/goal` logs no message, and the goal is logged again whenever its status or its cost changes."""
        checksum = zlib.crc32(objective.strip().encode(errors="replace"))
        if checksum not in (0, self.place.goal) and not by_model and not self._is_repeat(Prompt, objective, source):
            self._leave_turn(objective)
            self._prompt(objective, at)
        self.place.goal = checksum

    def _task(self, message: Payload, at: object) -> None:
        """A message between agents. Only a sub-agent's task and its final report are kept."""
        head, _, body = text_of(message.content).rpartition("\nPayload:\n")
        if "FINAL_ANSWER" in head:
            self._catch_up()
            self.out.append(Statement("report", body, at))
        if not self.place.subagent or not (message.trigger_turn or "NEW_TASK" in head):
            return
        for block in message.content if isinstance(message.content, list) else ():
            # Some providers leave it legible. Cipher text has no spaces.
            if isinstance(block, Block) and " " in (block.encrypted_content or ""):
                body += block.encrypted_content or ""
        self._catch_up()
        self._leave_turn(body)
        self._prompt(body or head.partition("\n")[2].partition("\n")[0], at)

    def _assistant_message(self, message: Payload, at: object, source: str) -> None:
        for whole in texts(message.content):
            if whole.startswith('{"author":"/') and (mail := jsonl.conform(object_of(whole), Payload)):
                self._task(mail, at)
                continue
            # Events give a plan apart from the words round it, and leave citations out.
            parts = PLAN.split(whole.partition(CITATION)[0]) if "<" in whole else [whole]
            for number, text in enumerate(map(str.strip, ("".join(parts[::2]), *parts[1::2]))):
                if text not in ("", imports.END_MARK) and not self._is_repeat(Answer, text, source):
                    self._catch_up()
                    self.undecided.append(Said(text, at, plan=number > 0))

    def _say(self, kind: type[Answer | Thinking], text: str, at: object, source: str, *, plan: bool = False) -> None:
        if (text := text.strip()) not in ("", imports.END_MARK) and not self._is_repeat(kind, text, source):
            self._catch_up()
            self.out.append(Said(text, at, plan).event() if kind is Answer else Thinking(text, at))
            if kind is Answer:
                self.last_answer, self.calls.refused = text, None

    def _is_repeat(self, kind: type, text: str, source: str) -> bool:
        """Whether another kind of record gave this text. The same kind giving it again means that it was said again."""
        if kind is not Prompt and self.unconfirmed:
            self._catch_up()
        sources = self.heard.setdefault((kind, _squeezed(text)), set())
        if source in sources:
            sources.clear()
        sources.add(source)
        return len(sources) > 1

    def _catch_up(self) -> None:
        """Let go of what was held back: nothing came to say otherwise."""
        if self.undecided:
            self.out += (said.event() for said in self.undecided)
            self.last_answer, self.calls.refused, self.undecided = self.undecided[-1].text, None, []
        while self.unconfirmed:
            said = self.unconfirmed.pop(0)
            self._prompt(said.text, said.at)

    def _leave_turn(self, prompt: str) -> None:
        self._catch_up()
        settled = self.calls.next_turn(request(prompt)[0])
        self._alias_by_answer()
        self.heard = {key: sources for key, sources in self.heard.items() if key == (Prompt, _squeezed(prompt))}
        # A reading that started here could not finish the calls of the turn before.
        if settled:
            self.place.standing = self.branches.state
            self.log.checkpoint(msgspec.to_builtins(self.place))

    def _prompt(self, text: str, at: object, *, tentative: bool = False) -> None:
        place = self.place
        words, materials = request(text)
        prompt_id = None if at else f"{place.session}/{place.prompts}"
        if place.running:
            prompt_id = f"{place.turn}/{place.asked}" if place.asked else place.turn
        if words.startswith("<codex_delegation>"):  # from the agent of another thread
            self.out += (Prompt("", at, prompt_id), Statement("task", inside("input", words), at))
        else:
            self.out += (Prompt(words, at, prompt_id, tentative), *materials)
        self.unaliased, self.last_answer = not place.running, ""
        if place.running and place.asked:  # Orca knows a prompt sent into a running turn only by that turn
            self.out.append(Alias(str(place.turn)))
        place.asked += 1
        place.prompts += 1
        self.branches.add(self.log.line)

    def _alias_by_answer(self) -> None:
        """A copy of an unnumbered turn is known by its first call or, with none, by its place and its answer."""
        if self.unaliased and self.last_answer:
            digest = zlib.crc32(self.last_answer.encode(errors="replace"))
            self.out.append(Alias(f"{self.place.origin}/{self.place.prompts}/{digest}"))
        self.unaliased = False


def _unenveloped(line: Line) -> Payload:
    fields: dict[str, Any] = {name: getattr(line, name) for name in openai_responses.Item.__struct_fields__}
    if line.type is None and line.role is None and line.id:
        fields |= {"type": "session_meta", "timestamp": line.timestamp, "git": line.git}
    return Payload(**fields)


def _squeezed(text: str) -> str:
    return text.replace("\n", "").strip().removeprefix("/goal ")


def _birth(uuid: str) -> str:
    """The time at the head of a version 7 UUID, as text that sorts. Empty for any other id."""
    return uuid[:13] if uuid[14:15] == "7" and UUID.fullmatch(uuid) else ""
