"""Typed answers from the archive. A query prints nothing."""
