"""Edits to agents' config files: planned as bytes before and after, applied together, and undone exactly."""
