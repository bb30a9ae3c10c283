"""Logs of typed events, most of which are noise, in which speech may arrive in pieces."""
