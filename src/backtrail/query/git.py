"""Git for queries. Indexing needs it too, so it lives in `backtrail.git`."""

from backtrail.git import Git, GitError

__all__ = ["Git", "GitError"]
