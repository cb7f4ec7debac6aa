"""Comparison, sensitivity, and a plain description of each chart and table."""
