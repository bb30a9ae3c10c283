"""A seeded agent history whose every fact is known."""
