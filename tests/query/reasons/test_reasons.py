"""What is quoted as the reason for a change, and as the offer that a "yes" accepts."""

import pytest

from support.chat import Chat
from support.idle_limit import LINE, REASON, edit, texts, why
from support.repositories import commit


def about(home, path="net.py"):
    return home.ask("why", path)["hits"][-1]["about"]


def test_the_reason_is_quoted_rather_than_the_announcement(home):
    chat = Chat(home).ask("Fix the hangs").say(f"I have the full picture. {REASON} Now let me update net.py:")
    chat.edit("net.py", "a", "b").say("All tests pass. Anything else for net.py?").save()
    assert about(home) == REASON


def test_a_summary_that_names_the_file_beats_an_announcement_and_a_bare_list(home):
    summary = "Changed:\n- `net.py`\n- `db.py`\n\n`net.py` reconnects now, because idle sockets get dropped."
    Chat(home).ask("Fix the hangs").say("Now let me update net.py:").edit("net.py", "a", "b").say(summary).save()
    assert about(home) == "`net.py` reconnects now, because idle sockets get dropped."


def test_the_reason_for_another_files_change_is_not_borrowed(home):
    chat = Chat(home).ask("Fix the hangs").edit("net.py", "a", "idle_limit = 60")
    chat.say("The test fails because `idle_limit` is not patched.").edit("test_net.py", "a", "b").save()
    assert about(home) is None


def test_words_in_another_language_are_still_quoted(home):
    Chat(home).ask("修复").say("连接空闲一分钟后会被断开，所以要重连。").edit("net.py", "a", "b").save()
    assert about(home) == "连接空闲一分钟后会被断开，所以要重连。"


def test_a_yes_is_shown_with_the_offer_itself(home):
    offer = "Want me to add a reconnect loop to the connection pool?"
    chat = Chat(home).ask("Why does it hang?").say(f"{REASON}\n\n{offer}\n\nThe logs are in /var/log.")
    chat.ask("yes").edit("net.py", "a", "b").save()
    assert home.ask("why", "net.py")["hits"][0]["proposal"] == offer


def test_a_yes_to_a_whole_list_is_not_shown_with_one_items_advice(home):
    findings = "1. Totals are a cent out. The fix is to round them last.\n2. Idle sockets are dropped."
    Chat(home).ask("Review the shop").say(findings).ask("fix them all").edit("net.py", "a", "b").save()
    assert home.ask("why", "net.py")["hits"][0]["proposal"] is None


def test_an_offer_that_points_back_comes_with_what_it_means(home):
    advice = "I recommend reconnecting before each batch."
    chat = Chat(home).ask("Why does it hang?").say(f"{REASON}\n\n{advice}\n\nIt is five lines.\n\nShall I do that?")
    chat.ask("yes").edit("net.py", "a", "b").save()
    assert home.ask("why", "net.py")["hits"][0]["proposal"] == f"{advice} Shall I do that?"


def test_a_reason_names_its_kind_and_turn(home):
    chat = Chat(home).ask("Why does it hang?").think(REASON).say("I can lower the limit.")
    [reason, *_] = why(home, edit(chat.ask("yes")))["reasons"]
    assert (reason["text"], reason["kind"], reason["session"], reason["turn"]) == (REASON, "thinking", chat.id, 0)


@pytest.mark.parametrize(
    "noise",
    [
        "Now let me update net.py. All tests pass.",
        "Files changed:\n- `net.py`\n- `src/pool/limits.py`",
        '{"findings": [{"title": "The idle limit is too long, so sockets die"}]}',
        "The first patch didn't apply cleanly, because net.py already has an edit near `IDLE_LIMIT`.",
        "Applying the change to the idle limit now.",
        "I'm checking the callers of `IDLE_LIMIT` to keep them in step.",
        "What if the idle limit in net.py were removed instead?",
    ],
)
def test_noise_is_no_reason(home, noise):
    assert why(home, edit(Chat(home).ask("Fix the hangs").say(noise)).say(noise))["reasons"] == []


def test_a_comment_written_with_the_line_is_a_reason(home):
    Chat(home).ask("Fix the hangs").write("net.py", code := f"# {REASON}\n{LINE}\n").save()
    home.write(home.project / "net.py", code)
    [reason] = home.ask("why", "net.py:2")["reasons"]
    assert (reason["text"], reason["kind"]) == (REASON, "comment")


