"""Reading one log, from the top or from where it was left. This runs in parallel, and writes nothing."""

import json
import os
import time
import zlib
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import zstandard

from backtrail import agents
from backtrail.debug import debug
from backtrail.errors import BacktrailError
from backtrail.events import Event, Problem
from backtrail.formats.fields import within
from backtrail.formats.log import MEGABYTE, Checkpoint, Log, RefusedError
from backtrail.ingest.logs.delegation import exchanges_of
from backtrail.ingest.logs.exclusions import Exclusions, read_exclusions
from backtrail.ingest.logs.rewinds import Withdrawal
from backtrail.ingest.logs.turn_builder import Context, Restart, TurnBuilder
from backtrail.ingest.records import SessionRecord, Sighting, TurnRecord, masked_session, storable, turn_record
from backtrail.machine import Machine, settled_stamp, stamp
from backtrail.model import Turn

UNREAD = -1  # a stamp that matches no file
LARGEST_SHARE = 48 * MEGABYTE  # of a log, read in one go
MOST_HELD = 8 * MEGABYTE  # of the text of finished turns, before they are handed over
TURN_COST = 1024  # the memory that a turn takes beside its text
CHECKED_ENDS = 4 * MEGABYTE
MOST_NAMED_LINES = 50

Problems = dict[tuple[str, str], "array[int]"]  # the lines at which each kind and detail was met


class Settings(NamedTuple):
    home: str
    seconds: float  # that one store may take
    exclusions: Exclusions

    @classmethod
    def of(cls, machine: Machine) -> "Settings":
        try:
            seconds = float(machine.environ.get("BACKTRAIL_STORE_TIMEOUT") or 600)
        except ValueError:
            raise BacktrailError("BACKTRAIL_STORE_TIMEOUT is not a number; give it in seconds") from None
        return cls(machine.home, seconds, read_exclusions(machine))


class Job(NamedTuple):
    log: int
    agent: str
    module: str
    kind: int  # which of the agent's `logs` it is
    path: str
    size: int
    settings: Settings
    stamps: Mapping[str, int] = {}  # of the log and its companions, when last read
    bookmark: str | None = None  # where the last reading left off
    memo: str | None = None  # what the reader asked to be told next time


class Excluded(NamedTuple):
    pattern: str
    session: str
    turn_mark: int | None = None
    whole: bool = False  # the session is known to have begun in the project
    parent: str | None = None
    exchanges: frozenset[int] = frozenset()


class Reading(NamedTuple):
    job: Job
    sessions: list[SessionRecord]
    turns: list[TurnRecord]
    problems: list[tuple[int, str, str, int]]  # first line, kind, detail and count
    from_line: int
    stamps: dict[str, int]
    bookmark: str | None
    memo: str | None
    more: bool  # it stopped early, and another job must go on from here
    gave_turns: bool  # whether or not they were excluded or left out
    seconds: float  # that it took
    interim: bool = False  # the log offers no place to stop at, so the same reading must go on
    excluded: tuple[Excluded, ...] = ()
    withdrawals: tuple[Withdrawal, ...] = ()
    left_out: frozenset[str] = frozenset()  # see `Log.left_out`

    def without_notes_on(self, sessions: set[str], *, keep_place: bool = False) -> "Reading":
        """The notes for next time can quote a title or a prompt. Without a bookmark the log is read from the top."""
        if not sessions:
            return self
        memo = json.loads(self.memo or "null")
        kept = json.dumps({key: memo[key] for key in memo.keys() - sessions}) if isinstance(memo, dict) else None
        return self._replace(bookmark=_untitled(self.bookmark) if keep_place and self.bookmark else None, memo=kept)

    def rest(self) -> Job:
        settings = self.job.settings._replace(seconds=self.job.settings.seconds - self.seconds)
        return self.job._replace(settings=settings, stamps=self.stamps, bookmark=self.bookmark, memo=self.memo)


def read_all(jobs: list[Job]) -> list[Reading]:
    return [next(read(job)) for job in jobs]


def read(job: Job) -> Iterator[Reading]:
    """One share of the log. If that is too much to hold, interim readings come before it."""
    return _Share(job).readings()


