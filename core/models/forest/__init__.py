"""The random forest, and the trees that Auto also uses."""
