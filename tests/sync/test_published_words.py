"""Which of a session's words `sync publish` takes to belong to a change."""

import pytest

from support.chat import REFUSAL, Chat
from support.team import Person, all_bytes
from support.work import Agent

SEND = "    reply = gateway.send(order, timeout=30)\n"
KEYED = "    reply = gateway.send(order, timeout=30, idempotency_key=order.number)\n"
TASK = "Customers were billed twice after a slow night. Find out why."
REASON = "The gateway drops a repeated idempotency_key, so customers cannot be billed twice."
ASIDE = "btw my doctor called, I have to leave early for the PRIVATE biopsy"
STEPS = "- Run the checks for one more endpoint.\n" * 7
PLAN = f"# Stop double billing\n\n## Steps\n{STEPS}\n## Context\n{REASON}"
PLANNER = "11111111-1111-4111-8111-111111111111"


@pytest.fixture
def ada(tmp_path, remote):
    return Person(tmp_path, "ada", remote)


@pytest.fixture
def published(ada, remote):
    """Makes the change in a chat, publishes it, and gives all that the remote then holds."""

    def publish(chat, last_words="Done."):
        chat.edit("net.py", SEND, KEYED).say(last_words).save()
        ada.commit("Send a key")
        assert ada.ask("sync", "publish", "--yes")["stories"]
        return all_bytes(remote).decode(errors="replace")

    return publish


@pytest.fixture
def colleagues_request(ada, tmp_path, remote):
    def ask():
        ada.git("push")
        bob = Person(tmp_path, "bob", remote)
        bob.ask("sync", "fetch")
        return bob.ask("why", "net.py:2")["request"]["text"]

    return ask


@pytest.mark.parametrize(
    ("private", "task"),
    [
        (
            "Draft a note for HR about the PRIVATE dismissal and make sure that it says he is leaving on Friday",
            "Add a key and make sure that the billing works",
        ),
        (
            "Schreibe bitte eine Notiz zur PRIVATE Kündigung und stelle sicher, dass sie nicht zu lang wird",
            "Ergänze bitte eine Kennung und stelle sicher, dass sie nicht fehlt",
        ),
        ("Could you please look at what I should say to my PRIVATE landlord about the order?", "/simplify"),
    ],
)
def test_a_manner_of_asking_is_no_sign_that_an_earlier_prompt_belongs(ada, published, private, task):
    assert "PRIVATE" not in published(Agent(ada).ask(private).say("Here is the draft.").ask(task))


def test_an_earlier_prompt_about_the_code_is_published(ada, published):
    earlier = "Why does the gateway charge an order twice when sending it times out?"
    assert earlier in published(Agent(ada).ask(earlier).say(REASON).ask("send a key then"))


@pytest.mark.parametrize("asides", [[ASIDE], [ASIDE, "the PRIVATE biopsy is at the doctor's in town"]])
def test_the_task_is_published_in_place_of_an_aside(ada, published, colleagues_request, asides):
    chat = Agent(ada).ask(TASK)
    for aside in asides:
        chat.read("net.py").ask(aside)
    sent = published(chat.say(REASON), "I stopped here so that you can get to the PRIVATE biopsy, because it matters.")
    assert ("PRIVATE" in sent, REASON in sent, colleagues_request()) == (False, True, TASK)


def test_an_aside_after_an_announcement_stays_here(ada, published):
    sent = published(Agent(ada).ask(TASK).say("I'll read the billing code first.").ask(ASIDE).say(REASON))
    assert ("PRIVATE" in sent, TASK in sent) == (False, True)


@pytest.mark.parametrize(
    ("task", "is_sent"), [("Give each order a number that the bank can check", True), ("tag it", False)]
)
def test_a_private_task_that_the_person_stopped_stays_here(ada, published, task, is_sent):
    sent = published(Agent(ada).ask("Summarise my PRIVATE medical letters").shell("ls letters").ask(task))
    assert ("PRIVATE" in sent, task in sent) == (False, is_sent)


def test_a_colleague_sees_the_item_that_was_chosen(ada, published, colleagues_request):
    menu = "1. Wait longer for the PRIVATE bank before giving up.\n2. Send an idempotency_key with each order."
    sent = published(Agent(ada).ask(TASK).say(menu).ask("let's do 2"))
    assert ("PRIVATE" in sent, TASK in colleagues_request(), "with each order" in sent) == (False, True, True)


def handed_on(ada, reads):
    planning = Chat(ada, PLANNER).ask(TASK).read(reads)
    planning.tool("ExitPlanMode", {"plan": PLAN}, REFUSAL, failed=True).save()
    pointer = (
        f"If you need specific details from before exiting plan mode, read the full transcript at: {planning.path}"
    )
    return Agent(ada, start="2026-03-01T09:05:00").ask(f"Implement the following plan:\n\n{PLAN}\n\n{pointer}")


def exclude_the_client(ada):
    ada.write(".backtrail/config.toml", 'exclude = ["~/client"]\n')


def test_a_plan_is_published_without_the_words_that_hand_it_on(ada, published, colleagues_request):
    exclude_the_client(ada)
    sent = published(handed_on(ada, "net.py"))
    assert [text for text in ("Implement the following", "specific details", "transcript") if text in sent] == []
    assert colleagues_request() == f"{TASK} (plan: Stop double billing)"


@pytest.mark.parametrize("indexed_first", [True, False])
def test_a_plan_from_an_excluded_turn_does_not_leave_through_its_hand_off(ada, published, indexed_first):
    chat = handed_on(ada, ada.path / "client/billing.py")
    if indexed_first:
        ada.ask("index")
    exclude_the_client(ada)
    sent = published(chat)
    assert [text for text in (TASK, "double billing", "billed twice") if text in sent] == []


def test_a_yes_to_an_excluded_turn_does_not_accept_the_turn_before_that(ada, published):
    exclude_the_client(ada)
    chat = Agent(ada).ask("Draft a note for HR about the PRIVATE dismissal").say("Here is the draft.")
    chat.ask("How does the client do it?").read(ada.path / "client/billing.py").say("It sends a key. Shall I?")
    assert "PRIVATE" not in published(chat.ask("yes"))


def test_a_yes_to_a_forgotten_turn_does_not_accept_the_turn_before_that(ada, published):
    chat = Agent(ada).ask("Draft a note for HR about the PRIVATE dismissal").say("Here is the draft.")
    chat.ask("How does the client do it?").read(ada.path / "client/billing.py").say("It sends a key. Shall I?")
    chat.ask("yes").save()
    ada.ask("index")
    ada.ask("forget", "--project", str(ada.path / "client"), "--yes")
    assert "PRIVATE" not in published(chat)
