"""Running git to read a repository, whose own settings must not get to run anything."""

import os
import subprocess
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import chain

from backtrail.errors import BacktrailError
from backtrail.git.repository import Repository
from backtrail.machine import Machine, repository_root
from backtrail.programs import find_program

TIMEOUT = 120  # seconds
MISSING = "git is not on the PATH; install it to ask about commits and diffs"
SETTINGS = {
    "core.fsmonitor": "false",
    "core.hooksPath": os.devnull,
    "core.quotePath": "false",
    "diff.autoRefreshIndex": "false",
    "diff.interHunkContext": "0",
    "diff.relative": "false",
    "diff.suppressBlankEmpty": "false",
    "log.showSignature": "false",
    "log.showRoot": "true",
    "log.follow": "false",
    "i18n.logOutputEncoding": "UTF-8",
}
ENVIRONMENT = {
    "GIT_ALLOW_PROTOCOL": "",  # a partial clone would fetch what it lacks
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "LC_ALL": "C",
}
PLAIN_DIFF = (
    "--no-ext-diff",
    "--no-textconv",
    "--no-color",
    "--ignore-submodules",
    "--src-prefix=a/",
    "--dst-prefix=b/",
)


class GitError(BacktrailError):
    """Git is missing, or could not answer."""


class Git:
    """The repository that `folder` lies in; by default, the working folder's."""

    def __init__(self, machine: Machine, folder: str | None = None) -> None:
        folder = folder or machine.cwd
        if not (root := repository_root(folder)):
            raise GitError(f"{folder} is not in a git repository; run this inside one")
        self.root, self.shallow = root, Repository(root).shallow_commits()
        # Inside a git hook, these variables would point at another repository or index.
        inherited = {name: value for name, value in machine.environ.items() if name[:4] != "GIT_" or "CONFIG" in name}
        self.environ = inherited | ENVIRONMENT

    def run(self, command: str, *args: str, stdin: str = "") -> str:
        """What a command prints. Pass revisions as `commit` or `commits` returned them, and paths after `--`."""
        environ = self.environ
        if command in ("diff", "diff-index", "diff-files", "status", "blame", "ls-files"):
            environ = environ | self._without_filters()
        call = self.call(command, args)
        try:
            done = subprocess.run(
                call, input=os.fsencode(stdin), capture_output=True, env=environ, timeout=TIMEOUT, check=False
            )
        except subprocess.TimeoutExpired:
            raise GitError(f"git {command} took over {TIMEOUT} seconds; ask about less at once") from None
        if done.returncode and not ("--no-index" in args and done.returncode == 1):  # there, 1 says "they differ"
            complaint = done.stderr.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: ")
            raise GitError(f"git {command} failed: {complaint or f'exit code {done.returncode}'}")
        return done.stdout.decode(errors="replace")

    def start(self, command: str, *args: str) -> subprocess.Popen[bytes]:
        """Start a command whose answer is read as needed. It ends when this object does."""
        pipe, call = subprocess.PIPE, self.call(command, args)
        process = subprocess.Popen(call, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=self.environ)
        weakref.finalize(self, _stop, process)
        return process

    def entries(self, command: str, *args: str) -> Iterator[str]:
        """What a command prints, cut at each line that starts with a null. They end early if git fails."""
        lines: list[bytes] = []
        with suppress(GitError), ExitStack() as stack:
            stack.callback(_stop, process := self.start(command, *args))
            for line in chain(process.stdout or (), [b"\0"]):
                if lines and line.startswith(b"\0"):
                    yield b"".join(lines)[1:].decode(errors="replace")
                    lines = []
                lines.append(line)

    def lacks_parents(self, commit: str) -> bool:
        """Whether a shallow clone ends here. Git then shows the commit as the first, and as adding every file."""
        return commit in self.shallow and "\nparent " in self.run("cat-file", "commit", commit).partition("\n\n")[0]

    def commit(self, revision: str) -> str | None:
        """The full hash of the commit that a person named, if there is one."""
        if not revision.isprintable():
            return None
        # Twice, because a suffix would become part of the words in `:/words`.
        for suffix in ("", "^{commit}"):
            answer = self.run("cat-file", "--batch-check=%(objectname)", stdin=f"{revision}{suffix}\n").strip()
            if not answer.isalnum():
                return None
            revision = answer
        return revision

    def commits(self, revision: str, most: int) -> list[str]:
        """The hash of one commit, or those of a range (`A..B`, `A...B`), newest first."""
        if single := self.commit(revision.removesuffix("^!")):
            return [single]
        dots = "..." if "..." in revision else ".."
        ends = [self.commit(end or "HEAD") for end in revision.split(dots)]
        if len(ends) != 2 or not all(ends):
            raise GitError(f"{revision!r} is not a commit or a range in {self.root}; `git log --oneline` lists them")
        found = self.run("rev-list", f"--max-count={most + 1}", dots.join(map(str, ends)), "--").split()
        if len(found) > most:
            raise GitError(f"{revision} holds over {most:,} commits; name a shorter range")
        return found

    def call(self, command: str, args: tuple[str, ...]) -> list[str]:
        """The whole command line."""
        if command in ("diff", "diff-index", "diff-files", "diff-tree", "log", "show"):
            args = (*PLAIN_DIFF, *args)
        elif command == "blame":
            args = ("--no-textconv", *args)
        settings = (word for key, value in SETTINGS.items() for word in ("-c", f"{key}={value}"))
        if not (program := find_program("git", self.environ)):
            raise GitError(MISSING)
        return [program, "--no-pager", "-C", self.root, *settings, command, *args]

    def _without_filters(self) -> dict[str, str]:
        """Variables that switch off the programs through which git would pass working files.

        `-c` cannot name a filter that has `=` in its name. The numbering goes on from the user's own settings.
        """
        names = self.run("config", "--list", "--name-only", "-z").split("\0")
        drivers = {name.rpartition(".")[0] for name in names if name.startswith("filter.")}
        keys = [f"{driver}.{key}" for driver in drivers for key in ("clean", "smudge", "process", "required")]
        taken = int(self.environ.get("GIT_CONFIG_COUNT") or 0)  # git has just accepted it
        variables = {"GIT_CONFIG_COUNT": str(taken + len(keys))}
        for number, key in enumerate(keys, taken):
            variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": ""}
        return variables


def _stop(process: subprocess.Popen[bytes]) -> None:
    with suppress(OSError), process:  # closes its pipes, and waits
        process.kill()
