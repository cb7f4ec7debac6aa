"""Model and project files, and their migrations."""
