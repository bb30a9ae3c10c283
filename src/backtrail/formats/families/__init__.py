"""Record families: what the records of several agents' logs mean, read once for all of them."""
