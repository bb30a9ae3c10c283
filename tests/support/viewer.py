"""A real `backtrail view` on loopback."""

import contextlib
import http.client
import signal
import subprocess
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

from support.home import BACKTRAIL


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    text: str


class Viewer:
    def __init__(self, process):
        self.process, self.address = process, process.stdout.readline().strip()
        parts = urlsplit(self.address)
        self.port, self.token = parts.port, parts.path.split("/")[1]
        self.root = f"http://127.0.0.1:{self.port}/{self.token}/"

    def send(self, path, method="GET", **headers):
        """The path goes out as it is written."""
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request(method, path, headers=headers)
            reply = connection.getresponse()
            return Reply(reply.status, reply.headers, reply.read().decode())

    def get(self, page, **query):
        return self.send(f"/{self.token}/{page}?{urlencode(query)}")

    def interrupt(self):
        self.process.send_signal(signal.SIGINT)
        return self.process.wait(30)


@contextlib.contextmanager
def viewing(*args, browser=False):
    call = [BACKTRAIL, "view", *map(str, args), *["--no-open"] * (not browser)]
    with subprocess.Popen(call, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            yield Viewer(process)
        finally:
            process.kill()
