"""Answers as text or JSON. A renderer is pure: it yields lines, and `text.show` makes them harmless."""
