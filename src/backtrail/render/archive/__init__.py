"""The state of the archive, and the commands that look after it."""
