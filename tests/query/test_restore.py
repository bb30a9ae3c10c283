import pytest

from support.secrets import fill
from support.work import BY_HAND, CART, TAX, Work


@pytest.fixture
def work(home):
    work = Work(home, git=False)
    work.agent("Total").write("cart.py", CART + TAX).save()
    return work


def test_replaced_text_comes_back_newest_first(home, work):
    first = work.agent("Drop tax").edit("cart.py", TAX, "").save()
    work.agent("Tune").edit("cart.py", "places=2", "places=4").edit("cart.py", "'standard'", "'express'").save()
    work.agent("Refused").edit("cart.py", "subtotal", "x", objection="No").save()
    _, out, notes = home.run("restore", "cart.py")
    assert out == "places=2\n\n'standard'\n"
    assert f"--at {first.id}#0" in notes
    assert home.run("restore", "cart.py", "--span", 2).stdout == "'standard'\n"
    assert home.run("restore", "cart.py", "--at", f"{first.id}#0").stdout == TAX


def test_a_deleted_file_is_rebuilt_from_its_edits(home, work):
    work.agent("Tune").edit("cart.py", "places=2", "places=4").shell(f"cat >> cart.py <<'END'\n{BY_HAND}END").save()
    work.agent("Clean up").shell("rm cart.py").save()
    (home.project / "cart.py").unlink()
    assert home.run("restore", "cart.py", "-o", "cart.py").exit_code == 0
    assert work.text("cart.py") == CART.replace("places=2", "places=4") + TAX + BY_HAND


@pytest.mark.usefixtures("work")
def test_a_file_that_someone_else_deleted_comes_back_as_the_agent_left_it(home):
    (home.project / "cart.py").unlink()
    found = home.ask("restore", "cart.py")
    assert (found["removed"], found["text"]) == (False, CART + TAX)


def test_a_file_that_was_written_over_comes_back_whole(home, work):
    work.agent("Start again").write("cart.py", BY_HAND).save()
    found = home.ask("restore", "cart.py")
    assert (found["whole"], found["text"]) == (True, CART + TAX)


def test_a_file_that_the_logs_cannot_rebuild_is_not_guessed(home, work):
    work.agent("Tune").shell("sed -i 's/[0-9]/4/' cart.py").save()
    work.agent("Clean up").shell("rm cart.py").save()
    code, out, error = home.run("restore", "cart.py")
    assert (code, out) == (1, "")
    assert "did not record the text" in error


def test_no_file_is_overwritten_unasked(home, work):
    work.agent("Drop tax").edit("cart.py", TAX, "").save()
    assert home.run("restore", "cart.py", "-o", "cart.py").exit_code == 2
    assert work.text("cart.py") == CART
    assert home.run("restore", "cart.py", "-o", "cart.py", "--force").exit_code == 0
    assert work.text("cart.py") == TAX


def test_masking_is_reported(home, work):
    line = f'TOKEN = "{fill("ghp_{36}").text}"\n'
    work.put("client.py", line)
    work.agent("Use the environment").edit("client.py", line, "TOKEN = read_token()\n").save()
    _, out, notes = home.run("restore", "client.py")
    assert out.startswith('TOKEN = "[masked:')
    assert "Masking altered" in notes


@pytest.mark.usefixtures("work")
def test_nothing_to_restore_and_wrong_references_are_told_apart(home):
    calls = [[], ["--at", "nobody#0"], ["--at", "nobody"]]
    assert [home.run("restore", "cart.py", *words).exit_code for words in calls] == [1, 1, 2]
