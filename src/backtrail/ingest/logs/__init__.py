"""From a log on disk to its turns: finding it, reading it, and noting how far it was read."""
