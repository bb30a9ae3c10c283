"""One line, `IDLE_LIMIT = 45`, for tests of what is quoted about it."""

REASON = "The carrier drops idle sockets after a minute, so the pool must reconnect."
LINE = "IDLE_LIMIT = 45"
ERROR = "Traceback (most recent call last):\n" + '  File "/srv/shop/net.py", line 9, in send\n' * 12
ERROR += "ConnectionResetError: the carrier closed the pooled socket"


def why(home, chat):
    """The answer for the line that `edit` writes."""
    home.write(home.project / "net.py", f"{LINE}\n")
    chat.save()
    return home.ask("why", "net.py:1")


def edit(chat):
    return chat.edit("net.py", "IDLE_LIMIT = 300", LINE)


def texts(quotes):
    return [quote["text"] for quote in quotes]
