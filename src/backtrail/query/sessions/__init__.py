"""Whole sessions: listing, reading, summing up and picking up again. docs/sessions.md describes each."""
