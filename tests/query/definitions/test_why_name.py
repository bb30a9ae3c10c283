import pytest

from backtrail import api
from backtrail.web.opening_address import first_page
from support.mcp_client import ask, converse
from support.work import Work

BUDGET = """def retry_budget(deadline):
    remaining = deadline - monotonic_clock()
    return min(remaining // BACKOFF_STEP, 4)
"""
CLIENT = """class Client:
    def send(self, request):
        outcome = self.socket.write(request)
        return outcome
"""
REASON = "The gateway bans a client that retries past its deadline, so retry_budget caps the attempts."
REMOVAL = "The proxy now retries by itself, so retry_budget would only double the attempts."


@pytest.fixture
def work(home):
    work = Work(home)
    work.agent("Stop the gateway from banning us").say(REASON).write("net.py", f"import time\n\n{BUDGET}").save()
    return work


@pytest.mark.usefixtures("work")
def test_a_name_is_answered_like_its_lines(home):
    found = home.ask("why", "retry_budget")
    assert (found["start"], found["end"], found["afterwards"]) == (3, 5, [])
    assert found["reasons"][0]["text"] == REASON
    assert found["request"]["text"] == "Stop the gateway from banning us"
    for spelled in ("net.py:retry_budget", "net.py::retry_budget", "`retry_budget()`", "retry_budget(deadline)"):
        assert home.ask("why", spelled) == found


@pytest.mark.usefixtures("work")
def test_an_unknown_call_is_looked_for_by_its_name(home):
    assert "`backtrail find backoff`" in home.run("why", "backoff()").stdout


@pytest.mark.parametrize(
    ("path", "name", "text", "span"),
    [
        ("a.py", "Client.send", "class Client:\n    @timed\n    def send(self):\n        pass\n", (2, 4)),
        ("a.py", "LIMIT", "def f():\n    LIMIT = 1\nLIMIT: int = 2\n", (3, 3)),
        ("a.go", "Client.Send", "package a\nfunc (c *Client) Send() {\n}\nfunc (s Server) Send() {}\n", (2, 3)),
        ("a.go", "Send", "package a\ntype Sender interface { Send() }\nfunc (c Client) Send() {}\n", (3, 3)),
        ("a.go", "limit", "package a\nconst (\n\tlimit = 3\n)\n", (3, 3)),
        ("a.rs", "Client::send", "struct Client;\nimpl<T> Sink for Client<T> {\n    fn send(&self) {}\n}\n", (3, 3)),
        ("a.ts", "send", "function send(a: string): void;\nfunction send(a) {\n}\nsend('');\n", (1, 3)),
        ("a.tsx", "Row", "export const Row = () => (\n  <li />\n);\n", (1, 3)),
        ("A.java", "Client", "class Client {\n  Client() {}\n}\n", (1, 3)),
        ("a.c", "send", "int send(void);\nstatic char *\nsend(struct client c) {\n}\n", (2, 4)),
        ("a.rb", "Client#send", "class Client\n  def send\n  end\nend\n", (2, 3)),
    ],
)
def test_the_span_is_the_definition(home, path, name, text, span):
    Work(home).agent("Add it").write(path, text).save()
    found = home.ask("why", name)
    assert (found["start"], found["end"]) == span


def test_several_matches_are_listed_and_each_can_be_asked_about(home, work):
    work.agent("Add clients").write("tcp.py", CLIENT).write("udp.py", f"{CLIENT}\n\ndef send(data):\n    pass\n").save()
    candidates = home.ask("why", "send")["candidates"]
    assert [each.rpartition("/")[2] for each in candidates] == [
        "tcp.py:Client.send",
        "udp.py:Client.send",
        "udp.py:send",
    ]
    assert [home.ask("why", each)["start"] for each in candidates] == [2, 2, 7]
    assert "several definitions" in home.run("blame", "send").stderr


def test_a_file_of_that_name_wins(home, work):
    work.agent("Add a script").write("bin/retry_budget", "echo 4\n").save()
    assert home.ask("why", "retry_budget")["file"].endswith("bin/retry_budget")


@pytest.mark.usefixtures("work")
def test_a_local_variable_is_no_definition(home):
    assert home.ask("why", "remaining")["hits"] == []
    assert home.run("why", "--check", "remaining").exit_code == 1


