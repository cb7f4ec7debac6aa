"""What a model sees: the inputs derived from a table's columns, and the scale of its result."""