class _Share:
    def __init__(self, job: Job) -> None:
        self.job, self.began, self.stamp = job, time.monotonic(), settled_stamp(job.path)
        self.start = start = _restart(job)
        memo = json.loads(job.memo or "null")
        self.log = Log(job.path, start.checkpoint if start else None, memo=memo, seconds=job.settings.seconds)
        self.turns: list[TurnRecord] = []
        self.excluded: list[Excluded] = []
        self.held = 0
        self.builder = TurnBuilder(self.log, job.agent, job.settings.home, start, self._keep)
        self.problems: Problems = defaultdict(lambda: array("L"))

    def readings(self) -> Iterator[Reading]:
        log, builder, checked = self.log, self.builder, 0
        for event in events_of(log, self._events):
            if type(event) is Problem:
                self.problems[event.kind, str(event.detail)[:200]].append(log.line)
                continue
            builder.take(event)
            if len(self.turns) == checked:
                continue
            if self.held > MOST_HELD or log.offset > log.start.offset + LARGEST_SHARE:
                if (point := builder.resume_point()) and point.checkpoint.offset > log.start.offset:
                    log.more = True
                    break
                if self.held > MOST_HELD:
                    yield self._interim(builder)
            checked = len(self.turns)
        point = builder.resume_point()
        builder.close()
        yield self._reading(builder, point)

    def _events(self, log: Log) -> Iterable[Event]:
        # Loaded here, where a failure is counted: a plug-in may have gone since it was surveyed.
        agent = agents.load(self.job.module)
        self.builder.keeps_cd = agent.keeps_cd
        return agent.logs[self.job.kind].read(log)

    def _keep(self, session: SessionRecord, sighting: Sighting, weight: int, turn: Turn) -> None:
        exclusions = self.job.settings.exclusions
        try:
            begun_there = exclusions.for_session(session.cwd, session.remote, self.job.path)
            if pattern := begun_there or exclusions.for_turn(turn):
                debug("%s: a turn is skipped, since %s is excluded", self.job.path, pattern)
                exchanges = exchanges_of(turn, sighting.session, session.parent)
                turn_mark = None if begun_there else sighting.marks[0]
                self.excluded.append(
                    Excluded(pattern, sighting.session, turn_mark, parent=session.parent, exchanges=exchanges)
                )
                return
            record = turn_record(sighting, weight, turn)
        except (TypeError, ValueError, AttributeError):
            self.log.bad_lines.append((sighting.line or 0, "a turn of an unexpected shape"))
        else:
            self.turns.append(record)
            self.held += TURN_COST + zstandard.frame_content_size(record.body)

    def _interim(self, builder: TurnBuilder) -> Reading:
        """It leaves the ledger where it was, so that a reading cut short starts over."""
        reading = self._reading(builder, None)
        return reading._replace(
            stamps=reading.stamps | {self.job.path: UNREAD},
            bookmark=self.job.bookmark if self.start else None,
            memo=self.job.memo,
            more=True,
            interim=True,
        )

    def _reading(self, builder: TurnBuilder, point: Restart | None) -> Reading:
        job, log, contexts = self.job, self.log, builder.all_contexts()
        while log.bad_lines:
            line, why = log.bad_lines.pop()
            self.problems["bad-record", why].append(line)
        while builder.unpaired:
            self.problems["no-result", "the outcomes are unknown"].append(builder.unpaired.pop())
        companions = {path: known for path, known in job.stamps.items() if self.start} | log.companions
        turns, self.turns, self.held = self.turns, [], 0
        excluded, self.excluded = self.excluded, []
        for session in (each.session for each in contexts):
            if pattern := job.settings.exclusions.for_session(session.cwd, session.remote, job.path):
                excluded.append(Excluded(pattern, storable(session.name), whole=bool(session.cwd)))
        return Reading(
            job=job,
            sessions=[masked_session(each.session) for each in contexts if each.session.title or each.asked],
            turns=turns,
            problems=_tally(self.problems, point.checkpoint.line if point else 0),
            from_line=log.start.line,
            stamps=companions | {job.path: UNREAD if log.more or log.retry else self.stamp},
            bookmark=_bookmark(job, point) if point else None,
            memo=None if log.memo is None else json.dumps(log.memo),
            more=log.more,
            gave_turns=bool(log.left_out) or any(each.asked for each in contexts),
            seconds=time.monotonic() - self.began,
            excluded=tuple(excluded),
            withdrawals=tuple(builder.withdrawals),
            left_out=frozenset(map(storable, log.left_out)),
        )


