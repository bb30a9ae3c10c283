"""Where no log has the answer, git's is given."""

import subprocess

import pytest

from support.mcp_client import ask, converse
from support.repositories import commit, start_repository
from support.viewer import viewing
from support.work import BY_HAND, CART, TAX, Work

MESSAGE = """\
Tidy up checkout

The order page now shows the customer's name, because support asked for it.

The rebate is rounded half to even, since rounding up cost us a cent on every second discount.

Signed-off-by: Dev <dev@example.com>"""


@pytest.fixture
def checkout(home):
    start_repository(home, home.project, {"README": "A shop\n"})
    return commit(home, MESSAGE, {"cart.py": CART + "\n" * 8 + BY_HAND})


def commits(home, target, *options):
    return [each["commit"] for each in home.ask("why", target, *options)["commits"]]


def test_with_no_logs_a_line_has_its_commit_and_the_part_of_the_message_about_it(home, checkout):
    found = home.ask("why", "cart.py:3")
    [entry], reason = found["commits"], found["reasons"][0]
    assert (entry["commit"], entry["at"][:10], entry["lines"]) == (checkout, "2026-03-01", [[3, 3]])
    assert (reason["kind"], reason["commit"], reason["session"]) == ("commit", checkout, None)
    assert "rounded half to even" in reason["text"]
    assert "customer's name" in home.ask("why", "cart.py:14")["reasons"][0]["text"]
    printed = home.run("why", "cart.py:3").stdout
    assert f"git commit {checkout[:8]}" in printed
    assert f"{entry['author']}: Tidy up checkout" in printed
    assert f"git {checkout[:8]}" in home.run("blame", "cart.py").stdout


def test_a_file_with_no_turns_has_its_latest_commits(home, checkout):
    home.git("mv", "cart.py", "basket.py")
    renamed = commit(home, "Call it a basket", at="2026-03-05T10:00:00")
    assert commits(home, "basket.py") == [checkout, renamed]
    assert commits(home, "basket.py", "--since", "2026-03-04") == [renamed]
    assert "Call it a basket" in home.run("why", "basket.py").stdout


def test_a_range_has_its_turns_its_commits_and_its_uncommitted_lines(home, checkout):
    work = Work(home, git=False)
    work.put("cart.py", CART)
    work.agent("Add tax").edit("cart.py", "'standard')\n", f"'standard')\n{TAX}").save()
    work.put("cart.py", work.text("cart.py") + "FREE_FROM = 50\n")
    found = home.ask("why", "cart.py:1-8")
    assert [(each["commit"], each["lines"]) for each in found["commits"]] == [(checkout, [[1, 4]])]
    assert ([hit["lines"] for hit in found["hits"]], found["uncommitted"]) == ([[[5, 7]]], [[8, 8]])
    work.put("new.py", BY_HAND)
    assert "Git has no commit of line 1 yet" in home.run("why", "new.py:1").stdout


def test_white_space_moves_and_ignored_revisions_are_seen_through(home, checkout):
    work = Work(home, git=False)
    commit(home, "Split", {"cart.py": BY_HAND, "sums.py": CART.replace("    ", "\t")}, at="2026-03-02T10:00:00")
    work.change("cart.py", '"', "'")
    work.put(".git-blame-ignore-revs", commit(home, "Reformat", at="2026-03-03T10:00:00") + "\n")
    assert commits(home, "cart.py:2") == [checkout]
    [entry] = home.ask("why", "sums.py:3")["commits"]
    assert (entry["commit"], entry["movedFrom"].rpartition("/")[2]) == (checkout, "cart.py")


def test_a_missing_list_of_ignored_revisions_costs_nothing(home, checkout):
    home.git("config", "blame.ignoreRevsFile", "absent")
    assert commits(home, "cart.py:3") == [checkout]


@pytest.mark.usefixtures("checkout")
def test_the_end_of_a_shallow_clone_gives_no_reason(home, monkeypatch):
    commit(home, "Mention the returns policy, because customers keep asking", {"README": "Returns\n"})
    home.git("clone", "--depth=1", home.project.as_uri(), str(home.path / "clone"))
    monkeypatch.chdir(home.path / "clone")
    found = home.ask("why", "cart.py:3")
    assert (found["reasons"], found["commits"][0]["shallow"]) == ([], True)
    assert "shallow clone ends here" in home.run("why", "cart.py:3").stdout


def test_git_is_asked_again_only_when_the_file_or_its_history_changes(home, checkout, monkeypatch):
    Work(home, git=False).agent("How is it rounded?").read("cart.py").save()
    assert commits(home, "cart.py:3") == [checkout]
    with monkeypatch.context() as patched:
        patched.delattr(subprocess, "Popen")
        assert commits(home, "cart.py:3") == [checkout]
    Work(home, git=False).change("cart.py", "places=2", "places=4")
    assert commits(home, "cart.py:3") == []
    later = commit(home, "Keep four places", at="2026-03-02T10:00:00")
    assert commits(home, "cart.py:3") == [later]


def test_a_recorded_line_gets_its_commit_from_blame_when_most_of_its_edit_was_dropped(home):
    work = Work(home)
    work.agent("Total").write("cart.py", CART + TAX + BY_HAND).save()
    kept = commit(home, "Describe orders", {"cart.py": BY_HAND}, at="2026-03-02T10:00:00")
    assert home.ask("why", "cart.py:2")["hits"][0]["commit"] == kept


@pytest.mark.usefixtures("checkout")
def test_git_s_words_are_masked_for_agents_and_stay_text_in_the_viewer(home):
    token = "ghp_" + "a1B2c3D4e5" * 3 + "F6g7H8"
    commit(home, f"Charge tax <b>now</b>, because the service refuses {token}", {"tax.py": TAX})
    Work(home, git=False).agent("Describe").write("order.py", BY_HAND).save()
    reply = str(converse(lambda client: ask(client, "why_file", path="tax.py", lines="2")))
    with viewing() as viewer:
        page = str(viewer.get("lines", path=str(home.project / "tax.py"), lines="2"))
    assert "Charge tax" in reply
    assert "Charge tax &lt;b&gt;" in page
    assert token not in reply + page


def test_an_idiom_that_another_file_has_is_no_copy(home):
    idiom = "    if warnings_so_far is None:\n        warnings_so_far = collect_warnings(order)\n"
    start_repository(home, home.project, {"cart.py": f"def check(order, warnings_so_far):\n{idiom}"})
    files = {
        "cart.py": f"def check(order, warnings_so_far):\n{idiom}    return 1\n",
        "post.py": f"def ship(parcel):\n{idiom}",
    }
    commit(home, "Warn before shipping", files)
    assert [each["subject"] for each in home.ask("why", "post.py:3")["commits"]] == ["Warn before shipping"]
