"""Matching turns with git's commits, in both directions."""
