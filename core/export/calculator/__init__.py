"""A model as a workbook of live formulas, for a colleague who has only Excel."""
