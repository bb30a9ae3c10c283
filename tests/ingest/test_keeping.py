"""Different turns stay apart, and a log that is rewritten or half written costs nothing."""

import shutil

import pytest

from support.chat import Chat
from support.fixtures import lay_out
from support.logs import answers, conclusions, fresh_answers
from support.machines import Elsewhere
from support.store import sql

RUN = "\n# aider chat started at 2026-03-01 10:00:00\n\n> Aider v0.86.0  \n\n#### add type hints  \n\n"


def through_gateway(chat, answer):
    """The gateway gives every response one id."""
    chat.ask("continue").say(answer).records[-1]["message"]["id"] = "chatcmpl-1"
    return chat.save()


@pytest.mark.parametrize("indexed_while_running", [False, True])
def test_the_same_words_in_two_repositories_in_one_second_are_two_turns(home, monkeypatch, indexed_while_running):
    for finished in [False] * indexed_while_running + [True]:
        for name in ("blog", "docs"):
            log = home.write(f"{name}/.aider.chat.history.md", RUN + f"I typed the {name}.\n\n" * finished)
            monkeypatch.chdir(log.parent)
            home.run("index")
    assert conclusions(home) == ["I typed the blog.", "I typed the docs."]


def test_a_repeated_message_id_merges_nothing_and_forks_still_count_once(home):
    through_gateway(Chat(home), "Added a cap.")
    through_gateway(Chat(home, cwd=home.path / "blog", start="2026-03-02T09:00:00"), "Added a cap.")
    chat = Chat(home, start="2026-03-03T09:00:00")
    for answer in ("Added jitter.", "Added a log.", "Added a log."):
        through_gateway(chat, answer)
    through_gateway(Chat(home, start="2026-03-04T09:00:00"), "Added a test.").fork().save()
    expected = ["Added a cap."] * 2 + ["Added a log."] * 2 + ["Added a test.", "Added jitter."]
    assert conclusions(home) == expected
    home.run("index", "--full")
    assert conclusions(home) == expected


def test_a_repeated_prompt_id_merges_nothing(home):
    chat = Chat(home).ask("Add a cap").say("Capped.").ask("Add jitter").say("Jittered.")
    chat.records[2]["uuid"] = chat.records[0]["uuid"]
    chat.save()
    assert conclusions(home) == ["Capped.", "Jittered."]


def test_a_fork_that_was_answered_differently_keeps_both_answers(home):
    chat = Chat(home).ask("Which cache?")
    chat.fork().say("Redis.").save()
    chat.say("SQLite.").save()
    assert conclusions(home) == ["Redis.", "SQLite."]


def test_an_imported_turn_is_not_taken_for_a_local_one_with_its_id(home, tmp_path):
    laptop = Elsewhere(tmp_path, "laptop")
    through_gateway(Chat(laptop), "Added a cap.")
    through_gateway(Chat(home), "Added jitter.")
    laptop.ask("sync", "export", tmp_path / "shared")
    for _ in range(2):
        home.ask("sync", "import", "--full", tmp_path / "shared")
    assert conclusions(home) == ["Added a cap.", "Added jitter."]


def test_one_of_two_turns_with_one_id_stays_forgotten_alone(home):
    through_gateway(Chat(home), "Added a cap.")
    home.run("index")
    second = through_gateway(Chat(home, start="2026-03-02T09:00:00"), "Added jitter.")
    assert home.run("forget", "--session", second.id, "--yes").exit_code == 0
    second.fork().save()
    home.run("index", "--full")
    assert conclusions(home) == ["Added a cap."]


def test_a_turn_goes_on_after_another_with_its_id_is_forgotten(home):
    first = through_gateway(Chat(home), "Added a cap.")
    second = through_gateway(Chat(home, start="2026-03-02T09:00:00"), "Added jitter.")
    assert home.run("forget", "--session", first.id, "--yes").exit_code == 0
    second.say("And a test.").save()
    first.fork().save()
    assert conclusions(home) == ["And a test."]


@pytest.mark.parametrize("goes_on", [False, True])
@pytest.mark.parametrize("cleared", ["", "[Old tool result content cleared]", "Exit code 1\nno"])
def test_output_that_a_log_has_cleared_is_kept(home, cleared, goes_on):
    chat = Chat(home).ask("Run it").shell("make", "no rule: zebra", exit_code=1).save()
    home.run("index")
    chat.records[-1]["message"]["content"][0]["content"] = cleared
    (chat.say("It fails.") if goes_on else chat).save()
    assert conclusions(home) == ["It fails." * goes_on]
    [turn] = answers(home).values()
    assert "zebra" in turn.tools()[0].output


def test_an_edit_that_a_log_has_dropped_is_kept_when_its_turn_grows(home):
    chat = Chat(home).ask("Tidy up").edit("a.py", "x", "y").save()
    home.run("index")
    del chat.records[1:]
    chat.edit("b.py", "x", "y").say("Done.").save()
    assert len(home.ask("why", "a.py")["hits"]) == len(home.ask("why", "b.py")["hits"]) == 1


@pytest.mark.parametrize(
    ("agent", "pattern"), [("aider", ".aider.chat.history.md"), ("jetbrains", "*.events"), ("gptme", "*.jsonl")]
)
def test_a_half_written_line_leaves_nothing_behind(home, agent, pattern):
    lay_out(home, agent)
    log = next(home.path.rglob(pattern))
    whole, expected = log.read_bytes(), fresh_answers(home)
    shutil.rmtree(home.store)
    for length in range(0, len(whole), len(whole) // 60):
        log.write_bytes(whole[:length])
        home.run("index")
    log.write_bytes(whole)
    assert answers(home) == expected


def test_deep_accepts_a_turn_that_grew_after_many_others(home):
    live, other = Chat(home).ask("Live").say("One.").save(), Chat(home)
    home.run("index")
    for number in range(130):
        other.ask(f"Step {number}").say("Done.")
    other.save()
    home.run("index")
    live.say("Two.").save()
    assert home.ask("doctor", "--deep")["deep"]["ok"]


@pytest.mark.parametrize(
    "damage", ["UPDATE artifact SET name = 'b.py'", "UPDATE fresh_words SET turn = turn + 1, {} = ' x '"]
)
def test_deep_finds_a_derived_row_that_has_changed(home, damage):
    Chat(home).ask("One").edit("a.py", "x", "y").save()
    home.run("index")
    sql(home, damage.format(sql(home, "SELECT name FROM pragma_table_info('fresh_words')")[1][0]))
    assert home.run("doctor", "--deep", "--no-refresh").exit_code == 2


def test_deep_finds_two_turns_that_are_stored_as_one(home):
    for answer in ("Capped.", "Jittered."):
        Chat(home).ask("continue").say(answer).save()
    home.run("index")
    sql(home, "UPDATE turn SET body = (SELECT body FROM turn WHERE id = 1)")
    sql(home, "UPDATE mark SET turn = 1")
    sql(home, "UPDATE sighting SET turn = 1")
    assert "missing from the archive" in home.run("doctor", "--deep", "--no-refresh").stdout
