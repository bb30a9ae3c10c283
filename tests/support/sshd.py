"""A real sshd on loopback, with every key and setting in the test's own folder."""

import contextlib
import os
import shutil
import socket
import subprocess
import time

import pytest

SSHD = shutil.which("sshd", path="/usr/sbin:/usr/local/sbin:/sbin")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextlib.contextmanager
def running_sshd(folder, environment):
    """Yields the client's config file, in which the server is `box`. Its sessions get `environment`."""
    if not (SSHD and shutil.which("ssh")):
        pytest.skip("OpenSSH's server and client are not both installed")
    folder.mkdir()
    for key in ("host", "client"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
    port = free_port()
    variables = " ".join(f'"{name}={value}"' for name, value in environment.items())
    (folder / "sshd_config").write_text(f"""
        ListenAddress 127.0.0.1:{port}
        HostKey {folder}/host
        AuthorizedKeysFile {folder}/client.pub
        AuthenticationMethods publickey
        PidFile none
        StrictModes no
        PermitUserRC no
        UsePAM no
        SetEnv {variables}
    """)
    (folder / "known_hosts").write_text(f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}")
    (folder / "config").write_text(f"""
        HostName 127.0.0.1
        Port {port}
        IdentityFile {folder}/client
        IdentitiesOnly yes
        IdentityAgent none
        UserKnownHostsFile {folder}/known_hosts
        GlobalKnownHostsFile /dev/null
        BatchMode yes
    """)
    call = [SSHD, "-D", "-f", folder / "sshd_config", "-E", folder / "log"]
    if os.geteuid() == 0 and os.path.isdir("/run") and not os.path.isdir("/run/sshd"):
        # Run by root it needs this folder, which is made where only it can see it.
        private = [
            "unshare",
            "--mount",
            "sh",
            "-c",
            'mount -t tmpfs -o mode=755 none /run && mkdir /run/sshd && exec "$@"',
            "sh",
        ]
        if subprocess.run([*private, "true"], check=False).returncode:
            pytest.skip("sshd needs /run/sshd when it is run by root")
        call = [*private, *call]
    with subprocess.Popen(call) as server:
        try:
            while not _listening(port):
                assert server.poll() is None, (folder / "log").read_text()
                time.sleep(0.02)
            yield folder / "config"
        finally:
            server.terminate()


def _listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
