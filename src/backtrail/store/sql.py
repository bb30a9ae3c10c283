"""Pieces of SQL that many statements share."""

# The column `path` lies below the folder ?1. "0" is the character after "/", so the index on paths serves.
IN_FOLDER = "path > ?1 || '/' AND path < ?1 || '0'"
LISTED = "(SELECT value FROM json_each(?))"  # for `IN`, with a JSON array of any length
