"""Logs many tool calls in one turn and reads back what backtrail made of each."""

from support.chat import Chat


def recalled(home, calls):
    """Each call is `(name, arguments)`, optionally followed by its output and whether it failed."""
    chat = Chat(home).ask("Get on with it")
    for name, arguments, *ending in calls:
        chat.tool(name, arguments, *ending[:1], failed=any(ending[1:]))
    tools = home.ask("recall", chat.save().id, 0)["tools"]
    assert len(tools) == len(calls)
    return tools


def summary(home, tool):
    """A tool's touches in few words, such as `rename b.py from a.py; failed read c.py (lines 1-5)`."""

    def short(path):
        return path.removeprefix(f"{home.project}/").replace(str(home.path), "..")

    return "; ".join(
        ("" if touch["outcome"] == "ok" else f"{touch['outcome']} ")
        + f"{touch['op']} {short(touch['path'])}"
        + (f" from {short(touch['source'])}" if touch.get("source") else "")
        + (f" ({touch['locator']})" if touch.get("locator") else "")
        for touch in tool["touches"]
    )


def marked_lines(tool):
    return [line for line in (tool["diff"] or "").split("\n") if line and not line.startswith("@@")]
