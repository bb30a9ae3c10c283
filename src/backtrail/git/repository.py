"""What a repository's own files tell, without running git. The quickest commands import this."""

import os

from backtrail.machine import repository_root, stamp
from backtrail.paths import has_drive, home_of, parent_of, resolve

LONGEST_FILE = 1 << 20
FETCH_MARK = "backtrail-fetched"  # in the git folder; `sync fetch` writes it


class Repository:
    """One working tree, at `root`."""

    def __init__(self, root: str) -> None:
        self.on_disk, self.root = root, resolve(root)
        entry = os.path.join(root, ".git")
        self.own = os.path.join(root, _text(entry).removeprefix("gitdir:").strip() or ".git")
        self.shared = os.path.realpath(os.path.join(self.own, _text(os.path.join(self.own, "commondir")).strip()))
        self.git = resolve(os.fsencode(self.shared).decode(errors="replace"))  # the same for all of its worktrees
        self.main = parent_of(self.git) if self.git.endswith("/.git") else self.root

    def history_stamp(self) -> int:
        """Changes when another repository takes this one's place, or a shallow clone is deepened."""
        description, config, shallow = (
            os.path.join(self.shared, name) for name in ("description", "config", "shallow")
        )
        return hash((stamp(description) or stamp(config), stamp(shallow)))  # git writes `description` only once

    def shallow_commits(self) -> set[str]:
        """The commits at which a shallow clone's history ends."""
        return set(_text(os.path.join(self.shared, "shallow")).split())

    def state(self) -> int:
        """Changes when HEAD moves, or a worktree comes or goes."""
        branch = _text(os.path.join(self.own, "HEAD")).removeprefix("ref:").strip()
        own = (f"{self.own}/{name}" for name in ("HEAD", "reftable"))
        shared = (f"{self.shared}/{name}" for name in (branch, "packed-refs", "reftable", "worktrees"))
        return hash(tuple(map(stamp, (*own, *shared))))

    def mark_fetched(self) -> None:
        with open(os.path.join(self.own, FETCH_MARK), "w", encoding="ascii") as mark:
            mark.write(self._last_git_fetch())

    def is_fetched(self) -> bool:
        """Whether `sync fetch` has run since the last `git fetch` or `git pull`."""
        return _text(os.path.join(self.own, FETCH_MARK)) == self._last_git_fetch()

    def _last_git_fetch(self) -> str:
        return str(stamp(os.path.join(self.own, "FETCH_HEAD")))

    def remotes(self) -> list[str]:
        """Those on other hosts, as `host/owner/name`, with origin first."""
        return list(filter(None, map(remote_name, self.remote_urls())))

    def remote_urls(self) -> list[str]:
        """With origin first."""
        found: list[tuple[bool, int, str]] = []
        section = ""
        for line in map(str.strip, _text(os.path.join(self.shared, "config")).splitlines()):
            key, _, value = line.partition("=")
            if line.startswith("["):
                section = line.lower()
            elif section.startswith("[remote ") and key.strip().lower() == "url":
                found.append(('"origin"' not in section, len(found), value.strip().strip('"')))
        return [url for _, _, url in sorted(found)]

    def worktrees(self) -> list[str]:
        """The folders of its linked worktrees. A deleted one stays listed until git prunes it."""
        listing = os.path.join(self.shared, "worktrees")
        entries = [os.path.join(listing, name) for name in os.listdir(listing)] if os.path.isdir(listing) else []
        links = ((_text(os.path.join(entry, "gitdir")).strip(), entry) for entry in entries)
        return [parent_of(resolve(link, entry)) for link, entry in links if link]


def repository_at(path: str) -> Repository | None:
    """The working tree that a path lies in, or would lie in if it existed."""
    root = repository_root(path) if os.path.isabs(path) and "\0" not in path else None
    return Repository(os.path.realpath(root)) if root else None


def main_checkout(folder: str) -> str:
    """The main working tree of the repository that a folder lies in, also once a worktree there has been removed."""
    import re

    within = re.match(r"(.+?)/(?:\.\w+/|\.)worktrees/", folder)
    if within and within[1] != home_of(folder) and not os.path.exists(folder):
        folder = within[1]
    repository = repository_at(folder)
    return repository.main if repository else folder


def remote_name(url: str) -> str:
    """A remote's address without its scheme, port or credentials; empty for a local folder."""
    _, has_scheme, rest = url.partition("://")
    rest = (rest if has_scheme else url).rpartition("@")[2].partition("?")[0].partition("#")[0]
    host, _, path = rest.partition("/" if has_scheme else ":")
    if not (host and path) or "/" in host or has_drive(url) or len(rest.split()) > 1:
        return ""
    return f"{host.partition(':')[0]}/{path.strip('/').removesuffix('.git')}".lower()


def _text(path: str) -> str:
    try:
        if not os.path.isfile(path):
            return ""
        with open(path, "rb") as file:
            return file.read(LONGEST_FILE).decode(errors="replace").replace("\0", "")
    except OSError:
        return ""
