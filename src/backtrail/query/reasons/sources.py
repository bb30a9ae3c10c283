"""Every text that might explain a change, with how far it stands from the edit."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from backtrail.model import Speech, Step, Tool, Turn
from backtrail.paths import name_of
from backtrail.query.reasons.comments import comments_in, is_about_another_definition, message_in
from backtrail.query.reasons.replies import states_a_task
from backtrail.query.turns import Turns
from backtrail.text.git_commands import find_commit

MOST_QUOTES = 3
DOUBTS_AHEAD = 12  # turns in which later doubts are looked for
TURNS_AHEAD = 4  # in which the commit is looked for
WITH_SUBAGENTS = 3  # turns back whose sub-agents' own logs are opened
LONGEST_OUTPUT = 600
NO_TURN = 0


class Reach(NamedTuple):
    turns_back: int
    characters: int  # that are read closely
    prompts: int = 1  # that the request may quote


class CommitMessage(NamedTuple):
    hash: str
    text: str


class Subject(NamedTuple):
    """A change to explain."""

    head: int  # NO_TURN for a change that only git knows
    tool: Tool | None  # the call that made it, or most of it
    path: str
    diff: list[str]  # lines marked `+`, `-` or a space
    focus: Sequence[int] = ()  # the places in `diff` that were asked about; none means all of it
    commit: CommitMessage | None = None


class Source(NamedTuple):
    kind: str
    text: str
    head: int | None  # None for git's
    turns_back: int = 0  # negative for a later turn
    messages_away: int = 0
    changes_between: int = 0  # to other files, or in earlier turns
    commits_between: int = 0
    tasks_between: int = 0  # later prompts that stated a task, up to the edit
    after: bool = False
    closing: bool = False  # the last words of its turn
    lines_away: int = 0  # of a comment: how far above the lines it is; negative if below
    turned_down: frozenset[str] = frozenset()  # its sentences for what the person did not choose
    picked: tuple["Source", ...] = ()  # of a prompt: the items of the agent's list that it names
    unaccepted: bool = False  # of a plan


def sources_of(turns: Turns, subject: Subject, turns_back: int) -> list[Source]:
    turn = turns.whole(subject.head)
    position = next((at for at, step in enumerate(turn.steps) if step == subject.tool), len(turn.steps))
    before = _without_answered_menus(list(_before(turns, subject, turn, position, turns_back)))
    before = _with_choices(list(_without_dropped_plans(before))[::-1])[::-1]
    return [*before, *_without_answered_menus(list(_after(turns, subject, turn, position))), *own_sources(subject)]


def own_sources(subject: Subject) -> Iterator[Source]:
    """The change's comments and its commit's message, which need no log."""
    for comment in comments_in(subject.diff, subject.path):
        gaps = (max(place - comment.last, 0) or min(place - comment.first, 0) for place in subject.focus)
        if not subject.focus or not is_about_another_definition(comment, subject.diff, subject.focus):
            yield Source("comment", comment.text, subject.head, lines_away=min(gaps, key=abs, default=0))
    if subject.commit:
        yield Source("commit", subject.commit.text, None, after=True)


def _without_answered_menus(sources: list[Source]) -> list[Source]:
    """The reply holds the question and the option that was chosen. The others are no reason."""
    replies = [source.text for source in sources if source.kind == "reply"]

    def is_menu(source: Source) -> bool:
        question, listed, _ = source.text.partition("\n- ")
        return bool(listed) and source.kind != "reply" and any(f"(agent: {question}" in reply for reply in replies)

    return [source for source in sources if not is_menu(source)]


def _without_dropped_plans(sources: list[Source]) -> Iterator[Source]:
    """`sources` are nearest first."""
    from backtrail.query.reasons.choices import plan_stands, struck_from

    later_plans: list[str] = []
    objection = next_prompt = ""
    for source in sources:
        if not source.unaccepted:
            yield source
        elif plan_stands(source.text, objection, next_prompt, later_plans):
            yield source._replace(turned_down=frozenset(struck_from(source.text, objection)))
        objection = source.text if source.kind == "reply" else ""
        next_prompt = source.text if source.kind == "prompt" else next_prompt
        later_plans += [source.text] * (source.kind == "plan")


def _with_choices(sources: list[Source]) -> list[Source]:
    """`sources` are in order of time."""
    from backtrail.query.reasons.choices import Message, choices_in, turned_down
    from backtrail.query.reasons.menus import one_item_to_a_line

    places = [at for at, each in enumerate(sources) if each.kind in ("prompt", "reply", "answer", "thinking", "plan")]
    talk = [
        Message(sources[at].text.partition(" (agent: ")[0], sources[at].kind in ("prompt", "reply")) for at in places
    ]
    choices, marked = choices_in(talk), list(sources)
    for at, unchosen in zip(places, turned_down(talk, choices), strict=True):
        if unchosen:
            text, earlier = one_item_to_a_line(sources[at].text), sources[at].turned_down
            marked[at] = sources[at]._replace(text=text, turned_down=earlier | unchosen)
    for choice in choices:
        offer, at = sources[places[choice.offered]], places[choice.made]
        items = (offer._replace(text=choice.menu.items[label]) for label in sorted(choice.named))
        marked[at] = sources[at]._replace(picked=tuple(items))
    return marked


def _before(turns: Turns, subject: Subject, turn: Turn, position: int, most: int) -> Iterator[Source]:
    messages = changes = commits = tasks = 0
    for back, head in enumerate([subject.head, *turns.leading_to(subject.head, most)]):
        if back:
            turn = turns.whole(head) if back <= WITH_SUBAGENTS else turns.load(head)
        if back and turn.withdrawn:
            continue
        # A prompt that hands a plan on is not the person's request, if the session that made the plan is at hand.
        opening = "plan" if turn.plan_from and turns.leading_to(head, 1) else "prompt"
        conclusion = _closing(turn) if back else None
        for step in [*reversed(turn.steps if back else turn.steps[:position]), None]:
            if isinstance(step, Tool):
                changes += _changes_another(step, "" if back else subject.path)
                commits += bool(find_commit(step.command))
            if said := _said(step) if step else (opening, _without_hand_off(turn)):
                yield Source(
                    *said,
                    head=head,
                    turns_back=back,
                    messages_away=messages,
                    changes_between=changes,
                    commits_between=commits,
                    tasks_between=tasks,
                    closing=said[1] is conclusion,
                    unaccepted=isinstance(step, Speech) and step.kind == "plan" and step.outcome != "ok",
                )
                messages += 1
        tasks += opening == "prompt" and states_a_task(turn.question)


def _after(turns: Turns, subject: Subject, turn: Turn, position: int) -> Iterator[Source]:
    """The rest of the turn, and the messages of the next commit and pull request."""
    messages = changes = 0
    head: int | None = subject.head
    committed, conclusion, name = False, _closing(turn), name_of(subject.path)
    last_other = max((at for at, step in enumerate(turn.steps) if _changes_another(step, subject.path)), default=0)
    for ahead in range(TURNS_AHEAD + 1):
        for at in range(0 if ahead else position + 1, len(turn.steps)):
            step = turn.steps[at]
            changes += _changes_another(step, subject.path)
            if isinstance(step, Tool) and step.outcome != "rejected" and (message := message_in(step.command)):
                if not (committed and message[0] == "commit"):
                    yield Source(*message, head, -ahead, messages, changes, after=True)
                committed |= message[0] == "commit" and step.outcome != "failed"
            elif not ahead and isinstance(step, Speech) and step.outcome != "rejected" and (said := _said(step)):
                # Words among the changes to other files are about those, whatever names they share with ours.
                if at > last_other or name in step.text:
                    yield Source(*said, head, 0, messages, changes, after=True, closing=said[1] is conclusion)
                messages += 1
        if committed or not (head := head and turns.following(head)):
            return
        turn = turns.load(head)


def _closing(turn: Turn) -> str | None:
    """Nothing for a turn that the next prompt cut short."""
    last = next((step for step in reversed(turn.steps) if isinstance(step, Tool) or step.kind == "answer"), None)
    return turn.conclusion if isinstance(last, Speech) else None


def _without_hand_off(turn: Turn) -> str:
    """A prompt, less what the agent's program wrote round a plan that it handed on."""
    return next((plan for plan in turn.said("plan") if turn.plan_from and plan in turn.question), turn.question)


def _said(step: Step) -> tuple[str, str] | None:
    if isinstance(step, Tool):
        if step.objection:
            return "reply", step.objection
        failed = step.outcome == "failed" and step.command and step.output
        return ("output", step.output[-LONGEST_OUTPUT:]) if failed else None
    if step.kind == "reply":
        agents = " ".join(filter(None, [step.question, step.option]))
        return "reply", f"{step.text} (agent: {agents})" if agents else step.text
    if step.kind == "todo":
        return None
    return step.kind, step.text


def _changes_another(step: Step, path: str) -> bool:
    return isinstance(step, Tool) and any(touch.changed and touch.path != path for touch in step.touches)
