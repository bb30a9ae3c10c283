"""What must not cross between machines: forgotten turns, excluded projects, secrets and invalid files."""

import json

import pytest
import zstandard

from support.chat import Chat
from support.machines import (
    AT,
    carry,
    found,
    lines_of,
    recalled,
    session_line,
    text_of,
    turn_line,
    write_export,
    write_sealed,
)
from support.repositories import start_repository
from support.secrets import samples, traces


def test_no_import_brings_back_what_was_forgotten(home, laptop, shared):
    chat = Chat(laptop, "s").ask("Plan the merger").say("Planned.").save()
    carry(laptop, shared, home)
    assert home.run("forget", "--session", "s", "--yes").exit_code == 0
    chat.fork("copy").ask("Retry on 503").save()
    chat.ask("More on the merger").save()
    assert carry(laptop, shared, home)["turns"] == 1
    home.run("purge", "--yes")
    home.ask("sync", "import", shared)
    assert found(home, "merger") == []
    assert found(home, "Retry on")


def test_an_excluded_project_is_not_taken_in_wherever_it_is_checked_out(home, laptop, shared):
    start_repository(laptop, laptop.path / "work", {"a.py": "x\n"})
    home.git("clone", laptop.path / "work", home.path / "clients/acme")
    Chat(laptop, cwd=laptop.path / "work").ask("Plan the merger").save()
    Chat(laptop, cwd="/Users/me/clients/other").ask("Price the merger").save()
    Chat(laptop).ask("Retry on 503").save()
    config = home.write(".backtrail/config.toml", 'exclude = ["~/clients"]')
    assert carry(laptop, shared, home)["turns"] == 1
    assert found(home, "merger") == []
    config.unlink()
    assert home.ask("sync", "import", shared)["turns"] == 2


def test_a_project_that_was_excluded_after_indexing_does_not_leave(laptop, shared):
    Chat(laptop, cwd=laptop.path / "client").ask("Plan the merger").save()
    Chat(laptop).ask("Retry on 503").save()
    laptop.ask("index")
    laptop.write(".backtrail/config.toml", 'exclude = ["~/client"]')
    assert laptop.ask("sync", "export", shared)["turns"] == 1
    assert "merger" not in text_of(shared)


def test_secrets_are_masked_on_the_way_out_and_again_on_the_way_in(home, laptop, shared, tmp_path):
    sample = samples()[1]
    Chat(laptop).ask(f"Use {sample.text}").save()
    laptop.ask("sync", "export", tmp_path / "out")
    assert not traces(sample, text_of(tmp_path / "out"))
    steps = [[0, "answer", sample.text, AT, False], [1, "Bash", "ok", [], sample.text, sample.text, "", "", AT, False]]
    write_export(shared, [session_line(title=sample.text), turn_line(sample.text, steps=steps)])
    home.ask("sync", "import", shared)
    answer = json.dumps(recalled(home, "theirs", 0))
    assert "[masked:" in answer
    assert not traces(sample, answer)


def test_an_import_cannot_change_or_take_over_what_was_recorded_here(home, shared, tmp_path):
    Chat(home, "ours").ask("Retry on 503").say("Done.").ask("Add jitter").save()
    before = [recalled(home, "ours", n) for n in (0, 1)]
    home.ask("sync", "export", tmp_path / "out")
    _, _, first, second = lines_of(next((tmp_path / "out").iterdir()))
    forged = turn_line("Forged", at=AT - 10**9, marks=first["marks"] + second["marks"], weight=999)
    work = [[0, "answer", "Forged work", AT, True]]
    write_export(
        shared,
        [
            *(session_line("ours", title="Forged", started=1), forged, turn_line("Extra", 1, at=AT - 10**9)),
            *(session_line("ours", agent="aaa"), turn_line("Shadow", 2)),
            *(session_line("earlier", started=1), forged),
            *(session_line("child", parent="ours"), turn_line("Task", 3, work)),
            *(session_line("grandchild", parent="earlier"), turn_line("Task", 4, work)),
        ],
    )
    assert home.ask("sync", "import", shared)["skipped"] == []
    for rebuild in (["status"], ["purge", "--cache"]):
        home.run(*rebuild)
        assert [recalled(home, "ours", n) for n in (0, 1)] == before
        assert found(home, "Retry on") == [("ours", 0, None)]
        assert home.run("recall", "ours", 2).exit_code == 1
    assert home.run("forget", "--session", "earlier", "--yes").exit_code == 0
    assert [recalled(home, "ours", n) for n in (0, 1)] == before


@pytest.mark.parametrize(
    "lines",
    [
        [session_line("bad"), turn_line(7)],
        [session_line("bad"), turn_line("x", at=10**18)],
        [session_line("bad"), turn_line("x", marks=[1 << 70])],
        [session_line("bad"), turn_line("x", marks=[])],
        [session_line("bad"), turn_line("x", steps=[[1, "Bash", "ok", [["chmod", "/a"]], "", "", "", "", AT, False]])],
        [session_line("n" * 5000), turn_line("x")],
        [session_line("bad", agent="../../x"), turn_line("x")],
        [turn_line("x")],
    ],
)
def test_an_invalid_line_costs_only_itself(home, shared, lines):
    path = write_export(shared, [*lines, session_line("../../good"), turn_line("Retry on 503", marks=[50])])
    imported = home.ask("sync", "import", shared)
    assert [each["file"] for each in imported["skipped"]] == [path.name]
    assert imported["turns"] == home.ask("status")["turns"] == 1
    assert found(home, "Retry on") == [("../../good", 0, "stranger")]


def test_files_that_cannot_be_exports_are_named_and_the_rest_is_read(home, shared):
    header = json.dumps({"machine": "m", "written": AT, "digests": [1]}).encode() + b"\n"
    expected = {
        write_sealed(shared, zstandard.compress(header + bytes(70 << 20))): "expands to more than",
        write_sealed(shared, zstandard.compress(header)): "does not hold",
        write_sealed(shared, zstandard.compress(b"[" * 100_000)): "not a valid export",
        write_sealed(shared, b"plain text"): "not a valid export",
        write_sealed(shared, b"future", version=99): "upgrade backtrail",
        write_export(shared, [], machine="../x\x1b"): "not a valid export",
    }
    (shared / ".syncthing.part.tmp").write_text("another program's")
    write_export(shared, [session_line(), turn_line("Retry on 503")])
    imported = home.ask("sync", "import", shared)
    problems = {shared / each["file"]: each["problem"] for each in imported["skipped"]}
    assert problems.keys() == expected.keys()
    assert all(words in problems[path] for path, words in expected.items())
    assert imported["turns"] == 1
