"""Failures that a person can act on. Each message names the cause and the remedy."""


class BacktrailError(Exception):
    exit_code = 2


class NotFoundError(BacktrailError):
    """The session or turn that was asked for is not in the archive."""

    exit_code = 1
