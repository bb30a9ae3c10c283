"""Times backtrail beside deja-vu."""
