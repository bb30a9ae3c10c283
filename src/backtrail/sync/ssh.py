"""An exchange with another machine's backtrail, through the system's ssh."""

import re
import sqlite3
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, NamedTuple

from backtrail.errors import BacktrailError
from backtrail.machine import Machine
from backtrail.programs import find_program
from backtrail.sync.importing import Importer
from backtrail.sync.packing import Packer
from backtrail.sync.parcels import FORMAT
from backtrail.sync.reports import Exchanged, Imported
from backtrail.sync.stream_protocol import BrokenLinkError, Link

GREETING = b"backtrail-sync "
MOST_CHATTER = 1000  # lines that a shell's start-up files may print first
# No terminal, which would garble bytes, and an end to waiting on a link that has died.
SSH_OPTIONS = ("-T", "-o", "RemoteCommand=none", "-o", "ServerAliveInterval=15")
SSH_FAILED, NOT_FOUND = 255, 127


class Request(NamedTuple):
    push: bool = True
    pull: bool = True
    full: bool = False


class Remote(NamedTuple):
    host: str
    command: str = "backtrail"  # as the shell there reads it
    ssh: Sequence[str] = ("ssh",)


def exchange(
    db: sqlite3.Connection, machine: Machine, remote: Remote, request: Request, *, project: str | None = None
) -> Exchanged:
    if not re.fullmatch(r"(?![-@])(?!.*@-)[\w.@:%\[\]/+-]+", remote.host):
        raise BacktrailError(f"{remote.host!r} is not a host; give HOST, USER@HOST or ssh://USER@HOST:PORT")
    packer, importer = Packer(db, machine, project), Importer(db, machine, full=request.full and request.pull)
    with tempfile.TemporaryFile() as stderr:
        ssh = _start(remote, machine, stderr)
        assert ssh.stdin and ssh.stdout  # noqa: S101, PT018 - both are pipes
        link, greeted = Link(ssh.stdout, ssh.stdin), False
        try:
            greeted = _await_greeting(ssh.stdout, remote.host)
            link.say(request)
            if request.pull:
                link.receive(importer)
            if request.push:
                link.send(packer)
            return Exchanged(remote.host, packer.report(), link.hear(Imported), importer.report())
        except BrokenLinkError as error:
            _end(ssh)
            stderr.seek(max(0, stderr.seek(0, 2) - 2000))
            said = stderr.read().decode(errors="replace").strip().splitlines()
            raise _failure(remote, ssh.returncode, said[-1] if said else str(error), greeted=greeted) from None
        finally:
            _end(ssh)


def serve(db: sqlite3.Connection, machine: Machine, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
    """The far end of `exchange`."""
    outgoing.write(b"\n%b%d\n" % (GREETING, FORMAT))
    outgoing.flush()
    link = Link(incoming, outgoing)
    request = link.hear(Request)
    importer = Importer(db, machine, full=request.full and request.push)
    if request.pull:
        link.send(Packer(db, machine))
    if request.push:
        link.receive(importer)
    link.say(importer.report())


def _start(remote: Remote, machine: Machine, stderr: IO[bytes]) -> "subprocess.Popen[bytes]":
    client, *options = remote.ssh
    if not (program := find_program(client, machine.environ)):
        raise BacktrailError(f"{client} was not found; install OpenSSH, or name a client with --ssh")
    call = [program, *options, *SSH_OPTIONS, "--", remote.host, f"{remote.command} sync serve"]
    pipe = subprocess.PIPE
    return subprocess.Popen(call, stdin=pipe, stdout=pipe, stderr=stderr, env=machine.environ)


def _await_greeting(incoming: IO[bytes], host: str) -> bool:
    for _ in range(MOST_CHATTER):
        line = incoming.readline(4096)
        if line == b"%b%d\n" % (GREETING, FORMAT):
            return True
        if line.startswith(GREETING):
            raise BacktrailError(f"backtrail on {host} syncs in another format; install the same version on both")
    raise BrokenLinkError("it did not answer as backtrail does")


def _end(ssh: "subprocess.Popen[bytes]") -> None:
    for pipe in filter(None, (ssh.stdin, ssh.stdout)):
        with suppress(OSError):
            pipe.close()
    with suppress(subprocess.TimeoutExpired):
        ssh.wait(2)
    ssh.kill()
    ssh.wait()


def _failure(remote: Remote, code: int, said: str, *, greeted: bool) -> BacktrailError:
    host, said = remote.host, said.removeprefix("backtrail: ").rstrip(".")
    if greeted:
        return BacktrailError(f"the exchange with {host} broke off ({said}); what arrived is kept, so run it again")
    if code == SSH_FAILED:
        return BacktrailError(f"could not reach {host} ({said}); check that `ssh {host}` works")
    if code == NOT_FOUND:
        return BacktrailError(f"{remote.command} was not found on {host}; give its path with --remote-command")
    return BacktrailError(f"`{remote.command} sync serve` failed on {host}: {said}")