def test_one_that_moved_is_found_from_its_old_file(home, work):
    work.agent("Split the module").edit("net.py", BUDGET, "").write("retry.py", BUDGET).save()
    found = home.ask("why", "net.py:retry_budget")
    assert found["file"].endswith("retry.py")
    assert found["reasons"][0]["text"] == REASON


@pytest.mark.parametrize("how", ["edit", "rm", "overwrite"])
def test_a_removed_one_says_who_wrote_it_who_removed_it_and_why(home, work, how):
    chat = work.agent("Leave retries to the proxy").say(REMOVAL)
    if how == "edit":
        chat.edit("net.py", BUDGET, "")
    elif how == "overwrite":
        chat.write("net.py", "import time\n")
    else:
        chat.shell("rm net.py")
        (home.project / "net.py").unlink()
    chat.save()
    found = home.ask("why", "retry_budget")
    assert [(hit["role"], hit["about"]) for hit in found["hits"]] == [("wrote", REASON), ("removed", REMOVAL)]
    assert (found["reasons"][0]["text"], found["request"]["text"]) == (REMOVAL, "Leave retries to the proxy")
    assert "net.py:retry_budget · removed" in home.run("why", "retry_budget").stdout
    assert home.ask("why", "--check", "retry_budget")["turns"] == 2


def test_one_that_moved_before_it_was_removed_has_one_history(home, work):
    work.agent("Split the module").edit("net.py", BUDGET, "").write("retry.py", f"STEP = 2\n{BUDGET}").save()
    work.agent("Leave retries to the proxy").edit("retry.py", BUDGET, "").save()
    assert [hit["role"] for hit in home.ask("why", "retry_budget")["hits"]] == ["wrote", "moved", "removed"]


def test_a_method_is_known_in_an_edit_that_lacks_its_class(home, work):
    method = "  async flush(queue) {\n    await queue.drain();\n  }\n"
    work.put("pool.ts", "class Pool {\n  size = 1;\n}\n")
    work.agent("Drain on exit").edit("pool.ts", "  size = 1;\n", f"  size = 1;\n{method}").save()
    work.agent("Drop the drain").edit("pool.ts", method, "").save()
    assert [hit["role"] for hit in home.ask("why", "Pool.flush")["hits"]] == ["wrote", "removed"]
    assert home.ask("why", "pool.ts:Socket.flush")["hits"] == []


def test_git_says_who_removed_it_when_no_turn_did(home, work):
    work.commit()
    work.change("net.py", BUDGET, "")
    home.git("commit", "-am", "Leave retries to the proxy")
    found = home.ask("why", "retry_budget")
    assert [each["role"] for each in found["hits"] + found["commits"]] == ["wrote", "removed"]
    assert found["reasons"][0]["text"] == "Leave retries to the proxy"


def test_git_alone_tells_of_one_that_no_turn_touched(home, work):
    work.put("tcp.py", CLIENT)
    work.commit()
    work.put("tcp.py", "")
    home.git("commit", "-am", "Use the standard client")
    found = home.ask("why", "Client.send")
    assert [each["role"] for each in found["commits"]] == ["wrote", "removed"]
    assert found["reasons"][0]["text"] == "Use the standard client"


def test_the_commit_that_removed_it_has_its_authors_present_name(home, work):
    work.put(".mailmap", "Present Name <test@example.com>\n")
    work.commit()
    work.change("net.py", BUDGET, "")
    work.commit()
    assert [each["author"] for each in home.ask("why", "retry_budget")["commits"]] == ["Present Name"]


def test_a_name_is_found_without_git(home):
    Work(home, git=False).agent("Cap retries").write("net.py", BUDGET).save()
    assert home.ask("why", "retry_budget")["turns"] == 1


@pytest.mark.usefixtures("work")
def test_every_front_end_takes_a_name(home):
    assert home.ask("why", "--check", "retry_budget")["history"]
    assert [(each["start"], each["end"]) for each in home.ask("blame", "retry_budget")["ranges"]] == [(3, 5)]
    with api.History() as history:
        assert first_page(history.db, history.machine, "retry_budget") == first_page(
            history.db, history.machine, "net.py:3-5"
        )
        assert api.why_target(history.db, history.machine, "retry_budget").reasons[0].text == REASON

    async def script(client):
        assert "gateway bans" in await ask(client, "why_file", path="retry_budget")

    converse(script)
