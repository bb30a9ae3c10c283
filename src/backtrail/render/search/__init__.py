"""What was found by its words."""
