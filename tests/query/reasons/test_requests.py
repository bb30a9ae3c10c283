"""What is quoted as the request behind a line."""

import pytest

from support.chat import Chat
from support.idle_limit import REASON, edit, why

FINDING = "`IDLE_LIMIT` in net.py is longer than the carrier keeps an idle socket open."
OTHER_FINDING = "The nightly report rounds its totals before it adds them up."


def parts(answer):
    return [(part["role"], part["text"], part["turn"]) for part in answer["request"]["parts"]]


@pytest.mark.parametrize("replies", [["yes"], ["let's do 2", "or no, do c"], ["can we do both?"], ["/simplify"]])
def test_the_request_is_the_task_behind_short_replies(home, replies):
    chat = Chat(home).ask("Rename the report").edit("report.py", "a", "b").say("Renamed.")
    chat.ask("Label purchases hang after lunch").say(REASON)
    for reply in replies:
        chat.ask(reply).say("Very well.")
    request = why(home, edit(chat))["request"]
    assert (request["text"], request["turn"]) == ("Label purchases hang after lunch", 1)


def test_the_request_is_not_an_aside_typed_mid_turn(home):
    chat = Chat(home).ask("Label purchases hang when the pool is idle").say(REASON).read("net.py")
    assert why(home, edit(chat.ask("are you still there")))["request"]["turn"] == 0


def test_a_long_request_is_cut_at_a_word_with_a_sign(home):
    text = why(home, edit(Chat(home).ask("Purchases hang " + "again and " * 60)))["request"]["text"]
    assert len(text) <= 300
    assert text.endswith((" again…", " and…"))


def test_of_a_list_of_tasks_the_request_is_the_one_about_the_line(home):
    others = "".join(f"{number}. {OTHER_FINDING}\n" for number in range(1, 7))
    chat = Chat(home).ask(f"Please fix these:\n{others}7. Lower the idle limit of the pool.").say(REASON)
    assert why(home, edit(chat))["request"]["text"] == "Please fix these: … Lower the idle limit of the pool."


@pytest.mark.parametrize("layout", ["{}. {}", "**{}. Found** - {}"])
def test_a_number_is_quoted_with_the_item_that_it_chose(home, layout):
    findings = "\n".join(layout.format(*each) for each in enumerate([OTHER_FINDING, FINDING], 1))
    answer = why(home, edit(Chat(home).ask("/audit").say(findings).ask("2")))
    [(_, number, _), (role, item, turn)] = parts(answer)
    assert (number, role, turn) == ("2", "chose", 0)
    assert item.startswith("2. ")
    assert item.endswith(FINDING)
    assert answer["request"]["text"] == f"2 (chose: {item})"
    assert "chose: 2. " in home.run("why", "net.py:1").stdout


def test_a_number_follows_the_task_that_it_answers(home):
    chat = Chat(home).ask("Why does it hang?").say(f"1. {OTHER_FINDING}\n2. {FINDING}")
    answer = why(home, edit(chat.ask("let's do 2")))
    assert parts(answer) == [("", "Why does it hang?", 0), ("chose", f"2. {FINDING}", 0)]
    assert home.ask("why", "net.py")["hits"][0]["request"]["text"] == "Why does it hang?"


def test_a_number_that_chose_something_else_is_not_the_request(home):
    menu = "How shall I work?\n1. Here, reviewing each of the steps with you.\n2. In a separate window, all at once."
    request = why(home, edit(Chat(home).ask("Label purchases hang after lunch").say(menu).ask("1")))["request"]
    assert (request["text"], request["parts"]) == ("Label purchases hang after lunch", [])


def test_a_call_to_answer_a_review_is_quoted_with_the_finding_about_the_line(home):
    review = f"### Totals are a cent out\n\n{OTHER_FINDING}\n\n### Pooled sockets go stale\n\n**High**\n\n{FINDING}"
    chat = Chat(home).ask("open a PR").say("Opened.").ask("/pr-comments")
    answer = why(home, edit(chat.shell("gh api repos/acme/shop/pulls/7/comments --jq '.[].body'", review)))
    assert parts(answer) == [("", "/pr-comments", 1), ("review", f"Pooled sockets go stale: {FINDING}", 1)]


def test_a_ticket_is_quoted_with_its_title(home):
    chat = Chat(home).ask("have a look at SHOP-41").say("**SHOP-41: Label purchases hang after lunch**")
    assert (
        why(home, edit(chat))["request"]["text"] == "have a look at SHOP-41 (agent: Label purchases hang after lunch)"
    )


def test_a_task_that_took_two_prompts_is_quoted_with_both(home):
    first, second = "Why do label purchases hang when the pool is idle?", "Could a lower limit on sockets help?"
    answer = why(home, edit(Chat(home).ask(first).read("net.py").say(REASON).ask(second)))
    assert {(text, turn) for _, text, turn in parts(answer)} == {(first, 0), (second, 1)}
    asked = home.run("why", "net.py:1").stdout.partition("Asked")[2].partition("\n\n")[0]
    assert "#0" in asked
    assert "#1" in asked


def test_the_words_of_a_refusal_can_be_the_request(home):
    objection = "Leave the retries alone and lower the idle limit instead"
    chat = Chat(home).ask("/simplify").edit("net.py", "RETRIES = 3", "RETRIES = 5", objection=objection)
    request = why(home, edit(chat))["request"]
    assert (request["text"], request["kind"]) == (objection, "reply")


@pytest.mark.parametrize("task", ["Lower the limit", "Sockets keep dying, fix it"])
def test_a_short_task_is_not_passed_over_for_finished_work(home, task):
    chat = Chat(home).ask("Rename the flag --verbose to --debug in the manual").edit("README.md", "a", "b")
    chat.shell("git commit -am 'Rename the flag'").say("Renamed the flag in the manual and committed.")
    assert why(home, edit(chat.ask(task)))["request"]["text"] == task


def test_an_aside_about_another_matter_is_quoted_nowhere(home):
    chat = Chat(home).ask("Label purchases hang when the pool is idle").say("Looking at the pool now.")
    answer = why(home, edit(chat.ask("oh and use uv rather than pip in this repository").say(REASON)))
    assert answer["request"]["text"] == "Label purchases hang when the pool is idle"
    assert not any("pip" in each["text"] for each in answer["reasons"])


def test_a_link_keeps_its_address_unless_that_repeats_its_words(home):
    chat = Chat(home).ask("Fix [this](https://example.com/7) in [net.py](/srv/shop/net.py:1)")
    assert why(home, edit(chat))["request"]["text"] == "Fix [this](https://example.com/7) in net.py"


def test_a_plan_is_the_request_where_its_session_asked_for_nothing(home):
    plan = f"# Stop the hangs\n\n## Context\n\n{REASON}"
    Chat(home, start="2026-03-01T08:00:00").ask("continue").tool("ExitPlanMode", {"plan": plan}).save()
    request = why(home, edit(Chat(home).ask(f"Implement the following plan:\n\n{plan}")))["request"]
    assert (request["kind"], request["text"].endswith(REASON)) == ("plan", True)