def events_of(log: Log, reader: agents.Reader) -> Iterator[Event]:
    """A reader's events. A record that it trips over costs only itself, and a failure is one more event."""
    while True:
        reached = log.line
        try:
            yield from reader(log)
        except RefusedError as error:
            yield Problem("refused", str(error))
        except TimeoutError:
            yield Problem("timed-out", "took longer than BACKTRAIL_STORE_TIMEOUT")
        except OSError as error:
            log.retry = not isinstance(
                error, PermissionError | FileNotFoundError
            )  # those change the stamp when put right
            yield Problem("unreadable", error.strerror or str(error))
        except Exception as error:  # noqa: BLE001 - a log can hold anything, and the other logs must still be read
            if log.line > reached and log.skip_record():
                yield Problem("bad-record", "a record of an unexpected shape")
                continue
            yield Problem("unreadable", f"not in the expected format ({type(error).__name__})")
        yield from (Problem("refused", why) for why in log.refusals)
        return


def _tally(problems: Problems, settled: int) -> list[tuple[int, str, str, int]]:
    """Counted apart on each side of the bookmark, because what lies after it will be read and counted again."""
    counts: Counter[tuple[Any, ...]] = Counter()
    first: dict[tuple[Any, ...], int] = {}
    for (kind, detail), lines in problems.items():
        shown = storable(detail)
        for line in sorted(lines):
            named = kind == "bad-record" and len(counts) < MOST_NAMED_LINES
            key = (kind, shown, line > settled, line if named else 0)
            counts[key] += 1
            first.setdefault(key, line)
    return [(first[key], key[0], key[1], count) for key, count in counts.items()]


def _bookmark(job: Job, point: Restart) -> str | None:
    context = point.context
    try:
        checksum = fingerprint(job.path, point.checkpoint.offset)
    except OSError:
        return None
    known = (
        masked_session(context.session),
        context.cwd,
        "" if job.settings.exclusions.for_path(context.cwd) else context.branch,
        context.model,
        context.clock,
        context.repeats,
        context.shell_folder,
    )
    return json.dumps([job.size, checksum, point.checkpoint, (*known, point.stored)])


def _untitled(bookmark: str) -> str | None:
    size, checksum, checkpoint, (session, *known) = json.loads(bookmark)
    # A reader's state is mostly ids and counts. One that quotes its log says so, or shows it by holding words.
    state = Checkpoint(*checkpoint).state
    if within(state).get("quotes") or " " in json.dumps(state, separators=(",", ":")):
        return None
    return json.dumps([size, checksum, checkpoint, (SessionRecord(*session)._replace(title=None), *known)])


def _restart(job: Job) -> Restart | None:
    """The bookmark, if the log has only grown since it was made."""
    if not job.bookmark or any(stamp(path) != known for path, known in job.stamps.items() if path != job.path):
        return None
    size, checksum, checkpoint, (session, *known) = json.loads(job.bookmark)
    grown = job.size > size or (job.size == size and job.stamps.get(job.path) == UNREAD)
    try:
        if grown and fingerprint(job.path, checkpoint[0]) == checksum:
            context = Context(SessionRecord(*session), *known[:5])
            context.shell_folder = known[5]
            return Restart(Checkpoint(*checkpoint), context, *map(tuple, known[6:]))
    except OSError:
        return None
    return None


def fingerprint(path: str, length: int) -> int:
    with open(path, "rb", buffering=0) as file:
        checksum = zlib.crc32(file.read(min(length, CHECKED_ENDS)))
        position = file.seek(max(min(length, CHECKED_ENDS), length - CHECKED_ENDS), os.SEEK_SET)
        return zlib.crc32(file.read(length - position), checksum)
