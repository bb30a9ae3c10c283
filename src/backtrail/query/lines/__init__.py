"""Who wrote a file's lines. `authors.py` is the way in; docs/lines.md gives the method."""
