"""Pieces of SQL that many statements share."""

from collections.abc import Collection

# The column `path` lies below the folder ?1. "0" is the character after "/", so the index on paths serves.
IN_FOLDER = "path > ?1 || '/' AND path < ?1 || '0'"
LISTED = "(SELECT value FROM json_each(?))"  # for `IN`, with a JSON array of any length


def bound_list(numbers: Collection[int]) -> tuple[str, list[int]]:
    """A list for `IN`, and its parameters. A single number is bound, so that one prepared statement serves many."""
    return ("(?)", list(numbers)) if len(numbers) == 1 else (f"({','.join(map(str, numbers))})", [])
