"""A model for people outside the laboratory: one that holds no row, and no name of a mix, study or file."""
