"""From the cells of a file to a Dataset."""
