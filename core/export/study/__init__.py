"""A study as one folder: every figure, a workbook of the numbers, and a methods text."""
