"""The shell commands that agents ran."""
