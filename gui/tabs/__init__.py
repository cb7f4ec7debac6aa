"""One tab for each step of the work."""
