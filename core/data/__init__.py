"""Mixes, their results, and the table that a model learns from."""
