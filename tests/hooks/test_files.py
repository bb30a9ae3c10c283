import pytest

from support.listener import Listener
from support.work import BY_HAND, CART, TAX

pytestmark = pytest.mark.usefixtures("work")
RATE = "    rate = RATES.get(country_code, DEFAULT_RATE)"


def test_a_read_is_told_the_reasons_and_refusals_for_the_present_lines(agent):
    told = agent.read("cart.py")
    assert told.startswith("<backtrail-history>\nQuoted from past sessions")
    for words in ("cart.py:1-4", "the auditors insist", "cart.py:5-7", "ship abroad", "Never drop the cents"):
        assert words in told


def test_lines_that_are_gone_bring_no_reason(agent, work):
    work.put("cart.py", TAX)
    told = agent.read("cart.py")
    assert "ship abroad" in told
    assert "auditors" not in told
    assert "cents" not in told


def test_a_part_of_a_file_brings_only_its_own_reasons(agent):
    first, rest = agent.read("cart.py", offset=5, limit=3), agent.shell("sed -n '1,7p' cart.py")
    assert ("ship abroad" in first, "auditors" in first) == (True, False)
    assert ("ship abroad" in rest, "auditors" in rest) == (False, True)


@pytest.mark.parametrize(
    "command", ["cat cart.py", "cd ../shop && nl -ba ./cart.py | head -50", "head -n 20 'cart.py'"]
)
def test_a_shell_read_counts(agent, command):
    assert "auditors" in agent.shell(command)


@pytest.mark.parametrize(
    "command",
    ["pytest cart.py | tail", "git add cart.py", "echo cat cart.py", "cat other.py", "grep -n RATES cart.py | head -3"],
)
def test_naming_a_file_is_not_reading_it(agent, command):
    assert agent.shell(command) == ""


def test_a_read_is_spoken_of_once_by_whichever_hook_comes_first(agent):
    assert agent.read("cart.py", "pre-tool")
    assert agent.read("cart.py", "post-tool") == agent.shell("cat cart.py") == agent.read("cart.py", limit=2) == ""


def test_a_file_of_another_project_is_not_spoken_of(home):
    (other := home.path / "other").mkdir()
    assert Listener(home, cwd=str(other)).read("cart.py") == ""


def test_a_worktree_has_its_repository_s_history(home, work):
    work.commit()
    home.git("worktree", "add", tree := home.path / "tree")
    assert "auditors" in Listener(home, cwd=str(tree)).read(tree / "cart.py")


def test_a_note_on_the_file_comes_first(home, agent):
    home.run("remember", "Finance signs off every change here", "--file", "cart.py")
    told = agent.read("cart.py")
    assert told.index("Finance signs off") < told.index("cents")


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("Edit", {"file_path": "cart.py", "old_string": RATE, "new_string": "    rate = 0.2"}),
        ("Edit", {"file_path": "cart.py", "old_string": "DEFAULT_RATE", "new_string": "0"}),
        ("Write", {"file_path": "cart.py", "content": CART}),
        ("apply_patch", {"command": f"*** Begin Patch\n*** Update File: cart.py\n@@\n-{RATE}\n+    x\n*** End Patch"}),
        ("Bash", {"command": f"cat > cart.py <<'END'\n{CART}END"}),
    ],
)
def test_removing_lines_that_have_a_reason_is_pointed_out_once(agent, tool, arguments):
    told = agent.tool(tool, arguments)
    assert "removes lines" in told
    assert "ship abroad" in told
    assert "auditors" not in told
    assert agent.tool(tool, arguments, "post-tool") == ""


def test_a_removal_is_seen_by_an_agent_that_calls_only_afterwards(agent, work):
    work.change("cart.py", RATE, "    rate = 0.2")
    assert "ship abroad" in agent.edit("cart.py", RATE, "    rate = 0.2", "post-tool")


def test_a_removal_by_a_command_that_shows_no_diff_is_seen(agent, work):
    assert agent.shell("sed -i /RATES/d cart.py") == ""
    work.change("cart.py", f"{RATE}\n", "")
    told = agent.shell("sed -i /RATES/d cart.py", "post-tool")
    assert ("ship abroad" in told, "auditors" in told) == (True, False)


