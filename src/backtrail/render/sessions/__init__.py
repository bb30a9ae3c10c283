"""Whole sessions and whole turns."""
