import os
import shutil
import time
from unittest import mock

import pytest

from backtrail.machine import Machine
from support.chat import Chat
from support.logs import answers, conclusions
from support.machines import Elsewhere
from support.store import sql

PLACE = ".claude/projects/-shop/memory/db.md"
YEAR = 365 * 86400


def export_as(home, name, text, shared):
    """Another machine with the same user name and project path."""
    ours = (home.path / PLACE).read_bytes() if (home.path / PLACE).exists() else None
    memory = home.write(PLACE, text)
    with mock.patch.dict(os.environ, BACKTRAIL_HOME=str(home.path / name), BACKTRAIL_MACHINE=name):
        home.ask("sync", "export", shared)
    if ours:
        memory.write_bytes(ours)
    else:
        memory.unlink()


@pytest.mark.parametrize("ours_first", [True, False])
def test_each_machines_text_at_one_path_is_kept_and_updated(home, tmp_path, ours_first):
    shared, text = tmp_path / "shared", "# Database\nUse {}.\n"
    for ours in (ours_first, not ours_first):
        if ours:
            home.write(PLACE, text.format("SQLite"))
            home.run("index")
        else:
            for name, database in (("laptop", "Redis"), ("devbox", "MySQL")):
                export_as(home, name, text.format(database), shared)
            home.ask("sync", "import", shared)
    assert conclusions(home) == ["Use MySQL.", "Use Redis.", "Use SQLite."]
    export_as(home, "laptop", text.format("Valkey"), shared)
    home.write(PLACE, text.format("DuckDB"))
    home.ask("sync", "import", shared)
    assert conclusions(home) == ["Use DuckDB.", "Use MySQL.", "Use Valkey."]


def test_a_deleted_entry_or_file_is_marked_until_it_is_back(home):
    whole = "# Database\nUse SQLite.\n# Cache\nUse Redis.\n"
    for text, cache in ((whole, ""), ("# Database\nUse SQLite.\n", "[deleted] "), (whole, "")):
        memory = home.write(PLACE, text)
        assert conclusions(home) == sorted([f"{cache}Use Redis.", "Use SQLite."])
    memory.unlink()
    assert conclusions(home) == ["[deleted] Use Redis.", "[deleted] Use SQLite."]


def test_a_half_written_memory_leaves_no_entry(home):
    whole = "---\nname: Storage\n---\n# Database\n## Engine\nUse SQLite.\n"
    for length in range(len(whole) + 1):
        home.write(PLACE, whole[:length])
        home.run("index")
    assert conclusions(home) == ["Use SQLite."]


@pytest.mark.parametrize("forgotten_in_format_1", [False, True])
def test_new_text_under_a_forgotten_heading_is_taken_and_the_old_is_not(home, forgotten_in_format_1):
    memory = home.write(PLACE, "# Database\nUse Redis.\n")
    os.utime(memory, (time.time() - 2 * YEAR,) * 2)
    home.run("index")
    marks = ",".join(str(each) for (each,) in sql(home, "SELECT hash FROM mark"))
    assert home.run("forget", "--before", "1y", "--yes").exit_code == 0
    if forgotten_in_format_1:
        sql(home, f"DELETE FROM forgotten WHERE hash NOT IN ({marks})")
    for text, held in (("Use Redis.", []), ("Use SQLite.", ["Use SQLite."]))[not forgotten_in_format_1 :]:
        os.utime(home.write(PLACE, f"# Database\n{text}\n"), (time.time() + 1,) * 2)
        assert conclusions(home) == held
    home.write(PLACE, "# Database\nUse Redis.\n")
    assert "Use Redis." not in conclusions(home)


@pytest.mark.parametrize("lost", ["", "shared", "laptop/.backtrail"])
def test_a_clock_that_once_ran_ahead_freezes_nothing(home, tmp_path, lost):
    laptop, shared = Elsewhere(tmp_path, "laptop"), tmp_path / "shared"
    os.utime(laptop.write(PLACE, "# Database\nUse Redis.\n"), (time.time() + YEAR,) * 2)
    with mock.patch.object(Machine, "now", return_value=int(time.time() + YEAR) * 1000):
        laptop.ask("sync", "export", shared)
    home.ask("sync", "import", shared)
    if lost:
        shutil.rmtree(tmp_path / lost)
    laptop.write(PLACE, "# Database\nUse SQLite.\n")
    laptop.ask("sync", "export", shared)
    home.ask("sync", "import", shared)
    assert conclusions(home) == ["Use SQLite."]


def test_a_machine_restored_from_its_export_exports_that_history_again(home, tmp_path):
    laptop = Elsewhere(tmp_path, "laptop")
    Chat(laptop).ask("Retry on 503").say("Retried.").save()
    laptop.write(PLACE, "# Database\nUse SQLite.\n")
    laptop.ask("sync", "export", tmp_path / "old")
    for folder in (".claude", ".backtrail"):
        shutil.rmtree(laptop.path / folder)
    laptop.ask("sync", "import", tmp_path / "old")
    assert laptop.ask("sync", "export", tmp_path / "old")["turns"] == 0
    laptop.ask("sync", "export", tmp_path / "new")
    home.ask("sync", "import", tmp_path / "new")
    assert conclusions(home) == ["Retried.", "Use SQLite."]


@pytest.mark.parametrize(
    ("edited", "held"),
    [
        ("# Database\nUse Redis. It is fast.\n- Port 6380\n- Back it up\n", ["- Back it up"]),
        ("# Database\nUse Redis. It is fast. So far.\n* Port 6380\n", ["So far."]),
        ("# Storage\nFor now:\nUse Redis. It is fast.\n- Port 6380\n", ["For now:"]),
        ("# Database\n- Port 6380\n", []),
        ("# Parser\nUse re2. It is fast. It is safe.\n", ["Use re2. It is fast. It is safe."]),
    ],
)
def test_a_forgotten_entry_that_is_edited_brings_only_what_is_new(home, edited, held):
    os.utime(home.write(PLACE, "# Database\nUse Redis. It is fast.\n- Port 6380\n"), (time.time() - 2 * YEAR,) * 2)
    assert home.run("forget", "--before", "1y", "--yes").exit_code == 0
    os.utime(home.write(PLACE, edited), (time.time() + 1,) * 2)
    assert conclusions(home) == held


def test_a_note_gets_its_project_from_a_session_that_starts_later(home):
    chat = Chat(home).ask("Round the tax").say("Done.")
    note = chat.path.parent / "memory" / "money.md"
    note.parent.mkdir(parents=True)
    note.write_text("The ledger holds integer cents.\n")
    assert [turn.cwd for turn in answers(home).values()] == [""]
    chat.save()
    assert [turn.cwd for turn in answers(home).values()] == [chat.cwd, chat.cwd]
