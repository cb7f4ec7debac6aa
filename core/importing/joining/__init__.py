"""Joins a sheet of mixes to its sheets of results, on the mix name."""
