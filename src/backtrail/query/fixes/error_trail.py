"""Following a session from an error to the run in which it was gone."""

from collections.abc import Iterator
from itertools import chain, groupby, islice
from typing import NamedTuple

from backtrail.formats.shell.job_outcomes import JobOutcomes, job_outcomes
from backtrail.formats.shell.jobs import Job
from backtrail.model import Tool, Touch
from backtrail.paths import is_scratch, name_of
from backtrail.query.commands.destructive import is_destructive
from backtrail.query.commands.reruns import ran_its_tests, repeats, resembles
from backtrail.query.fixes.answer import Edit, Fix
from backtrail.query.fixes.related_edits import ErrorLocation, ranked
from backtrail.query.reasons.replies import is_request
from backtrail.query.turns import Turns
from backtrail.text.error_lines import may_tell_of_error
from backtrail.text.error_signatures import LONGEST_LINE, errors_in, file_in, is_vague, without_label
from backtrail.text.reported_errors import fetches_a_log, report_in, reported_errors

LATER_TURNS = 4
MOST_CALLS = 300
MOST_EDITS = 12
MOST_COMMANDS = 6
MOST_CLUES = 5
BOOKKEEPING = ("git add", "git commit", "git push", "git fetch", "git tag", "git stash", "gh ")


class Call(NamedTuple):
    """A tool's call, or a report of errors, which stands as a call that printed it."""

    head: int
    cwd: str
    tool: Tool
    run: JobOutcomes
    errors: dict[str, str]
    source: str = "command"


class Remedy(NamedTuple):
    fix: Fix
    call: Call  # the one that made it


class RemedyExtent(NamedTuple):
    """How far a remedy reaches. Positions count calls from the first failure."""

    last_failure: int
    gone: int | None  # the first run without the error
    rerun: Job | None
    confirmed: bool


def fixes_from(turns: Turns, head: int, marks: set[str], asked: dict[str, str], *, reported: bool) -> Iterator[Remedy]:
    """A fix for each time that one of these errors came up in a turn and something was done about it."""
    calls = _calls(turns, head, marks if reported else set())
    for first in calls:
        if first.head != head:
            return
        met = [mark for mark in first.errors if mark in marks]
        if met and (not all(map(is_vague, met)) or all(map(is_vague, marks))):
            trail = [first]
            ending = _follow(trail, calls, met)
            if not (ending.gone or trail[ending.last_failure].run.failed):
                ending = ending._replace(gone=_end_of_response(turns, trail, ending.last_failure, met))
            if found := _fix(turns, trail, ending, sorted(met, key=[*asked, *met].index)):
                yield found


def _calls(turns: Turns, head: int | None, reported: set[str]) -> Iterator[Call]:
    """Reports are read only for the errors in `reported`."""
    for _ in range(1 + LATER_TURNS):
        if head is None:
            return
        turn = turns.whole(head)
        for step in [None, *turn.steps]:
            text = turn.question if step is None else report_in(step) if reported else ""
            if text and reported and (errors := _told(text, reported)):
                log = step.command or step.name if isinstance(step, Tool) and fetches_a_log(step) else ""
                source = "log" if log else "attachment" if getattr(step, "kind", "") == "material" else "prompt"
                yield Call(head, turn.cwd, Tool("", "ok", command=log, output=text), JobOutcomes(), errors, source)
            elif isinstance(step, Tool):
                run = job_outcomes(step)
                yield Call(head, step.cwd or turn.cwd, step, run, errors_in(step.output) if run.failed else {})
        head = turns.following(head)


def _told(text: str, marks: set[str]) -> dict[str, str]:
    from backtrail.query.fixes.similar_errors import Wording

    found = reported_errors(text)
    lines = {mark: found.get(mark) or Wording(mark).passage_in(text)[:LONGEST_LINE] for mark in sorted(marks)}
    return {mark: line for mark, line in lines.items() if line}


def _end_of_response(turns: Turns, trail: list[Call], report: int, marks: list[str]) -> int | None:
    """The last call of the first turn that acted on a report. After a new request, an edit must fit the error."""
    failure, moved_on = trail[report], False
    for head, calls in groupby(enumerate(trail[report + 1 :], report + 1), key=lambda pair: pair[1].head):
        own = dict(calls)
        moved_on = moved_on or any(is_request(turns.question(each)) for each in _between(turns, failure.head, head))
        edits = _edits(failure, list(own.values()), marks)
        if any(edit.related or not moved_on for edit in edits):
            return max(own)
    return None


def _between(turns: Turns, first: int, last: int) -> list[int]:
    """The turns after the first, up to the last."""
    later = turns.later(first, LATER_TURNS)
    return later[: later.index(last) + 1] if last in later else []


def _follow(trail: list[Call], calls: Iterator[Call], marks: list[str]) -> RemedyExtent:
    """Add calls to the trail until all that failed has passed."""
    last, gone, rerun = 0, None, None
    waiting, stashed = list(trail[0].run.failed), False
    for position, call in enumerate(islice(calls, MOST_CALLS), 1):
        trail.append(call)
        failure = trail[last]
        if any(mark in call.errors for mark in marks):
            last, gone, rerun = position, None, None
            waiting = list(call.run.failed)
            continue
        for job in call.run.passed if waiting else ():
            if job.name == "git stash":
                stashed = {"pop", "apply"}.isdisjoint(job.arguments)
            if stashed and job.kind == "check":
                continue  # it only shows that the error came with the work that was put aside
            if not ran_its_tests(job, call.tool.output, failure.tool.output):
                continue
            same = [each for each in waiting if repeats(job, each, failure.tool.output)]
            waiting = [each for each in waiting if each not in same]
            if not waiting or any(repeats(job, each, trail[0].tool.output) for each in _sole(trail[0])):
                return RemedyExtent(last, gone or position, job, confirmed=not _check_was_altered(trail[last:], job))
            if same or any(resembles(job, each, failure.tool.output) for each in waiting):
                rerun = rerun or job
                gone = gone or (position if _answered(trail[last:], marks) else None)
        # A new error may only hide the old one, unless something was done about the old one.
        if not gone and any(job.name == each.name for job in call.run.failed for each in waiting):
            gone = position if _answered(trail[last:], marks) else None
    return RemedyExtent(last, gone, rerun, confirmed=False)


