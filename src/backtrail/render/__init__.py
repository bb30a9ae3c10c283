"""Answers as text or JSON. A renderer is pure: it yields lines, and `terminal.show` makes them harmless."""
