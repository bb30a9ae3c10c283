"""Events to turns, the same way for every agent."""

from collections import Counter, deque
from collections.abc import Callable
from typing import Any

from msgspec import Struct, field, structs

from backtrail.events import (
    Alias,
    Answer,
    Aside,
    Call,
    Event,
    Facts,
    KeepsCd,
    Material,
    Prompt,
    Relayed,
    Result,
    Rewind,
    Session,
    Statement,
    Thinking,
)
from backtrail.formats import plans_and_reports
from backtrail.formats.dispatchers import dispatched
from backtrail.formats.log import MEGABYTE, Checkpoint, Log
from backtrail.formats.long_text import shortened
from backtrail.formats.shell.persistent_cwd import folder_after
from backtrail.formats.times import instant
from backtrail.formats.tools import interpret
from backtrail.formats.vocabulary import local_server, tool_kind
from backtrail.ingest.checkouts import stated_repository
from backtrail.ingest.logs.rewinds import Withdrawal
from backtrail.ingest.records import SessionRecord, Sighting, mark, storable
from backtrail.masking.mask import mask
from backtrail.masking.repeats import without_candidates
from backtrail.masking.rule import FIRST_RELEASED
from backtrail.model import CONTAINERS, Speech, Step, Tool, Touch, Turn
from backtrail.paths import resolve

LARGEST_TURN = 16 * MEGABYTE  # of text; the work after that goes on in another turn, so that memory is bounded
STEP_COST = 400  # the memory that a step takes beside its text

Finished = Callable[[SessionRecord, Sighting, int, Turn], None]  # the number is the turn's weight


class Context(Struct):
    """What is known of a session at one point in its log."""

    session: SessionRecord
    cwd: str = ""
    branch: str = ""
    model: str = ""
    clock: int = 0
    repeats: dict[str, int] = {}  # how often each prompt with neither id nor time has been said
    asked: bool = False
    shell_folder: str = ""  # where `cd` has left a shell that lives on from call to call


class Restart(Struct):
    """A point just before a turn, from which the log can be read again."""

    checkpoint: Checkpoint
    context: Context
    stored: tuple[int, int] = (0, 0)  # of a very long turn: its mark, and how many of its parts are complete


class _Exchange(Struct, gc=False):
    call: Call
    cwd: str
    subagent: bool
    line: int
    result: Result | None = None
    in_shell: bool = False  # it runs wherever earlier commands leave the shell, and has not ended

    def awaits_result(self) -> bool:
        return self.result is None and self.call.assumed in (None, "failed")


class _EarlyResult(Struct, gc=False):
    result: Result
    restart: Restart | None  # a point before it


class _Draft(Struct):
    prompt: Prompt
    context: Context
    restart: Restart | None
    line: int
    steps: list[Step | _Exchange] = []
    calls: dict[str | None, _Exchange] = {}
    unnamed: deque[_Exchange] = field(default_factory=deque)  # calls with no id that wait for a result
    early: dict[str, _EarlyResult] = {}  # results from just before the prompt whose calls had not come
    wording: str = ""  # of the prompt, as its marks know it
    marks: list[int] = []
    former_wording: str = ""
    former_marks: list[int] = []
    part: int = 0
    size: int = 0
    clock: int = 0
    aliased: bool = False

    def awaits_result(self) -> bool:
        return any(each.awaits_result() for each in self.calls.values())


