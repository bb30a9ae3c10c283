"""Finding turns by their words. `find.py` is exact and `sessions.py` is ranked; docs/search.md gives the method."""