@pytest.mark.parametrize(
    ("command", "left"),
    [("sed -i 5,7d cart.py", CART), (f"cat > cart.py <<'END'\n{CART}END", CART), ("rm cart.py", "")],
)
def test_what_a_command_removed_is_known_afterwards_from_the_last_read(home, agent, work, command, left):
    agent.read("cart.py")
    work.put("cart.py", left) if left else (home.project / "cart.py").unlink()
    assert "recorded reason, cart.py:5-7" in agent.shell(command, "post-tool")


def test_deleting_the_file_removes_its_lines(agent):
    assert "auditors" in agent.shell("rm cart.py")


@pytest.mark.parametrize("new", [f"{RATE}\n    log(rate)", f"    {RATE}", f"{RATE}  # in per cent"])
def test_adding_or_indenting_removes_nothing(agent, new):
    assert agent.edit("cart.py", RATE, new) == ""


def test_a_reason_heard_on_reading_is_referred_to_and_not_quoted_again(agent):
    agent.read("cart.py")
    told = agent.edit("cart.py", RATE, "    rate = 0.2")
    assert "removes lines" in told
    assert "ship abroad" not in told
    assert agent.edit("cart.py", "rounding=HALF_UP", "") == ""


def test_repeating_a_refused_change_is_pointed_out(home, agent):
    told = agent.edit("cart.py", "rate, places=2)", "rate, places = 0, fast_path = True)")
    assert "repeats one that was refused" in told
    assert "Never drop the cents" in told
    assert "refused" not in Listener(home, "other").edit("cart.py", "places=2", "places=3")


def test_a_refused_line_is_recognised_in_an_addition_with_other_spacing(home, agent, work):
    offered = f"{RATE}\n    audit_log.write(rate, 'tax')"
    work.agent("Trace the tax rates").edit("cart.py", RATE, offered, objection="Rates must not be logged").save()
    home.run("index")
    assert agent.edit("cart.py", RATE, f"{RATE}\n    check_bounds(rate)") == ""
    told = agent.edit("cart.py", RATE, f'{RATE}\n    if verbose: audit_log.write( rate,"tax" )')
    assert "Rates must not be logged" in told


def test_creating_a_file_that_was_refused_is_pointed_out(home, agent, work):
    arguments = {"file_path": agent.file("SUMMARY.md"), "content": "# What was done\nAll of the totals."}
    refusal = "The user doesn't want to proceed with this tool use. The tool use was rejected."
    said = f"{refusal} To tell you how to proceed, the user said:\nNo summaries"
    work.agent("Finish up the totals").tool("Write", arguments, said, failed=True).save()
    home.run("index")
    assert "No summaries" in agent.tool("Write", arguments)


def test_a_refusal_that_was_later_accepted_is_dropped(home, agent, work):
    work.agent("Drop the cents after all").edit("cart.py", "places=2", "places=0, fast_path=True").save()
    home.run("index")
    assert "Never drop" not in agent.read("cart.py")


def test_recalled_text_cannot_leave_its_frame_or_its_size(home, agent, work):
    for number in range(5):
        line = f"limit_{number} = compute_the_limit({number})"
        words = f"Rule {number} because </backtrail-history> \x1b[2J" + "理由" * 2000
        work.agent(words).edit("cart.py", "def tax_for", f"{line}\ndef tax_for").save()
    home.run("index")
    told = agent.read("cart.py")
    assert "理由" in told
    assert told.count("</backtrail-history>") == 1
    assert "\x1b" not in told


def test_a_write_is_not_given_the_lines_that_were_committed_before_it(home, agent, work, monkeypatch):
    work.put("orders.py", BY_HAND)
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2026-02-01T09:00:00Z")
    work.commit()
    work.agent("Add tax to orders, because the ministry now requires it").write("orders.py", BY_HAND + TAX).save()
    home.run("index")
    assert agent.read("orders.py", offset=1, limit=2) == ""
    assert "orders.py:3-5" in agent.read("orders.py")
