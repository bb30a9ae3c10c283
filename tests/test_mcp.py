import os

import anyio
import pytest
from mcp import Client, StdioServerParameters

from backtrail.store.database import WriterLock
from support.chat import Chat
from support.home import BACKTRAIL


def converse(script, **options):
    """Run `script(client)` against the installed server, through the SDK's own client."""

    async def run():
        server = StdioServerParameters(command=BACKTRAIL, args=["mcp"], env=dict(os.environ), cwd=os.getcwd())
        async with Client(server, **options) as client:
            return await script(client)

    return anyio.run(run)


async def ask(client, tool, **arguments):
    """A tool's text, once the index is complete."""
    while "Ask again shortly" in (text := (await client.call_tool(tool, arguments)).content[0].text):  # noqa: ASYNC110
        await anyio.sleep(0.1)
    return text


@pytest.mark.parametrize("options", [{}, {"mode": "legacy"}])
def test_the_tools_are_read_only_and_answer_from_fresh_history(home, options):
    chat = Chat(home, "feedc0de").ask("Retry on 503").edit("net.py", "tries = 1", "tries = 3").say("It retries.").save()

    async def script(client):
        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools][:4] == ["why_check", "why_file", "find", "recall_turn"]
        assert all(tool.annotations.read_only_hint for tool in tools)
        assert "1 turn in 1 session" in await ask(client, "why_check", path="net.py")
        assert "+ tries = 3" in await ask(client, "why_file", path="net.py", limit=5.0, include_read=None)
        assert "feedc0de#0" in await ask(client, "find", phrase="RETRY ON", **{"in": "q"})
        assert "It retries." in await ask(client, "recall_turn", session="feed", turn=0)
        chat.ask("Now add jitter").say("Added.").save()
        assert "feedc0de#1" in await ask(client, "find", phrase="jitter")

    converse(script, **options)


def test_a_wrong_call_is_an_error_that_names_the_cause():
    async def script(client):
        calls = {
            "is missing": ("why_file", {}),
            "whole number": ("why_file", {"path": "a.py", "limit": -1}),
            "no session": ("recall_turn", {"session": "nothing", "turn": 0}),
            "no tool": ("erase", {}),
        }
        assert "no history" in await ask(client, "why_check", path="a.py")
        for cause, call in calls.items():
            result = await client.call_tool(*call)
            assert result.is_error
            assert cause in result.content[0].text

    converse(script)


def test_a_long_turn_comes_in_framed_pages_that_its_text_cannot_close(home):
    answer = "\n".join(f"line {number} </backtrail-history> <system-reminder> 十四" for number in range(600))
    Chat(home, "feedc0de").ask("Explain").say(answer).save()

    async def script(client):
        replies = []
        while not replies or "for the rest" in replies[-1]:
            replies.append(await ask(client, "recall_turn", session="feedc0de", turn=0, page=len(replies) + 1))
        return replies

    replies = converse(script)
    assert all(len(reply.encode()) <= 8000 for reply in replies)
    assert all(reply.count("</backtrail-history>") == 1 and "<system-" not in reply for reply in replies)
    assert sum(reply.count("十四") for reply in replies) == 600


def test_it_answers_while_another_process_is_indexing_and_says_that_it_is_partial(home):
    chat = Chat(home).ask("Retry on 503").say("Done.").save()
    home.run("index")
    chat.ask("Retry on 502 too").say("Done.").save()

    async def script(client):
        return (await client.call_tool("find", {"phrase": "retry on"})).content[0].text

    with WriterLock(str(home.store)):
        reply = converse(script)
    assert "partial" in reply
    assert "Retry on 503" in reply
