"""Another program's SQLite store. Commands are spawned where locks matter, since a process does not block itself."""

import os
import shutil
import sqlite3
import time
from contextlib import closing
from itertools import count
from types import SimpleNamespace

import pytest

from backtrail.formats import sqlite
from support.message_store import PLACE, MessageStore, text


def found(home, phrase):
    ran = home.spawn("find", "--json", phrase)
    assert ran.exit_code == 0, ran.stderr
    return '"question"' in ran.stdout


def problems(home):
    [path] = home.store.glob("*.db")
    with closing(sqlite3.connect(path)) as db:
        return [kind for (kind,) in db.execute("SELECT kind FROM problem")]


def contents(folder):
    return folder.stat().st_mtime_ns, {
        each.name: (each.stat().st_mtime_ns, each.read_bytes()) for each in folder.iterdir()
    }


def leave(store, suffixes):
    """The files as a crash or a backup leaves them, with no program holding them open."""
    saved = store.path.parent.with_name("saved")
    shutil.copytree(store.path.parent, saved)
    store.db.close()
    for suffix in suffixes:
        shutil.copy(saved / f"{store.path.name}{suffix}", store.path.parent)


def test_each_commit_of_a_live_writer_is_read_from_the_wal_and_no_uncommitted_one(home, store):
    assert found(home, "baskets")
    store.ask("second", "Let coupons expire")
    store.db.execute("BEGIN IMMEDIATE")
    store.ask("third", "Round the tax down")
    assert (found(home, "coupons"), found(home, "tax")) == (True, False)
    store.db.execute("COMMIT")
    before = contents(store.path.parent)
    assert found(home, "tax")
    assert contents(store.path.parent) == before


@pytest.mark.parametrize("read_only", [False, True])
@pytest.mark.parametrize("suffixes", [(), ("", "-wal"), ("", "-wal", "-shm")])
def test_a_store_with_no_writer_is_read_and_left_as_it_was(home, store, suffixes, read_only):
    leave(store, suffixes)
    folder = store.path.parent
    for path in (*folder.iterdir(), folder) if read_only else ():
        path.chmod(0o555)
    before = contents(folder)
    assert home.ask("find", "baskets")["turns"] == 1
    assert contents(folder) == before
    folder.chmod(0o755)


def test_an_unchanged_store_is_not_opened_again(home, store, monkeypatch):
    leave(store, ("", "-wal", "-shm"))
    time.sleep(0.05)  # a file that changed within the last clock tick is always looked at again
    home.ask("status")
    opened, mode = [], sqlite._mode  # noqa: SLF001
    monkeypatch.setattr(sqlite, "_mode", lambda path: opened.append(path) or mode(path))
    assert (home.ask("find", "baskets")["turns"], opened) == (1, [])


def test_the_wal_of_a_linked_store_is_watched(home):
    store = MessageStore(home.path / "elsewhere/real.db")
    store.ask("first", "Keep baskets for a week")
    (home.path / PLACE).parent.mkdir(parents=True)
    os.symlink(store.path, home.path / PLACE)
    with closing(store.db):
        assert found(home, "baskets")
        store.ask("second", "Let coupons expire")
        assert found(home, "coupons")


def test_a_locked_store_is_named_and_read_once_it_is_free(home):
    store = MessageStore(home.path / PLACE, journal="DELETE")
    store.ask("first", "Keep baskets for a week")
    with closing(store.db):
        store.db.execute("BEGIN EXCLUSIVE")
        assert (found(home, "baskets"), problems(home)) == (False, ["unreadable"])
        store.db.execute("ROLLBACK")
        assert (found(home, "baskets"), problems(home)) == (True, [])


def test_a_file_that_is_no_database_is_named(home):
    home.write(PLACE, "not a database " * 100)
    assert (home.ask("status")["turns"], problems(home)) == (0, ["unreadable"])


@pytest.mark.usefixtures("store")
def test_a_store_that_times_out_is_named_and_tried_again(home, monkeypatch):
    monkeypatch.setenv("BACKTRAIL_STORE_TIMEOUT", "0")
    assert (found(home, "baskets"), problems(home)) == (False, ["timed-out"])
    monkeypatch.delenv("BACKTRAIL_STORE_TIMEOUT")
    assert (found(home, "baskets"), problems(home)) == (True, [])


def test_the_timeout_covers_all_the_shares_of_a_store(home, store, monkeypatch):
    for number in range(19):
        store.ask(f"more{number}", f"Question {number}")
    store.db.close()
    # A second passes at each look at the clock, so a share is one session, and well within the timeout.
    monkeypatch.setattr(sqlite, "time", SimpleNamespace(monotonic=count().__next__))
    monkeypatch.setenv("BACKTRAIL_STORE_TIMEOUT", "10")
    assert 1 < home.ask("status")["turns"] < 20
    assert problems(home) == ["timed-out"]
    monkeypatch.delenv("BACKTRAIL_STORE_TIMEOUT")
    assert (home.ask("status")["turns"], problems(home)) == (20, [])


def test_a_damaged_row_costs_only_itself_and_stays_counted(home, store):
    broken, _ = store.say("first", "assistant", text("lost"), text("Seven days now"))
    store.db.execute("UPDATE part SET data = '{broken' WHERE id = ?", (broken,))
    assert found(home, "Seven days")
    store.ask("second", "Let coupons expire")
    assert (found(home, "coupons"), problems(home)) == (True, ["bad-record"])


def test_a_store_with_an_index_on_json_is_read(home, store):
    store.db.execute("CREATE INDEX role ON message (json_extract(data, '$.role'))")
    assert found(home, "baskets")
