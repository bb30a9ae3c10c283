"""The archive as one running session sees it: which turns are its project's, and which are news to it.

These are the hooks' queries. A silent hook imports this module, so it imports as little as it can.
"""

from __future__ import annotations

import sqlite3

from backtrail.machine import Machine, repository_root
from backtrail.paths import is_under, resolve
from backtrail.store.sql import IN_FOLDER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from backtrail.query.identity.targets import Target


class SessionView:
    compacted_at = 0  # what the session did before this time has left its context

    def __init__(self, db: sqlite3.Connection, machine: Machine, name: str, *, subagent: bool) -> None:
        self.db, self.machine, self.subagent = db, machine, subagent
        self._own = _listed(self._column("SELECT id FROM session WHERE name = ?", name))

    def project(self) -> str:
        """Outside a repository, the folder where the session began, since an agent's `cd` moves its hooks too."""
        if root := repository_root(self.machine.cwd):
            return root
        begun = self.db.execute(f"SELECT cwd FROM session WHERE id IN ({self._own}) AND cwd != ''")
        return next((cwd for (cwd,) in begun if is_under(resolve(self.machine.cwd), cwd)), self.machine.cwd)

    def project_news(self) -> str:
        """A condition on the table `place`, for `Filters`: the turn is this project's, and is news."""
        return f"{self._in_project()} AND {self._is_news()}"

    def forked_from(self) -> list[str]:
        """The sessions whose turns this one took over."""
        sql = f"""SELECT DISTINCT name FROM sighting JOIN place USING (turn) JOIN session ON session.id = place.session
                  WHERE sighting.session IN ({self._own}) AND place.session != sighting.session"""
        return [name for (name,) in self.db.execute(sql)] if self._own else []

    def own_turns(self) -> list[int]:
        sql = f"SELECT head FROM sighting JOIN place USING (turn) WHERE sighting.session IN ({self._own})"
        return self._column(f"{sql} ORDER BY clock, id")

    def recent_sessions(self, most: int) -> dict[int, int]:
        """The project's other sessions, newest first, each with its last turn."""
        sql = f"""SELECT session, head, max(number) FROM place WHERE head = turn AND {self._in_project()}
                  AND session IN (SELECT id FROM session WHERE kind = 'chat' AND id NOT IN ({self._own})
                                  AND published_in IS NULL)
                  GROUP BY session ORDER BY at DESC LIMIT ?"""
        return {session: head for session, head, _ in self.db.execute(sql, (most,))}

    def lately_changed_files(self, most: int) -> list[str]:
        sql = f"""SELECT path, (SELECT max(turn) FROM touch WHERE artifact = id AND changed) AS latest FROM artifact
                 WHERE {IN_FOLDER} AND latest ORDER BY latest DESC LIMIT ?2"""
        return [path for path, _ in self.db.execute(sql, (resolve(self.project()), most))]

    def has_file_named(self, name: str) -> bool:
        return self._any("SELECT 1 FROM artifact WHERE name = ?", name)

    def is_mentioned(self, identifier: str) -> bool:
        sql, values = _mentions(identifier)
        return self._any(sql, *values)

    def turns_mentioning(self, identifier: str, most: int) -> list[int]:
        """The project's newest turns that speak of an identifier, touch some file, and are news."""
        from itertools import islice

        from backtrail.query.search.word_index import folded_texts
        from backtrail.store.case_folding import first_row

        mentions, values = _mentions(identifier)
        sql = f"""SELECT turn FROM place WHERE turn IN ({mentions}) AND +{self.project_news()}
                  AND EXISTS (SELECT 1 FROM folded WHERE id = turn + {first_row("f")}) ORDER BY at DESC"""
        sought = identifier.lower().encode()

        def holds(turn: int) -> bool:
            return any(sought in text for place in "qatp" for _, text in folded_texts(self.db, place, [turn]))

        return list(islice(filter(holds, self._column(sql, *values)), most))

    def has_news_of(self, target: Target) -> bool:
        noted = "(SELECT kind FROM session WHERE id = place.session) = 'note'"
        sql = f"""SELECT 1 FROM touch CROSS JOIN place USING (turn)
                  WHERE {target.sql()} AND (changed OR attempted OR {noted}) AND {self._is_news()}"""
        return self._any(sql)

    def refused_lines(self, target: Target) -> list[str]:
        """Those that refused changes would have added to a file."""
        from backtrail.text.line_keys import file_key

        sql = f"""SELECT refused FROM line_edit WHERE file IN ({_listed([file_key(path) for path in target.paths])})
                  AND turn IN (SELECT turn FROM touch WHERE {target.sql()} AND attempted)"""
        return [line for (text,) in self.db.execute(sql) for line in text.split("\n")]

    def attempts_on(self, target: Target, most: int) -> dict[int, int]:
        """The newest turns that tried in vain to change a file and are news, each with its head."""
        sql = f"""SELECT DISTINCT turn, head FROM touch CROSS JOIN place USING (turn)
                  WHERE {target.sql()} AND attempted AND {self._is_news()} ORDER BY at DESC LIMIT ?"""
        return dict(self.db.execute(sql, (most,)))

    def head_if_news(self, turn: int, at: int) -> int | None:
        sql = f"SELECT head FROM place WHERE turn = ?2 AND {self._is_news('nullif(?1, 0)')}"
        return next(iter(self._column(sql, at, turn)), None)

    def still_holds(self, turn: int, head: int, at: int) -> bool:
        """A turn may have been forgotten since it was seen, and its row given to another."""
        return self._any("SELECT 1 FROM place WHERE turn = ? AND head = ? AND coalesce(at, 0) <= ?", turn, head, at)

    def _is_news(self, at: str = "place.at") -> str:
        """A condition on the table `place`: the session does not remember what the turn did at that time."""
        if self.subagent:
            return f"NOT (place.session IN ({self._own}) AND place.turn != place.head)"
        held = f"SELECT 1 FROM sighting WHERE sighting.turn = place.head AND sighting.session IN ({self._own})"
        return f"(coalesce({at} < {self.compacted_at}, 0) OR NOT EXISTS ({held}))"

    def _in_project(self) -> str:
        from backtrail.query.identity.project import ProjectScope

        folder = resolve(self.project())
        # Every project lies under the home folder, and none is the work of a session that was started there.
        if is_under(resolve(self.machine.home), folder):
            found = self._column("SELECT id FROM session WHERE cwd = ?", folder)
        else:
            found = ProjectScope(self.db, self.machine, self.project(), ask_git=False).sessions()
        return f"place.session IN ({_listed(found)})"

    def _column(self, sql: str, *values: object) -> list[int]:
        return [value for (value,) in self.db.execute(sql, values)]

    def _any(self, sql: str, *values: object) -> bool:
        return self.db.execute(sql, values).fetchone() is not None


def _mentions(identifier: str) -> tuple[str, list[str]]:
    """A query, with its values, for the turns in whose speech are all the words of an identifier."""
    words = identifier.lower().replace("_", " ").split()
    fresh = " AND ".join("instr(q || a || t || p, ?)" for _ in words)
    match = " AND ".join(f'{{q a t p}}: "{word}"' for word in words)
    sql = f"SELECT rowid FROM words(?) UNION ALL SELECT turn FROM fresh_words WHERE {fresh}"
    return sql, [match, *(f" {word} " for word in words)]


def _listed(rows: list[int]) -> str:
    return ",".join(map(str, rows))
