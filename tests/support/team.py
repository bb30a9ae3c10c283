"""People with homes of their own, and clones of one bare repository."""

import os
import subprocess

from support.machines import Elsewhere
from support.repositories import commit

NET = """\
def fetch(gateway, order):
    reply = gateway.send(order, timeout=30)
    return reply.body
"""


class Person(Elsewhere):
    def __init__(self, folder, name, remote, *clone_options):
        super().__init__(folder, name)
        self.write(".gitconfig", f"[user]\nname = {name.title()}\nemail = {name}@example.com\n")
        self.git("clone", *clone_options, remote.as_uri(), ".")

    def git(self, *args, cwd=None):
        call, environ = ["git", *map(str, args)], os.environ | self.environment(os.environ["PATH"])
        done = subprocess.run(
            call, cwd=cwd or self.project, env=environ, capture_output=True, encoding="utf-8", check=True
        )
        return done.stdout.strip()

    def commit(self, subject, *options, day=1):
        return commit(self, subject, None, *options, at=f"2026-03-{day:02}T10:00:00")


def start_remote(home, folder):
    home.git("init")
    commit(home, "Start", {"net.py": NET}, at="2026-02-01T09:00:00")
    home.git("clone", "--bare", ".", folder)
    return folder


def all_bytes(repository):
    """Every object, reachable or not, expanded, and the names of the refs."""
    calls = (["cat-file", "--batch-all-objects", "--batch"], ["for-each-ref"])
    return b"".join(
        subprocess.run(["git", *each], cwd=repository, capture_output=True, check=True).stdout for each in calls
    )
