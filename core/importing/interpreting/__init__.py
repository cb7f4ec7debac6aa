"""Gives each column its meaning, unit, role and values, and checks them."""
