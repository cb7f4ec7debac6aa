"""Population searches over a box. They know nothing of concrete or models."""
