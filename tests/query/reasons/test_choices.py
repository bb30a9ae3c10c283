"""What the person turned down is never quoted as the reason, and `chose` names only what they picked."""

import pytest

from support.chat import REFUSAL, Chat
from support.idle_limit import REASON, edit, texts, why

TASK = "Label purchases hang after lunch, find out why"
RETRY = "Retry each purchase once, because that keeps the idle pool warm."
LOWER = "Lower the idle limit, since a reconnect costs little beside a purchase."
PING = "Ping the carrier often, so that no idle socket reaches the limit."
MENU = f"There are three ways to go:\n\n1. {RETRY}\n2. {LOWER}\n3. {PING}\n\nWhich do you prefer?"


def answer_after(home, offer, *replies):
    chat = Chat(home).ask(TASK).say(offer)
    for reply in replies:
        prompt, _, response = reply.partition(" -> ")
        chat.ask(prompt)
        if response:
            chat.say(response)
    return why(home, edit(chat))


def reasons(answer):
    return " ".join(texts(answer["reasons"]))


def assert_only_lowering(answer):
    assert LOWER[1:-1] in reasons(answer)
    assert "etry" not in reasons(answer) + answer["request"]["text"]
    assert "ing the carrier" not in reasons(answer) + answer["request"]["text"]


@pytest.mark.parametrize(
    "replies",
    [
        ["not 1, do 2"],
        ["2, but keep it small"],
        ["let's do two"],
        ["option 1 is too hacky, go with option 2"],
        ["I was going to say 1, actually do 2"],
        ["2 rather than 3"],
        ["go with 2, since option 1 is what we had"],
        ["skip 1 and 3"],
        ["no retries, just lower it and reconnect"],
        ["do 1", "or no, do 2"],
        ["do 1 -> On it.", "never mind, lower it and reconnect instead"],
        ["how slow is 3? -> About 40 ms.", "ok let's do 2"],
    ],
)
def test_only_the_option_that_stands_is_a_reason(home, replies):
    assert_only_lowering(answer_after(home, MENU, *replies))


@pytest.mark.parametrize(
    "offer",
    [
        f"{MENU}\n\nI recommend option 1. A retry avoids a handshake because the idle pool stays warm.",
        f"{MENU}\n\nI recommend a retry, because the idle pool stays warm.",
        f"1. {RETRY}\n2. {LOWER}\n\nI recommend retrying, because the idle pool stays warm.",
        f"Options: (1) {RETRY[:-1]}, (2) {LOWER[:-1]}, or (3) {PING}",
        f"**Option 1: Again**\n{RETRY}\n\n**Option 2: Sooner**\n{LOWER}\n\nI suggest option 1, as a retry is safe.",
    ],
)
def test_a_menu_may_be_inline_or_come_with_advice_that_was_not_followed(home, offer):
    assert_only_lowering(answer_after(home, offer, "2"))


def test_assent_takes_the_recommended_option(home):
    assert_only_lowering(answer_after(home, f"{MENU}\n\nI recommend option 2.", "yes"))


@pytest.mark.parametrize("reply", ["mach bitte die zweite Variante", "1 or 2, you decide"])
def test_where_the_pick_is_unclear_no_option_is_quoted(home, reply):
    answer = answer_after(home, f"{REASON}\n\n{MENU}", reply)
    assert texts(answer["reasons"]) == [REASON]
    assert "chose" not in answer["request"]["text"]


def test_a_single_proposal_that_was_refused_is_no_reason(home):
    answer = answer_after(home, f"{REASON}\n\nI recommend a retry, because the idle pool stays warm.", "no, lower it")
    assert texts(answer["reasons"]) == [REASON]


@pytest.mark.parametrize(
    "replies",
    [
        ["2 -> Good. Where shall it run: on one host, or on three?", "3"],
        ["3. Rename the nightly report"],
        ["now how does 3 work?"],
    ],
)
def test_a_number_that_means_something_else_chose_nothing(home, replies):
    assert PING not in answer_after(home, MENU, *replies)["request"]["text"]


def test_a_number_in_a_task_picks_nothing(home):
    assert REASON in reasons(answer_after(home, f"1. {REASON}\n2. The report is slow.", "fix it, we use HTTP 2"))


@pytest.mark.parametrize("reply", ["2 seems like an easy win", "2 but on this branch, since it is related", "do #2?"])
def test_a_row_of_a_table_can_be_picked(home, reply):
    table = "| # | Title | Age |\n|---|---|---|\n| 1 | Round the totals | 2d |\n| 2 | Lower the idle limit | 3d |"
    answer = why(home, edit(Chat(home).ask("/todos").say(table).ask(reply)))
    assert answer["request"]["text"] == f"{reply} (chose: 2. Lower the idle limit)"


def test_an_option_has_its_label_once(home):
    edit(Chat(home).ask(TASK).say(f"- Option 1: {RETRY}\n- Option 2: {LOWER}").ask("2")).save()
    assert home.ask("why", "net.py")["hits"][0]["proposal"] == f"Option 2: {LOWER}"


@pytest.mark.parametrize(
    ("objection", "stands"), [("no retries, just lower it", False), ("zu langsam", False), ("also add a test", True)]
)
def test_a_refused_plan_gives_reasons_only_if_it_was_amended(home, objection, stands):
    refusal = f"{REFUSAL} To tell you how to proceed, the user said:\n{objection}"
    chat = Chat(home).ask(TASK).tool("ExitPlanMode", {"plan": f"# Fix the pool\n\n{RETRY}"}, refusal, failed=True)
    assert (RETRY in reasons(why(home, edit(chat)))) == stands


def test_what_a_revision_dropped_from_a_plan_is_no_reason(home):
    plan = f"# Fix the pool\n\n{REASON}\n\n## Steps\n\n"
    chat = Chat(home).ask(TASK).tool("ExitPlanMode", {"plan": plan + RETRY}, REFUSAL, failed=True)
    chat.ask("is there something simpler?").tool("ExitPlanMode", {"plan": plan + LOWER}, "User has approved your plan.")
    assert_only_lowering(why(home, edit(chat)))


@pytest.mark.parametrize("button", ["Implement the plan.", "Implement the plan above.", "Start implementation"])
def test_a_plans_button_is_not_its_title(home, button):
    chat = Chat(home).ask(TASK).tool("ExitPlanMode", {"plan": f"# Fix the pool\n\n{REASON}"}, REFUSAL, failed=True)
    answer = why(home, edit(chat.ask(button)))
    assert (answer["request"]["text"], texts(answer["reasons"])) == (TASK, [REASON])


def test_bare_replies_do_not_use_up_the_reach(home):
    assert answer_after(home, REASON, *["continue -> Still reading."] * 45)["request"]["text"] == TASK


def test_an_encoding_is_not_a_ticket(home):
    chat = Chat(home).ask("save it as UTF-8").say("UTF-8: the file already uses this encoding.")
    assert why(home, edit(chat))["request"]["text"] == "save it as UTF-8"


def test_an_exclamation_is_not_a_shell_command(home):
    assert why(home, edit(Chat(home).ask("!!! lower the idle limit")))["request"]["text"] == "!!! lower the idle limit"


def test_the_agents_question_is_marked_as_its_own(home):
    asked = {"questions": [{"question": "What shall I change?", "options": [{"label": "The idle limit"}]}]}
    replied = 'User has answered your questions: "What shall I change?"="The idle limit". You can now continue.'
    answer = why(home, edit(Chat(home).ask("/todos").tool("AskUserQuestion", asked, replied)))
    assert answer["request"]["text"] == "The idle limit (agent: What shall I change?)"
