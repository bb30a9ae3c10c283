"""Masking stored text again once the rules have improved. Callers hold the writer's lock."""

import json
import os
import sqlite3
from collections import defaultdict
from contextlib import closing, suppress
from typing import Any

from backtrail.ingest import derived_tables
from backtrail.ingest.maintenance.secure_delete import FREE_PAGES, schedule_scrub, scrub
from backtrail.ingest.records import SessionRecord
from backtrail.ingest.session_secrets import mask_session
from backtrail.masking.mask import mask
from backtrail.masking.rules import RULES_VERSION
from backtrail.masking.turns import without_secrets
from backtrail.store import bodies, side_files
from backtrail.store.damage import may_be_damage
from backtrail.store.database import format_of, private_file, transaction
from backtrail.store.versions import durable_columns

MASKED_COLUMNS = ("title", "cwd", "folder", "remote", "text")  # in any durable table


def remask(db: sqlite3.Connection, folder: str) -> None:
    """Call it within the transaction that goes on to `derive`, which then rebuilds the indexes if need be."""
    [(known,)] = db.execute("SELECT coalesce(max(value), 0) FROM upkeep WHERE name = 'masking'").fetchall()
    # An older program that shares the archive lowers the number, so that what it stores is masked again too.
    db.execute("REPLACE INTO upkeep VALUES ('masking', ?)", (RULES_VERSION,))
    if known >= RULES_VERSION or not (known or db.execute("SELECT 1 FROM session").fetchone()):
        return
    if _remask_tables(db):
        derived_tables.outdate_indexes(db)
    derived_tables.drop_quotations(db)
    schedule_scrub(db, FREE_PAGES)
    for path in side_files.side_files(folder):
        _remask_side_file(path)
    for path in side_files.backups(folder):
        try:
            _remask_backup(path)
        except sqlite3.DatabaseError as error:
            if not may_be_damage(error):
                raise
            side_files.remove_database(path)  # it cannot be masked, and the archive has just proved readable


def _remask_backup(path: str) -> None:
    with closing(sqlite3.connect(path, isolation_level=None)) as backup:
        derived_tables.drop_all(backup)
        with transaction(backup):
            _remask_tables(backup)
        scrub(backup)


def _remask_tables(db: sqlite3.Connection) -> bool:
    """Returns whether any turn changed."""
    changed, secrets = False, defaultdict[SessionRecord, set[str]](set)
    holders = "SELECT name, agent, parent FROM sighting JOIN session ON session.id = session WHERE turn = ?"
    for (turn_id,) in db.execute("SELECT id FROM turn").fetchall():
        turn = bodies.load(db, turn_id)
        masked, found = without_secrets(turn)
        if masked != turn:
            db.execute("UPDATE turn SET body = ? WHERE id = ?", (bodies.pack(masked), turn_id))
            changed = True
        for name, agent, parent in db.execute(holders, (turn_id,)) if found else ():
            secrets[SessionRecord(name, agent, parent=parent)] |= found
    for session, values in secrets.items():
        mask_session(db, session, values)
    db.create_function("mask", 1, _masked_value, deterministic=True)
    for table, columns in durable_columns(format_of(db)).items():
        for name in (name for name, _, _ in columns if name in MASKED_COLUMNS):
            db.execute(f'UPDATE OR REPLACE "{table}" SET {name} = mask({name}) WHERE {name} != mask({name})')
    return changed


def _remask_side_file(path: str) -> None:
    scratch = private_file(os.path.dirname(path), side_files.SIDE_DRAFT)
    with open(path, "rb") as old, open(scratch, "w", encoding="utf-8") as new:
        for line in old:
            with suppress(ValueError):  # a line torn by a kill
                new.write(json.dumps(_masked_value(json.loads(line))) + "\n")
    os.replace(scratch, path)


def _masked_value(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _masked_value(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_masked_value(item) for item in value]
    return mask(value) if isinstance(value, str) else value
