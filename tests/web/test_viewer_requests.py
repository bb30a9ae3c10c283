"""How the viewer shows a request that is made of several passages."""

from support.chat import Chat
from support.idle_limit import edit, why
from support.viewer import viewing

TASK = "Uploads hang after a quiet minute. Find out why."
CHOSEN = "Lower IDLE_LIMIT so that the pool reconnects before the carrier drops it."


def lines_page(home, chat):
    why(home, edit(chat))
    with viewing() as viewer:
        return viewer.get("lines", path=str(home.project / "net.py"), lines="1").text


def test_a_chosen_item_has_its_role_and_is_not_offered_again_below(home):
    chat = Chat(home).ask(TASK).say(f"1. Send a ping every ten seconds on each socket.\n2. {CHOSEN}").ask("do 2")
    answer, _, history = lines_page(home, chat).partition('class="trail"')
    assert f"chose:</span> 2. {CHOSEN}" in answer
    assert ((answer + history).count("do 2"), CHOSEN in history) == (1, False)


def test_a_prompt_that_is_part_of_the_request_is_shown_once(home):
    order = "yes, and make it less than a minute"
    page = lines_page(home, Chat(home).ask(TASK).read("net.py").say("The pool keeps dead sockets.").ask(order))
    assert len(home.ask("why", "net.py:1")["request"]["parts"]) == 2
    assert (page.count(TASK), page.count(order)) == (1, 1)
