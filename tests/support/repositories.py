"""Real git repositories, with commits dated among the logs' turns."""

import os
from unittest import mock


def start_repository(home, folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    home.git("init", cwd=folder)
    return commit(home, "Start", files, at="2026-02-01T09:00:00", cwd=folder)


def commit(home, subject, files=None, *options, at="2026-03-01T10:00:00", cwd=None):
    """Write the files, commit all that has changed, and return the hash."""
    for name, text in (files or {}).items():
        home.write((cwd or home.project) / name, text)
    home.git("add", "--all", cwd=cwd)
    with mock.patch.dict(os.environ, {"GIT_AUTHOR_DATE": f"{at}Z", "GIT_COMMITTER_DATE": f"{at}Z"}):
        home.git("commit", "-m", subject, *options, cwd=cwd)
    return home.git("rev-parse", "HEAD", cwd=cwd)
