"""Commands that worked, and remedies for those that failed."""
