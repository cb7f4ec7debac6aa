"""ANFIS: first-order fuzzy rules."""
