"""What ships beside the program. The image's conditions are made without Docker."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import anyio
import pytest
from mcp import Client, StdioServerParameters

from backtrail import __version__
from backtrail.mcp.tools import all_tools
from support.chat import Chat
from support.fixtures import FIXTURES, expected
from support.home import BACKTRAIL

ROOT = Path(__file__).parents[2]
DOCKERFILE = (ROOT / "Dockerfile").read_text()
[(USER, GROUP)] = re.findall(r"(?m)^USER (\d+):(\d+)$", DOCKERFILE)
# The first namespace may mount; in the second, the process is the image's user and has no privileges.
CONTAINED = f"""
for folder in sessions canvases; do mount --bind -o ro $folder $folder; done
exec unshare --map-user={USER} --map-group={GROUP} "$@"
"""
APART = ["unshare", "--map-root-user", "--mount", "--net", "sh", "-ec", CONTAINED, "sh"]


def test_the_registry_entry_and_the_skill_describe_this_server():
    entry = json.loads((ROOT / "server.json").read_text())
    [about] = entry["_meta"].values()
    assert (entry["version"], about["tools"]) == (__version__, list(all_tools()))
    skill = (ROOT / "src/backtrail/skill/SKILL.md").read_text()
    assert set(re.findall(r"\| `(\w+)` \|", skill)) == set(all_tools())


@pytest.fixture
def data(home):
    folder = home.path / "data"
    for name in ("sessions", "canvases", "store"):
        (folder / name).mkdir(parents=True)
    if not shutil.which("unshare") or subprocess.run([*APART, "true"], cwd=folder, check=False).returncode:
        pytest.skip("needs Linux user namespaces")
    probe = subprocess.run(
        [*APART, "sh", "-c", "id -u; touch sessions/x"], cwd=folder, capture_output=True, check=False
    )
    assert (int(probe.stdout), b"Read-only" in probe.stderr) == (int(USER), True)
    assert int(USER)
    return folder


def in_image(data, phrases):
    """The tools' names, and what `find` says of each phrase."""
    variables = re.findall(r"(?m)^ENV (\w+)=/data(.*)$", DOCKERFILE)
    bare = ["env", "-i", *(f"{name}={data}{place}" for name, place in variables)]

    async def run():
        call = [*APART, *bare, BACKTRAIL, *json.loads(re.search(r"(?m)^CMD (.*)", DOCKERFILE)[1])]
        async with Client(StdioServerParameters(command=call[0], args=call[1:], cwd=data)) as client:
            answers = []
            while len(answers) < len(phrases):
                text = (await client.call_tool("find", {"phrase": phrases[len(answers)]})).content[0].text
                answers += [text] * ("again" not in text.partition("\n")[0])
            return [tool.name for tool in (await client.list_tools()).tools], answers

    return anyio.run(run)


def test_with_no_logs_the_server_lists_its_tools(data):
    assert in_image(data, [])[0] == list(all_tools())


def test_the_server_answers_from_read_only_logs_and_canvases(home, data):
    home.write("data/sessions/any/name.jsonl", Chat(home, "feedc0de").ask("Retry on 503").say("Done.").text())
    for canvas in (FIXTURES / "thoughtdag").rglob("*.thoughtdag.json"):
        shutil.copy(canvas, data / "canvases")
    asked = next(fact["text"] for fact in expected("thoughtdag")["phrases"] if fact["in"] == "q")
    _, (chat, drawn) = in_image(data, ["Retry on", asked])
    assert "feedc0de#0" in chat
    assert "thoughtdag" in drawn
