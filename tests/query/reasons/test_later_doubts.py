"""What is shown as a later doubt about a change, and what is not."""

import pytest

from support.chat import Chat
from support.idle_limit import ERROR, REASON, edit, texts, why

ERROR_LINE = ERROR.splitlines()[-1]


def changed(home):
    return edit(Chat(home).ask(f"The upload hangs after a pause. Why?\n{ERROR}").say(REASON)).say("Done.")


def test_a_later_retraction_and_a_repeated_error_are_shown(home):
    chat = edit(Chat(home).ask(f"Why?\n{ERROR}").say(REASON)).say("Done.")
    retraction = "My diagnosis was incomplete: the body stalls in mid-stream."
    answer = why(home, chat.ask(ERROR).say(f"{retraction}\n\n```\nstall\n```"))
    assert texts(answer["afterwards"]) == [ERROR.splitlines()[-1], retraction]
    assert f'"{retraction}"' in home.run("why", "net.py:1").stdout.partition("Later ⚠")[2]


def test_a_retraction_about_other_work_is_not_shown(home):
    chat = edit(Chat(home).ask("Fix the hangs").say(REASON)).say("Done.")
    chat.ask("Round the totals").edit("cart.py", "a", "b").say("Done.")
    assert why(home, chat.ask("Totals are still wrong").say("I was wrong about rounding."))["afterwards"] == []


def test_an_error_that_is_pasted_in_a_new_session_joins_an_answer_that_was_kept(home):
    assert why(home, edit(Chat(home).ask(f"Why?\n{ERROR}").say(REASON)).say("Done."))["afterwards"] == []
    later = Chat(home, start="2026-03-05T09:00:00").ask(f"Again:\n{ERROR}").say("Looking.").save()
    assert [each["session"] for each in home.ask("why", "net.py:1")["afterwards"]] == [later.id]


@pytest.mark.parametrize(
    "prompt",
    [
        "no luck, it dies exactly like before",
        "nope, no change",
        "that didn't help, compare with the staging cluster's proxy settings",
        "The login page works now. The upload still hangs though",
        "the errors are still there",
        f"I thought that this was fixed, but it is back:\n{ERROR_LINE}",
        f"not fixed\n{ERROR_LINE}",
    ],
)
def test_a_complaint_about_the_change_is_shown(home, prompt):
    assert texts(why(home, changed(home).ask(prompt).say("Looking."))["afterwards"]) == [" ".join(prompt.split())]


@pytest.mark.parametrize(
    "answer",
    [
        "Then the idle limit was not the culprit: the body stalls in mid-stream.",
        "It turns out the idle limit had nothing to do with it. The real cause is that the body stalls.",
        "My fix was necessary but insufficient.",
        "My earlier change didn't actually fix it.",
    ],
)
def test_a_retraction_is_shown_without_a_complaint(home, answer):
    assert texts(why(home, changed(home).ask("tried it").say(answer))["afterwards"]) == [answer]


@pytest.mark.parametrize(
    "talk",
    [
        [("is it safe?", "Yes. That change doesn't affect any other caller, and my analysis was not wrong.")],
        [
            (
                "is it safe?",
                "If my diagnosis is wrong, it costs one reconnect. I'll check whether my change broke a test.",
            )
        ],
        [("is it safe?", "My change is not the cause of the lint error, and my fix didn't break anything.")],
        [("works now. The login page is still broken though", "Looking at the login page.")],
        [("unrelated to the pool, but the upload still fails", "Looking.")],
        [("how do I list open ports on a mac?", "Run lsof."), ("hm", "My first attempt was wrong: use netstat.")],
        [("Lower it further if it still fails tomorrow", "I will.")],
        [("what year was python 3 released?", "2009. Sorry, I was wrong: it was 2008.")],
        [("how do I list open ports on a mac?", "Run lsof."), ("that didn't work", "Try netstat.")],
        [(f"write a changelog entry for fixing this:\n{ERROR_LINE}", "Here it is.")],
        [(f"great, `{ERROR_LINE}` is gone", "Glad to hear it.")],
    ],
)
def test_words_that_do_not_doubt_the_change_raise_no_alarm(home, talk):
    chat = changed(home)
    for prompt, answer in talk:
        chat.ask(prompt).say(answer)
    assert why(home, chat)["afterwards"] == []


@pytest.mark.parametrize(
    "prompt",
    [
        f"Add a regression test for this:\n{ERROR_LINE}",
        f"# Pool sockets by carrier\n\n## Context\n\nWe once saw this:\n```\n{ERROR}\n```",
    ],
)
def test_an_error_that_a_new_session_only_speaks_of_raises_no_alarm(home, prompt):
    Chat(home, start="2026-03-05T09:00:00").ask(prompt).say("Done.").save()
    assert why(home, changed(home))["afterwards"] == []
