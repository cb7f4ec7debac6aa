"""Finds the table among a sheet's cells: its orientation, headers and data rows."""
