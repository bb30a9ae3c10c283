import shlex

from backtrail.render.terminal import columns
from support.chat import Chat


def test_a_line_of_wide_characters_ends_at_the_margin(home, monkeypatch):
    line = f'title = "{"購物車" * 20}"\n'
    Chat(home).ask("Name the cart").write("cart.py", line).save()
    home.write("shop/cart.py", line)
    monkeypatch.setenv("COLUMNS", "60")
    [shown] = [row for row in home.run("why", "cart.py:1").stdout.splitlines() if row.startswith("  Δ")]
    assert columns(shown) <= 60


def test_a_suggested_command_keeps_a_name_that_starts_like_a_comment(home):
    Chat(home).ask("Keep a draft").write("#draft.py", "x = 1\n").save()
    suggested = home.run("why", "--check", "#draft.py").stdout.split("`")[1]
    assert shlex.split(suggested, comments=True) == ["backtrail", "why", "#draft.py"]