def test_a_commit_message_is_a_reason_from_the_log(home):
    chat = edit(Chat(home).ask("Fix the hangs")).say("Done.").ask("commit")
    chat.shell(f"git commit -am \"$(cat <<'EOF'\n{REASON}\n\nSigned-off-by: Dev <dev@example.com>\nEOF\n)\"")
    assert [(each["text"], each["kind"], each["turn"]) for each in why(home, chat)["reasons"]] == [
        (REASON, "commit", 1)
    ]


def test_a_commit_message_is_a_reason_from_git(home):
    home.git("init")
    commit(home, "Start", {"net.py": "IDLE_LIMIT = 300\n"}, at="2026-02-01T09:00:00")
    commit(home, REASON, {"net.py": f"{LINE}\n"}, at="2026-03-02T09:00:00")
    [reason] = why(home, edit(Chat(home).ask("Fix the hangs")))["reasons"]
    assert (reason["text"], reason["session"], len(reason["commit"])) == (REASON, None, 40)
    assert f"git commit {reason['commit'][:8]}" in home.run("why", "net.py:1").stdout


@pytest.mark.parametrize("reply", ["let's do 2", "option 2 please", "the second one"])
def test_an_option_that_was_not_chosen_is_no_reason(home, reply):
    options = f"1. Raise the idle limit, because reconnecting to the carrier is slow.\n2. {REASON}"
    answer = why(home, edit(Chat(home).ask("Why does it hang?").say(options).ask(reply)))
    assert texts(answer["reasons"]) == [REASON]


def test_an_edit_that_was_simply_retried_is_left_off_the_screen(home):
    chat = Chat(home).ask("Fix the hangs").edit("net.py", "IDLE_LIMIT=300", LINE, failed=True)
    edit(chat).save()
    assert [each["retried"] for each in home.ask("why", "net.py")["attempts"]] == [True]
    assert "failed" not in home.run("why", "net.py").stdout


def test_an_import_does_not_stand_for_a_change(home):
    edit(Chat(home).ask("Fix the hangs").edit("net.py", "import os", "import time")).save()
    assert home.ask("why", "net.py")["hits"][0]["new"] == LINE


def test_debug_says_why_a_quote_won(home):
    why(home, edit(Chat(home).ask("Fix the hangs").say(REASON)))
    assert "quoted answer 'The carrier drops" in home.run("why", "net.py:1", "--debug").stderr


def test_the_comment_of_another_definition_is_no_reason(home):
    code = f"import time\n\n\ndef connect():\n    # {REASON}\n    pass\n\n\n{LINE}\n"
    Chat(home).ask("Fix the hangs").write("net.py", code).save()
    home.write(home.project / "net.py", code)
    assert texts(home.ask("why", "net.py:6")["reasons"]) == [REASON]
    assert home.ask("why", "net.py:9")["reasons"] == []


def test_of_a_list_of_fixes_the_quote_starts_at_the_one_about_the_line(home):
    fixes = "- Round totals last, because cents were lost\n- Lower `IDLE_LIMIT`, because idle sockets were dropped"
    [reason, *_] = why(home, edit(Chat(home).ask("Fix the findings")).say(fixes))["reasons"]
    assert reason["text"] == "Lower `IDLE_LIMIT`, because idle sockets were dropped"


def test_a_yes_in_another_language_keeps_the_diagnosis_before_it(home):
    diagnosis = "承运商会在一分钟后关闭空闲连接，所以复用的连接会导致下一次请求失败。"
    chat = Chat(home).ask("购买在空闲后失败，请找出原因").say("我先看一下 net.py 文件。").read("net.py").say(diagnosis)
    answer = why(home, edit(chat.ask("好的，改吧").say("现在我来修改 net.py：")).say("完成了，所有测试都通过了。"))
    assert texts(answer["reasons"]) == [diagnosis]
    assert answer["request"]["turn"] == 0


def test_the_answer_to_an_earlier_question_about_something_else_is_no_reason(home):
    other = "The labels are printed by the small model, because it is cheaper and the labels are simple."
    chat = Chat(home).ask("Which model prints the labels?").say(other)
    answer = why(home, edit(chat.ask("Printing the labels hangs")).say("The labels print again."))
    assert other not in texts(answer["reasons"])