def _check_was_altered(trail: list[Call], rerun: Job) -> bool:
    """Whether the pass is owed to rewriting a scratch file that was run, or to deleting the test that failed."""
    failing = {file_in(line) for line in trail[0].errors.values()} if rerun.purpose == "test" else set()
    return any(
        (touch.op == "delete" and name_of(touch.path) in failing)
        or (is_scratch(touch.path, call.cwd) and name_of(touch.path) in rerun.text)
        for call in trail[1:]
        for touch in call.tool.touches
        if touch.changed
    )


def _sole(call: Call) -> tuple[Job, ...]:
    return call.run.failed if len(call.run.failed) == 1 else ()


def _answered(trail: list[Call], marks: list[str]) -> bool:
    return _installs_next(trail[1:]) or any(edit.related for edit in _edits(trail[0], trail[1:], marks))


def _fix(turns: Turns, trail: list[Call], ending: RemedyExtent, marks: list[str]) -> Remedy | None:
    first, failure = trail[0], trail[ending.last_failure]
    end = ending.gone or max(at for at, call in enumerate(trail) if call.head == failure.head)
    after = trail[ending.last_failure + 1 : end + 1]
    # Whoever pastes an error asks for its fix, so the edits in reply count even if the error names none of them.
    answered = ending.confirmed or failure.source != "command"
    edits = [edit for edit in _edits(failure, after, marks) if edit.related or answered]
    commands = _commands(after, failure, ending.rerun, only_acts=bool(edits) or not ending.confirmed)
    if not ending.confirmed:
        commands = [] if edits else commands[:1] if ending.rerun or _installs_next(after) else []
    if edits:
        # What was tried before the last failure was not enough, but its edits are still in the code.
        tried = _edits(first, trail[1 : ending.last_failure + 1], marks)
        edits += [edit._replace(related=False) for edit in tried if edit.related and edit not in edits]
    failed, rerun = " && ".join(job.text for job in failure.run.failed), ending.rerun and ending.rerun.text
    changed_call = ending.confirmed and all(job.text != rerun for job in failure.run.failed)
    if not (edits or commands or changed_call):
        return None
    made = next((at for at, call in enumerate(after) if _made(call, edits, commands)), len(after) - 1)
    # A job's text leaves out its here-document or loop, where the harm may be.
    in_full = {job.text: call.tool.command for call in after for job in call.run.passed if not job.whole}
    destructive = [each for each in [*commands, rerun or ""] if is_destructive(f"{each}\n{in_full.get(each, '')}")]
    lines = [failure.errors[mark] for mark in marks if mark in failure.errors]
    found = Fix(
        citation=turns.cite(after[made].head),
        error=lines[0] if failure.source == "command" else without_label(max(lines, key=may_tell_of_error)),
        failed=failed or failure.tool.command,
        commands=commands,
        edits=edits[:MOST_EDITS],
        rerun=rerun,
        confirmed=ending.confirmed,
        destructive=destructive,
        source=failure.source,
    )
    return Remedy(found, after[made])


def _installs_next(calls: list[Call]) -> bool:
    """Whether the very next job was an install, which is a likely remedy even if nothing was run after it."""
    return next((job.purpose == "install" for call in calls for job in call.run.passed), False)


def _made(call: Call, edits: list[Edit], commands: list[str]) -> bool:
    if edits:
        return any(touch.path == edits[0].path and edits[0].diff in touch.diff for touch in _changes(call))
    return any(job.text in commands for job in call.run.passed)


def _edits(failure: Call, calls: list[Call], marks: list[str]) -> list[Edit]:
    lines = [failure.errors[mark] for mark in marks if mark in failure.errors]
    clues = [ErrorLocation(line, failure.tool.output) for line in lines[:MOST_CLUES]]
    touches = (touch for call in calls for touch in _changes(call) if touch.diff or touch.via == "tool")
    return ranked(touches, clues)


def _changes(call: Call) -> list[Touch]:
    return [touch for touch in call.tool.touches if touch.changed and not is_scratch(touch.path, call.cwd)]


def _commands(calls: list[Call], failure: Call, rerun: Job | None, *, only_acts: bool) -> list[str]:
    """What was run that could have changed the outcome."""
    failed = {job.name for job in failure.run.failed}
    about_git = any(name.startswith(("git", "gh ")) for name in failed)
    texts = []
    for call in calls:
        for job in call.run.passed:
            if job is rerun and call is calls[-1]:
                break
            # Building and formatting are routine, unless nothing else explains a pass.
            routine = job.text in (each.text for each in chain(failure.run.passed, failure.run.failed))
            acts = (
                not only_acts and job.name not in failed if job.purpose in ("build", "format") else job.kind == "action"
            )
            lasts = job.kind == "setup" and job.name != "cd" and call.run.passed[-1].kind == "setup"
            shown_as_edit = not job.whole and any(touch.diff for touch in call.tool.touches if touch.changed)
            if (
                (acts or lasts)
                and not (routine or shown_as_edit)
                and (about_git or not job.name.startswith(BOOKKEEPING))
            ):
                texts.append(job.text)
    return list(dict.fromkeys(texts))[-MOST_COMMANDS:]
