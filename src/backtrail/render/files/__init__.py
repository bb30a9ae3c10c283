"""The history of files, lines and commits."""
