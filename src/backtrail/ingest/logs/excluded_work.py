"""Keeping out what an excluded turn leaves elsewhere, in titles and in sub-agents, and remembering what was excluded.

A log is read again long after the worktree or link that tied it to the project has gone, and a title can come from a
file that names no project. So hashes of what was excluded are kept among those of what was forgotten. Each holds the
entry of `exclude` that caused it, and lapses when that entry is taken out.
"""

from backtrail.ingest.logs.delegation import exchanges_of
from backtrail.ingest.logs.exclusions import touches_any
from backtrail.ingest.logs.reading import Excluded, Reading
from backtrail.ingest.records import SessionRecord, mark
from backtrail.ingest.session_secrets import family
from backtrail.ingest.writer import Archive
from backtrail.store import bodies

NO_FORGETTING = 0  # in place of the time of the `forget` that a hash belongs to


def without_excluded(reading: Reading, archive: Archive) -> Reading:
    """What may be stored of a reading. What earlier readings stored too soon is taken back."""
    if not reading.job.settings.exclusions:
        return reading
    bans = _Bans(reading, archive)
    for each in reading.excluded:
        bans.note(each)
    bans.follow_exchanges()
    whole = {each.name for each in reading.sessions if bans.pattern("session", each.name, each.parent)}
    turns = [
        turn
        for turn in reading.turns
        if turn.sighting.session not in whole and not bans.pattern("turn", turn.sighting.marks[0])
    ]
    untitled = whole | {each.name for each in reading.sessions if bans.pattern("title", each.name)}
    sessions, with_turns = list[SessionRecord](), {turn.sighting.session for turn in turns}
    for session in reading.sessions:
        if session.name not in untitled:
            sessions.append(session)
            continue
        _drop_title(archive, session.agent, session.name)
        if session.name in with_turns:
            sessions.append(session._replace(title=None))
    return reading._replace(sessions=sessions, turns=turns).without_notes_on(untitled, keep_place=True)


class _Bans:
    def __init__(self, reading: Reading, archive: Archive) -> None:
        self.reading, self.archive, self.db = reading, archive, archive.db
        self.agent, self.exclusions = reading.job.agent, reading.job.settings.exclusions

    def pattern(self, kind: str, *keys: object) -> str | None:
        """The entry of `exclude` under which any of them is banned."""
        marks = ((each, mark("excluded", each, self.agent, kind, key)) for each in self.exclusions for key in keys)
        return next((pattern for pattern, each in marks if each in self.archive.forgotten), None)

    def add(self, pattern: str, kind: str, *keys: object) -> None:
        self.archive.ban([mark("excluded", pattern, self.agent, kind, key) for key in keys if key], NO_FORGETTING)

    def note(self, work: Excluded) -> None:
        self.add(work.pattern, "session" if work.whole else "title", work.session)
        # If it is stored, the folder was excluded later, and only `forget` removes what is here.
        named = "SELECT 1 FROM session WHERE name = ? AND agent = ?"
        stays = work.turn_mark is None and self.db.execute(named, (work.session, self.agent)).fetchone()
        self.add(work.pattern, "turn", work.turn_mark)
        # A running turn is stored as it grows, so its start may be here from before it reached the project.
        for (turn,) in self.db.execute("SELECT turn FROM mark WHERE hash = ?", (work.turn_mark,)).fetchall():
            if not (stays := touches_any(self.exclusions, bodies.load(self.db, turn))):
                self.archive.remove_turn(turn)
        if not stays and not all(self.pattern("exchange", each) for each in work.exchanges):
            self._take_back(work)

    def follow_exchanges(self) -> None:
        """Ban the reading's turns that share a brief or a report with an excluded one."""
        parents = {each.name: each.parent for each in self.reading.sessions}
        # A report can come in a later turn than its brief, so each ties both ways.
        for turn in (*self.reading.turns, *reversed(self.reading.turns)):
            name, first_mark = turn.sighting.session, turn.sighting.marks[0]
            if self.pattern("delegating", name, parents.get(name)) and not self.pattern("turn", first_mark):
                exchanges = exchanges_of(bodies.unpack(turn.body), name, parents.get(name))
                if pattern := self.pattern("exchange", *exchanges):
                    self.note(Excluded(pattern, name, first_mark, parent=parents.get(name), exchanges=exchanges))

    def _take_back(self, work: Excluded) -> None:
        """Remove the stored turns that share a brief or a report with it, and in turn those that share theirs."""
        names = family(self.db, SessionRecord(work.session, self.agent, parent=work.parent))
        sql = """SELECT turn, name, parent FROM sighting JOIN session ON session.id = session
                 WHERE name = ? AND agent = ?"""
        stored = {
            (turn, name): exchanges_of(bodies.load(self.db, turn), name, parent)
            for each in names
            for turn, name, parent in self.db.execute(sql, (each, self.agent))
        }
        banned = set(work.exchanges)
        while tied := [key for key, exchanges in stored.items() if exchanges & banned]:
            for turn, name in tied:
                banned |= stored.pop((turn, name))
                self.add(work.pattern, "title", name)
                _drop_title(self.archive, self.agent, name)
                if self.db.execute("SELECT 1 FROM turn WHERE id = ?", (turn,)).fetchone():
                    self.archive.remove_turn(turn)
        self.add(work.pattern, "exchange", *banned)
        self.add(work.pattern, "delegating", *names)


def _drop_title(archive: Archive, agent: str, name: str) -> None:
    sql = "SELECT id, title FROM session WHERE name = ? AND agent = ?"
    for row, title in archive.db.execute(sql, (name, agent)).fetchall():
        archive.maybe_empty.add(row)
        if title is not None:
            archive.db.execute("UPDATE session SET title = NULL WHERE id = ?", (row,))
            archive.db.execute("UPDATE log SET bookmark = NULL WHERE instr(bookmark, ?)", (name,))
