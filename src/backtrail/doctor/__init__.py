"""What was found, what went wrong with it, and whether the archive agrees with the logs."""
