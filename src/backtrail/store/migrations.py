"""The durable tables. The format's version is the length of this list: append to it, and never edit an entry."""

MIGRATIONS = [
    """
    CREATE TABLE session (
        id INTEGER PRIMARY KEY,
        name TEXT NOT NULL,
        agent TEXT NOT NULL,
        kind TEXT NOT NULL,
        title TEXT,
        cwd TEXT,
        started INTEGER,
        forked_from TEXT,
        parent TEXT,
        machine TEXT,
        UNIQUE (name, agent)
    );
    CREATE INDEX session_parent ON session (parent) WHERE parent IS NOT NULL;
    CREATE TABLE turn (id INTEGER PRIMARY KEY, weight INTEGER NOT NULL, at INTEGER, body BLOB NOT NULL);
    CREATE TABLE mark (hash INTEGER PRIMARY KEY, turn INTEGER NOT NULL);
    CREATE INDEX mark_turn ON mark (turn);
    CREATE TABLE sighting (
        id INTEGER PRIMARY KEY,
        session INTEGER NOT NULL,
        turn INTEGER NOT NULL,
        at INTEGER,
        clock INTEGER NOT NULL,
        path TEXT,
        line INTEGER,
        UNIQUE (turn, session)
    );
    CREATE INDEX sighting_order ON sighting (session, clock);
    CREATE TABLE forgotten (hash INTEGER PRIMARY KEY, at INTEGER NOT NULL);
    CREATE TABLE derived (name TEXT PRIMARY KEY, version TEXT NOT NULL, tables TEXT NOT NULL);
    """,
]
