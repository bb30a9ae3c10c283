"""Taking things out of the archive, and mending it."""
