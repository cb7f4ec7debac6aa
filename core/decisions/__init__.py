"""Limits, mix design, the next tests and service life."""