class TurnBuilder:
    """Takes one log's events in order, and hands each turn to `finished` once nothing more can join it."""

    def __init__(self, log: Log, agent: str, home: str, start: Restart | None, finished: Finished) -> None:
        self.log, self.agent, self.home, self.finished = log, agent, home, finished
        self.context = _copy(start.context) if start else Context(SessionRecord(log.name, agent))
        self.contexts = {self.context.session.name: self.context}
        self.restart = start
        self.keeps_cd: KeepsCd = "no"
        self.stored = start.stored if start else (0, 0)
        self.catching_up = start is not None  # steps before the first prompt are in a turn that is already stored
        self.former_repeats = Counter[int]() if start is None else None
        self.checkpoint: Checkpoint | None = None
        self.offered: _Draft | None = None  # a slash command that no work has followed yet
        self.current: _Draft | None = None
        self.previous: _Draft | None = None  # held while its calls may still be answered
        self.preface: list[Speech] = []  # a summary that came before any prompt, which the first turn takes
        self.early: dict[str, _EarlyResult] = {}  # results since the last prompt whose calls have not come
        self.unpaired: list[int] = []  # the lines of calls whose results never came
        self.withdrawals: list[Withdrawal] = []
        self.delegates: dict[str, TurnBuilder] = {}
        self.handlers: dict[type, Callable[[Any], None]] = {
            Session: self._switch, Facts: self._learn, Prompt: self._ask, Alias: self._alias, Answer: self._say,
            Thinking: self._say, Material: self._attach, Call: self._call, Result: self._answer, Aside: self._aside,
            Relayed: self._relay, Statement: self._state, Rewind: self._rewind,
        }  # fmt: skip

    def take(self, event: Event) -> None:
        try:
            self.handlers[type(event)](event)
        except (TypeError, AttributeError):
            self.log.bad_lines.append((self.log.line, "a record of an unexpected shape"))

    def resume_point(self) -> Restart | None:
        """Where to read from next time: before the earliest turn that could still grow."""
        draft = self.previous if self.previous and self.previous.awaits_result() else self.current
        if draft and draft.restart and draft.part:
            return structs.replace(draft.restart, stored=(draft.marks[0], draft.part))
        return draft.restart if draft else self.restart

    def all_contexts(self) -> list[Context]:
        delegated = {name: context for each in self.delegates.values() for name, context in each.contexts.items()}
        return list((delegated | self.contexts).values())

    def close(self) -> None:
        for draft in (self.previous, self.current):
            if draft:
                self._finish(draft)
        self.previous = self.current = self.offered = None
        self.early = {}
        for delegate in self.delegates.values():
            delegate.close()
            self.contexts = delegate.contexts | self.contexts
        self.delegates = {}

    def _switch(self, event: Session) -> None:
        name = str(event.id)
        if name != self.context.session.name:
            self.close()
            self.context = self.contexts.setdefault(name, Context(SessionRecord(name, self.agent)))
        known = self.context.session
        started = known.started or instant(event.started)
        self.context.session = known._replace(
            kind=event.kind, started=started, parent=_text(event.parent) or known.parent
        )
        if event.remote or event.commit:
            remote, commit = stated_repository(_text(event.remote), _text(event.commit))
            self.context.session = self.context.session._replace(remote=remote, commit=commit)
        self._learn(Facts(event.cwd, event.title, forked_from=event.forked_from))

    def _learn(self, event: Facts) -> None:
        context, known = self.context, self.context.session
        if (cwd := _text(event.cwd)) and (cwd := resolve(cwd, home=self.home)) != context.cwd:
            context.cwd, context.shell_folder = cwd, ""
        context.branch = _text(event.branch) or context.branch
        context.model = _text(event.model) or context.model
        if event.title or event.forked_from or not known.cwd:
            title, forked_from = _text(event.title) or known.title, _text(event.forked_from) or known.forked_from
            context.session = known._replace(title=title, cwd=known.cwd or context.cwd, forked_from=forked_from)
        if self.current and not (self.current.context.model and self.current.steps):
            self.current.context.model = context.model

    def _ask(self, prompt: Prompt) -> None:
        if self.log.latest is not self.checkpoint and self.log.latest:
            self.checkpoint = self.log.latest
            self.restart = Restart(self.checkpoint, _copy(self.context))
        prompt.text = _text(prompt.text).strip()
        self.offered = draft = _Draft(prompt, structs.replace(self.context), self.restart, self.log.line)
        # No secret is hashed, or a turn's marks could confirm a guess at a short password.
        draft.wording, draft.former_wording = without_candidates(mask(prompt.text)), mask(prompt.text, FIRST_RELEASED)
        if not prompt.tentative:
            self._open(self.offered)

    def _open(self, draft: _Draft) -> _Draft:
        at = self._begin(draft)
        context, prompt = self.context, draft.prompt
        if self.preface:  # it lies before the turn's checkpoint
            draft.steps[:0], draft.restart, self.preface = self.preface, None, []
        name, context.asked = context.session.name, True
        if plan := plans_and_reports.handed_plan(prompt.text):
            draft.steps.insert(0, Speech("plan", plan, at, bool(context.session.parent)))
        if plans_and_reports.PLAN_BUTTON.match(prompt.text):
            prompt.plan_from = prompt.plan_from or name
        if prompt.id:
            draft.marks += (mark("id", name, prompt.id), mark("copy", prompt.id, draft.wording))
            former_id = getattr(prompt.id, "former", prompt.id)  # see readers/prompt_ids.py
            draft.former_marks += (mark("id", name, former_id), mark("copy", former_id, draft.former_wording))
        else:
            said = str(mark("said", name, at, draft.wording))
            count = context.repeats[said] = context.repeats.get(said, 0) + 1
            draft.marks.append(mark(said, count))
            former = mark("said", name, at, draft.former_wording)
            if self.former_repeats is not None:
                self.former_repeats[former] += 1
            draft.former_marks.append(mark(former, self.former_repeats[former] if self.former_repeats else count))
            if at:  # a prompt with a time can be a repeat only of the one before it
                context.repeats = {said: count}
        return draft

    def _begin(self, draft: _Draft) -> int | None:
        if self.previous:
            self._finish(self.previous)
        self.previous, self.current, self.offered, self.catching_up = self.current, draft, None, False
        draft.early, self.early = self.early, {}
        if draft.early:  # reading this turn again must meet them again
            draft.restart = next(iter(draft.early.values())).restart
        context = self.context
        draft.prompt.at = at = instant(draft.prompt.at)
        draft.clock = context.clock = max(context.clock, at or 0)
        draft.size += len(draft.prompt.text)
        if at and not context.session.started:
            context.session = context.session._replace(started=at)
        return at

    def _go_on(self, full: _Draft, at: object) -> _Draft:
        prompt = structs.replace(full.prompt, at=instant(at) or full.prompt.at)
        draft = _Draft(prompt, structs.replace(self.context), full.restart, self.log.line, aliased=True)
        draft.marks, draft.former_marks, draft.part = full.marks, full.former_marks, full.part + 1
        self._begin(draft)
        return draft

    def _working(self, at: object) -> _Draft | None:
        """The turn that a step of the agent's belongs to."""
        if self.offered:
            return self._open(self.offered)
        if self.current and self.current.size > LARGEST_TURN:
            return self._go_on(self.current, at)
        if self.current or self.catching_up:
            return self.current
        return self._open(_Draft(Prompt("", at), structs.replace(self.context), self.restart, self.log.line))

    def _alias(self, event: Alias) -> None:
        if (draft := self.offered or self.current) and not draft.aliased:
            draft.marks.append(mark("alias", event.id, draft.wording))
            draft.former_marks.append(mark("alias", getattr(event.id, "former", event.id), draft.former_wording))
            draft.aliased = True

    def _say(self, event: Answer | Thinking | Prompt, *, aside: bool = False) -> None:
        if (text := _text(event.text).strip()) and (draft := self._working(event.at)):
            kind: Any = "answer" if isinstance(event, Answer) else "thinking" if isinstance(event, Thinking) else "task"
            draft.size += STEP_COST + len(text)
            draft.steps.append(Speech(kind, text, instant(event.at), aside or bool(self.context.session.parent)))

    def _state(self, event: Statement, *, aside: bool = False) -> None:
        if not (text := _text(event.text).strip()):
            return
        at, subagent = instant(event.at), aside or bool(self.context.session.parent)
        speech = Speech(event.kind, text, at, subagent, event.outcome, _text(event.question), _text(event.option))
        # These arrive between turns too, and do not make a turn of a slash command.
        if draft := self.current if event.kind in ("summary", "report") else self._working(event.at):
            draft.size += STEP_COST + len(text)
            draft.steps.append(speech)
        elif not self.catching_up:
            self.preface = [speech]

    def _rewind(self, event: Rewind) -> None:
        self.withdrawals.append(Withdrawal(storable(self.context.session.name), event.line, self.log.line))

    def _attach(self, event: Material) -> None:
        if draft := self.offered or self.current:
            if text := _text(event.text).strip():
                draft.steps.append(Speech("material", text))
            if path := _text(event.path):
                touch = Touch("attach", resolve(path, self.context.cwd, self.home), locator=event.locator)
                draft.steps.append(Tool("attach", "ok", (touch,)))

    def _call(self, call: Call, *, aside: bool = False) -> None:
        if not (draft := self._working(call.at)):
            return
        call = dispatched(call)
        known = draft.calls.get(call.id) if call.id else None
        if known and (known.result is None or known.call == call) and known.call.name == call.name:
            known.call = call  # logged twice
        else:
            exchange = _Exchange(call, self.context.cwd, aside or bool(self.context.session.parent), self.log.line)
            draft.calls[call.id or f"\0{len(draft.steps)}"] = exchange
            draft.steps.append(exchange)
            draft.size += STEP_COST + _size(call.arguments) + _size(call.touches)
            if local_server(call.name) in ("serena", "jetbrains"):  # they stay in the project as the agent moves
                exchange.cwd = self.context.session.cwd or exchange.cwd
            elif self.keeps_cd != "no" and not aside:
                exchange.in_shell = self.keeps_cd == "for every tool" or tool_kind(call.name) in ("shell", "powershell")
                self._follow_shell(exchange, ended=call.assumed is not None)
            if not call.id:
                draft.unnamed.append(exchange)
            elif early := self.early.pop(call.id, None) or draft.early.pop(call.id, None):
                self._answer(early.result)

    def _answer(self, result: Result) -> None:
        for draft in (self.current, self.previous):
            if draft and result.id:
                exchange = draft.calls.get(result.id)
            elif draft:
                exchange = draft.unnamed.popleft() if draft.unnamed else None
            if draft and exchange:
                result.output, result.objection = _text(result.output), _text(result.objection)
                if not exchange.result:
                    draft.size += len(result.output) + _size(result.touches)
                exchange.result = result
                self._follow_shell(exchange, ended=True)
                return
        if result.id:
            self.early[result.id] = _EarlyResult(result, self.restart)

    def _follow_shell(self, exchange: _Exchange, *, ended: bool) -> None:
        """Calls that were asked for together run one after another, so a call's folder is known only as it ends."""
        if exchange.in_shell:
            exchange.cwd = self.context.shell_folder or exchange.cwd
            exchange.in_shell = not ended
            if ended and (moved := folder_after(exchange.call, exchange.result, exchange.cwd, self.home)):
                self.context.shell_folder = moved

    def _aside(self, aside: Aside) -> None:
        match aside.event:
            case Call() as call:
                self._call(call, aside=True)
            case Result() as result:
                self._answer(result)
            case Statement() as statement:
                self._state(statement, aside=True)
            case speech:
                self._say(speech, aside=True)

    def _relay(self, relayed: Relayed) -> None:
        if not (delegate := self.delegates.get(relayed.agent)):
            delegate = self.delegates[relayed.agent] = TurnBuilder(self.log, self.agent, self.home, None, self.finished)
            delegate.catching_up = True  # without its task, a step could not be matched with its original
        delegate.take(relayed.event)

    def _finish(self, draft: _Draft) -> None:
        if draft.marks[0] == self.stored[0] and draft.part < self.stored[1]:
            return
        marks = [mark(each, draft.part) for each in draft.marks] if draft.part else draft.marks
        steps = self._steps(draft)
        weight = len(steps) + sum(each.result is not None for each in draft.calls.values())
        self.unpaired += [each.line for each in draft.calls.values() if not (each.result or each.call.assumed)]
        steps = plans_and_reports.without_repeats(steps)
        context, prompt, at = draft.context, draft.prompt, instant(draft.prompt.at)
        turn = Turn(
            prompt.text,
            steps,
            at,
            prompt.cwd or context.cwd or self.context.cwd,
            context.branch,
            context.model,
            prompt.anchor,
            withdrawn=prompt.withdrawn,
            plan_from=_text(prompt.plan_from),
        )
        former = tuple(mark(each, draft.part) if draft.part else each for each in draft.former_marks)
        sighting = Sighting(storable(context.session.name), marks, at, draft.clock, draft.line or None, former)
        self.finished(self.context.session, sighting, weight, turn)

    def _steps(self, draft: _Draft) -> list[Step]:
        steps: list[Step] = []
        for step in draft.steps:
            if isinstance(step, _Exchange):
                self._add_call(steps, step)
            else:
                steps.append(step)
        following = self.current if draft is not self.current else None
        plans_and_reports.settle_plan(steps, following.prompt.text if following else None)
        return steps

    def _add_call(self, steps: list[Step], exchange: _Exchange) -> None:
        call, cwd = exchange.call, exchange.cwd or self.context.cwd
        at, result, before = instant(call.at), exchange.result, len(steps)
        try:
            tool = interpret(call, result, cwd=cwd, home=self.home, at=at, subagent=exchange.subagent)
            plans_and_reports.add_call(steps, call, result, tool)
        except Exception:  # noqa: BLE001 - arguments can be anything, and the rest of the turn must be kept
            self.log.bad_lines.append((self.log.line, "a tool call of an unexpected shape"))
            outcome = result.outcome if result else call.assumed or "unknown"
            steps[before:] = [Tool(_text(call.name), outcome, at=at, subagent=exchange.subagent)]


def _copy(context: Context) -> Context:
    return structs.replace(context, repeats=dict(context.repeats))


def _size(value: object, depth: int = 4) -> int:
    """About how much text a call or a result holds."""
    if isinstance(value, str):
        return len(value)
    if depth and isinstance(value, CONTAINERS):
        size = 0
        for each in value.values() if isinstance(value, dict) else value:
            size += len(each) if isinstance(each, str) else _size(each, depth - 1)
        return size
    return 0


def _text(value: object) -> str:
    """Readers pass on what the log holds, which is not always the type that it should be."""
    return (shortened(value) if len(value) > MEGABYTE else value) if isinstance(value, str) else ""
