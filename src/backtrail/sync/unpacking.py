"""From an untrusted parcel to masked records. This runs in parallel, and writes nothing."""

from typing import NamedTuple

from msgspec.json import Decoder

from backtrail.ingest.checkouts import Checkout
from backtrail.ingest.logs.exclusions import Exclusions, covers, touches_any
from backtrail.ingest.records import SessionRecord, Sighting, TurnRecord, masked_session, turn_record
from backtrail.masking.mask import mask_all
from backtrail.model import Turn
from backtrail.paths import home_of, is_absolute, is_under
from backtrail.sync.parcel_records import SessionLine, TurnLine, turn_of
from backtrail.sync.parcels import BadParcelError, Parcel, unpack

STAND_IN = "[left out of the export]"
NO_WEIGHT = -1  # a stand-in's, which any real copy replaces
_line = Decoder(SessionLine | TurnLine).decode


class ImportRules(NamedTuple):
    """What this machine does not take."""

    home: str
    exclusions: Exclusions
    repositories: frozenset[str]  # the remotes and first commits of the excluded projects


class ImportedSession(NamedTuple):
    session: SessionRecord
    visits: list[tuple[Checkout, int]]
    turns: list[tuple[int, TurnRecord]]  # each with its number
    excluded: list[int]  # the numbers of those that were not taken
    left_out: list[int]  # and of those whose words the export kept back


class Opened(NamedTuple):
    name: str
    machine: str
    written: int
    digests: list[int]  # of the lines that were read
    arrivals: list[ImportedSession]
    problem: str


def open_parcel(rules: ImportRules, parcel: Parcel) -> Opened:
    try:
        header, lines = unpack(parcel)
    except BadParcelError as error:
        return Opened(parcel.name, "", 0, [], [], str(error))
    digests, invalid = [], []
    arrivals: list[ImportedSession] = []
    current, exclusions = None, rules.exclusions
    for number, (digest, text) in enumerate(zip(header.digests, lines, strict=True), 2):
        line = None
        try:
            line = _line(text)
            if isinstance(line, SessionLine):
                exclusions = _exclusions(rules, line)
                arrivals.append(current := _imported_session(line, header.machine, exclusions))
            elif current:
                _add_turn(current, line, exclusions)
            else:
                invalid.append(number)
                continue
            digests.append(digest)
        except Exception:  # noqa: BLE001 - a line can hold anything, and the others must still be read
            invalid.append(number)
            if not isinstance(line, TurnLine):
                current = None  # it may have begun another session
    problem = f"has invalid lines ({len(invalid):,}, from line {invalid[0]}); the rest was read" if invalid else ""
    return Opened(parcel.name, header.machine, header.written, digests, arrivals, problem)


def _imported_session(line: SessionLine, machine: str, exclusions: Exclusions) -> ImportedSession:
    visits = [each for each in line.visits if is_absolute(each.folder) and not covers(exclusions, each.folder)]
    title = None if len(visits) < len(line.visits) or covers(exclusions, line.cwd) else line.title
    facts = line.cwd, line.started, line.forked_from, line.parent, machine
    session = masked_session(SessionRecord(line.name, line.agent, line.kind, title, *facts))
    take = iter(mask_all([text for each in visits for text in (each.folder, each.remote)])).__next__
    masked = [(Checkout(take(), each.first_commit, take(), each.gone), each.latest) for each in visits]
    return ImportedSession(session, masked, [], [], [])


def _add_turn(arrival: ImportedSession, line: TurnLine, exclusions: Exclusions) -> None:
    body = turn_of(line.body)
    turn = body or Turn(STAND_IN, [], line.at)
    if exclusions and (covers(exclusions, arrival.session.cwd) or touches_any(exclusions, turn)):
        arrival.excluded.append(line.number)
    else:
        sighting = Sighting(arrival.session.name, line.marks, line.at, line.clock)
        weight = line.weight if body else NO_WEIGHT
        if turn.question == STAND_IN:
            arrival.left_out.append(line.number)
        arrival.turns.append((line.number, turn_record(sighting, weight, turn, clipped=True)))


def _exclusions(rules: ImportRules, session: SessionLine) -> Exclusions:
    """An excluded project is also excluded under another machine's home, and wherever it is checked out there."""
    home = home_of(session.cwd or "")
    moved = [home + each[len(rules.home) :] for each in rules.exclusions if home and is_under(each, rules.home)]
    same = [each.folder for each in session.visits if {each.remote, each.first_commit} & rules.repositories]
    return Exclusions((*rules.exclusions, *moved, *same), home)
