"""Exchanging history with other machines, as immutable files called parcels. docs/sync.md has the format."""
