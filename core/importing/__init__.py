"""From the cells of a file to a Dataset, and to its mixes and results."""
